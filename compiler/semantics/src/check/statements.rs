//! Statements, and the steps of plans.

use agentc_base::Code;
use agentc_syntax::ast::{Block, ExprId, ExprKind, Invocation, Statement, StatementKind};

use super::expressions::Times;
use super::{Checker, Meaning};
use crate::access::UseKind;
use crate::outline::{Entity, Kind, Namespace};
use crate::problem::Edit;
use crate::types::Type;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Setting {
    /// Also events, actions and procedures.
    Program,
    Plan,
    /// A program inside a plan.
    Atomic,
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
        const MOVE: &str = "move it into an agent's `plan`";
        let (word, help) = match statement.kind {
            StatementKind::Call(ref call)
                if setting == Setting::Plan && self.procedure_named(&call.name.text).is_some() =>
            {
                let message = "a call of a procedure cannot stand in a plan";
                let problem = self.problem(Code::WrongBlock, message, statement.loc, "not a step");
                let help = "put it in `atomic { .. }` to run it in one step, or `achieve` a goal";
                self.report(problem.help(help).fix(
                    "Put it in `atomic`",
                    self.at(statement.loc),
                    Edit::Enclose("atomic { ", " }"),
                ));
                return;
            }
            _ if setting == Setting::Plan => return,
            StatementKind::Achieve { .. } => {
                ("achieve", "move it into an agent's `plan`, or start the goal with `request`")
            }
            StatementKind::Test(_) => ("test", MOVE),
            StatementKind::Await(_) => ("await", MOVE),
            StatementKind::Parallel(_) => ("parallel", MOVE),
            StatementKind::While(..) => {
                ("while", "a program ends within its tick: use `for`, or move this into a `plan`")
            }
            StatementKind::Atomic(_) => {
                ("atomic", "these statements run in one tick already: remove `atomic`")
            }
            _ => return,
        };
        let message = format!("`{word}` can stand only in a plan");
        let help = if setting == Setting::Atomic {
            "move it out of `atomic`, which is one step"
        } else {
            help
        };
        self.report(
            self.problem(Code::WrongBlock, message, statement.loc, "not allowed here").help(help),
        );
    }

    fn statement(&mut self, statement: &'db Statement, within: &Block, setting: Setting) {
        match &statement.kind {
            StatementKind::Assign { target, value } => {
                let ty = self.assigned(*target);
                value.iter().for_each(|&value| self.expect(value, ty));
            }
            StatementKind::Let { name, value } => {
                let ty = self.expr(*value, Type::Open);
                self.bind(name, ty, within.loc);
            }
            StatementKind::Call(call) => self.procedure_call(call),
            StatementKind::If { arms, otherwise } | StatementKind::Choose { arms, otherwise } => {
                self.arms(arms, Type::Bool, otherwise.as_ref(), setting);
            }
            StatementKind::Random { arms, otherwise } => {
                self.arms(arms, Type::Real, otherwise.as_ref(), setting);
            }
            StatementKind::For { binders, body } => self.scoped(|this| {
                this.binders(binders, body.loc, Times::Refused);
                this.block(body, setting);
            }),
            StatementKind::RandomValue { binders, weight, body } => self.scoped(|this| {
                this.binders(binders, body.loc, Times::Refused);
                weight.iter().for_each(|&weight| this.expect(weight, Type::Real));
                this.block(body, setting);
            }),
            StatementKind::Maybe(body) => self.block(body, setting),
            StatementKind::ChooseValue { binders, body, otherwise } => {
                self.scoped(|this| {
                    this.binders(binders, body.loc, Times::Refused);
                    this.block(body, setting);
                });
                otherwise.iter().for_each(|block| self.block(block, setting));
            }
            StatementKind::Do(_) | StatementKind::Request(_) if self.agent.is_none() => {
                let message = match statement.kind {
                    StatementKind::Do(_) => "only an agent can `do` an action",
                    _ => "only an agent can `request` a goal",
                };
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
            StatementKind::Send { message, to } => self.send(message, *to, statement.loc),
            StatementKind::Request(goal) => {
                self.note(statement.loc, UseKind::Send);
                self.own_invocation(Kind::Plan, goal);
            }
            StatementKind::While(condition, body) => {
                self.expect(*condition, Type::Bool);
                self.block(body, setting);
            }
            StatementKind::Atomic(body) => self.block(body, Setting::Atomic),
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

    fn procedure_named(&self, name: &str) -> Option<Entity<'db>> {
        self.lookup(name).find(|entity| entity.kind(self.db) == Kind::Procedure)
    }

    fn procedure_call(&mut self, call: &'db Invocation) {
        let (db, name) = (self.db, &call.name);
        if let Some(procedure) = self.procedure_named(&name.text) {
            self.mean(name, Meaning::Declared(procedure));
            self.note(name.loc, UseKind::Call(procedure));
            return self.arguments(procedure, &call.arguments, call.loc);
        }
        let is_procedure = |entity: Entity<'db>| entity.kind(db) == Kind::Procedure;
        let problem = match self.anything_named(&name.text) {
            Some(other) => self.wrong_kind(name, other, "a procedure"),
            None => {
                self.unknown("procedure", name, self.names(name, Namespace::General, is_procedure))
            }
        };
        self.report(problem);
        self.skim(&call.arguments);
    }

    /// The type of what stands on the left of `:=`.
    fn assigned(&mut self, target: ExprId) -> Type<'db> {
        let ty = match &self.tree[target].kind {
            ExprKind::Member { owner, name } if self.is_value(*owner) => {
                let whole = self.assigned(*owner);
                self.record_field(*owner, whole, name)
            }
            _ => self.assigned_cell(target),
        };
        self.record(target, ty);
        ty
    }

    fn assigned_cell(&mut self, target: ExprId) -> Type<'db> {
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
                        (Meaning::Bound(loc), "a name for a value".to_owned(), self.at(loc))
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
