//! The pages of `fit` and `recover`, and the measures of any page.

use agentc_report::Invocation;
use agentc_report::fit::{Fitting, Prediction, Recovery, Study};
use agentc_report::measure::MeasureReport;
use maud::{Markup, html};

use super::diagnostics::diagnostics;
use super::markup::{badge, prose};
use super::page::Page;
use super::source::introduction;
use super::table::table;
use crate::report::status_word;
use crate::style::Grid;
use crate::{figures, fit, measures as words};

pub fn fitting(study: &Study<Fitting>, invocation: &Invocation) -> String {
    let details = html! {
        (tables(fit::tables(&study.found)))
        (measures(&study.found.measures, &study.found.predictions))
    };
    page(study, "Theories fitted", details, invocation)
}

pub fn recovery(study: &Study<Recovery>, invocation: &Invocation) -> String {
    let details = html! {
        (tables(fit::recovery_tables(&study.found)))
        @for figure in figures::of_recovery(&study.found) { div.plot { (figure.drawing(None)) } }
    };
    page(study, "Theories recovered", details, invocation)
}

pub(super) fn measures(all: &[MeasureReport], predictions: &[Prediction]) -> Markup {
    html! {
        @if !all.is_empty() { h2 { "Measures" } }
        @for measure in all {
            @let (grid, note) = words::table(measure);
            h3 { (words::title(measure)) }
            @if let Some(figure) = figures::of_measure(measure, predictions) { div.plot { (figure.drawing(None)) } }
            (table(&grid))
            @if !note.is_empty() { p.aside { (prose(&note)) } }
        }
    }
}

fn tables(all: Vec<(String, Grid)>) -> Markup {
    html! { @for (title, grid) in all { h2 { (title) } (table(&grid)) } }
}

fn page<T>(study: &Study<T>, title: &str, details: Markup, invocation: &Invocation) -> String {
    let (sources, outline) = (&study.sources, study.outline.as_ref());
    let page = Page {
        title: format!("{title}: {}", study.path),
        summary: html! {
            p.tally {
                (badge(&status_word(study.status())))
                @if let Some(stop) = study.stopped { " " (stop) }
            }
        },
        seed: Some(study.seed),
        overview: html! {
            (diagnostics(study.diagnostics.iter(), sources))
            (introduction(outline, sources, invocation))
        },
        guide: None,
        details,
        specifications: vec![(sources, outline)],
    };
    page.render(invocation)
}
