//! From one start to a greatest likelihood nearby, by L-BFGS-B.

use std::cell::RefCell;

use agentc_base::{Budget, Stop};
use agentc_monitor::{Likelihood, Scratch};
use basin::{
    BoxBounds, ConstraintDescription, ConstraintSet, Constraints, CostFunction, Executor,
    FirstOrderState, Gradient, Lbfgsb,
};

const MOST_STEPS: u64 = 500;
/// A search stays this far inside the bounds, where a probability is often 0.
pub const MARGIN: f64 = 1e-9;
/// What a probability of 0 counts as during a search.
const FLOOR: f64 = 1e-100;
/// The cost for each observation where there is a fault, or no probability.
const WALL: f64 = 1e3;

/// The log-likelihood over the params that it reads, each scaled to run from 0 to 1.
pub struct Surface<'a> {
    pub likelihood: &'a Likelihood,
    /// Of all the open params.
    pub bounds: &'a [[f64; 2]],
    /// The positions of those that it reads.
    pub read: &'a [usize],
}

/// One search's view of a surface.
struct Cost<'a> {
    surface: &'a Surface<'a>,
    budget: &'a Budget,
    limits: [Vec<f64>; 2],
    /// The point that the scratch was last used for, and its height.
    last: RefCell<(Vec<f64>, Option<f64>, Scratch)>,
}

impl Surface<'_> {
    /// A value for each open param. One that is not read is halfway.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        let mut shares = vec![0.5; self.bounds.len()];
        self.read.iter().zip(point).for_each(|(&at, &share)| shares[at] = share);
        let bounded = shares.iter().zip(self.bounds);
        bounded.map(|(share, [least, most])| least * (1.0 - share) + most * share).collect()
    }

    /// `None` at a fault, and where the runs have no probability.
    pub fn height(&self, point: &[f64], scratch: &mut Scratch) -> Option<f64> {
        self.floored(point, 0.0, scratch)
    }

    fn floored(&self, point: &[f64], floor: f64, scratch: &mut Scratch) -> Option<f64> {
        let height = self.likelihood.function.value(&self.values(point), floor, scratch);
        (height.is_finite() && self.likelihood.fault(scratch).is_none()).then_some(height)
    }

    /// At the point whose height was last taken.
    pub fn slopes(&self, scratch: &mut Scratch) -> Vec<f64> {
        let all = self.likelihood.function.gradient(scratch);
        self.read.iter().map(|&at| all[at] * (self.bounds[at][1] - self.bounds[at][0])).collect()
    }

    pub fn climb(&self, start: Vec<f64>, budget: &Budget) -> Result<Vec<f64>, Stop> {
        if start.is_empty() {
            return Ok(start);
        }
        let limits = [MARGIN, 1.0 - MARGIN].map(|limit| vec![limit; start.len()]);
        let cost = Cost { surface: self, budget, limits, last: RefCell::default() };
        let solver = Lbfgsb::new()
            .with_absolute_projected_gradient_tolerance(1e-8)
            .with_relative_cost_reduction_tolerance(1e-11);
        let found = Executor::new(cost, solver, FirstOrderState::new(start.clone()))
            .max_iter(MOST_STEPS)
            .run();
        budget.check()?;
        Ok(found.map_or(start, |found| found.param().clone()))
    }
}

impl Cost<'_> {
    /// Costs are per observation, so that the tolerances suit logs of any length.
    fn scale(&self) -> f64 {
        -1.0 / self.surface.likelihood.observations.max(1) as f64
    }

    fn visit(&self, point: &[f64]) -> Result<Option<f64>, Stop> {
        self.budget.check()?;
        let (last, height, scratch) = &mut *self.last.borrow_mut();
        if last != point {
            (*last, *height) = (point.to_vec(), self.surface.floored(point, FLOOR, scratch));
        }
        Ok(*height)
    }
}

impl Constraints for Cost<'_> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new()
            .with_bounds(BoxBounds::new(Some(&self.limits[0]), Some(&self.limits[1])))
    }
}

impl CostFunction for Cost<'_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Stop;

    fn cost(&self, point: &Vec<f64>) -> Result<f64, Stop> {
        Ok(self.visit(point)?.map_or(WALL, |height| height * self.scale()))
    }
}

impl Gradient for Cost<'_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, point: &Vec<f64>) -> Result<Vec<f64>, Stop> {
        if self.visit(point)?.is_none() {
            return Ok(vec![0.0; point.len()]);
        }
        let slopes = self.surface.slopes(&mut self.last.borrow_mut().2);
        let scaled = |slope: f64| if slope.is_finite() { slope * self.scale() } else { 0.0 };
        Ok(slopes.into_iter().map(scaled).collect())
    }
}
