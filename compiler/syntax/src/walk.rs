//! The children of an expression.

use crate::ast::{Binder, Domain, ExprId, ExprKind};

impl ExprKind {
    /// Visits the direct operands, in source order.
    pub fn for_each_child(&self, mut visit: impl FnMut(ExprId)) {
        match self {
            Self::Bool(_)
            | Self::Integer(_)
            | Self::Decimal(_)
            | Self::Text(_)
            | Self::Name(_)
            | Self::Error => {}
            Self::Brackets(only)
            | Self::Member { owner: only, .. }
            | Self::Negate(only)
            | Self::Not(only)
            | Self::Ctl(_, only)
            | Self::Necessarily(_, only)
            | Self::Possibly(_, only) => visit(*only),
            Self::At { formula: left, time: right }
            | Self::Compare(left, _, right)
            | Self::Since(left, right)
            | Self::Until(left, right) => [*left, *right].into_iter().for_each(visit),
            Self::Index { array: first, indices: rest }
            | Self::Call { callee: first, arguments: rest } => {
                visit(*first);
                rest.iter().copied().for_each(visit);
            }
            Self::Arithmetic { first, rest } => {
                visit(*first);
                rest.iter().for_each(|&(_, operand)| visit(operand));
            }
            Self::In(value, domain) => {
                visit(*value);
                domain.for_each_child(visit);
            }
            Self::List(all)
            | Self::And(all)
            | Self::Or(all)
            | Self::Implies(all)
            | Self::Iff(all) => {
                all.iter().copied().for_each(visit);
            }
            Self::If { arms, otherwise } => {
                arms.iter().flat_map(|&(condition, value)| [condition, value]).for_each(&mut visit);
                visit(*otherwise);
            }
            Self::Quantified { binders, body, .. } => {
                for (_, binder) in &binders.each {
                    match binder {
                        Binder::In(domain) => domain.for_each_child(&mut visit),
                        Binder::Compared(_, bound) => visit(*bound),
                    }
                }
                binders.filter.into_iter().for_each(&mut visit);
                visit(*body);
            }
        }
    }
}

impl Domain {
    fn for_each_child(&self, visit: impl FnMut(ExprId)) {
        match self {
            Self::Named(_) => {}
            Self::Range(low, high) => [*low, *high].into_iter().for_each(visit),
            Self::Set(values) => values.iter().copied().for_each(visit),
        }
    }
}
