//! Runs statements along all their ways at once, on states with open variables.
//!
//! `x := any` only opens `x`. Its values are tried when something reads it, and by then the log has
//! usually said which it has.

use std::borrow::Cow;
use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{Expr, Fault, Model, Real, Statement, VarId};
use agentc_tape::{Operator, Tape, Term};
use indexmap::IndexMap;
use num_traits::{Signed, ToPrimitive};
use rand::Rng;
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxBuildHasher;

use super::courses::Course;
use super::partial::Partial;

/// Once ways part at an open choice, no more than these are followed for the sake of a likelihood.
const MOST_PARTED_WAYS: usize = 2048;

/// Ways are moved often, so their lists that are mostly empty are thin.
#[derive(Clone, Debug)]
pub(super) struct Way {
    pub state: Partial,
    /// The logarithm of its probability, which a long run would take far below the least double.
    pub weight: Term,
    pub course: Course,
    /// The tick of its latest draw.
    pub drawn: Option<u64>,
}

pub(super) enum Stuck {
    /// The cases must be told apart by this param first.
    Param(VarId),
    TooManyWays,
}

pub(super) struct Executor<'m> {
    pub model: &'m Model,
    pub most_ways: usize,
    /// Whether to try the values of a param like those of any other variable.
    pub merges_cases: bool,
    /// The first choice between several options that was not `random`.
    pub free_choice: Option<Span>,
    /// Whether a way keeps the options that it takes at open choices.
    pub follows_courses: bool,
    /// The states in which a fault ended a way, until the caller takes them.
    pub faulted: Vec<(Partial, Arc<Fault>)>,
    pub tick: u64,
    /// With these, a draw has one outcome.
    pub dice: Option<ChaCha8Rng>,
    /// The tick of the latest draw of which a row has ruled out an outcome.
    pub spoken_of: Option<u64>,
    /// How many ticks have had such a draw.
    pub observations: u64,
    pub reals: Reals,
}

/// What the statements that read reals leave behind.
#[derive(Default)]
pub(super) struct Reals {
    pub tape: Tape,
    /// What must hold of the params on a way of this weight, until the caller takes it.
    pub requirements: Vec<([Term; 2], Arc<Fault>)>,
    /// The last open real that was read.
    pub lacking: Option<VarId>,
    /// Whether some way rests on a condition that the state did not settle.
    pub has_guessed: bool,
}

/// An arm that a way can take: its position, its block and the logarithm of its probability.
pub(super) type Taken<'s> = (usize, &'s [Statement], Term);

impl Way {
    pub fn from(state: Partial) -> Self {
        Self { state, weight: Term::ZERO, course: Course::default(), drawn: None }
    }
}

impl<'m> Executor<'m> {
    pub fn new(model: &'m Model, most_ways: usize) -> Self {
        let (free_choice, faulted, tick, dice, spoken_of, observations, reals) = Default::default();
        Self {
            model,
            most_ways,
            merges_cases: false,
            free_choice,
            follows_courses: false,
            faulted,
            tick,
            dice,
            spoken_of,
            observations,
            reals,
        }
    }

    pub fn run(&mut self, block: &[Statement], ways: &mut Vec<Way>) -> Result<(), Stuck> {
        block.iter().try_for_each(|statement| self.step(statement, ways))
    }

    pub fn step(&mut self, statement: &Statement, ways: &mut Vec<Way>) -> Result<(), Stuck> {
        let model = self.model;
        if self.is_inexact(statement) {
            return self.step_inexactly(statement, ways);
        }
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
                    state.bind(*local, value);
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
        let mut taken: Vec<Taken<'_>> = Vec::new();
        for (at, arm) in arms.iter().enumerate() {
            if let Statement::Random { .. } = statement {
                let weight = match &self.model.exprs[arm.guard] {
                    Expr::Real(constant) => Cow::Borrowed(&**constant),
                    _ => Cow::Owned(evaluator.real(arm.guard)),
                };
                taken.extend(
                    weight
                        .is_positive()
                        .then(|| (at, &arm.body[..], Term::known(logarithm(&weight)))),
                );
            } else if evaluator.holds(arm.guard) {
                taken.push((at, &arm.body, Term::ZERO));
                if let Statement::If { .. } = statement {
                    break;
                }
            }
        }
        if taken.is_empty() {
            taken.push((arms.len(), otherwise, Term::ZERO));
        }
        self.follow(statement, taken, way, out)
    }

