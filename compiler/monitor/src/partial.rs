//! A state in which some variables are open: they may have any value.
//!
//! Reading an expression gives its value if every way to fill the open variables that interval
//! arithmetic can see agrees on it, and otherwise a variable to try the values of.

use agentc_rules::{
    Evaluate, Evaluator, Expr, ExprId, Exprs, LocalId, Machine, Memo, Model, Number, VarId,
};

use agentc_tape::Term;
use thin_vec::ThinVec;

use super::cases::Cases;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Partial {
    /// An open variable has its least value here.
    values: Vec<i64>,
    open: Vec<bool>,
    opened: usize,
    /// During `act`, those variables of the tick just ended that the rules read. None is open.
    pub before: ThinVec<i64>,
    pub locals: ThinVec<Number>,
}

/// The bounds of an expression, with the variable that keeps them apart. A real has no bounds.
#[derive(Clone, Copy)]
struct Spread {
    least: i64,
    most: i64,
    blocker: Option<VarId>,
}

struct Reader<'a> {
    model: &'a Model,
    state: &'a Partial,
    memo: Memo<Spread>,
}

impl Partial {
    /// What `init` starts from.
    pub fn origin(model: &Model, cases: &Cases) -> Self {
        let values = Machine::new(model, &[]).state;
        let open = vec![false; values.len()];
        let mut state =
            Self { values, open, opened: 0, before: ThinVec::new(), locals: ThinVec::new() };
        state.enter(model, cases);
        model
            .continuous
            .iter()
            .filter_map(|it| it.open.ok())
            .for_each(|var| state.put(model, var, None));
        state
    }

    pub fn enter(&mut self, model: &Model, cases: &Cases) {
        for (param, value) in (0..).zip(&cases.0) {
            self.put(model, VarId(param), *value);
        }
    }

    pub fn get(&self, var: VarId) -> Option<i64> {
        (!self.open[var.index()]).then(|| self.values[var.index()])
    }

    pub fn set(&mut self, var: VarId, value: i64) {
        self.opened -= usize::from(std::mem::replace(&mut self.open[var.index()], false));
        self.values[var.index()] = value;
    }

    /// Sets a variable, or opens it.
    pub fn put(&mut self, model: &Model, var: VarId, value: Option<i64>) {
        if let Some(value) = value {
            return self.set(var, value);
        }
        let (least, most) = model[var].domain.bounds();
        self.set(var, least);
        if least < most || model[var].domain.is_real() {
            self.open[var.index()] = true;
            self.opened += 1;
        }
    }

    pub fn bind(&mut self, local: LocalId, value: Number) {
        self.locals.resize(self.locals.len().max(local.index() + 1), Number::Int(0));
        self.locals[local.index()] = value;
    }

    /// Some order of the states between two ticks.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        (&self.values, &self.open).cmp(&(&other.values, &other.open))
    }

    /// Whether the two differ only in the values of their reals, and in the locals of blocks that have ended.
    pub fn is_like(&self, model: &Model, other: &Self) -> bool {
        let is_same = |var: VarId| {
            self.values[var.index()] == other.values[var.index()] || model[var].domain.is_real()
        };
        self.open == other.open && model.var_ids().all(is_same)
    }

    pub fn blend(&mut self, model: &Model, other: &Self, mut pick: impl FnMut(Term, Term) -> Term) {
        for var in model.reals() {
            if let (Some(own), Some(other)) = (self.get(var), other.get(var)) {
                self.put(
                    model,
                    var,
                    Some(pick(Term(own), Term(other)))
                        .filter(|it| *it != Term::UNKNOWN)
                        .map(|it| it.0),
                );
            }
        }
    }

    /// What a latch or a variable gets for the expression's value.
    pub fn stored(&self, model: &Model, var: VarId, id: ExprId) -> Result<i64, VarId> {
        let value = self.read(model, id)?;
        Ok(if model[var].domain.is_real() {
            self.evaluator(model).stored(&model[var].domain, id)
        } else {
            value
        })
    }

    pub fn is_whole(&self) -> bool {
        self.opened == 0
    }

    /// Right for each expression that [`Partial::read`] can read.
    pub fn evaluator<'a>(&'a self, model: &'a Model) -> Evaluator<'a> {
        let before = if self.before.is_empty() { &self.values[..] } else { &self.before };
        Evaluator::after(&model.exprs, &self.values, before).with_locals(&self.locals)
    }

    /// The value of an expression; for a real, 0 if it is settled.
    pub fn read(&self, model: &Model, id: ExprId) -> Result<i64, VarId> {
        let is_real = model.exprs.sort(id).bounds().is_none();
        if let (Expr::Var(var), false) = (&model.exprs[id], is_real) {
            return self.get(*var).ok_or(*var);
        } else if self.is_whole() {
            return Ok(if is_real { 0 } else { self.evaluator(model).int(id) });
        }
        let spread = Reader { model, state: self, memo: Memo::default() }.value(id);
        spread.blocker.map_or(Ok(if is_real { 0 } else { spread.least }), Err)
    }

    pub fn holds(&self, model: &Model, id: ExprId) -> Result<bool, VarId> {
        self.read(model, id).map(|value| value != 0)
    }
}

