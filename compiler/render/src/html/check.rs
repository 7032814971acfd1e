//! The page of `check`: what failed, an overview of each file, and then each question.

use agentc_report::judgement::JudgementReport;
use agentc_report::{Answer, CaseAnswer, Detail, Fate, FileReport, Invocation, Status};
use maud::{Markup, html};

use super::diagnostics::diagnostics;
use super::guide;
use super::markup::{badge, list, prose, with_path};
use super::page::Page;
use super::question::question;
use super::source::introduction;
use super::table::linked_table;
use crate::report::words::title;
use crate::report::{headline, kind_name, tally};
use crate::style::{Grid, Phrase, Tone, counted};

pub fn check(reports: &[FileReport], status: Status, invocation: &Invocation) -> String {
    let (word, counts) = tally(reports, status);
    let files = || reports.iter().enumerate();
    let cases = || reports.iter().flat_map(FileReport::results).flat_map(|answer| &answer.cases);
    let page = Page {
        title: match reports {
            [only] => format!("Verification of {}", only.path),
            _ => format!("Verification of {}", counted(reports.len(), "file")),
        },
        summary: html! {
            p.tally { (badge(&word)) " " (counts) }
            div.problems { (list(problems(reports))) }
        },
        seed: cases().find_map(|case| match &case.detail {
            Some(Detail::Intention(report)) if report.has_draws() => Some(report.seed),
            _ => None,
        }),
        overview: html! { @for (file, report) in files() { (overview(report, file, invocation)) } },
        guide: cases().next().map(|_| {
            html! {
                (guide::failures_and_answers("fails"))
                @if cases().any(has_timeline) { (guide::timelines()) }
            }
        }),
        details: html! {
            @for (file, report) in files() {
                @for (at, answer) in report.results().enumerate() {
                    @if at == 0 { h2 { "The questions of " (with_path(&report.path)) } }
                    (question(report, answer, &question_id(file, at)))
                }
            }
        },
        specifications: reports.iter().map(|it| (&it.sources, it.outline.as_ref())).collect(),
    };
    page.render(invocation)
}

fn question_id(file: usize, position: usize) -> String {
    format!("q{file}-{position}")
}

fn has_timeline(case: &CaseAnswer) -> bool {
    let has_story =
        |report: &JudgementReport| report.explanations.iter().any(|it| it.story.is_some());
    case.trace.is_some() || matches!(&case.detail, Some(Detail::Judgement(it)) if has_story(it))
}

/// A link to each thing that needs attention, the gravest first.
fn problems(reports: &[FileReport]) -> Vec<Markup> {
    let mut all = Vec::new();
    for (file, report) in reports.iter().enumerate() {
        let mut add = |status: Status, id: String, name: &str, verdict: Phrase| {
            let link = html! { a href={ "#" (id) } { (with_path(name)) } " " (badge(&verdict)) };
            all.push((status, link));
        };
        let errors = report.diagnostics.iter().filter(|it| it.is_error()).count();
        let counts = [
            (errors, "error", Status::Invalid, Tone::Bad),
            (report.diagnostics.len() - errors, "warning", Status::Success, Tone::Doubtful),
        ];
        for (count, noun, status, tone) in counts.into_iter().filter(|it| it.0 > 0) {
            add(status, format!("d{file}"), &report.path, (tone, counted(count, noun)));
        }
        if report.stopped.is_some() {
            let verdict = (Tone::Doubtful, "stopped early".to_owned());
            add(Status::Unknown, format!("d{file}"), &report.path, verdict);
        }
        let within = if reports.len() > 1 { format!(" in {}", report.path) } else { String::new() };
        for (at, answer) in
            report.results().enumerate().filter(|(_, it)| it.fate() <= Fate::Unknown)
        {
            let (name, verdict) = (title(answer) + &within, headline(answer, report.params()));
            add(Status::of_answer(answer), question_id(file, at), &name, verdict);
        }
    }
    all.sort_by_key(|(status, _)| std::cmp::Reverse(*status));
    all.into_iter().map(|(_, link)| link).collect()
}

fn overview(report: &FileReport, file: usize, invocation: &Invocation) -> Markup {
    let row = |answer: &Answer| {
        let (name, kind) = (answer.name.clone(), kind_name(answer.kind).to_owned());
        vec![(Tone::Normal, name), (Tone::Normal, kind), headline(answer, report.params())]
    };
    let grid = Grid::new(["question", "kind", "result"], report.results().map(row));
    html! {
        h2 { (with_path(&report.path)) }
        (introduction(report.outline.as_ref(), &report.sources, invocation))
        (linked_table(&grid, |at| Some(question_id(file, at))))
        @if report.results().next().is_none() && report.status() == Status::Success {
            p.aside {
                "It asks no questions, and has no reachable fault"
                @if report.has_reals() { " in the rules that no real number affects" } "."
            }
        }
        @for count in report.statistics.iter().flat_map(|statistics| &statistics.states) {
            p.aside { "Reachable states: " (count) "." }
        }
        div #{ "d" (file) } {
            @if let Some(why) = &report.stopped { p { "Stopped early: " (prose(why)) "." } }
            (diagnostics(&report.diagnostics, &report.sources))
        }
    }
}
