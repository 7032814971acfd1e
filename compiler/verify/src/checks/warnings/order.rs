//! Ticks in which the order of two actions changes the outcome.
//!
//! Two actions are rivals if one writes what the other touches and they may be performed together.
//! A warning is given only for a tick at which the interpreter has run the actions in both orders.

use std::collections::{BTreeMap, BTreeSet};

use agentc_base::{Diagnostic, Span};
use agentc_rules::{
    ActionId, EveryWay, Expr, ExprId, Exprs, LocalId, Machine, Model, Phase, Role, Sort, Stage,
    State, Statement, VarId,
};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::words::Mistake;

/// Past these the rest goes unexamined.
const MOST_PAIRS: usize = 20_000;
const MOST_OUTCOMES: usize = 256;
const MOST_TRIALS: usize = 2_000;
const MOST_WARNINGS: usize = 8;

pub(super) struct Rivals<'m> {
    model: &'m Model,
    /// By the two declarations, which get one warning at most. The first of a pair runs first.
    pairs: IndexMap<(Span, Span), Vec<(ActionId, ActionId)>>,
    /// For each action, the world's variables that it reads or writes.
    touched: Vec<BTreeSet<VarId>>,
    trials: usize,
    warned: usize,
    warnings: Vec<Diagnostic>,
}

impl<'m> Rivals<'m> {
    pub fn of(model: &'m Model) -> Self {
        let (mut touched, mut writers) = (Vec::new(), FxHashMap::<VarId, Vec<ActionId>>::default());
        for (id, action) in (0..).map(ActionId).zip(&model.actions) {
            let mut written = BTreeSet::from_iter(Statement::written(&action.effect));
            written.iter().for_each(|&var| writers.entry(var).or_default().push(id));
            let read = model.exprs.variables(Statement::evaluated(&action.effect)).into_iter();
            written.extend(read.filter(|&var| model[var].role == Role::World));
            touched.push(written);
        }
        let mut together = BTreeSet::new();
        for agent in &model.agents {
            performed_in(model, &agent.decide, &mut together);
        }
        let may_coincide = |&(a, b): &(ActionId, ActionId)| match (model[a].agent, model[b].agent) {
            (one, other) if one == other => together.contains(&(a, b)),
            (one, other) => model[one].awake.is_none() || model[other].awake.is_none(),
        };
        let candidates = (0..).map(ActionId).zip(&touched).flat_map(|(id, vars)| {
            let others = vars.iter().filter_map(|var| writers.get(var)).flatten();
            others
                .filter(move |&&other| other != id)
                .map(move |&other| (id.min(other), id.max(other)))
        });
        let found: BTreeSet<_> = candidates.take(50 * MOST_PAIRS).filter(may_coincide).collect();
        let mut pairs = IndexMap::<_, Vec<_>>::new();
        for (a, b) in found.into_iter().take(MOST_PAIRS) {
            let (one, other) = (model[a].span, model[b].span);
            pairs.entry((one.min(other), one.max(other))).or_default().push((a, b));
        }
        Self { model, pairs, touched, trials: 0, warned: 0, warnings: Vec::new() }
    }

    pub fn is_empty(&self) -> bool {
        self.pairs.is_empty()
    }

    pub fn take_warnings(&mut self) -> impl Iterator<Item = Diagnostic> {
        self.warnings.drain(..)
    }

    /// Tries both orders of the rivals that a reachable tick performs.
    pub fn examine(&mut self, state: &[i64], tick: usize) {
        let model = self.model;
        let is_performed = |action: ActionId| state[model[action].performs.index()] != 0;
        let mut pairs = std::mem::take(&mut self.pairs);
        pairs.retain(|_, instances| {
            let mut performed =
                instances.iter().filter(|(a, b)| is_performed(*a) && is_performed(*b));
            let warning = performed.find_map(|&(a, b)| self.try_both_orders(state, tick, a, b));
            self.warned += usize::from(warning.is_some());
            warning.map(|warning| self.warnings.push(warning)).is_none()
        });
        if self.warned < MOST_WARNINGS {
            self.pairs = pairs;
        }
    }

    /// For each two declarations, a condition on a tick that holds if they seem to clash there. Its
    /// expressions are added to this copy of the model.
    pub fn conditions(&mut self, copy: &mut Model) -> Vec<ExprId> {
        self.trials = 0;
        let exprs = &mut copy.exprs;
        let clash = |instances: &Vec<(ActionId, ActionId)>| {
            let all: Vec<ExprId> =
                instances.iter().map(|&(a, b)| clash(self.model, exprs, a, b)).collect();
            exprs.or(all)
        };
        self.pairs.values().map(clash).filter(|&clash| clash != ExprId::FALSE).collect()
    }

    fn try_both_orders(
        &mut self,
        state: &[i64],
        tick: usize,
        a: ActionId,
        b: ActionId,
    ) -> Option<Diagnostic> {
        let model = self.model;
        self.trials += 1;
        if self.trials > MOST_TRIALS {
            return None;
        }
        let matters = |stage: &Stage| match *stage {
            Stage::Effect(action) => state[model[action].performs.index()] != 0,
            other => other == Stage::Latches,
        };
        let mut order: Vec<Stage> = Phase::Act.stages(model).filter(matters).collect();
        let declared = outcomes(model, state, &order)?;
        let [first, second] = [a, b].map(|it| order.iter().position(|&at| at == Stage::Effect(it)));
        order.swap(first?, second?);
        let other = outcomes(model, state, &order)?;
        let (one, other) =
            match (declared.difference(&other).next(), other.difference(&declared).next()) {
                (None, None) => return None,
                (one, two) => (one.or(declared.first())?, two.or(other.first())?),
            };
        let before = (state, &self.touched[a.index()] | &self.touched[b.index()]);
        let (actions, outcomes, has_choices) = ([a, b], [one, other], declared.len() > 1);
        Some(Mistake::OrderMatters { model, actions, tick, before, outcomes, has_choices }.worded())
    }
}

