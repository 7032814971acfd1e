//! One case's fit to one group of runs.

use agentc_base::Stop;
use agentc_monitor::data::Run;
use agentc_monitor::{Refusal, Scratch};
use agentc_report::fit::{Criteria, Doubt, Estimate, Fitted, Misfit};
use rand::Rng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use super::climb::{MARGIN, Surface};
use super::{Abort, Fitter, curvature};

/// Where the likelihood leaps, each start is the best of this many points, and as many are tried
/// around the top at each of several distances.
const SAMPLES: usize = 32;
/// A climb has converged if Newton's step is less than this share of an error.
const LAST_STEP: f64 = 0.05;

/// A fit, with a value for every open continuous param.
pub type Outcome = Result<(Fitted, Vec<f64>), Misfit>;

impl Fitter<'_> {
    pub(super) fn estimate(&self, case: &[Option<i64>], runs: &[&Run]) -> Result<Outcome, Abort> {
        let misfit = |is_ruled_out, place, reason| Ok(Err(Misfit { is_ruled_out, place, reason }));
        let likelihood = match self.theories.likelihood(case, runs) {
            Ok(likelihood) => likelihood,
            Err(Refusal::RuledOut(place, reason)) => return misfit(true, Some(place), reason),
            Err(Refusal::Fault(place, reason)) => {
                let reason = format!("the specification has a fault: {reason}");
                return misfit(false, Some(place), reason);
            }
            Err(other) => return Err(other.into()),
        };
        let bounds = Vec::from_iter(self.open.iter().map(|param| param.bounds));
        let read = Vec::from_iter((0..bounds.len()).filter(|&at| likelihood.function.reads[at]));
        let surface = Surface { likelihood: &likelihood, bounds: &bounds, read: &read };
        let scratch = &mut Scratch::default();
        let corners = [1e-4, 1.0 - 1e-4].map(|share| vec![share; read.len()]);
        let probes = self.starts(read.len(), SAMPLES).into_iter().chain(corners);
        let leaps = likelihood.function.leaps_between(probes.map(|point| surface.values(&point)));
        let Some((mut point, mut height)) = self.top(&surface, leaps)? else {
            surface.height(&vec![0.5; read.len()], scratch);
            let Some((fault, place)) = likelihood.fault(scratch) else {
                let reason = "no start leads to values at which the runs have a probability";
                return misfit(false, None, reason.to_owned());
            };
            let what = fault.describe(|_| "a value".to_owned());
            let at = self.model.sources.place(fault.span);
            let reason = format!("the specification has a fault at every start: {what} ({at})");
            return misfit(false, Some(place.clone()), reason);
        };
        let is_free = |share: f64| share.min(1.0 - share) > 1e3 * MARGIN;
        let free = Vec::from_iter((0..point.len()).filter(|&at| is_free(point[at])));
        let snap = |&share: &f64| if is_free(share) { share } else { share.round() };
        let snapped = Vec::from_iter(point.iter().map(snap));
        if let Some(there) =
            surface.height(&snapped, scratch).filter(|there| *there >= height - 1e-6)
        {
            (point, height) = (snapped, there);
        }
        let errors = curvature::errors(&surface, &point, &free, scratch);
        surface.height(&point, scratch);
        let (slopes, values) = (surface.slopes(scratch), surface.values(&point));
        // A slope at one corner tells nothing. Several may be a ridge, on which a climb can stall.
        let corners = errors.iter().filter(|it| **it == Err(Doubt::AtCorner)).count();
        let has_converged = free
            .iter()
            .zip(&errors)
            .filter(|(_, error)| corners > 1 || **error != Err(Doubt::AtCorner))
            .all(|(&at, error)| slopes[at].abs() * error.unwrap_or(LAST_STEP) < LAST_STEP);
        let estimate = |(at, &param): (usize, &usize)| {
            let ([least, most], error) =
                (bounds[param], free.binary_search(&at).map_err(|_| Doubt::AtBound));
            let error = error.and_then(|at| errors[at]).map(|error| error * (most - least));
            Estimate { name: self.open[param].name.clone(), value: values[param], error }
        };
        let estimates = read.iter().enumerate().map(estimate).collect();
        let criteria = Criteria::new(height.min(0.0), read.len(), likelihood.observations);
        Ok(Ok((Fitted { estimates, criteria, has_converged, leaps }, values)))
    }

    /// The best point of all the climbs, with its height.
    fn top(&self, surface: &Surface<'_>, leaps: bool) -> Result<Option<(Vec<f64>, f64)>, Stop> {
        let budget = self.options.budget;
        let best = |points: Vec<Vec<f64>>| {
            let scratch = &mut Scratch::default();
            let measure = |point: Vec<f64>| surface.height(&point, scratch).map(|it| (point, it));
            let heights = points.into_iter().filter_map(measure);
            heights.reduce(|best, other| if other.1 > best.1 { other } else { best })
        };
        let samples = if leaps { SAMPLES } else { 1 };
        let starts = self.starts(surface.read.len(), self.options.starts * samples);
        let climbs = starts.par_chunks(samples).with_max_len(1).map(|points| {
            let start = if leaps { best(points.to_vec()).map(|(point, _)| point) } else { None };
            surface.climb(start.unwrap_or_else(|| points[0].clone()), budget)
        });
        let (mut top, mut dice) = (best(climbs.collect::<Result<_, _>>()?), self.dice(1));
        for radius in [0.1, 0.03, 0.01, 0.003].into_iter().filter(|_| leaps) {
            let Some((centre, _)) = top else { break };
            let mut near =
                |it: &f64| (it + dice.gen_range(-radius..radius)).clamp(MARGIN, 1.0 - MARGIN);
            let points = (0..SAMPLES).map(|_| Vec::from_iter(centre.iter().map(&mut near)));
            let mut points = Vec::from_iter(points);
            points.insert(0, centre);
            let climbed =
                best(points).map(|(point, _)| surface.climb(point, budget)).transpose()?;
            top = best(Vec::from_iter(climbed));
        }
        Ok(top)
    }

    /// A Latin hypercube. Every other start is drawn towards the lower bounds, near which a rate or a
    /// temperature with a generous range usually lies.
    fn starts(&self, params: usize, count: usize) -> Vec<Vec<f64>> {
        let (mut dice, mut starts) =
            (self.dice(0), vec![Vec::new(); if params == 0 { 1 } else { count }]);
        for _ in 0..params {
            let mut strata = Vec::from_iter(0..count);
            strata.shuffle(&mut dice);
            for (number, (start, stratum)) in starts.iter_mut().zip(strata).enumerate() {
                let share = (stratum as f64 + dice.gen_range(0.05..0.95)) / count as f64;
                start.push(if number % 2 == 0 { share } else { share.powi(3).max(1e-3) });
            }
        }
        starts
    }
}
