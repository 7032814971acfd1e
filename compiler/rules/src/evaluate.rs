//! The value of an expression in one state. This defines what each operator means.

use std::convert::Infallible;

use num_traits::{One, Signed, ToPrimitive, Zero};
use rustc_hash::FxHashMap;

use crate::{
    Domain, Evaluate, Expr, ExprId, Exprs, Fault, Memo, Real, Sort, Unary, VarId, exactly,
    nearest_double, show_roughly,
};

pub struct Evaluator<'a> {
    exprs: &'a Exprs,
    now: &'a [i64],
    before: &'a [i64],
    locals: &'a [Number],
    /// Gives the variables that `now` lacks.
    read: Option<&'a dyn Fn(VarId) -> Number>,
    ints: Memo<i64>,
    reals: Memo<Real>,
}

/// The value of a local.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Number {
    Int(i64),
    Real(Box<Real>),
}

impl<'a> Evaluator<'a> {
    /// For expressions over one tick.
    pub fn new(exprs: &'a Exprs, state: &'a [i64]) -> Self {
        Self::after(exprs, state, state)
    }

    /// For expressions that also read `Before`.
    pub fn after(exprs: &'a Exprs, now: &'a [i64], before: &'a [i64]) -> Self {
        Self {
            exprs,
            now,
            before,
            locals: &[],
            read: None,
            ints: Memo::default(),
            reals: Memo::default(),
        }
    }

    pub fn with_locals(self, locals: &'a [Number]) -> Self {
        Self { locals, ..self }
    }

    /// For a few variables among many, which may hold fractions. Such expressions are costly, so
    /// every value is remembered.
    pub fn sparse(exprs: &'a Exprs, read: &'a dyn Fn(VarId) -> Number) -> Self {
        Self {
            read: Some(read),
            ints: Memo::eager(),
            reals: Memo::eager(),
            ..Self::new(exprs, &[])
        }
    }

    /// For expressions in which these parts, which cover every variable, have these values.
    pub fn supposing(exprs: &'a Exprs, parts: FxHashMap<ExprId, i64>) -> Self {
        Self { ints: Memo::knowing(parts), ..Self::sparse(exprs, &|_| Number::Int(0)) }
    }

    pub fn holds(&mut self, id: ExprId) -> bool {
        self.int(id) != 0
    }

    /// The fault's message, with the offending value.
    pub fn describe(&mut self, fault: &Fault) -> String {
        fault.describe(|offender| show_roughly(&self.real(offender)))
    }

    /// What a variable of this domain holds for the expression's value.
    pub fn stored(&mut self, domain: &Domain, id: ExprId) -> i64 {
        if domain.is_real() {
            (nearest_double(&self.real(id)) + 0.0).to_bits().cast_signed()
        } else {
            self.int(id)
        }
    }

    /// The value of an expression whose sort is not `Real`, or what a variable holds.
    #[inline]
    pub fn int(&mut self, id: ExprId) -> i64 {
        let leaf = |node: &Expr| match *node {
            Expr::Int(value) => Some(value),
            Expr::Bool(value) => Some(value.into()),
            Expr::Var(var) if self.read.is_none() => Some(self.now[var.index()]),
            _ => None,
        };
        // Most expressions are a leaf or a test of one, which is not worth remembering.
        let evident = match &self.exprs[id] {
            Expr::Equal(a, b)
                if self.exprs.sort(*a) != Sort::Real && self.exprs.sort(*b) != Sort::Real =>
            {
                leaf(&self.exprs[*a]).and_then(|a| Some((a == leaf(&self.exprs[*b])?).into()))
            }
            node => leaf(node),
        };
        evident.unwrap_or_else(|| self.value(id))
    }

    pub fn real(&mut self, id: ExprId) -> Real {
        match self.exprs.sort(id) {
            Sort::Real => self.value(id),
            Sort::Bool | Sort::Int { .. } => Real::from_integer(self.int(id).into()),
        }
    }

    pub fn number(&mut self, id: ExprId) -> Number {
        match self.exprs.sort(id) {
            Sort::Real => Number::Real(Box::new(self.real(id))),
            Sort::Bool | Sort::Int { .. } => Number::Int(self.int(id)),
        }
    }
}

