//! The normal form of first-order statements, and reasoning about the bounds of their variables.
//!
//! Negations are pushed inwards, a binder's bounds are among its conjuncts, and a conjunct that does
//! not mention the binder's variable stands outside it. So `forall t in time { t < now -> p @ t }`
//! and `forall t < now { p @ t }` have one form.

use agentc_rules::{ExprId, Moment, Term, Ttl};
use rustc_hash::FxHashMap;

use super::past::{Past, PastId, Pasts};
use super::{LARGEST_OFFSET, Refusal};

/// How many nodes spelling out a window may create.
const LARGEST_EXPANSION: i64 = 400;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Form {
    Const(bool),
    /// False before tick 0.
    Holds(Subject, Term),
    /// At some tick from the first term to the second. Their bases differ.
    Sometime(PastId, Term, Term),
    /// The bases differ.
    AtMost(Term, Term),
    Not(Box<Form>),
    And(Vec<Form>),
    Or(Vec<Form>),
    Iff(Box<Form>, Box<Form>),
    /// Each conjunct mentions the variable.
    Exists(u32, Vec<Form>),
}

/// What is read at a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Subject {
    pub past: PastId,
    /// The condition that the user wrote, for messages.
    pub written: ExprId,
}

pub(super) fn term(base: Moment, offset: i64) -> Term {
    Term { base, offset }
}

pub(super) fn later(term: Term, ticks: i64) -> Term {
    Term { offset: term.offset + ticks, ..term }
}

impl Form {
    pub fn holds(past: PastId, at: Term) -> Form {
        Form::read(Subject { past, written: ExprId::TRUE }, at)
    }

    fn read(subject: Subject, at: Term) -> Form {
        match subject.past {
            PastId::FALSE => Form::Const(false),
            PastId::TRUE => Form::at_most(term(Moment::Start, 0), at),
            _ if at.base == Moment::Start && at.offset < 0 => Form::Const(false),
            _ => Form::Holds(subject, at),
        }
    }

    pub fn at_most(a: Term, b: Term) -> Form {
        match (a.base, b.base) {
            _ if a.base == b.base => Form::Const(a.offset <= b.offset),
            (Moment::Start, _) if a.offset <= b.offset => Form::Const(true),
            (_, Moment::Start) if a.offset > b.offset => Form::Const(false),
            _ => Form::AtMost(a, b),
        }
    }

    pub fn negated(self) -> Form {
        match self {
            Form::Const(value) => Form::Const(!value),
            Form::AtMost(a, b) => Form::at_most(later(b, 1), a),
            Form::Not(inner) => *inner,
            Form::And(all) => Form::or(all.into_iter().map(Form::negated)),
            Form::Or(all) => Form::and(all.into_iter().map(Form::negated)),
            Form::Holds(..) | Form::Sometime(..) | Form::Iff(..) | Form::Exists(..) => {
                Form::Not(Box::new(self))
            }
        }
    }

    pub fn and(all: impl IntoIterator<Item = Form>) -> Form {
        Form::junction(all.into_iter().flat_map(Form::conjuncts).collect(), true, Form::And)
    }

    pub fn or(all: impl IntoIterator<Item = Form>) -> Form {
        let disjuncts = |form| if let Form::Or(all) = form { all } else { vec![form] };
        Form::junction(all.into_iter().flat_map(disjuncts).collect(), false, Form::Or)
    }

    fn junction(mut all: Vec<Form>, neutral: bool, node: fn(Vec<Form>) -> Form) -> Form {
        if all.contains(&Form::Const(!neutral)) {
            return Form::Const(!neutral);
        }
        all.retain(|form| *form != Form::Const(neutral));
        if all.len() > 1 { node(all) } else { all.pop().unwrap_or(Form::Const(neutral)) }
    }

    pub fn iff(a: Form, b: Form) -> Form {
        match (a, b) {
            (Form::Const(true), other) | (other, Form::Const(true)) => other,
            (Form::Const(false), other) | (other, Form::Const(false)) => other.negated(),
            (a, b) => Form::Iff(Box::new(a), Box::new(b)),
        }
    }

