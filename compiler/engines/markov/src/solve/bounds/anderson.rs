//! Anderson's acceleration of a fixed-point iteration (1965), with truncated Gram-Schmidt. It only guesses.

use std::collections::VecDeque;

/// How many earlier steps are remembered.
const DEPTH: usize = 3;

#[derive(Default)]
pub struct Anderson {
    last: Option<Iterate>,
    /// Differences between successive steps, combined so that their residuals are orthonormal.
    changes: VecDeque<Iterate>,
}

#[derive(Clone)]
struct Iterate {
    result: Vec<f64>,
    residual: Vec<f64>,
}

impl Iterate {
    /// Takes away as much of `other` as leaves the residuals orthogonal.
    fn project(&mut self, other: &Iterate) {
        self.subtract(dot(&self.residual, &other.residual), other);
    }

    fn subtract(&mut self, factor: f64, other: &Iterate) {
        for (own, other) in
            [(&mut self.result, &other.result), (&mut self.residual, &other.residual)]
        {
            own.iter_mut().zip(other).for_each(|(own, other)| *own -= factor * other);
        }
    }
}

impl Anderson {
    /// Given that the map took `start` to `result`: where to start next, and how far this step moved.
    pub fn next(&mut self, mut start: Vec<f64>, result: Vec<f64>) -> (Vec<f64>, f64) {
        start.iter_mut().zip(&result).for_each(|(old, new)| *old = new - *old);
        let mut step = Iterate { result, residual: start };
        let moved = dot(&step.residual, &step.residual).sqrt();
        // A guess that has done harm is taken back.
        if let Some(last) = self.last.take_if(|last| {
            !self.changes.is_empty() && moved > 2.0 * dot(&last.residual, &last.residual).sqrt()
        }) {
            self.changes.clear();
            return (last.result, moved);
        }
        if let Some(mut change) = self.last.replace(step.clone()) {
            change.subtract(1.0, &step);
            if self.changes.len() == DEPTH {
                self.changes.pop_front();
            }
            self.changes.iter().for_each(|other| change.project(other));
            let length = dot(&change.residual, &change.residual).sqrt();
            if length > 1e-9 * moved {
                let scale = length.recip();
                change.result.iter_mut().chain(&mut change.residual).for_each(|it| *it *= scale);
                self.changes.push_back(change);
            }
        }
        self.changes.iter().for_each(|change| step.project(change));
        (step.result, moved)
    }
}

/// Four sums at once keep the processor busy.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let mut sums = [0.0; 4];
    for (a, b) in a.chunks(4).zip(b.chunks(4)) {
        sums.iter_mut().zip(a.iter().zip(b)).for_each(|(sum, (a, b))| *sum += a * b);
    }
    sums.iter().sum()
}
