//! Deterministic automata over the ticks of a run, and the operations that logic needs of them.
//!
//! They are Mealy machines: a transition says whether the statement is true if the run ends with
//! that tick. The state is then exactly what earlier ticks leave behind, as a latch is.

use std::hash::Hash;

use indexmap::{IndexMap, IndexSet};
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::diagram::{Diagrams, Effort, Input, JointWalk, Leaf, Node, NodeId};
use super::inclusion::Inclusions;
use super::{MOST_STATES, Refusal};

/// A subset construction that passes this size starts again, leaving out redundant members.
const MOST_PLAIN_SUBSETS: usize = 500;

/// State 0 is the initial one.
#[derive(Clone)]
pub(super) struct Automaton {
    pub diagrams: Diagrams,
    pub transitions: Vec<NodeId>,
}

/// An automaton under construction, whose states have descriptions.
struct Builder<S> {
    states: IndexSet<S, FxBuildHasher>,
    diagrams: Diagrams,
}

impl<S: Clone + Eq + Hash> Builder<S> {
    fn explore(
        initial: S,
        most_states: usize,
        mut transitions_of: impl FnMut(&mut Self, S) -> Result<NodeId, Refusal>,
    ) -> Result<Automaton, Refusal> {
        let mut builder =
            Builder { states: IndexSet::from_iter([initial]), diagrams: Diagrams::default() };
        let mut transitions = Vec::new();
        while let Some(state) = builder.states.get_index(transitions.len()).cloned() {
            if builder.states.len() > most_states {
                return Err(Refusal::TooManyStates);
            }
            transitions.push(transitions_of(&mut builder, state)?);
        }
        Ok(Automaton { diagrams: builder.diagrams, transitions })
    }

    /// A test of an input. One that is `None` is false.
    fn test(&mut self, input: Option<Input>, given: impl Fn(&mut Self, bool) -> NodeId) -> NodeId {
        let no = given(self, false);
        let Some(input) = input else { return no };
        let yes = given(self, true);
        self.diagrams.test(input, no, yes)
    }

    fn leaf(&mut self, target: S, truth: bool) -> NodeId {
        let target = self.states.insert_full(target).0 as u32;
        self.diagrams.leaf((target, truth))
    }
}

impl Automaton {
    /// An automaton that reads up to two different inputs. One that is `None` is false.
    pub fn reading<S: Clone + Eq + Hash>(
        inputs: [Option<Input>; 2],
        initial: S,
        step: impl Fn(&S, [bool; 2]) -> (S, bool),
    ) -> Result<Self, Refusal> {
        let (outer, inner) = if inputs[0] <= inputs[1] { (0, 1) } else { (1, 0) };
        Builder::explore(initial, MOST_STATES, |builder, state| {
            let leaf = |builder: &mut Builder<S>, first: bool, second: bool| {
                let values = if outer == 0 { [first, second] } else { [second, first] };
                let (target, truth) = step(&state, values);
                builder.leaf(target, truth)
            };
            Ok(builder.test(inputs[outer], |builder, first| {
                builder.test(inputs[inner], |builder, second| leaf(builder, first, second))
            }))
        })
    }

    pub fn negated(&self) -> Self {
        let (mut diagrams, mut done) = (Diagrams::default(), FxHashMap::default());
        let mut flip = |(target, truth): Leaf| (target, !truth);
        let copy = |&id: &NodeId| diagrams.copy(&self.diagrams, id, &mut flip, &mut done);
        Automaton { transitions: self.transitions.iter().map(copy).collect(), diagrams }
    }

    pub fn combined(
        &self,
        other: &Self,
        connective: fn(bool, bool) -> bool,
        effort: &mut Effort,
    ) -> Result<Self, Refusal> {
        let settled = [self.settled(), other.settled()];
        let mut product =
            Product { sides: [self, other], settled, connective, effort, done: Default::default() };
        let automaton = Builder::explore(Ok([0, 0]), MOST_STATES, |builder, state| match state {
            Ok([a, b]) => {
                product.of(builder, [self.transitions[a as usize], other.transitions[b as usize]])
            }
            Err(truth) => Ok(builder.leaf(state, truth)),
        })?;
        automaton.minimised(effort)
    }