    pub fn exists(time: u32, conjuncts: impl IntoIterator<Item = Form>) -> Form {
        let all = Form::and(conjuncts).conjuncts().into_iter();
        let (inside, mut outside): (Vec<_>, Vec<_>) =
            all.partition(|form| form.mentions(Moment::Bound(time)));
        if !inside.is_empty() {
            outside.push(Form::Exists(time, inside));
        }
        Form::and(outside)
    }

    pub fn conjuncts(self) -> Vec<Form> {
        if let Form::And(all) = self { all } else { vec![self] }
    }

    pub fn operands(&self) -> Vec<&Form> {
        match self {
            Form::Const(_) | Form::Holds(..) | Form::Sometime(..) | Form::AtMost(..) => Vec::new(),
            Form::Not(a) => vec![a],
            Form::Iff(a, b) => vec![a, b],
            Form::And(all) | Form::Or(all) | Form::Exists(_, all) => all.iter().collect(),
        }
    }

    /// Visits this form and all inside it.
    pub fn walk(&self, visit: &mut impl FnMut(&Form)) {
        visit(self);
        self.operands().into_iter().for_each(|operand| operand.walk(visit));
    }

    pub fn size(&self) -> i64 {
        let mut size = 0;
        self.walk(&mut |_| size += 1);
        size
    }

    pub fn mentions(&self, moment: Moment) -> bool {
        match self {
            Form::Holds(_, at) => at.base == moment,
            Form::Sometime(_, a, b) | Form::AtMost(a, b) => a.base == moment || b.base == moment,
            _ => self.operands().into_iter().any(|operand| operand.mentions(moment)),
        }
    }

    /// The moments other than `Start` that it mentions and does not bind.
    pub fn free(&self) -> Vec<Moment> {
        let (mut free, mut bound) = (Vec::new(), vec![Moment::Start]);
        self.walk(&mut |form| {
            let bases = match form {
                Form::Holds(_, at) => [at.base; 2],
                Form::Sometime(_, a, b) | Form::AtMost(a, b) => [a.base, b.base],
                Form::Exists(time, _) => return bound.push(Moment::Bound(*time)),
                _ => return,
            };
            for base in bases {
                if !free.contains(&base) && !bound.contains(&base) {
                    free.push(base);
                }
            }
        });
        free
    }

    /// Whether it mentions nothing but this moment and `Start`.
    pub fn is_only_about(&self, moment: Moment) -> bool {
        self.free().iter().all(|&free| free == moment)
    }

    /// Rebuilds it from what `change` gives for each operand.
    pub fn map(&self, mut change: impl FnMut(&Form) -> Form) -> Form {
        match self {
            Form::Const(_) | Form::Holds(..) | Form::Sometime(..) | Form::AtMost(..) => {
                self.clone()
            }
            Form::Not(a) => change(a).negated(),
            Form::Iff(a, b) => Form::iff(change(a), change(b)),
            Form::And(all) => Form::and(all.iter().map(change)),
            Form::Or(all) => Form::or(all.iter().map(change)),
            Form::Exists(time, all) => Form::exists(*time, all.iter().map(change)),
        }
    }

    /// With `value` for `moment`. The two agree wherever `value` is not negative.
    pub fn with(&self, moment: Moment, value: Term) -> Form {
        let new = |old: &Term| if old.base == moment { later(value, old.offset) } else { *old };
        match self {
            Form::Holds(subject, at) => Form::read(*subject, new(at)),
            Form::Sometime(past, from, to) => Form::Sometime(*past, new(from), new(to)),
            Form::AtMost(a, b) => Form::at_most(new(a), new(b)),
            _ => self.map(|operand| operand.with(moment, value)),
        }
    }

    pub fn unused_variable(&self) -> u32 {
        let mut unused = 0;
        self.walk(&mut |form| {
            if let Form::Exists(time, _) = form {
                unused = unused.max(time + 1);
            }
        });
        let number = |moment| if let Moment::Bound(time) = moment { time + 1 } else { 0 };
        self.free().into_iter().map(number).fold(unused, u32::max)
    }
}

/// The conjuncts of a binder, sorted into its bounds, of which each base has at most one, and the rest.
#[derive(Clone)]
pub(super) struct Binder {
    pub time: u32,
    pub lower: Vec<Term>,
    pub upper: Vec<Term>,
    pub body: Vec<Form>,
}

