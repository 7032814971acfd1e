//! What a reader of some fits must be told.

use agentc_base::Diagnostic;
use agentc_report::fit::{Doubt, Estimate, Fit, Fitted, Misfit};
use agentc_rules::Model;
use indexmap::IndexMap;

use super::mistakes::{Mistake, Warning, in_groups};

/// Each is given once for a case, with all the groups that it concerns.
pub fn of(model: &Model, fits: &[Fit]) -> Vec<Diagnostic> {
    let mut found = IndexMap::<_, (Diagnostic, Vec<&str>)>::new();
    for group in fits.chunk_by(|a, b| a.group == b.group) {
        let most = group.iter().filter_map(Fit::criteria).map(|it| it.observations).max();
        for (at, Fit { group, params, outcome }) in group.iter().enumerate() {
            let warnings = match outcome {
                Ok(fitted) => {
                    doubts(model, fitted, most).into_iter().map(|it| it.about(params)).collect()
                }
                Err(first) if most.is_none() && at == 0 => {
                    vec![placed(Mistake::NoCaseFits { first }.worded(), first)]
                }
                Err(misfit) if misfit.is_ruled_out => continue,
                Err(misfit) => vec![placed(Warning::NoFit { misfit }.about(params), misfit)],
            };
            for warning in warnings {
                let entry = found.entry(warning.message.clone()).or_insert((warning, Vec::new()));
                entry.1.extend(group.as_deref());
            }
        }
    }
    found.into_values().map(|(warning, groups)| warning.helps(in_groups(&groups))).collect()
}

/// `most` is the greatest number of observations that any case has in the group.
fn doubts<'a>(model: &Model, fitted: &'a Fitted, most: Option<u64>) -> Vec<Warning<'a>> {
    let mut all = Vec::new();
    for Estimate { name, error, .. } in &fitted.estimates {
        let param = model.continuous.iter().find(|param| param.name == *name);
        let span = param.map(|param| param.span).unwrap_or_default();
        all.extend(error.err().map(|doubt| match doubt {
            Doubt::AtBound => Warning::AtBound { name, span },
            Doubt::AtCorner => Warning::AtCorner { name, span },
            Doubt::Unidentified => Warning::Unidentified { name, span },
        }));
    }
    if fitted.leaps {
        all.push(Warning::Leaps);
    } else if !fitted.has_converged {
        all.push(Warning::NotConverged);
    }
    if most > Some(fitted.criteria.observations) {
        all.push(Warning::FewerObservations);
    } else if fitted.criteria.observations == 0 {
        all.push(Warning::NoDraw);
    }
    all
}

fn placed(diagnostic: Diagnostic, misfit: &Misfit) -> Diagnostic {
    let Some(place) = &misfit.place else { return diagnostic };
    diagnostic.outside(&place.path, place.at.row.unwrap_or(1), 1)
}
