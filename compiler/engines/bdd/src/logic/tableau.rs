//! The symbolic tableau of Clarke, Grumberg and Hamaguchi, "Another look at LTL model checking".
//!
//! A spare variable guesses whether a subformula holds from the next tick on, each tick checks the
//! last one's guesses, and fairness keeps an `until` from being put off for ever. The spares of
//! `eventually(p, n)` are a counter: how long after the next tick `p` first holds, capped at `n`.

use agentc_engine::{Ltl, NodeId, Run};

use crate::{Result, Set, System};

pub(super) struct Tableau {
    pub spares: usize,
    /// The states and guesses that claim the formula.
    pub claims: Set,
    /// Between the guesses of the last tick, and the state and the next guesses of this one.
    pub relation: Set,
    /// The states that may keep the last tick's guesses.
    pub unchanged: Set,
    pub justice: Vec<Set>,
}

/// A set in terms of the spares, and the same set in terms of their next values.
#[derive(Clone)]
struct Both {
    now: Set,
    next: Set,
}

impl Both {
    fn same(set: Set) -> Self {
        Self { now: set.clone(), next: set }
    }

    fn and(&self, other: &Both) -> Both {
        Both { now: self.now.and(&other.now), next: self.next.and(&other.next) }
    }

    fn or(&self, other: &Both) -> Both {
        Both { now: self.now.or(&other.now), next: self.next.or(&other.next) }
    }

    fn minus(&self, other: &Both) -> Both {
        Both { now: self.now.minus(&other.now), next: self.next.minus(&other.next) }
    }
}

struct Builder<'a, 's> {
    system: &'a System<'s>,
    value: &'a dyn Fn(NodeId) -> Result<Set>,
    all: Both,
    agreement: Both,
    justice: Vec<Set>,
}

impl Tableau {
    pub fn new(system: &System<'_>, Run { formula: run, value }: Run<'_, Set>) -> Result<Self> {
        let all = Both::same(system.all());
        let mut builder =
            Builder { system, value, agreement: all.clone(), all, justice: Vec::new() };
        let claims = builder.claims(&run.formula)?.now;
        let Both { now: unchanged, next: relation } = builder.agreement;
        Ok(Self { spares: run.spares, claims, relation, unchanged, justice: builder.justice })
    }
}

impl Builder<'_, '_> {
    fn claims(&mut self, formula: &Ltl) -> Result<Both> {
        Ok(match formula {
            Ltl::Tick(node) => Both::same((self.value)(*node)?),
            Ltl::Not(inner) => {
                let inner = self.claims(inner)?;
                self.all.minus(&inner)
            }
            Ltl::And(parts) => {
                let mut all = self.all.clone();
                for part in parts {
                    all = all.and(&self.claims(part)?);
                }
                all
            }
            Ltl::Iff(a, b) => {
                let (a, b) = (self.claims(a)?, self.claims(b)?);
                self.iff(&a, &b)
            }
            Ltl::Next { spare, inner } => {
                let inner = self.claims(inner)?;
                self.guesses(*spare, &inner);
                self.spare(*spare)
            }
            Ltl::Until { spare, stay, goal } => {
                let (stay, goal) = (self.claims(stay)?, self.claims(goal)?);
                let claims = goal.or(&stay.and(&self.spare(*spare)));
                self.guesses(*spare, &claims);
                self.justice.push(self.system.not(&claims.now).or(&goal.now));
                claims
            }
            Ltl::Within { spare, ticks, goal } => {
                let goal = self.claims(goal)?;
                self.counter(*spare, *ticks, &goal)
            }
        })
    }

    /// The last tick's counter is 0 if the goal holds now, and otherwise this tick's plus 1, up to `ticks`.
    fn counter(&mut self, first: usize, ticks: u32, goal: &Both) -> Both {
        let bits: Vec<Both> =
            (0..Ltl::counter_bits(ticks)).map(|at| self.spare(first + at)).collect();
        let in_cap = |at: usize| ticks >> at & 1 == 1;
        let mut below = Both::same(self.system.none());
        for (at, bit) in bits.iter().enumerate() {
            below = if in_cap(at) { self.all.minus(bit).or(&below) } else { below.minus(bit) };
        }
        let mut carry = self.all.clone();
        for (at, bit) in bits.iter().enumerate() {
            let raised = below.minus(&self.iff(bit, &carry));
            let capped = if in_cap(at) { raised.or(&self.all.minus(&below)) } else { raised };
            self.guesses(first + at, &capped.minus(goal));
            carry = carry.and(bit);
        }
        goal.or(&below)
    }

    /// The last tick's value of the spare must be this.
    fn guesses(&mut self, spare: usize, truth: &Both) {
        let guess = Both::same(self.system.spare(spare));
        self.agreement = self.agreement.and(&self.iff(&guess, truth));
    }

    fn spare(&self, index: usize) -> Both {
        self.all.and(&Both { now: self.system.spare(index), next: self.system.next_spare(index) })
    }

    fn iff(&self, a: &Both, b: &Both) -> Both {
        self.all.minus(&a.minus(b).or(&b.minus(a)))
    }
}
