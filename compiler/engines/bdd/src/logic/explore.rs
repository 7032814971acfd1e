//! The search for the reachable states, which all the queries with the same variables share.
//!
//! It also settles the order of the bits: when its sets grow, it sifts them and begins again. What a
//! query sees of it depends only on that query's own round, and not on how far another has pushed it.

use std::sync::{Arc, Mutex};

use agentc_base::lock;
use agentc_rules::VarId;

use super::effort;
use crate::memo::Memo;
use crate::space::Ordered;
use crate::{Result, Set, System};

/// The variables of a system, and its initial states.
type Origin = (Vec<VarId>, Set);

#[derive(Clone, Default)]
pub(super) struct Explorations<'s>(Arc<Memo<Origin, Mutex<Exploration<'s>>>>);

/// What is known after a round.
#[derive(Clone)]
pub(super) struct Explored<'s> {
    pub states: Option<(Ordered<'s>, Set)>,
    /// At least so many states are reachable.
    pub count: u64,
}

struct Exploration<'s> {
    /// With its initial states. Dropped at the end, since its tables are large.
    search: Option<(System<'s>, Set)>,
    rounds: Vec<Explored<'s>>,
    /// The nodes in use when they were last sifted.
    sifted_at: usize,
    are_states_sifted: bool,
}

impl<'s> Explorations<'s> {
    /// The system is in the first order.
    pub fn after(&self, like: &System<'s>, initial: &Set, round: u32) -> Result<Explored<'s>> {
        let key = (like.variables().to_vec(), initial.clone());
        let shared = self.0.get(key, || {
            Ok(Mutex::new(Exploration {
                search: Some((like.again_in(like.space)?, initial.clone())),
                rounds: Vec::new(),
                sifted_at: 0,
                are_states_sifted: false,
            }))
        })?;
        let exploration = &mut *lock(&shared);
        while exploration.rounds.len() <= round as usize {
            let explored = exploration.go_on(like, effort(exploration.rounds.len() as u32))?;
            exploration.rounds.push(explored);
        }
        Ok(exploration.rounds[round as usize].clone())
    }

    /// As [`Self::after`], but it goes no further than to find the states.
    pub fn first_with_states(
        &self,
        like: &System<'s>,
        initial: &Set,
        last: u32,
    ) -> Result<Explored<'s>> {
        let mut each = (0..last).map(|round| self.after(like, initial, round));
        let early = each.find(|it| !matches!(it, Ok(Explored { states: None, .. })));
        early.unwrap_or_else(|| self.after(like, initial, last))
    }
}

impl<'s> Exploration<'s> {
    fn go_on(&mut self, like: &System<'s>, effort: u64) -> Result<Explored<'s>> {
        let Some((system, initial)) = &mut self.search else { return self.polish(like, effort) };
        let others = system.in_use(effort);
        let nodes = others.iter().map(Set::nodes).sum();
        if nodes >= 2 * self.sifted_at && system.is_worth_sifting(nodes, effort) {
            if let Some(moved) = system.sifted(initial, others, effort)? {
                (*system, *initial) = moved;
            }
            self.sifted_at = nodes;
        }
        let search = || system.forward(initial, &system.all());
        let Some(states) = system.attempt(effort.saturating_mul(2), search)? else {
            let before = self.rounds.last().map_or(0, |it| it.count);
            return Ok(Explored { states: None, count: system.found_so_far()?.max(before) });
        };
        let count = system.count(&states, |_| true)?.try_into().unwrap_or(u64::MAX);
        let states = Some((system.space, states));
        self.search = None;
        Ok(Explored { states, count })
    }

    /// The states are known, and a query is still open. So they are sifted, once it has cost enough.
    fn polish(&mut self, like: &System<'s>, effort: u64) -> Result<Explored<'s>> {
        let mut explored = self.rounds[self.rounds.len() - 1].clone();
        if let Some((space, states)) = &mut explored.states
            && !self.are_states_sifted
            && like.is_worth_sifting(states.nodes(), effort)
        {
            let moved = like.again_in(*space)?.sifted(states, Vec::new(), effort)?;
            self.are_states_sifted = true;
            if let Some((system, smaller)) = moved {
                (*space, *states) = (system.space, smaller);
            }
        }
        Ok(explored)
    }
}
