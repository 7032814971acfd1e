//! What a report needs to know of the model.

use std::collections::HashMap;

use agentc_base::Span;
use agentc_rules::{Domain, Model, QuestionKind, Role};
use num_bigint::BigUint;
use serde::{Deserialize, Serialize};

use crate::{Case, Value};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outline {
    /// Those that `--set` has left open.
    pub params: Vec<Param>,
    pub questions: Vec<Heading>,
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
    pub kind: QuestionKind,
    pub span: Span,
}

const MOST_VALUES: u64 = 24;

impl Outline {
    pub fn of(model: &Model) -> Self {
        let open = model.variables.iter().filter(|each| each.role == Role::Param { fixed: None });
        let questions = model.questions.iter().map(|question| Heading {
            name: question.name.clone(),
            kind: question.kind,
            span: question.span,
        });
        Outline {
            params: open.map(|each| Param::new(&each.name, &each.domain)).collect(),
            questions: questions.collect(),
        }
    }
}

impl Param {
    fn new(name: &str, domain: &Domain) -> Self {
        let size = domain.size();
        let listed = domain.values().take_while(|_| size <= MOST_VALUES);
        let values = listed.map(|value| Value::of(domain, value)).collect();
        Param { name: name.to_owned(), size, values }
    }

    pub fn value_in<'a>(&self, group: &'a Case) -> Option<&'a Value> {
        group.iter().find(|(name, _)| *name == self.name).map(|(_, value)| value)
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
