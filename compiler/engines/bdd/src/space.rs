//! The bits of a model's variables.

use std::sync::{Arc, OnceLock};

use agentc_base::Budget;
use agentc_engine::{CaseSet, Cases, Problem};
use agentc_flat::Terms;
use agentc_kernel::Layout;
use agentc_rules::{ExprId, Model, VarId};
use biodivine_lib_bdd::Bdd;

use crate::encode::{Encoder, Gates};
use crate::memo::Memo;
use crate::system::Shared;
use crate::{Result, Slice, System, order};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Operators {
    /// Fused images and saturation in a scratch node table.
    #[default]
    Tuned,
    /// biodivine's stock operators only, breadth first.
    Plain,
}

/// The encoding of every variable of a model, monitors included. It is `Sync`.
pub struct Space<'m> {
    problem: Problem<'m>,
    pub(crate) operators: Operators,
    pub(crate) layout: Arc<Layout>,
    /// The states from which a later tick can fault.
    pub(crate) faulting: OnceLock<Arc<Bdd>>,
    /// By the variables of a system.
    pub(crate) systems: Memo<Vec<VarId>, Shared>,
    /// The same bits for the rules without their wide products, if they have any.
    pub(crate) coarse: Option<Box<Space<'m>>>,
}

impl<'m> Space<'m> {
    /// `spares` is the number of extra boolean variables, for tableaux. Unused ones cost nothing.
    pub fn new(
        model: &'m Model,
        operators: Operators,
        spares: usize,
        budget: &Budget,
    ) -> Result<Self> {
        let problem = Problem::new(model, budget);
        let coarse = problem.coarsened().filter(|_| operators == Operators::Tuned);
        let program = &coarse.as_ref().unwrap_or(&problem).program;
        budget.check()?;
        let groups = order::arrange(model, program, &mut Terms::new(program.exprs.clone()));
        budget.check()?;
        let domains: Vec<_> = program.slots.iter().map(|slot| &slot.domain).collect();
        let layout = Arc::new(Layout::new(&domains, &groups, spares)?);
        let space = |problem, coarse| {
            let (layout, (faulting, systems)) = (layout.clone(), Default::default());
            Self { problem, operators, layout, faulting, systems, coarse }
        };
        Ok(space(problem, coarse.map(|coarse| Box::new(space(coarse, None)))))
    }

    pub fn cases(&self) -> Result<Cases<'m>> {
        Ok(Cases::new(
            self.model,
            self.layout.clone(),
            self.cases_where(ExprId::TRUE)?,
            &self.budget,
        ))
    }

    /// The condition reads only params.
    pub fn cases_where(&self, condition: ExprId) -> Result<CaseSet> {
        System::new(self, &Slice::Cone(Vec::new()))?.condition(condition).map(CaseSet::from_diagram)
    }

    pub(crate) fn encoder(&self) -> Encoder<'_> {
        let domains = self.program.slots.iter().map(|slot| &slot.domain).collect();
        Encoder::new(self.program.exprs.clone(), domains, self.gates())
    }

    pub(crate) fn gates(&self) -> Gates<'_> {
        Gates { layout: &self.layout, budget: &self.budget }
    }
}

impl<'m> std::ops::Deref for Space<'m> {
    type Target = Problem<'m>;
    fn deref(&self) -> &Problem<'m> {
        &self.problem
    }
}
