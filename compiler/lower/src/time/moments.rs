//! TTL statements as values.

use agentc_rules::{Moment, Term, Ttl};
use agentc_semantics::typed::LinearOperator;

pub const NOW: Term = Term { base: Moment::Now, offset: 0 };
pub const START: Term = Term { base: Moment::Start, offset: 0 };

/// Gives each quantifier a variable of its own.
#[derive(Default)]
pub struct TimeVariables(u32);

impl TimeVariables {
    pub fn fresh(&mut self) -> (u32, Term) {
        self.0 += 1;
        (self.0, Term { base: Moment::Bound(self.0), offset: 0 })
    }

    pub fn sometime(
        &mut self,
        from: Option<Term>,
        to: Option<Term>,
        body: impl FnOnce(&mut Self, Term) -> Ttl,
    ) -> Ttl {
        let (time, term) = self.fresh();
        Ttl::Exists { time, from, to, body: Box::new(body(self, term)) }
    }

    pub fn throughout(&mut self, from: Term, to: Option<Term>, p: &Ttl) -> Ttl {
        not(self.sometime(Some(from), to, |_, time| not(at(p, time))))
    }

    /// A linear-time operator as a quantifier.
    pub fn linear(
        &mut self,
        operator: LinearOperator,
        within: Option<u32>,
        operands: &[Ttl],
    ) -> Ttl {
        let last = within.map(|ticks| shifted(NOW, ticks.into()));
        match (operator, operands) {
            (LinearOperator::Next, [p]) => at(p, shifted(NOW, 1)),
            (LinearOperator::Always, [p]) => self.throughout(NOW, None, p),
            (LinearOperator::Until, [p, q]) => self.sometime(Some(NOW), None, |this, end| {
                Ttl::And(vec![at(q, end), this.throughout(NOW, Some(shifted(end, -1)), p)])
            }),
            _ => self.sometime(Some(NOW), last, |_, time| {
                Ttl::And(operands.iter().map(|p| at(p, time)).collect())
            }),
        }
    }
}

pub fn shifted(term: Term, ticks: i64) -> Term {
    Term { offset: term.offset.saturating_add(ticks), ..term }
}

pub fn not(statement: Ttl) -> Ttl {
    Ttl::Not(Box::new(statement))
}

/// `statement @ time`
pub fn at(statement: &Ttl, time: Term) -> Ttl {
    let moved = replaced(statement, Moment::Now, time);
    let never_negative = matches!(time, Term { base: Moment::Bound(_) | Moment::Now, offset: 0.. });
    match statement {
        Ttl::At(_, NOW) => moved,
        _ if never_negative && time.base != Moment::Now => moved,
        _ => Ttl::And(vec![Ttl::AtMost(START, time), moved]),
    }
}

pub fn replaced(statement: &Ttl, moment: Moment, by: Term) -> Ttl {
    let term = |term: &Term| if term.base == moment { shifted(by, term.offset) } else { *term };
    let inner = |statement: &Ttl| replaced(statement, moment, by);
    match statement {
        Ttl::Const(value) => Ttl::Const(*value),
        Ttl::At(condition, time) => Ttl::At(*condition, term(time)),
        Ttl::AtMost(a, b) => Ttl::AtMost(term(a), term(b)),
        Ttl::Not(a) => not(inner(a)),
        Ttl::And(all) => Ttl::And(all.iter().map(inner).collect()),
        Ttl::Or(all) => Ttl::Or(all.iter().map(inner).collect()),
        Ttl::Iff(a, b) => Ttl::Iff(Box::new(inner(a)), Box::new(inner(b))),
        Ttl::Exists { time, from, to, body } => Ttl::Exists {
            time: *time,
            from: from.as_ref().map(term),
            to: to.as_ref().map(term),
            body: Box::new(inner(body)),
        },
    }
}

fn operands(statement: &Ttl) -> Vec<&Ttl> {
    match statement {
        Ttl::Const(_) | Ttl::At(..) | Ttl::AtMost(..) => Vec::new(),
        Ttl::Not(a) | Ttl::Exists { body: a, .. } => vec![a],
        Ttl::And(all) | Ttl::Or(all) => all.iter().collect(),
        Ttl::Iff(a, b) => vec![a, b],
    }
}

pub fn size(statement: &Ttl) -> u64 {
    1 + operands(statement).into_iter().map(size).sum::<u64>()
}

/// Whether each of its time variables is bound inside it.
pub fn is_closed(statement: &Ttl) -> bool {
    binds_all(statement, &mut Vec::new())
}

fn binds_all(statement: &Ttl, bound: &mut Vec<u32>) -> bool {
    let (terms, binds) = match statement {
        Ttl::At(_, time) => ([Some(*time), None], None),
        Ttl::AtMost(a, b) => ([Some(*a), Some(*b)], None),
        Ttl::Exists { time, from, to, .. } => ([*from, *to], Some(*time)),
        Ttl::Const(_) | Ttl::Not(_) | Ttl::And(_) | Ttl::Or(_) | Ttl::Iff(..) => {
            ([None, None], None)
        }
    };
    let is_free = |it: &Term| matches!(it.base, Moment::Bound(time) if !bound.contains(&time));
    let (outer, free) = (bound.len(), terms.iter().flatten().any(is_free));
    bound.extend(binds);
    let closed = !free && operands(statement).into_iter().all(|operand| binds_all(operand, bound));
    bound.truncate(outer);
    closed
}
