//! TTL sentences as linear-time formulas over past statements.
//!
//! A form about one moment is translated into a formula to be read at that moment. What cannot look
//! past the moment is a past statement, and a quantifier over later ticks is `eventually` or `until`.
//! A behaviour's long form has two quantifiers that share an interval, so they change places:
//! `exists t { exists t1 > t { .. } }` is `exists t1 { exists t < t1 { .. } }`, whose inner one is past.
//! Every step is an equivalence; a sentence that none of them fits is not translated.

use agentc_rules::{Formula, Moment, Temporal};

use super::form::{Binder, Form, lookahead, offset_from, term};
use super::{Compiler, MOST_BITS, Refusal};

/// Beyond this tick, a counter finds an absolute time more cheaply than a chain of `next`s.
const LONGEST_CHAIN_FROM_START: i64 = 8;

pub(super) enum Linear {
    /// A past statement about `Now`.
    Past(Form),
    Not(Box<Linear>),
    And(Vec<Linear>),
    Or(Vec<Linear>),
    Iff(Box<Linear>, Box<Linear>),
    After(i64, Box<Linear>),
    Within(i64, Box<Linear>),
    Eventually(Box<Linear>),
    Until(Box<Linear>, Box<Linear>),
}

pub(super) fn translate(sentence: &Form) -> Option<Linear> {
    let sentence = sentence.with(Moment::Now, term(Moment::Start, 0));
    let spare = 20_000 + 200 * sentence.size();
    Translator { spare, unused: sentence.unused_variable() }.at(&sentence, Moment::Start)
}

struct Translator {
    /// How many more nodes may be looked at, since case splits can multiply.
    spare: i64,
    unused: u32,
}

impl Translator {
    /// The form mentions only this moment and `Start`.
    fn at(&mut self, form: &Form, moment: Moment) -> Option<Linear> {
        if lookahead(form, moment) == Some(0) {
            return in_hindsight(form, moment);
        }
        Some(match form {
            Form::Not(a) => Linear::Not(Box::new(self.at(a, moment)?)),
            Form::And(all) => Linear::And(self.each(all, moment, Form::and)?),
            Form::Or(all) => Linear::Or(self.each(all, moment, Form::or)?),
            Form::Iff(a, b) => {
                Linear::Iff(Box::new(self.at(a, moment)?), Box::new(self.at(b, moment)?))
            }
            Form::Exists(time, conjuncts) => {
                self.spare -= form.size();
                let binder = Binder::new(*time, conjuncts);
                let direct = (self.spare > 0).then(|| self.exists(&binder, moment)).flatten();
                direct.or_else(|| in_hindsight(form, moment))?
            }
            Form::Const(_) | Form::Holds(..) | Form::Sometime(..) | Form::AtMost(..) => {
                in_hindsight(form, moment)?
            }
        })
    }

    /// The operands that are past statements come first, as one.
    fn each(
        &mut self,
        all: &[Form],
        moment: Moment,
        join: fn(Vec<Form>) -> Form,
    ) -> Option<Vec<Linear>> {
        let is_past = |form: &Form| lookahead(form, moment) == Some(0);
        let (past, future): (Vec<_>, Vec<_>) = all.iter().cloned().partition(is_past);
        let past = (!past.is_empty()).then(|| join(past));
        past.iter().chain(&future).map(|form| self.at(form, moment)).collect()
    }

    fn exists(&mut self, binder: &Binder, moment: Moment) -> Option<Linear> {
        let endless = |inner: &Binder| inner.upper.is_empty();
        let looks_ahead = |form: &Form| {
            !form.is_only_about(binder.moment()) || lookahead(form, binder.moment()).is_none()
        };
        self.swapped(binder, moment, endless)
            .or_else(|| self.ahead(binder, moment))
            .or_else(|| self.swapped(binder, moment, |inner| !endless(inner)))
            .or_else(|| self.at(&binder.spelled_out()?, moment))
            .or_else(|| self.at(&binder.distributed(looks_ahead)?, moment))
    }

