//! A monitoring for scripts. `docs/logs.md` describes it.

use agentc_base::Sources;
use agentc_report::Case;
use agentc_report::monitor::{Finding, Fit, LogReport, Mark, Monitoring, RunReport, Support};
use serde_json::{Value, json};

use super::words::{kind, rank, verdict};
use crate::diagnostics;
use crate::report::case_json;

pub fn json(monitoring: &Monitoring) -> String {
    let Monitoring { path, sources, .. } = monitoring;
    let mut report = json!({
        "version": 1,
        "path": path,
        "diagnostics": diagnostics::json(&monitoring.diagnostics, sources, path),
        "not_judged": monitoring.unjudged,
        "files": monitoring.logs.iter().map(|log| file(log, sources)).collect::<Value>(),
    });
    if !monitoring.measures.is_empty() {
        report["measures"] = crate::measures::json(&monitoring.measures);
    }
    if let Some(pool) = &monitoring.pool {
        report["pooled"] = json!({"per_run": pool.per_run});
        if let Some(groups) = &pool.groups {
            let each = groups.iter().map(|(case, support)| supported(case, *support));
            report["pooled"]["cases"] = each.collect();
        }
    }
    format!("{report:#}\n")
}

fn file(log: &LogReport, sources: &Sources) -> Value {
    let diagnostics = diagnostics::json(&log.diagnostics, sources, &log.path);
    let mut file = json!({"path": log.path, "diagnostics": diagnostics});
    if let Some(name) = &log.mapping {
        file["mapping"] = json!(name);
    }
    if let Some(stop) = log.stopped {
        file["stopped"] = json!(stop.to_string());
    }
    let run = |run: &RunReport| {
        json!({
            "name": run.name,
            "ticks": run.ticks,
            "failed": run.fails(),
            "results": run.findings.iter().map(|it| finding(it, sources)).collect::<Value>(),
            "cases": run.fits.iter().map(|(case, it)| fit(run, case, it)).collect::<Value>(),
        })
    };
    file["runs"] = log.runs.iter().map(run).collect();
    file
}

fn finding(Finding { subject, cases, .. }: &Finding, sources: &Sources) -> Value {
    let mut result = json!({"name": subject.name, "kind": kind(subject)});
    if let Some(agent) = &subject.agent {
        result["agent"] = json!(agent);
    }
    result["path"] = json!(sources.path(subject.span));
    result["line"] = json!(sources.line(subject.span));
    let cases = cases.iter().map(|(case, outcome)| {
        let mut group = json!({"params": case_json(case), "verdict": verdict(outcome.verdict).1});
        outcome.at.into_iter().for_each(|at| place(&mut group, "", at));
        outcome.since.into_iter().for_each(|since| place(&mut group, "obligation_", since));
        if let Some(violations) = &outcome.violations {
            group["violations"] = json!(violations.count);
            if violations.count > 0 {
                group["violation_rows"] =
                    violations.first.iter().map(|mark| json!(mark.row)).collect();
            }
        }
        if !outcome.reason.is_empty() {
            group["reason"] = json!(outcome.reason);
        }
        group
    });
    result["cases"] = cases.collect();
    result
}

fn supported(case: &Case, support: Support) -> Value {
    let name = match support {
        Support::Likely(_) | Support::Possible => "possible",
        Support::RuledOut => "ruled_out",
        Support::Unknown => "unknown",
    };
    let mut group = json!({"params": case_json(case), "fit": name});
    if let Support::Likely(value) = support {
        group["log_likelihood"] = json!(value);
    }
    group
}

fn fit(run: &RunReport, case: &Case, fit: &Fit) -> Value {
    let mut group = supported(case, Support::of(fit));
    match fit {
        Fit::Likely(_) => {}
        Fit::Possible(reason) | Fit::Unknown(reason) => group["reason"] = json!(reason),
        Fit::RuledOut { at, reason } | Fit::Faulty { at, reason } => {
            place(&mut group, "", *at);
            group["reason"] = json!(reason);
        }
    }
    if let Some(rank) = rank(run, fit) {
        group["rank"] = json!(rank);
    }
    group
}

fn place(object: &mut Value, prefix: &str, Mark { tick, row }: Mark) {
    object[format!("{prefix}tick")] = json!(tick);
    object[format!("{prefix}row")] = json!(row);
}