impl Binder {
    pub fn new(time: u32, conjuncts: &[Form]) -> Self {
        let mut binder = Binder { time, lower: Vec::new(), upper: Vec::new(), body: Vec::new() };
        for conjunct in conjuncts {
            match conjunct {
                Form::AtMost(a, b) if a.base == binder.moment() => {
                    binder = binder.up_to(later(*b, -a.offset));
                }
                Form::AtMost(a, b) => binder = binder.starting(later(*a, -b.offset)),
                _ => binder.body.push(conjunct.clone()),
            }
        }
        binder
    }

    pub fn moment(&self) -> Moment {
        Moment::Bound(self.time)
    }

    pub fn starting(mut self, bound: Term) -> Self {
        tighten(&mut self.lower, bound, i64::max);
        self
    }

    pub fn up_to(mut self, bound: Term) -> Self {
        tighten(&mut self.upper, bound, i64::min);
        self
    }

    pub fn conjuncts(&self) -> Vec<Form> {
        let time = term(self.moment(), 0);
        let lower = self.lower.iter().map(|&bound| Form::at_most(bound, time));
        let upper = self.upper.iter().map(|&bound| Form::at_most(time, bound));
        lower.chain(upper).chain(self.body.iter().cloned()).collect()
    }

    pub fn form(&self) -> Form {
        Form::exists(self.time, self.conjuncts())
    }

    /// A disjunction over the variable's values, if they lie in a short window.
    pub fn spelled_out(&self) -> Option<Form> {
        let (base, first, last) = self.upper.iter().find_map(|upper| {
            let unstated = (upper.base == Moment::Start).then_some(0);
            Some((upper.base, offset_from(&self.lower, upper.base).or(unstated)?, upper.offset))
        })?;
        let body = Form::and(self.conjuncts());
        let instance = |offset| {
            let value = term(base, offset);
            let exists = Form::at_most(term(Moment::Start, 0), value);
            Form::and([exists, body.with(self.moment(), value)])
        };
        let short = (last - first).saturating_mul(body.size()) <= LARGEST_EXPANSION;
        short.then(|| Form::or((first..=last).map(instance)))
    }

    /// A binder for each side of the first disjunction among the conjuncts that passes the test.
    pub fn distributed(&self, test: impl Fn(&Form) -> bool) -> Option<Form> {
        let at = self.body.iter().position(|form| matches!(form, Form::Or(_)) && test(form))?;
        let side = |side: &Form| {
            let mut binder = self.clone();
            binder.body[at] = side.clone();
            binder.form()
        };
        Some(Form::or(self.body[at].operands().into_iter().map(side)))
    }
}

pub(super) fn offset_from(bounds: &[Term], base: Moment) -> Option<i64> {
    bounds.iter().find(|bound| bound.base == base).map(|bound| bound.offset)
}

fn tighten(bounds: &mut Vec<Term>, new: Term, tighter: fn(i64, i64) -> i64) {
    match bounds.iter_mut().find(|bound| bound.base == new.base) {
        Some(bound) => bound.offset = tighter(bound.offset, new.offset),
        None => bounds.push(new),
    }
}

/// The furthest that a statement looks past a moment, in ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Overreach {
    Unbounded,
    Binder(i64),
    Reading(ExprId, i64),
}

impl Overreach {
    fn ticks(self) -> i64 {
        match self {
            Overreach::Unbounded => i64::MAX,
            Overreach::Binder(ticks) | Overreach::Reading(_, ticks) => ticks,
        }
    }
}

/// For each enclosing binder, every upper bound that follows from its own and those around it.
#[derive(Default)]
pub(super) struct Bounds(FxHashMap<u32, Vec<Term>>);

impl Bounds {
    pub fn enter(&mut self, time: u32, conjuncts: &[Form]) {
        let mut all = Vec::new();
        for conjunct in conjuncts {
            if let Form::AtMost(a, b) = conjunct
                && a.base == Moment::Bound(time)
            {
                let bounds = self.above(later(*b, -a.offset));
                bounds.for_each(|bound| tighten(&mut all, bound, i64::min));
            }
        }
        self.0.insert(time, all);
    }

    fn above(&self, term: Term) -> impl Iterator<Item = Term> {
        let known = if let Moment::Bound(time) = term.base { self.0.get(&time) } else { None };
        let known = known.into_iter().flatten().map(move |&bound| later(bound, term.offset));
        std::iter::once(term).chain(known)
    }

