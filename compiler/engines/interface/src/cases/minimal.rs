//! What judgements need of sets of cases, without listing them.

use agentc_kernel::variable;
use biodivine_lib_bdd::{Bdd, BddVariable, BddVariableSet};

use super::CaseSet;

impl CaseSet {
    /// Its members than which no other falsifies strictly less. `None` if a diagram cannot have so many variables.
    ///
    /// Each condition gets a variable that says it is false. That takes an odd level, which no case
    /// uses, next to the params that the condition reads.
    pub fn falsifying_least(&self, conditions: &[CaseSet]) -> Option<CaseSet> {
        let own = self.0.0.num_vars();
        let levels = u16::try_from(usize::from(own) + 2 * conditions.len() + 2)
            .ok()
            .filter(|&it| it < u16::MAX - 2)?;
        let widened = |set: &CaseSet| Bdd::from_nodes(&nodes_with(&set.0.0, levels)).ok();
        let (space, mut linked, mut flags) =
            (BddVariableSet::new_anonymous(levels), widened(self)?, Vec::<BddVariable>::new());
        for condition in conditions {
            let last =
                condition.0.0.support_set().into_iter().max().map_or(0, |it| it.to_index() as u32);
            let flag = (last | 1..).step_by(2).map(variable).find(|it| !flags.contains(it))?;
            linked = linked.and(&space.mk_var(flag).xor(&widened(condition)?));
            flags.push(flag);
        }
        let patterns = linked.exists(&Vec::from_iter((0..u32::from(own)).step_by(2).map(variable)));
        let raised = |set: &Bdd, flag| set.var_restrict(flag, false).and(&space.mk_var(flag));
        let above = flags.iter().fold(patterns, |set, &flag| set.or(&raised(&set, flag)));
        let minimal = flags.iter().fold(linked, |set, &flag| set.and_not(&raised(&above, flag)));
        Some(CaseSet(Bdd::from_nodes(&nodes_with(&minimal.exists(&flags), own)).ok()?.into()))
    }
}

/// The same diagram among another number of variables.
fn nodes_with(bdd: &Bdd, levels: u16) -> Vec<biodivine_lib_bdd::BddNode> {
    let mut nodes = bdd.clone().to_nodes();
    nodes.iter_mut().take(2).for_each(|terminal| terminal.var = variable(levels.into()));
    nodes
}

impl super::Cases<'_> {
    /// The cases that agree with a member on every other param.
    pub fn differing_in(&self, set: &CaseSet, param: agentc_rules::VarId) -> CaseSet {
        let bits = Vec::from_iter(self.layout.bits(param).iter().copied().map(variable));
        CaseSet(set.0.0.exists(&bits).into()).and(&self.all)
    }

    /// A set of the cases of another model that has the same params.
    pub fn adopt(&self, set: &CaseSet, other: &super::Cases<'_>) -> CaseSet {
        let levels = self
            .model
            .params()
            .flat_map(|param| other.layout.bits(param).iter().zip(self.layout.bits(param)));
        let own: rustc_hash::FxHashMap<_, _> =
            levels.map(|(&theirs, &own)| (variable(theirs), own)).collect();
        let mut done = vec![self.layout.constant(false), self.layout.constant(true)];
        let diagram = &set.0.0;
        for node in diagram.pointers().skip(2) {
            let [low, high] = [diagram.low_link_of(node), diagram.high_link_of(node)]
                .map(|link| &done[link.to_index()]);
            done.push(Bdd::if_then_else(
                &self.layout.cube(vec![(own[&diagram.var_of(node)], true)]),
                high,
                low,
            ));
        }
        CaseSet(done.swap_remove(diagram.root_pointer().to_index()).into())
    }
}
