//! The states of a slice that have been found so far, and the edges between them.
//!
//! Where the agents have choices, the cuts are nodes too, and a tick is two edges. The choices of the
//! world and those of the agents then add up, and do not multiply.

use std::sync::{Arc, OnceLock};

use agentc_engine::{Legs, Sliced};
use agentc_flat::Op;
use fixedbitset::FixedBitSet;

use crate::Store;
use crate::code::{Address, Code, Compiler, Kind, Packing};
use crate::edges::{Edges, Node};

/// A slice, ready to run.
pub(crate) struct Rules {
    pub sliced: Sliced,
    pub packing: Packing,
    pub has_cuts: bool,
    pub kept: Programs,
    whole: OnceLock<Programs>,
}

pub(crate) struct Programs {
    pub code: Code,
    /// By the [`Kind`] of the state from which it starts.
    pub entries: [Address; 3],
}

#[derive(Clone)]
pub(crate) struct Graph {
    pub rules: Arc<Rules>,
    /// The origins come first, one for each case.
    pub states: Store,
    pub origins: usize,
    pub edges: Edges,
    /// The signals of starvation, by [`Label`](crate::edges::Label).
    pub labels: Store,
    pub ticks: FixedBitSet,
    /// The nodes from which some way through their own program faults.
    pub faulting: Vec<Node>,
    /// It must be dropped when the graph grows.
    pub reversed: OnceLock<Edges>,
}

impl Rules {
    pub fn new(mut sliced: Sliced, params: usize) -> Self {
        let Legs { start, act, decide } = &mut sliced.kept;
        [start, act, decide].into_iter().for_each(|ops| put_idling_first(ops));
        let packing = Packing::new(&sliced, params);
        let has_cuts = sliced.kept.decide.iter().any(|op| op.contains(&Op::is_choice));
        let kept = Programs::new(&sliced, &packing, &sliced.kept, packing.working, has_cuts);
        Self { sliced, packing, has_cuts, kept, whole: OnceLock::new() }
    }

    /// With every choice of the rules, for a replay.
    pub fn whole(&self) -> &Programs {
        let Self { sliced, packing, has_cuts, .. } = self;
        self.whole
            .get_or_init(|| Programs::new(sliced, packing, &sliced.whole, packing.whole, *has_cuts))
    }

    #[inline]
    pub fn kind_after(&self, kind: Kind) -> Kind {
        if self.has_cuts && kind != Kind::Cut { Kind::Cut } else { Kind::Tick }
    }

    #[inline]
    pub fn has_faulted(&self, state: &[u64]) -> bool {
        self.sliced.fault.is_some_and(|fault| self.packing.field(fault).read(state) != 0)
    }
}

/// Of the shortest runs, the one found first then has no event that it can do without.
fn put_idling_first(ops: &mut [Op]) {
    for op in ops {
        if let Op::Branch(branch) = op {
            if branch.may_skip() {
                branch.arms.sort_by_key(|(_, body)| !body.is_empty());
            }
            branch.bodies_mut().for_each(|body| put_idling_first(body));
        }
    }
}

impl Programs {
    fn new(sliced: &Sliced, packing: &Packing, legs: &Legs, width: usize, has_cuts: bool) -> Self {
        let mut compiler = Compiler::new(sliced, packing, legs, width);
        let (decide, rest): (&[Op], &[Op]) =
            if has_cuts { (&legs.decide, &[]) } else { (&[], &legs.decide) };
        let programs = [[&legs.start, rest], [decide, &[]], [&legs.act, rest]];
        Self { entries: programs.map(|parts| compiler.program(&parts)), code: compiler.finish() }
    }
}

impl Graph {
    pub fn new(rules: Arc<Rules>, cases: &[Vec<i64>]) -> Self {
        let packing = &rules.packing;
        let (mut states, mut labels) =
            (Store::new(packing.stored), Store::new(packing.label.len()));
        labels.add(&vec![u64::MAX; packing.label.len()]);
        for case in cases {
            states.add(&packing.projected(&packing.pack(case), Kind::Origin));
        }
        let (ticks, faulting, reversed) =
            (FixedBitSet::with_capacity(cases.len()), Vec::new(), OnceLock::new());
        Self {
            rules,
            states,
            origins: cases.len(),
            edges: Edges::new(),
            labels,
            ticks,
            faulting,
            reversed,
        }
    }

    pub fn nodes(&self) -> usize {
        self.states.count()
    }

    pub fn is_complete(&self) -> bool {
        self.edges.expanded() == self.nodes()
    }

    /// Whether all the outcomes of tick 0 are known.
    pub fn has_begun(&self) -> bool {
        let is_known =
            |&node: &Node| self.ticks[node as usize] || (node as usize) < self.edges.expanded();
        let mut firsts = (0..self.origins as Node).flat_map(|origin| self.edges.targets(origin));
        self.edges.expanded() >= self.origins && firsts.all(is_known)
    }

    pub fn has_labels(&self) -> bool {
        !self.rules.packing.label.is_empty()
    }

    pub fn reversed(&self) -> &Edges {
        self.reversed.get_or_init(|| self.edges.reversed(self.nodes()))
    }

    /// The origin with the same params.
    pub fn origin_of(&self, state: &[u64], scratch: &mut Vec<u64>) -> Option<Node> {
        scratch.clear();
        self.rules.packing.project(state, Kind::Origin, scratch);
        self.states.find(scratch)
    }
}
