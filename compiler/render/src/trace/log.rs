//! A trace as a log: a row for each tick, with every param, variable and agent.

use agentc_report::Value;
use agentc_report::trace::{Tick, Trace};
use agentc_rules::Phase;

/// Writes one row at a time, so that a simulation of any length needs no memory for it.
pub struct LogWriter<'t> {
    heading: &'t Trace,
    values: Vec<Value>,
    /// The columns of percepts, which a lab could not record.
    percepts: &'t [String],
    run: u64,
    number: usize,
}

impl<'t> LogWriter<'t> {
    /// The ticks of `heading` are not read.
    pub fn new(heading: &'t Trace, run: u64) -> Self {
        Self { heading, values: Vec::new(), percepts: &[], run, number: 0 }
    }

    /// With these, a counterexample leaves no verdict on its own question undetermined.
    pub fn with_percepts(self) -> Self {
        Self { percepts: &self.heading.percepts, ..self }
    }

    pub fn header(&self) -> String {
        let Trace { case, variables, agents, .. } = self.heading;
        let names =
            case.iter().map(|(name, _)| name).chain(variables.iter().map(|cell| &cell.name));
        let names = Vec::from_iter(names.chain(agents).chain(self.percepts));
        // A name of the model's that is also the name of a counter needs both to be spelled out.
        let counters =
            ["run", "tick"].map(|counter| match names.iter().any(|name| *name == counter) {
                true => format!("log.{counter}"),
                false => counter.to_owned(),
            });
        let names = names.iter().map(|name| match name.as_str() {
            "run" | "tick" => format!("model.{name}"),
            _ => name.to_string(),
        });
        record(counters.into_iter().chain(names))
    }

    /// Empty for a tick in which a fault stopped the world halfway.
    pub fn row(&mut self, tick: &Tick) -> String {
        if tick.fault.is_some() && matches!(tick.cut_at, Some(Phase::Init | Phase::Act)) {
            return String::new();
        }
        tick.apply(&mut self.values);
        let Trace { case, variables, agents, .. } = self.heading;
        let decided = |text: String| if tick.cut_at.is_none() { text } else { "?".to_owned() };
        let params = case.iter().map(|(_, value)| value.to_string());
        let values = variables.iter().zip(&self.values).map(|(cell, value)| match cell.agent {
            Some(_) => decided(value.to_string()),
            None => value.to_string(),
        });
        let actions = (0..agents.len())
            .map(|agent| decided(tick.actions_of(agent).collect::<Vec<_>>().join(" ")));
        let percepts =
            tick.percepts[..self.percepts.len()].iter().map(|value| decided(value.to_string()));
        let counters = [self.run.to_string(), self.number.to_string()];
        self.number += 1;
        record(counters.into_iter().chain(params).chain(values).chain(actions).chain(percepts))
    }
}

/// Every cell is a number or starts with a name of the language, so none can be taken for a formula
/// by a spreadsheet.
fn record(cells: impl Iterator<Item = String>) -> String {
    crate::tidy::csv([cells])
}