    /// Takes a way through each of these arms.
    pub fn follow(
        &mut self,
        statement: &Statement,
        mut taken: Vec<Taken<'_>>,
        mut way: Way,
        out: &mut Vec<Way>,
    ) -> Result<(), Stuck> {
        let mut open = None;
        match *statement {
            Statement::Choose { span, .. } if taken.len() > 1 => {
                self.free_choice.get_or_insert(span);
                let written = || {
                    Statement::written(statement.alone())
                        .min_by_key(|&var| self.model[var].role.is_hidden())
                };
                open = self.follows_courses.then(|| (span, written()));
            }
            Statement::Random { .. } if taken.len() > 1 => {
                way.drawn = Some(self.tick);
                if let Some(dice) = &mut self.dice {
                    let mut left: f64 = dice.r#gen();
                    let drawn = taken.iter().position(|(.., chance)| {
                        left -= chance.value().map_or(0.0, f64::exp);
                        left < 0.0
                    });
                    taken = vec![taken[drawn.unwrap_or(taken.len() - 1)]];
                }
            }
            _ => {}
        }
        let (ways, mut inner) = (std::iter::repeat_n(way, taken.len()), Vec::new());
        for ((at, body, chance), way) in taken.into_iter().zip(ways) {
            let way = inner.push_mut(way);
            way.weight = self.reals.tape.binary(Operator::Add, way.weight, chance);
            if let Some((span, var)) = open {
                let place = std::ptr::from_ref(statement).addr();
                way.course.pick(place, span, var, self.tick, at as i64);
            }
            self.run(body, &mut inner)?;
            out.append(&mut inner);
            self.check_room(out.len() as u64, open.is_some())?;
        }
        Ok(())
    }

    pub fn check_room(&self, ways: u64, have_parted: bool) -> Result<(), Stuck> {
        let most = if have_parted { self.most_ways.min(MOST_PARTED_WAYS) } else { self.most_ways };
        if ways > most as u64 { Err(Stuck::TooManyWays) } else { Ok(()) }
    }

    /// Tries the values of open variables until `read` succeeds on every way.
    pub fn settle(
        &self,
        ways: &mut Vec<Way>,
        read: impl Fn(&Partial) -> Result<(), VarId>,
    ) -> Result<(), Stuck> {
        let mut at = 0;
        while let Some(way) = ways.get(at) {
            match (!way.state.is_whole()).then(|| read(&way.state).err()).flatten() {
                Some(var) => self.split(ways, at, var)?,
                None => at += 1,
            }
        }
        Ok(())
    }

    /// Gives the way at this position the least value of an open variable, and adds one for each other value.
    pub fn split(&self, ways: &mut Vec<Way>, at: usize, var: VarId) -> Result<(), Stuck> {
        let variable = &self.model[var];
        if self.model.is_param(var) && !self.merges_cases {
            return Err(Stuck::Param(var));
        }
        let count = if variable.domain.is_real() {
            u64::MAX
        } else {
            variable.domain.size() + ways.len() as u64
        };
        self.check_room(count, self.follows_courses)?;
        for value in variable.domain.values().skip(1).chain([variable.domain.bounds().0]) {
            let way = if value == variable.domain.bounds().0 {
                &mut ways[at]
            } else {
                ways.push_mut(ways[at].clone())
            };
            way.state.set(var, value);
            if self.follows_courses {
                way.course.pick(var.index(), variable.span, Some(var), self.tick, value);
            }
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
    statement.exprs().try_for_each(|id| state.read(model, id).map(drop))
}

/// Joins the ways that have reached the same state.
pub(super) fn merge(ways: &mut Vec<Way>, tape: &mut Tape) {
    if ways.len() < 2 {
        return;
    }
    let mut states = IndexMap::<_, (Term, Option<u64>), FxBuildHasher>::default();
    for Way { state, weight, course, drawn } in ways.drain(..) {
        let join = |old: &mut (Term, Option<u64>)| {
            *old = (tape.binary(Operator::AddLogs, old.0, weight), old.1.max(drawn))
        };
        states.entry((state, course)).and_modify(join).or_insert((weight, drawn));
    }
    ways.extend(states.into_iter().map(|((state, course), (weight, drawn))| Way {
        state,
        weight,
        course,
        drawn,
    }));
}

/// The logarithm of the probability of them all.
pub(super) fn total(ways: &[Way], tape: &mut Tape) -> Term {
    ways.iter()
        .map(|way| way.weight)
        .reduce(|a, b| tape.binary(Operator::AddLogs, a, b))
        .unwrap_or(Term::known(f64::NEG_INFINITY))
}

fn logarithm(weight: &Real) -> f64 {
    let ln = |whole: &num_bigint::BigInt| {
        let spare = whole.bits().saturating_sub(64);
        let head = whole.to_u64().or_else(|| (whole >> spare).to_u64());
        (head.unwrap_or(1) as f64).ln() + spare as f64 * std::f64::consts::LN_2
    };
    ln(weight.numer()) - ln(weight.denom())
}
