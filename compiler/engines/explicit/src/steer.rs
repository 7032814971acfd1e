//! The choices of the whole model that follow an edge of a slice's graph.

use agentc_base::Budget;
use agentc_engine::{Result, Step};
use rustc_hash::FxHashSet;

use crate::code::{End, Kind, Machine};
use crate::edges::Point;
use crate::graph::Graph;

/// As [`Ticks::choices`](agentc_engine::Ticks::choices). Of a choice that cannot affect the slice, it
/// takes the first option.
pub(crate) fn choices(
    graph: &Graph,
    step: Step,
    from: &[i64],
    to: Option<&Point>,
    budget: &Budget,
) -> Result<Option<Vec<u64>>> {
    let (rules, packing) = (&*graph.rules, &graph.rules.packing);
    let (programs, kind) =
        (rules.whole(), if step == Step::First { Kind::Origin } else { Kind::Tick });
    let has_arrived = |state: &[u64]| {
        let Some(to) = to else { return rules.has_faulted(state) };
        !rules.has_faulted(state)
            && packing.projected(state, Kind::Tick) == graph.states.state(to.node)
    };
    let starves_too_much = |state: &[u64]| {
        let allowed = graph.labels.state(to.map_or(0, |to| to.label));
        state[packing.label.clone()].iter().zip(allowed).any(|(own, allowed)| own & !allowed != 0)
    };
    let (mut first, mut second) = (Machine::new(&programs.code), Machine::new(&programs.code));
    let mut tried = FxHashSet::default();
    let end = first.run(programs.entries[kind as usize], &packing.pack(from), u64::MAX, |state| {
        if starves_too_much(state) || !rules.has_cuts {
            return !starves_too_much(state) && has_arrived(state) || budget.check().is_err();
        }
        let cut = packing.projected(state, Kind::Cut);
        let may_lead = |to: &Point| {
            graph.states.find(&cut).is_some_and(|cut| graph.edges.targets(cut).contains(&to.node))
        };
        to.is_none_or(may_lead)
            && tried.insert((cut, rules.has_faulted(state)))
            && second.run(programs.entries[Kind::Cut as usize], state, u64::MAX, has_arrived)
                == End::Found
    });
    budget.check()?;
    Ok((end == End::Found).then(|| first.answers().chain(second.answers()).collect()))
}