    /// With an inner quantifier over later ticks moved outside.
    fn swapped(
        &mut self,
        outer: &Binder,
        moment: Moment,
        suits: impl Fn(&Binder) -> bool,
    ) -> Option<Linear> {
        if moment != Moment::Start {
            return None;
        }
        let (at, inner) = outer.body.iter().enumerate().find_map(|(at, form)| {
            let Form::Exists(time, conjuncts) = form else { return None };
            let inner = Binder::new(*time, conjuncts);
            let follows = offset_from(&inner.lower, outer.moment()).is_some();
            (follows && lookahead(form, outer.moment()) != Some(0) && suits(&inner))
                .then_some((at, inner))
        })?;
        let (time, mut outer) = (self.unused, outer.clone());
        self.unused += 1;
        outer.body[at] =
            Form::and(inner.conjuncts()).with(inner.moment(), term(Moment::Bound(time), 0));
        let Form::Exists(time, conjuncts) = Form::exists(time, [outer.form()]) else { return None };
        self.ahead(&Binder::new(time, &conjuncts), moment)
    }

    /// A quantifier over the ticks from some distance after the moment.
    fn ahead(&mut self, binder: &Binder, moment: Moment) -> Option<Linear> {
        let time = binder.moment();
        let (mut first, last) =
            (offset_from(&binder.lower, moment), offset_from(&binder.upper, moment));
        let mut rest = binder.clone();
        rest.upper.retain(|bound| bound.base != moment);
        if moment == Moment::Start && first.is_none_or(|tick| tick > LONGEST_CHAIN_FROM_START) {
            first = Some(0);
        } else {
            rest.lower.retain(|bound| bound.base != moment);
        }
        let (mut goal, mixed): (Vec<_>, Vec<_>) =
            rest.conjuncts().into_iter().partition(|form| form.is_only_about(time));
        let waits =
            mixed.iter().map(|form| Wait::new(form, moment, time)).collect::<Option<Vec<_>>>()?;

        let start = waits.iter().map(|wait| wait.start).chain(first).fold(0, i64::max);
        if last.is_some_and(|last| last < start) {
            return None;
        }
        if first != Some(start) {
            let early = binder.clone().up_to(term(moment, start - 1)).form();
            let late = binder.clone().starting(term(moment, start)).form();
            return self.at(&Form::or([early, late]), moment);
        }

        let (mut parts, mut meanwhile) = (Vec::new(), Vec::new());
        for wait in waits {
            if wait.start < start {
                let mut opening = wait.breach.clone();
                opening.upper = vec![term(moment, start - 1)];
                parts.push(self.at(&opening.form().negated(), moment)?);
            }
            let lasting = Form::and(wait.breach.body.clone()).negated();
            meanwhile.push(lasting.with(wait.breach.moment(), term(time, 0)));
            goal.extend(meanwhile.last().filter(|_| wait.includes_end).cloned());
        }
        let goal = Form::and(goal);
        let mut reached = || self.at(&goal, time).map(Box::new);
        let mut search = Vec::new();
        match last {
            Some(last) if last == start => search.push(*reached()?),
            Some(last) => search.push(Linear::Within(last - start, reached()?)),
            None if meanwhile.is_empty() => search.push(Linear::Eventually(reached()?)),
            None => {}
        }
        // If any witness serves, the earliest does, so the deadline and the wait can be asked apart.
        if !meanwhile.is_empty() {
            let goal = reached()?;
            search.push(Linear::Until(Box::new(self.at(&Form::and(meanwhile), time)?), goal));
        }
        parts.push(Linear::After(start, Box::new(Linear::And(search))));
        Some(Linear::And(parts))
    }
}

/// A conjunct which says that nothing bad happens between the moment and a later witness.
struct Wait {
    breach: Binder,
    start: i64,
    includes_end: bool,
}

impl Wait {
    fn new(form: &Form, moment: Moment, witness: Moment) -> Option<Self> {
        let Form::Not(inner) = form else { return None };
        let Form::Exists(time, conjuncts) = &**inner else { return None };
        let breach = Binder::new(*time, conjuncts);
        let (&[from], &[to]) = (&breach.lower[..], &breach.upper[..]) else { return None };
        let fits = (from.base, to.base) == (moment, witness)
            && (-1..=0).contains(&to.offset)
            && breach.body.iter().all(|form| form.is_only_about(breach.moment()));
        fits.then_some(Wait { breach, start: from.offset, includes_end: to.offset == 0 })
    }
}

