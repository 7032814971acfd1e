//! A part of a file that never fires by itself may fire in another checked file that imports it.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;

use agentc_base::{Code, Diagnostic, FileId, TextRange};
use agentc_report::FileReport;

/// Whether the report has a warning that the reports still to come may take back.
pub fn awaits_other_files(report: &FileReport) -> bool {
    report.diagnostics.iter().any(|each| never_fires(each).is_some())
}

/// Keeps such a warning only if every specification that has the file, and was searched, agrees.
pub fn excuse_what_fires_elsewhere(reports: &mut [FileReport]) {
    if !reports.iter().any(awaits_other_files) {
        return;
    }
    let files: Vec<_> = reports.iter().map(files).collect();
    let mut searches: HashMap<&PathBuf, usize> = HashMap::new();
    let mut warnings: HashMap<(&PathBuf, TextRange), usize> = HashMap::new();
    for (report, files) in reports.iter().zip(&files).filter(|(report, _)| was_searched(report)) {
        files.values().for_each(|file| *searches.entry(file).or_default() += 1);
        let places: HashSet<_> = report.diagnostics.iter().filter_map(never_fires).collect();
        for place in places.into_iter().filter_map(|(id, range)| Some((files.get(&id)?, range))) {
            *warnings.entry(place).or_default() += 1;
        }
    }
    for (report, files) in reports.iter_mut().zip(&files) {
        report.diagnostics.retain(|each| {
            let place = never_fires(each).and_then(|(id, range)| Some((files.get(&id)?, range)));
            place.is_none_or(|place| warnings.get(&place) == searches.get(place.0))
        });
    }
}

fn never_fires(diagnostic: &Diagnostic) -> Option<(FileId, TextRange)> {
    let span = diagnostic.labels.first().filter(|_| diagnostic.code == Code::NeverFires)?.span;
    Some((span.file, span.range))
}

fn was_searched(report: &FileReport) -> bool {
    let is_whole = report.stopped.is_none() && report.faults.is_none() && !report.has_errors();
    is_whole || awaits_other_files(report)
}

/// Its files on the disk, under paths that do not depend on how they were reached.
fn files(report: &FileReport) -> HashMap<FileId, PathBuf> {
    let sources = report.sources.0.iter();
    sources
        .filter_map(|(&id, source)| Some((id, dunce::canonicalize(&source.path).ok()?)))
        .collect()
}
