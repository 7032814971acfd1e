//! Removes quantifiers over time, from the inside out, in favour of past operators.
//!
//! The main pattern is a witness with a condition that has lasted from it:
//!
//! ```text
//! exists t in first..last { p @ t and forall u in t+1..end { q @ u } }       where last <= end
//! ```
//!
//! If any witness serves, the latest does. So this says that `q since p` holds at `last`, that `p`
//! holds somewhere in `first..last`, and that `q` holds throughout `last+1..end`. `once`,
//! `historically` and windows are the cases without `q`.
//!
//! Where `q` is due only from `t+n`, a witness excuses it for `n-1` ticks. That is
//! `q since once(p, n-1)`, which costs a counter however large `n` is.

use agentc_rules::{Moment, Term};

use super::form::{Binder, Bounds, Form, later, lookahead, term};
use super::past::{Past, PastId, Pasts};

/// How many nodes case splits may create in one statement before automata take over.
const SPLITTING_ALLOWANCE: i64 = 5_000;

/// A past statement whose only free moment is `Now`, as a formula over the present tick.
pub(super) fn eliminate(form: &Form, pasts: &mut Pasts) -> PastId {
    let mut rewriter = Rewriter { pasts, bounds: Bounds::default(), spare: SPLITTING_ALLOWANCE };
    let rewritten = rewriter.rewrite(form);
    let past = rewriter.seen_from(&rewritten, term(Moment::Now, 0));
    past.unwrap_or_else(|| pasts.intern(Past::Statement(form.clone())))
}

struct Rewriter<'a> {
    pasts: &'a mut Pasts,
    bounds: Bounds,
    spare: i64,
}

/// A `Sometime` that starts at a fixed distance from a binder's variable.
#[derive(Clone, Copy)]
struct Stretch {
    past: PastId,
    start: i64,
    end: Term,
}

impl Stretch {
    /// How long after a witness to recognise it: just before the stretch starts, unless a witness at
    /// `last` would then be recognised after its end.
    fn delay(&self, last: Term) -> i64 {
        let room =
            if self.end.base == last.base { self.end.offset - last.offset } else { i64::MAX };
        room.min(self.start - 1)
    }
}

/// The conjuncts of a binder that fits a pattern.
#[derive(Default)]
struct Witness {
    /// About the variable alone.
    local: Vec<Form>,
    never: Vec<Stretch>,
    sometime: Vec<Stretch>,
    /// The lower bounds, apart from constants.
    first: Vec<Term>,
}

