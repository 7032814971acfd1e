//! What the judge learns of itself from a log of its own conduct.

use std::collections::BTreeSet;

use agentc_base::Diagnostic;
use agentc_engine::{CaseSet, Group};
use agentc_monitor::Unknowns;
use agentc_report::judgement::{Lesson, SelfModel};
use agentc_report::monitor::Fit;
use agentc_report::{Case, Update, Value, Verdict};
use agentc_rules::{Domain, FileName, Model};

use super::explanations::Assumption;
use crate::checks::Session;
use crate::words::{Mistake, Why};

/// Adds what is learnt to the assumptions. The error is the verdict of the judgement.
pub(super) fn learn(
    session: &Session<'_, '_>,
    log: &FileName,
    assumptions: &mut Vec<Assumption>,
) -> Result<SelfModel, Verdict> {
    let (model, cases, path) = (session.model, session.cases, session.model.path_of(log));
    let rules = Model { questions: Vec::new(), measures: Vec::new(), ..model.clone() };
    let (reports, _) = agentc_monitor::monitor(
        &rules,
        session.context.files,
        &[&path],
        Unknowns::Free,
        session.context.budget,
    );
    let report = |it: Diagnostic| {
        (session.send)(Update::Diagnostic(it.label(log.span, "the judge's own runs")))
    };

    let (mut fitting, mut refuted) = (cases.all(), Vec::new());
    for read in reports {
        read.diagnostics.iter().cloned().for_each(report);
        if read.diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Why::InvalidInput.skipped());
        } else if let Some(stop) = read.stopped {
            return Err(Verdict::Unknown(stop.to_string()));
        }
        for run in &read.runs {
            // A param that the log gives has no other value.
            let own = members(session, &run.given);
            refuted.push((cases.all().minus(&own), None));
            fitting = fitting.and(&own);
            for (case, fit) in &run.fits {
                match fit {
                    Fit::Likely(_) | Fit::Possible(_) => {}
                    Fit::RuledOut { at, .. } => refuted.push((members(session, case), at.row)),
                    Fit::Faulty { reason, .. } | Fit::Unknown(reason) => {
                        return Err(Why::OwnRuns(reason).unknown());
                    }
                }
            }
        }
    }
    let fitting = refuted.iter().fold(fitting, |left, (out, _)| left.minus(out));
    let Some(first) = cases.first(&fitting) else {
        report(Mistake::NoSelfFits { log: &path }.worded());
        return Err(Why::InvalidInput.skipped());
    };
    let mut lessons = Vec::new();
    for param in model.open_params() {
        let (name, domain, value) =
            (&model[param].name, &model[param].domain, first[param.index()]);
        let holds = cases.members(&Group::of(vec![(param, value)]));
        if fitting.is_subset(&holds) {
            let assumption = match (domain, value) {
                (Domain::Bool, 0) => format!("not {name}"),
                (Domain::Bool, _) => name.clone(),
                _ => format!("{name} == {}", domain.show(value)),
            };
            // The rows that rule out what differs from a fitting case in this param alone.
            let near = cases.differing_in(&fitting, param).minus(&holds);
            let rows = BTreeSet::from_iter(
                refuted.iter().filter(|(out, _)| out.intersects(&near)).filter_map(|(_, row)| *row),
            );
            lessons
                .push(Lesson { assumption: assumption.clone(), rows: rows.into_iter().collect() });
            if assumptions.iter().all(|(_, other)| *other != holds) {
                assumptions.push((assumption, holds));
            }
        }
    }
    Ok(SelfModel { path: log.path.clone(), lessons })
}

fn members(session: &Session<'_, '_>, case: &Case) -> CaseSet {
    let model = session.model;
    let named = model.params().filter_map(|param| {
        let (_, value) = case.iter().find(|(name, _)| *name == model[param].name)?;
        let domain = &model[param].domain;
        match value {
            Value::Int(number) => Some((param, *number)),
            _ => Some((param, domain.values().find(|&it| Value::of(domain, it) == *value)?)),
        }
    });
    session.cases.members(&Group::of(named.collect()))
}
