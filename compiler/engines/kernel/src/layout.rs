//! Which BDD variables stand for which bits.
//!
//! A bit has two adjacent levels: an even one for its present value and the odd one below for its next.
//! A variable is stored as its [`Coding`] says. Spares come first.

use agentc_base::search::{Limit, Result};
use agentc_rules::{Coding, VarId};
use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable};

use crate::Set;

pub type Level = u32;

/// biodivine numbers its variables with 16 bits.
const MOST_LEVELS: usize = u16::MAX as usize - 2;

pub struct Layout {
    /// For each slot, the present level of each bit, the least significant first.
    bits: Vec<Vec<Level>>,
    codings: Vec<Coding>,
    /// For each pair of levels that is not a spare's, its slot and the bit's significance.
    owners: Vec<Option<(VarId, u32)>>,
    pub spares: usize,
}

impl Layout {
    /// The bits of each group's slots are interleaved, the most significant first.
    pub fn new(slots: &[Coding], groups: &[Vec<VarId>], spares: usize) -> Result<Self> {
        let width = |var: &VarId| slots[var.index()].bits();
        let total: usize = groups.iter().flatten().map(|var| width(var) as usize).sum();
        if total.saturating_add(spares) > MOST_LEVELS / 2 {
            return Err(Limit::StateBits.into());
        }
        let mut owners = vec![None; spares];
        let mut bits: Vec<Vec<Level>> =
            slots.iter().map(|slot| vec![0; slot.bits() as usize]).collect();
        for group in groups {
            for bit in (0..group.iter().map(width).max().unwrap_or(0)).rev() {
                for &var in group.iter().filter(|var| bit < width(var)) {
                    bits[var.index()][bit as usize] = 2 * owners.len() as Level;
                    owners.push(Some((var, bit)));
                }
            }
        }
        Ok(Self { bits, codings: slots.to_vec(), owners, spares })
    }

    /// The same bits, with these present levels from the top down.
    pub(crate) fn rearranged(&self, order: impl Iterator<Item = Level>) -> Self {
        let owners = Vec::from_iter(order.map(|level| self.bit_at(level)));
        let mut bits = self.bits.clone();
        for (level, owner) in (0..).step_by(2).zip(&owners) {
            owner.iter().for_each(|&(var, bit)| bits[var.index()][bit as usize] = level);
        }
        Self { bits, codings: self.codings.clone(), owners, spares: self.spares }
    }

    /// A set of another layout, in which the bits that it depends on have the same order.
    pub fn renamed(&self, set: &Set, from: &Layout) -> Set {
        if std::ptr::eq(self, from) {
            return set.clone();
        }
        let own = |(var, bit): (VarId, u32)| self.bits(var)[bit as usize];
        with_levels(Bdd::clone(&set.0), |level| from.bit_at(level).map_or(level, own)).into()
    }

    /// The slot, and the bit's significance. `None` for a spare.
    pub(crate) fn bit_at(&self, level: Level) -> Option<(VarId, u32)> {
        self.owners[level as usize / 2]
    }

    pub fn levels(&self) -> u16 {
        2 * self.owners.len() as u16
    }

    pub fn bits(&self, var: VarId) -> &[Level] {
        &self.bits[var.index()]
    }

    /// `None` for a spare.
    pub fn owner(&self, level: Level) -> Option<VarId> {
        self.bit_at(level).map(|(var, _)| var)
    }

    /// Rebuilds a BDD without spares from false, true, and choices by one bit of a slot.
    pub fn fold<T: Copy>(
        &self,
        bdd: &Bdd,
        ends: [T; 2],
        mut choose: impl FnMut(VarId, u32, [T; 2]) -> T,
    ) -> T {
        let mut made = Vec::from(ends);
        for node in bdd.pointers().skip(2) {
            let sides =
                [bdd.low_link_of(node), bdd.high_link_of(node)].map(|it| made[it.to_index()]);
            let bit = self.owners[bdd.var_of(node).to_index() / 2];
            made.push(bit.map_or(sides[0], |(var, bit)| choose(var, bit, sides)));
        }
        made[bdd.size() - 1]
    }

    /// Ascending.
    pub fn bits_of_all(&self, vars: impl IntoIterator<Item = VarId>) -> Vec<Level> {
        let mut levels: Vec<Level> =
            vars.into_iter().flat_map(|var| self.bits(var)).copied().collect();
        levels.sort_unstable();
        levels
    }

    pub fn spare_bits(&self) -> impl Iterator<Item = Level> + use<> {
        (0..self.spares as Level).map(|spare| 2 * spare)
    }

    /// The slots on which a BDD depends, in ascending order.
    pub fn support(&self, bdd: &Bdd) -> Vec<VarId> {
        let mut seen = vec![false; if bdd.size() > 2 { self.owners.len() } else { 0 }];
        let pairs = bdd.pointers().skip(2).map(|node| bdd.var_of(node).to_index() / 2);
        let fresh = pairs.filter(|&pair| !std::mem::replace(&mut seen[pair], true));
        let mut vars: Vec<VarId> = fresh.filter_map(|pair| Some(self.owners[pair]?.0)).collect();
        vars.sort_unstable();
        vars.dedup();
        vars
    }

