//! The value of an expression over probabilities of which only bounds are known.

use agentc_markov::Interval;
use agentc_rules::{Expr, ExprId, Exprs, Fault, LocalId, Unary, apply_binary, apply_unary};
use num_traits::{Signed, Zero};
use rustc_hash::FxHashMap;

pub struct Estimator<'a> {
    exprs: &'a Exprs,
    case: &'a [i64],
    terms: &'a [(LocalId, Interval)],
    /// A truth value that is not settled is the interval from 0 to 1. `None` has no bounds at all.
    known: FxHashMap<ExprId, Option<Interval>>,
}

impl<'a> Estimator<'a> {
    pub fn new(exprs: &'a Exprs, case: &'a [i64], terms: &'a [(LocalId, Interval)]) -> Self {
        Self { exprs, case, terms, known: FxHashMap::default() }
    }

    pub fn value(&mut self, root: ExprId) -> Option<Interval> {
        for id in self.exprs.closure([root]) {
            let value = self.compute(id);
            self.known.insert(id, value);
        }
        self.get(root).cloned()
    }

    pub fn truth(&mut self, id: ExprId) -> Option<bool> {
        self.value(id)?;
        self.holds(id)
    }

    pub fn describe(&mut self, fault: &Fault) -> String {
        fault.describe(|offender| {
            self.value(offender).map_or("a value".to_owned(), |value| value.estimate().to_string())
        })
    }

    fn get(&self, id: ExprId) -> Option<&Interval> {
        self.known.get(&id)?.as_ref()
    }

    fn holds(&self, id: ExprId) -> Option<bool> {
        self.get(id)?.exact().map(|value| !value.is_zero())
    }

    fn compute(&self, id: ExprId) -> Option<Interval> {
        let both = |a: &ExprId, b: &ExprId| self.get(*a).zip(self.get(*b));
        Some(match &self.exprs[id] {
            Expr::Bool(value) => Interval::whole((*value).into()),
            Expr::Int(value) => Interval::whole(*value),
            Expr::Real(value) => Interval::exactly((**value).clone()),
            Expr::Var(var) | Expr::Before(var) => Interval::whole(*self.case.get(var.index())?),
            Expr::Local(local) => self.terms.iter().find(|term| term.0 == *local)?.1.clone(),
            Expr::Not(a) => truth(self.holds(*a).map(|holds| !holds)),
            node @ (Expr::And(all) | Expr::Or(all)) => {
                let decisive = matches!(node, Expr::Or(_));
                let any = |wanted| all.iter().any(|&a| self.holds(a) == wanted);
                truth(if any(Some(decisive)) {
                    Some(decisive)
                } else {
                    (!any(None)).then_some(!decisive)
                })
            }
            Expr::Equal(a, b) => {
                truth(both(a, b).and_then(|(a, b)| match (a.at_least(b), b.at_least(a)) {
                    (Some(false), _) | (_, Some(false)) => Some(false),
                    (one, other) => one.and(other),
                }))
            }
            Expr::Less(a, b) => truth(both(a, b).and_then(|(a, b)| a.at_least(b)).map(|x| !x)),
            Expr::If(condition, a, b) => match self.holds(*condition) {
                Some(holds) => self.get(if holds { *a } else { *b })?.clone(),
                None => both(a, b).map(|(a, b)| a.hull(b))?,
            },
            Expr::Select(position, entries) => {
                let at = usize::try_from(self.get(*position)?.exact()?.to_integer()).ok();
                self.get(*at.and_then(|at| entries.get(at)).or(entries.first())?)?.clone()
            }
            Expr::Sum(all) => {
                all.iter().try_fold(Interval::whole(0), |sum, &a| Some(&sum + self.get(a)?))?
            }
            node @ (Expr::Multiply(a, b)
            | Expr::Divide(a, b)
            | Expr::Div(a, b)
            | Expr::Mod(a, b)
            | Expr::Min(a, b)
            | Expr::Max(a, b)
            | Expr::Pow(a, b)) => both(a, b).and_then(|(a, b)| binary(node, a, b))?,
            Expr::Unary(operator, a) => unary(*operator, self.get(*a)?),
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