/// The actions that a block may perform. Those that one way through it may perform together are noted.
fn performed_in(
    model: &Model,
    block: &[Statement],
    together: &mut BTreeSet<(ActionId, ActionId)>,
) -> BTreeSet<ActionId> {
    let mut earlier = BTreeSet::new();
    for statement in block {
        let mut here = BTreeSet::new();
        if let Statement::Assign { var, value, .. } = statement
            && *value != ExprId::FALSE
            && let Role::Performs(action) = model[*var].role
        {
            here.insert(action);
        }
        for body in statement.bodies() {
            here.extend(performed_in(model, body, together));
        }
        let room = (10 * MOST_PAIRS).saturating_sub(together.len());
        let pairs = here
            .iter()
            .flat_map(|&a| earlier.iter().map(move |&b: &ActionId| (a.min(b), a.max(b))));
        together.extend(pairs.take(room));
        earlier.extend(here);
    }
    earlier
}

/// Every state in which these stages can leave the world, unless there are too many or one faults.
fn outcomes(model: &Model, state: &[i64], order: &[Stage]) -> Option<BTreeSet<State>> {
    let (mut machine, mut all) = (Machine::new(model, &[]), BTreeSet::new());
    let mut ways = EveryWay::default();
    for _ in 0..MOST_OUTCOMES {
        machine.state = state.to_vec();
        order.iter().try_for_each(|&stage| machine.run_stage(stage, &mut ways)).ok()?;
        all.insert(machine.state.clone());
        if !ways.advance() {
            return Some(all);
        }
    }
    None
}

/// Both are performed, and on their own their order matters. If either has a choice, it may matter.
fn clash(model: &Model, exprs: &mut Exprs, a: ActionId, b: ActionId) -> ExprId {
    let mut run = |order: [ActionId; 2]| {
        let mut effect = Effect { model, written: BTreeMap::new(), locals: FxHashMap::default() };
        order
            .iter()
            .try_for_each(|&action| effect.run(exprs, &model[action].effect))
            .map(|()| effect)
    };
    let differs = match (run([a, b]), run([b, a])) {
        (Some(one), Some(other)) => {
            let equal = |&var: &VarId| {
                let (left, right) = (one.value(exprs, var), other.value(exprs, var));
                exprs.equal(left, right)
            };
            let all: Vec<ExprId> =
                one.written.keys().chain(other.written.keys()).map(equal).collect();
            let same = exprs.and(all);
            exprs.not(same)
        }
        _ => ExprId::TRUE,
    };
    let [first, second] = [a, b].map(|action| exprs.var(model[action].performs, Sort::Bool));
    exprs.and([first, second, differs])
}

/// What some statements of `act` have done, in expressions over the tick before.
#[derive(Clone)]
struct Effect<'m> {
    model: &'m Model,
    written: BTreeMap<VarId, ExprId>,
    locals: FxHashMap<LocalId, ExprId>,
}

impl Effect<'_> {
    /// `None` if the block has a choice.
    fn run(&mut self, exprs: &mut Exprs, block: &[Statement]) -> Option<()> {
        for statement in block {
            match statement {
                Statement::Assign { var, value, .. } => {
                    self.written.insert(*var, self.resolve(exprs, *value));
                }
                Statement::Let { local, value } => {
                    self.locals.insert(*local, self.resolve(exprs, *value));
                }
                Statement::If { arms, otherwise } => {
                    let start = self.clone();
                    self.run(exprs, otherwise)?;
                    for arm in arms.iter().rev() {
                        let mut taken = start.clone();
                        taken.run(exprs, &arm.body)?;
                        let guard = start.resolve(exprs, arm.guard);
                        self.merge(exprs, guard, &taken);
                    }
                }
                Statement::Any { .. } | Statement::Choose { .. } | Statement::Random { .. } => {
                    return None;
                }
                Statement::Require(_) | Statement::Assume(_) | Statement::Note(_) => {}
            }
        }
        Some(())
    }

    /// Becomes `taken` where the guard holds.
    fn merge(&mut self, exprs: &mut Exprs, guard: ExprId, taken: &Self) {
        let vars: BTreeSet<VarId> =
            self.written.keys().chain(taken.written.keys()).copied().collect();
        for var in vars {
            let (then, otherwise) = (taken.value(exprs, var), self.value(exprs, var));
            self.written.insert(var, exprs.if_else(guard, then, otherwise));
        }
        let locals: BTreeMap<_, _> = taken.locals.iter().collect();
        for (&local, &then) in locals {
            let otherwise = self.locals.get(&local).copied().unwrap_or(then);
            self.locals.insert(local, exprs.if_else(guard, then, otherwise));
        }
    }

    fn value(&self, exprs: &mut Exprs, var: VarId) -> ExprId {
        let variable = &self.model[var];
        self.written
            .get(&var)
            .copied()
            .or(variable.next)
            .unwrap_or_else(|| exprs.var(var, variable.domain.sort()))
    }

    fn resolve(&self, exprs: &mut Exprs, root: ExprId) -> ExprId {
        exprs.substitute(root, |exprs, leaf| match exprs[leaf] {
            Expr::Var(var) => self.value(exprs, var),
            Expr::Before(var) => exprs.var(var, exprs.sort(leaf)),
            Expr::Local(local) => self.locals.get(&local).copied().unwrap_or(ExprId::FALSE),
            _ => leaf,
        })
    }
}
