//! The automaton of a past statement, by Büchi, Elgot and Trakhtenbrot's construction: a product for
//! each connective and a subset construction for each quantifier, minimised at each step.
//!
//! A run so far is a word, with `now` as its last letter. The value of a time variable is the first
//! tick at which its input is true. An automaton may answer anything while a free variable has no
//! value yet, because the variable's quantifier demands one.

use agentc_rules::{Moment, Term};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::Refusal;
use super::automaton::Automaton;
use super::diagram::{Effort, Input};
use super::form::{Form, term};
use super::past::{Past, PastId, Pasts};

/// The automaton, and what each of its letters stands for.
pub(super) fn automaton(
    statement: &Form,
    pasts: &mut Pasts,
) -> Result<(Automaton, Vec<PastId>), Refusal> {
    let statement = prepared(statement, &mut statement.unused_variable());
    let mut construction =
        Construction { pasts, letters: IndexSet::default(), effort: Effort::new() };
    let automaton = construction.of(&statement)?;
    Ok((automaton, construction.letters.into_iter().collect()))
}

/// Spells out each `Sometime`, and moves each variable to the latest tick that is read through it.
/// Every other reading is then a shift register, where an automaton would need 2^n states.
fn prepared(form: &Form, unused: &mut u32) -> Form {
    match form {
        Form::Sometime(past, from, to) => {
            let (time, at) = (*unused, term(Moment::Bound(*unused), 0));
            *unused += 1;
            let conjuncts =
                [Form::at_most(*from, at), Form::at_most(at, *to), Form::holds(*past, at)];
            Form::exists(time, conjuncts)
        }
        Form::Exists(time, conjuncts) => {
            let (moment, mut shift) = (Moment::Bound(*time), 0);
            let body = Form::and(conjuncts.iter().map(|conjunct| prepared(conjunct, unused)));
            body.walk(&mut |form| match form {
                Form::Holds(_, at) if at.base == moment => shift = shift.max(at.offset),
                _ => {}
            });
            let exists = Form::at_most(term(Moment::Start, shift), term(moment, 0));
            Form::exists(*time, [exists, body.with(moment, term(moment, -shift))])
        }
        _ => form.map(|operand| prepared(operand, unused)),
    }
}

struct Construction<'a> {
    pasts: &'a mut Pasts,
    letters: IndexSet<PastId, FxBuildHasher>,
    effort: Effort,
}

impl Construction<'_> {
    fn of(&mut self, form: &Form) -> Result<Automaton, Refusal> {
        match form {
            Form::Const(truth) => constant(*truth),
            Form::Holds(subject, at) => self.holds(subject.past, *at),
            Form::Sometime(..) => self.of(&prepared(form, &mut form.unused_variable())),
            Form::AtMost(a, b) => at_most(*a, *b),
            Form::Not(a) => Ok(self.of(a)?.negated()),
            Form::And(all) => self.fold(constant(true)?, all, |a, b| a && b),
            Form::Or(all) => self.fold(constant(false)?, all, |a, b| a || b),
            Form::Iff(a, b) => self.of(a)?.combined(&self.of(b)?, |a, b| a == b, &mut self.effort),
            Form::Exists(time, conjuncts) => {
                let input = Input::Time(*time);
                let has_value =
                    Automaton::reading([Some(input), None], false, |&seen, [here, _]| {
                        (seen || here, seen || here)
                    })?;
                self.fold(has_value, conjuncts, |a, b| a && b)?.hiding(input, &mut self.effort)
            }
        }
    }

    fn fold(
        &mut self,
        first: Automaton,
        rest: &[Form],
        connective: fn(bool, bool) -> bool,
    ) -> Result<Automaton, Refusal> {
        rest.iter().try_fold(first, |all, form| {
            all.combined(&self.of(form)?, connective, &mut self.effort)
        })
    }

    fn holds(&mut self, past: PastId, at: Term) -> Result<Automaton, Refusal> {
        let shifted = self.pasts.previously(past, -at.offset);
        let (letter, wanted) = match self.pasts[shifted] {
            Past::Not(inner) => (inner, false),
            _ => (shifted, true),
        };
        let letter = Input::Letter(self.letters.insert_full(letter).0 as u32);
        Automaton::reading([input(at.base), Some(letter)], None, |&read, [here, value]| {
            let read = read.or((here || at.base == Moment::Start).then_some(value == wanted));
            (read, read.unwrap_or(at.base == Moment::Now && value == wanted))
        })
    }
}

fn input(moment: Moment) -> Option<Input> {
    if let Moment::Bound(time) = moment { Some(Input::Time(time)) } else { None }
}

fn constant(truth: bool) -> Result<Automaton, Refusal> {
    Automaton::reading([None, None], (), |(), _| ((), truth))
}

/// What is known of two moments when a tick begins.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Race {
    Waiting,
    /// Only the left one has come, so many ticks ago.
    Left(i64),
    Right(i64),
    Over(bool),
}

fn at_most(a: Term, b: Term) -> Result<Automaton, Refusal> {
    let slack = b.offset - a.offset;
    let step = |race: Race, [left, right]: [bool; 2]| match race {
        Race::Over(_) => race,
        Race::Waiting if left && right => Race::Over(0 <= slack),
        Race::Waiting if left => Race::Left(1),
        Race::Waiting if right => Race::Right(1),
        Race::Waiting => race,
        Race::Left(age) if right => Race::Over(-age <= slack),
        Race::Left(age) => Race::Left(age + 1),
        Race::Right(age) if left => Race::Over(age <= slack),
        Race::Right(age) => Race::Right(age + 1),
    };
    Automaton::reading([input(a.base), input(b.base)], Race::Waiting, |&race, [left, right]| {
        let come = |is_last: bool| {
            [(a.base, left), (b.base, right)]
                .map(|(base, here)| here || base == Moment::Start || is_last && base == Moment::Now)
        };
        let next = match step(race, come(false)) {
            Race::Left(age) if -age <= slack => Race::Over(true),
            Race::Right(age) if age > slack => Race::Over(false),
            undecided => undecided,
        };
        (next, step(race, come(true)) == Race::Over(true))
    })
}
