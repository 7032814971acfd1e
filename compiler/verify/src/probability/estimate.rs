//! The value of an expression over probabilities of which only bounds are known.

use agentc_markov::Interval;
use agentc_rules::{
    Evaluate, Expr, ExprId, Exprs, Fault, LocalId, Memo, Unary, apply_binary, apply_unary,
};
use num_traits::{Signed, ToPrimitive};

pub struct Estimator<'a> {
    exprs: &'a Exprs,
    case: &'a [i64],
    terms: &'a [(LocalId, Interval)],
    /// A truth value that is not settled is the interval from 0 to 1. `None` has no bounds at all.
    memo: Memo<Option<Interval>>,
}

impl<'a> Estimator<'a> {
    pub fn new(exprs: &'a Exprs, case: &'a [i64], terms: &'a [(LocalId, Interval)]) -> Self {
        Self { exprs, case, terms, memo: Memo::eager() }
    }

    pub fn bounds(&mut self, id: ExprId) -> Option<Interval> {
        self.value(id)
    }

    pub fn truth(&mut self, id: ExprId) -> Option<bool> {
        self.settle(id).ok().map(|value| value != 0)
    }

    pub fn describe(&mut self, fault: &Fault) -> String {
        fault.describe(|offender| {
            self.value(offender).map_or("a value".to_owned(), |value| value.estimate().to_string())
        })
    }
}

impl<'a> Evaluate<'a, Option<Interval>> for Estimator<'a> {
    type Doubt = ();

    fn exprs(&self) -> &'a Exprs {
        self.exprs
    }

    fn memo(&mut self) -> &mut Memo<Option<Interval>> {
        &mut self.memo
    }

    fn whole(value: i64) -> Option<Interval> {
        Some(Interval::whole(value))
    }

    fn settle(&mut self, id: ExprId) -> Result<i64, ()> {
        self.value(id).and_then(|value| value.exact()?.to_integer().to_i64()).ok_or(())
    }

    fn in_doubt(&mut self, id: ExprId, (): ()) -> Option<Interval> {
        match self.exprs[id] {
            Expr::If(_, a, b) => Some(self.value(a)?.hull(&self.value(b)?)),
            Expr::Select(..) => None,
            _ => Some(truth(None)),
        }
    }

    fn operate(&mut self, _: ExprId, node: &'a Expr) -> Option<Interval> {
        let mut both = |a: &ExprId, b: &ExprId| self.value(*a).zip(self.value(*b));
        Some(match node {
            Expr::Real(value) => Interval::exactly((**value).clone()),
            Expr::Var(var) | Expr::Before(var) => Interval::whole(*self.case.get(var.index())?),
            Expr::Local(local) => self.terms.iter().find(|term| term.0 == *local)?.1.clone(),
            Expr::Equal(a, b) => {
                truth(both(a, b).and_then(|(a, b)| match (a.at_least(&b), b.at_least(&a)) {
                    (Some(false), _) | (_, Some(false)) => Some(false),
                    (one, other) => one.and(other),
                }))
            }
            Expr::Less(a, b) => truth(both(a, b).and_then(|(a, b)| a.at_least(&b)).map(|x| !x)),
            Expr::Sum(all) => {
                all.iter().try_fold(Interval::whole(0), |sum, &a| Some(&sum + &self.value(a)?))?
            }
            Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b) => both(a, b).and_then(|(a, b)| binary(node, &a, &b))?,
            Expr::Unary(operator, a) => unary(*operator, &self.value(*a)?),
            _ => return None,
        })
    }
}

fn truth(holds: Option<bool>) -> Interval {
    let either = || Interval::whole(0).hull(&Interval::whole(1));
    holds.map_or_else(either, |holds| Interval::whole(holds.into()))
}

fn binary(node: &Expr, a: &Interval, b: &Interval) -> Option<Interval> {
    if let Some((a, b)) = a.exact().zip(b.exact()) {
        return Some(Interval::exactly(apply_binary(node, a, b)));
    }
    // Enough wherever the operator is monotonic in each operand.
    let corners = |node: &Expr| {
        let pairs = [&a.lower, &a.upper].map(|a| [&b.lower, &b.upper].map(|b| (a, b)));
        let values = pairs.into_iter().flatten().map(|(a, b)| apply_binary(node, a, b));
        values.map(Interval::exactly).reduce(|all, value| all.hull(&value))
    };
    match node {
        Expr::Divide(..) | Expr::Div(..) => b.reciprocal().and_then(|_| corners(node)),
        Expr::Mod(x, y) => Some(a - &(&binary(&Expr::Div(*x, *y), a, b)? * b)),
        // A power that cannot be held is 0, and a fractional one is rounded to a double.
        Expr::Pow(..) => {
            let rounding = Interval::exactly(agentc_rules::Real::from_float(4.0 * f64::EPSILON)?);
            let slack = &Interval::whole(1) + &rounding.hull(&-&rounding);
            let power = corners(node).filter(|_| a.lower.is_positive())?;
            power.lower.is_positive().then(|| &power * &slack)
        }
        _ => corners(node),
    }
}

fn unary(operator: Unary, a: &Interval) -> Interval {
    let at = |end| Interval::exactly(apply_unary(operator, end));
    let ends = at(&a.lower).hull(&at(&a.upper));
    let turns = operator == Unary::Abs && a.reciprocal().is_none();
    if turns { ends.hull(&Interval::whole(0)) } else { ends }
}