impl Rewriter<'_> {
    fn rewrite(&mut self, form: &Form) -> Form {
        match form {
            Form::Sometime(past, from, to) => self.sometime(*past, *from, *to),
            Form::Exists(time, conjuncts) => {
                self.bounds.enter(*time, conjuncts);
                let rewritten = form.map(|conjunct| self.rewrite(conjunct));
                Form::and(rewritten.conjuncts().into_iter().map(|conjunct| match conjunct {
                    Form::Exists(own, all) if own == *time => self.remove(&Binder::new(own, &all)),
                    outside => outside,
                }))
            }
            _ => form.map(|operand| self.rewrite(operand)),
        }
    }

    fn remove(&mut self, binder: &Binder) -> Form {
        let single = binder.upper.iter().any(|bound| binder.lower.contains(bound));
        if let Some(instance) = single.then(|| binder.spelled_out()).flatten() {
            return self.rewrite(&instance);
        }
        if let Some(form) = self.match_pattern(binder) {
            return form;
        }
        let mixed = |form: &Form| !form.is_only_about(binder.moment());
        let cases =
            (self.spare > 0).then(|| binder.distributed(mixed).or_else(|| binder.spelled_out()));
        if let Some(cases) = cases.flatten() {
            self.spare -= cases.size();
            return self.rewrite(&cases);
        }
        self.leave_to_automaton(binder.form())
    }

    /// A quantifier about one moment gets an automaton of its own, so that patterns can go on around it.
    fn leave_to_automaton(&mut self, form: Form) -> Form {
        let moment = match form.free()[..] {
            [] => Moment::Now,
            [moment] => moment,
            _ => return form,
        };
        let Some(ticks) = lookahead(&form, moment) else { return form };
        let statement = form.with(moment, term(Moment::Now, -ticks));
        Form::holds(self.pasts.intern(Past::Statement(statement)), term(moment, ticks))
    }

    fn match_pattern(&mut self, binder: &Binder) -> Option<Form> {
        let time = binder.moment();
        let (mut witness, last) = self.classify(binder)?;
        let is_cut_short = |stretch: &Stretch| stretch.delay(last).max(0) < stretch.start - 1;
        if witness.never.len() > 1 && witness.never.iter().any(is_cut_short) {
            return witness.sometime.is_empty().then(|| self.match_each_stretch(binder))?;
        }
        // The witness is recognised at the latest tick that it reads.
        let readings = witness.local.iter().map(|form| lookahead(form, time));
        let starts = witness.never.iter().map(|stretch| Some(stretch.delay(last)));
        let delay = readings.chain(starts).try_fold(0, |most, ticks| Some(ticks?.max(most)))?;
        let (recognised, deadline) = (term(time, delay), later(last, delay));

        let early = |stretch: &&Stretch| !self.bounds.proves_at_most(deadline, stretch.end);
        if let Some(stretch) = witness.never.iter().find(early) {
            let cut = later(stretch.end, -delay);
            if cut.base != last.base || self.spare <= 0 {
                return None;
            }
            let late = binder.clone().starting(later(cut, 1)).spelled_out()?;
            let cases = Form::or([binder.clone().up_to(cut).form(), late]);
            self.spare -= cases.size();
            return Some(self.rewrite(&cases));
        }

        let mut parts = Vec::new();
        for &Stretch { past, start, end } in &witness.never {
            witness.local.push(self.sometime(past, term(time, start), recognised).negated());
            parts.push(self.sometime(past, later(deadline, 1), end).negated());
        }
        let local = self.seen_from(&Form::and(witness.local), recognised)?;
        let possible = self.pasts.elapsed(delay);
        let found = self.pasts.and([local, possible]);
        let unconstrained = witness.never.is_empty() && witness.first.is_empty();
        match witness.sometime[..] {
            [] => {}
            [next] if unconstrained => return self.sequence(found, deadline, next, delay),
            _ => return None,
        }
        if !witness.never.is_empty() || unconstrained {
            let lasting: Vec<_> = witness.never.iter().map(|it| self.pasts.not(it.past)).collect();
            let lasting = self.pasts.and(lasting);
            let grace = witness.never.iter().map(|it| it.start - 1 - delay).fold(0, i64::max);
            let excused = self.pasts.within(found, grace);
            parts.insert(0, Form::holds(self.pasts.since(lasting, excused), deadline));
        }
        for first in witness.first {
            parts.push(self.sometime(found, later(first, delay), deadline));
        }
        Some(Form::and(parts))
    }

    /// The latest witness serves every stretch that any witness does, so each can be asked apart.
    fn match_each_stretch(&mut self, binder: &Binder) -> Option<Form> {
        let (local, stretches): (Vec<_>, Vec<_>) =
            binder.body.iter().cloned().partition(|form| form.is_only_about(binder.moment()));
        let alone = |stretch| {
            let body = local.iter().cloned().chain([stretch]).collect();
            self.match_pattern(&Binder { body, ..binder.clone() })
        };
        stretches.into_iter().map(alone).collect::<Option<Vec<_>>>().map(Form::and)
    }

    /// The conjuncts by kind, and the one upper bound that matters.
    fn classify(&self, binder: &Binder) -> Option<(Witness, Term)> {
        let (time, mut witness) = (binder.moment(), Witness::default());
        let is_constant = |bound: &Term| bound.base == Moment::Start;
        let (fixed, moving): (Vec<Term>, Vec<Term>) =
            binder.upper.iter().partition(|it| is_constant(it));
        let least = |a: &&Term| moving.iter().all(|b| self.bounds.proves_at_most(**a, *b));
        let last = *if moving.is_empty() { fixed.first() } else { moving.iter().find(least) }?;
        let caps = fixed.into_iter().filter(|&cap| cap != last);
        witness.local.extend(caps.map(|cap| Form::at_most(term(time, 0), cap)));
        for &first in &binder.lower {
            if is_constant(&first) {
                witness.local.push(Form::at_most(first, term(time, 0)));
            } else {
                witness.first.push(first);
            }
        }
        for form in &binder.body {
            let (list, inner) = match form {
                _ if form.is_only_about(time) => {
                    witness.local.push(form.clone());
                    continue;
                }
                Form::Not(inner) => (&mut witness.never, &**inner),
                _ => (&mut witness.sometime, form),
            };
            match *inner {
                Form::Sometime(past, from, end) if from.base == time => {
                    list.push(Stretch { past, start: from.offset, end });
                }
                _ => return None,
            }
        }
        witness.never.retain(|stretch| {
            let starts_too_late = |first: &Term| {
                self.bounds.proves_at_most(later(stretch.end, 1), later(*first, stretch.start))
            };
            !witness.first.iter().any(starts_too_late)
        });
        Some((witness, last))
    }

    /// One thing and then another: `once(next and previously(once(found), gap))`.
    fn sequence(
        &mut self,
        found: PastId,
        deadline: Term,
        next: Stretch,
        delay: i64,
    ) -> Option<Form> {
        let gap = next.start - delay;
        if gap < 0 || !self.bounds.proves_at_most(later(next.end, -gap), deadline) {
            return None;
        }
        let earlier = self.pasts.once(found);
        let earlier = self.pasts.previously(earlier, gap);
        let both = self.pasts.and([next.past, earlier]);
        Some(Form::holds(self.pasts.once(both), next.end))
    }

    fn sometime(&mut self, past: PastId, from: Term, to: Term) -> Form {
        if past == PastId::FALSE || from.base == to.base && from.offset > to.offset {
            Form::Const(false)
        } else if from.base == to.base {
            Form::holds(self.pasts.within(past, to.offset - from.offset), to)
        } else if from.base == Moment::Start {
            let begun = self.pasts.elapsed(from.offset);
            let counted = self.pasts.and([past, begun]);
            Form::holds(self.pasts.once(counted), to)
        } else {
            Form::Sometime(past, from, to)
        }
    }

    /// A form about one moment as a formula to be read at `view`, which is no earlier than that moment.
    fn seen_from(&mut self, form: &Form, view: Term) -> Option<PastId> {
        let mut each = |all: &[Form]| -> Option<Vec<PastId>> {
            all.iter().map(|form| self.seen_from(form, view)).collect()
        };
        Some(match form {
            Form::Const(true) => PastId::TRUE,
            Form::Const(false) => PastId::FALSE,
            Form::Holds(_, at) if at.offset > view.offset => return None,
            Form::Holds(subject, at) if at.base == view.base => {
                self.pasts.previously(subject.past, view.offset - at.offset)
            }
            Form::Holds(subject, Term { base: Moment::Start, offset }) => {
                let (reached, passed) =
                    (self.pasts.elapsed(*offset), self.pasts.elapsed(offset + 1));
                let fresh = self.pasts.not(passed);
                let then = self.pasts.and([subject.past, reached, fresh]);
                self.pasts.once(then)
            }
            Form::AtMost(a, b) if (a.base, b.base) == (Moment::Start, view.base) => {
                self.pasts.elapsed(a.offset - b.offset + view.offset)
            }
            Form::AtMost(a, b) if (a.base, b.base) == (view.base, Moment::Start) => {
                let passed = self.pasts.elapsed(b.offset - a.offset + view.offset + 1);
                self.pasts.not(passed)
            }
            Form::Not(a) => {
                let a = self.seen_from(a, view)?;
                self.pasts.not(a)
            }
            Form::And(all) => {
                let all = each(all)?;
                self.pasts.and(all)
            }
            Form::Or(all) => {
                let all = each(all)?;
                self.pasts.or(all)
            }
            Form::Iff(a, b) => {
                let both = Past::Iff(self.seen_from(a, view)?, self.seen_from(b, view)?);
                self.pasts.intern(both)
            }
            Form::Holds(..) | Form::AtMost(..) | Form::Sometime(..) | Form::Exists(..) => {
                return None;
            }
        })
    }
}
