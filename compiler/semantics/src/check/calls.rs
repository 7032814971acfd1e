//! Calls of defs and built-in functions, and arguments in general.

use agentc_syntax::ast::{ExprId, ExprKind, ItemKind, Loc, Name};

use super::agents::Subject;
use super::{Checker, Meaning, Receiver};
use crate::access::{Frame, UseKind};
use crate::builtins::{BUILTINS, Builtin, Description, Usage};
use crate::mistakes::{Mistake, Sought};
use crate::outline::{Entity, Kind, Namespace};
use crate::problem::Place;
use crate::types::Type;

/// A name with its arguments or indices, if it has any.
#[derive(Clone, Copy)]
pub(super) struct Applied<'db> {
    pub name: &'db Name,
    pub arguments: &'db [ExprId],
    /// Of the whole.
    pub loc: Loc,
}

impl<'db> Checker<'db, '_> {
    pub(super) fn call(
        &mut self,
        id: ExprId,
        callee: ExprId,
        arguments: &'db [ExprId],
        hint: Type<'db>,
    ) -> Type<'db> {
        let (db, loc) = (self.db, self.tree[id].loc);
        let name = match &self.tree[callee].kind {
            ExprKind::Name(name) => name,
            ExprKind::Member { owner, name } => {
                return self.member_call(*owner, Applied { name, arguments, loc });
            }
            ExprKind::Error => return Type::Error,
            _ => return self.report(loc, Mistake::NotCallable),
        };
        let call = Applied { name, arguments, loc };
        let is_def = |entity: Entity<'db>| entity.kind(db) == Kind::Def;
        if let Some(def) = self.lookup(&name.text).find(|&entity| is_def(entity)) {
            return self.bare_def_call(def, call);
        }
        let builtin = Description::named(&name.text).filter(|it| it.is_callable());
        let may_be_record = builtin.is_none()
            || self
                .declared_type(self.layer, &name.text)
                .is_some_and(|it| !it.fields(db).is_empty());
        if let Some(ty) = may_be_record.then(|| self.construction(call)).flatten() {
            return ty;
        }
        if let Some(builtin) = builtin {
            let subject = match builtin.usage {
                Usage::Predicate => self.implied_subject(name),
                _ => Subject::Unknown,
            };
            return self.builtin_call(builtin, subject, call, hint);
        }
        if let Some(ty) = arguments.is_empty().then(|| self.bare_awake(name)).flatten() {
            return ty;
        }
        let mistake = match self.anything_named(&name.text) {
            Some(other) => self.wrong_kind(other, Sought::Function),
            None => self.in_another_agent(name).unwrap_or_else(|| {
                let mut candidates = self.names(name, Namespace::General, is_def);
                candidates.extend(BUILTINS.iter().filter(|it| it.is_callable()).map(|it| it.name));
                self.unknown(Sought::Function, name, candidates)
            }),
        };
        self.skim_unread(arguments);
        self.report(name.loc, mistake)
    }

    /// Resolves what it can in the arguments of something unknown, which might not even be values.
    pub(super) fn skim_unread(&mut self, arguments: &[ExprId]) {
        let reported = self.out.problems.len();
        self.framed(Frame::Quoted, |this| this.skim(arguments));
        self.out.problems.truncate(reported);
    }

    pub(super) fn bare_def_call(&mut self, def: Entity<'db>, call: Applied<'db>) -> Type<'db> {
        let takes_self = def.declared(self.db).takes_self;
        let subject = if takes_self { self.implied_subject(call.name) } else { Subject::Unknown };
        self.def_call(def, subject, call)
    }

    pub(super) fn def_call(
        &mut self,
        def: Entity<'db>,
        of: Subject<'db>,
        call: Applied,
    ) -> Type<'db> {
        self.note(call.name.loc, UseKind::Call(def));
        self.apply(def, call);
        let ty = self.type_of(def);
        match of {
            Subject::Agent(agent) if def.owner(self.db).is_none() => {
                self.out.receivers.push(Receiver { def, agent, loc: call.name.loc });
                if ty == Type::Open { self.result_for(def, agent) } else { ty }
            }
            _ => ty,
        }
    }

    /// Notes that the name stands for the entity, and checks what follows it.
    pub(super) fn apply(&mut self, entity: Entity<'db>, Applied { name, arguments, loc }: Applied) {
        self.mean(name, Meaning::Declared(entity));
        self.arguments(entity, arguments, loc);
    }

    /// Checks arguments, or indices, against the entity's parameters.
    pub(super) fn arguments(&mut self, entity: Entity<'db>, arguments: &[ExprId], loc: Loc) {
        if self.inferring {
            return;
        }
        if !self.has_arity(entity, arguments.len(), loc) {
            return self.framed(Frame::Quoted, |this| this.skim(arguments));
        }
        let declared = entity.declared(self.db);
        for (position, (&argument, (_, written))) in
            arguments.iter().zip(&declared.parameters).enumerate()
        {
            let expected = self.resolve(entity.item, written);
            if declared.kind == Kind::Def {
                let frame = Frame::Argument { def: entity, position, parent: self.frame };
                self.framed(frame, |this| this.expect(argument, expected));
            } else {
                self.expect(argument, expected);
            }
        }
    }

    pub(super) fn parameter_types(&mut self, entity: Entity<'db>) -> Vec<Type<'db>> {
        let parameters = entity.declared(self.db).parameters.iter();
        parameters.map(|(_, written)| self.resolve(entity.item, written)).collect()
    }

    pub(super) fn has_arity(&mut self, entity: Entity<'db>, given: usize, loc: Loc) -> bool {
        let (of, declared) = (entity.declared(self.db), Place::Name(entity));
        if given != of.parameters.len() {
            self.report(loc, Mistake::Miscount { of, declared, given });
        }
        given == of.parameters.len()
    }

    pub(super) fn builtin_call(
        &mut self,
        description: &'db Description,
        subject: Subject<'db>,
        Applied { name, arguments, loc }: Applied<'db>,
        hint: Type<'db>,
    ) -> Type<'db> {
        let builtin = description.builtin;
        self.mean(name, Meaning::Builtin(builtin));
        if builtin == Builtin::Awake && arguments.is_empty() {
            return Type::Bool;
        }
        let given = arguments.len();
        let Some((&first, rest)) =
            arguments.split_first().filter(|_| description.arity().contains(&given))
        else {
            self.skim_unread(arguments);
            return self.report(loc, Mistake::BuiltinMiscount { of: description, given });
        };
        match builtin {
            Builtin::Abs | Builtin::Min | Builtin::Max | Builtin::Pow => {
                let types = arguments.iter().map(|&argument| self.number(argument));
                types.fold(Type::Int, |all, one| all.join(one).unwrap_or(Type::Error))
            }
            Builtin::Floor | Builtin::Ceil | Builtin::Round => {
                self.expect(first, Type::Real);
                Type::Int
            }
            Builtin::Exp | Builtin::Ln | Builtin::Sqrt | Builtin::Logistic => {
                self.expect(first, Type::Real);
                Type::Real
            }
            // Tick 0 has no tick before it, but the rules that read one do not run then.
            Builtin::Before => match self.tree.kind {
                ItemKind::World(_) | ItemKind::Agent(_) | ItemKind::Procedure(_) => {
                    self.expr(first, hint)
                }
                _ => self.expr(first, hint).optional(),
            },
            Builtin::Original => {
                self.note(name.loc, UseKind::Original);
                self.expr(first, hint)
            }
            Builtin::Previously
            | Builtin::Once
            | Builtin::Historically
            | Builtin::Eventually
            | Builtin::Times => {
                self.expect(first, Type::Bool);
                rest.iter().for_each(|&ticks| self.expect(ticks, Type::Int));
                if builtin == Builtin::Times { Type::Int } else { Type::Bool }
            }
            Builtin::Au | Builtin::Eu | Builtin::Always | Builtin::Next => self.formulas(arguments),
            Builtin::Pmin | Builtin::Pmax => {
                self.expect(first, Type::Bool);
                Type::Real
            }
            Builtin::Emin | Builtin::Emax => {
                self.expect(first, Type::Real);
                for &end in rest {
                    let found = self.expr(end, Type::Open);
                    if found != Type::Int {
                        self.demand(end, found, Type::Bool);
                    }
                }
                Type::Real
            }
            Builtin::Last => {
                self.formulas(rest);
                match self.expr(first, hint) {
                    Type::Time => self.number(first),
                    ty => ty.optional(),
                }
            }
            _ if self.inferring => Type::Bool,
            Builtin::Enabled => {
                self.mention(Kind::Event, subject, first);
                if let Some(name) = self.head_name(first)
                    && let Some(&Meaning::Declared(event)) = self.out.meanings.get(&name.loc)
                {
                    self.note(name.loc, UseKind::Enabled(event));
                }
                Type::Bool
            }
            Builtin::Happens => self.pattern(Kind::Event, first),
            Builtin::Received | Builtin::Sends => {
                if let (Builtin::Received, Subject::Agent(agent)) = (builtin, subject) {
                    self.needs_inbox(agent, name.loc);
                }
                self.pattern(Kind::Message, first)
            }
            Builtin::Performs | Builtin::Prepared => self.mention(Kind::Action, subject, first),
            Builtin::Requested
            | Builtin::Desires
            | Builtin::Pursues
            | Builtin::Succeeded
            | Builtin::Failed => self.mention(Kind::Plan, subject, first),
            Builtin::Observed => {
                self.framed(Frame::Observed { parent: self.frame }, |this| this.formulas(arguments))
            }
            Builtin::Sensed => self.framed(Frame::Observed { parent: self.frame }, |this| {
                this.in_the_world(|this| this.sensed(first))
            }),
            Builtin::Believes | Builtin::Intends | Builtin::Knows => self
                .framed(Frame::Quoted, |this| this.in_the_world(|this| this.formulas(arguments))),
            Builtin::Common | Builtin::Distributed | Builtin::Can | Builtin::KnowsHow => {
                rest.iter().for_each(|&agent| _ = self.subjects(agent));
                self.framed(Frame::Quoted, |this| this.formulas(&[first]))
            }
            Builtin::Bool
            | Builtin::Int
            | Builtin::Real
            | Builtin::Time
            | Builtin::Now
            | Builtin::Nothing
            | Builtin::Awake => Type::Error,
        }
    }

    fn sensed(&mut self, percept: ExprId) -> Type<'db> {
        let ty = self.expr(percept, Type::Open);
        let is_percept = match self.head_name(percept).and_then(|it| self.out.meanings.get(&it.loc))
        {
            Some(Meaning::Declared(entity)) => match entity.kind(self.db) {
                Kind::Variable => entity.owner(self.db).is_none(),
                kind => kind == Kind::Def,
            },
            Some(&Meaning::Bound(loc)) => {
                self.out.bindings.iter().any(|it| it.name.loc == loc && it.position.is_some())
            }
            _ => false,
        };
        if !is_percept && ty != Type::Error {
            self.report(self.tree[percept].loc, Mistake::NotAPercept);
        }
        Type::Bool
    }

    /// The name in `x`, `x[..]` or `x(..)`.
    pub(super) fn head_name(&self, id: ExprId) -> Option<&'db Name> {
        match &self.tree[id].kind {
            ExprKind::Name(name) => Some(name),
            ExprKind::Brackets(inner)
            | ExprKind::Index { array: inner, .. }
            | ExprKind::Call { callee: inner, .. } => self.head_name(*inner),
            _ => None,
        }
    }
}
