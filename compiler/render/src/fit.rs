//! What `fit` and `recover` found, as text, JSON and tidy CSV.

use agentc_report::fit::{
    Criteria, Doubt, Estimate, Fit, Fitting, Misfit, Recovery, Series, Study,
};
use agentc_report::{Case, Status, value_of};
use agentc_rules::show_double;
use serde_json::{Value, json};

use crate::diagnostics;
use crate::measures;
use crate::monitor::mark;
use crate::report::{case_json, theory_name};
use crate::style::{Grid, Style, Tone, counted, indent};
use crate::tidy::{self, rounded};

const CRITERIA: [&str; 4] = ["log_likelihood", "observations", "aic", "bic"];
/// A table for readers has no more cases than these.
const MOST_ROWS: usize = 40;

pub fn text(study: &Study<Fitting>, style: Style) -> String {
    titled(study, tables(&study.found), style) + &measures::text(&study.found.measures, style)
}

pub fn recovery_text(study: &Study<Recovery>, style: Style) -> String {
    titled(study, recovery_tables(&study.found), style)
}

fn titled<T>(study: &Study<T>, tables: Vec<(String, Grid)>, style: Style) -> String {
    let parts = tables.iter().map(|(title, grid)| {
        format!("{}\n{}", style.paint(Tone::Strong, title), indent(&grid.text(), 2))
    });
    let stop = study.stopped.filter(|_| study.status() == Status::Unknown);
    let stop = stop.map(|stop| format!("unknown: {stop}\n"));
    Vec::from_iter(parts.chain(stop)).join("\n")
}

/// One for each group, and one of the totals.
pub(crate) fn tables(fitting: &Fitting) -> Vec<(String, Grid)> {
    let group = |fits: &[Fit]| {
        let runs = fits[0].group.clone().unwrap_or_else(|| counted(fitting.runs, "run"));
        let rows = fits.iter().map(|fit| (&fit.params, fit.criteria(), remarks(fit)));
        (format!("Fits to {runs}, by BIC"), ranking(rows.collect(), "estimates"))
    };
    let totals = fitting.totals.iter().map(|(case, sum)| {
        (case, *sum, if sum.is_some() { String::new() } else { "some group has no fit".to_owned() })
    });
    let totals = (!fitting.totals.is_empty())
        .then(|| ("Summed over the groups, by BIC".to_owned(), ranking(totals.collect(), "")));
    fitting.fits.chunk_by(|a, b| a.group == b.group).map(group).chain(totals).collect()
}

fn ranking(mut rows: Vec<(&Case, Option<Criteria>, String)>, last: &str) -> Grid {
    let bic = |criteria: &Option<Criteria>| criteria.map_or(f64::INFINITY, |it| it.bic);
    rows.sort_by(|a, b| bic(&a.1).total_cmp(&bic(&b.1)));
    let (best, rest) =
        (rows.first().map_or(0.0, |row| bic(&row.1)), rows.len().saturating_sub(MOST_ROWS));
    let row = |(case, criteria, remarks): (&Case, Option<Criteria>, String)| {
        let figures = criteria.map(|it| {
            [
                format!("{:.3}", it.log_likelihood),
                it.observations.to_string(),
                format!("{:.2}", it.aic),
                format!("{:.2}", it.bic),
                format!("{:.2}", it.bic - best),
            ]
        });
        Vec::from_iter(
            [theory_name(case)].into_iter().chain(figures.unwrap_or_default()).chain([remarks]),
        )
    };
    let more = (rest > 0).then(|| vec![format!("and {rest} more")]);
    Grid::plain(
        ["case", "log-likelihood", "n", "AIC", "BIC", "behind", last],
        rows.into_iter().take(MOST_ROWS).map(row).chain(more),
    )
}

