//! Runs statements along all their ways at once, on states with open variables.
//!
//! `x := any` only opens `x`. Its values are tried when something reads it, and by then the log has
//! usually said which it has.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{Fault, Model, Number, Real, Statement, VarId};
use indexmap::IndexMap;
use num_traits::{Signed, ToPrimitive};
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::partial::{Partial, is_param};

#[derive(Clone, Debug)]
pub(super) struct Way {
    pub state: Partial,
    /// The logarithm of its probability, which a long run would take far below the least double.
    pub weight: f64,
}

pub(super) enum Stuck {
    /// The cases must be told apart by this param first.
    Param(VarId),
    TooManyWays,
}

pub(super) struct Executor<'m> {
    model: &'m Model,
    pub most_ways: usize,
    /// Whether to try the values of a param like those of any other variable.
    pub merges_cases: bool,
    /// The first choice between several options that was not `random`.
    pub free_choice: Option<Span>,
    /// The states in which a fault ended a way, until the caller takes them.
    pub faulted: Vec<(Partial, Arc<Fault>)>,
}

impl<'m> Executor<'m> {
    pub fn new(model: &'m Model, most_ways: usize) -> Self {
        Self { model, most_ways, merges_cases: false, free_choice: None, faulted: Vec::new() }
    }

    pub fn run(&mut self, block: &[Statement], ways: &mut Vec<Way>) -> Result<(), Stuck> {
        block.iter().try_for_each(|statement| self.step(statement, ways))
    }

    pub fn step(&mut self, statement: &Statement, ways: &mut Vec<Way>) -> Result<(), Stuck> {
        let model = self.model;
        self.settle(ways, |state| needs(model, statement, state))?;
        match statement {
            Statement::Assign { var, value, .. } => {
                for Way { state, .. } in ways {
                    let value = state.evaluator(model).int(*value);
                    state.set(*var, value);
                }
            }
            Statement::Any { var, span } => {
                if model[*var].domain.size() > 1 && !ways.is_empty() {
                    self.free_choice.get_or_insert(*span);
                }
                ways.iter_mut().for_each(|way| way.state.put(model, *var, None));
            }
            Statement::Let { local, value } => {
                for Way { state, .. } in ways {
                    let value = state.evaluator(model).number(*value);
                    state.locals.resize(state.locals.len().max(local.index() + 1), Number::Int(0));
                    state.locals[local.index()] = value;
                }
            }
            Statement::Require(check) => {
                let faulted =
                    ways.extract_if(.., |way| !way.state.evaluator(model).holds(check.holds));
                self.faulted.extend(faulted.map(|way| (way.state, check.fault.clone())));
            }
            Statement::Assume(condition) => {
                ways.retain(|way| way.state.evaluator(model).holds(*condition));
            }
            Statement::Note(_) => {}
            Statement::If { arms, otherwise } if ways.len() == 1 => {
                let mut evaluator = ways[0].state.evaluator(model);
                let taken = arms.iter().find(|arm| evaluator.holds(arm.guard));
                self.run(taken.map_or(otherwise, |arm| &arm.body), ways)?;
            }
            Statement::If { .. } | Statement::Choose { .. } | Statement::Random { .. } => {
                for way in std::mem::take(ways) {
                    self.branch(statement, way, ways)?;
                }
            }
        }
        Ok(())
    }

    fn branch(&mut self, statement: &Statement, way: Way, out: &mut Vec<Way>) -> Result<(), Stuck> {
        let (arms, otherwise) = statement.branches();
        let mut evaluator = way.state.evaluator(self.model);
        let mut taken: Vec<(&[Statement], f64)> = Vec::new();
        for arm in arms {
            if let Statement::Random { .. } = statement {
                let weight = evaluator.real(arm.guard);
                taken.extend(weight.is_positive().then(|| (&arm.body[..], logarithm(&weight))));
            } else if evaluator.holds(arm.guard) {
                taken.push((&arm.body, 0.0));
                if let Statement::If { .. } = statement {
                    break;
                }
            }
        }
        match statement {
            Statement::Choose { span, .. } if taken.len() > 1 => {
                self.free_choice.get_or_insert(*span);
            }
            _ if taken.is_empty() => taken.push((otherwise, 0.0)),
            _ => {}
        }
        let copies = std::iter::repeat_n(way, taken.len());
        for ((body, chance), Way { state, weight }) in taken.into_iter().zip(copies) {
            let mut inner = vec![Way { state, weight: weight + chance }];
            self.run(body, &mut inner)?;
            out.append(&mut inner);
            if out.len() > self.most_ways {
                return Err(Stuck::TooManyWays);
            }
        }
        Ok(())
    }

