//! Why a scenario has no score.

use agentc_base::{Diagnostic, Stop};
use agentc_report::intention::Discard;
use agentc_rules::{Model, VarId};

pub type Attempt<T> = Result<T, Problem>;

#[derive(Clone, Debug)]
pub enum Problem {
    Stopped(Stop),
    /// What neither bounds nor fractions could settle.
    Unsettled(&'static str),
    /// The trace gives a param another value; the reason, in words.
    OtherCase(String),
    /// An error, unless the scenario is a counterfactual that may be discarded for this reason.
    Invalid(Box<Diagnostic>, Option<Discard>),
    NoNearTrace,
    /// A draw that an earlier process discarded without a word.
    Discarded(Discard),
}

impl Problem {
    pub fn error(diagnostic: Diagnostic) -> Self {
        Problem::Invalid(Box::new(diagnostic), None)
    }

    pub fn discard(reason: Discard, diagnostic: Diagnostic) -> Self {
        Problem::Invalid(Box::new(diagnostic), Some(reason))
    }
}

impl From<Stop> for Problem {
    fn from(stop: Stop) -> Self {
        Problem::Stopped(stop)
    }
}

/// `x = 3, lit = true`
pub fn show_values(model: &Model, values: impl IntoIterator<Item = (VarId, i64)>) -> String {
    let show = |(var, value): (VarId, i64)| {
        format!("{} = {}", model[var].name, model[var].domain.show(value))
    };
    shortened(values.into_iter().map(show).collect(), 24).join(", ")
}

/// `a, b or c`
pub fn either(options: Vec<String>) -> String {
    let mut options = shortened(options, 6);
    let last = options.pop().unwrap_or_default();
    if options.is_empty() { last } else { format!("{} or {last}", options.join(", ")) }
}

/// The different values that a variable could have, in words.
pub fn either_value(model: &Model, var: VarId, values: impl Iterator<Item = i64>) -> String {
    let values: std::collections::BTreeSet<i64> = values.collect();
    either(values.into_iter().map(|value| model[var].domain.show(value)).collect())
}

fn shortened(mut all: Vec<String>, most: usize) -> Vec<String> {
    if all.len() > most + 1 {
        let rest = all.split_off(most).len();
        all.push(format!("{rest} more"));
    }
    all
}
