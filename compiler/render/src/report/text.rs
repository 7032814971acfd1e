//! The report for a terminal: verdicts first, then the runs that explain them.

use agentc_report::{Answer, Engine, FileReport, Statistics, Unused};
use agentc_rules::QuestionKind;

use super::table::case_grid;
use super::words::{headline, kind_name, notes, stories, title};
use crate::style::{Grid, Style, Tone, abridged, counted, indent, printable};

/// One question shows no more rows and stories than these, nor a story more lines. JSON has them all.
const MOST_ROWS: usize = 64;
const MOST_STORIES: usize = 4;
const MOST_LINES: usize = 1000;

/// Ends with an empty line. A file that did not compile has only its diagnostics, which are not here.
pub fn text(report: &FileReport, style: Style) -> String {
    if report.outline.is_none() {
        return String::new();
    }
    let mut text = style.paint(Tone::Strong, &report.path) + "\n\n";
    text += &indent(&verdicts(report, style), 2);
    text += "\n";
    for answer in report.results() {
        text += &explanations(report, answer, style);
    }
    if let Some(reason) = report.stopped.as_ref().filter(|_| !report.answers.is_empty()) {
        let note = format!("stopped early: {reason}; runs, figures and warnings may be missing");
        text += &format!("  {}\n\n", style.paint(Tone::Doubtful, &note));
    }
    if let Some(statistics) = &report.statistics {
        text += &indent(&statistics_text(statistics, style), 2);
    }
    text
}

fn verdicts(report: &FileReport, style: Style) -> String {
    let row = |answer: &Answer| {
        let name = if answer.kind.is_some() { answer.name.clone() } else { String::new() };
        let kind = (Tone::Faint, kind_name(answer.kind).to_owned());
        vec![kind, (Tone::Strong, name), headline(answer, report.params())]
    };
    let rows: Vec<_> = report.results().map(row).collect();
    if rows.is_empty() {
        return match &report.stopped {
            Some(reason) => format!("no questions; the search for faults was stopped: {reason}"),
            None if report.has_errors() => "no questions".to_owned(),
            None if report.has_reals() => {
                "no questions, and no reachable fault in the rules that no real number affects"
                    .to_owned()
            }
            None if report.unused.iter().any(|option| matches!(option, Unused::Only(_))) => {
                "none of the chosen questions, and no reachable fault".to_owned()
            }
            None => "no questions, and no reachable fault".to_owned(),
        };
    }
    let mut text = String::new();
    for (answer, line) in report.results().zip(style.columns(&rows)) {
        text += &(line + "\n");
        text += &indent(&cases(report, answer, style), 4);
    }
    text.trim_end().to_owned()
}

/// One question's part of the report, without colour.
pub(super) fn details(report: &FileReport, answer: &Answer) -> String {
    let (_, result) = headline(answer, report.params());
    let cases = indent(&cases(report, answer, Style::Plain), 2);
    let verdicts = format!("{}: {result}\n{cases}", title(answer));
    let text = format!("{}\n\n{}", verdicts.trim_end(), explanations(report, answer, Style::Plain));
    text.trim_end().to_owned() + "\n"
}

fn cases(report: &FileReport, answer: &Answer, style: Style) -> String {
    let notes = indent(&printable(&notes(answer).join("\n")), 0);
    match case_grid(answer, report.params()) {
        Some(table) => format!("\n{}\n{notes}\n", table_text(answer, &table, style)),
        None => notes,
    }
}

fn table_text(answer: &Answer, table: &Grid, style: Style) -> String {
    let (shown, rest) = table.rows.split_at(table.rows.len().min(MOST_ROWS + 1));
    let mut lines = style.columns(shown);
    if !rest.is_empty() {
        let which = if answer.unlisted.is_empty() { "all" } else { "those" };
        lines.push(format!("and {}; `--format json` has {which}", counted(rest.len(), "more row")));
    }
    lines.join("\n")
}

fn explanations(report: &FileReport, answer: &Answer, style: Style) -> String {
    let mut all = answer.cases.iter().flat_map(|case| stories(answer, case, &report.sources));
    let most = if answer.kind == Some(QuestionKind::Intention) { usize::MAX } else { MOST_STORIES };
    let mut text = String::new();
    for (title, story) in all.by_ref().take(most) {
        let title = style.paint(Tone::Strong, &title);
        text += &format!("  {title}\n\n{}\n", indent(&printable(&readable(story.trim_end())), 4));
    }
    let rest = all.count();
    if rest > 0 {
        let (rest, name) = (counted(rest, "more run"), &answer.name);
        text += &format!("  {rest} for {name}: choose a case with `--set`, or use `--report`\n\n");
    }
    text
}

/// A story too long to read keeps its start and its end.
fn readable(story: &str) -> String {
    let lines: Vec<_> = story.lines().collect();
    if lines.len() <= MOST_LINES {
        return story.to_owned();
    }
    abridged(&lines, MOST_LINES / 10, "; `--traces DIR` writes the whole run")
}

fn statistics_text(statistics: &Statistics, style: Style) -> String {
    let counts = [
        ("states", statistics.states.clone()),
        ("states with memory", statistics.states_with_memory.clone()),
        ("state bits", Some(statistics.state_bits.to_string())),
    ];
    let lines = counts.into_iter().filter_map(|(name, it)| Some(format!("{name}: {}\n", it?)));
    let mut text = String::from_iter(lines);
    if !statistics.stages.is_empty() {
        let stages = statistics.stages.iter().map(|stage| {
            let engine = stage.engine.map_or("", Engine::name).to_owned();
            [stage.name.clone(), format!("{:.3}", stage.seconds), stage.nodes.to_string(), engine]
        });
        let grid = Grid::plain(["stage", "seconds", "nodes", "engine"], stages);
        text += &format!("\n{}\n", style.columns(&grid.rows).join("\n"));
    }
    text + "\n"
}
