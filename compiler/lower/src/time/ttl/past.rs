//! Formulas with past operators, before they have latches. A pattern that is tried and given up
//! therefore leaves nothing in the model.

use agentc_rules::ExprId;
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::form::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct PastId(u32);

impl PastId {
    pub const FALSE: PastId = PastId(0);
    pub const TRUE: PastId = PastId(1);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Past {
    Condition(ExprId),
    Not(PastId),
    And(Vec<PastId>),
    Or(Vec<PastId>),
    Iff(PastId, PastId),
    Previously(PastId, i64),
    Since(PastId, PastId),
    /// `once(p, n)`
    Within(PastId, i64),
    /// A past statement about `Now` that needs an automaton.
    Statement(Form),
}

pub(super) struct Pasts(IndexSet<Past, FxBuildHasher>);

impl Default for Pasts {
    fn default() -> Self {
        Self([ExprId::FALSE, ExprId::TRUE].into_iter().map(Past::Condition).collect())
    }
}

impl std::ops::Index<PastId> for Pasts {
    type Output = Past;
    fn index(&self, id: PastId) -> &Past {
        &self.0[id.0 as usize]
    }
}

impl Pasts {
    pub fn intern(&mut self, past: Past) -> PastId {
        PastId(self.0.insert_full(past).0 as u32)
    }

    pub fn not(&mut self, a: PastId) -> PastId {
        match (a, &self[a]) {
            (PastId::TRUE, _) => PastId::FALSE,
            (PastId::FALSE, _) => PastId::TRUE,
            (_, Past::Not(inner)) => *inner,
            _ => self.intern(Past::Not(a)),
        }
    }

    pub fn and(&mut self, all: impl IntoIterator<Item = PastId>) -> PastId {
        let conjuncts = |id| if let Past::And(all) = &self[id] { all.clone() } else { vec![id] };
        let mut all: Vec<PastId> = all.into_iter().flat_map(conjuncts).collect();
        // Whatever held `n` ticks ago shows that `n` ticks have passed.
        let age = |id: &PastId, of_clock: bool| match self[*id] {
            Past::Previously(p, ticks) if (p == PastId::TRUE) == of_clock => Some(ticks),
            _ => None,
        };
        let shown = all.iter().filter_map(|id| age(id, false)).max().unwrap_or(0);
        all.retain(|id| age(id, true).is_none_or(|ticks| ticks > shown));
        self.junction(all, PastId::TRUE, PastId::FALSE, Past::And)
    }

    pub fn or(&mut self, all: Vec<PastId>) -> PastId {
        self.junction(all, PastId::FALSE, PastId::TRUE, Past::Or)
    }

    fn junction(
        &mut self,
        all: Vec<PastId>,
        neutral: PastId,
        decisive: PastId,
        node: fn(Vec<PastId>) -> Past,
    ) -> PastId {
        let kept: IndexSet<_, FxBuildHasher> =
            all.into_iter().filter(|&id| id != neutral).collect();
        match kept.len() {
            _ if kept.contains(&decisive) => decisive,
            0 => neutral,
            1 => kept[0],
            _ => self.intern(node(kept.into_iter().collect())),
        }
    }

    pub fn previously(&mut self, p: PastId, ticks: i64) -> PastId {
        match self[p] {
            _ if ticks == 0 || p == PastId::FALSE => p,
            Past::Previously(inner, earlier) => {
                self.intern(Past::Previously(inner, earlier + ticks))
            }
            _ => self.intern(Past::Previously(p, ticks)),
        }
    }

    /// Whether `now >= ticks`.
    pub fn elapsed(&mut self, ticks: i64) -> PastId {
        self.previously(PastId::TRUE, ticks.max(0))
    }

    pub fn since(&mut self, p: PastId, q: PastId) -> PastId {
        if p == PastId::FALSE || p == q || self.lasts_while(q, p) {
            return q;
        }
        self.intern(Past::Since(p, q))
    }

    pub fn once(&mut self, p: PastId) -> PastId {
        self.since(PastId::TRUE, p)
    }

    pub fn within(&mut self, p: PastId, ticks: i64) -> PastId {
        if ticks == 0 || self.is_permanent(p) { p } else { self.intern(Past::Within(p, ticks)) }
    }

    /// Whether it stays true once it is true.
    pub fn is_permanent(&self, q: PastId) -> bool {
        match self[q] {
            Past::Since(p, _) => p == PastId::TRUE,
            Past::Previously(inner, _) => self.is_permanent(inner),
            _ => q == PastId::TRUE || q == PastId::FALSE,
        }
    }

    /// Whether `q`, once true, stays true for as long as `p` holds.
    fn lasts_while(&self, q: PastId, p: PastId) -> bool {
        self.is_permanent(q)
            || matches!(self[q], Past::Since(kept, _) if kept == p)
            || self.as_strict_since(q).is_some_and(|(kept, _)| kept == p)
    }

    /// The operands of `p and previously(p since q)`, which says that `q` held in an earlier tick
    /// and `p` in every tick after it.
    pub fn as_strict_since(&self, id: PastId) -> Option<(PastId, PastId)> {
        let Past::And(all) = &self[id] else { return None };
        let &[a, b] = &all[..] else { return None };
        [(a, b), (b, a)].into_iter().find_map(|(p, memory)| {
            let Past::Previously(since, 1) = self[memory] else { return None };
            let Past::Since(kept, q) = self[since] else { return None };
            (kept == p).then_some((p, q))
        })
    }
}