    /// Tries the values of open variables until `read` succeeds on every way.
    pub fn settle(
        &self,
        ways: &mut Vec<Way>,
        read: impl Fn(&Partial) -> Result<(), VarId>,
    ) -> Result<(), Stuck> {
        let mut at = 0;
        while let Some(way) = ways.get(at) {
            let Some(var) = (!way.state.is_whole()).then(|| read(&way.state).err()).flatten()
            else {
                at += 1;
                continue;
            };
            let domain = &self.model[var].domain;
            if is_param(self.model, var) && !self.merges_cases {
                return Err(Stuck::Param(var));
            }
            if domain.size() + ways.len() as u64 > self.most_ways as u64 {
                return Err(Stuck::TooManyWays);
            }
            for value in domain.values().skip(1) {
                let mut copy = ways[at].clone();
                copy.state.set(var, value);
                ways.push(copy);
            }
            ways[at].state.set(var, domain.bounds().0);
        }
        Ok(())
    }
}

/// Whether the state settles all that the statement itself reads.
fn needs(model: &Model, statement: &Statement, state: &Partial) -> Result<(), VarId> {
    if let Statement::If { arms, .. } = statement {
        let mut guards = arms.iter().map(|arm| state.holds(model, arm.guard));
        return guards.find(|guard| *guard != Ok(false)).unwrap_or(Ok(false)).map(drop);
    }
    let mut outcome = Ok(());
    statement.for_each_expr(|id| outcome = outcome.and_then(|()| state.read(model, id).map(drop)));
    outcome
}

/// Joins the ways that have reached the same state.
pub(super) fn merge(ways: &mut Vec<Way>) {
    if ways.len() < 2 {
        return;
    }
    let mut states = IndexMap::<Partial, f64, FxBuildHasher>::default();
    for Way { state, weight } in ways.drain(..) {
        states.entry(state).and_modify(|old| *old = sum(*old, weight)).or_insert(weight);
    }
    ways.extend(states.into_iter().map(|(state, weight)| Way { state, weight }));
}

/// Adds two probabilities that are given by their logarithms.
pub(super) fn sum(a: f64, b: f64) -> f64 {
    a.max(b) + (-(a - b).abs()).exp().ln_1p()
}

fn logarithm(weight: &Real) -> f64 {
    let ln = |whole: &num_bigint::BigInt| {
        let spare = whole.bits().saturating_sub(64);
        let head = if spare == 0 { whole.to_f64() } else { (whole >> spare).to_f64() };
        head.unwrap_or(1.0).ln() + spare as f64 * std::f64::consts::LN_2
    };
    ln(weight.numer()) - ln(weight.denom())
}

/// The statements of a block that decide a variable, with all the variables that they write.
pub(super) fn slice(
    model: &Model,
    block: &[Statement],
    var: VarId,
) -> (Vec<Statement>, Vec<VarId>) {
    let mut wanted = FxHashSet::from_iter([Place::Variable(var)]);
    loop {
        let count = wanted.len();
        let kept = keep(model, block, &mut wanted);
        if wanted.len() == count {
            let mut written = Vec::new();
            Statement::walk(&kept, &mut |statement| written.extend(target(statement)));
            written.sort_unstable();
            written.dedup();
            return (kept, written);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Variable(VarId),
    Local(agentc_rules::LocalId),
}

fn keep(model: &Model, block: &[Statement], wanted: &mut FxHashSet<Place>) -> Vec<Statement> {
    let mut kept = Vec::new();
    for statement in block {
        let mut matters = false;
        Statement::walk(std::slice::from_ref(statement), &mut |inner| {
            matters |= place(inner).is_some_and(|place| wanted.contains(&place));
        });
        if !matters {
            continue;
        }
        // What one choice writes is drawn together.
        if let Statement::Choose { .. } | Statement::Random { .. } = statement {
            Statement::walk(std::slice::from_ref(statement), &mut |it| wanted.extend(place(it)));
        }
        statement.for_each_expr(|id| {
            let read = model.exprs.closure([id]).into_iter().map(|id| &model.exprs[id]);
            wanted.extend(read.filter_map(|expr| match expr {
                agentc_rules::Expr::Var(var) => Some(Place::Variable(*var)),
                agentc_rules::Expr::Local(local) => Some(Place::Local(*local)),
                _ => None,
            }));
        });
        let mut copy = statement.clone();
        if let Statement::If { otherwise, .. } | Statement::Choose { otherwise, .. } = &mut copy {
            *otherwise = keep(model, otherwise, wanted);
        }
        if let Statement::If { arms, .. }
        | Statement::Choose { arms, .. }
        | Statement::Random { arms, .. } = &mut copy
        {
            arms.iter_mut().for_each(|arm| arm.body = keep(model, &arm.body, wanted));
        }
        kept.push(copy);
    }
    kept
}

fn place(statement: &Statement) -> Option<Place> {
    match statement {
        Statement::Let { local, .. } => Some(Place::Local(*local)),
        _ => target(statement).map(Place::Variable),
    }
}

/// The variable that a statement itself writes.
pub(super) fn target(statement: &Statement) -> Option<VarId> {
    match statement {
        Statement::Assign { var, .. } | Statement::Any { var, .. } => Some(*var),
        _ => None,
    }
}
