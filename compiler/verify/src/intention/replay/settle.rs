//! From the ways that fit each row to the one run that the trace records.
//!
//! The world must be the same on all the ways that fit the whole trace. The actor's memory need only
//! be the same on those that depart least often from its own decisions: if it acts at random and
//! remembers how, then what it was seen to do tells what it remembers.

use agentc_report::intention::{Departure, Discard};
use agentc_rules::{Role, State, VarId};

use super::{Layer, Replay, Tick};
use crate::intention::setback::{Attempt, Setback};
use crate::words::{IntentionMistake, TraceMistake};

const NEVER: usize = usize::MAX;

pub struct Run<'a> {
    /// Its layers keep only the ways with the fewest departures.
    replay: Replay<'a>,
    pub departure: Option<Departure>,
    /// The ticks that count.
    pub scored: Vec<usize>,
}

impl<'a> Run<'a> {
    pub(super) fn new(mut replay: Replay<'a>) -> Attempt<Self> {
        let model = replay.model;
        let ahead = fewest_departures(&replay.layers);
        for (row, layer) in replay.layers.iter_mut().enumerate() {
            layer.ticks.retain(|tick| cost(tick, ahead.get(row + 1)) != NEVER);
        }
        for row in 0..replay.layers.len() {
            replay.agree(row, model.with_role(Role::World))?;
        }
        let departure = replay.departure();

        let fewest = ahead[0].iter().copied().min().unwrap_or(0);
        let mut is_best: Vec<bool> = ahead[0].iter().map(|&count| count == fewest).collect();
        for (row, layer) in replay.layers.iter_mut().enumerate() {
            let next = ahead.get(row + 1);
            layer
                .ticks
                .retain(|tick| is_best[tick.from] && cost(tick, next) == ahead[row][tick.from]);
            let Some(next) = next else { break };
            is_best = vec![false; next.len()];
            for tick in &layer.ticks {
                let least = tick.next.iter().map(|&state| next[state]).min();
                tick.next.iter().for_each(|&state| is_best[state] |= Some(next[state]) == least);
            }
        }
        replay.check_outcome()?;
        let scored = replay.scored()?;
        Ok(Self { replay, departure, scored })
    }

    /// The state before the decisions of each scored row, in which these variables must be settled.
    pub fn roots(&self, variables: &[VarId]) -> Attempt<Vec<State>> {
        let root = |&row: &usize| {
            self.replay.agree(row, variables.iter().copied())?;
            let Layer { states, ticks } = &self.replay.layers[row];
            let mut root = vec![0; self.replay.model.variables.len()];
            variables.iter().for_each(|var| root[var.index()] = states[ticks[0].from][var.index()]);
            Ok(root)
        };
        self.scored.iter().map(root).collect()
    }

    /// Each row's finished tick.
    pub fn ticks(&self) -> Vec<State> {
        self.replay.layers.iter().map(|layer| layer.ticks[0].finished.clone()).collect()
    }
}

/// For each state of each layer, the fewest departures on a way to the end.
fn fewest_departures(layers: &[Layer]) -> Vec<Vec<usize>> {
    let mut all: Vec<Vec<usize>> = Vec::new();
    for layer in layers.iter().rev() {
        let mut fewest = vec![NEVER; layer.states.len()];
        for tick in &layer.ticks {
            fewest[tick.from] = fewest[tick.from].min(cost(tick, all.last()));
        }
        all.push(fewest);
    }
    all.reverse();
    all
}

fn cost(tick: &Tick, next: Option<&Vec<usize>>) -> usize {
    let least =
        |next: &Vec<usize>| tick.next.iter().map(|&state| next[state]).min().unwrap_or(NEVER);
    next.map_or(0, least).saturating_add(tick.departure.is_some().into())
}

impl Replay<'_> {
    /// Whether the ways that are left begin this row with the same values for these variables.
    fn agree(&self, row: usize, variables: impl Iterator<Item = VarId>) -> Attempt<()> {
        let Layer { states, ticks } = &self.layers[row];
        let begun: Vec<&State> = ticks.iter().map(|tick| &states[tick.from]).collect();
        match differing(&begun, variables) {
            Some(var) => Err(self.ambiguous(row, var, &begun)),
            None => Ok(()),
        }
    }

    /// The first tick that no way without a departure gets through.
    fn departure(&self) -> Option<Departure> {
        let mut is_own = vec![true; self.layers[0].states.len()];
        for (row, layer) in self.layers.iter().enumerate() {
            let ticks: Vec<&Tick> = layer.ticks.iter().filter(|tick| is_own[tick.from]).collect();
            if ticks.iter().all(|tick| tick.departure.is_some()) {
                return Some(Departure { tick: row as u64, text: self.departure_text(&ticks) });
            }
            is_own = vec![false; self.layers.get(row + 1)?.states.len()];
            for tick in ticks.iter().filter(|tick| tick.departure.is_none()) {
                tick.next.iter().for_each(|&state| is_own[state] = true);
            }
        }
        None
    }

    fn check_outcome(&self) -> Attempt<()> {
        if self.layers.iter().any(|layer| layer.ticks.iter().all(|tick| tick.outcome)) {
            return Ok(());
        }
        if let Some(row) =
            self.layers.iter().position(|layer| layer.ticks.iter().any(|tick| tick.outcome))
        {
            return Err(self.ambiguous_condition(row, self.replayer.scene.intention.outcome));
        }
        let last = self.layers.len() - 1;
        let error = TraceMistake::NoOutcome { row: self.recording.tick(last) };
        Err(Setback::discard(Discard::NoOutcome, self.recording.at(error, last, None)))
    }

    fn scored(&self) -> Attempt<Vec<usize>> {
        let mut scored = Vec::new();
        for (row, Layer { ticks, .. }) in self.layers.iter().enumerate() {
            if ticks.iter().any(|tick| tick.score != ticks[0].score) {
                return Err(self.ambiguous_condition(row, self.replayer.scene.intention.score));
            }
            scored.extend(ticks[0].score.then_some(row));
        }
        if scored.is_empty() {
            let error = IntentionMistake::NoScoredRow.at(self.replayer.scene.span);
            return Err(Setback::discard(Discard::NoScoredRow, error));
        }
        Ok(scored)
    }
}

pub fn differing(states: &[&State], mut variables: impl Iterator<Item = VarId>) -> Option<VarId> {
    variables.find(|var| states.iter().any(|state| state[var.index()] != states[0][var.index()]))
}
