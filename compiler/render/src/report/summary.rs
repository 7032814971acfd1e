//! The last lines of a report, about all its files.

use agentc_report::{Answer, Fate, FileReport, Status};

use crate::style::{Phrase, Style, Tone, counted, printable};

/// Among several files, those with a problem; then a line such as `ok: 3 passed, 1 answered`.
pub fn summary(reports: &[FileReport], status: Status, style: Style) -> String {
    let mut text = String::new();
    for report in reports.iter().filter(|_| reports.len() > 1) {
        let (tone, problem) = match report.status() {
            Status::Success => continue,
            Status::Unknown => (Tone::Doubtful, "is unfinished"),
            Status::Failed => (Tone::Bad, "fails"),
            Status::Invalid => (Tone::Bad, "has errors"),
        };
        text += &format!("{} {}\n", printable(&report.path), style.paint(tone, problem));
    }
    let ((tone, word), counts) = tally(reports, status);
    format!("{text}{}: {counts}\n", style.paint(tone, &word))
}

/// A word for the status, and the counts of results and diagnostics.
pub(crate) fn tally(reports: &[FileReport], status: Status) -> (Phrase, String) {
    let fates: Vec<_> = reports.iter().flat_map(FileReport::results).map(Answer::fate).collect();
    let words = [
        (Fate::Failed, "failed"),
        (Fate::Unknown, "unknown"),
        (Fate::Skipped, "skipped"),
        (Fate::Passed, "passed"),
        (Fate::Answered, "answered"),
    ];
    let results = words.into_iter().filter_map(|(fate, word)| {
        let count = fates.iter().filter(|it| **it == fate).count();
        (count > 0).then(|| format!("{count} {word}"))
    });
    let diagnostics = reports.iter().flat_map(|report| &report.diagnostics);
    let (errors, warnings): (Vec<_>, Vec<_>) = diagnostics.partition(|each| each.is_error());
    let problems = [(errors.len(), "error"), (warnings.len(), "warning")];
    let problems = problems.into_iter().filter(|(n, _)| *n > 0).map(|(n, noun)| counted(n, noun));
    let mut counts = results.chain(problems).collect::<Vec<_>>().join(", ");
    if counts.is_empty() {
        counts += "no questions";
    }
    if reports.len() > 1 {
        counts += &format!(" in {} files", reports.len());
    }
    (status_word(status), counts)
}

pub(crate) fn status_word(status: Status) -> Phrase {
    let (tone, word) = match status {
        Status::Success => (Tone::Good, "ok"),
        Status::Unknown => (Tone::Doubtful, "unfinished"),
        Status::Failed => (Tone::Bad, "failed"),
        Status::Invalid => (Tone::Bad, "invalid"),
    };
    (tone, word.to_owned())
}
