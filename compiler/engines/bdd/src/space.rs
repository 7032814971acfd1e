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
use crate::{Result, Set, Slice, System, order};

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
    operators: Operators,
    /// Sets of cases are always in this order.
    first: Order,
    later: boxcar::Vec<Order>,
    /// The same bits for the rules without their wide products, if they have any.
    pub(crate) coarse: Option<Box<Space<'m>>>,
}

/// One order of the bits, and what has been encoded in it.
pub(crate) struct Order {
    layout: Arc<Layout>,
    /// The states from which a later tick can fault.
    pub faulting: OnceLock<Arc<Bdd>>,
    /// By the variables of a system.
    pub systems: Memo<Vec<VarId>, Shared>,
}

/// A space in one of its orders.
#[derive(Clone, Copy)]
pub(crate) struct Ordered<'s> {
    whole: &'s Space<'s>,
    pub operators: Operators,
    pub layout: &'s Layout,
    pub order: &'s Order,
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
        let Problem { program, codings, .. } = coarse.as_ref().unwrap_or(&problem);
        budget.check()?;
        let groups = order::arrange(model, program, &mut Terms::new(program.exprs.clone()));
        budget.check()?;
        let layout = Arc::new(Layout::new(codings, &groups, spares)?);
        let space = |problem, coarse| {
            let (first, later) = (Order::new(layout.clone()), boxcar::Vec::new());
            Self { problem, operators, first, later, coarse }
        };
        Ok(space(problem, coarse.map(|coarse| Box::new(space(coarse, None)))))
    }

    pub fn cases(&self) -> Result<Cases<'m>> {
        let all = self.cases_where(ExprId::TRUE)?;
        Ok(Cases::new(self.model, self.first.layout.clone(), all, &self.budget))
    }

    /// The condition reads only params.
    pub fn cases_where(&self, condition: ExprId) -> Result<CaseSet> {
        System::new(self, &Slice::Cone(Vec::new()))?.condition(condition).map(CaseSet::from_diagram)
    }

    pub(crate) fn at_first(&self) -> Ordered<'_> {
        self.in_order(&self.first)
    }

    fn in_order<'s>(&'s self, order: &'s Order) -> Ordered<'s> {
        Ordered { whole: self, operators: self.operators, layout: &order.layout, order }
    }
}

impl Order {
    fn new(layout: Arc<Layout>) -> Self {
        Self { layout, faulting: OnceLock::new(), systems: Memo::default() }
    }
}

impl<'s> Ordered<'s> {
    /// The params' bits must be in the same order among themselves.
    pub fn with(self, layout: Layout) -> Self {
        let later = &self.whole.later;
        self.whole.in_order(&later[later.push(Order::new(layout.into()))])
    }

    pub fn is(self, other: Self) -> bool {
        std::ptr::eq(self.order, other.order)
    }

    pub fn set_of(self, cases: &CaseSet) -> Set {
        self.layout.renamed(cases.diagram(), &self.whole.first.layout)
    }

    /// The set depends only on params.
    pub fn cases_of(self, set: &Set) -> CaseSet {
        CaseSet::from_diagram(self.whole.first.layout.renamed(set, self.layout))
    }

    pub fn problem(self) -> &'s Problem<'s> {
        self.whole
    }

    pub fn encoder(self) -> Encoder<'s> {
        Encoder::new(self.whole.program.exprs.clone(), &self.whole.codings, self.gates())
    }

    pub fn gates(self) -> Gates<'s> {
        Gates { layout: self.layout, budget: &self.whole.budget }
    }
}

impl<'m> std::ops::Deref for Space<'m> {
    type Target = Problem<'m>;
    fn deref(&self) -> &Problem<'m> {
        &self.problem
    }
}

impl<'s> std::ops::Deref for Ordered<'s> {
    type Target = Problem<'s>;
    fn deref(&self) -> &Problem<'s> {
        self.whole
    }
}
