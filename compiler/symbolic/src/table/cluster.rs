//! Joins the pieces of a relation for as long as the result stays small.

use agentc_rules::Budget;

use super::Table;
use super::matrix::{IDENTITY, Matrices, Matrix, NEVER, Operator};
use crate::Result;
use crate::encode::Relation;
use crate::layout::Level;

/// A cluster may have this many nodes, and `GROWTH` more for each node of its pieces.
const ALLOWANCE: usize = 5_000;
const GROWTH: usize = 8;

pub(crate) type Clusters = Relation<Matrix>;

struct Part {
    relation: Clusters,
    /// The nodes of the pieces that it was made from.
    weight: usize,
}

impl Table {
    /// For sets that never depend on a `hidden` bit, before or after.
    pub fn cluster(
        &mut self,
        relation: &Relation,
        hidden: &impl Fn(Level) -> bool,
    ) -> Result<Clusters> {
        let mut joiner = Joiner { matrices: &mut self.matrices, budget: &self.budget };
        let Part { relation, weight } = joiner.part(relation)?;
        let hide = |relation| match relation {
            Relation::Atom(whole) => {
                Relation::Atom(self.matrices.hide(whole, hidden, most(weight)).unwrap_or(whole))
            }
            other => other,
        };
        Ok(join(
            Operator::Union,
            operands(Operator::Union, relation).into_iter().map(hide).collect(),
        ))
    }
}

fn most(weight: usize) -> usize {
    crate::knob("ALLOW", ALLOWANCE) + crate::knob("GROWTH", GROWTH) * weight
}

impl Clusters {
    /// Drops the parts of a sequence that do nothing, so that a constraint reaches the last that does.
    pub fn tightened(self) -> Self {
        let Relation::Sequence(parts) = self else { return self };
        let flat = parts.into_iter().flat_map(|part| operands(Operator::Product, part));
        join(
            Operator::Product,
            flat.filter(|part| !matches!(part, Relation::Atom(IDENTITY))).collect(),
        )
    }
}

pub(super) fn operands(operator: Operator, relation: Clusters) -> Vec<Clusters> {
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

struct Joiner<'a> {
    matrices: &'a mut Matrices,
    budget: &'a Budget,
}

impl Joiner<'_> {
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
