//! Relations as decision diagrams in which a bit that is not mentioned keeps its value.
//!
//! A node is a 2 by 2 matrix: child `2 * now + next` holds where its bit goes from `now` to `next`.
//! The node `[r, 0, 0, r]` is left out, so the terminal 1 is the identity and no relation has a
//! frame condition, not even a union of moves that write different bits. These are the
//! identity-reduced diagrams of Ciardo and Yu (2005), with both levels of a bit in one node.

use biodivine_lib_bdd::{Bdd, BddPointer};
use rustc_hash::FxHashMap;

use super::nodes::{BOTTOM, Cache, Id, Nodes};
use crate::layout::Level;

/// The id of a relation.
pub type Matrix = Id;

pub(super) const NEVER: Matrix = 0;
pub(super) const IDENTITY: Matrix = 1;

const LARGEST_CACHE: usize = 1 << 18;
/// How many steps an operation may take for each node that its result may have.
const STEPS_PER_NODE: usize = 12;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operator {
    Union = 1,
    Difference,
    /// One after the other.
    Product,
}

pub(super) struct Matrices {
    pub nodes: Nodes<4>,
    cache: Cache,
    marks: Vec<u32>,
    steps_left: usize,
}

impl Matrices {
    pub fn new() -> Self {
        Self { nodes: Nodes::new(), cache: Cache::new(), marks: Vec::new(), steps_left: 0 }
    }

    pub fn size(&mut self, root: Matrix) -> usize {
        self.nodes.size(root, usize::MAX, &mut self.marks)
    }

    /// `written` is ascending, and has each bit whose next level the BDD mentions.
    pub fn import(&mut self, bdd: &Bdd, written: &[Level]) -> Matrix {
        self.import_from(bdd, bdd.root_pointer(), written, &mut FxHashMap::default())
    }

    /// The result, unless it has more nodes than `most` or takes far more steps than that.
    pub fn combine(
        &mut self,
        operator: Operator,
        a: Matrix,
        b: Matrix,
        most: usize,
    ) -> Option<Matrix> {
        self.bounded(most, |this| this.apply(operator, a, b))
    }

    /// The relation between the other bits, for any values of the hidden ones before and after.
    pub fn hide(
        &mut self,
        root: Matrix,
        hidden: &impl Fn(Level) -> bool,
        most: usize,
    ) -> Option<Matrix> {
        self.bounded(most, |this| this.hide_from(root, hidden, &mut FxHashMap::default()))
    }

    /// Whether it relates every state to itself.
    pub fn is_reflexive(&mut self, root: Matrix) -> bool {
        self.steps_left = usize::MAX;
        self.apply(Operator::Difference, IDENTITY, root) == Some(NEVER)
    }

    fn bounded(
        &mut self,
        most: usize,
        work: impl FnOnce(&mut Self) -> Option<Matrix>,
    ) -> Option<Matrix> {
        let extent = self.nodes.extent();
        self.steps_left = most.saturating_mul(STEPS_PER_NODE);
        let result = work(self).filter(|&root| self.nodes.size(root, most, &mut self.marks) < most);
        if result.is_none() {
            self.nodes.truncate(extent);
            self.cache.retain(|id| (id as usize) < extent);
        }
        result
    }

    fn node(&mut self, level: Level, children: [Matrix; 4]) -> Matrix {
        match children {
            [low, NEVER, NEVER, high] if low == high => low,
            _ => self.nodes.intern(level, children),
        }
    }

    #[inline(always)]
    pub fn children(&self, id: Matrix, level: Level) -> [Matrix; 4] {
        let node = &self.nodes[id];
        if node.level == level { node.children } else { [id, NEVER, NEVER, id] }
    }

    #[inline(always)]
    fn apply(&mut self, operator: Operator, a: Matrix, b: Matrix) -> Option<Matrix> {
        use Operator::{Difference, Product, Union};
        match (operator, a, b) {
            (Union | Difference, _, NEVER) | (Product, _, IDENTITY) => Some(a),
            (Union, NEVER, _) | (Product, IDENTITY, _) => Some(b),
            (_, NEVER, _) | (_, _, NEVER) => Some(NEVER),
            (Union, ..) if a == b => Some(a),
            (Difference, ..) if a == b => Some(NEVER),
            (Union, ..) => self.descend(operator, a.min(b), a.max(b)),
            (Difference | Product, ..) => self.descend(operator, a, b),
        }
    }

    fn descend(&mut self, operator: Operator, a: Matrix, b: Matrix) -> Option<Matrix> {
        let key = [a, b, operator as u32];
        if let Some(known) = self.cache.get(key) {
            return Some(known);
        }
        self.steps_left = self.steps_left.checked_sub(1)?;
        if self.cache.capacity() < LARGEST_CACHE.min(self.nodes.extent() * 2) {
            self.cache.double();
        }
        let level = self.nodes[a].level.min(self.nodes[b].level);
        let (a, b) = (self.children(a, level), self.children(b, level));
        let mut children = [NEVER; 4];
        for (at, child) in children.iter_mut().enumerate() {
            *child = if operator == Operator::Product {
                let (row, column) = (at & 2, at & 1);
                let by_low = self.apply(operator, a[row], b[column])?;
                let by_high = self.apply(operator, a[row + 1], b[column + 2])?;
                self.apply(Operator::Union, by_low, by_high)?
            } else {
                self.apply(operator, a[at], b[at])?
            };
        }
        let result = self.node(level, children);
        Some(self.cache.put(key, result))
    }

    fn hide_from(
        &mut self,
        id: Matrix,
        hidden: &impl Fn(Level) -> bool,
        done: &mut FxHashMap<Matrix, Matrix>,
    ) -> Option<Matrix> {
        if id <= IDENTITY {
            return Some(id);
        } else if let Some(&known) = done.get(&id) {
            return Some(known);
        }
        let mut node = self.nodes[id];
        for child in &mut node.children {
            *child = self.hide_from(*child, hidden, done)?;
        }
        let result = if hidden(node.level) {
            node.children
                .into_iter()
                .try_fold(NEVER, |all, one| self.apply(Operator::Union, all, one))?
        } else {
            self.node(node.level, node.children)
        };
        done.insert(id, result);
        Some(result)
    }

    fn import_from(
        &mut self,
        bdd: &Bdd,
        at: BddPointer,
        written: &[Level],
        done: &mut FxHashMap<(BddPointer, usize), Matrix>,
    ) -> Matrix {
        let level_of = |at: BddPointer| {
            if at.is_terminal() { BOTTOM } else { bdd.var_of(at).to_index() as Level }
        };
        if at.is_zero() || at.is_one() && written.is_empty() {
            return at.to_index() as Matrix;
        } else if let Some(&known) = done.get(&(at, written.len())) {
            return known;
        }
        let split = |at: BddPointer, level: Level| {
            if level_of(at) == level {
                [bdd.low_link_of(at), bdd.high_link_of(at)]
            } else {
                [at; 2]
            }
        };
        let level = (level_of(at) & !1).min(written.first().copied().unwrap_or(BOTTOM));
        let [low, high] = split(at, level);
        let (parts, rest) = match written.strip_prefix(&[level]) {
            Some(rest) => {
                let ([a, b], [c, d]) = (split(low, level + 1), split(high, level + 1));
                ([a, b, c, d], rest)
            }
            None => ([low, BddPointer::zero(), BddPointer::zero(), high], written),
        };
        let children = parts.map(|part| self.import_from(bdd, part, rest, done));
        let result = self.node(level, children);
        done.insert((at, written.len()), result);
        result
    }
}