/// The estimates, or why there are none.
fn remarks(fit: &Fit) -> String {
    let estimate = |Estimate { name, value, error }: &Estimate| match error {
        Ok(error) => format!("{name} = {} ± {}", rounded(*value), rounded(*error)),
        Err(Doubt::AtBound) => format!("{name} = {} (at a bound)", rounded(*value)),
        Err(Doubt::AtCorner) => format!("{name} = {} (at a corner)", rounded(*value)),
        Err(Doubt::Unidentified) => format!("{name} is not identified"),
    };
    match &fit.outcome {
        Ok(fitted) => {
            let doubt = (!fitted.has_converged).then(|| "not converged".to_owned());
            Vec::from_iter(fitted.estimates.iter().map(estimate).chain(doubt)).join(", ")
        }
        Err(Misfit { is_ruled_out, place, reason }) => {
            let place = place.as_ref().map_or(String::new(), |it| {
                format!(" at {} of run {} in {}", mark(it.at), it.run, it.path)
            });
            format!("{}{place}: {reason}", if *is_ruled_out { "ruled out" } else { "no fit" })
        }
    }
}

fn document<T>(study: &Study<T>, fields: Value) -> String {
    let diagnostics = diagnostics::json(&study.diagnostics, &study.sources, &study.path);
    let mut whole = json!({"version": 1, "path": study.path, "diagnostics": diagnostics});
    study.stopped.into_iter().for_each(|stop| whole["stopped"] = json!(stop.to_string()));
    fields.as_object().into_iter().flatten().for_each(|(key, value)| whole[key] = value.clone());
    format!("{whole:#}\n")
}

fn with_criteria(mut object: Value, criteria: Option<Criteria>) -> Value {
    let values = criteria
        .map(|it| [json!(it.log_likelihood), json!(it.observations), json!(it.aic), json!(it.bic)]);
    for (key, value) in CRITERIA.into_iter().zip(values.unwrap_or_default()) {
        object[key] = value;
    }
    object
}

pub fn json(study: &Study<Fitting>) -> String {
    let Fitting { fits, totals, measures, .. } = &study.found;
    let fit = |fit: &Fit| {
        let estimate = |it: &Estimate| json!({"value": it.value, "error": it.error.ok()});
        let estimates = Value::from_iter(fit.estimates().iter().map(|it| (&it.name, estimate(it))));
        let params = case_json(&fit.params);
        let object = json!({"group": fit.group, "params": params, "estimates": estimates});
        let mut object = with_criteria(object, fit.criteria());
        match &fit.outcome {
            Ok(fitted) => object["converged"] = json!(fitted.has_converged),
            Err(misfit) => {
                object["fit"] = json!(if misfit.is_ruled_out { "ruled_out" } else { "unknown" });
                object["reason"] = json!(misfit.reason);
                if let Some(place) = &misfit.place {
                    (object["path"], object["run"]) = (json!(place.path), json!(place.run));
                    (object["tick"], object["row"]) = (json!(place.at.tick), json!(place.at.row));
                }
            }
        }
        object
    };
    let mut fields = json!({"fits": Value::from_iter(fits.iter().map(fit)), "measures": measures::json(measures)});
    if !totals.is_empty() {
        let total =
            |(case, sum): &(Case, _)| with_criteria(json!({"params": case_json(case)}), *sum);
        fields["totals"] = totals.iter().map(total).collect();
    }
    document(study, fields)
}

