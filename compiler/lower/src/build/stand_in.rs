//! What an expression reads, and the formulas that stand in it.
//!
//! A formula that is not a condition on one tick stands in its expression as a local, so that one
//! pass expands and simplifies every logic. Whoever needs the whole takes it apart again.

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{Expr as Node, ExprId, Formula, LocalId, Model, Probability, Role, Sort, Ttl};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::time::memory::{Memory, Origin};
use crate::time::moments::{self, TimeVariables};
use crate::time::settle::Compiled;
use crate::time::ttl;
use crate::{Context, Fallible};

#[derive(Clone)]
pub enum StandIn {
    Timed(Rc<Ttl>, Origin),
    Logic(Rc<Formula>),
    Probability,
    None,
}

#[derive(Default)]
pub struct Formulas {
    pub stand_ins: FxHashMap<LocalId, StandIn>,
    pub none: Option<ExprId>,
    /// Indexed by [`ExprId`].
    traits: Vec<Traits>,
    pub memory: Memory,
    pub time_variables: TimeVariables,
    pub compiled: Compiled,
    /// Of the question being lowered.
    pub probabilities: Vec<Probability>,
    /// The left sides of its implications.
    pub antecedents: Option<IndexMap<Span, Vec<ExprId>>>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Traits(u16);

impl Traits {
    pub const PARAM: Self = Self(1);
    /// World variables and percepts.
    pub const WORLD: Self = Self(1 << 1);
    /// An agent's variables and control state.
    pub const MIND: Self = Self(1 << 2);
    pub const PERFORMS: Self = Self(1 << 3);
    pub const LATCH: Self = Self(1 << 4);
    pub const BEFORE: Self = Self(1 << 5);
    pub const LET: Self = Self(1 << 6);
    pub const TIMED: Self = Self(1 << 7);
    pub const LOGIC: Self = Self(1 << 8);
    pub const PROBABILITY: Self = Self(1 << 9);
    pub const NONE: Self = Self(1 << 10);
    pub const CONTINUOUS: Self = Self(1 << 11);

    pub fn any(self, among: Self) -> bool {
        self.0 & among.0 != 0
    }

    pub fn only(self, among: Self) -> bool {
        self.0 & !among.0 == 0
    }
}

impl std::ops::BitOr for Traits {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Formulas {
    pub fn traits(&mut self, model: &Model, expr: ExprId) -> Traits {
        for id in self.traits.len() as u32..=expr.0 {
            let node = &model.exprs[ExprId(id)];
            let mut traits = match node {
                Node::Var(var) => match model[*var].role {
                    Role::Param { .. } => Traits::PARAM,
                    Role::Continuous => Traits::CONTINUOUS,
                    Role::World | Role::Percept | Role::Awake | Role::Received | Role::Happens => {
                        Traits::WORLD
                    }
                    Role::Agent | Role::Control | Role::Inbox => Traits::MIND,
                    Role::Performs(_) | Role::Outbox => Traits::PERFORMS,
                    Role::Memory | Role::Preparation | Role::Monitor => Traits::LATCH,
                },
                Node::Before(_) => Traits::BEFORE,
                Node::Local(local) => match self.stand_ins.get(local) {
                    Some(StandIn::Timed(..)) => Traits::TIMED,
                    Some(StandIn::Logic(_)) => Traits::LOGIC,
                    Some(StandIn::Probability) => Traits::PROBABILITY,
                    Some(StandIn::None) => Traits::NONE,
                    None => Traits::LET,
                },
                _ => Traits::default(),
            };
            node.for_each_operand(|operand| traits = traits | self.traits[operand.0 as usize]);
            self.traits.push(traits);
        }
        self.traits[expr.0 as usize]
    }
}

pub fn add(cx: &mut Context, formula: StandIn) -> ExprId {
    let (local, expr) = cx.local("formula", Sort::Bool);
    cx.formulas.stand_ins.insert(local, formula);
    expr
}

pub fn add_timed(cx: &mut Context, statement: Ttl, origin: Origin) -> Fallible<ExprId> {
    cx.spend(moments::size(&statement), origin.span)?;
    Ok(add(cx, StandIn::Timed(Rc::new(statement), origin)))
}

pub fn get(cx: &Context, expr: ExprId) -> Option<StandIn> {
    let Node::Local(local) = &cx.model.exprs[expr] else { return None };
    cx.formulas.stand_ins.get(local).cloned()
}

/// The stand-ins for TTL statements in an expression.
pub fn statements(cx: &mut Context, expr: ExprId) -> Vec<(ExprId, Rc<Ttl>, Origin)> {
    if !cx.traits(expr).any(Traits::TIMED) {
        return Vec::new();
    }
    let timed = |part| match get(cx, part) {
        Some(StandIn::Timed(statement, origin)) => Some((part, statement, origin)),
        _ => None,
    };
    cx.model.exprs.closure([expr]).into_iter().filter_map(timed).collect()
}

/// Whether every statement in it is about the past, and needs no time variable from outside.
pub fn is_past(cx: &mut Context, expr: ExprId) -> bool {
    statements(cx, expr).iter().all(|(_, it, _)| moments::is_closed(it) && ttl::is_past(it))
}

/// Rewrites a comparison that has a formula of this kind inside, such as `count i { knows(..) } > 1`,
/// as a choice on that formula's truth.
pub fn split_on(cx: &mut Context, expr: ExprId, kind: Traits) -> ExprId {
    let parts = cx.model.exprs.closure([expr]);
    cx.size.nodes += parts.len() as u64;
    let inner = parts.into_iter().find(|&part| cx.traits(part).any(kind)).unwrap_or(expr);
    let exprs = &mut cx.model.exprs;
    let mut assume =
        |truth| exprs.substitute(expr, |_, leaf| if leaf == inner { truth } else { leaf });
    let (if_true, if_false) = (assume(ExprId::TRUE), assume(ExprId::FALSE));
    let otherwise = exprs.not(inner);
    let cases = [exprs.and([inner, if_true]), exprs.and([otherwise, if_false])];
    exprs.or(cases)
}
