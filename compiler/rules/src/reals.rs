//! Doubles, and how they meet the exact numbers.
//!
//! A double stands for the shortest decimal that names it, so a variable that was given `0.1` equals `0.1`.

use agentc_base::Span;
use num_bigint::BigInt;
use num_traits::{Signed, ToPrimitive};

use crate::{Real, VarId, show_number};

/// A param with decimal ends.
#[derive(Clone, Debug)]
pub struct Continuous {
    pub name: String,
    pub bounds: [f64; 2],
    /// The variable that the rules read, or else the value that `--set` gave it.
    pub open: Result<VarId, f64>,
    pub span: Span,
}

/// The functions whose values have the precision of a double.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Elementary {
    Exp,
    Ln,
    Sqrt,
    Logistic,
}

impl Elementary {
    /// Up to here, `exp` stays within the limit on the bits of a number.
    pub const LARGEST_EXPONENT: i64 = 40_000;

    pub fn name(self) -> &'static str {
        match self {
            Self::Exp => "exp",
            Self::Ln => "ln",
            Self::Sqrt => "sqrt",
            Self::Logistic => "logistic",
        }
    }

    pub fn of_double(self, x: f64) -> f64 {
        match self {
            Self::Exp => x.exp(),
            Self::Ln => x.ln(),
            Self::Sqrt => x.sqrt(),
            Self::Logistic => 1.0 / (1.0 + (-x).exp()),
        }
    }

    /// 0 where it is undefined. A value of `exp` may lie beyond the range of doubles.
    pub(crate) fn of(self, x: &Real) -> Real {
        let (double, largest) = (nearest_double(x), Self::LARGEST_EXPONENT as f64);
        match self {
            Self::Exp if double < -largest => Real::default(),
            Self::Exp if double.abs() > 700.0 => {
                let twos = double.min(largest) * std::f64::consts::LOG2_E;
                exactly(twos.fract().exp2()) * Real::from_integer(2.into()).pow(twos as i32)
            }
            Self::Ln | Self::Sqrt if x.is_positive() && !double.is_normal() => {
                let half = (x.numer().bits() as i32 - x.denom().bits() as i32) / 2;
                let scale = Real::from_integer(2.into()).pow(half);
                let near_one = nearest_double(&(x / &scale / &scale));
                match self {
                    Self::Ln => exactly(near_one.ln() + f64::from(half) * 4_f64.ln()),
                    _ => exactly(near_one.sqrt()) * scale,
                }
            }
            _ => exactly(self.of_double(double)),
        }
    }
}

/// The number that a double stands for; 0 unless it is finite.
pub fn exactly(double: f64) -> Real {
    parse_decimal(&format!("{double:e}")).unwrap_or_default()
}

/// `-12`, `0.25` or `2.5e-1`, with an exponent that a double could have.
pub fn parse_decimal(text: &str) -> Option<Real> {
    let (mantissa, exponent) = text.split_once('e').unwrap_or((text, "0"));
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits: BigInt = format!("{whole}{fraction}").parse().ok()?;
    let exponent: i32 = exponent.parse().ok().filter(|it| (-400..400).contains(it))?;
    let exponent = exponent - fraction.len() as i32;
    let scale = BigInt::from(10).pow(exponent.unsigned_abs());
    Some(if exponent < 0 { Real::new(digits, scale) } else { Real::from_integer(digits * scale) })
}

/// It is infinite if the number is too large.
pub fn nearest_double(number: &Real) -> f64 {
    let small = |part: &BigInt| part.to_i32().map(f64::from);
    match small(number.numer()).zip(small(number.denom())) {
        Some((above, below)) => above / below,
        None => number.to_f64().unwrap_or(f64::INFINITY),
    }
}

/// The shortest text that reads back as this double.
pub fn show_double(double: f64) -> String {
    let is_plain = double == 0.0 || (1e-5..1e16).contains(&double.abs());
    if is_plain { format!("{}", double + 0.0) } else { format!("{double:e}") }
}

/// As the language writes it, unless that takes too many digits to read.
pub fn show_roughly(number: &Real) -> String {
    match format!("{:.5e}", nearest_double(number)).parse::<f64>() {
        Ok(rounded) if number.denom().bits() > 40 && rounded.is_normal() => {
            format!("about {}", show_double(rounded))
        }
        _ => show_number(number),
    }
}
