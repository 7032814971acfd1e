//! Whole pages.

use agentc_base::Sources;
use agentc_report::trace::Trace;
use agentc_report::{FileReport, Status};
use indexmap::IndexMap;

use super::markup::{aside, badge, element, paragraph, scrolling};
use super::question::question;
use super::timeline::timeline;
use super::{FRAGMENT_STYLE, source};
use crate::diagnostics;
use crate::report::words::for_case;
use crate::report::{headline, kind_name, tally};
use crate::style::{Style, counted, escape_markup};

const PAGE_STYLE: &str = include_str!("page.css");

const GUIDE: &str = "\
<h2>How to read this</h2>
<p>A <b>specification</b> describes a world and the agents in it. Each choice of values for its open \
parameters is a <b>case</b>. A <b>run</b> is one way in which things can go, in steps called <b>ticks</b>.</p>
<p>A timeline has a column for each tick. The world changes first. Then each agent gets its \
<b>percepts</b>, which are blank for what it cannot see, updates its <b>memory</b>, makes \
<b>preparations</b> to act later, and performs <b>actions</b>, whose effects show in the next tick. \
Ticks under ↻ repeat for ever, and a tick with ◆ bears on the question.</p>
";

pub fn check(reports: &[FileReport], status: Status) -> String {
    let title = match reports {
        [only] => format!("Verification of {}", only.path),
        _ => format!("Verification of {}", counted(reports.len(), "file")),
    };
    let (word, counts) = tally(reports, status);
    let mut body = format!("<p class=\"tally\">{} {}</p>\n", badge(&word), escape_markup(&counts));
    body.extend(reports.iter().enumerate().map(|(at, report)| overview(report, at)));
    for (file, report) in reports.iter().enumerate().filter(|(_, each)| each.results().count() > 0)
    {
        body += &element("h2", &format!("The questions of {}", report.path));
        let results = report.results().enumerate();
        body.extend(results.map(|(at, answer)| question(report, answer, &format!("q{file}-{at}"))));
    }
    page(&title, &body, reports.iter().map(|report| &report.sources))
}

pub fn simulation(path: &str, trace: &Trace, sources: &Sources) -> String {
    let about = for_case(&counted(trace.ticks.len(), "tick"), &trace.case);
    page(&format!("A run of {path}"), &(paragraph(&about) + &timeline(trace, sources)), [sources])
}

fn overview(report: &FileReport, file: usize) -> String {
    let mut html = element("h2", &report.path) + "\n";
    let rows = report.results().enumerate().map(|(at, answer)| {
        let name = format!("<a href=\"#q{file}-{at}\">{}</a>", escape_markup(&answer.name));
        let (kind, verdict) = (kind_name(answer.kind), badge(&headline(answer, report.params())));
        format!("<tr><th scope=\"row\">{name}</th><td>{kind}</td><td>{verdict}</td></tr>\n")
    });
    let rows: String = rows.collect();
    if !rows.is_empty() {
        let top =
            ["question", "kind", "result"].map(|name| format!("<th scope=\"col\">{name}</th>"));
        html += &scrolling(&format!(
            "<table class=\"grid\">\n<tr>{}</tr>\n{rows}</table>",
            top.concat()
        ));
    } else if report.status() == Status::Success {
        html += &aside("It asks no questions, and has no reachable fault.");
    }
    html.extend(report.stopped.iter().map(|why| paragraph(&format!("Stopped early: {why}."))));
    let states = report.statistics.iter().flat_map(|statistics| &statistics.states);
    html.extend(states.map(|count| aside(&format!("Reachable states: {count}."))));
    if !report.diagnostics.is_empty() {
        let text = diagnostics::text(&report.diagnostics, &report.sources, Style::Plain);
        html += &element("pre", text.trim_end());
    }
    html
}

pub(super) fn page<'a>(
    title: &str,
    body: &str,
    sources: impl IntoIterator<Item = &'a Sources>,
) -> String {
    let files = sources.into_iter().flat_map(|sources| sources.0.values());
    let files: IndexMap<_, _> = files.map(|source| (&source.path, source)).collect();
    let mut listings: String = files.values().map(|each| source::listing(each)).collect();
    if !listings.is_empty() {
        listings.insert_str(0, "<h2>The specification</h2>\n");
    }
    let (title, version) = (escape_markup(title), env!("CARGO_PKG_VERSION"));
    format!(
        r#"<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>{title}</title>
<style>
{PAGE_STYLE}{FRAGMENT_STYLE}</style>
</head>
<body class="agentc">
<main>
<h1>{title}</h1>
{body}{GUIDE}{listings}</main>
<footer class="aside">Written by agentc {version}</footer>
</body>
</html>
"#
    )
}
