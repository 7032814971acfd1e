//! What `fit` and `recover` find.

use agentc_base::{Diagnostic, Sources, Stop};
use serde::{Deserialize, Serialize};

use crate::measure::MeasureReport;
use crate::monitor::Mark;
use crate::{Case, Outline, Status};

/// One call of either command.
#[derive(Default)]
pub struct Study<T> {
    /// Of the specification.
    pub path: String,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if the specification has an error.
    pub outline: Option<Outline>,
    pub seed: u64,
    pub stopped: Option<Stop>,
    pub found: T,
}

#[derive(Default)]
pub struct Fitting {
    pub runs: usize,
    /// For each group, a fit of each case.
    pub fits: Vec<Fit>,
    /// If the runs are in groups, each case's sums over them.
    pub totals: Vec<(Case, Option<Criteria>)>,
    pub measures: Vec<MeasureReport>,
    /// Only if figures are wanted.
    pub predictions: Vec<Prediction>,
}

pub struct Fit {
    pub group: Option<String>,
    pub params: Case,
    pub outcome: Result<Fitted, Misfit>,
}

#[derive(Serialize, Deserialize)]
pub struct Fitted {
    pub estimates: Vec<Estimate>,
    pub criteria: Criteria,
    pub has_converged: bool,
    /// Whether the likelihood leaps as a param moves, so that no slope leads to its top.
    pub leaps: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Estimate {
    pub name: String,
    pub value: f64,
    pub error: Result<f64, Doubt>,
}

/// Why an estimate has no error.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Doubt {
    AtBound,
    /// The likelihood has no curvature there, as at the turn of a `min` or an `abs`.
    AtCorner,
    Unidentified,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Criteria {
    pub log_likelihood: f64,
    pub observations: u64,
    pub aic: f64,
    pub bic: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Misfit {
    /// Otherwise the specification has a fault, which is no evidence against the case.
    pub is_ruled_out: bool,
    pub place: Option<Place>,
    pub reason: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Place {
    pub path: String,
    pub run: String,
    pub at: Mark,
}

/// What one fitted case expects of the measures.
pub struct Prediction {
    pub params: Case,
    /// Otherwise it looks one tick ahead from the logged past.
    pub is_free: bool,
    /// Only those that its draws can affect.
    pub measures: Vec<MeasureReport>,
}

#[derive(Default)]
pub struct Recovery {
    pub runs: u64,
    pub ticks: u64,
    pub repeats: u64,
    pub cases: Vec<Case>,
    pub trials: Vec<Trial>,
}

/// One simulated study.
#[derive(Serialize, Deserialize)]
pub struct Trial {
    /// Positions in [`Recovery::cases`]. Cases that tie share the pick.
    pub truth: usize,
    pub picked: Vec<usize>,
    /// The true case's estimates, each with its true value.
    pub estimates: Vec<(f64, Estimate)>,
}

impl<T> Study<T> {
    pub fn status(&self) -> Status {
        match (self.diagnostics.iter().any(Diagnostic::is_error), self.stopped) {
            (true, _) => Status::Invalid,
            (false, Some(_)) => Status::Unknown,
            (false, None) => Status::Success,
        }
    }
}

impl Fit {
    pub fn estimates(&self) -> &[Estimate] {
        self.outcome.as_ref().map_or(&[], |it| &it.estimates)
    }

    pub fn criteria(&self) -> Option<Criteria> {
        self.outcome.as_ref().ok().map(|it| it.criteria)
    }
}

impl Criteria {
    pub fn new(log_likelihood: f64, params: usize, observations: u64) -> Self {
        let (k, deviance) = (params as f64, -2.0 * log_likelihood);
        Self {
            log_likelihood,
            observations,
            aic: 2.0 * k + deviance,
            bic: k * (observations.max(1) as f64).ln() + deviance,
        }
    }

    pub fn plus(self, other: Self) -> Self {
        Self {
            log_likelihood: self.log_likelihood + other.log_likelihood,
            observations: self.observations + other.observations,
            aic: self.aic + other.aic,
            bic: self.bic + other.bic,
        }
    }
}

impl Recovery {
    /// How often a case is picked when another is true.
    pub fn share(&self, truth: usize, picked: usize) -> f64 {
        let trials = || self.trials.iter().filter(|trial| trial.truth == truth);
        let picks = trials().filter(|trial| trial.picked.contains(&picked));
        let picks = picks.map(|trial| 1.0 / trial.picked.len() as f64);
        picks.fold(0.0, |sum, part| sum + part) / trials().count().max(1) as f64
    }

    /// For each case and each of its params, the true values with their estimates.
    pub fn series(&self) -> Vec<Series<'_>> {
        let mut all: Vec<Series<'_>> = Vec::new();
        for (trial, (truth, estimate)) in
            self.trials.iter().flat_map(|trial| trial.estimates.iter().map(move |it| (trial, it)))
        {
            let (case, name) = (&self.cases[trial.truth], estimate.name.as_str());
            match all.iter_mut().find(|series| (series.case, series.name) == (case, name)) {
                Some(series) => series.points.push((*truth, estimate)),
                None => all.push(Series { case, name, points: vec![(*truth, estimate)] }),
            }
        }
        all
    }
}

pub struct Series<'a> {
    pub case: &'a Case,
    pub name: &'a str,
    pub points: Vec<(f64, &'a Estimate)>,
}

impl Series<'_> {
    fn mean(&self, of: impl Fn(f64, &Estimate) -> f64) -> f64 {
        self.points.iter().map(|(truth, estimate)| of(*truth, estimate)).sum::<f64>()
            / self.points.len() as f64
    }

    pub fn bias(&self) -> f64 {
        self.mean(|truth, estimate| estimate.value - truth)
    }

    pub fn root_mean_square_error(&self) -> f64 {
        self.mean(|truth, estimate| (estimate.value - truth).powi(2)).sqrt()
    }

    /// `None` if the true value or the estimate never varies.
    pub fn correlation(&self) -> Option<f64> {
        let (x, y) = (self.mean(|truth, _| truth), self.mean(|_, estimate| estimate.value));
        let spreads = self.mean(|truth, _| (truth - x).powi(2))
            * self.mean(|_, estimate| (estimate.value - y).powi(2));
        let varies =
            self.points.iter().any(|(truth, _)| *truth != self.points[0].0) && spreads > 0.0;
        varies.then(|| {
            self.mean(|truth, estimate| (truth - x) * (estimate.value - y)) / spreads.sqrt()
        })
    }

    /// The share of the 95% intervals that hold the true value, among the estimates that have an error.
    pub fn coverage(&self) -> Option<f64> {
        let with_error = self.mean(|_, estimate| f64::from(estimate.error.is_ok()));
        let covering = self.mean(|truth, estimate| {
            let miss = (estimate.value - truth).abs();
            f64::from(estimate.error.is_ok_and(|error| miss <= 1.96 * error))
        });
        (with_error > 0.0).then(|| covering / with_error)
    }
}
