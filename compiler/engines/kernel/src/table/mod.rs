//! The scratch table in which images and fixpoints run.
//!
//! A biodivine BDD owns its nodes, so each of its operations starts from nothing. A fixpoint repeats
//! almost the same operation many times, and gains an order of magnitude from shared nodes and a
//! cache that outlives each step. Sets are copied in, and the result is copied out.
//!
//! Garbage is collected only in [`Table::tidy`], which no recursive operator calls. Whoever calls
//! something that tidies must first put the sets that it still needs in `held`.

mod cluster;
mod fixpoint;
mod image;
mod matrix;
mod nodes;

use std::collections::VecDeque;
use std::sync::Arc;

use agentc_base::{Budget, Stop};
use rustc_hash::FxHashMap;

use crate::Set;
use crate::layout::{Level, from_shared};
use agentc_base::search::{Error, Result};
use fixpoint::Search;
use matrix::Matrices;
use nodes::{Cache, Id, Key, Nodes};

pub use cluster::{Blueprint, Clusterer, Clusters, Grain};
pub use fixpoint::Schedule;

/// A set in the table. It is valid only within one [`Table::run`].
pub type Root = Id;

pub const EMPTY: Root = 0;
pub const FULL: Root = 1;

/// The cache may grow to this size however few nodes there are.
const ROOMY_CACHE: usize = 1 << 20;
/// A cache of more entries than this misses the processor's own, so it is doubled only after up to
/// `SLOWEST_GROWTH` times as many steps.
const SMALL_CACHE: usize = 1 << 12;
const SLOWEST_GROWTH: usize = 8;
/// How many of the sets that last went in or out are remembered.
const REMEMBERED: usize = 12;
/// How many of the sets at hand may stand for a search that has halted.
const MOST_SAMPLES: usize = 8;
/// Ids share a word of the cache's keys with the name of an operation.
const MOST_NODES: usize = (1 << 28) - (1 << 20);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Direction {
    Forward,
    Backward,
}

/// How often a table breaks off its work.
#[derive(Clone, Copy)]
pub struct Pace {
    /// The steps between looks at the budget.
    stride: u64,
    /// Garbage is first collected at this many nodes, and then at `growth` times what survived.
    first_collection: usize,
    growth: usize,
    /// A search of this many steps is remembered, so that asking again goes on from where it stopped.
    long_search: u64,
    /// Sets are sifted only from so many nodes, and from a search of so many steps.
    pub sift_from_nodes: usize,
    pub sift_from_effort: u64,
    /// The new order is taken if it leaves at most this share of the nodes.
    pub sift_to_percent: usize,
}

impl Pace {
    pub const USUAL: Pace = Pace {
        stride: 1 << 10,
        first_collection: 1 << 20,
        growth: 3,
        long_search: 1 << 12,
        sift_from_nodes: 1000,
        sift_from_effort: 1 << 20,
        sift_to_percent: 66,
    };
    /// As often as can be, so that a test notices a set that was not held.
    pub const RESTLESS: Pace = Pace {
        stride: 1,
        first_collection: 0,
        growth: 0,
        long_search: 1,
        sift_from_nodes: 0,
        sift_from_effort: 0,
        sift_to_percent: 100,
    };
}

/// An operation was cut short. It is empty so that the recursive operators return in registers.
pub struct Halt;

pub type Outcome<T = Root> = std::result::Result<T, Halt>;

pub struct Table {
    nodes: Nodes<2>,
    cache: Cache,
    closures: FxHashMap<Key, Root>,
    matrices: Matrices,
    levels: u16,
    pace: Pace,
    budget: Budget,
    held: Vec<Root>,
    /// What was held when work last halted.
    halted: Vec<Root>,
    recent: VecDeque<(Set, Root)>,
    /// The last long searches, finished or not.
    searches: VecDeque<Search>,
    /// What the search that is halting has found so far.
    progress: Root,
    /// All zero between uses.
    marks: Vec<u32>,
    collect_at: usize,
    /// The number of stages in all schedules so far.
    stages: u32,
    look_at: u64,
    grow_cache_at: u64,
    /// Whether backward steps stay among reachable states. Each part of a relation is then confined
    /// to what the parts before it lead to, as the other states can be far more tangled.
    pub is_confined: bool,
    /// The value of `operations` at which work halts.
    pub limit: u64,
    pub operations: u64,
}

impl Table {
    pub fn new(levels: u16, pace: Pace, budget: &Budget) -> Self {
        Self {
            nodes: Nodes::new(),
            cache: Cache::new(),
            closures: FxHashMap::default(),
            matrices: Matrices::new(),
            levels,
            pace,
            budget: budget.clone(),
            held: Vec::new(),
            halted: Vec::new(),
            recent: VecDeque::new(),
            searches: VecDeque::new(),
            progress: EMPTY,
            marks: Vec::new(),
            collect_at: pace.first_collection,
            stages: 0,
            look_at: 0,
            grow_cache_at: 0,
            is_confined: false,
            limit: u64::MAX,
            operations: 0,
        }
    }

    pub fn peak_nodes(&self) -> usize {
        self.nodes.extent()
    }