impl<'a> Evaluate<'a, i64> for Evaluator<'a> {
    type Doubt = Infallible;

    fn exprs(&self) -> &'a Exprs {
        self.exprs
    }

    fn memo(&mut self) -> &mut Memo<i64> {
        &mut self.ints
    }

    fn settle(&mut self, id: ExprId) -> Result<i64, Infallible> {
        Ok(self.int(id))
    }

    fn in_doubt(&mut self, _: ExprId, doubt: Infallible) -> i64 {
        match doubt {}
    }

    fn whole(value: i64) -> i64 {
        value
    }

    #[inline]
    fn operate(&mut self, id: ExprId, node: &'a Expr) -> i64 {
        let exprs = self.exprs;
        let exact =
            |a: &ExprId, b: &ExprId| exprs.sort(*a) == Sort::Real || exprs.sort(*b) == Sort::Real;
        let whole = |value: Real| value.to_integer().to_i64().unwrap_or(0);
        match node {
            Expr::Var(var) => match (self.now.get(var.index()), self.read) {
                (None, Some(read)) => match read(*var) {
                    Number::Int(value) => value,
                    Number::Real(value) => whole(*value),
                },
                _ => self.now[var.index()],
            },
            Expr::Before(var) => self.before[var.index()],
            Expr::Local(local) => match self.locals.get(local.index()) {
                Some(Number::Int(value)) => *value,
                Some(Number::Real(_)) | None => exprs.sort(id).bounds().map_or(0, |(min, _)| min),
            },
            Expr::Equal(a, b) if exact(a, b) => (self.real(*a) == self.real(*b)).into(),
            Expr::Equal(a, b) => (self.int(*a) == self.int(*b)).into(),
            Expr::Less(a, b) if exact(a, b) => (self.real(*a) < self.real(*b)).into(),
            Expr::Less(a, b) => (self.int(*a) < self.int(*b)).into(),
            // Only the total is known to fit.
            Expr::Sum(all) => all.iter().fold(0, |total: i64, &a| total.wrapping_add(self.int(a))),
            Expr::Multiply(a, b) => self.int(*a).wrapping_mul(self.int(*b)),
            Expr::Div(a, b) => self.int(*a).checked_div_euclid(self.int(*b)).unwrap_or(0),
            Expr::Mod(a, b) if exact(a, b) => whole(self.operate(id, node)),
            Expr::Mod(a, b) => self.int(*a).checked_rem_euclid(self.int(*b)).unwrap_or(0),
            Expr::Min(a, b) => self.int(*a).min(self.int(*b)),
            Expr::Max(a, b) => self.int(*a).max(self.int(*b)),
            Expr::Unary(_, a) if exact(a, a) => whole(self.operate(id, node)),
            Expr::Unary(Unary::Negate, a) => -self.int(*a),
            Expr::Unary(Unary::Abs, a) => self.int(*a).abs(),
            Expr::Unary(Unary::Floor | Unary::Ceil | Unary::Round, a) => self.int(*a),
            Expr::Unary(Unary::Clamp { min, max }, a) => self.int(*a).clamp(*min, *max),
            _ => whole(self.operate(id, node)),
        }
    }
}

impl<'a> Evaluate<'a, Real> for Evaluator<'a> {
    type Doubt = Infallible;

    fn exprs(&self) -> &'a Exprs {
        self.exprs
    }

    fn memo(&mut self) -> &mut Memo<Real> {
        &mut self.reals
    }

    fn settle(&mut self, id: ExprId) -> Result<i64, Infallible> {
        Ok(self.int(id))
    }

    fn in_doubt(&mut self, _: ExprId, doubt: Infallible) -> Real {
        match doubt {}
    }

    fn whole(value: i64) -> Real {
        Real::from_integer(value.into())
    }

    fn operate(&mut self, id: ExprId, node: &'a Expr) -> Real {
        match node {
            Expr::Real(value) => (**value).clone(),
            Expr::Local(local) => match self.locals.get(local.index()) {
                Some(Number::Real(value)) => (**value).clone(),
                Some(Number::Int(_)) | None => Real::from_integer(self.int(id).into()),
            },
            Expr::Var(var) => match self.read.map(|read| read(*var)) {
                Some(Number::Real(value)) => *value,
                None if self.exprs.sort(id) == Sort::Real => {
                    exactly(f64::from_bits(self.now[var.index()].cast_unsigned()))
                }
                Some(Number::Int(_)) | None => Real::from_integer(self.int(id).into()),
            },
            Expr::Before(var) if self.exprs.sort(id) == Sort::Real => {
                exactly(f64::from_bits(self.before[var.index()].cast_unsigned()))
            }
            Expr::Sum(all) => all.iter().map(|&a| self.real(a)).sum(),
            Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b) => apply_binary(node, &self.real(*a), &self.real(*b)),
            Expr::Unary(operator, a) => apply_unary(*operator, &self.real(*a)),
            _ => Real::from_integer(self.int(id).into()),
        }
    }
}

