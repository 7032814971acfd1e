//! The values of one measure, and what they come to with a 95% interval.

use agentc_base::Aggregate;
use agentc_report::measure::Summary;
use statrs::distribution::{Binomial, ContinuousCDF, DiscreteCDF, Normal, StudentsT};

const TAIL: f64 = 0.025;

/// Each value has a weight, which is 1 unless it is a prediction.
#[derive(Clone, Default)]
pub(super) struct Tally {
    weight: f64,
    sum: f64,
    /// Of the deviations from the mean.
    squares: f64,
    /// Only for a median.
    values: Vec<(f64, f64)>,
}

impl Tally {
    pub fn one(aggregate: Aggregate, value: f64, weight: f64) -> Self {
        let values = Vec::from_iter((aggregate == Aggregate::Median).then_some((value, weight)));
        Self { weight, sum: value * weight, squares: 0.0, values }
    }

    /// By the formula of Chan, Golub and LeVeque (1979).
    pub fn add(&mut self, other: &Self) {
        if self.weight > 0.0 && other.weight > 0.0 {
            let gap = other.sum / other.weight - self.sum / self.weight;
            self.squares += gap * gap * self.weight * other.weight / (self.weight + other.weight);
        }
        (self.weight, self.sum, self.squares) =
            (self.weight + other.weight, self.sum + other.sum, self.squares + other.squares);
        self.values.extend(&other.values);
    }

    /// `is_share` says that the values are truth values.
    pub fn summary(&mut self, aggregate: Aggregate, is_share: bool) -> Summary {
        let (n, mean) = (self.weight.round() as u64, self.sum / self.weight);
        let (value, interval) = match aggregate {
            Aggregate::Sum | Aggregate::Count => (Some(self.sum), None),
            _ if self.weight == 0.0 => (None, None),
            Aggregate::Mean if is_share => (Some(mean), Some(wilson(mean, self.weight))),
            Aggregate::Mean => (Some(mean), self.student(mean)),
            Aggregate::Median => {
                self.values.sort_by(|a, b| a.0.total_cmp(&b.0));
                (self.median(), self.order_statistics())
            }
        };
        Summary { value, n, interval }
    }

    fn student(&self, mean: f64) -> Option<[f64; 2]> {
        let freedom = self.weight - 1.0;
        let half = StudentsT::new(0.0, 1.0, freedom).ok()?.inverse_cdf(1.0 - TAIL)
            * (self.squares / freedom / self.weight).sqrt();
        Some([mean - half, mean + half])
    }

    fn median(&self) -> Option<f64> {
        let from = |values: &mut dyn Iterator<Item = &(f64, f64)>| {
            let mut passed = 0.0;
            values
                .filter(|(_, weight)| {
                    passed += weight;
                    passed >= self.weight / 2.0
                })
                .map(|(value, _)| *value)
                .next()
        };
        Some(from(&mut self.values.iter())?.midpoint(from(&mut self.values.iter().rev())?))
    }

    /// There is none for fewer than six values.
    fn order_statistics(&self) -> Option<[f64; 2]> {
        let n = self.values.len();
        let binomial = Binomial::new(0.5, n as u64).ok()?;
        let rank = (binomial.cdf(0) < TAIL).then(|| binomial.inverse_cdf(TAIL) as usize)?;
        Some([self.values[rank - 1].0, self.values[n - rank].0])
    }
}

fn wilson(share: f64, n: f64) -> [f64; 2] {
    let z = Normal::standard().inverse_cdf(1.0 - TAIL);
    let half = z * (share * (1.0 - share) / n + z * z / (4.0 * n * n)).sqrt();
    let [lower, upper] =
        [-half, half].map(|half| (share + z * z / (2.0 * n) + half) / (1.0 + z * z / n));
    [lower.clamp(0.0, share), upper.clamp(share, 1.0)]
}
