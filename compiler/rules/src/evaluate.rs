//! The value of an expression in one state. This defines what each operator means.

use num_traits::{One, Signed, ToPrimitive, Zero};

use crate::{Expr, ExprId, Exprs, Fault, Real, Sort, Unary};

/// Operands are shared, and a tree walk would visit them again for each use, so the costly ones are
/// remembered once a single evaluation has taken this many steps.
const STEPS_WITHOUT_MEMORY: u32 = 4096;

pub struct Evaluator<'a> {
    exprs: &'a Exprs,
    now: &'a [i64],
    before: &'a [i64],
    locals: &'a [Number],
    steps: u32,
    known: rustc_hash::FxHashMap<ExprId, Number>,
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
        Self { exprs, now, before, locals: &[], steps: 0, known: Default::default() }
    }

    pub fn with_locals(self, locals: &'a [Number]) -> Self {
        Self { locals, ..self }
    }

    pub fn holds(&mut self, id: ExprId) -> bool {
        self.int(id) != 0
    }

    /// The fault's message, with the offending value.
    pub fn describe(&mut self, fault: &Fault) -> String {
        fault.describe(|offender| show_number(&self.real(offender)))
    }

    /// The value of an expression whose sort is not `Real`.
    pub fn int(&mut self, id: ExprId) -> i64 {
        self.steps = self.steps.saturating_add(1);
        if self.steps < STEPS_WITHOUT_MEMORY {
            return self.compute_int(id);
        }
        if let Some(Number::Int(value)) = self.known.get(&id) {
            return *value;
        }
        let value = self.compute_int(id);
        self.known.insert(id, Number::Int(value));
        value
    }

    pub fn real(&mut self, id: ExprId) -> Real {
        if self.exprs.sort(id) != Sort::Real {
            return Real::from_integer(self.int(id).into());
        }
        if let Some(Number::Real(value)) = self.known.get(&id) {
            return (**value).clone();
        }
        let value = self.compute_real(id);
        self.steps = self.steps.saturating_add(1);
        if self.steps >= STEPS_WITHOUT_MEMORY {
            self.known.insert(id, Number::Real(Box::new(value.clone())));
        }
        value
    }

    pub fn number(&mut self, id: ExprId) -> Number {
        match self.exprs.sort(id) {
            Sort::Real => Number::Real(Box::new(self.real(id))),
            Sort::Bool | Sort::Int { .. } => Number::Int(self.int(id)),
        }
    }

    fn compute_int(&mut self, id: ExprId) -> i64 {
        let exprs = self.exprs;
        let exact =
            |a: &ExprId, b: &ExprId| exprs.sort(*a) == Sort::Real || exprs.sort(*b) == Sort::Real;
        let whole = |value: Real| value.to_integer().to_i64().unwrap_or(0);
        match &exprs[id] {
            Expr::Bool(value) => (*value).into(),
            Expr::Int(value) => *value,
            Expr::Var(var) => self.now[var.index()],
            Expr::Before(var) => self.before[var.index()],
            Expr::Local(local) => match self.locals.get(local.index()) {
                Some(Number::Int(value)) => *value,
                Some(Number::Real(_)) | None => exprs.sort(id).bounds().map_or(0, |(min, _)| min),
            },
            Expr::Not(a) => (!self.holds(*a)).into(),
            Expr::And(all) => all.iter().all(|&a| self.holds(a)).into(),
            Expr::Or(all) => all.iter().any(|&a| self.holds(a)).into(),
            Expr::Equal(a, b) if exact(a, b) => (self.real(*a) == self.real(*b)).into(),
            Expr::Equal(a, b) => (self.int(*a) == self.int(*b)).into(),
            Expr::Less(a, b) if exact(a, b) => (self.real(*a) < self.real(*b)).into(),
            Expr::Less(a, b) => (self.int(*a) < self.int(*b)).into(),
            Expr::If(condition, a, b) => {
                let chosen = if self.holds(*condition) { a } else { b };
                self.int(*chosen)
            }
            Expr::Select(position, entries) => {
                let chosen = self.selected(*position, entries);
                self.int(chosen)
            }
            // Only the total is known to fit.
            Expr::Sum(all) => all.iter().fold(0, |total: i64, &a| total.wrapping_add(self.int(a))),
            Expr::Multiply(a, b) => self.int(*a).wrapping_mul(self.int(*b)),
            Expr::Div(a, b) => self.int(*a).checked_div_euclid(self.int(*b)).unwrap_or(0),
            Expr::Mod(a, b) if exact(a, b) => whole(self.compute_real(id)),
            Expr::Mod(a, b) => self.int(*a).checked_rem_euclid(self.int(*b)).unwrap_or(0),
            Expr::Min(a, b) => self.int(*a).min(self.int(*b)),
            Expr::Max(a, b) => self.int(*a).max(self.int(*b)),
            Expr::Unary(_, a) if exact(a, a) => whole(self.compute_real(id)),
            Expr::Unary(Unary::Negate, a) => -self.int(*a),
            Expr::Unary(Unary::Abs, a) => self.int(*a).abs(),
            Expr::Unary(Unary::Floor | Unary::Ceil | Unary::Round, a) => self.int(*a),
            Expr::Unary(Unary::Clamp { min, max }, a) => self.int(*a).clamp(*min, *max),
            Expr::Real(_) | Expr::Divide(..) | Expr::Pow(..) => whole(self.compute_real(id)),
        }
    }

    fn compute_real(&mut self, id: ExprId) -> Real {
        match &self.exprs[id] {
            Expr::Real(value) => (**value).clone(),
            Expr::Local(local) => match self.locals.get(local.index()) {
                Some(Number::Real(value)) => (**value).clone(),
                Some(Number::Int(value)) => Real::from_integer((*value).into()),
                None => Real::zero(),
            },
            Expr::If(condition, a, b) => {
                let chosen = if self.holds(*condition) { a } else { b };
                self.real(*chosen)
            }
            Expr::Select(position, entries) => {
                let chosen = self.selected(*position, entries);
                self.real(chosen)
            }
            Expr::Sum(all) => all.iter().map(|&a| self.real(a)).sum(),
            node @ (Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b)) => apply_binary(node, &self.real(*a), &self.real(*b)),
            Expr::Unary(operator, a) => apply_unary(*operator, &self.real(*a)),
            Expr::Bool(_)
            | Expr::Int(_)
            | Expr::Var(_)
            | Expr::Before(_)
            | Expr::Not(_)
            | Expr::And(_)
            | Expr::Or(_)
            | Expr::Equal(..)
            | Expr::Less(..) => Real::from_integer(self.compute_int(id).into()),
        }
    }

    fn selected(&mut self, position: ExprId, entries: &[ExprId]) -> ExprId {
        let at = usize::try_from(self.int(position)).ok();
        *at.and_then(|at| entries.get(at)).unwrap_or(&entries[0])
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
