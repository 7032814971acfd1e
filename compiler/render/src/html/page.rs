//! Whole pages.

use agentc_base::{Diagnostic, Sources};
use agentc_report::trace::Trace;
use agentc_report::{FileReport, Status};
use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::markup::{badge, scrolling};
use super::question::question;
use super::timeline::timeline;
use super::{FRAGMENT_STYLE, finish, source};
use crate::report::words::for_case;
use crate::report::{headline, kind_name, tally};
use crate::style::{Style, counted};

pub fn check(reports: &[FileReport], status: Status) -> String {
    let title = match reports {
        [only] => format!("Verification of {}", only.path),
        _ => format!("Verification of {}", counted(reports.len(), "file")),
    };
    let (word, counts) = tally(reports, status);
    let body = html! {
        p.tally { (badge(&word)) " " (counts) }
        @for (file, report) in reports.iter().enumerate() { (overview(report, file)) }
        @for (file, report) in reports.iter().enumerate() {
            @for (at, answer) in report.results().enumerate() {
                @if at == 0 { h2 { "The questions of " (report.path) } }
                (question(report, answer, &format!("q{file}-{at}")))
            }
        }
    };
    page(&title, body, reports.iter().map(|report| &report.sources))
}

pub fn simulation(path: &str, trace: &Trace, sources: &Sources) -> String {
    let about = for_case(&counted(trace.ticks.len(), "tick"), &trace.case);
    page(&format!("A run of {path}"), html! { p { (about) } (timeline(trace, sources)) }, [sources])
}

fn overview(report: &FileReport, file: usize) -> Markup {
    let rows = html! {
        tr { @for name in ["question", "kind", "result"] { th scope="col" { (name) } } }
        @for (at, answer) in report.results().enumerate() {
            tr {
                th scope="row" { a href={ "#q" (file) "-" (at) } { (answer.name) } }
                td { (kind_name(answer.kind)) }
                td { (badge(&headline(answer, report.params()))) }
            }
        }
    };
    html! {
        h2 { (report.path) }
        @if report.results().next().is_some() { (scrolling(html! { table.grid { (rows) } })) }
        @else if report.status() == Status::Success {
            p.aside { "It asks no questions, and has no reachable fault." }
        }
        @if let Some(why) = &report.stopped { p { "Stopped early: " (why) "." } }
        @for count in report.statistics.iter().flat_map(|statistics| &statistics.states) {
            p.aside { "Reachable states: " (count) "." }
        }
        (diagnostics(&report.diagnostics, &report.sources))
    }
}

pub(super) fn diagnostics(all: &[Diagnostic], sources: &Sources) -> Markup {
    let text = crate::diagnostics::text(all, sources, Style::Plain);
    html! { @if !all.is_empty() { pre { (text.trim_end()) } } }
}

pub(super) fn page<'a>(
    title: &str,
    body: Markup,
    sources: impl IntoIterator<Item = &'a Sources>,
) -> String {
    let files = sources.into_iter().flat_map(|sources| sources.0.values());
    let files = files.filter(|source| source::is_listed(source));
    let files: IndexMap<_, _> = files.map(|source| (&source.path, source)).collect();
    finish(html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy"
                    content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title) }
                style { (PreEscaped(include_str!("page.css"))) (FRAGMENT_STYLE) }
            }
            body.agentc {
                main {
                    h1 { (title) }
                    (body)
                    (guide())
                    @if !files.is_empty() { h2 { "The specification" } }
                    @for source in files.values() { (source::listing(source)) }
                }
                footer.aside { "Written by agentc " (env!("CARGO_PKG_VERSION")) }
            }
        }
    })
}

fn guide() -> Markup {
    html! {
        h2 { "How to read this" }
        p {
            "A " b { "specification" } " describes a world and the agents in it. Each choice of "
            "values for its open parameters is a " b { "case" } ". A " b { "run" } " is one way in "
            "which things can go, in steps called " b { "ticks" } "."
        }
        p {
            "A timeline has a column for each tick. The world changes first. Then each agent gets "
            "its " b { "percepts" } ", which are blank for what it cannot see, updates its "
            b { "memory" } ", makes " b { "preparations" } " to act later, and performs "
            b { "actions" } ", whose effects show in the next tick. Ticks under ↻ repeat for ever, "
            "and a tick with ◆ bears on the question."
        }
    }
}
