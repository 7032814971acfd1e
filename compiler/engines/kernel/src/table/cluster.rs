//! Joins the pieces of a relation for as long as the result stays small.

use agentc_base::Budget;

use super::Table;
use super::matrix::{IDENTITY, Matrices, Matrix, NEVER, Operator};
use crate::layout::Level;
use crate::{Piece, Relation};
use agentc_base::search::Result;

/// A cluster may have this many nodes, and `GROWTH` more for each node of its pieces.
const ALLOWANCE: usize = 1_000;
const GROWTH: usize = 4;

/// How much work goes into joining a few clusters into one. That pays only in a long search.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grain {
    /// The most that are joined.
    clusters: usize,
    /// The nodes that they may gain.
    allowance: usize,
}

impl Grain {
    pub const CLUSTERED: Grain = Grain { clusters: 1, allowance: 0 };
    pub const PAIRED: Grain = Grain { clusters: 2, allowance: 64_000 };
    pub const WHOLE: Grain = Grain { clusters: 40, allowance: 250_000 };
}

pub type Clusters = Relation<Matrix>;

struct Part {
    relation: Clusters,
    /// The nodes of the pieces that it was made from.
    weight: usize,
}

/// Builds relations apart from any table, so that every system with the same variables can have them.
pub struct Clusterer<'a> {
    matrices: Matrices,
    budget: &'a Budget,
}

/// Relations with just their own nodes, children first.
pub struct Blueprint {
    nodes: Vec<(Level, [Matrix; 4])>,
    relations: Vec<Clusters>,
}

impl Table {
    pub fn install(&mut self, blueprint: &Blueprint) -> Vec<Clusters> {
        let mut ids = vec![NEVER, IDENTITY];
        for (level, children) in &blueprint.nodes {
            ids.push(self.matrices.nodes.intern(*level, children.map(|child| ids[child as usize])));
        }
        let each = blueprint.relations.iter();
        each.map(|relation| relation.map(&mut |&matrix| ids[matrix as usize])).collect()
    }

    pub fn install_piece(&mut self, piece: &Piece) -> Clusters {
        Relation::Atom(self.matrices.import(&piece.bdd, &piece.written))
    }
}

impl<'a> Clusterer<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        Self { matrices: Matrices::new(), budget }
    }

    /// For sets that never depend on a `hidden` bit, before or after.
    pub fn cluster(
        &mut self,
        relation: &Relation,
        grain: Grain,
        hidden: &impl Fn(Level) -> bool,
    ) -> Result<Clusters> {
        let Part { relation, weight } = self.part(relation)?;
        let mut moves = Vec::new();
        for relation in relation.into_moves() {
            self.budget.check()?;
            let most = most(weight) + grain.allowance;
            let is_tried = relation.atoms() <= grain.clusters;
            let whole = if is_tried { self.whole(&relation, most) } else { None };
            let hide = |whole| self.matrices.hide(whole, hidden, most).unwrap_or(whole);
            moves.push(whole.map(hide).map_or(relation, Relation::Atom));
        }
        Ok(join(Operator::Union, moves))
    }

    /// One matrix is worth far more nodes than a cluster is, since its closure needs no layers.
    fn whole(&mut self, relation: &Clusters, most: usize) -> Option<Matrix> {
        let (operator, unit, parts) = match relation {
            Relation::Atom(matrix) => return Some(*matrix),
            Relation::Sequence(parts) => (Operator::Product, IDENTITY, parts),
            Relation::Choice(parts) => (Operator::Union, NEVER, parts),
        };
        parts.iter().try_fold(unit, |all, part| {
            let part = self.whole(part, most)?;
            self.matrices.combine(operator, all, part, most)
        })
    }

    pub fn finish(self, relations: &[Clusters]) -> Blueprint {
        let (mut ids, mut nodes) = (vec![NEVER; self.matrices.nodes.extent()], Vec::new());
        ids[IDENTITY as usize] = IDENTITY;
        let mut copy = |&matrix: &Matrix| self.copy(matrix, &mut ids, &mut nodes);
        let relations = relations.iter().map(|relation| relation.map(&mut copy)).collect();
        Blueprint { nodes, relations }
    }

    fn copy(
        &self,
        id: Matrix,
        ids: &mut [Matrix],
        nodes: &mut Vec<(Level, [Matrix; 4])>,
    ) -> Matrix {
        if id != NEVER && ids[id as usize] == NEVER {
            let node = self.matrices.nodes[id];
            let children = node.children.map(|child| self.copy(child, ids, nodes));
            nodes.push((node.level, children));
            ids[id as usize] = nodes.len() as Matrix + IDENTITY;
        }
        ids[id as usize]
    }
}

