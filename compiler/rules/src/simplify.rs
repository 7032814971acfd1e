//! Constructors of expressions, which fold constants and work out each result's sort.

use num_traits::{One, Signed, ToPrimitive, Zero};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::evaluate::{apply_binary, apply_unary};
use crate::{
    Elementary, Expr, ExprId, Exprs, LocalId, Real, Sort, Unary, VarId, exactly, fraction,
};

type Bounds = Option<(i128, i128)>;

fn sort_within(bounds: Bounds) -> Sort {
    let largest = i128::from(Sort::LARGEST);
    match bounds {
        Some((min, max)) if min >= -largest && max <= largest => {
            Sort::Int { min: min as i64, max: max as i64 }
        }
        _ => Sort::Real,
    }
}

fn hull(values: impl IntoIterator<Item = i128>) -> Bounds {
    values.into_iter().map(|value| (value, value)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
}

impl Exprs {
    pub fn truth(&self, value: bool) -> ExprId {
        if value { ExprId::TRUE } else { ExprId::FALSE }
    }

    pub fn int(&mut self, value: i64) -> ExprId {
        match sort_within(Some((value.into(), value.into()))) {
            Sort::Real => {
                self.intern(Expr::Real(Box::new(Real::from_integer(value.into()))), Sort::Real)
            }
            sort => self.intern(Expr::Int(value), sort),
        }
    }

    /// A whole number of modest size becomes an `Int`.
    pub fn number(&mut self, value: Real) -> ExprId {
        match value.is_integer().then(|| value.numer().to_i64()).flatten() {
            Some(whole) => self.int(whole),
            None => self.intern(Expr::Real(Box::new(value)), Sort::Real),
        }
    }

    /// The constant for what a variable of this sort holds.
    pub fn value(&mut self, value: i64, sort: Sort) -> ExprId {
        match sort {
            Sort::Bool => self.truth(value != 0),
            Sort::Int { .. } => self.int(value),
            Sort::Real => self.number(exactly(f64::from_bits(value.cast_unsigned()))),
        }
    }

    /// What a slot of this sort holds before it is written.
    pub fn least(&mut self, sort: Sort) -> ExprId {
        self.value(sort.bounds().map_or(0, |(min, _)| min), sort)
    }

    pub fn var(&mut self, var: VarId, sort: Sort) -> ExprId {
        self.intern(Expr::Var(var), sort)
    }

    pub fn before(&mut self, var: VarId, sort: Sort) -> ExprId {
        self.intern(Expr::Before(var), sort)
    }

    pub fn local(&mut self, local: LocalId, sort: Sort) -> ExprId {
        self.intern(Expr::Local(local), sort)
    }

    #[inline]
    pub fn as_int(&self, id: ExprId) -> Option<i64> {
        match self[id] {
            Expr::Bool(value) => Some(value.into()),
            Expr::Int(value) => Some(value),
            _ => None,
        }
    }

    pub fn as_number(&self, id: ExprId) -> Option<Real> {
        match &self[id] {
            Expr::Real(value) => Some((**value).clone()),
            _ => self.as_int(id).map(|value| Real::from_integer(value.into())),
        }
    }

    #[inline]
    pub fn is_constant(&self, id: ExprId) -> bool {
        matches!(self[id], Expr::Bool(_) | Expr::Int(_) | Expr::Real(_))
    }

    fn bounds(&self, id: ExprId) -> Bounds {
        self.sort(id).bounds().map(|(min, max)| (min.into(), max.into()))
    }

    pub fn not(&mut self, a: ExprId) -> ExprId {
        match self[a] {
            Expr::Bool(value) => self.truth(!value),
            Expr::Not(inner) => inner,
            _ => self.intern(Expr::Not(a), Sort::Bool),
        }
    }

    /// Nested conjunctions are not flattened, so that a part keeps the id that it is known by.
    pub fn and(&mut self, all: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(all, ExprId::TRUE, ExprId::FALSE, Expr::And)
    }

    pub fn or(&mut self, all: impl IntoIterator<Item = ExprId>) -> ExprId {
        self.junction(all, ExprId::FALSE, ExprId::TRUE, Expr::Or)
    }

    pub fn implies(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let not_a = self.not(a);
        self.or([not_a, b])
    }

    fn junction(
        &mut self,
        all: impl IntoIterator<Item = ExprId>,
        neutral: ExprId,
        decisive: ExprId,
        node: fn(Box<[ExprId]>) -> Expr,
    ) -> ExprId {
        let mut seen = FxHashSet::default();
        let kept: Vec<ExprId> =
            all.into_iter().filter(|&id| id != neutral && seen.insert(id)).collect();
        let opposed = |id: &ExprId| matches!(self[*id], Expr::Not(inner) if seen.contains(&inner));
        match kept[..] {
            _ if seen.contains(&decisive) || kept.iter().any(opposed) => decisive,
            [] => neutral,
            [only] => only,
            _ => self.intern(node(kept.into()), Sort::Bool),
        }
    }

    /// A constant goes on the right.
    pub fn equal(&mut self, a: ExprId, b: ExprId) -> ExprId {
        if a == b {
            return ExprId::TRUE;
        }
        let (a, b) = if self.is_constant(a) { (b, a) } else { (a, b) };
        match (self.bounds(a), self.bounds(b)) {
            _ if self.is_constant(a) => self.compare_constants(a, b, fraction::are_equal),
            (Some(x), Some(y)) if x.1 < y.0 || y.1 < x.0 => ExprId::FALSE,
            (Some(x), Some(y)) if x.0 == x.1 && x == y => ExprId::TRUE,
            (_, Some((1, 1))) if self.sort(a) == Sort::Bool => a,
            (_, Some((0, 0))) if self.sort(a) == Sort::Bool => self.not(a),
            _ => self.intern(Expr::Equal(a, b), Sort::Bool),
        }
    }

    fn compare_constants(&self, a: ExprId, b: ExprId, test: fn(&Real, &Real) -> bool) -> ExprId {
        self.truth(self.as_number(a).zip(self.as_number(b)).is_some_and(|(a, b)| test(&a, &b)))
    }

    pub fn equals(&mut self, a: ExprId, value: i64) -> ExprId {
        let value = self.int(value);
        self.equal(a, value)
    }

    pub fn less(&mut self, a: ExprId, b: ExprId) -> ExprId {
        match (self.bounds(a), self.bounds(b)) {
            _ if a == b => ExprId::FALSE,
            (Some(x), Some(y)) if x.1 < y.0 => ExprId::TRUE,
            (Some(x), Some(y)) if x.0 >= y.1 => ExprId::FALSE,
            _ if self.is_constant(a) && self.is_constant(b) => {
                self.compare_constants(a, b, fraction::is_less)
            }
            _ => self.intern(Expr::Less(a, b), Sort::Bool),
        }
    }

    pub fn at_most(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let greater = self.less(b, a);
        self.not(greater)
    }

    /// Whether `min <= a <= max`.
    pub fn within(&mut self, a: ExprId, min: i64, max: i64) -> ExprId {
        let (min, max) = (self.int(min), self.int(max));
        let sides = [self.at_most(min, a), self.at_most(a, max)];
        self.and(sides)
    }

    pub fn if_else(&mut self, condition: ExprId, a: ExprId, b: ExprId) -> ExprId {
        match (condition, a, b) {
            (ExprId::TRUE, ..) => a,
            (ExprId::FALSE, ..) => b,
            _ if a == b => a,
            _ if self.joint_sort(&[a, b]) != Sort::Bool => {
                self.intern(Expr::If(condition, a, b), self.joint_sort(&[a, b]))
            }
            (_, ExprId::TRUE, _) => self.or([condition, b]),
            (_, _, ExprId::FALSE) => self.and([condition, a]),
            (_, _, ExprId::TRUE) => self.implies(condition, a),
            (_, ExprId::FALSE, _) => {
                let otherwise = self.not(condition);
                self.and([otherwise, b])
            }
            _ => self.intern(Expr::If(condition, a, b), Sort::Bool),
        }
    }

    fn joint_sort(&self, all: &[ExprId]) -> Sort {
        if all.iter().all(|&id| self.sort(id) == Sort::Bool) {
            return Sort::Bool;
        }
        let bounds: Option<Vec<_>> = all.iter().map(|&id| self.bounds(id)).collect();
        sort_within(bounds.and_then(|all| hull(all.into_iter().flat_map(|(min, max)| [min, max]))))
    }

    pub fn select(&mut self, position: ExprId, entries: Vec<ExprId>) -> ExprId {
        let Some(&first) = entries.first() else { return ExprId::FALSE };
        match self.as_int(position) {
            Some(at) => {
                usize::try_from(at).ok().and_then(|at| entries.get(at)).copied().unwrap_or(first)
            }
            None if entries.iter().all(|&entry| entry == first) => first,
            None => {
                let sort = self.joint_sort(&entries);
                self.intern(Expr::Select(position, entries.into()), sort)
            }
        }
    }

    pub fn sum(&mut self, all: impl IntoIterator<Item = ExprId>) -> ExprId {
        let (mut whole, mut exact, mut terms) = (0i128, None::<Real>, Vec::new());
        for id in all {
            match &self[id] {
                Expr::Real(value) => {
                    exact = Some(fraction::sum(&exact.unwrap_or_default(), value));
                }
                _ => match self.as_int(id) {
                    Some(value) => whole += i128::from(value),
                    None => terms.push(id),
                },
            }
        }
        let constant = match (exact, i64::try_from(whole)) {
            (None, Ok(whole)) => self.int(whole),
            (exact, _) => {
                let whole = Real::from_integer(whole.into());
                self.number(fraction::sum(&exact.unwrap_or_default(), &whole))
            }
        };
        if terms.is_empty() || self.as_int(constant) != Some(0) {
            terms.push(constant);
        }
        if let [only] = terms[..]
            && self.sort(only) != Sort::Bool
        {
            return only;
        }
        let add = |total: (i128, i128), &id| {
            self.bounds(id).map(|(min, max)| (total.0 + min, total.1 + max))
        };
        let sort = sort_within(terms.iter().try_fold((0, 0), add));
        self.intern(Expr::Sum(terms.into()), sort)
    }

    pub fn plus(&mut self, a: ExprId, constant: i64) -> ExprId {
        let constant = self.int(constant);
        self.sum([a, constant])
    }

    pub fn subtract(&mut self, a: ExprId, b: ExprId) -> ExprId {
        let negated = self.unary(Unary::Negate, b);
        self.sum([a, negated])
    }

    /// `node` is one of `Multiply`, `Divide`, `Div`, `Mod`, `Min`, `Max` and `Pow`.
    pub fn binary(&mut self, node: fn(ExprId, ExprId) -> Expr, a: ExprId, b: ExprId) -> ExprId {
        let expr = node(a, b);
        let (left, right) = (self.as_number(a), self.as_number(b));
        match (&expr, &left, &right) {
            (Expr::Multiply(..), Some(left), Some(right)) => {
                return self.number(fraction::product(left, right));
            }
            (Expr::Divide(..), Some(left), Some(right)) if !right.is_zero() => {
                return self.number(fraction::product(left, &right.recip()));
            }
            (_, Some(left), Some(right)) => return self.number(apply_binary(&expr, left, right)),
            (Expr::Multiply(..), Some(factor), _) | (Expr::Multiply(..), _, Some(factor))
                if factor.is_zero() =>
            {
                return self.int(0);
            }
            (Expr::Multiply(..), Some(factor), _) if factor.is_one() => return self.sum([b]),
            (Expr::Multiply(..) | Expr::Divide(..), _, Some(factor)) if factor.is_one() => {
                return self.sum([a]);
            }
            _ => {}
        }
        let size = |(min, max): (i128, i128)| min.abs().max(max.abs());
        let bounds = match (&expr, self.bounds(a), self.bounds(b)) {
            (Expr::Multiply(..), Some(x), Some(y)) => {
                hull([x.0 * y.0, x.0 * y.1, x.1 * y.0, x.1 * y.1])
            }
            (Expr::Div(..), Some(x), Some(y)) if y.0 > 0 => hull([
                x.0.div_euclid(y.0),
                x.0.div_euclid(y.1),
                x.1.div_euclid(y.0),
                x.1.div_euclid(y.1),
            ]),
            (Expr::Div(..), Some(x), Some(_)) => Some((-size(x), size(x))),
            (Expr::Mod(..), Some(x), Some(y)) if x.0 >= 0 && x.1 < y.0 => return self.sum([a]),
            (Expr::Mod(..), _, Some(y)) => Some((0, (size(y) - 1).max(0))),
            (Expr::Min(..), Some(x), Some(y)) => Some((x.0.min(y.0), x.1.min(y.1))),
            (Expr::Max(..), Some(x), Some(y)) => Some((x.0.max(y.0), x.1.max(y.1))),
            _ => None,
        };
        self.intern(expr, sort_within(bounds))
    }

    pub fn unary(&mut self, operator: Unary, a: ExprId) -> ExprId {
        if let Some(value) = self.as_int(a).filter(|_| operator == Unary::Negate) {
            return self.int(-value);
        }
        if let Some(value) = self.as_number(a) {
            return self.number(apply_unary(operator, &value));
        }
        let bounds = match (operator, self.bounds(a)) {
            (Unary::Floor | Unary::Ceil | Unary::Round, Some(_)) => return a,
            (Unary::Floor | Unary::Ceil | Unary::Round, None) => {
                self.real_bounds(a, 0).and_then(|(min, max)| {
                    Some((min.floor().to_integer().to_i128()?, max.ceil().to_integer().to_i128()?))
                })
            }
            (Unary::Elementary(_), _) => None,
            (Unary::Abs, Some((min, _))) if min >= 0 => return a,
            (Unary::Abs, bounds) => bounds.map(|(min, max)| (0.max(-max), max.max(-min))),
            (Unary::Negate, bounds) => bounds.map(|(min, max)| (-max, -min)),
            (Unary::Clamp { min, max }, None) => Some((min.into(), max.into())),
            (Unary::Clamp { min, max }, Some(x)) => {
                let (min, max) = (i128::from(min), i128::from(max));
                match (x.0.clamp(min, max), x.1.clamp(min, max)) {
                    clamped if clamped == x => return a,
                    (low, high) if low == high => return self.int(low as i64),
                    clamped => Some(clamped),
                }
            }
        };
        self.intern(Expr::Unary(operator, a), sort_within(bounds))
    }

    /// Bounds on a fraction, so that rounding it gives an `Int` where that is easy to see.
    fn real_bounds(&self, id: ExprId, depth: u32) -> Option<(Real, Real)> {
        if let Some((min, max)) = self.sort(id).bounds() {
            return Some((Real::from_integer(min.into()), Real::from_integer(max.into())));
        }
        let inner = |id: &ExprId| (depth < 8).then(|| self.real_bounds(*id, depth + 1)).flatten();
        let spread = |all: [Real; 4]| Some((all.iter().min()?.clone(), all.iter().max()?.clone()));
        match &self[id] {
            Expr::Real(value) => Some(((**value).clone(), (**value).clone())),
            Expr::Sum(all) => all.iter().try_fold((Real::zero(), Real::zero()), |total, id| {
                inner(id).map(|(min, max)| (total.0 + min, total.1 + max))
            }),
            Expr::Multiply(a, b) => {
                let (x, y) = (inner(a)?, inner(b)?);
                spread([&x.0 * &y.0, &x.0 * &y.1, &x.1 * &y.0, &x.1 * &y.1])
            }
            Expr::Divide(a, b) => {
                let (x, y) =
                    (inner(a)?, inner(b).filter(|y| y.0.is_positive() || y.1.is_negative())?);
                spread([&x.0 / &y.0, &x.0 / &y.1, &x.1 / &y.0, &x.1 / &y.1])
            }
            Expr::If(_, a, b) | Expr::Min(a, b) | Expr::Max(a, b) => {
                let (x, y) = (inner(a)?, inner(b)?);
                spread([x.0, x.1, y.0, y.1])
            }
            Expr::Unary(
                function @ Unary::Elementary(
                    Elementary::Exp | Elementary::Sqrt | Elementary::Logistic,
                ),
                a,
            ) => inner(a)
                .map(|(min, max)| (apply_unary(*function, &min), apply_unary(*function, &max))),
            Expr::Unary(Unary::Negate, a) => inner(a).map(|(min, max)| (-max, -min)),
            _ => None,
        }
    }

    /// Rebuilds an expression, with each `Var`, `Before` and `Local` replaced by what `leaf` gives for its id.
    pub fn substitute(
        &mut self,
        root: ExprId,
        mut leaf: impl FnMut(&mut Self, ExprId) -> ExprId,
    ) -> ExprId {
        self.rewrite(root, |exprs, id| {
            let is_leaf = matches!(exprs[id], Expr::Var(_) | Expr::Before(_) | Expr::Local(_));
            is_leaf.then(|| leaf(exprs, id))
        })
    }

    /// The same for each `Var` for which `other` gives something.
    pub fn replace_variables(
        &mut self,
        root: ExprId,
        mut other: impl FnMut(&mut Self, VarId) -> Option<ExprId>,
    ) -> ExprId {
        self.rewrite(
            root,
            |exprs, id| if let Expr::Var(var) = exprs[id] { other(exprs, var) } else { None },
        )
    }

    /// The same for any parts, each of which is offered to `replace` as it was, operands first.
    pub fn rewrite(
        &mut self,
        root: ExprId,
        mut replace: impl FnMut(&mut Self, ExprId) -> Option<ExprId>,
    ) -> ExprId {
        let mut done: FxHashMap<ExprId, ExprId> = FxHashMap::default();
        for id in self.closure([root]) {
            let result = replace(self, id).unwrap_or_else(|| self.rebuilt(id, |old| done[&old]));
            done.insert(id, result);
        }
        done[&root]
    }

    /// The same operator on other operands.
    pub fn rebuilt(&mut self, id: ExprId, new: impl Fn(ExprId) -> ExprId) -> ExprId {
        let each = |all: &[ExprId]| all.iter().map(|&old| new(old)).collect::<Vec<_>>();
        match self[id].clone() {
            Expr::Bool(_) | Expr::Int(_) | Expr::Real(_) => id,
            Expr::Var(_) | Expr::Before(_) | Expr::Local(_) => id,
            Expr::Not(a) => self.not(new(a)),
            Expr::And(all) => self.and(each(&all)),
            Expr::Or(all) => self.or(each(&all)),
            Expr::Sum(all) => self.sum(each(&all)),
            Expr::Equal(a, b) => self.equal(new(a), new(b)),
            Expr::Less(a, b) => self.less(new(a), new(b)),
            Expr::If(a, b, c) => self.if_else(new(a), new(b), new(c)),
            Expr::Select(a, all) => self.select(new(a), each(&all)),
            Expr::Multiply(a, b) => self.binary(Expr::Multiply, new(a), new(b)),
            Expr::Divide(a, b) => self.binary(Expr::Divide, new(a), new(b)),
            Expr::Div(a, b) => self.binary(Expr::Div, new(a), new(b)),
            Expr::Mod(a, b) => self.binary(Expr::Mod, new(a), new(b)),
            Expr::Min(a, b) => self.binary(Expr::Min, new(a), new(b)),
            Expr::Max(a, b) => self.binary(Expr::Max, new(a), new(b)),
            Expr::Pow(a, b) => self.binary(Expr::Pow, new(a), new(b)),
            Expr::Unary(operator, a) => self.unary(operator, new(a)),
        }
    }
}