impl Spread {
    fn exact(value: i64) -> Self {
        Self { least: value, most: value, blocker: None }
    }

    fn between(least: i64, most: i64, blocker: Option<VarId>) -> Self {
        Self { least, most, blocker: blocker.filter(|_| least < most) }
    }
}

impl<'a> Evaluate<'a, Spread> for Reader<'a> {
    type Doubt = VarId;

    fn exprs(&self) -> &'a Exprs {
        &self.model.exprs
    }

    fn memo(&mut self) -> &mut Memo<Spread> {
        &mut self.memo
    }

    fn whole(value: i64) -> Spread {
        Spread::exact(value)
    }

    fn settle(&mut self, id: ExprId) -> Result<i64, VarId> {
        let spread = self.value(id);
        spread.blocker.map_or(Ok(spread.least), Err)
    }

    fn in_doubt(&mut self, id: ExprId, blocker: VarId) -> Spread {
        let (least, most) = self.model.exprs.sort(id).bounds().unwrap_or((i64::MIN, i64::MAX));
        Spread::between(least, most, Some(blocker))
    }

    fn prefer(&self, earlier: VarId, later: VarId) -> VarId {
        self.first(Some(earlier), Some(later)).unwrap_or(earlier)
    }

    fn operate(&mut self, id: ExprId, node: &'a Expr) -> Spread {
        let exprs = &self.model.exprs;
        let bounds = exprs.sort(id).bounds();
        let (least, most) = bounds.unwrap_or((i64::MIN, i64::MAX));
        let whole = |a: &ExprId| exprs.sort(*a).bounds().is_some();
        match node {
            Expr::Var(var) => {
                self.state.get(*var).map_or(Spread::between(least, most, Some(*var)), Spread::exact)
            }
            Expr::Equal(a, b) | Expr::Less(a, b) if whole(a) && whole(b) => {
                let (a, b) = (self.value(*a), self.value(*b));
                let blocker = self.first(a.blocker, b.blocker);
                let (surely, possibly) = match node {
                    Expr::Less(..) => (a.most < b.least, a.least < b.most),
                    _ => (
                        blocker.is_none() && a.least == b.least,
                        a.least <= b.most && b.least <= a.most,
                    ),
                };
                Spread::between(surely.into(), possibly.into(), blocker)
            }
            Expr::Sum(all) if bounds.is_some() => {
                let (mut low, mut high, mut blocker) = (0, 0, None);
                for &a in all {
                    let a = self.value(a);
                    (low, high) = (low + i128::from(a.least), high + i128::from(a.most));
                    blocker = self.first(blocker, a.blocker);
                }
                let fitted = |total: i128| total.clamp(least.into(), most.into()) as i64;
                Spread::between(fitted(low), fitted(high), blocker)
            }
            other => {
                let mut blocker = None;
                other.for_each_operand(|a| {
                    let a = self.value(a);
                    blocker = self.first(blocker, a.blocker);
                });
                match (blocker, bounds) {
                    (None, Some(_)) => Spread::exact(self.state.evaluator(self.model).int(id)),
                    _ => Spread::between(least, most, blocker),
                }
            }
        }
    }
}

impl Reader<'_> {
    /// A param goes first, since it is split once for the whole run.
    fn first(&self, a: Option<VarId>, b: Option<VarId>) -> Option<VarId> {
        let param = |var: &VarId| self.model.is_param(*var);
        a.filter(param).or(b.filter(param)).or(a).or(b)
    }
}
