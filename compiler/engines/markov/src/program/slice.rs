//! Removes the steps that cannot affect the question, and finds which slots are live where.

use agentc_rules::{ExprId, Exprs, VarId};
use rustc_hash::FxHashMap;

use super::steps::{Branch, Kind, Process, Slot, Step};

/// The slots whose values can still matter.
#[derive(Clone, PartialEq)]
pub struct Slots(Vec<u64>);

pub struct Liveness {
    pub at_start: Slots,
    /// Before each `Any`, `Choose` and `Random` of the tick, from the last written to the first.
    pub at_forks: Vec<Slots>,
}

pub fn slice(process: &mut Process) -> Liveness {
    let mut slicer =
        Slicer { exprs: &process.exprs, reads: FxHashMap::default(), prune: false, forks: vec![] };
    let mut at_start = Slots(vec![0; process.sorts.len().div_ceil(64)]);
    process.keep.iter().for_each(|&var| at_start.insert(var));
    loop {
        let mut live = at_start.clone();
        slicer.block(&mut process.tick, &mut live);
        live.join(&at_start);
        // No local outlasts its phase, even where the branches that set and read it hide that.
        (process.start.len()..process.sorts.len()).for_each(|slot| {
            live.remove(VarId(slot as u32));
        });
        if live == at_start {
            break;
        }
        at_start = live;
    }
    slicer.prune = true;
    slicer.block(&mut process.init, &mut at_start.clone());
    slicer.forks.clear();
    slicer.block(&mut process.tick, &mut at_start.clone());
    Liveness { at_start, at_forks: slicer.forks }
}

struct Slicer<'a> {
    exprs: &'a Exprs,
    reads: FxHashMap<ExprId, Vec<Slot>>,
    /// Whether the live slots are final, so that steps can go.
    prune: bool,
    forks: Vec<Slots>,
}

impl Slicer<'_> {
    /// Turns what is live after the steps into what is live before them. Tells whether any matters.
    fn block(&mut self, steps: &mut Vec<Step>, live: &mut Slots) -> bool {
        let mut needed: Vec<bool> = steps.iter_mut().rev().map(|s| self.step(s, live)).collect();
        let any = needed.contains(&true);
        if self.prune {
            steps.retain(|_| needed.pop() == Some(true));
        }
        any
    }

    fn step(&mut self, step: &mut Step, live: &mut Slots) -> bool {
        match step {
            Step::Set(slot, _) if !live.remove(*slot) => return false,
            Step::Exit(ExprId::FALSE, _) => return false,
            Step::Set(_, value) | Step::Exit(value, _) => self.read(*value, live),
            Step::Require(check) => check.exprs().for_each(|id| self.read(id, live)),
            Step::Any(slot, forbidden) => {
                if !live.remove(*slot) && forbidden.is_none() {
                    return false;
                }
                self.fork(live);
            }
            Step::Branch(branch) => return self.branch(branch, live),
        }
        true
    }

    fn branch(&mut self, branch: &mut Branch, live: &mut Slots) -> bool {
        let after = live.clone();
        let mut needed = self.block(&mut branch.otherwise, live);
        if matches!(branch.kind, Kind::Random(_)) {
            live.0.fill(0);
        }
        for (_, body) in branch.arms.iter_mut().rev() {
            let mut before = after.clone();
            needed |= self.block(body, &mut before);
            live.join(&before);
        }
        needed |= match &branch.kind {
            Kind::If => false,
            Kind::Choose(forbidden) => forbidden.is_some() && branch.arms.len() > 1,
            Kind::Random(checks) => !checks.is_empty(),
        };
        if needed {
            branch.exprs().for_each(|id| self.read(id, live));
            if branch.kind != Kind::If {
                self.fork(live);
            }
        } else {
            *live = after;
        }
        needed
    }

    fn fork(&mut self, live: &Slots) {
        if self.prune {
            self.forks.push(live.clone());
        }
    }

    fn read(&mut self, id: ExprId, live: &mut Slots) {
        for slot in self.reads.entry(id).or_insert_with(|| self.exprs.variables([id])) {
            live.insert(*slot);
        }
    }
}

impl Slots {
    pub fn iter(&self) -> impl Iterator<Item = Slot> {
        let words = self.0.iter().zip(0u32..).filter(|(word, _)| **word != 0);
        words.flat_map(|(word, at)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| VarId(at * 64 + bit))
        })
    }

    fn insert(&mut self, slot: Slot) {
        self.0[slot.index() / 64] |= 1 << (slot.0 % 64);
    }

    /// Tells whether it was there.
    fn remove(&mut self, slot: Slot) -> bool {
        let (word, bit) = (&mut self.0[slot.index() / 64], 1 << (slot.0 % 64));
        let present = *word & bit != 0;
        *word &= !bit;
        present
    }

    fn join(&mut self, other: &Slots) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }
}