    /// For each state that is never left and always gives one answer, that answer.
    fn settled(&self) -> Vec<Option<bool>> {
        let answer = |(state, &id): (usize, &NodeId)| match self.diagrams[id] {
            Node::Leaf((target, truth)) if target as usize == state => Some(truth),
            Node::Leaf(_) | Node::Test { .. } => None,
        };
        self.transitions.iter().enumerate().map(answer).collect()
    }

    /// True where some values of the input make this true: the subset construction.
    pub fn hiding(&self, hidden: Input, effort: &mut Effort) -> Result<Self, Refusal> {
        let mut attempt = |inclusions, most_states| {
            let settled = self.settled();
            let done = FxHashMap::default();
            let mut subsets = Subsets { source: self, hidden, settled, inclusions, effort, done };
            Builder::explore(vec![0], most_states, |builder, members: Vec<u32>| {
                let roots = members.iter().map(|&state| self.transitions[state as usize]);
                subsets.of(builder, roots.collect())
            })
        };
        let automaton = attempt(None, MOST_PLAIN_SUBSETS)
            .or_else(|_| attempt(Some(Inclusions::new(self)?), MOST_STATES))?;
        automaton.minimised(effort)
    }

    /// For each state, the transitions into it: where each comes from, and what it says.
    pub fn predecessors(&self, effort: &mut Effort) -> Result<Vec<Vec<(u32, bool)>>, Refusal> {
        let (mut all, mut walk) = (vec![Vec::new(); self.transitions.len()], JointWalk::default());
        for (state, &id) in (0..).zip(&self.transitions) {
            for &((target, truth), _) in walk.leaves(&self.diagrams, id, id, effort)? {
                all[target as usize].push((state, truth));
            }
        }
        Ok(all)
    }

    /// Moore's refinement, except that a round looks only at states with a successor that has just
    /// changed class, so a long counter takes linear time.
    fn minimised(&self, effort: &mut Effort) -> Result<Self, Refusal> {
        let count = self.transitions.len();
        let predecessors = self.predecessors(effort)?;
        let (mut class, mut sizes) = (vec![0u32; count], vec![count]);
        let mut doubtful: Vec<usize> = (0..count).collect();
        while !doubtful.is_empty() {
            let (mut signatures, mut done) = (Diagrams::default(), FxHashMap::default());
            let mut groups = IndexMap::<_, Vec<usize>, FxBuildHasher>::default();
            for state in doubtful.drain(..) {
                let mut classify = |(target, truth): Leaf| (class[target as usize], truth);
                let root = self.transitions[state];
                let signature = signatures.copy(&self.diagrams, root, &mut classify, &mut done);
                groups.entry((class[state], signature)).or_default().push(state);
            }
            effort.spend(done.len())?;
            // The last group to leave a class, which is the largest, keeps its number.
            groups.sort_by(|_, a, _, b| a.len().cmp(&b.len()));
            for ((old, _), members) in groups {
                if sizes[old as usize] > members.len() {
                    sizes[old as usize] -= members.len();
                    for &state in &members {
                        class[state] = sizes.len() as u32;
                        doubtful.extend(predecessors[state].iter().map(|&(from, _)| from as usize));
                    }
                    sizes.push(members.len());
                }
            }
            doubtful.sort_unstable();
            doubtful.dedup();
        }
        let mut member = vec![0; sizes.len()];
        class.iter().enumerate().for_each(|(state, &class)| member[class as usize] = state);
        let mut done = FxHashMap::default();
        Builder::explore(class[0], MOST_STATES, |Builder { states, diagrams }, own| {
            let mut renumber = |(target, truth): Leaf| {
                (states.insert_full(class[target as usize]).0 as u32, truth)
            };
            let root = self.transitions[member[own as usize]];
            Ok(diagrams.copy(&self.diagrams, root, &mut renumber, &mut done))
        })
    }
}

/// A pair of states, or the answer that one of them has settled for ever.
type Pair = Result<[u32; 2], bool>;