    /// Copies the sets in, and the result out.
    pub fn run<const N: usize>(
        &mut self,
        sets: [&Set; N],
        work: impl FnOnce(&mut Self, [Root; N]) -> Outcome,
    ) -> Result<Set> {
        self.charge(1)?;
        let roots = sets.map(|set| self.import(set));
        let result = work(self, roots).map(|root| self.export(root));

        self.held.clear();
        result.or_else(|Halt| self.charge(0).and(Err(Stop::Memory.into())))
    }

    /// What a search had found when work last halted, and the sets that it had at hand, the last first.
    /// Those that would take the nodes past `most` are left out.
    pub fn in_use(&mut self, mut most: usize) -> Vec<Set> {
        let found = self.searches.front().map(|search| search.roots()[2]);
        let roots = Vec::from_iter(found.into_iter().chain(self.halted.iter().rev().copied()));
        let (mut sets, mut taken) = (Vec::new(), Vec::new());
        for root in roots.into_iter().take(MOST_SAMPLES) {
            let size = self.size(root, most);
            if size < most && !taken.contains(&root) {
                most -= size;
                taken.push(root);
                sets.push(self.export(root));
            }
        }
        sets
    }

    /// Counts work that was done outside the table.
    pub fn charge(&mut self, operations: usize) -> Result<()> {
        self.operations += operations as u64;
        self.budget.check()?;
        if self.operations > self.limit { Err(Error::OutOfEffort) } else { Ok(()) }
    }

    /// Keeps the set until the end of the [`Table::run`].
    pub fn hold(&mut self, root: Root) -> Root {
        self.held.push(root);
        root
    }

    fn import(&mut self, set: &Set) -> Root {
        let known = self.recent.iter().position(|(known, _)| Arc::ptr_eq(&known.0, &set.0));
        let root = known.and_then(|at| self.recent.remove(at)).map(|(_, root)| root);
        let root = root.unwrap_or_else(|| {
            let bdd = &set.0;
            let mut ids = vec![EMPTY, FULL];
            for at in bdd.pointers().skip(2) {
                let [low, high] =
                    [bdd.low_link_of(at), bdd.high_link_of(at)].map(|to| ids[to.to_index()]);
                ids.push(self.node(bdd.var_of(at).to_index() as Level, low, high));
            }
            self.operations += bdd.size() as u64;
            ids[bdd.size() - 1]
        });
        self.remember(set, root);
        self.hold(root)
    }

    fn export(&mut self, root: Root) -> Set {
        if let Some((known, _)) = self.recent.iter().find(|(_, known)| *known == root) {
            return known.clone();
        }
        self.marks.resize(self.nodes.extent(), 0);
        let parts = |id| (self.nodes[id].level, self.nodes[id].children);
        let set = Set::from(from_shared(root, self.levels, &mut self.marks, parts));
        self.operations += set.nodes() as u64;
        self.remember(&set, root);
        set
    }

    fn remember(&mut self, set: &Set, root: Root) {
        self.recent.truncate(REMEMBERED - 1);
        self.recent.push_front((set.clone(), root));
    }

    fn size(&mut self, root: Root, most: usize) -> usize {
        self.nodes.size(root, most, &mut self.marks)
    }

    #[inline(always)]
    fn node(&mut self, level: Level, low: Root, high: Root) -> Root {
        if low == high { low } else { self.nodes.intern(level, [low, high]) }
    }

    #[inline(always)]
    fn children(&self, id: Root, level: Level) -> [Root; 2] {
        let node = &self.nodes[id];
        if node.level == level { node.children } else { [id; 2] }
    }

    #[inline(always)]
    fn step(&mut self) -> Outcome<()> {
        self.operations += 1;
        if self.operations < self.look_at { Ok(()) } else { self.look_around() }
    }

    #[cold]
    fn look_around(&mut self) -> Outcome<()> {
        self.look_at = self.operations + self.pace.stride;
        let capacity = self.cache.capacity();
        if self.operations >= self.grow_cache_at
            && capacity < ROOMY_CACHE.max(self.nodes.in_use() / 2)
        {
            self.cache.double();
            self.grow_cache_at = self.operations
                + (capacity * (1 + capacity / SMALL_CACHE).min(SLOWEST_GROWTH)) as u64;
        }
        let full = self.nodes.extent().max(self.matrices.nodes.extent()) > MOST_NODES;
        if full || self.charge(0).is_err() {
            self.halted.clone_from(&self.held);
            return Err(Halt);
        }
        Ok(())
    }

    /// Collects garbage if it is time to. Only what is held or remembered survives.
    fn tidy(&mut self) {
        if self.nodes.in_use() < self.collect_at {
            return;
        }
        let remembered = self.recent.iter().map(|(_, root)| root).chain(&self.halted);
        let searches = self.searches.iter().flat_map(Search::roots);
        let alive = self.nodes.sweep(self.held.iter().chain(remembered).copied().chain(searches));
        self.cache.retain(|id| alive[id as usize]);
        self.closures
            .retain(|key, result| [key[0], key[1], *result].iter().all(|&id| alive[id as usize]));
        self.collect_at = self.collect_at.max(self.pace.growth * self.nodes.in_use());
    }
}
