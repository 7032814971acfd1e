//! The bits of a model's variables.

use std::sync::{Arc, OnceLock};

use agentc_base::Budget;
use agentc_flat::{Influence, Program, Terms};
use agentc_rules::{Model, VarId};
use biodivine_lib_bdd::Bdd;

use crate::encode::Gates;
use crate::layout::Layout;
use crate::memo::Memo;
use crate::system::Shared;
use crate::{Result, order};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Engine {
    /// Fused images and saturation in a scratch node table.
    #[default]
    Tuned,
    /// biodivine's stock operators only, breadth first.
    Plain,
}

/// The encoding of every variable of a model, monitors included. It is `Sync`.
pub struct Space<'m> {
    pub model: &'m Model,
    pub(crate) engine: Engine,
    pub(crate) budget: Budget,
    pub(crate) program: Program,
    pub(crate) influence: Influence,
    pub(crate) layout: Layout,
    /// The states from which a later tick can fault.
    pub(crate) faulting: OnceLock<Arc<Bdd>>,
    /// By the variables of a system.
    pub(crate) systems: Memo<Vec<VarId>, Shared>,
}

impl<'m> Space<'m> {
    /// `spares` is the number of extra boolean variables, for tableaux. Unused ones cost nothing.
    pub fn new(model: &'m Model, engine: Engine, spares: usize, budget: &Budget) -> Result<Self> {
        let mut program = Program::new(model);
        budget.check()?;
        let mut terms = Terms::new(std::mem::take(&mut program.exprs));
        let influence = Influence::new(&program, &mut terms);
        let groups = order::arrange(model, &program, &mut terms);
        budget.check()?;
        program.exprs = terms.exprs;
        // Each question's systems clone them.
        program.exprs.share();
        let layout = Layout::new(&program.slots, &groups, spares)?;
        let (budget, faulting, systems) = (budget.clone(), OnceLock::new(), Memo::default());
        Ok(Self { model, engine, budget, program, influence, layout, faulting, systems })
    }

    /// These variables and those that can affect them, in ascending order.
    pub fn cone(&self, roots: impl IntoIterator<Item = VarId>) -> Vec<VarId> {
        let cone = self.influence.cone(roots);
        cone.iter().take_while(|var| var.index() < self.model.variables.len()).collect()
    }

    pub(crate) fn gates(&self) -> Gates<'_> {
        Gates { layout: &self.layout, budget: &self.budget }
    }
}
