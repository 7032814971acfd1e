//! The table of runs against cases.

use agentc_report::monitor::{Fit, Pool, RunReport, Support};
use agentc_report::{Case, Value};

use super::words::{exceeds, leads, likelihood};
use super::{MOST_GROUPS, Monitoring};
use crate::report::case_name;
use crate::style::{Cell, Tone};

const MOST_COLUMNS: u64 = 8;
const MOST_LISTED: usize = 3;

/// A heading row, a row for each run, and the runs pooled. Empty unless there are several runs.
pub fn comparison(monitoring: &Monitoring<'_>) -> Vec<Vec<Cell>> {
    let runs: Vec<_> = monitoring.runs().collect();
    let Some(pool) = monitoring.pool() else { return Vec::new() };
    let names = runs.iter().map(|(log, run)| match monitoring.logs.len() {
        1 => run.name.clone(),
        _ => format!("{} {}", log.path, run.name),
    });
    let row = |name: String, cells: Vec<Cell>| [vec![(Tone::Normal, name)], cells].concat();
    let heading = |titles: Vec<String>| -> Vec<Cell> {
        std::iter::once("run".to_owned()).chain(titles).map(|it| (Tone::Strong, it)).collect()
    };
    let shared = columns(monitoring, &pool);
    let titles = match &shared {
        Some(cases) => cases.iter().map(title).collect(),
        None => vec!["cases that fit".to_owned()],
    };
    let mut rows = vec![heading(titles)];
    for (name, (_, run)) in names.zip(&runs) {
        let cells = shared.as_ref().map_or_else(|| vec![fitting(run)], |it| entries(run, it));
        rows.push(row(name, cells));
    }
    let mut name = "all runs".to_owned();
    let pooled = pooled(&pool, shared.as_deref());
    rows.extend(pooled.into_iter().map(|cells| row(std::mem::take(&mut name), cells)));
    rows
}

/// One row under the columns of cases, or without those, a row for each group that is not ruled out.
fn pooled(pool: &Pool, columns: Option<&[Case]>) -> Vec<Vec<Cell>> {
    let Some(groups) = &pool.groups else {
        return vec![vec![(
            Tone::Doubtful,
            "too many groups of cases; narrow them with `--set`".to_owned(),
        )]];
    };
    let best = pool.best_likelihood().filter(|_| groups.len() > 1);
    if let Some(cases) = columns {
        return vec![cases.iter().map(|case| cell(pool.support(case), best)).collect()];
    }
    let left: Vec<_> = groups.iter().filter(|(_, it)| *it != Support::RuledOut).collect();
    let named = |(case, support): &&(Case, Support)| {
        let (tone, text) = cell(*support, best);
        (tone, format!("{}: {text}", title(case)))
    };
    let mut cells: Vec<Cell> = left.iter().take(MOST_GROUPS).map(named).collect();
    match left.len() {
        0 => cells.push((Tone::Bad, "none".to_owned())),
        1..=MOST_GROUPS => {}
        count => cells.push((Tone::Normal, format!("and {} more", count - MOST_GROUPS))),
    }
    cells.into_iter().map(|cell| vec![cell]).collect()
}

fn title(case: &Case) -> String {
    if case.is_empty() { "every case".to_owned() } else { case_name(case) }
}

/// Each combination of the shared params that tell some groups apart, unless they are too many.
fn columns(monitoring: &Monitoring<'_>, pool: &Pool) -> Option<Vec<Case>> {
    let model = monitoring.model?;
    let mut cases = vec![Case::new()];
    for param in model.params().map(|it| &model[it]).filter(|it| !pool.per_run.contains(&it.name)) {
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

fn entries(run: &RunReport, cases: &[Case]) -> Vec<Cell> {
    let best = run.best_likelihood().filter(|_| run.fits.len() > 1 && cases.len() > 1);
    let entry = |case| match Pool::fit(run, case) {
        Some(Fit::RuledOut { at, .. }) => (Tone::Bad, format!("out at tick {}", at.tick)),
        Some(Fit::Faulty { at, .. }) => (Tone::Doubtful, format!("fault at tick {}", at.tick)),
        fit => cell(fit.map_or(Support::RuledOut, Support::of), best),
    };
    cases.iter().map(entry).collect()
}

/// `best` is the log-likelihood that earns a star.
fn cell(support: Support, best: Option<f64>) -> Cell {
    match support {
        Support::Likely(value) if best.is_some_and(|best| !exceeds(best, value)) => {
            (Tone::Good, likelihood(value) + " *")
        }
        Support::Likely(value) => (Tone::Normal, likelihood(value)),
        Support::Possible => (Tone::Good, "fits".to_owned()),
        Support::Unknown => (Tone::Doubtful, "unknown".to_owned()),
        Support::RuledOut => (Tone::Bad, "ruled out".to_owned()),
    }
}

/// The likeliest groups, or all that fit.
fn fitting(run: &RunReport) -> Cell {
    let fits = run.fits.iter().filter(|(_, fit)| matches!(fit, Fit::Likely(_) | Fit::Possible(_)));
    let mut fits: Vec<&(Case, Fit)> = fits.collect();
    fits.sort_by_key(|(_, fit)| !leads(run, fit));
    let name = |(case, fit): &&(Case, Fit)| title(case) + if leads(run, fit) { " *" } else { "" };
    let mut names: Vec<String> = fits.iter().take(MOST_LISTED).map(name).collect();
    names.extend((fits.len() > MOST_LISTED).then(|| format!("{} more", fits.len() - MOST_LISTED)));
    match names.is_empty() {
        true if run.fits.iter().all(|(_, fit)| matches!(fit, Fit::RuledOut { .. })) => {
            (Tone::Bad, "none".to_owned())
        }
        true => (Tone::Doubtful, "unknown".to_owned()),
        false => (Tone::Normal, names.join("; ")),
    }
}
