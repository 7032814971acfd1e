//! What some variables can affect, in any tick, through a value or a condition.

use crate::{Expr, ExprId, Model, Statement, VarId};

/// For each thing that is affected, one of the variables that affect it.
pub struct Dependents {
    /// Of the expressions, then the variables, then the locals.
    causes: Vec<Option<VarId>>,
    first_variable: usize,
}

/// Its nodes are those of [`Dependents::causes`], then one for each statement that has blocks.
struct Graph {
    affects: Vec<Vec<usize>>,
    first_variable: usize,
    first_local: usize,
}

impl Dependents {
    pub fn of(model: &Model, sources: impl IntoIterator<Item = VarId>) -> Self {
        let Graph { affects, first_variable, .. } = Graph::of(model);
        let mut causes = vec![None; affects.len()];
        for source in sources {
            let mut pending = vec![first_variable + source.index()];
            while let Some(node) = pending.pop() {
                if causes[node].is_none() {
                    causes[node] = Some(source);
                    pending.extend(&affects[node]);
                }
            }
        }
        Self { causes, first_variable }
    }

    pub fn variable(&self, var: VarId) -> Option<VarId> {
        self.causes[self.first_variable + var.index()]
    }

    pub fn expr(&self, id: ExprId) -> Option<VarId> {
        self.causes[id.0 as usize]
    }

    pub fn any(&self, all: impl IntoIterator<Item = ExprId>) -> Option<VarId> {
        all.into_iter().find_map(|id| self.expr(id))
    }
}

impl Graph {
    fn of(model: &Model) -> Self {
        let first_variable = model.exprs.count();
        let first_local = first_variable + model.variables.len();
        let affects = vec![Vec::new(); first_local + model.locals.len()];
        let mut graph = Self { affects, first_variable, first_local };
        for user in 0..first_variable {
            match &model.exprs[ExprId(user as u32)] {
                Expr::Var(var) | Expr::Before(var) => {
                    graph.affects[first_variable + var.index()].push(user)
                }
                Expr::Local(local) => graph.affects[first_local + local.index()].push(user),
                node => {
                    node.for_each_operand(|operand| graph.affects[operand.0 as usize].push(user))
                }
            }
        }
        for (var, next) in model.var_ids().filter_map(|var| Some((var, model[var].next?))) {
            graph.affects[next.0 as usize].push(first_variable + var.index());
        }
        model.blocks().for_each(|block| graph.add(block, None));
        model.events.iter().for_each(|event| graph.add(&event.body, Some(event.guard.0 as usize)));
        graph
    }

    /// `control` decides whether the block runs.
    fn add(&mut self, block: &[Statement], control: Option<usize>) {
        for statement in block {
            let node = match statement {
                Statement::Assign { var, .. } | Statement::Any { var, .. } => {
                    self.first_variable + var.index()
                }
                Statement::Let { local, .. } => self.first_local + local.index(),
                Statement::Require(_) | Statement::Assume(_) | Statement::Note(_) => continue,
                Statement::If { .. } | Statement::Choose { .. } | Statement::Random { .. } => {
                    self.affects.push(Vec::new());
                    self.affects.len() - 1
                }
            };
            statement.exprs().for_each(|id| self.affects[id.0 as usize].push(node));
            control.into_iter().for_each(|control| self.affects[control].push(node));
            statement.bodies().for_each(|body| self.add(body, Some(node)));
        }
    }
}
