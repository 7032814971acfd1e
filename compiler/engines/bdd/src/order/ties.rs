//! Which variables have to do with which.

use agentc_flat::{Op, Program, Terms};
use agentc_rules::{Expr, ExprId, Phase, Sort, VarId};
use rustc_hash::FxHashSet;

/// Past this many ties, a statement ties its variable to only a few of those that it reads.
const MOST_TIES: usize = 1 << 20;
/// A condition over at most this many variables ties them all together.
const FEW: usize = 4;

/// An undirected graph whose vertices are slots. A copy is the same vertex as its original.
pub(super) struct Ties {
    pub neighbours: Vec<Vec<usize>>,
    /// Sets of integers whose values meet in one comparison or assignment.
    pub sums: Vec<Vec<usize>>,
}

impl Ties {
    pub fn new(program: &Program, terms: &mut Terms) -> Self {
        let mut finder =
            Finder { program, terms, pairs: FxHashSet::default(), sums: FxHashSet::default() };
        for op in program.phases(&[Phase::Init, Phase::Act, Phase::Obs, Phase::Inf]) {
            finder.op(op, &mut Vec::new());
        }
        for id in finder.terms.exprs.ids() {
            finder.expression(id);
        }
        let mut neighbours = vec![Vec::new(); program.slots.len()];
        for (a, b) in finder.pairs {
            neighbours[a].push(b);
            neighbours[b].push(a);
        }
        Self { neighbours, sums: finder.sums.into_iter().collect() }
    }
}

struct Finder<'a> {
    program: &'a Program,
    terms: &'a mut Terms,
    pairs: FxHashSet<(usize, usize)>,
    sums: FxHashSet<Vec<usize>>,
}

impl Finder<'_> {
    fn vertex(&self, var: VarId) -> usize {
        self.program.slots[var.index()].copy_of.unwrap_or(var).index()
    }

    fn tie(&mut self, var: VarId, others: &[VarId]) {
        let a = self.vertex(var);
        for &other in
            others.iter().take(if self.pairs.len() < MOST_TIES { usize::MAX } else { FEW })
        {
            let b = self.vertex(other);
            self.pairs.extend((a != b).then_some((a.min(b), a.max(b))));
        }
    }

    /// `guards` are the conditions under which it runs.
    fn op(&mut self, op: &Op, guards: &mut Vec<ExprId>) {
        match op {
            Op::Assign(var, value) => {
                self.tie_to_reads(*var, guards.iter().chain([value]));
                self.sum(Some(*var), vec![*value]);
            }
            Op::Any(var, _) => self.tie_to_reads(*var, guards.iter()),
            Op::Assume(_) | Op::Require(_) | Op::Forget(_) => {}
            Op::Branch(branch) => {
                let depth = guards.len();
                for (guard, body) in &branch.arms {
                    guards.push(*guard);
                    body.iter().for_each(|op| self.op(op, guards));
                    guards.pop();
                    self.written_together(body);
                }
                guards.extend(branch.arms.iter().map(|(guard, _)| guard));
                branch.otherwise.iter().for_each(|op| self.op(op, guards));
                guards.truncate(depth);
            }
        }
    }

    fn tie_to_reads<'e>(&mut self, var: VarId, read: impl Iterator<Item = &'e ExprId>) {
        for &id in read {
            let reads = self.terms.reads(id);
            self.tie(var, &reads);
        }
    }

    fn written_together(&mut self, body: &[Op]) {
        let mut written = Vec::new();
        body.iter().for_each(|op| op.for_each_written(|var| written.push(var)));
        if written.len() <= FEW {
            written.iter().for_each(|&var| self.tie(var, &written));
        }
    }

    fn expression(&mut self, id: ExprId) {
        let exprs = &self.terms.exprs;
        match &exprs[id] {
            Expr::Select(position, entries) => {
                let (position, entries) = (*position, entries.clone());
                for &var in self.terms.reads(position).iter() {
                    self.tie_to_reads(var, entries.iter());
                }
            }
            &(Expr::Equal(a, b) | Expr::Less(a, b)) => {
                self.sum(None, vec![a, b]);
                self.small_condition(id);
            }
            Expr::And(all) | Expr::Or(all) if all.len() <= FEW => self.small_condition(id),
            _ => {}
        }
    }

    fn small_condition(&mut self, id: ExprId) {
        let (mut pending, mut reads) = (vec![id], Vec::new());
        for _ in 0..8 * FEW {
            let Some(id) = pending.pop() else { break };
            match &self.terms.exprs[id] {
                Expr::Var(var) | Expr::Before(var) if !reads.contains(var) => reads.push(*var),
                other => other.for_each_operand(|operand| pending.push(operand)),
            }
        }
        if pending.is_empty() && reads.len() <= FEW {
            reads.iter().for_each(|&var| self.tie(var, &reads));
        }
    }

    /// Notes the integers whose values, and not merely a test of them, flow into these expressions.
    fn sum(&mut self, target: Option<VarId>, mut pending: Vec<ExprId>) {
        let exprs = &self.terms.exprs;
        let (mut vars, mut seen) = (Vec::from_iter(target), FxHashSet::default());
        while let Some(id) = pending.pop() {
            match &exprs[id] {
                _ if exprs.sort(id) == Sort::Bool || exprs.is_constant(id) => {}
                Expr::Var(var) | Expr::Before(var) => vars.push(*var),
                _ if !seen.insert(id) => {}
                Expr::If(_, a, b) => pending.extend([a, b]),
                Expr::Select(_, entries) => pending.extend(entries),
                other => other.for_each_operand(|operand| pending.push(operand)),
            }
        }
        vars.retain(|var| self.program.slots[var.index()].domain.bits() > 1);
        let mut vertices: Vec<usize> = vars.into_iter().map(|var| self.vertex(var)).collect();
        vertices.sort_unstable();
        vertices.dedup();
        if vertices.len() > 1 {
            self.sums.insert(vertices);
        }
    }
}
