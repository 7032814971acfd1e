//! Every case's fit to each group of recorded runs.

use std::sync::atomic::{AtomicUsize, Ordering};

use agentc_base::Diagnostic;
use agentc_monitor::data::{self, Run};
use agentc_report::fit::{Criteria, Fit, Fitting};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::predict::Fitted;
use super::{Abort, Fitter, warnings};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Grouping {
    Pooled,
    ByRun,
    ByLabel,
}

/// With the warnings, and an error for each group that no case fits.
pub fn fit(
    fitter: &Fitter<'_>,
    runs: &[Run],
    grouping: Grouping,
    predicts: bool,
) -> Result<(Fitting, Vec<Diagnostic>), Abort> {
    let (model, options) = (fitter.model, fitter.options);
    let mut groups = IndexMap::<Option<&String>, Vec<&Run>>::new();
    for run in runs {
        let name = if grouping == Grouping::ByRun { Some(&run.name) } else { run.label.as_ref() };
        groups.entry(name).or_default().push(run);
    }
    let is_own = |param: usize| runs.iter().any(|run| run.given[param].is_some());
    let cases = fitter.cases(is_own)?;
    let tasks =
        Vec::from_iter(groups.iter().flat_map(|group| cases.iter().map(move |case| (group, case))));
    let done = AtomicUsize::new(0);
    // Cases differ most in cost, so each is spread over the shards.
    let piece = |at: usize| at % cases.len() * groups.len() + at / cases.len();
    let own = Vec::from_iter((0..tasks.len()).filter(|&at| options.share.has(piece(at))));
    let estimate = |&number: &usize| {
        let ((_, runs), case) = tasks[number];
        let outcome = fitter.piece(number, || fitter.estimate(case, runs));
        (options.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, own.len());
        outcome
    };
    (options.progress)(0, own.len());
    let (outcomes, measures) = rayon::join(
        || own.par_iter().with_max_len(1).map(estimate).collect::<Vec<_>>(),
        || (!options.share.is_part()).then(|| data::measure(model, runs, options.budget)),
    );
    options.budget.check()?;
    let outcomes = outcomes.into_iter().collect::<Result<Vec<_>, _>>()?;
    // A shard only fills the pool.
    let Some(measures) = measures else { return Ok(Default::default()) };
    let of_case = |number: usize| tasks.iter().zip(&outcomes).skip(number).step_by(cases.len());
    let predict = |number: usize| {
        let fitted = of_case(number).map(|(((_, runs), _), outcome)| {
            Some(Fitted { runs, values: &outcome.as_ref().ok()?.1 })
        });
        fitter.predict(&cases[number], &fitted.collect::<Option<Vec<_>>>()?)
    };
    let predicted = if predicts && !measures.is_empty() { cases.len() } else { 0 };
    let predictions = (0..predicted).into_par_iter().filter_map(predict).collect();
    let total = |(number, case): (usize, &Vec<_>)| {
        let sum = of_case(number).try_fold(Criteria::default(), |sum, (_, outcome)| {
            Some(sum.plus(outcome.as_ref().ok()?.0.criteria))
        });
        (fitter.named(&shared(case, &Vec::from_iter(runs))), sum)
    };
    let totals =
        cases.iter().enumerate().filter(|_| grouping != Grouping::Pooled).map(total).collect();
    let fits = tasks.iter().zip(outcomes).map(|(((name, runs), case), outcome)| Fit {
        group: name.cloned(),
        params: fitter.named(&shared(case, runs)),
        outcome: outcome.map(|(fitted, _)| fitted),
    });
    let fits = Vec::from_iter(fits);
    let diagnostics = warnings::of(model, &fits);
    Ok((Fitting { runs: runs.len(), fits, totals, measures, predictions }, diagnostics))
}

/// The case, and those of the runs' own params on which they all agree.
fn shared(case: &[Option<i64>], runs: &[&Run]) -> Vec<Option<i64>> {
    let agreed = |param: usize| {
        let value = runs.first()?.given[param];
        value.filter(|_| runs.iter().all(|run| run.given[param] == value))
    };
    case.iter().enumerate().map(|(param, value)| value.or_else(|| agreed(param))).collect()
}
