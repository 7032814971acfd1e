//! The words that the forms of a monitoring share.

use agentc_report::monitor::{Finding, Fit, LogReport, Mark, Outcome, RunReport, Subject, Verdict};
use agentc_report::{Case, case_name};

use crate::report::{kind_name, theory_name};
use crate::style::{Phrase, Tone, counted};

/// Sums that are equal may differ by this much, relative to their size, when added in another order.
const ROUNDING: f64 = 1e-9;

pub fn run_title(log: &LogReport, run: &RunReport) -> String {
    format!("Run {} of {}, {}", run.name, log.path, counted(run.ticks, "tick"))
}

pub(super) fn kind(subject: &Subject) -> &'static str {
    if subject.kind.is_some() { kind_name(subject.kind) } else { "behaviour" }
}

/// `check safe`, `behaviour mouse.search`
pub fn title(subject: &Subject) -> String {
    let agent = subject.agent.as_ref().map_or(String::new(), |agent| format!("{agent}."));
    format!("{} {agent}{}", kind(subject), subject.name)
}

pub(super) fn verdict(verdict: Verdict) -> Phrase {
    let (tone, name) = match verdict {
        Verdict::Satisfied => (Tone::Good, "satisfied"),
        Verdict::Violated => (Tone::Negative, "violated"),
        Verdict::Pending => (Tone::Doubtful, "pending"),
        Verdict::Undetermined => (Tone::Doubtful, "undetermined"),
        Verdict::Unknown => (Tone::Doubtful, "unknown"),
    };
    (tone, name.to_owned())
}

pub fn mark(Mark { tick, row }: Mark) -> String {
    row.map_or_else(|| format!("tick {tick} (no row)"), |row| format!("tick {tick} (row {row})"))
}

/// What follows the verdict.
pub(super) fn grounds(outcome: &Outcome) -> String {
    let from = if outcome.verdict == Verdict::Undetermined { "from" } else { "at" };
    let at = outcome.at.map(|at| format!("{from} {}", mark(at)));
    let since = outcome
        .since
        .filter(|since| Some(*since) != outcome.at)
        .map(|since| format!("{}arising at {}", if at.is_some() { ", " } else { "" }, mark(since)));
    let places: String = at.into_iter().chain(since).collect();
    let joint = if places.is_empty() || outcome.reason.is_empty() { "" } else { ": " };
    let all = outcome.violations.as_ref().filter(|it| it.count > 1).map_or(String::new(), |it| {
        let rows = Vec::from_iter(it.first.iter().filter_map(|mark| Some(mark.row?.to_string())));
        let which = if it.count > rows.len() as u64 { "among them" } else { "in" };
        format!("; {} violations, {which} rows {}", it.count, rows.join(", "))
    });
    format!("{places}{joint}{}{all}", outcome.reason)
}

/// A finding's outcomes, each with the cases that have it. `satisfied` is said last, and once.
pub(super) fn outcomes(finding: &Finding) -> Vec<(String, &Outcome)> {
    let plain = |outcome: &Outcome| outcome.verdict == Verdict::Satisfied;
    let (satisfied, others): (Vec<_>, Vec<_>) = finding.cases.iter().partition(|(_, it)| plain(it));
    let named = |case: &Case| {
        if case.is_empty() { String::new() } else { format!("for {}", case_name(case)) }
    };
    let mut all: Vec<_> = others.iter().map(|group| (named(&group.0), &group.1)).collect();
    match satisfied[..] {
        [] => {}
        [only] => all.push((named(&only.0), &only.1)),
        [first, ..] => all.push(("in the other cases".to_owned(), &first.1)),
    }
    all
}

/// For each outcome: the subject, the verdict, and the cases and grounds.
pub fn finding_rows(run: &RunReport) -> Vec<Vec<Phrase>> {
    let mut rows = Vec::new();
    for finding in &run.findings {
        let mut subject = title(&finding.subject);
        for (cases, outcome) in outcomes(finding) {
            let grounds = grounds(outcome);
            let joint = if cases.is_empty() || grounds.is_empty() { "" } else { ", " };
            let subject = (Tone::Normal, std::mem::take(&mut subject));
            let rest = (Tone::Normal, format!("{cases}{joint}{grounds}"));
            let (tone, word) = verdict(outcome.verdict);
            let fails = finding.fails && outcome.verdict == Verdict::Violated;
            rows.push(vec![subject, (if fails { Tone::Bad } else { tone }, word), rest]);
        }
    }
    rows
}

/// From 1 for the likeliest. There is none unless every case that fits has a likelihood.
pub(super) fn rank(run: &RunReport, fit: &Fit) -> Option<usize> {
    let Fit::Likely(own) = *fit else { return None };
    let beats =
        |(_, other): &&(Case, Fit)| matches!(*other, Fit::Likely(other) if exceeds(other, own));
    run.best_likelihood().map(|_| 1 + run.fits.iter().filter(beats).count())
}

pub(super) fn exceeds(a: f64, b: f64) -> bool {
    a > b + ROUNDING * b.abs().max(1.0)
}

/// Whether it is worth saying that this is the likeliest.
pub(super) fn leads(run: &RunReport, fit: &Fit) -> bool {
    let is_best = |own| run.best_likelihood().is_some_and(|best| !exceeds(best, own));
    run.fits.len() > 1 && matches!(*fit, Fit::Likely(own) if is_best(own))
}

pub(super) fn likelihood(value: f64) -> String {
    format!("{value:.3}").replace("-0.000", "0.000")
}

/// For each group of cases, the likeliest first: its name, whether it fits, and the grounds.
pub fn fit_rows(run: &RunReport) -> Vec<Vec<Phrase>> {
    let merit = |fit: &Fit| match fit {
        Fit::Likely(value) => (3.0, *value),
        Fit::Possible(_) => (2.0, 0.0),
        Fit::Faulty { .. } | Fit::Unknown(_) => (1.0, 0.0),
        Fit::RuledOut { at, .. } => (0.0, at.tick as f64),
    };
    let mut fits: Vec<&(Case, Fit)> = run.fits.iter().collect();
    fits.sort_by(|a, b| merit(&b.1).partial_cmp(&merit(&a.1)).unwrap_or(std::cmp::Ordering::Equal));
    let row = |(case, fit): &(Case, Fit)| {
        let (tone, word, grounds) = match fit {
            Fit::Likely(value) => {
                let best = if leads(run, fit) { ", the likeliest" } else { "" };
                (Tone::Good, "fits", format!("log-likelihood {}{best}", likelihood(*value)))
            }
            Fit::Possible(why) => (Tone::Good, "fits", format!("no likelihood: {why}")),
            Fit::RuledOut { at, reason } => {
                (Tone::Negative, "ruled out", format!("at {}: {reason}", mark(*at)))
            }
            Fit::Faulty { at, reason } => {
                (Tone::Doubtful, "unknown", format!("at {}: {reason}", mark(*at)))
            }
            Fit::Unknown(why) => (Tone::Doubtful, "unknown", why.clone()),
        };
        vec![(Tone::Normal, theory_name(case)), (tone, word.to_owned()), (Tone::Normal, grounds)]
    };
    fits.into_iter().map(row).collect()
}
