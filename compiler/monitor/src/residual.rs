//! What a property still asks of the rest of a run.
//!
//! Each tick rewrites it, by the progression of Bacchus and Kabanza (2000): `always(p -> next(q))`
//! becomes `q and always(..)` at a tick with `p`. Equal and implied obligations are dropped, so its
//! size does not depend on the length of the run.

use std::cmp::Ordering;

use agentc_report::monitor::{Mark, Verdict};
use agentc_rules::{ExprId, VarId};

use super::property::{Node, NodeId, Property};
use super::scene::Scene;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Residual {
    True,
    False(Cause),
    Due(Due),
    /// Sorted, with at least two operands.
    And(Vec<Residual>),
    Or(Vec<Residual>),
}

/// A node that must hold from the next tick on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct Due {
    node: NodeId,
    /// What remains of a delay or a window.
    left: u32,
    cause: Cause,
}

/// Where an obligation arose, and the node that names it. It is only for the reader, so all causes are equal.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cause {
    pub since: Option<Mark>,
    pub name: Option<NodeId>,
}

/// Whether a condition has a value so many ticks after the one that follows the log, if the log settles it.
pub(super) type Foresight<'a> = dyn FnMut(ExprId, u32) -> Option<bool> + 'a;

pub(super) struct Progression<'a> {
    pub property: &'a Property,
    pub scene: &'a Scene<'a>,
    /// What to take for a literal that depends on this open variable; `None` makes it an error.
    pub in_doubt: &'a dyn Fn(VarId) -> Option<bool>,
    pub now: Mark,
}

impl Residual {
    pub fn of(property: &Property) -> Self {
        Residual::Due(Due { node: property.root(), left: 0, cause: Cause::default() })
    }

    pub fn is_settled(&self) -> bool {
        matches!(self, Residual::True | Residual::False(_))
    }

    pub fn size(&self) -> usize {
        match self {
            Residual::And(all) | Residual::Or(all) => all.iter().map(Residual::size).sum(),
            Residual::True | Residual::False(_) | Residual::Due(_) => 1,
        }
    }

    /// The verdict if the log ends here, with the obligation that is to blame. `always` then asks no more.
    pub fn at_end(&self, property: &Property, foresight: &mut Foresight<'_>) -> (Verdict, Cause) {
        match self {
            Residual::True => (Verdict::Satisfied, Cause::default()),
            Residual::False(cause) => (Verdict::Violated, *cause),
            Residual::Due(due) => beyond(property, *due, 0, foresight),
            Residual::And(all) | Residual::Or(all) => {
                let each = all.iter().map(|part| part.at_end(property, foresight));
                verdict_of(each, matches!(self, Residual::And(_)))
            }
        }
    }

    /// The conjunction or the disjunction, simplified.
    pub fn join(property: &Property, parts: Vec<Residual>, is_and: bool) -> Self {
        let mut all = Vec::with_capacity(parts.len());
        let mut failure = Cause::default();
        for part in parts {
            match (part, is_and) {
                (decisive @ Residual::False(_), true) | (decisive @ Residual::True, false) => {
                    return decisive;
                }
                (Residual::True, true) => {}
                (Residual::False(cause), false) => {
                    failure = if cause.name.is_some() || failure.name.is_none() {
                        cause
                    } else {
                        failure
                    };
                }
                (Residual::And(inner), true) | (Residual::Or(inner), false) => all.extend(inner),
                (other, _) => all.push(other),
            }
        }
        all.sort();
        all.dedup_by(|later, kept| absorbs(property, kept, later, is_and));
        if all.len() > 1 && all.iter().any(|part| part.repeats(&all)) {
            let simpler = all.iter().map(|part| part.assuming(property, &all, is_and)).collect();
            return Self::join(property, simpler, is_and);
        }
        match all.len() {
            0 if is_and => Residual::True,
            0 => Residual::False(failure),
            1 => all.swap_remove(0),
            _ if is_and => Residual::And(all),
            _ => Residual::Or(all),
        }
    }

    /// Whether one of its siblings occurs inside it.
    fn repeats(&self, siblings: &[Residual]) -> bool {
        let (Residual::And(all) | Residual::Or(all)) = self else { return false };
        all.iter().any(|part| siblings.binary_search(part).is_ok() || part.repeats(siblings))
    }

