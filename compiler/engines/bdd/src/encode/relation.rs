//! Programs as relations that mention only what they change.

use std::sync::Arc;

use agentc_flat::{Branch, Op, Takes};
use agentc_rules::{ExprId, VarId};
use biodivine_lib_bdd::Bdd;

use super::Encoder;
use crate::Result;
use agentc_kernel::Relation;

impl Encoder<'_> {
    /// It ignores `Require`.
    pub fn relation(&mut self, ops: &[Op]) -> Result<Relation> {
        self.guarded(None, ops)
    }

    /// For each body of the branch, `otherwise` included, where it can run.
    pub fn openings(&mut self, branch: &Branch) -> Result<Vec<Arc<Bdd>>> {
        let gates = self.gates;
        let mut openings = Vec::with_capacity(branch.arms.len() + 1);
        let mut none = gates.constant(true);
        for (guard, _) in &branch.arms {
            let guard = self.condition(*guard)?;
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
        gates.budget.check()?;
        Ok(openings)
    }

    fn guarded(&mut self, guard: Option<Arc<Bdd>>, ops: &[Op]) -> Result<Relation> {
        let layout = self.gates.layout;
        let mut parts: Vec<Relation> = guard.into_iter().map(Relation::guard).collect();
        for op in ops {
            let bits = |var: &VarId| layout.bits_of_all([*var]);
            parts.push(match op {
                Op::Assign(var, value) => Relation::change(self.becomes(*var, *value)?, bits(var)),
                Op::Any(var) => Relation::change(self.in_domain(*var, 1), bits(var)),
                Op::Assume(condition) => Relation::guard(self.condition(*condition)?),
                Op::Require(_) => continue,
                Op::Forget(vars) => Relation::change(
                    layout.constant(true),
                    layout.bits_of_all(vars.iter().copied()),
                ),
                Op::Branch(branch) => {
                    let mut arms = Vec::new();
                    for (opening, body) in self.openings(branch)?.into_iter().zip(branch.bodies()) {
                        if !opening.is_false() {
                            arms.push(self.guarded(Some(opening), body)?);
                        }
                    }
                    Relation::Choice(arms)
                }
            });
            self.gates.budget.check()?;
        }
        Ok(Relation::Sequence(parts))
    }

    fn becomes(&mut self, var: VarId, value: ExprId) -> Result<Bdd> {
        if let Some(value) = self.terms.exprs.as_int(value) {
            return Ok(self.has_value(var, value, 1));
        }
        let value = self.gates.truncate((*self.number(value)?).clone());
        Ok(self.gates.equal(&self.stored(var, 1), &value))
    }
}
