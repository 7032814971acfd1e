//! Recorded runs: each run's verdicts, and the cases that it fits.

use agentc_report::monitor::RunReport;

use super::markup::{aside, badge, element, exhibits, prose, table};
use super::page::page;
use crate::diagnostics;
use crate::monitor::{Monitoring, comparison, finding_rows, fit_rows, notes, run_title};
use crate::report::Table;
use crate::style::{Cell, Style, Tone, counted};

const GUIDE: &str = "\
<p>Each behaviour and question is <b>satisfied</b> or <b>violated</b> by a run, <b>pending</b> if the \
log ends too soon to tell, or <b>undetermined</b> if unknown cells decide it. A case <b>fits</b> if it \
could have produced the whole run. The nearer its <b>log-likelihood</b> is to 0, the likelier it makes the run.</p>
";

pub fn monitoring(monitoring: &Monitoring<'_>) -> String {
    let runs = counted(monitoring.runs().count(), "run");
    let mut body = format!("<p class=\"tally\">{}</p>\n{GUIDE}", badge(&(Tone::Strong, runs)));
    body.extend(notes(monitoring).lines().map(|note| format!("<p>{}</p>\n", prose(note))));
    let of_logs = monitoring.logs.iter().flat_map(|log| &log.diagnostics);
    let all: Vec<_> = monitoring.diagnostics.iter().chain(of_logs).cloned().collect();
    if !all.is_empty() {
        let text = diagnostics::text(&all, monitoring.sources, Style::Plain);
        body += &element("pre", text.trim_end());
    }
    let rows = comparison(monitoring);
    if !rows.is_empty() {
        body += &element("h2", "Runs against cases");
        body += &table(&Table { keys: 1, rows });
        body += &aside("A number is a log-likelihood, and * marks the likeliest case.");
    }
    body += &(element("h2", "The runs") + &element("h3", "Verdicts and fitting cases"));
    let titled = monitoring.runs().map(|(log, run)| (run_title(log, run), run));
    body += &exhibits(titled, "run", tables);
    page(&format!("Recorded runs against {}", monitoring.path), &body, [monitoring.sources])
}

fn tables(run: &RunReport) -> String {
    let headed = |top: [&str; 3], mut rows: Vec<Vec<Cell>>| {
        if rows.is_empty() {
            return String::new();
        }
        rows.insert(0, top.map(|text| (Tone::Normal, text.to_owned())).into());
        table(&Table { keys: 1, rows })
    };
    headed(["behaviour or question", "verdict", "where"], finding_rows(run))
        + &headed(["case", "fit", "why"], fit_rows(run))
}
