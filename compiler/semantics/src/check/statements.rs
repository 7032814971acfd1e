//! Statements, and the steps of plans.

use agentc_syntax::ast::{
    Arms, Block, ExprId, ExprKind, Invocation, Loop, Statement, StatementKind,
};

use super::expressions::Times;
use super::{Checker, Meaning};
use crate::access::UseKind;
use crate::mistakes::{Mistake, Sought};
use crate::outline::{Entity, Kind, Namespace};
use crate::problem::Place;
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
        let word = match statement.kind {
            StatementKind::Call(ref call)
                if setting == Setting::Plan && self.procedure_named(&call.name.text).is_some() =>
            {
                self.report(statement.loc, Mistake::CallInPlan);
                return;
            }
            _ if setting == Setting::Plan => return,
            StatementKind::Achieve { .. } => "achieve",
            StatementKind::Test(_) => "test",
            StatementKind::Await(_) => "await",
            StatementKind::Parallel(_) => "parallel",
            StatementKind::While(..) => "while",
            StatementKind::Atomic(_) => "atomic",
            _ => return,
        };
        let mistake = match statement.kind {
            _ if setting == Setting::Atomic => Mistake::StepInAtomic { word },
            StatementKind::Achieve { .. } => Mistake::StrayAchieve,
            StatementKind::While(..) => Mistake::StrayWhile,
            StatementKind::Atomic(_) => Mistake::StrayAtomic,
            _ => Mistake::StrayStep { word },
        };
        self.report(statement.loc, mistake);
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
            StatementKind::If(it) | StatementKind::Choose(it) => self.arms(it, Type::Bool, setting),
            StatementKind::Random(it) => self.arms(it, Type::Real, setting),
            StatementKind::For(each) => self.each(each, None, setting),
            StatementKind::RandomValue(each, weight) => self.each(each, *weight, setting),
            StatementKind::Maybe(body) => self.block(body, setting),
            StatementKind::ChooseValue(each, otherwise) => {
                self.each(each, None, setting);
                otherwise.iter().for_each(|block| self.block(block, setting));
            }
            StatementKind::Do(_) if self.agent.is_none() => {
                self.report(statement.loc, Mistake::StrayDo);
            }
            StatementKind::Request(_) if self.agent.is_none() => {
                self.report(statement.loc, Mistake::StrayRequest);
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

    fn each(&mut self, Loop { binders, body }: &'db Loop, by: Option<ExprId>, setting: Setting) {
        self.scoped(|this| {
            this.binders(binders, body.loc, Times::Refused);
            by.iter().for_each(|&weight| this.expect(weight, Type::Real));
            this.block(body, setting);
        });
    }

    fn arms(&mut self, Arms { arms, otherwise }: &'db Arms, head: Type<'db>, setting: Setting) {
        for (condition, body) in arms {
            self.expect(*condition, head);
            self.block(body, setting);
        }
        otherwise.iter().for_each(|block| self.block(block, setting));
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
        let sought = Sought::Declared(Kind::Procedure);
        let mistake = match self.anything_named(&name.text) {
            Some(other) => self.wrong_kind(other, sought),
            None => self.unknown(sought, name, self.names(name, Namespace::General, is_procedure)),
        };
        self.report(name.loc, mistake);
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
            let is_reported = self.tree[head].kind == ExprKind::Error;
            return if is_reported {
                Type::Error
            } else {
                self.report(loc, Mistake::NotAssignable)
            };
        };
        let is_variable = |entity: Entity<'db>| entity.kind(db) == Kind::Variable;
        let mistake =
            match (self.binding(&name.text).map(|it| it.name.loc), self.value_named(&name.text)) {
                (None, Some(variable)) if is_variable(variable) => {
                    self.mean(name, Meaning::Declared(variable));
                    self.note(name.loc, UseKind::Write(variable));
                    self.arguments(variable, indices, loc);
                    return self.type_of(variable);
                }
                (None, None) => {
                    let near = self.names(name, Namespace::General, is_variable);
                    self.unknown(Sought::Declared(Kind::Variable), name, near)
                }
                (None, Some(other)) => {
                    self.out.meanings.insert(name.loc, Meaning::Declared(other));
                    let (kind, declared) = (Some(other.kind(db)), Place::Name(other));
                    Mistake::Unchanging { name: &name.text, kind, declared }
                }
                (Some(bound), _) => {
                    self.mean(name, Meaning::Bound(bound));
                    Mistake::Unchanging { name: &name.text, kind: None, declared: self.at(bound) }
                }
            };
        self.skim(indices);
        self.report(name.loc, mistake)
    }
}