    /// The least `n` for which `term <= moment + n` is known.
    fn lead(&self, term: Term, moment: Moment) -> Option<i64> {
        let relevant = |bound: &Term| bound.base == moment || bound.base == Moment::Start;
        self.above(term).filter(relevant).map(|bound| bound.offset).min()
    }

    pub fn proves_at_most(&self, a: Term, b: Term) -> bool {
        self.lead(a, b.base).is_some_and(|lead| lead <= b.offset)
    }

    /// `None` if no binder and no reading can be later than the moment.
    pub fn overreach(&mut self, form: &Form, moment: Moment) -> Option<Overreach> {
        let past = |bounds: &Self, at: Term, kind: &dyn Fn(i64) -> Overreach| {
            let lead = bounds.lead(at, moment);
            lead.map_or(Some(Overreach::Unbounded), |ticks| (ticks > 0).then(|| kind(ticks)))
        };
        let own = match form {
            Form::Holds(subject, at) => {
                past(self, *at, &|ticks| Overreach::Reading(subject.written, ticks))
            }
            Form::Sometime(_, _, to) => past(self, *to, &Overreach::Binder),
            Form::Exists(time, conjuncts) => {
                self.enter(*time, conjuncts);
                past(self, term(Moment::Bound(*time), 0), &Overreach::Binder)
            }
            _ => None,
        };
        let inner = form.operands().into_iter().filter_map(|form| self.overreach(form, moment));
        own.into_iter().chain(inner).reduce(|a, b| if b.ticks() > a.ticks() { b } else { a })
    }
}

/// How many ticks past the moment the form can look, if that is bounded.
pub(super) fn lookahead(form: &Form, moment: Moment) -> Option<i64> {
    match Bounds::default().overreach(form, moment) {
        Some(Overreach::Unbounded) => None,
        overreach => Some(overreach.map_or(0, Overreach::ticks)),
    }
}

/// Gives every binder a number of its own.
pub(super) struct Importer<'a> {
    pasts: &'a mut Pasts,
    numbers: FxHashMap<u32, u32>,
    binders: u32,
}

impl<'a> Importer<'a> {
    pub fn new(pasts: &'a mut Pasts) -> Self {
        Self { pasts, numbers: FxHashMap::default(), binders: 0 }
    }

    pub fn import(&mut self, statement: &Ttl) -> Result<Form, Refusal> {
        Ok(match statement {
            Ttl::Const(value) => Form::Const(*value),
            Ttl::At(condition, at) => {
                let past = self.pasts.intern(Past::Condition(*condition));
                Form::read(Subject { past, written: *condition }, self.term(*at)?)
            }
            Ttl::AtMost(a, b) => Form::at_most(self.term(*a)?, self.term(*b)?),
            Ttl::Not(a) => self.import(a)?.negated(),
            Ttl::And(all) => Form::and(self.each(all)?),
            Ttl::Or(all) => Form::or(self.each(all)?),
            Ttl::Iff(a, b) => Form::iff(self.import(a)?, self.import(b)?),
            Ttl::Exists { time, from, to, body } => {
                let number = self.binders;
                self.binders += 1;
                let variable = term(Moment::Bound(number), 0);
                let mut conjuncts = Vec::new();
                if let Some(from) = from {
                    conjuncts.push(Form::at_most(self.term(*from)?, variable));
                }
                if let Some(to) = to {
                    conjuncts.push(Form::at_most(variable, self.term(*to)?));
                }
                self.numbers.insert(*time, number);
                conjuncts.push(self.import(body)?);
                Form::exists(number, conjuncts)
            }
        })
    }

    fn each(&mut self, all: &[Ttl]) -> Result<Vec<Form>, Refusal> {
        all.iter().map(|statement| self.import(statement)).collect()
    }

    fn term(&self, Term { base, offset }: Term) -> Result<Term, Refusal> {
        if !(-LARGEST_OFFSET..=LARGEST_OFFSET).contains(&offset) {
            return Err(Refusal::HugeOffset(offset));
        }
        let renumbered =
            if let Moment::Bound(time) = base { self.numbers.get(&time) } else { None };
        Ok(term(renumbered.map_or(base, |&number| Moment::Bound(number)), offset))
    }
}
