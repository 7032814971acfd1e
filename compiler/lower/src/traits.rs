//! What an expression reads.

use agentc_rules::{Expr, ExprId, Local, LocalId, Role, Sort};

use super::{Lowerer, StandIn};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Traits(u16);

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

impl Lowerer<'_> {
    pub(super) fn traits(&mut self, expr: ExprId) -> Traits {
        for id in self.traits.len() as u32..=expr.0 {
            let node = &self.model.exprs[ExprId(id)];
            let mut traits = match node {
                Expr::Var(var) => match self.model[*var].role {
                    Role::Param { .. } => Traits::PARAM,
                    Role::World | Role::Percept | Role::Awake => Traits::WORLD,
                    Role::Agent | Role::Control => Traits::MIND,
                    Role::Performs(_) => Traits::PERFORMS,
                    Role::Memory | Role::Preparation | Role::Monitor => Traits::LATCH,
                },
                Expr::Before(_) => Traits::BEFORE,
                Expr::Local(local) => match self.stand_ins.get(local) {
                    Some(StandIn::Timed(..)) => Traits::TIMED,
                    Some(StandIn::Logic(_)) => Traits::LOGIC,
                    Some(StandIn::Probability) => Traits::PROBABILITY,
                    None => Traits::LET,
                },
                _ => Traits::default(),
            };
            node.for_each_operand(|operand| traits = traits | self.traits[operand.0 as usize]);
            self.traits.push(traits);
        }
        self.traits[expr.0 as usize]
    }

    pub(super) fn local(&mut self, name: &str, sort: Sort) -> (LocalId, ExprId) {
        let local = LocalId(self.model.locals.len() as u32);
        self.model.locals.push(Local { name: name.to_owned(), sort });
        (local, self.model.exprs.local(local, sort))
    }

    pub(super) fn stand_in(&mut self, formula: StandIn) -> ExprId {
        let (local, expr) = self.local("formula", Sort::Bool);
        self.stand_ins.insert(local, formula);
        expr
    }

    pub(super) fn stood_for(&self, expr: ExprId) -> Option<StandIn> {
        if let Expr::Local(local) = &self.model.exprs[expr] {
            self.stand_ins.get(local).cloned()
        } else {
            None
        }
    }

    /// Rewrites a comparison that has a formula of this kind inside, such as `count i { knows(..) } > 1`,
    /// as a choice on that formula's truth.
    pub(super) fn split_on(&mut self, expr: ExprId, kind: Traits) -> ExprId {
        let parts = self.model.exprs.closure([expr]);
        self.nodes += parts.len() as u64;
        let inner = parts.into_iter().find(|&part| self.traits(part).any(kind)).unwrap_or(expr);
        let exprs = &mut self.model.exprs;
        let mut assume =
            |truth| exprs.substitute(expr, |_, leaf| if leaf == inner { truth } else { leaf });
        let (if_true, if_false) = (assume(ExprId::TRUE), assume(ExprId::FALSE));
        let otherwise = exprs.not(inner);
        let cases = [exprs.and([inner, if_true]), exprs.and([otherwise, if_false])];
        exprs.or(cases)
    }
}
