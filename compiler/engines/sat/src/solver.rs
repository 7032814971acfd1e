//! A SAT solver that is asked about the nodes of a graph, within an effort.

use std::cell::Cell;

use agentc_base::Budget;
use agentc_engine::{Error, Result};
use batsat::{Callbacks, ClauseKind, SolverInterface, SolverOpts, lbool};

use crate::aig::{Aig, Lit};

/// The least that a conflict counts for. A unit of effort is one propagation.
const CONFLICT: u64 = 100;

/// What the solvers of one method have spent, and may spend.
#[derive(Default)]
pub(crate) struct Meter {
    pub spent: Cell<u64>,
    pub limit: Cell<u64>,
}

pub(crate) struct Solver {
    inner: batsat::Solver<Brake>,
    /// For the nodes that it has clauses for.
    variables: Vec<Option<batsat::Var>>,
}

struct Brake {
    conflicts_left: u64,
    budget: Budget,
}

impl Callbacks for Brake {
    fn on_new_clause(&mut self, _: &[batsat::Lit], _: ClauseKind) {
        self.conflicts_left = self.conflicts_left.saturating_sub(1);
    }

    fn stop(&self) -> bool {
        self.conflicts_left == 0 || self.budget.check().is_err()
    }
}

impl Meter {
    pub fn charge(&self, effort: usize) -> Result<()> {
        self.spent.set(self.spent.get() + effort as u64);
        if self.spent.get() > self.limit.get() { Err(Error::OutOfEffort) } else { Ok(()) }
    }
}

impl Solver {
    pub fn new(budget: &Budget) -> Self {
        let brake = Brake { conflicts_left: 0, budget: budget.clone() };
        Self { inner: batsat::Solver::new(SolverOpts::default(), brake), variables: Vec::new() }
    }

    pub fn add(&mut self, aig: &Aig, clause: impl IntoIterator<Item = Lit>) {
        let mut clause = clause.into_iter().map(|lit| self.encode(aig, lit)).collect();
        self.inner.add_clause_reuse(&mut clause);
    }

    /// Whether these can hold together. What it learns serves later calls, even if the effort runs out.
    pub fn solve(&mut self, aig: &Aig, assumed: &[Lit], meter: &Meter) -> Result<bool> {
        let known = self.inner.num_vars();
        let assumed: Vec<_> = assumed.iter().map(|&lit| self.encode(aig, lit)).collect();
        let size = u64::from(self.inner.num_vars());
        meter.charge((16 + 8 * (size - u64::from(known)) + size / 16) as usize)?;
        let work =
            |it: &batsat::Solver<Brake>| it.num_propagations() + CONFLICT * it.num_conflicts();
        loop {
            let (before, left) = (work(&self.inner), meter.limit.get() - meter.spent.get());
            let each = (before + size) / (self.inner.num_conflicts() + 1);
            self.inner.cb_mut().conflicts_left = 1 + left / each.clamp(CONFLICT, CONFLICT + size);
            let answer = self.inner.solve_limited(&assumed);
            let is_paid = meter.charge((work(&self.inner) - before) as usize);
            if answer != lbool::UNDEF {
                return Ok(answer == lbool::TRUE);
            }
            self.inner.cb().budget.check()?;
            is_paid?;
        }
    }

    /// After a solution. `None` if nothing that was asked depends on it.
    pub fn value(&self, lit: Lit) -> Option<bool> {
        let value = self.inner.value_lit(self.known(lit)?);
        (value != lbool::UNDEF).then_some(value == lbool::TRUE)
    }

    /// After a refutation, whether it rests on this assumption.
    pub fn has_used(&self, assumed: Lit) -> bool {
        self.known(assumed).is_some_and(|lit| self.inner.unsat_core_contains_var(lit.var()))
    }

    fn known(&self, lit: Lit) -> Option<batsat::Lit> {
        Some(batsat::Lit::new((*self.variables.get(lit.node())?)?, !lit.is_negated()))
    }

    /// Tseitin's clauses, with four for a gate that is an `if` or an `xor`.
    fn encode(&mut self, aig: &Aig, root: Lit) -> batsat::Lit {
        self.variables.resize(aig.nodes.len(), None);
        let mut pending = vec![root];
        loop {
            if let Some(lit) = self.known(root) {
                return lit;
            }
            let node = pending[pending.len() - 1].node();
            let operands = operands(aig, node);
            let known: Option<Vec<_>> =
                operands.iter().map(|&operand| self.known(operand)).collect();
            let Some(operands) = known else {
                pending.extend(operands.into_iter().find(|&operand| self.known(operand).is_none()));
                continue;
            };
            pending.pop();
            let variable = self.inner.new_var_default();
            self.variables[node] = Some(variable);
            let it = batsat::Lit::new(variable, true);
            let clauses = match operands[..] {
                [a, b] => vec![vec![!it, a], vec![!it, b], vec![it, !a, !b]],
                [c, a, b] => {
                    vec![vec![!it, !c, a], vec![it, !c, !a], vec![!it, c, b], vec![it, c, !b]]
                }
                _ => Vec::from_iter((node == 0).then(|| vec![!it])),
            };
            clauses.into_iter().for_each(|mut clause| _ = self.inner.add_clause_reuse(&mut clause));
        }
    }
}

/// None for a leaf, two for an `and`, and three for an `if`.
fn operands(aig: &Aig, node: usize) -> Vec<Lit> {
    let Some(gate) = aig.nodes[node] else { return Vec::new() };
    if let [Some([a, b]), Some([c, d])] =
        gate.map(|lit| aig.nodes[lit.node()].filter(|_| lit.is_negated()))
    {
        let ways = [[a, b, c, d], [a, b, d, c], [b, a, c, d], [b, a, d, c]];
        if let Some([condition, then, _, otherwise]) =
            ways.into_iter().find(|way| way[0] == !way[2])
        {
            return vec![condition, !then, !otherwise];
        }
    }
    gate.into()
}
