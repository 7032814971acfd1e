//! Moves a system to an order of the bits in which its sets are smaller.

use agentc_kernel::{Ordering, Pace};
use agentc_rules::VarId;

use super::steps::Leg;
use super::{PACE, System};
use crate::{Operators, Result, Set};

/// Sifting may take this many steps for each operation that a search was allowed. They are cheaper.
const STEPS_AN_OPERATION: u64 = 8;
/// With fewer than this for each node, it would not get far.
const OPERATIONS_A_NODE: u64 = 16;

impl System<'_> {
    /// Whether a search of this effort is dear enough, and its sets large enough, for another order to pay.
    pub(crate) fn is_worth_sifting(&self, nodes: usize, effort: u64) -> bool {
        let Pace { sift_from_nodes, sift_from_effort, .. } = PACE;
        let least_effort = sift_from_effort.max(OPERATIONS_A_NODE * nodes as u64);
        self.space.operators == Operators::Tuned
            && nodes >= sift_from_nodes
            && effort >= least_effort
    }

    /// The sets that were in use when a search was cut short, but for those too large to sift.
    pub(crate) fn in_use(&self, effort: u64) -> Vec<Set> {
        let Pace { sift_from_effort, .. } = PACE;
        let most = if effort < sift_from_effort { 0 } else { effort / OPERATIONS_A_NODE };
        self.table.borrow_mut().in_use(most as usize)
    }

    /// The system and the set in an order that suits the set, the others and the rules far better.
    pub(crate) fn sifted(
        &self,
        set: &Set,
        mut others: Vec<Set>,
        effort: u64,
    ) -> Result<Option<(Self, Set)>> {
        for leg in [Leg::Act, Leg::Decide] {
            self.pieces(leg)?.for_each_atom(&mut |piece| others.push(Set(piece.bdd.clone())));
        }
        let (slots, params) = (&self.space.program.slots, self.space.model.params().count());
        let ordering = Ordering {
            original: &|var: VarId| slots[var.index()].copy_of.unwrap_or(var),
            keeps_order: &|var: VarId| var.index() < params,
            steps: effort.saturating_mul(STEPS_AN_OPERATION),
            budget: &self.space.budget,
        };
        let (layout, set, [before, after]) = self.space.layout.sifted(set, &others, &ordering)?;

        if 100 * after > PACE.sift_to_percent * before {
            return Ok(None);
        }
        Ok(Some((self.again_in(self.space.with(layout))?, set)))
    }
}
