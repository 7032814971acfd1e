//! The operators on doubles, and their derivatives.

use agentc_rules::Elementary;

/// Those of one operand ignore the second. As in the rules, what is undefined gives 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Operator {
    Input,
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Pow,
    Less,
    Equal,
    Abs,
    Floor,
    Round,
    Elementary(Elementary),
    /// The second where the first is true, and otherwise 0, even if the second is not a number.
    Mask,
    /// The logarithm of a probability, which may be 0.
    Log,
    /// The same of a truth value.
    Gate,
    /// The sum of two probabilities that are given by their logarithms.
    AddLogs,
}

/// Doubles that differ only by rounding are equal, as the exact numbers that they stand for are.
pub fn are_close(a: f64, b: f64, tolerance: f64) -> bool {
    a == b || (a - b).abs() <= tolerance * a.abs().min(b.abs())
}

const ROUNDING: f64 = 1e-14;

impl Operator {
    #[inline(always)]
    pub fn of(self, a: f64, b: f64) -> f64 {
        match self {
            Self::Input => a,
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide if b == 0.0 => 0.0,
            Self::Divide => a / b,
            Self::Min | Self::Max if a.is_nan() || b.is_nan() => f64::NAN,
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Pow => Some(a.powf(b)).filter(|power| power.is_finite()).unwrap_or(0.0),
            Self::Less => f64::from(a < b && !are_close(a, b, ROUNDING)),
            Self::Equal => f64::from(are_close(a, b, ROUNDING)),
            Self::Abs => a.abs(),
            Self::Floor if are_close(a, a.round(), ROUNDING) => a.round(),
            Self::Floor => a.floor(),
            Self::Round => a.round(),
            Self::Elementary(Elementary::Exp) if a == 0.0 => 1.0,
            Self::Elementary(Elementary::Ln | Elementary::Sqrt) if a <= 0.0 => 0.0,
            Self::Elementary(function) => function.of_double(a),
            Self::Mask if a == 0.0 => 0.0,
            Self::Mask => b,
            Self::Log | Self::Gate if a <= 0.0 => f64::NEG_INFINITY,
            Self::Log | Self::Gate => a.ln(),
            Self::AddLogs if a == f64::NEG_INFINITY => b,
            Self::AddLogs => a.max(b) + (-(a - b).abs()).exp().ln_1p(),
        }
    }

    /// The derivatives by each operand, given the result.
    #[inline(always)]
    pub(crate) fn slopes(self, a: f64, b: f64, result: f64) -> [f64; 2] {
        let finite = |slope: f64| if slope.is_finite() { slope } else { 0.0 };
        match self {
            Self::Add => [1.0, 1.0],
            Self::Subtract => [1.0, -1.0],
            Self::Multiply => [b, a],
            Self::Divide => [1.0 / b, -result / b].map(finite),
            Self::Min | Self::Max => [f64::from(result == a), f64::from(result != a)],
            Self::Pow => [b * a.powf(b - 1.0), result * a.ln()].map(finite),
            Self::Abs => [a.signum(), 0.0],
            Self::Elementary(Elementary::Exp) => [finite(result), 0.0],
            Self::Elementary(Elementary::Ln) | Self::Log => [finite(1.0 / a), 0.0],
            Self::Elementary(Elementary::Sqrt) => [finite(0.5 / result), 0.0],
            Self::Elementary(Elementary::Logistic) => [result * (1.0 - result), 0.0],
            Self::Mask => [0.0, f64::from(a != 0.0)],
            Self::AddLogs => [a, b].map(|part| finite((part - result).exp())),
            Self::Input | Self::Less | Self::Equal | Self::Floor | Self::Round | Self::Gate => {
                [0.0; 2]
            }
        }
    }

    /// Whether its result leaps where its operands move a little.
    pub(crate) fn leaps(self) -> bool {
        matches!(self, Self::Less | Self::Equal | Self::Floor | Self::Round)
    }
}
