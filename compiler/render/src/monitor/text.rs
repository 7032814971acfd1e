//! A monitoring for a terminal.

use agentc_base::listed;
use agentc_report::monitor::Verdict;

use super::words::{finding_rows, fit_rows, run_title};
use super::{MOST_GROUPS, Monitoring, comparison};
use crate::style::{Cell, Style, Tone, counted, indent};

pub fn text(monitoring: &Monitoring<'_>, style: Style) -> String {
    let table = |rows: &[Vec<Cell>]| indent(&style.columns(rows).join("\n"), 2);
    let mut parts = Vec::new();
    for (log, run) in monitoring.runs() {
        let mut text = style.paint(Tone::Strong, &run_title(log, run)) + "\n";
        text += &table(&finding_rows(run));
        let fits = fit_rows(run);
        text += if run.findings.is_empty() { "" } else { "\n" };
        text += &table(&fits[..fits.len().min(MOST_GROUPS)]);
        if fits.len() > MOST_GROUPS {
            text += &format!("  and {} more groups of cases\n", fits.len() - MOST_GROUPS);
        }
        if run.defies_every_case && run.findings.iter().any(|it| it.fails && it.cases.len() > 1) {
            text += "  In every case, some behaviour is violated.\n";
        }
        parts.push(text);
    }
    if parts.is_empty() && monitoring.logs.iter().all(|log| log.stopped.is_none()) {
        return String::new();
    }
    let notes = notes(monitoring);
    parts.extend((!notes.is_empty()).then(|| style.paint(Tone::Normal, &notes)));
    let rows = comparison(monitoring);
    if !rows.is_empty() {
        let has_best = rows.iter().skip(1).flatten().any(|(_, text)| text.contains(" *"));
        let legend = if has_best { " (log-likelihoods; * marks the likeliest)" } else { "" };
        parts.push(format!(
            "{}{legend}\n{}",
            style.paint(Tone::Strong, "Runs against cases"),
            table(&rows)
        ));
    }
    parts.join("\n")
}

pub(crate) fn notes(monitoring: &Monitoring<'_>) -> String {
    let mut notes = String::new();
    for log in &monitoring.logs {
        notes.extend(
            log.mapping.iter().map(|name| format!("{} is read through `log {name}`.\n", log.path)),
        );
        notes.extend(
            log.stopped.map(|stop| format!("The work on {} was stopped: {stop}.\n", log.path)),
        );
    }
    for param in monitoring.pool().iter().flat_map(|pool| &pool.per_run) {
        let mut runs = monitoring.runs();
        let has_gaps = runs.any(|(_, run)| run.given.iter().all(|(name, _)| name != param));
        let gaps =
            if has_gaps { "; where a run does not give it, the likeliest counts" } else { "" };
        notes += &format!("Each run has its own value of `{param}`{gaps}.\n");
    }
    let unjudged = &monitoring.unjudged;
    if !unjudged.is_empty() {
        let names = listed(unjudged, "and", 8);
        notes += &format!(
            "Not judged, since one run cannot refute {}: {names}.\n",
            if unjudged.len() == 1 { "it" } else { "them" }
        );
    }
    let mut outcomes =
        monitoring.runs().flat_map(|(_, run)| &run.findings).flat_map(|it| &it.cases);
    if monitoring.may_infer && outcomes.any(|(_, it)| it.verdict == Verdict::Undetermined) {
        notes += "`--infer` fills in the unknown cells that the rules of the world settle.\n";
    }
    let failing = monitoring.runs().filter(|(_, run)| run.fails()).count();
    if failing > 0 {
        notes += &format!("Failed: {failing} of {}.\n", counted(monitoring.runs().count(), "run"));
    }
    notes
}
