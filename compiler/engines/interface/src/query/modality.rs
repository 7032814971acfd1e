//! The programs of phase modalities.
//!
//! The phases always come in the order `act`, `obs`, `inf`, so from a given place in that cycle a
//! program says no more than after how many phases it may stop. `any*; obs` from a tick may stop
//! after 2, 5, 8, .. phases. Such a set of lengths is ultimately periodic, and a period of one tick
//! lets saturation do the work.

use std::collections::{BTreeMap, BTreeSet};

use agentc_rules::{Formula, Path, Phase};

use crate::{Limit, Result};

/// The most phases before a program's lengths repeat.
const LONGEST: usize = 30_000;

/// A place in the cycle, as the number of phases since a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Position(usize);

impl Position {
    pub const TICK: Position = Position(0);

    pub fn after(self, phases: usize) -> Position {
        Position((self.0 + phases) % 3)
    }

    pub fn next_phase(self) -> Phase {
        Phase::LATER_TICK[self.0]
    }
}

/// Whether a program may stop after each number of phases: `lead`, and then `cycle` again and again.
pub(crate) struct Lengths {
    /// Ends at a tick, if there is a cycle.
    pub lead: Vec<bool>,
    /// A whole number of ticks, or empty if the program never goes on beyond `lead`.
    pub cycle: Vec<bool>,
}

impl Lengths {
    pub fn of(path: &Path, start: Position) -> Result<Self> {
        let mut automaton = Automaton { edges: vec![Vec::new(); 2] };
        automaton.connect(path, START, END);
        let mut states = automaton.closure([START]);
        let mut seen = BTreeMap::new();
        let mut lead = Vec::new();
        while lead.len() < LONGEST {
            let place = start.after(lead.len());
            if place == Position::TICK
                && let Some(first) = seen.insert(states.clone(), lead.len())
            {
                let cycle = lead.split_off(first);
                return Ok(Self { lead, cycle }.shortened());
            }
            lead.push(states.contains(&END));
            states = automaton.step(&states, place.next_phase());
        }
        Err(Limit::ModalityLength.into())
    }

    fn shortened(mut self) -> Self {
        let cycle = &self.cycle;
        let repeats = |&period: &usize| cycle.chunks(period).all(|part| part == &cycle[..period]);
        let period = (3..cycle.len()).step_by(3).find(repeats).unwrap_or(cycle.len());
        self.cycle.truncate(period);
        while self.lead.ends_with(&self.cycle[period - 3..]) {
            self.lead.truncate(self.lead.len() - 3);
            self.cycle.rotate_right(3);
        }
        if !self.cycle.contains(&true) {
            self.cycle.clear();
            self.lead.truncate(self.lead.iter().rposition(|&stops| stops).map_or(0, |at| at + 1));
        }
        self
    }

    /// The lengths in the lead and in two rounds of the cycle.
    fn stops(&self) -> impl Iterator<Item = usize> {
        let all = self.lead.iter().chain(&self.cycle).chain(&self.cycle);
        all.enumerate().filter(|(_, stops)| **stops).map(|(length, _)| length)
    }
}

const START: usize = 0;
const END: usize = 1;

/// Thompson's construction. An edge without a phase is free.
struct Automaton {
    edges: Vec<Vec<(Option<Phase>, usize)>>,
}

impl Automaton {
    fn connect(&mut self, path: &Path, from: usize, to: usize) {
        match path {
            Path::Obs => self.edges[from].push((Some(Phase::Obs), to)),
            Path::Inf => self.edges[from].push((Some(Phase::Inf), to)),
            Path::Act => self.edges[from].push((Some(Phase::Act), to)),
            Path::Any => self.edges[from].extend(Phase::LATER_TICK.map(|phase| (Some(phase), to))),
            Path::Either(ways) => ways.iter().for_each(|way| self.connect(way, from, to)),
            Path::Sequence(parts) => {
                let last = parts.iter().fold(from, |here, part| {
                    let next = self.fresh();
                    self.connect(part, here, next);
                    next
                });
                self.edges[last].push((None, to));
            }
            Path::Repeat(inner) => {
                let hub = self.fresh();
                self.edges[from].push((None, hub));
                self.edges[hub].push((None, to));
                self.connect(inner, hub, hub);
            }
        }
    }

    fn fresh(&mut self) -> usize {
        self.edges.push(Vec::new());
        self.edges.len() - 1
    }

    fn targets(&self, state: usize, phase: Option<Phase>) -> impl Iterator<Item = usize> {
        self.edges[state].iter().filter(move |edge| edge.0 == phase).map(|edge| edge.1)
    }

    fn step(&self, states: &BTreeSet<usize>, phase: Phase) -> BTreeSet<usize> {
        self.closure(states.iter().flat_map(|&state| self.targets(state, Some(phase))))
    }

    fn closure(&self, states: impl IntoIterator<Item = usize>) -> BTreeSet<usize> {
        let mut pending: Vec<usize> = states.into_iter().collect();
        let mut all = BTreeSet::new();
        while let Some(state) = pending.pop() {
            if all.insert(state) {
                pending.extend(self.targets(state, None));
            }
        }
        all
    }
}

/// The modalities of a question that can never step. Each comes as the nearest `Labelled` around it,
/// if there is one, with the phases that can come next where it stands.
pub fn idle_modalities(formula: &Formula) -> Vec<(Option<&Formula>, Vec<Phase>)> {
    let mut idle = Vec::new();
    find_idle(formula, None, &BTreeSet::from([Position::TICK]), &mut idle);
    idle
}

fn find_idle<'m>(
    formula: &'m Formula,
    label: Option<&'m Formula>,
    places: &BTreeSet<Position>,
    idle: &mut Vec<(Option<&'m Formula>, Vec<Phase>)>,
) {
    let (Formula::Necessarily(path, inner) | Formula::Possibly(path, inner)) = formula else {
        let label = if matches!(formula, Formula::Labelled { .. }) { Some(formula) } else { label };
        formula.operands().into_iter().for_each(|operand| find_idle(operand, label, places, idle));
        return;
    };
    let (mut ends, mut steps) = (BTreeSet::new(), false);
    for &place in places {
        let Ok(lengths) = Lengths::of(path, place) else { return };
        ends.extend(lengths.stops().map(|length| place.after(length)));
        steps |= lengths.stops().any(|length| length > 0);
    }
    if !steps {
        idle.push((label, places.iter().map(|place| place.next_phase()).collect()));
    }
    if !ends.is_empty() {
        find_idle(inner, label, &ends, idle);
    }
}
