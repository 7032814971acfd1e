//! Statements, and the steps of plans.

use agentc_base::Code;
use agentc_syntax::ast::{Block, ExprId, ExprKind, Invocation, Statement, StatementKind};

use super::{Checker, Meaning};
use crate::access::UseKind;
use crate::outline::{Entity, Kind, Namespace};
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// Also events, actions and procedures.
    Program,
    Plan,
}

impl<'db> Checker<'db, '_> {
    pub(super) fn block(&mut self, block: &'db Block, setting: Setting) {
        self.scoped(|this| {
            for statement in &block.statements {
                this.check_setting(statement, setting);
                this.statement(statement, block, setting);
            }
        });
    }

    fn check_setting(&mut self, statement: &Statement, setting: Setting) {
        let (what, home) = match statement.kind {
            StatementKind::Assign { .. } | StatementKind::Do(_) | StatementKind::Error => return,
            StatementKind::Let { .. } => ("`let`", Setting::Program),
            StatementKind::Call(_) => ("a call of a procedure", Setting::Program),
            StatementKind::If { .. } => ("`if`", Setting::Program),
            StatementKind::For { .. } => ("`for`", Setting::Program),
            StatementKind::Maybe(_) => ("`maybe`", Setting::Program),
            StatementKind::Choose { .. } | StatementKind::ChooseValue { .. } => {
                ("`choose`", Setting::Program)
            }
            StatementKind::Random { .. } => ("`random`", Setting::Program),
            StatementKind::Achieve { .. } => ("`achieve`", Setting::Plan),
            StatementKind::Test(_) => ("`test`", Setting::Plan),
            StatementKind::Await(_) => ("`await`", Setting::Plan),
            StatementKind::Parallel(_) => ("`parallel`", Setting::Plan),
        };
        let (message, help) = match home {
            _ if home == setting => return,
            Setting::Plan => {
                (format!("{what} can stand only in a plan"), "move it into an agent's `plan`")
            }
            Setting::Program => (
                format!("{what} cannot stand in a plan"),
                "a plan's steps are `do`, `achieve`, `test`, `await`, `:=` and `parallel`; \
                 to branch, `achieve` a goal that has a plan for each case",
            ),
        };
        self.report(
            self.problem(Code::WrongBlock, message, statement.loc, "not allowed here").help(help),
        );
    }

    fn statement(&mut self, statement: &'db Statement, within: &Block, setting: Setting) {
        match &statement.kind {
            StatementKind::Assign { target, value } => {
                let ty = self.assigned(*target);
                self.record(*target, ty);
                value.iter().for_each(|&value| self.expect(value, ty));
            }
            StatementKind::Let { name, value } => {
                let ty = self.expr(*value, Type::Open);
                self.bind(name, ty, within.loc);
            }
            StatementKind::Call(call) => self.procedure_call(call, setting),
            StatementKind::If { arms, otherwise } | StatementKind::Choose { arms, otherwise } => {
                self.arms(arms, Type::Bool, otherwise.as_ref(), setting);
            }
            StatementKind::Random { arms, otherwise } => {
                self.arms(arms, Type::Real, otherwise.as_ref(), setting);
            }
            StatementKind::For { name, domain, body } => self.scoped(|this| {
                let ty = this.untimed_domain(name, domain);
                this.bind(name, ty, body.loc);
                this.block(body, setting);
            }),
            StatementKind::Maybe(body) => self.block(body, setting),
            StatementKind::ChooseValue { name, domain, filter, body, otherwise } => {
                self.scoped(|this| {
                    let ty = this.untimed_domain(name, domain);
                    this.bind(name, ty, body.loc);
                    this.condition(*filter);
                    this.block(body, setting);
                });
                otherwise.iter().for_each(|block| self.block(block, setting));
            }
            StatementKind::Do(_) if self.agent.is_none() => {
                let message = "only an agent can `do` an action";
                let problem =
                    self.problem(Code::WrongBlock, message, statement.loc, "not inside an agent");
                self.report(problem.help(
                    "move this into an agent's `program`, one of its plans, \
                     or a procedure declared inside it",
                ));
            }
            StatementKind::Do(action) => {
                self.note(statement.loc, UseKind::Do);
                self.own_invocation(Kind::Action, action);
            }
            StatementKind::Achieve { goal, until, unless } => {
                self.own_invocation(Kind::Plan, goal);
                self.condition(*until);
                self.condition(*unless);
            }
            StatementKind::Test(condition) | StatementKind::Await(condition) => {
                self.expect(*condition, Type::Bool);
            }
            StatementKind::Parallel(branches) => {
                branches.iter().for_each(|branch| self.block(branch, setting));
            }
            StatementKind::Error => self.out.unparsed.push(statement.loc),
        }
    }

    fn arms(
        &mut self,
        arms: &'db [(ExprId, Block)],
        head: Type<'db>,
        otherwise: Option<&'db Block>,
        setting: Setting,
    ) {
        for (condition, body) in arms {
            self.expect(*condition, head);
            self.block(body, setting);
        }
        otherwise.into_iter().for_each(|block| self.block(block, setting));
    }

    fn procedure_call(&mut self, call: &'db Invocation, setting: Setting) {
        let (db, name) = (self.db, &call.name);
        let is_procedure = |entity: Entity<'db>| entity.kind(db) == Kind::Procedure;
        let procedure = self.lookup(&name.text).find(|&entity| is_procedure(entity));
        if let Some(procedure) = procedure {
            self.mean(name, Meaning::Declared(procedure));
            self.note(name.loc, UseKind::Call(procedure));
            return self.arguments(procedure, &call.arguments, call.loc);
        }
        if setting == Setting::Program {
            let problem = match self.anything_named(&name.text) {
                Some(other) => self.wrong_kind(name, other, "a procedure"),
                None => self.unknown(
                    "procedure",
                    name,
                    self.names(name, Namespace::General, is_procedure),
                ),
            };
            self.report(problem);
        }
        self.skim(&call.arguments);
    }

    /// The type of the variable or cell on the left of `:=`.
    fn assigned(&mut self, target: ExprId) -> Type<'db> {
        let (db, loc) = (self.db, self.tree[target].loc);
        let (head, indices) = self.split_index(target);
        let ExprKind::Name(name) = &self.tree[head].kind else {
            if self.tree[head].kind == ExprKind::Error {
                return Type::Error;
            }
            let problem =
                self.problem(Code::NotWritable, "this cannot be assigned", loc, "not a variable");
            return self.report(problem.help(
                "only an agent writes its own variables, and it does so by their bare names",
            ));
        };
        let is_variable = |entity: Entity<'db>| entity.kind(db) == Kind::Variable;
        let problem = match (self.binding(&name.text), self.value_named(&name.text)) {
            (None, Some(variable)) if is_variable(variable) => {
                self.mean(name, Meaning::Declared(variable));
                self.note(name.loc, UseKind::Write(variable));
                self.arguments(variable, indices, loc);
                return self.type_of(variable);
            }
            (None, None) => {
                self.unknown("variable", name, self.names(name, Namespace::General, is_variable))
            }
            (binding, other) => {
                let (meaning, noun, place) = match (binding, other) {
                    (None, Some(other)) => (
                        Meaning::Declared(other),
                        other.kind(db).noun(),
                        crate::problem::Place::Name(other),
                    ),
                    _ => {
                        let loc = binding.map_or(loc, |binding| binding.name.loc);
                        (Meaning::Bound(loc), "a name for a value", self.at(loc))
                    }
                };
                self.out.meanings.insert(name.loc, meaning);
                let message = format!("`{}` is {noun}, which never changes", name.text);
                self.problem(Code::NotWritable, message, name.loc, "assigned here")
                    .label(place, "declared here")
                    .help("only what is declared with `var` can be assigned")
            }
        };
        self.skim(indices);
        self.report(problem)
    }
}
