//! A question's verdicts over the cases.

use std::collections::HashSet;

use agentc_report::{Answer, CaseAnswer, Param, Value, value_of, values_in};

use super::words::cell;
use crate::style::{Grid, Tone};

const MOST_COLUMNS: usize = 6;

/// There is none if every case has the same result.
pub(crate) fn case_grid(answer: &Answer, params: &[Param]) -> Option<Grid> {
    let groups = answer.cases.iter().flat_map(|case| &case.params);
    let named: HashSet<&String> = groups.map(|(name, _)| name).collect();
    let splitting: Vec<&Param> = params.iter().filter(|it| named.contains(&it.name)).collect();
    let first = cell(answer, answer.cases.first()?);
    let uniform = answer.cases.iter().all(|case| cell(answer, case) == first);
    if splitting.is_empty() || (uniform && answer.kind.is_some()) {
        return None;
    }
    let axes = if params.len() == 2 { params.iter().collect() } else { splitting.clone() };
    let fits = |down: &Param, across: &Param| {
        !down.values.is_empty() && (1..=MOST_COLUMNS).contains(&across.values.len())
    };
    Some(match axes[..] {
        [first, second] if fits(first, second) => crossed(answer, first, second),
        [first, second] if fits(second, first) => crossed(answer, second, first),
        _ => list(answer, &splitting),
    })
}

fn crossed(answer: &Answer, down: &Param, across: &Param) -> Grid {
    let heading =
        |param: &Param, value: &Value| (Tone::Normal, format!("{} = {value}", param.name));
    let blank = || (Tone::Normal, String::new());
    let entry = |row: &Value, column: &Value| {
        let group = answer.cases.iter().find(|case| {
            value_of(&case.params, &down.name).is_none_or(|value| value == row)
                && value_of(&case.params, &across.name).is_none_or(|value| value == column)
        });
        group.map_or_else(blank, |case| cell(answer, case))
    };
    let top = across.values.iter().map(|value| heading(across, value));
    let mut rows = vec![[blank()].into_iter().chain(top).collect()];
    for row in &down.values {
        let entries = across.values.iter().map(|column| entry(row, column));
        rows.push([heading(down, row)].into_iter().chain(entries).collect());
    }
    Grid { keys: 1, rows }
}

fn list(answer: &Answer, params: &[&Param]) -> Grid {
    let names = params.iter().map(|param| param.name.as_str()).chain(["result"]);
    let row = |case: &CaseAnswer| {
        let values = values_in(params.iter().copied(), &case.params).map(|value| match value {
            Some(value) => (Tone::Normal, value.to_string()),
            None => (Tone::Faint, "any".to_owned()),
        });
        values.chain([cell(answer, case)]).collect()
    };
    Grid { keys: params.len(), ..Grid::new(names, answer.cases.iter().map(row)) }
}
