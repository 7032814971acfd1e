//! What a report needs to know of the specification.

use std::collections::HashMap;

use agentc_base::Span;
use agentc_rules::{Domain, QuestionKind};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::{Answer, Case, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// The comment that opens the file, without its marks.
    pub introduction: String,
    /// What `--set` can name, as written.
    pub settings: Vec<Setting>,
    /// Those that `--set` has left open.
    pub params: Vec<Param>,
    pub questions: Vec<Heading>,
    /// The `every tick` blocks. A trace does not name them, since they always run.
    pub routines: Vec<Span>,
    /// The events, actions and behaviours in order of place. A trace points only at their names.
    pub rules: Vec<Span>,
    /// Then the search for faults leaves out what they affect.
    pub has_reals: bool,
    /// The logs and policy tables that the questions read.
    pub named_files: Vec<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Param {
    pub name: String,
    pub size: u64,
    /// Empty if there are too many for a grid.
    pub values: Vec<Value>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Heading {
    pub name: String,
    /// Without the indices.
    pub declared_name: String,
    pub kind: QuestionKind,
    /// Of its name.
    pub span: Span,
    pub declaration: Declaration,
}

/// A param or a const.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Setting {
    pub name: String,
    pub is_param: bool,
    pub declaration: Declaration,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Declaration {
    pub span: Span,
    /// Its `///` comment.
    pub doc: Option<String>,
}

const MOST_VALUES: u64 = 24;

impl Outline {
    pub fn heading_of(&self, answer: &Answer) -> Option<&Heading> {
        self.questions.iter().find(|it| it.span == answer.span && Some(it.kind) == answer.kind)
    }

    /// The event, action or behaviour in which a place lies, or else the place itself.
    pub fn rule_around(&self, place: Span) -> Span {
        let start = |span: &Span| (span.file, span.range.start);
        let before = &self.rules[..self.rules.partition_point(|it| start(it) <= start(&place))];
        let around = |it: &&Span| it.file == place.file && place.range.end <= it.range.end;
        *before.last().filter(around).unwrap_or(&place)
    }
}

impl Param {
    pub fn new(name: &str, domain: &Domain) -> Self {
        let size = domain.size();
        let listed = domain.values().take_while(|_| size <= MOST_VALUES);
        let values = listed.map(|value| Value::of(domain, value)).collect();
        Param { name: name.to_owned(), size, values }
    }
}

/// The value that a group gives each of these params, if any.
pub fn values_in<'a>(
    params: impl IntoIterator<Item = &'a Param>,
    group: &'a Case,
) -> impl Iterator<Item = Option<&'a Value>> {
    let values: HashMap<_, _> = group.iter().map(|(name, value)| (name, value)).collect();
    params.into_iter().map(move |param| values.get(&param.name).copied())
}

/// How many cases a group stands for.
pub fn count_cases(params: &[Param], group: &Case) -> BigUint {
    let free = params.iter().zip(values_in(params, group)).filter(|(_, value)| value.is_none());
    free.map(|(param, _)| param.size).product()
}