/// The exact value of a `Multiply`, `Divide`, `Div`, `Mod`, `Min`, `Max` or `Pow` node for these operands.
pub fn apply_binary(node: &Expr, a: &Real, b: &Real) -> Real {
    let quotient = || if b.is_negative() { (a / b).ceil() } else { (a / b).floor() };
    match node {
        Expr::Divide(..) | Expr::Div(..) | Expr::Mod(..) if b.is_zero() => Real::zero(),
        Expr::Divide(..) => a / b,
        Expr::Div(..) => quotient(),
        Expr::Mod(..) => a - quotient() * b,
        Expr::Min(..) => a.min(b).clone(),
        Expr::Max(..) => a.max(b).clone(),
        Expr::Pow(..) => power(a, b).unwrap_or_else(Real::zero),
        _ => a * b,
    }
}

pub fn apply_unary(operator: Unary, a: &Real) -> Real {
    match operator {
        Unary::Negate => -a,
        Unary::Abs => a.abs(),
        Unary::Floor => a.floor(),
        Unary::Ceil => a.ceil(),
        Unary::Round => a.round(),
        Unary::Elementary(function) => function.of(a),
        Unary::Clamp { min, max } => {
            a.clone().clamp(Real::from_integer(min.into()), Real::from_integer(max.into()))
        }
    }
}

/// The most bits that a number may have. Without a limit, a few nested powers would fill any memory.
pub const NUMBER_BITS: u64 = 1 << 16;

/// `None` where the power is not a real number, or is too large. It is rounded to a double, which
/// may be 0, if the exponent is a fraction or the exact value has too many digits.
fn power(base: &Real, exponent: &Real) -> Option<Real> {
    if base.is_zero() {
        return exponent.is_zero().then(Real::one);
    }
    if !exponent.is_integer() {
        return match base.to_f64().filter(|base| base.is_normal()) {
            Some(base) => Real::from_float(base.powf(exponent.to_f64()?)),
            None => rounded_power(base, exponent).filter(|_| base.is_positive()),
        };
    }
    let bits = base.numer().bits().max(base.denom().bits()) - 1;
    let fits = |whole: &i32| bits.saturating_mul(whole.unsigned_abs().into()) <= NUMBER_BITS;
    if let Some(whole) = exponent.numer().to_i32().filter(fits) {
        return Some(base.pow(whole));
    }
    let size = rounded_power(base, exponent)?;
    Some(if base.is_negative() && exponent.numer().bit(0) { -size } else { size })
}

/// A power of the base's absolute value, by way of its logarithm, since the base itself may be too
/// large, too small or too near to 1 for a double.
fn rounded_power(base: &Real, exponent: &Real) -> Option<Real> {
    let base = base.abs();
    let shift = i32::try_from(base.numer().bits() as i64 - base.denom().bits() as i64).ok()?;
    let logarithm = if shift.abs() <= 1 {
        (base - Real::one()).to_f64()?.ln_1p() * std::f64::consts::LOG2_E
    } else {
        (base / Real::from_integer(2.into()).pow(shift)).to_f64()?.log2() + f64::from(shift)
    };
    Real::from_float((Real::from_float(logarithm)? * exponent).to_f64()?.exp2())
}

impl Exprs {
    /// Whether a `Pow` node has a value. One that has none gives 0, and so does one that underflows.
    pub fn power_is_defined(&mut self, base: ExprId, exponent: ExprId) -> ExprId {
        let (zero, one) = (self.int(0), self.int(1));
        let power = self.binary(Expr::Pow, base, exponent);
        let (size, floor) = (self.unary(Unary::Abs, base), self.unary(Unary::Floor, exponent));
        let (is_small, rises) = (self.less(size, one), self.less(zero, exponent));
        let falls = self.not(rises);
        let shrinks = self.if_else(is_small, rises, falls);
        let is_real = [self.less(zero, base), self.equal(floor, exponent)];
        let is_real = self.or(is_real);
        let (may_underflow, vanishes) = (self.and([is_real, shrinks]), self.equal(power, zero));
        let stands = self.implies(vanishes, may_underflow);
        let (base_is_zero, not_negative) = (self.equal(base, zero), self.at_most(zero, exponent));
        self.if_else(base_is_zero, not_negative, stands)
    }
}

/// A number as the language writes it: a decimal if it has a short one, and otherwise a fraction.
pub fn show_number(value: &Real) -> String {
    let ten = Real::from_integer(10.into());
    let mut scaled = value.abs();
    for places in 0..=20 {
        if scaled.is_integer() {
            let digits =
                format!("{:0>width$}", scaled.to_integer().to_string(), width = places + 1);
            let (whole, fraction) = digits.split_at(digits.len() - places);
            let sign = if value.is_negative() { "-" } else { "" };
            return format!("{sign}{whole}{}{fraction}", if places == 0 { "" } else { "." });
        }
        scaled *= &ten;
    }
    format!("{} / {}", value.numer(), value.denom())
}