fn most(weight: usize) -> usize {
    ALLOWANCE + GROWTH * weight
}

impl Clusters {
    /// The relations of which it is the union.
    pub fn into_moves(self) -> Vec<Self> {
        operands(Operator::Union, self)
    }

    fn atoms(&self) -> usize {
        let mut atoms = 0;
        self.for_each_atom(&mut |_| atoms += 1);
        atoms
    }

    /// Whether this grain might make it a single matrix, which it is not.
    pub(super) fn may_join(&self, grain: Grain) -> bool {
        (2..=grain.clusters).contains(&self.atoms())
    }

    pub fn does_nothing(&self) -> bool {
        matches!(self, Relation::Atom(IDENTITY))
    }

    /// Drops the parts of a sequence that do nothing, so that a constraint reaches the last that does.
    pub fn tightened(self) -> Self {
        let Relation::Sequence(parts) = self else { return self };
        let flat = parts.into_iter().flat_map(|part| operands(Operator::Product, part));
        join(Operator::Product, flat.filter(|part| !part.does_nothing()).collect())
    }
}

fn operands(operator: Operator, relation: Clusters) -> Vec<Clusters> {
    match (operator, relation) {
        (Operator::Product, Relation::Sequence(parts))
        | (Operator::Union, Relation::Choice(parts)) => parts,
        (_, other) => vec![other],
    }
}

fn join(operator: Operator, mut parts: Vec<Clusters>) -> Clusters {
    match (operator, parts.len()) {
        (Operator::Product, 0) => Relation::Atom(IDENTITY),
        (_, 0) => Relation::Atom(NEVER),
        (_, 1) => parts.swap_remove(0),
        (Operator::Product, _) => Relation::Sequence(parts),
        _ => Relation::Choice(parts),
    }
}

impl Clusterer<'_> {
    fn part(&mut self, relation: &Relation) -> Result<Part> {
        let (operator, parts) = match relation {
            Relation::Atom(piece) => {
                let matrix = self.matrices.import(&piece.bdd, &piece.written);
                return Ok(Part {
                    relation: Relation::Atom(matrix),
                    weight: self.matrices.size(matrix),
                });
            }
            Relation::Sequence(parts) => (Operator::Product, parts),
            Relation::Choice(parts) => (Operator::Union, parts),
        };
        let parts = self.run(operator, parts)?;
        let weight = parts.iter().map(|part| part.weight).sum();
        let flat = parts.into_iter().flat_map(|part| operands(operator, part.relation));
        Ok(Part { relation: join(operator, flat.collect()), weight })
    }

    /// Halving tries each seam once, and keeps the cost of a long run near linear.
    fn run(&mut self, operator: Operator, parts: &[Relation]) -> Result<Vec<Part>> {
        if parts.len() < 2 {
            return parts.iter().map(|part| self.part(part)).collect();
        }
        self.budget.check()?;
        let (left, right) = parts.split_at(parts.len() / 2);
        let mut left = self.run(operator, left)?;
        let mut right = self.run(operator, right)?.into_iter().peekable();
        if let (Some(last), Some(first)) = (left.last_mut(), right.peek())
            && let (Relation::Atom(a), Relation::Atom(b)) = (&last.relation, &first.relation)
            && let weight = last.weight + first.weight
            && let Some(both) = self.matrices.combine(operator, *a, *b, most(weight))
        {
            *last = Part { relation: Relation::Atom(both), weight };
            right.next();
        }
        left.extend(right);
        Ok(left)
    }
}
