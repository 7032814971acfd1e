//! Recorded runs: each run's verdicts, and the cases that it fits.

use agentc_report::monitor::{Monitoring, RunReport};
use maud::{Markup, html};

use super::markup::{exhibits, prose, table};
use super::page::{diagnostics, page};
use crate::monitor::{comparison, finding_rows, fit_rows, notes, run_title};
use crate::style::{Grid, Phrase, counted};

pub fn monitoring(monitoring: &Monitoring) -> String {
    let rows = comparison(monitoring);
    let titled = monitoring.runs().map(|(log, run)| (run_title(log, run), run));
    let body = html! {
        p.tally { (counted(monitoring.runs().count(), "run")) }
        p {
            "Each behaviour and question is " b { "satisfied" } " or " b { "violated" } " by a run, "
            b { "pending" } " if the log ends too soon to tell, or " b { "undetermined" }
            " if unknown cells decide it. A case " b { "fits" } " if it could have produced the "
            "whole run. The nearer its " b { "log-likelihood" } " is to 0, the likelier it makes "
            "the run."
        }
        @for note in notes(monitoring) { p { (prose(&note)) } }
        (diagnostics(&Vec::from_iter(monitoring.all_diagnostics().cloned()), &monitoring.sources))
        @if !rows.is_empty() {
            h2 { "Runs against cases" }
            (table(&Grid { keys: 1, rows }))
            p.aside { "A number is a log-likelihood, and * marks the likeliest case." }
        }
        h2 { "The runs" }
        h3 { "Verdicts and fitting cases" }
        (exhibits(titled, "run", tables))
    };
    page(&format!("Recorded runs against {}", monitoring.path), body, [&monitoring.sources])
}

fn tables(run: &RunReport) -> Markup {
    html! {
        (headed(&["behaviour or question", "verdict", "where"], finding_rows(run)))
        (headed(&["case", "fit", "why"], fit_rows(run)))
    }
}

fn headed(top: &[&str], rows: Vec<Vec<Phrase>>) -> Markup {
    let mut grid = Grid::plain::<Vec<String>>(top, []);
    grid.rows.extend(rows);
    html! { @if grid.rows.len() > 1 { (table(&grid)) } }
}
