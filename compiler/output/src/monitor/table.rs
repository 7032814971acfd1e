//! The table of runs against cases.

use agentc_analysis::monitor::{Fit, RunReport};
use agentc_analysis::report::{Case, Value};

use super::Monitoring;
use super::words::{exceeds, leads, likelihood};
use crate::report::case_name;
use crate::style::{Cell, Tone};

const MOST_COLUMNS: u64 = 8;
const MOST_LISTED: usize = 3;

/// A heading row, then a row for each run. Empty unless there are several runs.
pub fn comparison(monitoring: &Monitoring<'_>) -> Vec<Vec<Cell>> {
    let runs: Vec<_> = monitoring.runs().collect();
    if runs.len() < 2 {
        return Vec::new();
    }
    let names = runs.iter().map(|(log, run)| match monitoring.logs.len() {
        1 => run.name.clone(),
        _ => format!("{} {}", log.path, run.name),
    });
    let row = |name: String, cells: Vec<Cell>| [vec![(Tone::Normal, name)], cells].concat();
    let heading = |titles: Vec<String>| -> Vec<Cell> {
        std::iter::once("run".to_owned()).chain(titles).map(|it| (Tone::Strong, it)).collect()
    };
    let Some(cases) = columns(monitoring) else {
        let rows = names.zip(&runs).map(|(name, (_, run))| row(name, vec![fitting(run)]));
        return std::iter::once(heading(vec!["cases that fit".to_owned()])).chain(rows).collect();
    };
    let title =
        |case: &Case| if case.is_empty() { "every case".to_owned() } else { case_name(case) };
    let mut rows = vec![heading(cases.iter().map(title).collect())];
    for (name, (_, run)) in names.zip(&runs) {
        rows.push(row(name, cases.iter().map(|case| entry(run, fit_of(run, case))).collect()));
    }
    let total = |case: &Case| -> Option<f64> {
        let each = runs.iter().map(|(_, run)| match fit_of(run, case) {
            Some(Fit::Likely(value)) => Some(*value),
            Some(Fit::RuledOut { .. }) | None => Some(f64::NEG_INFINITY),
            Some(Fit::Possible(_) | Fit::Unknown(_)) => None,
        });
        each.sum()
    };
    let totals: Option<Vec<f64>> = cases.iter().map(total).collect();
    if let Some(totals) = totals {
        let best = totals.iter().copied().fold(f64::NEG_INFINITY, f64::max);
        let cell = |&total: &f64| match total.is_finite() {
            true => number(total, totals.len() > 1 && !exceeds(best, total)),
            false => (Tone::Bad, "ruled out".to_owned()),
        };
        rows.push(row("all runs".to_owned(), totals.iter().map(cell).collect()));
    }
    rows
}

/// Each combination of the params that tell some groups apart, unless they are too many.
fn columns(monitoring: &Monitoring<'_>) -> Option<Vec<Case>> {
    let model = monitoring.model?;
    let mut cases = vec![Case::new()];
    for param in model.params().map(|param| &model[param]) {
        let mut groups = monitoring.runs().flat_map(|(_, run)| &run.fits);
        if !groups.any(|(case, _)| case.iter().any(|(name, _)| *name == param.name)) {
            continue;
        }
        let count = param.values().start().abs_diff(*param.values().end()) + 1;
        if count.saturating_mul(cases.len() as u64) > MOST_COLUMNS {
            return None;
        }
        let extended = |case: &Case| -> Vec<Case> {
            let pair = |value| vec![(param.name.clone(), Value::of(&param.domain, value))];
            param.values().map(|value| [case.clone(), pair(value)].concat()).collect()
        };
        cases = cases.iter().flat_map(extended).collect();
    }
    Some(cases)
}

fn fit_of<'r>(run: &'r RunReport, case: &Case) -> Option<&'r Fit> {
    let group = run.fits.iter().find(|(group, _)| group.iter().all(|pair| case.contains(pair)));
    group.map(|(_, fit)| fit)
}

fn entry(run: &RunReport, fit: Option<&Fit>) -> Cell {
    match fit {
        Some(fit @ Fit::Likely(value)) => number(*value, leads(run, fit)),
        Some(Fit::Possible(_)) => (Tone::Good, "fits".to_owned()),
        Some(Fit::RuledOut { at, .. }) => (Tone::Bad, format!("out at tick {}", at.tick)),
        Some(Fit::Unknown(_)) => (Tone::Doubtful, "unknown".to_owned()),
        None => (Tone::Bad, "ruled out".to_owned()),
    }
}

fn number(value: f64, is_best: bool) -> Cell {
    if is_best { (Tone::Good, likelihood(value) + " *") } else { (Tone::Normal, likelihood(value)) }
}

/// The likeliest groups, or all that fit.
fn fitting(run: &RunReport) -> Cell {
    let fits = run.fits.iter().filter(|(_, fit)| matches!(fit, Fit::Likely(_) | Fit::Possible(_)));
    let mut fits: Vec<&(Case, Fit)> = fits.collect();
    fits.sort_by_key(|(_, fit)| !leads(run, fit));
    let name = |(case, fit): &&(Case, Fit)| {
        let name = if case.is_empty() { "every case".to_owned() } else { case_name(case) };
        name + if leads(run, fit) { " *" } else { "" }
    };
    let mut names: Vec<String> = fits.iter().take(MOST_LISTED).map(name).collect();
    names.extend((fits.len() > MOST_LISTED).then(|| format!("{} more", fits.len() - MOST_LISTED)));
    match names.is_empty() {
        true if run.is_complete() => (Tone::Bad, "none".to_owned()),
        true => (Tone::Doubtful, "unknown".to_owned()),
        false => (Tone::Normal, names.join("; ")),
    }
}
