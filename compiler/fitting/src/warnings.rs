//! What a reader of some fits must be told.

use agentc_base::{Code, Diagnostic, listed};
use agentc_report::fit::{Doubt, Fit, Misfit};
use agentc_rules::Model;
use indexmap::IndexMap;

/// Each is given once for a case, with all the groups that it concerns.
pub fn of(model: &Model, fits: &[Fit]) -> Vec<Diagnostic> {
    let mut found = IndexMap::<_, (Diagnostic, Vec<String>)>::new();
    let mut warn = |fit: &Fit, mut warning: Diagnostic| {
        let case =
            Vec::from_iter(fit.params.iter().map(|(name, value)| format!("{name} = {value}")));
        if !case.is_empty() && warning.code != Code::NothingFits {
            warning.message += &format!(", for {}", case.join(", "));
        }
        let groups = &mut found.entry(warning.message.clone()).or_insert((warning, Vec::new())).1;
        groups.extend(fit.group.iter().map(|group| format!("`{group}`")));
    };
    for group in fits.chunk_by(|a, b| a.group == b.group) {
        let counts =
            Vec::from_iter(group.iter().filter_map(Fit::criteria).map(|it| it.observations));
        for fit in group {
            let fitted = match &fit.outcome {
                Ok(fitted) => fitted,
                Err(misfit) if counts.is_empty() && std::ptr::eq(fit, &group[0]) => {
                    warn(
                        fit,
                        placed(Diagnostic::new(Code::NothingFits, "no case fits the runs"), misfit),
                    );
                    continue;
                }
                Err(misfit) if !misfit.is_ruled_out => {
                    warn(
                        fit,
                        placed(Diagnostic::new(Code::DoubtfulFit, "there is no fit"), misfit),
                    );
                    continue;
                }
                Err(_) => continue,
            };
            for estimate in &fitted.estimates {
                let (code, what, help) = match estimate.error {
                    Ok(_) => continue,
                    Err(Doubt::AtBound) => (
                        Code::AtBound,
                        "is at a bound",
                        "widen its range, if the theory allows that",
                    ),
                    Err(Doubt::AtCorner) => (
                        Code::AtBound,
                        "is at a corner of the likelihood",
                        "a `min`, `max` or `abs` turns there; `agentc recover` shows how far estimates scatter",
                    ),
                    Err(Doubt::Unidentified) => (
                        Code::Unidentified,
                        "is not identified",
                        "other values fit as well; fix it or another param with `--set`",
                    ),
                };
                let span = model
                    .continuous
                    .iter()
                    .find(|param| param.name == estimate.name)
                    .map(|param| param.span);
                let warning =
                    Diagnostic::new(code, format!("the estimate of `{}` {what}", estimate.name));
                warn(fit, warning.label(span.unwrap_or_default(), "it has no error").help(help));
            }
            if fitted.leaps {
                let warning = Diagnostic::new(
                    Code::NotConverged,
                    "the likelihood leaps as a param moves, so the fit may have missed its top",
                );
                warn(fit, warning.help("a comparison or a rounding depends on a continuous param; try more `--starts`"));
            } else if !fitted.has_converged {
                warn(
                    fit,
                    Diagnostic::new(Code::NotConverged, "the fit did not converge")
                        .help("try more `--starts`, or narrower ranges"),
                );
            }
            if counts.iter().any(|&count| count > fitted.criteria.observations) {
                let warning = Diagnostic::new(
                    Code::DoubtfulFit,
                    "fewer rows count as observations than in another case",
                );
                warn(fit, warning.help("an open choice costs nothing, so the criteria may favour a case that draws less with `random`"));
            } else if fitted.criteria.observations == 0 {
                warn(
                    fit,
                    Diagnostic::new(Code::DoubtfulFit, "the log speaks of no draw")
                        .help("is the column of the choices missing, or empty?"),
                );
            }
        }
    }
    let with_groups = |(warning, groups): (Diagnostic, Vec<String>)| match groups.len() {
        0 => warning,
        1 => warning.help(format!("in the group {}", groups[0])),
        count => warning.help(format!("in {count} groups: {}", listed(&groups, "and", 8))),
    };
    found.into_values().map(with_groups).collect()
}

fn placed(diagnostic: Diagnostic, Misfit { place, reason, .. }: &Misfit) -> Diagnostic {
    match place {
        Some(place) => diagnostic.help(format!("at tick {}, {reason}", place.at.tick)).outside(
            &place.path,
            place.at.row.unwrap_or(1),
            1,
        ),
        None => diagnostic.help(reason),
    }
}
