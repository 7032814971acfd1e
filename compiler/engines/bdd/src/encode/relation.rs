//! Programs as relations that mention only what they change.

use std::sync::Arc;

use agentc_flat::{Branch, Op, Takes};
use agentc_rules::{ExprId, VarId};
use biodivine_lib_bdd::Bdd;

use super::Encoder;
use crate::Result;
use agentc_engine::bits::Gates as _;
use agentc_kernel::Relation;

/// It ignores `Require`.
pub(crate) fn relation(encoder: &mut Encoder<'_>, ops: &[Op]) -> Result<Relation> {
    guarded(encoder, None, ops)
}

/// For each body of the branch, `otherwise` included, where it can run.
pub(crate) fn openings(encoder: &mut Encoder<'_>, branch: &Branch) -> Result<Vec<Arc<Bdd>>> {
    let gates = encoder.gates;
    let mut openings = Vec::with_capacity(branch.arms.len() + 1);
    let mut none = gates.constant(true);
    for (guard, _) in &branch.arms {
        let guard = encoder.condition(*guard)?;
        if branch.takes == Takes::First {
            openings.push(Arc::new(gates.and(&none, &guard)));
            none = gates.and_not(&none, &guard);
        } else {
            openings.push(guard);
        }
    }
    if branch.takes == Takes::Any {
        none = if openings.iter().any(|guard| guard.is_true()) {
            gates.constant(false)
        } else {
            gates.any(openings.iter().map(|guard| (**guard).clone()).collect()).not()
        };
    }
    openings.push(Arc::new(none));
    gates.check()?;
    Ok(openings)
}

fn guarded(encoder: &mut Encoder<'_>, guard: Option<Arc<Bdd>>, ops: &[Op]) -> Result<Relation> {
    let layout = encoder.gates.layout;
    let mut parts: Vec<Relation> = guard.into_iter().map(Relation::guard).collect();
    for op in ops {
        let bits = |var: &VarId| layout.bits_of_all([*var]);
        parts.push(match op {
            Op::Assign(var, value) => Relation::change(becomes(encoder, *var, *value)?, bits(var)),
            Op::Any(var, _) => {
                Relation::change(encoder.in_domain(*var, encoder.gates.bits(*var, 1)), bits(var))
            }
            Op::Assume(condition) => Relation::guard(encoder.condition(*condition)?),
            Op::Require(_) => continue,
            Op::Forget(vars) => {
                Relation::change(layout.constant(true), layout.bits_of_all(vars.iter().copied()))
            }
            Op::Branch(branch) => {
                let mut arms = Vec::new();
                for (opening, body) in openings(encoder, branch)?.into_iter().zip(branch.bodies()) {
                    if !opening.is_false() {
                        arms.push(guarded(encoder, Some(opening), body)?);
                    }
                }
                Relation::Choice(arms)
            }
        });
        encoder.gates.check()?;
    }
    Ok(Relation::Sequence(parts))
}

fn becomes(encoder: &mut Encoder<'_>, var: VarId, value: ExprId) -> Result<Bdd> {
    let layout = encoder.gates.layout;
    match encoder.terms.exprs.as_int(value) {
        Some(value) => {
            Ok(layout.cube(layout.literals(var, value).map(|(at, bit)| (at + 1, bit)).collect()))
        }
        None => encoder.stores(var, encoder.gates.bits(var, 1), value),
    }
}