    pub fn constant(&self, value: bool) -> Bdd {
        if value { self.cube(Vec::new()) } else { from_nodes(&[BddNode::mk_zero(self.levels())]) }
    }

    /// The conjunction of these literals, which have distinct levels.
    pub fn cube(&self, mut literals: Vec<(Level, bool)>) -> Bdd {
        literals.sort_unstable();
        let mut nodes = Vec::with_capacity(literals.len() + 2);
        nodes.extend([BddNode::mk_zero(self.levels()), BddNode::mk_one(self.levels())]);
        for (level, value) in literals.into_iter().rev() {
            let (rest, zero) = (BddPointer::from_index(nodes.len() - 1), BddPointer::zero());
            let (low, high) = if value { (zero, rest) } else { (rest, zero) };
            nodes.push(BddNode::mk_node(variable(level), low, high));
        }
        from_nodes(&nodes)
    }

    /// The present bits of a value within the slot's domain.
    pub fn literals(&self, var: VarId, value: i64) -> impl Iterator<Item = (Level, bool)> {
        let code = self.codings[var.index()].code(value);
        self.bits(var).iter().enumerate().map(move |(bit, &level)| (level, code >> bit & 1 == 1))
    }

    /// The value of a slot, given the values of its levels. It asks for the most significant first.
    pub fn decode(&self, var: VarId, mut is_set: impl FnMut(Level) -> bool) -> i64 {
        let code =
            self.bits(var).iter().rev().fold(0, |code, &at| code << 1 | u64::from(is_set(at)));
        self.codings[var.index()].value(code)
    }

    /// Whether the BDD holds of these values of the first slots, for some values of the other bits.
    pub fn admits(&self, bdd: &Bdd, state: &[i64]) -> bool {
        let mut pending = vec![bdd.root_pointer()];
        let mut forks = rustc_hash::FxHashSet::default();
        while let Some(node) = pending.pop() {
            if node.is_one() {
                return true;
            } else if node.is_zero() {
                continue;
            }
            let children = [bdd.low_link_of(node), bdd.high_link_of(node)];
            match self.owners[bdd.var_of(node).to_index() / 2] {
                Some((var, bit)) if var.index() < state.len() => {
                    let code = self.codings[var.index()].code(state[var.index()]);
                    pending.push(children[(code >> bit & 1) as usize]);
                }
                _ if forks.insert(node) => pending.extend(children),
                _ => {}
            }
        }
        false
    }
}

pub fn variable(level: Level) -> BddVariable {
    BddVariable::from_index(level as usize)
}

/// The nodes must be the terminals, then an ordered BDD in post-order with high children first.
#[expect(clippy::expect_used, reason = "no input can make the engine's own nodes unordered")]
fn from_nodes(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(nodes).expect("the nodes form a BDD")
}

/// Copies a BDD out of a table of shared nodes, whose terminals are 0 and 1. `marks` has a zero for
/// each node, before and after. High children go first, as in biodivine's own results, so that equal
/// sets have equal arrays.
pub(crate) fn from_shared(
    root: u32,
    levels: u16,
    marks: &mut [u32],
    parts: impl Fn(u32) -> (Level, [u32; 2]),
) -> Bdd {
    let mut nodes = vec![BddNode::mk_zero(levels), BddNode::mk_one(levels)];
    nodes.truncate(if root == 0 { 1 } else { 2 });
    let (mut pending, mut visited) = (Vec::from_iter((root > 1).then_some(root)), Vec::new());
    while let Some(&id) = pending.last() {
        let (level, [low, high]) = parts(id);
        if let Some(child) = [high, low].into_iter().find(|&it| it > 1 && marks[it as usize] == 0) {
            pending.push(child);
            continue;
        }
        let [low, high] = [low, high].map(|it| {
            BddPointer::from_index(if it > 1 { marks[it as usize] } else { it } as usize)
        });
        marks[id as usize] = nodes.len() as u32;
        nodes.push(BddNode::mk_node(variable(level), low, high));
        visited.extend(pending.pop());
    }
    visited.into_iter().for_each(|id| marks[id as usize] = 0);
    from_nodes(&nodes)
}

/// Moves nodes to the other level of their pair, which must be unused, where `moves` says so.
pub fn swap_levels(bdd: Bdd, moves: impl Fn(Level) -> bool) -> Bdd {
    with_levels(bdd, |level| level ^ Level::from(moves(level)))
}

/// The change must keep the order of the levels that are in use.
fn with_levels(bdd: Bdd, change: impl Fn(Level) -> Level) -> Bdd {
    let mut nodes = bdd.to_nodes();
    for node in nodes.iter_mut().skip(2) {
        node.var = variable(change(node.var.to_index() as Level));
    }
    from_nodes(&nodes)
}
