//! TTL past statements as finite memory, and TTL sentences as linear-time formulas.
//!
//! A statement is first put in a normal [`Form`]. `patterns` then removes its quantifiers from the
//! inside out, leaving past operators such as `since`, and `realise` gives each operator its latch.
//! A quantifier that fits no pattern becomes an automaton, in `construct`.

mod automaton;
mod construct;
mod diagram;
mod form;
mod inclusion;
mod past;
mod patterns;
mod realise;
mod sentence;
#[cfg(test)]
mod tests;

use agentc_rules::{ExprId, Formula, Moment, Ttl};
use rustc_hash::FxHashMap;

use self::form::{Bounds, Form, Importer, Overreach};
use self::past::Pasts;
use super::memory::Latches;
use crate::{Fallible, Mistake};

const MOST_STATES: usize = 100_000;
const MOST_STEPS: u64 = 20_000_000;
const MOST_BITS: i64 = 20_000;
/// Keeps every sum of offsets far from overflow.
const LARGEST_OFFSET: i64 = 1 << 31;

/// Compiles one statement or sentence.
pub struct Compiler<'a> {
    latches: Latches<'a>,
    /// Words for the condition of each `At`.
    words: &'a FxHashMap<ExprId, String>,
    pasts: Pasts,
}

/// Why a statement cannot be compiled.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Refusal {
    Future(Overreach),
    TooManyStates,
    TooMuchWork,
    TooManyBits(i64),
    HugeOffset(i64),
}

/// Whether a statement cannot look past `Now`. One that cannot be compiled at all counts, so that
/// compiling it tells why.
pub fn is_past(statement: &Ttl) -> bool {
    let form = Importer::new(&mut Pasts::default()).import(statement);
    form.ok().and_then(|form| Bounds::default().overreach(&form, Moment::Now)).is_none()
}

impl<'a> Compiler<'a> {
    pub fn new(latches: Latches<'a>, words: &'a FxHashMap<ExprId, String>) -> Self {
        Self { latches, words, pasts: Pasts::default() }
    }

    /// The truth of a statement at the present tick. Its only free moment is `Now`. It is an error
    /// if the statement can look past `now`, or if its automaton passes the limit.
    pub fn past(mut self, statement: &Ttl) -> Fallible<ExprId> {
        let form = Importer::new(&mut self.pasts).import(statement);
        form.and_then(|form| self.present_truth(&form)).or_else(|it| self.refuse(it))
    }

    /// A sentence as a linear-time formula, or `None` if it has no form that can be checked. Its `Now` is tick 0.
    pub fn sentence(mut self, sentence: &Ttl) -> Fallible<Option<Formula>> {
        let form = Importer::new(&mut self.pasts).import(sentence);
        let linear = form.map(|form| sentence::translate(&form));
        let formula = |linear: Option<_>| linear.map(|it| self.formula(&it)).transpose();
        linear.and_then(formula).or_else(|it| self.refuse(it))
    }

    fn present_truth(&mut self, form: &Form) -> Result<ExprId, Refusal> {
        if let Some(overreach) = Bounds::default().overreach(form, Moment::Now) {
            return Err(Refusal::Future(overreach));
        }
        let past = patterns::eliminate(form, &mut self.pasts);
        self.realise(past)
    }

    fn refuse<T>(&self, refusal: Refusal) -> Fallible<T> {
        let mistake = match refusal {
            Refusal::Future(Overreach::Unbounded) => Mistake::NoUpperBound,
            Refusal::Future(Overreach::Binder(by)) => Mistake::LateBound { by },
            Refusal::Future(Overreach::Reading(condition, by)) => {
                Mistake::LateReading { condition: self.words_for(condition).to_owned(), by }
            }
            Refusal::TooManyStates => Mistake::TooManyStates,
            Refusal::TooMuchWork => Mistake::TooMuchWork,
            Refusal::TooManyBits(ticks) => Mistake::LongDistance { ticks },
            Refusal::HugeOffset(offset) => Mistake::HugeOffset { offset, most: LARGEST_OFFSET },
        };
        mistake.at(self.latches.origin.span)
    }

    fn words_for(&self, condition: ExprId) -> &str {
        self.words.get(&condition).map_or("a condition", String::as_str)
    }
}
