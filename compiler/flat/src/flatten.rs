//! From a model's statements to a [`Program`].
//!
//! The rules have no loops, so numbering a phase's statements in order of writing tells whether a
//! variable can be overwritten between a `let` and its last use.

use agentc_rules::{
    Check, Domain, Expr, ExprId, Exprs, LocalId, Model, Phase, Stage, Statement, VarId,
};
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::DfsPostOrder;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::translate::{Translate, needing_slots};
use crate::{Ending, Op, Program, Requirement, Section, Slot, Takes, sections};

impl Program {
    pub fn new(model: &Model) -> Self {
        let slot = |domain: &Domain| Slot { domain: domain.clone(), copy_of: None };
        let mut flattener = Flattener {
            model,
            exprs: model.exprs.clone(),
            slots: model.variables.iter().map(|variable| slot(&variable.domain)).collect(),
            copies: FxHashMap::default(),
            needs_slots: needing_slots(&model.exprs),
            phase: PhaseState::default(),
        };
        let mut init: Vec<Op> = Vec::new();
        for var in model.var_ids().skip(model.params().count()) {
            let domain = &model[var].domain;
            init.push(Op::Assign(var, flattener.exprs.value(domain.bounds().0, domain.sort())));
        }
        let [start, mut act, obs, inf] = [Phase::Init, Phase::Act, Phase::Obs, Phase::Inf]
            .map(|phase| sections(model, &[phase]));
        let [declared] = flattener.phase([&start]);
        init.extend(declared);
        for latches in act.iter_mut().filter(|section| section.stage == Stage::Latches) {
            latches.block = flattener.store_latches().into();
        }
        let at = act.iter().take_while(|section| section.stage != Stage::Event).count();
        let [mut before_turn, mut turn, after_turn] =
            flattener.phase([&act[..at], &act[at..=at], &act[at + 1..]]);
        // What is saved from the events is saved whichever of them happens.
        before_turn.extend(turn.drain(..turn.len().saturating_sub(1)));
        let ([obs], [inf]) = (flattener.phase([&obs]), flattener.phase([&inf]));
        let Flattener { exprs, slots, .. } = flattener;
        Program { exprs, slots, init, before_turn, turn, after_turn, obs, inf }
    }
}

struct Flattener<'m> {
    model: &'m Model,
    exprs: Exprs,
    slots: Vec<Slot>,
    /// The temporaries that can hold an old value of each slot.
    copies: FxHashMap<VarId, Vec<VarId>>,
    needs_slots: Vec<bool>,
    phase: PhaseState,
}

#[derive(Default)]
struct PhaseState {
    /// The number of the statement in hand.
    position: usize,
    /// Ascending.
    writes: FxHashMap<VarId, Vec<usize>>,
    locals: FxHashMap<LocalId, LocalState>,
    /// The variables whose `before` is read on a path that has written them.
    outlived: FxHashSet<VarId>,
    /// The temporaries that hold their `before`.
    saved: FxHashMap<VarId, VarId>,
    /// The last statement that may read what each temporary now holds.
    busy_until: FxHashMap<VarId, usize>,
}

#[derive(Default)]
struct LocalState {
    lets: Vec<usize>,
    last_use: usize,
    /// Of the `Let`s so far.
    values: Vec<ExprId>,
    /// For a local with several `Let`s, a temporary that holds which of them ran last.
    selector: Option<VarId>,
}