/// A form that looks a bounded way ahead is a past statement that many ticks later.
fn in_hindsight(form: &Form, moment: Moment) -> Option<Linear> {
    let ticks = lookahead(form, moment)?;
    let (now, start) = (term(Moment::Now, 0), term(Moment::Start, ticks));
    if moment == Moment::Start && ticks > LONGEST_CHAIN_FROM_START {
        let then = Form::and([Form::at_most(start, now), from_start(form, ticks)]);
        return Some(Linear::Within(ticks, Box::new(Linear::Past(then))));
    }
    let statement = match moment {
        Moment::Start => from_start(form, ticks),
        Moment::Now | Moment::Bound(_) => form.with(moment, term(Moment::Now, -ticks)),
    };
    // `Start + n` is known to be past only here, where `now` is at least `ticks`.
    (lookahead(&statement, Moment::Now) == Some(0))
        .then(|| Linear::After(ticks, Box::new(Linear::Past(statement))))
}

/// The form as a statement about `Now`, for use at exactly this tick.
fn from_start(form: &Form, tick: i64) -> Form {
    form.with(Moment::Start, term(Moment::Now, -tick))
}

impl Compiler<'_> {
    pub(super) fn formula(&mut self, linear: &Linear) -> Result<Formula, Refusal> {
        self.signed(linear, true)
    }

    /// The formula or its negation, with `not eventually` as `always`.
    fn signed(&mut self, linear: &Linear, sign: bool) -> Result<Formula, Refusal> {
        let temporal = |operator| Formula::Linear(Box::new(operator));
        let with_sign = |formula| if sign { formula } else { Formula::Not(Box::new(formula)) };
        let span = self.latches.origin.span;
        let marked =
            |formula| Formula::Labelled { text: String::new(), span, formula: Box::new(formula) };
        Ok(match linear {
            Linear::Past(statement) => {
                let truth = self.present_truth(statement)?;
                Formula::state(if sign { truth } else { self.latches.model.exprs.not(truth) })
            }
            Linear::Not(a) => self.signed(a, !sign)?,
            Linear::And(all) | Linear::Or(all) if all.len() == 1 => self.signed(&all[0], sign)?,
            Linear::And(all) | Linear::Or(all) => {
                let all = all.iter().map(|it| self.signed(it, sign));
                let mut all = all.collect::<Result<Vec<_>, _>>()?;
                if matches!(linear, Linear::And(_)) == sign {
                    return Ok(Formula::And(all));
                }
                // Readers know an implication by its negated left side.
                if let Some(first) = all.first_mut()
                    && let Formula::State { expr, .. } = *first
                {
                    *first =
                        Formula::Not(Box::new(Formula::state(self.latches.model.exprs.not(expr))));
                }
                Formula::Or(all)
            }
            Linear::Iff(a, b) => {
                Formula::Iff(Box::new(self.formula(a)?), Box::new(self.signed(b, sign)?))
            }
            Linear::After(ticks, _) if *ticks > MOST_BITS => {
                return Err(Refusal::TooManyBits(*ticks));
            }
            Linear::After(ticks, a) => {
                let then = self.signed(a, sign)?;
                let then = if *ticks > 0 { marked(then) } else { then };
                (0..*ticks).fold(then, |a, _| temporal(Temporal::Next(a)))
            }
            Linear::Within(ticks, a) => {
                let ticks = u32::try_from(*ticks).map_err(|_| Refusal::HugeOffset(*ticks))?;
                with_sign(Formula::Within(ticks, Box::new(self.formula(a)?)))
            }
            Linear::Eventually(a) => {
                let operator = if sign { Temporal::Eventually } else { Temporal::Always };
                temporal(operator(marked(self.signed(a, sign)?)))
            }
            Linear::Until(a, b) => {
                with_sign(temporal(Temporal::Until(self.formula(a)?, self.formula(b)?)))
            }
        })
    }
}
