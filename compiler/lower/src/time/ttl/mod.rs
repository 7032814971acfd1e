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

use agentc_base::{Code, Diagnostic};
use agentc_rules::{ExprId, Formula, Model, Moment, Ttl};
use rustc_hash::FxHashMap;

use self::form::{Bounds, Form, Importer, Overreach};
use self::past::Pasts;
use super::memory::{Memory, Origin};

const MOST_STATES: usize = 100_000;
const MOST_STEPS: u64 = 20_000_000;
const MOST_BITS: i64 = 20_000;
/// Keeps every sum of offsets far from overflow.
const LARGEST_OFFSET: i64 = 1 << 31;

pub struct Compiler<'a> {
    pub model: &'a mut Model,
    pub memory: &'a mut Memory,
    /// Words for the condition of each `At`.
    pub words: &'a FxHashMap<ExprId, String>,
    pub origin: &'a Origin,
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

impl Compiler<'_> {
    /// The truth of a statement at the present tick. Its only free moment is `Now`. It is an error
    /// if the statement can look past `now`, or if its automaton passes the limit.
    pub fn past(&mut self, statement: &Ttl) -> Result<ExprId, Box<Diagnostic>> {
        let mut pasts = Pasts::default();
        let form = Importer::new(&mut pasts).import(statement);
        form.and_then(|form| self.present_truth(&form, &mut pasts))
            .map_err(|refusal| self.explain(refusal))
    }

    /// A sentence as a linear-time formula, or `None` if it has no form that can be checked. Its `Now` is tick 0.
    pub fn sentence(&mut self, sentence: &Ttl) -> Result<Option<Formula>, Box<Diagnostic>> {
        let mut pasts = Pasts::default();
        let form = Importer::new(&mut pasts).import(sentence);
        let linear = form.map(|form| sentence::translate(&form));
        let formula =
            |linear: Option<_>| linear.map(|it| self.formula(&it, &mut pasts)).transpose();
        linear.and_then(formula).map_err(|refusal| self.explain(refusal))
    }

    fn present_truth(&mut self, form: &Form, pasts: &mut Pasts) -> Result<ExprId, Refusal> {
        if let Some(overreach) = Bounds::default().overreach(form, Moment::Now) {
            return Err(Refusal::Future(overreach));
        }
        let past = patterns::eliminate(form, pasts);
        self.realise(past, pasts)
    }

    fn explain(&self, refusal: Refusal) -> Box<Diagnostic> {
        let ticks = |count: i64| format!("{count} tick{}", if count == 1 { "" } else { "s" });
        let future = |label: String, help: &str| {
            Diagnostic::new(Code::LooksPastNow, "this statement about the past can look past `now`")
                .label(self.origin.span, label)
                .help(help)
        };
        let too_large = |label: String| {
            Diagnostic::new(
                Code::AutomatonTooLarge,
                "this statement about the past needs too large an automaton",
            )
            .label(self.origin.span, label)
            .help("shorten its offsets, or write parts of it with `once`, `since` and `previously`")
        };
        let too_far = |label: String| {
            Diagnostic::new(Code::TooManyTicks, "this statement reaches over too many ticks")
                .label(self.origin.span, label)
        };
        Box::new(match refusal {
            Refusal::Future(Overreach::Unbounded) => future(
                "a time variable here has no upper bound".into(),
                "bound it by `now` or by an earlier time, as in `exists t <= now { .. }`",
            ),
            Refusal::Future(Overreach::Binder(by)) => future(
                format!("a time variable here can be {} after `now`", ticks(by)),
                "lower its upper bound until that is at most `now`",
            ),
            Refusal::Future(Overreach::Reading(condition, by)) => future(
                format!("`{}` can be read {} after `now`", self.words_for(condition), ticks(by)),
                "every term after `@` must be at most `now`, whatever values the time variables take",
            ),
            Refusal::TooManyStates => {
                too_large("it passes the limit of 100,000 states".to_owned())
            }
            Refusal::TooMuchWork => too_large("building it passes the limit of 20 million steps of work".to_owned()),
            Refusal::TooManyBits(span) => too_far(format!(
                "an exact distance of {} passes the limit of 20,000 state bits",
                ticks(span)
            ))
            .help("an exact distance costs a bit for each tick, but a window such as `once(p, n)` costs one counter"),
            Refusal::HugeOffset(offset) => {
                too_far(format!("the offset {offset} passes the limit of {LARGEST_OFFSET}"))
                    .help("leave the bound out if it is meant to cover the whole run")
            }
        })
    }

    fn words_for(&self, condition: ExprId) -> &str {
        self.words.get(&condition).map_or("a condition", String::as_str)
    }
}