    /// `a and (a or b)` is `a`: inside it, a sibling has the value that leaves the whole undecided.
    fn assuming(&self, property: &Property, siblings: &[Residual], value: bool) -> Self {
        let (Residual::And(all) | Residual::Or(all)) = self else { return self.clone() };
        let parts = all.iter().map(|part| match siblings.binary_search(part) {
            Ok(_) if value => Residual::True,
            Ok(_) => Residual::False(Cause::default()),
            Err(_) => part.assuming(property, siblings, value),
        });
        Self::join(property, parts.collect(), matches!(self, Residual::And(_)))
    }
}

/// Whether `kept`, perhaps changed, now stands for both. Of two windows, one implies the other.
fn absorbs(property: &Property, kept: &mut Residual, later: &Residual, is_and: bool) -> bool {
    let (Residual::Due(kept), Residual::Due(later)) = (&mut *kept, later) else {
        return kept == later;
    };
    let replaces = match property[kept.node] {
        _ if kept.node != later.node => return false,
        _ if kept.left == later.left => later.cause.age() < kept.cause.age(),
        Node::Within(..) => !is_and,
        Node::Throughout(..) => is_and,
        _ => return false,
    };
    if replaces {
        *kept = *later;
    }
    true
}

impl Progression<'_> {
    pub fn after(&mut self, residual: &Residual) -> Result<Residual, VarId> {
        match residual {
            Residual::True | Residual::False(_) => Ok(residual.clone()),
            Residual::Due(due) => match self.property[due.node] {
                Node::Release(None, a) if self.evident(a) == Some(true) => Ok(Residual::Due(*due)),
                _ if self.evident(due.node) == Some(true) => Ok(Residual::True),
                _ => self.resume(*due),
            },
            Residual::And(all) => self.junction(all, true, Self::after),
            Residual::Or(all) => self.junction(all, false, Self::after),
        }
    }

    /// The node's value, if the known cells of this tick give it before anything else is read. Most
    /// ticks meet what is asked of them so, and then no residual need be built.
    fn evident(&self, node: NodeId) -> Option<bool> {
        let Scene { state, model, .. } = self.scene;
        match &self.property[node] {
            Node::Literal(condition, value) => Some(state.holds(model, *condition).ok()? == *value),
            Node::Performs(var) => Some(state.get(*var)? != 0),
            Node::Named(_, a) => self.evident(*a),
            kind @ (Node::And(all) | Node::Or(all)) => {
                let neutral = Some(matches!(kind, Node::And(_)));
                all.iter().map(|&a| self.evident(a)).find(|it| *it != neutral).unwrap_or(neutral)
            }
            Node::After(..)
            | Node::Within(..)
            | Node::Throughout(..)
            | Node::Until(..)
            | Node::Release(..) => None,
        }
    }

    /// Most nodes are literals, whose results need not pass through memory.
    #[inline(always)]
    fn start(&mut self, node: NodeId, cause: Cause) -> Result<Residual, VarId> {
        let holds = match &self.property[node] {
            Node::Literal(condition, value) => {
                self.scene.state.holds(self.scene.model, *condition).map(|found| found == *value)
            }
            Node::Performs(var) => self.scene.state.get(*var).map(|value| value != 0).ok_or(*var),
            _ => return self.resume(Due::new(self.property, node, cause)),
        };
        let holds = holds.or_else(|var| (self.in_doubt)(var).ok_or(var))?;
        Ok(if holds { Residual::True } else { Residual::False(cause) })
    }

    fn resume(&mut self, due: Due) -> Result<Residual, VarId> {
        let (property, Due { node, left, cause }) = (self.property, due);
        let later = || Residual::Due(Due { left: left.saturating_sub(1), ..due });
        let with = |a: Residual, b: Residual, is_and: bool| match (&a, is_and) {
            (Residual::True, true) | (Residual::False(_), false) if !b.is_settled() => b,
            (Residual::False(_), true) | (Residual::True, false) => a,
            _ => Residual::join(property, vec![a, b], is_and),
        };
        Ok(match &property[node] {
            Node::Literal(..) | Node::Performs(_) => self.start(node, cause)?,
            Node::And(all) => self.junction(all, true, |this, &a| this.start(a, cause))?,
            Node::Or(all) => self.junction(all, false, |this, &a| this.start(a, cause))?,
            Node::Named(_, a) => self.start(*a, Cause { name: Some(node), ..cause })?,
            Node::After(_, a) | Node::Within(_, a) | Node::Throughout(_, a) if left == 0 => {
                self.start(*a, cause)?
            }
            Node::After(..) => later(),
            Node::Within(_, a) => with(self.start(*a, cause)?, later(), false),
            Node::Throughout(_, a) => with(self.start(*a, cause)?, later(), true),
            Node::Release(None, a) => {
                let since = cause.since.or(Some(self.now));
                with(self.start(*a, Cause { since, ..cause })?, later(), true)
            }
            kind @ (Node::Until(first, second) | Node::Release(first, second)) => {
                let is_and = matches!(kind, Node::Release(..));
                let now = self.start(*second, cause)?;
                let rest = match first {
                    _ if now.is_settled() && (now == Residual::True) != is_and => return Ok(now),
                    Some(first) => with(self.start(*first, cause)?, later(), !is_and),
                    None => later(),
                };
                with(now, rest, is_and)
            }
        })
    }

    fn junction<T>(
        &mut self,
        all: &[T],
        is_and: bool,
        mut each: impl FnMut(&mut Self, &T) -> Result<Residual, VarId>,
    ) -> Result<Residual, VarId> {
        let (mut parts, mut failure) = (Vec::new(), None::<Cause>);
        for part in all {
            match (each(self, part)?, is_and) {
                (decisive @ Residual::False(_), true) | (decisive @ Residual::True, false) => {
                    return Ok(decisive);
                }
                (Residual::True, true) => {}
                (Residual::False(cause), false) => {
                    failure = failure.filter(|_| cause.name.is_none()).or(Some(cause));
                }
                (open, _) => parts.push(open),
            }
        }
        Ok(match parts.len() {
            0 if is_and => Residual::True,
            0 => Residual::False(failure.unwrap_or_default()),
            1 => parts.swap_remove(0),
            _ => Residual::join(self.property, parts, is_and),
        })
    }
}

