//! Simulates each case, and fits every case to the result.

use std::sync::atomic::{AtomicUsize, Ordering};

use agentc_monitor::Theory;
use agentc_report::fit::{Estimate, Recovery, Trial};
use agentc_rules::{ColumnTarget, Role, VarId};
use rand::Rng;
use rayon::prelude::*;

use super::{Abort, Fitter};

/// Cases whose criteria differ by less than this share the pick.
const TIE: f64 = 1e-6;

#[derive(Clone, Copy)]
pub struct Design {
    pub runs: u64,
    pub ticks: u64,
    pub repeats: u64,
}

/// `fixed` has a value for each open continuous param that the simulations are not to draw.
pub fn recover(
    fitter: &Fitter<'_>,
    design: Design,
    fixed: &[Option<f64>],
) -> Result<Recovery, Abort> {
    let (cases, done) = (fitter.cases(|_| false)?, AtomicUsize::new(0));
    let (count, logged) = (cases.len() * design.repeats as usize, logged(fitter));
    let trial = |number: usize| {
        let (truth, mut dice) = (number / design.repeats as usize, fitter.dice(3 + number as u64));
        let draw = |(param, fixed): (&&agentc_rules::Continuous, &Option<f64>)| {
            fixed.unwrap_or(dice.gen_range(param.bounds[0]..param.bounds[1]))
        };
        let values = Vec::from_iter(fitter.open.iter().zip(fixed).map(draw));
        let (theory, given) =
            (Theory { case: &cases[truth], values: &values }, vec![None; cases[truth].len()]);
        let runs = (0..design.runs)
            .map(|_| fitter.theories.simulate(theory, &given, design.ticks, &mut dice));
        let mut runs = runs.collect::<Result<Vec<_>, _>>()?;
        for row in runs.iter_mut().flat_map(|run| &mut run.rows) {
            row.values.retain(|(var, _)| logged[var.index()]);
        }
        let runs = Vec::from_iter(&runs);
        let fit = |case: &Vec<Option<i64>>| {
            let mut params = case.iter().zip(&cases[truth]).zip(&logged);
            if params.any(|((own, truth), &is_logged)| is_logged && own != truth) {
                return Ok(None);
            }
            Ok(fitter.estimate(case, &runs)?.ok().map(|(fitted, _)| fitted))
        };
        let mut fits = cases.iter().map(fit).collect::<Result<Vec<_>, Abort>>()?;
        let least =
            fits.iter().flatten().map(|fitted| fitted.criteria.bic).fold(f64::INFINITY, f64::min);
        let is_picked =
            |&at: &usize| fits[at].as_ref().is_some_and(|it| it.criteria.bic < least + TIE);
        let picked = (0..fits.len()).filter(is_picked).collect();
        let with_truth = |estimate: Estimate| {
            let at = fitter.open.iter().position(|param| param.name == estimate.name)?;
            Some((values[at], estimate))
        };
        let estimates = fits.swap_remove(truth).into_iter().flat_map(|fitted| fitted.estimates);
        let estimates = estimates.filter_map(with_truth).collect();
        Ok(Trial { truth, picked, estimates })
    };
    let own = Vec::from_iter((0..count).filter(|&number| fitter.options.share.has(number)));
    let trial = |&number: &usize| {
        let trial = fitter.piece(number, || trial(number));
        (fitter.options.progress)(done.fetch_add(1, Ordering::Relaxed) + 1, own.len());
        trial
    };
    // An open choice shows in the first trial already, and should not wait for the others.
    let first = own.first().map(trial).transpose()?;
    let others: Vec<_> = own.par_iter().skip(1).with_max_len(1).map(trial).collect();
    let trials = first.map(Ok).into_iter().chain(others).collect::<Result<_, _>>()?;
    let Design { runs, ticks, repeats } = design;
    let cases = cases.iter().map(|case| fitter.named(case)).collect();
    Ok(Recovery { runs, ticks, repeats, cases, trials })
}

/// For each variable, whether a study would record it: what the first `log` declaration has, or else
/// the finite variables of the world and the agents' actions.
fn logged(Fitter { model, .. }: &Fitter<'_>) -> Vec<bool> {
    let is_logged = |var: VarId| match (model.log_mappings.first(), model[var].role) {
        (Some(mapping), role) => mapping.columns.iter().any(|column| match (column.target, role) {
            (ColumnTarget::Agent(agent), Role::Performs(action)) => model[action].agent == agent,
            (target, _) => target == ColumnTarget::Variable(var),
        }),
        (None, Role::Agent) if model.actions.is_empty() => !model[var].domain.is_real(),
        (None, role) => {
            matches!(role, Role::World | Role::Performs(_)) && !model[var].domain.is_real()
        }
    };
    model.var_ids().map(is_logged).collect()
}
