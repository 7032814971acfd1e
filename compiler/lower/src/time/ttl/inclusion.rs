//! Whether one state of an automaton says true wherever another does.
//!
//! The plain way is to search the pairs of states for a tick in which only the first says true. An
//! offset of `n` ticks gives a chain of `n` states, and so `n * n` pairs. Two shortcuts keep that
//! linear. A state that can say true sooner than another is not included in it. And a pair that
//! follows from two others by transitivity needs no search, as in Bonchi and Pous, "Checking NFA
//! equivalence with bisimulations up to congruence", 2013.

use std::collections::VecDeque;

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Refusal;
use super::automaton::Automaton;
use super::diagram::{Effort, JointWalk};

/// How many predecessors of a state are tried as the middle of a transitive step.
const MOST_MIDDLES: usize = 4;
/// A search with this many claims, or with as many as there are states, looks for shortcuts.
const LONG_SEARCH: usize = 64;

/// The claim that the first state is included in the second.
type Claim = (u32, u32);

pub(super) struct Inclusions<'a> {
    automaton: &'a Automaton,
    known: FxHashMap<Claim, bool>,
    /// The fewest ticks that each state needs to say false, and to say true.
    soonest: [Vec<u32>; 2],
    predecessors: Vec<Vec<(u32, bool)>>,
    walk: JointWalk,
}

/// The claims on which the first one rests, in the order in which they were met.
type Search = IndexMap<Claim, Reached, FxBuildHasher>;

struct Reached {
    parent: Option<u32>,
    /// Another claim was derived from it, so to derive it in turn could be circular.
    is_premise: bool,
}

impl<'a> Inclusions<'a> {
    pub fn new(automaton: &'a Automaton) -> Result<Self, Refusal> {
        // Minimising the automaton has paid for this walk.
        let predecessors = automaton.predecessors(&mut Effort::new())?;
        Ok(Self {
            automaton,
            known: FxHashMap::default(),
            soonest: [false, true].map(|truth| soonest(&predecessors, truth)),
            predecessors,
            walk: JointWalk::default(),
        })
    }

    pub fn holds(&mut self, claim: Claim, effort: &mut Effort) -> Result<bool, Refusal> {
        self.search(claim, self.predecessors.len().min(LONG_SEARCH), effort)
    }

    /// Once it has met `links_from` claims, it tries to prove links.
    fn search(
        &mut self,
        claim: Claim,
        links_from: usize,
        effort: &mut Effort,
    ) -> Result<bool, Refusal> {
        if let Some(answer) = self.evident(claim) {
            return Ok(answer);
        }
        let mut search = Search::from_iter([(claim, Reached { parent: None, is_premise: false })]);
        let (mut at, mut successors) = (0, Vec::new());
        while let Some((&(a, b), reached)) = search.get_index(at) {
            successors.clear();
            if reached.is_premise || !self.derive((a, b), &mut search, links_from, effort)? {
                let Automaton { diagrams, transitions } = self.automaton;
                let [a, b] = [a, b].map(|state| transitions[state as usize]);
                successors.extend_from_slice(self.walk.leaves(diagrams, a, b, effort)?);
            } else {
                effort.spend(1)?;
            }
            for &((a, first), (b, second)) in &successors {
                let answer = self.evident((a, b));
                if first && !second || answer == Some(false) {
                    let parent = |&at: &usize| search[at].parent.map(|parent| parent as usize);
                    let path = std::iter::successors(Some(at), parent);
                    self.known
                        .extend(path.filter_map(|at| Some((*search.get_index(at)?.0, false))));
                    return Ok(false);
                }
                if answer.is_none() {
                    let reached = Reached { parent: Some(at as u32), is_premise: false };
                    search.entry((a, b)).or_insert(reached);
                }
            }
            at += 1;
        }
        self.known.extend(search.into_keys().map(|claim| (claim, true)));
        Ok(true)
    }

    /// The answer, if it needs no search.
    fn evident(&self, (a, b): Claim) -> Option<bool> {
        let [to_false, to_true] =
            self.soonest.each_ref().map(|ticks| (ticks[a as usize], ticks[b as usize]));
        if a == b {
            Some(true)
        } else if to_true.0 < to_true.1 || to_false.1 < to_false.0 {
            Some(false)
        } else {
            self.known.get(&(a, b)).copied()
        }
    }

    /// Whether the claim follows from two that are known or are part of the search. In a chain, one
    /// of them is a link between a side and its predecessor, which may get a search of its own.
    fn derive(
        &mut self,
        (a, b): Claim,
        search: &mut Search,
        links_from: usize,
        effort: &mut Effort,
    ) -> Result<bool, Refusal> {
        for (side, at) in (0..MOST_MIDDLES).flat_map(|at| [(a, at), (b, at)]) {
            let Some(&(middle, _)) = self.predecessors[side as usize].get(at) else { continue };
            let (link, rest) =
                if side == a { ((a, middle), (middle, b)) } else { ((middle, b), (a, middle)) };
            let is_granted =
                |claim| search.contains_key(&claim) || self.evident(claim) == Some(true);
            if middle == a || middle == b || !is_granted(rest) {
                continue;
            }
            if is_granted(link)
                || search.len() >= links_from && self.search(link, usize::MAX, effort)?
            {
                for premise in [link, rest] {
                    search.entry(premise).and_modify(|reached| reached.is_premise = true);
                }
                return Ok(true);
            }
        }
        Ok(false)
    }
}

/// For each state, the fewest ticks in which it can give this answer.
fn soonest(predecessors: &[Vec<(u32, bool)>], answer: bool) -> Vec<u32> {
    let mut ticks = vec![u32::MAX; predecessors.len()];
    let at_once = predecessors.iter().flatten().filter(|&&(_, truth)| truth == answer);
    let mut waiting: VecDeque<(u32, u32)> = at_once.map(|&(state, _)| (state, 1)).collect();
    while let Some((state, count)) = waiting.pop_front() {
        if ticks[state as usize] == u32::MAX {
            ticks[state as usize] = count;
            waiting.extend(predecessors[state as usize].iter().map(|&(from, _)| (from, count + 1)));
        }
    }
    ticks
}
