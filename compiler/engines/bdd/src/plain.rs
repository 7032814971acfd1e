//! Images by biodivine's stock operators.

use biodivine_lib_bdd::{Bdd, BddVariable};

use crate::Result;
use crate::encode::Gates;
use agentc_engine::bits::Gates as _;
use agentc_kernel::Direction;
use agentc_kernel::{Level, swap_levels};
use agentc_kernel::{Piece, Relation};

impl Gates<'_> {
    /// `charge` is told the size of each set on the way, and may end the work.
    pub fn image(
        self,
        relation: &Relation,
        direction: Direction,
        set: &Bdd,
        charge: &mut impl FnMut(usize) -> Result<()>,
    ) -> Result<Bdd> {
        if set.is_false() {
            return Ok(set.clone());
        }
        charge(set.size())?;
        let mut image = |part, set: &Bdd| self.image(part, direction, set, charge);
        let result = match (relation, direction) {
            (Relation::Atom(piece), _) => self.through(piece, direction, set),
            (Relation::Sequence(parts), Direction::Forward) => {
                parts.iter().try_fold(set.clone(), |set, part| image(part, &set))?
            }
            (Relation::Sequence(parts), Direction::Backward) => {
                parts.iter().try_rfold(set.clone(), |set, part| image(part, &set))?
            }
            (Relation::Choice(parts), _) => {
                self.any(parts.iter().map(|part| image(part, set)).collect::<Result<_>>()?)
            }
        };
        self.check()?;
        Ok(result)
    }

    fn through(self, piece: &Piece, direction: Direction, set: &Bdd) -> Bdd {
        if piece.written.is_empty() {
            return self.and(set, &piece.bdd);
        }
        let is_written = |level: Level| piece.written.binary_search(&level).is_ok();
        let is_next = |level: Level| is_written(level ^ 1);
        let product = |set: &Bdd, quantified: &dyn Fn(Level) -> bool| {
            self.and_exists(set, &piece.bdd, |var: BddVariable| quantified(var.to_index() as Level))
        };
        match direction {
            Direction::Forward => swap_levels(product(set, &is_written), is_next),
            Direction::Backward => product(&swap_levels(set.clone(), is_written), &is_next),
        }
    }
}
