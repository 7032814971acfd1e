//! Which BDD variables stand for which bits.
//!
//! A bit has two adjacent levels: an even one for its present value and the odd one below for its next.
//! A variable is stored in binary, as its distance from its least value. Spares come first.

use agentc_base::search::{Limit, Result};
use agentc_rules::{Domain, VarId};
use biodivine_lib_bdd::{Bdd, BddNode, BddPointer, BddVariable};

pub type Level = u32;

/// biodivine numbers its variables with 16 bits.
const MOST_LEVELS: usize = u16::MAX as usize - 2;

pub struct Layout {
    /// For each slot, the present level of each bit, the least significant first.
    bits: Vec<Vec<Level>>,
    least: Vec<i64>,
    /// For each pair of levels that is not a spare's, its slot and the bit's significance.
    owners: Vec<Option<(VarId, u32)>>,
    pub spares: usize,
}

impl Layout {
    /// The bits of each group's slots are interleaved, the most significant first.
    pub fn new(slots: &[&Domain], groups: &[Vec<VarId>], spares: usize) -> Result<Self> {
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
        let least = slots.iter().map(|slot| slot.bounds().0).collect();
        Ok(Self { bits, least, owners, spares })
    }

    pub fn levels(&self) -> u16 {
        2 * self.owners.len() as u16
    }

    pub fn bits(&self, var: VarId) -> &[Level] {
        &self.bits[var.index()]
    }

    /// `None` for a spare.
    pub fn owner(&self, level: Level) -> Option<VarId> {
        self.owners[level as usize / 2].map(|(var, _)| var)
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
        let code = value.abs_diff(self.least[var.index()]);
        self.bits(var).iter().enumerate().map(move |(bit, &level)| (level, code >> bit & 1 == 1))
    }

    /// The value of a slot, given the values of its levels. It asks for the most significant first.
    pub fn decode(&self, var: VarId, mut is_set: impl FnMut(Level) -> bool) -> i64 {
        let code =
            self.bits(var).iter().rev().fold(0, |code, &at| code << 1 | u64::from(is_set(at)));
        self.least[var.index()].wrapping_add_unsigned(code)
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
                    let code = state[var.index()].abs_diff(self.least[var.index()]);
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
pub(crate) fn from_nodes(nodes: &[BddNode]) -> Bdd {
    Bdd::from_nodes(nodes).expect("the nodes form a BDD")
}

/// Moves nodes to the other level of their pair, which must be unused, where `moves` says so.
pub fn swap_levels(bdd: Bdd, moves: impl Fn(Level) -> bool) -> Bdd {
    let mut nodes = bdd.to_nodes();
    for node in nodes.iter_mut().skip(2) {
        let level = node.var.to_index() as Level;
        if moves(level) {
            node.var = variable(level ^ 1);
        }
    }
    from_nodes(&nodes)
}
