//! The rules in the form that engines read, and the part of them that a query needs.

use agentc_base::Budget;
use agentc_flat::{Influence, Program, Terms};
use agentc_rules::{Coding, ExprId, Fairness, Model, Role, VarId};
use rustc_hash::FxHashSet;

use crate::{Node, Request};

pub struct Problem<'m> {
    pub model: &'m Model,
    pub program: Program,
    /// Of the program's slots.
    pub codings: Vec<Coding>,
    pub budget: Budget,
    influence: Influence,
}

/// Which variables a search has. It always has the params.
#[derive(Clone, Debug)]
pub enum Slice {
    /// Every variable but the monitors, and the monitors that these expressions need.
    Whole(Vec<ExprId>),
    /// The cone of influence of these expressions. It is bisimilar to the whole if fairness is ignored.
    Cone(Vec<ExprId>),
    /// The cone of influence of every `Require` that can fail.
    Faults,
}

impl<'m> Problem<'m> {
    pub fn new(model: &'m Model, budget: &Budget) -> Self {
        Self::of_program(model, Program::new(model), budget)
    }

    /// With more runs than the model has, if it has [wide products](Program::coarsened).
    pub fn coarsened(&self) -> Option<Self> {
        Some(Self::of_program(self.model, self.program.coarsened()?, &self.budget))
    }

    fn of_program(model: &'m Model, mut program: Program, budget: &Budget) -> Self {
        // Each search clones them.
        program.exprs.share();
        let influence = Influence::new(&program, &mut Terms::new(program.exprs.clone()));
        let codings =
            Coding::of_slots(program.slots.iter().map(|it| &it.domain), model.params().count());
        Self { model, program, codings, budget: budget.clone(), influence }
    }

    /// These variables and those that can affect them, in ascending order.
    pub fn cone(&self, roots: impl IntoIterator<Item = VarId>) -> Vec<VarId> {
        let cone = self.influence.cone(roots);
        cone.iter().take_while(|var| var.index() < self.model.variables.len()).collect()
    }

    /// In ascending order. `faults` gives the variables that decide whether a tick can fault.
    pub fn variables(
        &self,
        slice: &Slice,
        faults: impl FnOnce() -> crate::Result<Vec<VarId>>,
    ) -> crate::Result<Vec<VarId>> {
        let model = self.model;
        let mut roots = match slice {
            Slice::Whole(roots) | Slice::Cone(roots) => {
                model.exprs.variables(roots.iter().copied())
            }
            Slice::Faults => faults()?,
        };
        roots.extend(model.params());
        if let Slice::Whole(_) = slice {
            roots.extend(model.var_ids().filter(|&var| model[var].role != Role::Monitor));
        }
        Ok(self.cone(roots))
    }
}

impl Slice {
    /// The whole model, with what this slice has besides.
    pub fn widened(&self) -> Slice {
        match self {
            Slice::Whole(roots) | Slice::Cone(roots) => Slice::Whole(roots.clone()),
            Slice::Faults => Slice::Whole(Vec::new()),
        }
    }
}

impl Request<'_> {
    /// Whether more states and edges can only help to meet the goals.
    pub fn only_asks_for_runs(&self) -> bool {
        let query = &self.query;
        let mut pending: Vec<_> = query.goals().iter().map(|&goal| (goal, true)).collect();
        let mut seen = FxHashSet::default();
        while let Some((id, truth)) = pending.pop() {
            let node = query.node(id);
            let truths = match node {
                _ if !seen.insert((id, truth)) => continue,
                Node::Fair if self.is_fair_everywhere => continue,
                Node::Condition(..) | Node::Labelled(..) | Node::And(_) | Node::Or(_) => {
                    vec![truth]
                }
                Node::Not(_) => vec![!truth],
                Node::Can(..) => return false,
                _ if !truth => return false,
                Node::Run(_) => vec![true, false],
                _ => vec![true],
            };
            pending.extend(
                node.operands()
                    .into_iter()
                    .flat_map(|it| truths.iter().map(move |&truth| (it, truth))),
            );
        }
        true
    }

    pub fn reads_fairness(&self) -> bool {
        let model = self.query.model;
        let constrained = !model.fairness.is_empty() || model.events.iter().any(|event| event.fair);
        self.query.has(|node| match node {
            Node::Fair => !self.is_fair_everywhere,
            node => constrained && matches!(node, Node::Always(_) | Node::Run(_)),
        })
    }

    pub fn slice(&self) -> Slice {
        let (query, mut roots) = (&self.query, self.query.roots());
        if self.reads_fairness() {
            roots.extend(query.model.fairness.iter().flat_map(Fairness::conditions));
        }
        roots.sort_unstable();
        roots.dedup();
        if query.has(|node| matches!(node, Node::Faulting)) {
            Slice::Faults
        } else if self.reads_fairness() || query.has(Node::is_knowledge) {
            Slice::Whole(roots)
        } else {
            Slice::Cone(roots)
        }
    }
}
