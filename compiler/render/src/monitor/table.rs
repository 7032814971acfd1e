//! The table of runs against cases.

use agentc_report::monitor::{Fit, Monitoring, Pool, RunReport, Support};
use agentc_report::{Case, case_name};

use super::MOST_GROUPS;
use super::words::{exceeds, leads, likelihood};
use crate::style::{Grid, Phrase, Tone};

const MOST_LISTED: usize = 3;

/// A heading row, a row for each run, and the runs pooled. Empty unless there are several runs.
pub fn comparison(monitoring: &Monitoring) -> Vec<Vec<Phrase>> {
    let Some(pool) = &monitoring.pool else { return Vec::new() };
    let row = |name: String, cells: Vec<Phrase>| [vec![(Tone::Normal, name)], cells].concat();
    let shared = pool.columns.as_deref();
    let titles =
        shared.map_or(vec!["cases that fit".to_owned()], |it| it.iter().map(title).collect());
    let runs = monitoring.runs().map(|(log, run)| {
        let file = if monitoring.logs.len() == 1 { "" } else { &format!("{} ", log.path) };
        let cells = shared.map_or_else(|| vec![fitting(run)], |it| entries(run, it));
        row(format!("{file}{}", run.name), cells)
    });
    let mut rows =
        Grid::new(["run"].into_iter().chain(titles.iter().map(String::as_str)), runs).rows;
    let mut name = "all runs".to_owned();
    rows.extend(pooled(pool).into_iter().map(|cells| row(std::mem::take(&mut name), cells)));
    rows
}

/// Whether the table marks some case as the likeliest.
pub fn has_star(monitoring: &Monitoring) -> bool {
    let Some(pool) = &monitoring.pool else { return false };
    let in_row = |run: &RunReport| match &pool.columns {
        Some(cases) => (cases.iter().filter_map(|case| Pool::fit(run, case)))
            .any(|fit| is_starred(Support::of(fit), best_among(run, cases))),
        None => run.fits.iter().any(|(_, fit)| leads(run, fit)),
    };
    pooled_best(pool).is_some() || monitoring.runs().any(|(_, run)| in_row(run))
}

fn pooled_best(pool: &Pool) -> Option<f64> {
    pool.best_likelihood().filter(|_| pool.groups.as_ref().is_some_and(|it| it.len() > 1))
}

fn best_among(run: &RunReport, cases: &[Case]) -> Option<f64> {
    run.best_likelihood().filter(|_| run.fits.len() > 1 && cases.len() > 1)
}

fn is_starred(support: Support, best: Option<f64>) -> bool {
    matches!((support, best), (Support::Likely(value), Some(best)) if !exceeds(best, value))
}

/// One row under the columns of cases, or without those, a row for each group that is not ruled out.
fn pooled(pool: &Pool) -> Vec<Vec<Phrase>> {
    let Some(groups) = &pool.groups else {
        let advice = "too many groups of cases; narrow them with `--set`";
        return vec![vec![(Tone::Doubtful, advice.to_owned())]];
    };
    let best = pooled_best(pool);
    if let Some(cases) = &pool.columns {
        return vec![cases.iter().map(|case| cell(pool.support(case), best)).collect()];
    }
    let left: Vec<_> = groups.iter().filter(|(_, it)| *it != Support::RuledOut).collect();
    let named = |(case, support): &&(Case, Support)| {
        let (tone, text) = cell(*support, best);
        (tone, format!("{}: {text}", title(case)))
    };
    let mut cells: Vec<Phrase> = left.iter().take(MOST_GROUPS).map(named).collect();
    match left.len() {
        0 => cells.push((Tone::Negative, "none".to_owned())),
        1..=MOST_GROUPS => {}
        count => cells.push((Tone::Normal, format!("and {} more", count - MOST_GROUPS))),
    }
    cells.into_iter().map(|cell| vec![cell]).collect()
}

fn title(case: &Case) -> String {
    if case.is_empty() { "every case".to_owned() } else { case_name(case) }
}

fn entries(run: &RunReport, cases: &[Case]) -> Vec<Phrase> {
    let best = best_among(run, cases);
    let entry = |case| match Pool::fit(run, case) {
        Some(Fit::RuledOut { at, .. }) => (Tone::Negative, format!("out at tick {}", at.tick)),
        Some(Fit::Faulty { at, .. }) => (Tone::Doubtful, format!("fault at tick {}", at.tick)),
        fit => cell(fit.map_or(Support::RuledOut, Support::of), best),
    };
    cases.iter().map(entry).collect()
}

/// `best` is the log-likelihood that earns a star.
fn cell(support: Support, best: Option<f64>) -> Phrase {
    match support {
        Support::Likely(value) if is_starred(support, best) => {
            (Tone::Good, likelihood(value) + " *")
        }
        Support::Likely(value) => (Tone::Normal, likelihood(value)),
        Support::Possible => (Tone::Good, "fits".to_owned()),
        Support::Unknown => (Tone::Doubtful, "unknown".to_owned()),
        Support::RuledOut => (Tone::Negative, "ruled out".to_owned()),
    }
}

/// The likeliest groups, or all that fit.
fn fitting(run: &RunReport) -> Phrase {
    let fits = run.fits.iter().filter(|(_, fit)| matches!(fit, Fit::Likely(_) | Fit::Possible(_)));
    let mut fits: Vec<&(Case, Fit)> = fits.collect();
    fits.sort_by_key(|(_, fit)| !leads(run, fit));
    let name = |(case, fit): &&(Case, Fit)| title(case) + if leads(run, fit) { " *" } else { "" };
    let mut names: Vec<String> = fits.iter().take(MOST_LISTED).map(name).collect();
    names.extend((fits.len() > MOST_LISTED).then(|| format!("{} more", fits.len() - MOST_LISTED)));
    match names.is_empty() {
        true if run.fits.iter().all(|(_, fit)| matches!(fit, Fit::RuledOut { .. })) => {
            (Tone::Negative, "none".to_owned())
        }
        true => (Tone::Doubtful, "unknown".to_owned()),
        false => (Tone::Normal, names.join("; ")),
    }
}
