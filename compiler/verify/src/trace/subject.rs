//! What a question is about, and what that makes worth saying of a run.

use agentc_base::listed;
use agentc_report::trace::{Explained, Tick, Trace};
use agentc_rules::{AgentId, ExprId, Model, Phase, Role, VarId};
use rustc_hash::FxHashSet;

const MOST_SLEEPERS: usize = 4;

pub(crate) struct Subject {
    /// What the question reads, of the present or of the past.
    variables: FxHashSet<VarId>,
    /// The interleaved agents whose knowledge or percepts it asks about, in ascending order.
    perceivers: Vec<AgentId>,
}

impl Subject {
    pub fn new(model: &Model, conditions: &[ExprId], knowers: &[AgentId]) -> Self {
        let variables = model.read_by(conditions.iter().copied());
        let senses = variables.iter().map(|&var| &model[var]);
        let senses = senses.filter(|variable| matches!(variable.role, Role::Percept | Role::Awake));
        let mut perceivers: Vec<AgentId> =
            senses.filter_map(|variable| variable.agent).chain(knowers.iter().copied()).collect();
        perceivers
            .retain(|&agent| model[agent].awake.is_some() && !model[agent].percepts.is_empty());
        perceivers.sort_unstable();
        perceivers.dedup();
        Self { variables: variables.into_iter().collect(), perceivers }
    }

    pub fn annotate(&self, model: &Model, trace: &mut Trace) {
        for (cell, var) in trace.variables.iter_mut().zip(super::recorder::shown(model)) {
            cell.asked_about = self.variables.contains(&var);
        }
        // Interleaved agents sleep through most ticks, so sleep is noted only where a remark judges
        // the question. The last remark may speak of all that follows, and gets the first sleep there.
        let is_judged = |tick: &Tick| !tick.remarks.is_empty();
        let last = trace.ticks.iter().rposition(is_judged).unwrap_or(0);
        let (earlier, rest) = trace.ticks.split_at_mut(last);
        for tick in earlier.iter_mut().filter(|tick| is_judged(tick)) {
            self.note_sleep(model, tick);
        }
        for tick in rest {
            if self.note_sleep(model, tick) {
                break;
            }
        }
    }

    /// Whether there was any to note.
    fn note_sleep(&self, model: &Model, tick: &mut Tick) -> bool {
        if tick.fault.is_some() || matches!(tick.cut_at, Some(Phase::Init | Phase::Act)) {
            return false;
        }
        let awake = tick.agents.iter().find(|activity| activity.woke).map(|it| it.agent);
        let asleep = self.perceivers.iter().filter(|agent| Some(agent.index()) != awake);
        let Some(&first) = asleep.clone().next() else { return false };
        let names: Vec<String> = asleep.map(|&agent| model[agent].name.clone()).collect();
        let (is, perceives) =
            if names.len() == 1 { ("is", "perceives") } else { ("are", "perceive") };
        let who = listed(&names, "and", MOST_SLEEPERS);
        let text = format!("{who} {is} asleep in this tick, and so {perceives} nothing");
        tick.notes.push(Explained::new(text, model[first].span));
        true
    }
}