impl Flattener<'_> {
    /// Stores each latch before those that it reads, so that only a cycle of latches needs a copy.
    fn store_latches(&mut self) -> Vec<Statement> {
        let model = self.model;
        let latches = || model.var_ids().filter_map(|var| Some((var, model[var].next?)));
        let mut readers: DiGraph<(), ()> = DiGraph::new();
        for _ in model.var_ids() {
            readers.add_node(());
        }
        for (var, next) in latches() {
            for read in model.exprs.variables([next]) {
                readers.add_edge(NodeIndex::new(read.index()), NodeIndex::new(var.index()), ());
            }
        }
        let mut search = DfsPostOrder::empty(&readers);
        let mut stores = Vec::new();
        for (start, _) in latches() {
            search.move_to(NodeIndex::new(start.index()));
            while let Some(node) = search.next(&readers) {
                let var = VarId(node.index() as u32);
                let Some(next) = model[var].next else { continue };
                let value = self.exprs.replace_variables(next, |exprs, read| {
                    model[read].next.map(|_| exprs.before(read, model[read].domain.sort()))
                });
                stores.push(Statement::Assign { var, value, span: model[var].span });
            }
        }
        stores
    }

    fn phase<const N: usize>(&mut self, parts: [&[Section<'_>]; N]) -> [Vec<Op>; N] {
        let parts: [Vec<&Statement>; N] =
            parts.map(|part| part.iter().flat_map(|section| &*section.block).collect());
        self.phase = PhaseState::default();
        let mut written = FxHashSet::default();
        for statement in parts.iter().flatten() {
            self.survey(statement, &mut written, &mut Vec::new());
        }
        self.phase.position = 0;
        parts.map(|part| {
            let mut ops = Vec::new();
            for statement in part {
                self.save_outlived(statement, &mut ops);
                self.statement(statement, &mut ops);
            }
            ops
        })
    }

    fn is_plain(&self, id: ExprId) -> bool {
        self.needs_slots.get(id.0 as usize) == Some(&false)
    }

    /// `written` is what some path to here has written, and `added` gets its new members.
    fn survey(
        &mut self,
        statement: &Statement,
        written: &mut FxHashSet<VarId>,
        added: &mut Vec<VarId>,
    ) {
        self.phase.position += 1;
        let position = self.phase.position;
        for id in self.exprs.closure(statement.exprs().filter(|&id| !self.is_plain(id))) {
            if let Expr::Local(local) = self.exprs[id] {
                self.phase.locals.entry(local).or_default().last_use = position;
            } else if let Expr::Before(var) = self.exprs[id]
                && written.contains(&var)
            {
                self.phase.outlived.insert(var);
            }
        }
        let mut fresh = Vec::new();
        if let Some(var) = statement.target() {
            self.phase.writes.entry(var).or_default().push(position);
            fresh.push(var);
        } else if let Statement::Let { local, .. } = statement {
            self.phase.locals.entry(*local).or_default().lets.push(position);
        }
        for body in statement.bodies() {
            let start = fresh.len();
            body.iter().for_each(|inner| self.survey(inner, written, &mut fresh));
            for var in &fresh[start..] {
                written.remove(var);
            }
        }
        added.extend(fresh.into_iter().filter(|&var| written.insert(var)));
    }

    fn save_outlived(&mut self, statement: &Statement, ops: &mut Vec<Op>) {
        for var in Statement::written(statement.alone()) {
            if self.phase.outlived.remove(&var) {
                let copy = self.copy(var, usize::MAX, ops);
                self.phase.saved.insert(var, copy);
            }
        }
    }

    /// Keeps the present value of a slot until a statement.
    fn copy(&mut self, var: VarId, until: usize, ops: &mut Vec<Op>) -> VarId {
        let pool = self.copies.entry(var).or_default();
        let (busy_until, now) = (&self.phase.busy_until, self.phase.position);
        let free = pool.iter().find(|copy| busy_until.get(copy).is_none_or(|&busy| busy < now));
        let copy = free.copied().unwrap_or_else(|| {
            let domain = self.slots[var.index()].domain.clone();
            let copy_of = (var.index() < self.model.variables.len()).then_some(var);
            self.slots.push(Slot { domain, copy_of });
            pool.push(VarId(self.slots.len() as u32 - 1));
            VarId(self.slots.len() as u32 - 1)
        });
        self.phase.busy_until.insert(copy, until);
        ops.push(Op::Assign(copy, self.read(var)));
        copy
    }

    fn read(&mut self, var: VarId) -> ExprId {
        self.exprs.var(var, self.slots[var.index()].domain.sort())
    }
}

impl Translate for Flattener<'_> {
    fn begin(&mut self) {
        self.phase.position += 1;
    }

    fn requirement(&mut self, check: &Check) -> Requirement {
        let (holds, ending) = (self.expr(check.holds), Ending::Fault(check.fault.clone()));
        Requirement { holds, offender: None, ending }
    }

    fn draw(&mut self, weights: &mut [ExprId]) -> Takes {
        let zero = self.exprs.int(0);
        weights.iter_mut().for_each(|weight| *weight = self.exprs.less(zero, *weight));
        Takes::Any
    }

    fn define(&mut self, local: LocalId, value: ExprId, ops: &mut Vec<Op>) {
        let mut value = self.expr(value);
        let mut state = self.phase.locals.remove(&local).unwrap_or_default();
        let (now, last_use) = (self.phase.position, state.last_use);
        let mut copies = FxHashMap::default();
        for var in self.exprs.variables([value]) {
            let writes = self.phase.writes.get(&var).map_or(&[][..], Vec::as_slice);
            let next_write = writes.get(writes.partition_point(|&at| at < now));
            if next_write.is_some_and(|&at| at < last_use) {
                let copy = self.copy(var, last_use, ops);
                copies.insert(var, self.read(copy));
            } else if let Some(busy) = self.phase.busy_until.get_mut(&var) {
                *busy = last_use.max(*busy);
            }
        }
        if !copies.is_empty() {
            value = self.exprs.replace_variables(value, |_, var| copies.get(&var).copied());
        }
        if state.lets.len() > 1 {
            let selector = *state.selector.get_or_insert_with(|| {
                let domain = Domain::Range { min: 0, max: state.lets.len() as i64 - 1 };
                self.slots.push(Slot { domain, copy_of: None });
                VarId(self.slots.len() as u32 - 1)
            });
            self.phase.writes.entry(selector).or_insert_with(|| state.lets.clone());
            ops.push(Op::Assign(selector, self.exprs.int(state.values.len() as i64)));
        }
        state.values.push(value);
        self.phase.locals.insert(local, state);
    }

    fn expr(&mut self, root: ExprId) -> ExprId {
        if self.is_plain(root) {
            return root;
        }
        let (phase, slots) = (&self.phase, &self.slots);
        let read = |exprs: &mut Exprs, var: VarId| exprs.var(var, slots[var.index()].domain.sort());
        self.exprs.substitute(root, |exprs, leaf| match exprs[leaf] {
            Expr::Before(var) => read(exprs, phase.saved.get(&var).copied().unwrap_or(var)),
            Expr::Local(local) => {
                let state = phase.locals.get(&local);
                let selector = state.and_then(|state| state.selector);
                let position = selector.map_or(ExprId::FALSE, |selector| read(exprs, selector));
                exprs.select(position, state.map_or(Vec::new(), |state| state.values.clone()))
            }
            _ => leaf,
        })
    }
}
