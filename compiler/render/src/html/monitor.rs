//! The page of `monitor`: the runs that fail, all runs against the cases, and then the others.

use agentc_base::listed;
use agentc_report::monitor::{Monitoring, RunReport};
use agentc_report::{Invocation, Status};
use maud::{Markup, html};

use super::diagnostics::diagnostics;
use super::guide;
use super::markup::{MOST_EXHIBITS, badge, exhibits, list, prose, with_path};
use super::page::Page;
use super::source::introduction;
use super::table::table;
use crate::monitor::{comparison, finding_rows, fit_rows, has_star, notes, run_title, title};
use crate::report::status_word;
use crate::style::{Grid, Tone, counted};

pub fn monitoring(monitoring: &Monitoring, status: Status, invocation: &Invocation) -> String {
    let (sources, outline) = (&monitoring.sources, monitoring.outline.as_ref());
    let mut runs: Vec<_> = monitoring.runs().map(|(log, run)| (run_title(log, run), run)).collect();
    runs.sort_by_key(|(_, run)| std::cmp::Reverse(run.status()));
    let (failing, others) = runs.split_at(runs.partition_point(|(_, run)| run.fails()));
    // However many fail, each is named.
    let named = failing.iter().enumerate().map(|(at, (name, run))| {
        let failed = run.findings.iter().filter(|it| it.fails).map(|it| title(&it.subject));
        html! {
            @if at < MOST_EXHIBITS { a href={ "#r" (at) } { (name) } } @else { (name) }
            " " (badge(&(Tone::Bad, "violates".to_owned())))
            " " (listed(failed, "and", 8))
        }
    });
    let page = Page {
        title: format!("Recorded runs against {}", monitoring.path),
        summary: html! {
            p.tally {
                (badge(&status_word(status))) " "
                @if failing.is_empty() { (counted(runs.len(), "run")) " judged" }
                @else { (failing.len()) " of " (counted(runs.len(), "run")) " failed" }
            }
            div.problems { (list(named)) }
            @for note in notes(monitoring) { p { (prose(&note)) } }
        },
        seed: None,
        overview: html! {
            @if !failing.is_empty() { h2 { "The runs that fail" } }
            @for (at, (name, run)) in failing.iter().take(MOST_EXHIBITS).enumerate() {
                section #{ "r" (at) } { h3 { (with_path(name)) } (tables(run)) }
            }
            @if let rest @ 1.. = failing.len().saturating_sub(MOST_EXHIBITS) {
                p.aside {
                    "The JSON report has the verdicts of " (counted(rest, "more failing run")) "."
                }
            }
            (diagnostics(monitoring.all_diagnostics(), sources))
            @if outline.is_some() { h2 { (with_path(&monitoring.path)) } }
            (introduction(outline, sources, invocation))
        },
        guide: runs
            .first()
            .map(|_| html! { (guide::logs()) (guide::failures_and_answers("violated")) }),
        details: html! {
            (super::study::measures(&monitoring.measures, &[]))
            @if monitoring.pool.is_some() {
                h2 { "Runs against cases" }
                (table(&runs_against_cases(monitoring)))
                @if has_star(monitoring) {
                    p.aside { "A number is a log-likelihood, and * marks the likeliest case." }
                }
            }
            @if !others.is_empty() {
                h2 { @if failing.is_empty() { "The runs" } @else { "The other runs" } }
            }
            (exhibits(others.iter().cloned(), "run", tables))
        },
        specifications: vec![(sources, outline)],
    };
    page.render(invocation)
}

/// A case can fit a run that fails, so each run has its result too, and those that fail come first.
fn runs_against_cases(monitoring: &Monitoring) -> Grid {
    let mut rows = comparison(monitoring);
    let mut statuses = monitoring.runs().map(|(_, run)| run.status());
    let Some((top, body)) = rows.split_first_mut() else { return Grid { keys: 1, rows } };
    top.insert(1, (Tone::Normal, "result".to_owned()));
    for row in body.iter_mut() {
        // The rows after those of the runs are totals.
        row.insert(1, statuses.next().map_or((Tone::Strong, String::new()), status_word));
    }
    body.sort_by_key(|row| row[1].0 != Tone::Bad);
    Grid { keys: 1, rows }
}

fn tables(run: &RunReport) -> Markup {
    html! {
        (table(&Grid::new(["behaviour or question", "verdict", "where"], finding_rows(run))))
        (table(&Grid::new(["case", "fit", "why"], fit_rows(run))))
    }
}
