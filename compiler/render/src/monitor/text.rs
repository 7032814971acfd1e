//! A monitoring for a terminal.

use agentc_base::listed;
use agentc_report::monitor::{LogReport, Monitoring, Verdict};

use super::MOST_GROUPS;
use super::table::{comparison, has_star};
use super::words::{finding_rows, fit_rows, run_title};
use crate::style::{Phrase, Style, Tone, counted, indent};

pub fn text(monitoring: &Monitoring, style: Style) -> String {
    let table = |rows: &[Vec<Phrase>]| indent(&style.columns(rows).join("\n"), 2);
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
    let mut notes = notes(monitoring);
    let failing = monitoring.runs().filter(|(_, run)| run.fails()).count();
    if failing > 0 {
        notes.push(format!("Failed: {failing} of {}.", counted(monitoring.runs().count(), "run")));
    }
    parts
        .extend((!notes.is_empty()).then(|| style.paint(Tone::Normal, &(notes.join("\n") + "\n"))));
    let rows = comparison(monitoring);
    if !rows.is_empty() {
        let legend =
            if has_star(monitoring) { " (log-likelihoods; * marks the likeliest)" } else { "" };
        let title = style.paint(Tone::Strong, "Runs against cases");
        parts.push(format!("{title}{legend}\n{}", table(&rows)));
    }
    parts.join("\n") + &crate::measures::text(&monitoring.measures, style)
}

pub(crate) fn notes(monitoring: &Monitoring) -> Vec<String> {
    let mut notes = Vec::new();
    for LogReport { path, mapping, stopped, .. } in &monitoring.logs {
        notes.extend(mapping.iter().map(|name| format!("{path} is read through `log {name}`.")));
        notes.extend(stopped.map(|stop| format!("The work on {path} was stopped: {stop}.")));
    }
    for param in monitoring.pool.iter().flat_map(|pool| &pool.per_run) {
        let mut runs = monitoring.runs();
        let has_gaps = runs.any(|(_, run)| run.given.iter().all(|(name, _)| name != param));
        let gaps =
            if has_gaps { "; where a run does not give it, the likeliest counts" } else { "" };
        notes.push(format!("Each run has its own value of `{param}`{gaps}."));
    }
    let unjudged = &monitoring.unjudged;
    if !unjudged.is_empty() {
        let names = listed(unjudged, "and", 8);
        let them = if unjudged.len() == 1 { "it" } else { "them" };
        notes.push(format!("Not judged, since one run cannot refute {them}: {names}."));
    }
    let mut outcomes =
        monitoring.runs().flat_map(|(_, run)| &run.findings).flat_map(|it| &it.cases);
    if monitoring.may_infer && outcomes.any(|(_, it)| it.verdict == Verdict::Undetermined) {
        notes.push(
            "`--infer` fills in the unknown cells that the rules of the world settle.".to_owned(),
        );
    }
    notes
}
