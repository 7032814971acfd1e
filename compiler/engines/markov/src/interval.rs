//! A number known to lie between two fractions.

use std::ops::{Add, Mul, Neg, Sub};

use agentc_rules::Real;
use num_traits::{Signed, ToPrimitive, Zero};

/// Both ends are included. Arithmetic on it is exact.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Interval {
    pub lower: Real,
    pub upper: Real,
}

impl Interval {
    pub fn exactly(value: Real) -> Self {
        Self { lower: value.clone(), upper: value }
    }

    pub fn whole(value: i64) -> Self {
        Self::exactly(Real::from_integer(value.into()))
    }

    /// For finite ends.
    pub(crate) fn between(lower: f64, upper: f64) -> Self {
        let real = |end| Real::from_float(end).unwrap_or_else(Real::zero);
        Self { lower: real(lower), upper: real(upper) }
    }

    pub fn exact(&self) -> Option<&Real> {
        (self.lower == self.upper).then_some(&self.lower)
    }

    /// The doubles nearest to the ends that still enclose it.
    pub fn ends(&self) -> (f64, f64) {
        let (lower, upper) = (float(&self.lower), float(&self.upper));
        let above = Real::from_float(lower).is_none_or(|end| end > self.lower);
        let below = Real::from_float(upper).is_none_or(|end| end < self.upper);
        (if above { lower.next_down() } else { lower }, if below { upper.next_up() } else { upper })
    }

    /// Stands for infinity: it exceeds every sum, and less itself it is undecided.
    pub fn infinite() -> Self {
        let huge = Real::from_integer(2.into()).pow(4096);
        Self { upper: huge.pow(2), lower: huge }
    }

    pub fn is_infinite(&self) -> bool {
        self.exact().is_none() && self.lower.to_integer().bits() > 2048 && self.lower.is_positive()
    }

    /// Whether the ends are this close, relative to the value where that exceeds 1.
    pub fn is_within(&self, precision: f64) -> bool {
        let size = float(&self.lower).abs().min(float(&self.upper).abs());
        size.is_finite() && self.width() <= precision * size.max(1.0)
    }

    pub fn width(&self) -> f64 {
        float(&self.upper) - float(&self.lower)
    }

    /// The value to show: the double nearest to an exact one, and otherwise the shortest decimal
    /// that rounding the middle gives within the bounds.
    pub fn estimate(&self) -> f64 {
        let (lower, upper) = (float(&self.lower), float(&self.upper));
        let middle = lower / 2.0 + upper / 2.0;
        if lower == upper {
            return lower;
        }
        (5..16)
            .filter_map(|digits| format!("{middle:.digits$e}").parse().ok())
            .find(|rounded| (lower..=upper).contains(rounded))
            .unwrap_or(middle)
    }

    /// Widens it to doubles unless it is exact, so that a long sum keeps short fractions.
    pub fn shortened(self) -> Self {
        match self.exact().is_none().then(|| self.ends()) {
            Some((lower, upper)) if lower.is_finite() && upper.is_finite() => {
                Self::between(lower, upper)
            }
            _ => self,
        }
    }

    /// `None` where the bounds do not settle it. Infinity equals itself.
    pub fn at_least(&self, other: &Self) -> Option<bool> {
        if self.lower >= other.upper || self.is_infinite() && other.is_infinite() {
            Some(true)
        } else {
            (self.upper < other.lower).then_some(false)
        }
    }

    /// `None` if it may be zero.
    pub fn reciprocal(&self) -> Option<Self> {
        (self.lower.is_positive() || self.upper.is_negative())
            .then(|| Self { lower: self.upper.recip(), upper: self.lower.recip() })
    }

    pub fn least(&self, other: &Self) -> Self {
        Self {
            lower: (&self.lower).min(&other.lower).clone(),
            upper: (&self.upper).min(&other.upper).clone(),
        }
    }

    pub fn greatest(&self, other: &Self) -> Self {
        -&(-self).least(&-other)
    }

    /// The least interval that holds both.
    pub fn hull(&self, other: &Self) -> Self {
        Self { lower: self.least(other).lower, upper: self.greatest(other).upper }
    }
}

fn float(value: &Real) -> f64 {
    value.to_f64().unwrap_or(0.0)
}

impl Add for &Interval {
    type Output = Interval;
    fn add(self, other: Self) -> Interval {
        Interval { lower: &self.lower + &other.lower, upper: &self.upper + &other.upper }
    }
}

impl Sub for &Interval {
    type Output = Interval;
    fn sub(self, other: Self) -> Interval {
        Interval { lower: &self.lower - &other.upper, upper: &self.upper - &other.lower }
    }
}

impl Neg for &Interval {
    type Output = Interval;
    fn neg(self) -> Interval {
        Interval { lower: -&self.upper, upper: -&self.lower }
    }
}

impl Mul for &Interval {
    type Output = Interval;
    fn mul(self, other: Self) -> Interval {
        let (lower, upper) = (&self.lower * &other.lower, &self.upper * &other.upper);
        if !self.lower.is_negative() && !other.lower.is_negative() {
            return Interval { lower, upper };
        }
        [upper, &self.lower * &other.upper, &self.upper * &other.lower]
            .into_iter()
            .fold(Interval::exactly(lower), |all, corner| all.hull(&Interval::exactly(corner)))
    }
}
