//! The page of `simulate`.

use agentc_report::{Invocation, SimulationReport, for_case};
use maud::html;

use super::diagnostics::diagnostics;
use super::guide;
use super::markup::{badge, prose};
use super::page::Page;
use super::source::{introduction, link};
use super::study;
use super::timeline::timeline;
use crate::style::{Tone, counted};

pub fn simulation(report: &SimulationReport, invocation: &Invocation) -> String {
    let (sources, outline) = (&report.sources, report.outline.as_ref());
    let trace = report.trace.as_ref();
    let page = Page {
        title: format!("A run of {}", report.path),
        summary: html! {
            @if let Some(trace) = trace {
                p.tally { (for_case(&counted(trace.ticks.len(), "tick"), &trace.case)) }
                @if let Some(fault) = trace.ticks.last().and_then(|tick| tick.fault.as_ref()) {
                    p {
                        (badge(&(Tone::Bad, "fault".to_owned()))) " " (prose(&fault.text))
                        " " (link(fault.span, sources))
                    }
                }
            } @else {
                p.tally {
                    (badge(&(Tone::Bad, "no run".to_owned()))) " The simulation could not start."
                }
            }
            @if let Some(stop) = report.stopped {
                p { "Stopped early: " (prose(&stop.to_string())) "." }
            }
        },
        seed: Some(report.seed),
        overview: html! {
            (diagnostics(&report.diagnostics, sources))
            (introduction(outline, sources, invocation))
        },
        guide: trace.map(|_| guide::timelines()),
        details: html! {
            @if let Some(trace) = trace {
                h2 { "The run" }
                @if !report.has_reasons {
                    p.aside {
                        "With " code { "--why" } ", this page also gives the reasons for each action."
                    }
                }
                (timeline(trace, sources))
            }
            (study::measures(&report.measures, &[]))
        },
        specifications: vec![(sources, outline)],
    };
    page.render(invocation)
}
