//! Sets of variables.

use agentc_rules::VarId;

/// A bit for each slot of a program. Sets that meet in an operation have the same capacity.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct VarSet(Vec<u64>);

impl VarSet {
    pub fn new(capacity: usize, members: impl IntoIterator<Item = VarId>) -> Self {
        let mut set = Self(vec![0; capacity.div_ceil(64)]);
        set.extend(members);
        set
    }

    pub fn contains(&self, var: VarId) -> bool {
        self.0[var.index() / 64] >> (var.0 % 64) & 1 == 1
    }

    /// Whether it is new.
    pub fn insert(&mut self, var: VarId) -> bool {
        let new = !self.contains(var);
        self.0[var.index() / 64] |= 1 << (var.0 % 64);
        new
    }

    pub fn extend(&mut self, members: impl IntoIterator<Item = VarId>) {
        for var in members {
            self.insert(var);
        }
    }

    pub fn remove(&mut self, var: VarId) {
        self.0[var.index() / 64] &= !(1 << (var.0 % 64));
    }

    pub fn add_all(&mut self, other: &VarSet) {
        self.0.iter_mut().zip(&other.0).for_each(|(word, more)| *word |= more);
    }

    pub fn minus(&self, other: &VarSet) -> VarSet {
        Self(self.0.iter().zip(&other.0).map(|(word, less)| word & !less).collect())
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = VarId> {
        self.0.iter().zip(0u32..).flat_map(|(&word, at)| {
            let nonzero = |word: u64| (word != 0).then_some(word);
            std::iter::successors(nonzero(word), move |word| nonzero(word & (word - 1)))
                .map(move |word| VarId(at * 64 + word.trailing_zeros()))
        })
    }
}