impl Due {
    fn new(property: &Property, node: NodeId, cause: Cause) -> Self {
        let left = match property[node] {
            Node::After(ticks, _) | Node::Within(ticks, _) | Node::Throughout(ticks, _) => ticks,
            _ => 0,
        };
        Self { node, left, cause }
    }
}

/// The verdict on an obligation that falls due this many ticks after the one that follows the log.
/// A condition there may be settled already: that is how a formula that looks a fixed way ahead
/// is compiled, as a statement about the past.
fn beyond(
    property: &Property,
    Due { node, left, cause }: Due,
    ahead: u32,
    foresight: &mut Foresight<'_>,
) -> (Verdict, Cause) {
    let mut inner =
        |a, cause, ahead| beyond(property, Due::new(property, a, cause), ahead, foresight);
    match &property[node] {
        Node::Literal(condition, value) => match foresight(*condition, ahead) {
            Some(found) if found == *value => (Verdict::Satisfied, cause),
            Some(_) => (Verdict::Violated, cause),
            None => (Verdict::Pending, cause),
        },
        kind @ (Node::And(all) | Node::Or(all)) => {
            verdict_of(all.iter().map(|&a| inner(a, cause, ahead)), matches!(kind, Node::And(_)))
        }
        Node::Named(_, a) => inner(*a, Cause { name: Some(node), ..cause }, ahead),
        Node::After(_, a) => inner(*a, cause, ahead.saturating_add(left)),
        Node::Performs(_) | Node::Within(..) | Node::Throughout(..) | Node::Until(..) => {
            (Verdict::Pending, cause)
        }
        Node::Release(..) => (Verdict::Satisfied, cause),
    }
}

fn verdict_of(parts: impl Iterator<Item = (Verdict, Cause)>, is_and: bool) -> (Verdict, Cause) {
    let found = match is_and {
        true => parts.min_by_key(|(verdict, cause)| (*verdict, cause.age())),
        false => parts.max_by_key(|(verdict, cause)| (*verdict, cause.name.is_some())),
    };
    found.unwrap_or((if is_and { Verdict::Satisfied } else { Verdict::Violated }, Cause::default()))
}

impl Cause {
    /// Less for an older one.
    fn age(&self) -> u64 {
        self.since.map_or(0, |mark| mark.tick)
    }
}

impl PartialEq for Cause {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Eq for Cause {}

impl PartialOrd for Cause {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Cause {
    fn cmp(&self, _: &Self) -> Ordering {
        Ordering::Equal
    }
}

impl std::hash::Hash for Cause {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}