/// A row for each estimate, or one for a fit that has none.
pub fn csv(study: &Study<Fitting>) -> String {
    let fits = &study.found.fits;
    let params: indexmap::IndexSet<&String> =
        fits.iter().flat_map(|fit| &fit.params).map(|(name, _)| name).collect();
    let own = ["parameter", "value", "error"].into_iter().chain(CRITERIA).chain(["note"]);
    let is_taken = |name: &str| name == "group" || own.clone().any(|it| it == name);
    let title = |name: &&String| format!("{}{name}", if is_taken(name) { "model." } else { "" });
    let top = ["group".to_owned()].into_iter().chain(params.iter().map(title));
    let mut rows = vec![Vec::from_iter(top.chain(own.clone().map(str::to_owned)))];
    for fit in fits {
        let value = |name: &&String| value_of(&fit.params, name).map(ToString::to_string);
        let mut keys = vec![tidy::text(fit.group.as_deref().unwrap_or(""))];
        keys.extend(params.iter().map(|name| value(name).unwrap_or_default()));
        let criteria =
            fit.criteria().map(|it| [it.log_likelihood, it.observations as f64, it.aic, it.bic]);
        let criteria = criteria.map(|all| all.map(show_double)).unwrap_or_default();
        let is_sound = fit.outcome.as_ref().is_ok_and(|it| it.has_converged);
        let note = [if is_sound { String::new() } else { tidy::text(&remarks(fit)) }];
        let mut add =
            |cells: [String; 3]| rows.push([&keys[..], &cells, &criteria, &note].concat());
        for it in fit.estimates() {
            add([it.name.clone(), show_double(it.value), tidy::number(it.error.ok())]);
        }
        if fit.estimates().is_empty() {
            add(Default::default());
        }
    }
    tidy::csv(rows)
}

pub(crate) fn recovery_tables(recovery: &Recovery) -> Vec<(String, Grid)> {
    let Recovery { runs, ticks, repeats, cases, .. } = recovery;
    let percent = |share: f64| format!("{:.0}%", 100.0 * share);
    let names = Vec::from_iter(cases.iter().map(theory_name));
    let top = ["true case"].into_iter().chain(names.iter().map(String::as_str));
    let shares = |truth: usize| {
        let shares = (0..cases.len()).map(move |picked| percent(recovery.share(truth, picked)));
        [names[truth].clone()].into_iter().chain(shares)
    };
    let title = format!(
        "How often BIC picks each case, in {} of {} of {}",
        counted(*repeats, "repeat"),
        counted(*runs, "run"),
        counted(*ticks, "tick")
    );
    let row = |it: &Series<'_>| {
        let correlation = it.correlation().map_or("-".to_owned(), |r| format!("{r:.2}"));
        let coverage = it.coverage().map_or("-".to_owned(), percent);
        let [bias, error] = [it.bias(), it.root_mean_square_error()].map(rounded);
        [theory_name(it.case), it.name.to_owned(), correlation, bias, error, coverage]
    };
    let estimates = Grid::plain(
        ["true case", "param", "correlation", "bias", "typical error", "within the 95% interval"],
        recovery.series().iter().map(row),
    );
    let all = [
        (title, Grid::plain(top, (0..cases.len()).map(shares))),
        ("Estimates against true values".to_owned(), Grid { keys: 2, ..estimates }),
    ];
    all.into_iter().filter(|(_, grid)| grid.rows.len() > 1).collect()
}

pub fn recovery_json(study: &Study<Recovery>) -> String {
    let recovery @ Recovery { runs, ticks, repeats, cases, .. } = &study.found;
    let pairs =
        (0..cases.len()).flat_map(|truth| (0..cases.len()).map(move |picked| (truth, picked)));
    let confusion = pairs.map(|(truth, picked)| json!({"true": case_json(&cases[truth]), "picked": case_json(&cases[picked]), "share": recovery.share(truth, picked)}));
    let series = |it: Series<'_>| {
        let points = it.points.iter().map(|(truth, estimate)| json!({"true": truth, "value": estimate.value, "error": estimate.error.ok()}));
        json!({
            "true": case_json(it.case), "param": it.name, "correlation": it.correlation(), "bias": it.bias(),
            "root_mean_square_error": it.root_mean_square_error(), "coverage": it.coverage(), "repeats": Value::from_iter(points),
        })
    };
    let estimates = Value::from_iter(recovery.series().into_iter().map(series));
    document(
        study,
        json!({"runs": runs, "ticks": ticks, "repeats": repeats, "confusion": Value::from_iter(confusion), "estimates": estimates}),
    )
}