struct Product<'a> {
    sides: [&'a Automaton; 2],
    settled: [Vec<Option<bool>>; 2],
    connective: fn(bool, bool) -> bool,
    effort: &'a mut Effort,
    done: FxHashMap<[NodeId; 2], NodeId>,
}

impl Product<'_> {
    fn of(&mut self, builder: &mut Builder<Pair>, ids: [NodeId; 2]) -> Result<NodeId, Refusal> {
        if let Some(&known) = self.done.get(&ids) {
            return Ok(known);
        }
        self.effort.spend(1)?;
        let stores = self.sides.map(|side| &side.diagrams);
        let id = match [0, 1].map(|side| stores[side][ids[side]]) {
            [Node::Leaf(a), Node::Leaf(b)] => {
                let decisive = |side: usize, state: u32| {
                    let answer = self.settled[side][state as usize]?;
                    let results = [false, true].map(|other| (self.connective)(answer, other));
                    (results[0] == results[1]).then_some(results[0])
                };
                let target = decisive(0, a.0).or(decisive(1, b.0)).map_or(Ok([a.0, b.0]), Err);
                builder.leaf(target, (self.connective)(a.1, b.1))
            }
            [Node::Test { input, .. }, _] | [_, Node::Test { input, .. }] => {
                let input = stores[1].first_input(ids[1]).map_or(input, |other| other.min(input));
                let given = |value| [0, 1].map(|side| stores[side].given(ids[side], input, value));
                let (no, yes) = (self.of(builder, given(false))?, self.of(builder, given(true))?);
                builder.diagrams.test(input, no, yes)
            }
        };
        self.done.insert(ids, id);
        Ok(id)
    }
}

struct Subsets<'a> {
    source: &'a Automaton,
    hidden: Input,
    settled: Vec<Option<bool>>,
    /// `None` if they are not to be asked.
    inclusions: Option<Inclusions<'a>>,
    effort: &'a mut Effort,
    done: FxHashMap<Vec<NodeId>, NodeId>,
}

impl Subsets<'_> {
    fn of(&mut self, builder: &mut Builder<Vec<u32>>, ids: Vec<NodeId>) -> Result<NodeId, Refusal> {
        let ids: Vec<NodeId> = IndexSet::<_, FxBuildHasher>::from_iter(ids).into_iter().collect();
        if let Some(&known) = self.done.get(&ids) {
            return Ok(known);
        }
        self.effort.spend(1 + ids.len() / 4)?;
        let store = &self.source.diagrams;
        let given = |input, value| ids.iter().map(move |&id| store.given(id, input, value));
        let id = match ids.iter().filter_map(|&id| store.first_input(id)).min() {
            Some(input) if input == self.hidden => {
                self.of(builder, given(input, false).chain(given(input, true)).collect())?
            }
            Some(input) => {
                let no = self.of(builder, given(input, false).collect())?;
                let yes = self.of(builder, given(input, true).collect())?;
                builder.diagrams.test(input, no, yes)
            }
            None => {
                let leaf =
                    |&id: &NodeId| if let Node::Leaf(it) = store[id] { Some(it) } else { None };
                let (members, truths): (Vec<u32>, Vec<bool>) = ids.iter().filter_map(leaf).unzip();
                builder.leaf(self.essential(members)?, truths.contains(&true))
            }
        };
        self.done.insert(ids, id);
        Ok(id)
    }

    /// Leaves out members that add nothing. The source is minimal, so no two include each other.
    fn essential(&mut self, mut members: Vec<u32>) -> Result<Vec<u32>, Refusal> {
        if let Some(&all) = members.iter().find(|&&it| self.settled[it as usize] == Some(true)) {
            return Ok(vec![all]);
        }
        members.retain(|&state| self.settled[state as usize].is_none());
        members.sort_unstable();
        members.dedup();
        let Some(inclusions) = &mut self.inclusions else { return Ok(members) };
        self.effort.spend(members.len() * members.len() / 16)?;
        let mut kept = Vec::new();
        'members: for &state in &members {
            for &other in members.iter().filter(|&&other| other != state) {
                if inclusions.holds((state, other), self.effort)? {
                    continue 'members;
                }
            }
            kept.push(state);
        }
        Ok(kept)
    }
}
