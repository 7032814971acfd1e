//! From operations to code.
//!
//! Conditions become jumps. An expression is written out as a tree, except that a large operand
//! with several uses becomes a subroutine whose value is remembered, so the code and the time to
//! run it stay linear in the shared form.

use agentc_base::Span;
use agentc_flat::{self as flat, Branch, Ending, Requirement, Takes, VarSet};
use agentc_rules::{Expr, ExprId, Exprs, Sort, Unary};
use rustc_hash::{FxHashMap, FxHashSet};

use super::code::{Address, Point};
use super::separate::{MOST_CONTEXTS, contexts};
use super::steps::{Liveness, Process, Slot, checked_draw};
use super::{Code, End, Field, Fork, Op, Oracle, Program, Register};

/// A shared operand is written out at each use if that takes no more nodes than this.
const LARGEST_REPEATED: u32 = 24;
/// A disjunction of this many is worth a dispatch.
const MANY_CONDITIONS: usize = 6;

pub fn compile(process: Process, live: &Liveness) -> Program {
    let code = Code { variables: process.start.len(), registers: process.start, ..Code::default() };
    let mut compiler = Compiler {
        exprs: &process.terms.exprs,
        sorts: &process.sorts,
        code,
        oracles: Vec::new(),
        labels: Vec::new(),
        slots: FxHashMap::default(),
        constants: FxHashMap::default(),
        shared: FxHashSet::default(),
        subroutines: FxHashMap::default(),
        unwritten: Vec::new(),
        live: &live.at_choices,
        earned: process.earned,
    };
    compiler.code.earned =
        process.earned.map(|slot| (compiler.slot(slot), process.sorts[slot.index()] == Sort::Real));
    let (resume, fields) = (compiler.here(), compiler.fields(&live.at_start));
    compiler.code.points.push(Point { resume, fields, fork: Fork::None, forbidden: None });
    compiler.block(&process.tick);
    compiler.emit(Op::Next);
    compiler.code.init = compiler.here();
    compiler.block(&process.init);
    compiler.emit(Op::Next);
    compiler.resolve();
    let Compiler { code, oracles, .. } = compiler;
    Program { code, exprs: process.terms.exprs, oracles, earns_late: process.started.is_some() }
}

/// Stands for an address until the code is complete.
type Label = u32;

#[derive(Clone, Copy)]
struct Subroutine {
    entry: Label,
    /// Followed by the register for the return address, then that of the value.
    stamp: Register,
}

pub(super) struct Compiler<'a> {
    pub exprs: &'a Exprs,
    sorts: &'a [Sort],
    pub code: Code,
    oracles: Vec<Oracle>,
    labels: Vec<Address>,
    slots: FxHashMap<Slot, Register>,
    constants: FxHashMap<i64, Register>,
    /// The operands of the expression in hand that are subroutines.
    shared: FxHashSet<ExprId>,
    subroutines: FxHashMap<ExprId, Subroutine>,
    unwritten: Vec<ExprId>,
    /// For the forks still to come, the next one last. Those of `init` have none.
    live: &'a [VarSet],
    /// It is paid out at each node, so no point keeps it.
    earned: Option<Slot>,
}

impl Compiler<'_> {
    fn block(&mut self, mut ops: &[flat::Op]) {
        while let Some(op) = ops.first() {
            if let Some((checks, draw)) = checked_draw(ops) {
                ops = &ops[checks.len() + 1..];
                self.branch(draw, checks);
                continue;
            }
            ops = &ops[1..];
            match op {
                flat::Op::Assign(slot, value) => {
                    let value = if self.sorts[slot.index()] == Sort::Real {
                        self.with_key(&[*value], |this| this.ask(Vec::new(), vec![*value], true))
                    } else {
                        self.with(&[*value], |this| this.value(*value))
                    };
                    let slot = self.slot(*slot);
                    self.emit(Op::Store(slot, value));
                }
                flat::Op::Any(slot, _) => {
                    let (min, max) = self.sorts[slot.index()].bounds().unwrap_or((0, 0));
                    let (point, register) = (self.point(None, &[]), self.slot(*slot));
                    self.fork(point, Fork::Any { register, min, max });
                }
                flat::Op::Branch(branch) => self.branch(branch, Vec::new()),
                flat::Op::Require(check) => self.unless(check.holds, |this| match check.ending {
                    Ending::Fault(_) => _ = this.ask(vec![check.clone()], Vec::new(), false),
                    Ending::Goal => this.emit(Op::Exit(End::Goal)),
                    Ending::Miss => this.emit(Op::Exit(End::Miss)),
                }),
                flat::Op::Assume(holds) => {
                    self.unless(*holds, |this| this.emit(Op::Exit(End::Excluded)));
                }
                flat::Op::Forget(_) => {}
            }
        }
    }

    fn unless(&mut self, holds: ExprId, write: impl FnOnce(&mut Self)) {
        let onwards = self.label();
        self.with(&[holds], |this| this.jump(holds, true, onwards));
        write(self);
        self.place(onwards);
    }

    /// `checks` are those just before a `random`, which its oracle makes.
    fn branch(&mut self, branch: &Branch, checks: Vec<Requirement>) {
        let guards: Vec<ExprId> = branch.arms.iter().map(|(guard, _)| *guard).collect();
        let starts: Vec<Label> = guards.iter().map(|_| self.label()).collect();
        let (otherwise, end) = (self.label(), self.label());
        match branch.takes {
            Takes::First => {}
            Takes::Any | Takes::Only(_) => {
                let forbidden =
                    if let Takes::Only(span) = branch.takes { Some(span) } else { None };
                let point = self.point(forbidden, &[]);
                self.with(&guards, |this| this.dispatch(&guards, &Op::Open));
                self.fork(point, Fork::Choose { arms: starts.clone(), otherwise });
            }
            Takes::Weighted => {
                let point = self.point(None, &checks);
                let read = Vec::from_iter(
                    checks.iter().map(|check| check.holds).chain(guards.iter().copied()),
                );
                let oracle = self.with_key(&read, |this| this.oracle(checks, guards, false));
                self.fork(point, Fork::Random { oracle, arms: starts.clone() });
            }
        }
        for ((guard, body), start) in branch.arms.iter().zip(starts) {
            let next = self.label();
            if branch.takes == Takes::First {
                self.with(&[*guard], |this| this.jump(*guard, false, next));
            }
            self.place(start);
            self.block(body);
            self.emit(Op::Jump(end));
            self.place(next);
        }
        self.place(otherwise);
        self.block(&branch.otherwise);
        self.place(end);
    }

    fn point(&mut self, forbidden: Option<Span>, checks: &[Requirement]) -> Point {
        let fields = self.live.split_off_last().cloned().map_or(Vec::new(), |mut live| {
            live.extend(self.exprs.variables(checks.iter().flat_map(Requirement::exprs)));
            self.fields(&live)
        });
        Point { resume: self.here(), fields, fork: Fork::None, forbidden }
    }

    fn fork(&mut self, point: Point, fork: Fork) {
        self.emit(Op::Fork(self.code.points.len() as u32));
        self.code.points.push(Point { fork, ..point });
    }

    fn fields(&mut self, live: &VarSet) -> Vec<Field> {
        let (mut word, mut used, earned) = (0, 0, self.earned);
        let field = |slot: Slot| {
            self.code.keeps_fractions |= self.sorts[slot.index()] == Sort::Real;
            let (min, max) = self.sorts[slot.index()].bounds().unwrap_or((0, u32::MAX.into()));
            let bits = (u64::BITS - max.abs_diff(min).leading_zeros()).max(1);
            if used + bits > u64::BITS {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            let mask = u64::MAX >> (u64::BITS - bits);
            Field { register: self.slot(slot), word, shift: used - bits, mask, min }
        };
        live.iter().filter(|&slot| Some(slot) != earned).map(field).collect()
    }

    fn oracle(&mut self, checks: Vec<Requirement>, values: Vec<ExprId>, is_fraction: bool) -> u32 {
        let read = checks.iter().flat_map(Requirement::exprs).chain(values.iter().copied());
        let inputs = self.exprs.variables(read);
        let registers = Vec::from_iter(inputs.iter().map(|&slot| self.slot(slot)));
        let roots = checks.iter().map(|check| check.holds).chain(values.iter().copied());
        let key = if values.is_empty() || contexts(self.exprs, roots.clone()) <= MOST_CONTEXTS {
            registers.clone()
        } else {
            self.key(roots.collect())
        };
        self.code.oracle_inputs.push(registers);
        self.code.oracle_keys.push(key);
        let inputs = inputs.into_iter().map(|slot| (slot, self.sorts[slot.index()])).collect();
        self.oracles.push(Oracle { inputs, checks, values, is_fraction });
        self.oracles.len() as u32 - 1
    }

    /// Computes the largest parts that need no oracle. They settle the answer, and take fewer values than what they read.
    fn key(&mut self, mut pending: Vec<ExprId>) -> Vec<Register> {
        let (mut seen, mut key) = (FxHashSet::default(), Vec::new());
        while let Some(id) = pending.pop() {
            match self.exprs[id] {
                _ if !seen.insert(id) => {}
                Expr::Bool(_) | Expr::Int(_) => {}
                Expr::Var(slot) => key.push(self.slot(slot)),
                Expr::Divide(..) | Expr::Pow(..) => {
                    self.exprs[id].for_each_operand(|it| pending.push(it))
                }
                _ if self.exprs.involves_fractions(id) => {
                    self.exprs[id].for_each_operand(|it| pending.push(it))
                }
                _ => key.push(self.value(id)),
            }
        }
        key
    }

    fn ask(&mut self, checks: Vec<Requirement>, values: Vec<ExprId>, fraction: bool) -> Register {
        let (oracle, result) = (self.oracle(checks, values, fraction), self.register());
        self.emit(Op::Ask(result, oracle));
        result
    }

    /// Writes code that evaluates these expressions, with the subroutines that it needs.
    fn with<T>(&mut self, roots: &[ExprId], write: impl FnOnce(&mut Self) -> T) -> T {
        self.find_shared(roots);
        if self.shared.is_empty() {
            return write(self);
        }
        self.emit(Op::Refresh);
        let result = write(self);
        let after = self.label();
        self.emit(Op::Jump(after));
        while let Some(id) = self.unwritten.pop() {
            let Subroutine { entry, stamp } = self.subroutines[&id];
            self.place(entry);
            let value = self.compute(id);
            self.emit(Op::Copy(stamp + 2, value));
            self.emit(Op::Return(stamp + 1));
        }
        self.place(after);
        result
    }

    /// The same for an oracle, which evaluates them itself unless it has a key.
    fn with_key<T>(&mut self, roots: &[ExprId], write: impl FnOnce(&mut Self) -> T) -> T {
        self.with(
            if contexts(self.exprs, roots.iter().copied()) <= MOST_CONTEXTS { &[] } else { roots },
            write,
        )
    }

    fn find_shared(&mut self, roots: &[ExprId]) {
        self.shared.clear();
        let all = self.exprs.closure(roots.iter().copied());
        let position = |id: ExprId| all.partition_point(|&other| other < id);
        let mut uses = vec![0u32; all.len()];
        all.iter().for_each(|&id| self.exprs[id].for_each_operand(|a| uses[position(a)] += 1));
        let mut sizes = vec![1u32; all.len()];
        for (at, &id) in all.iter().enumerate() {
            self.exprs[id]
                .for_each_operand(|a| sizes[at] = sizes[at].saturating_add(sizes[position(a)]));
            if uses[at] > 1 && sizes[at] > LARGEST_REPEATED {
                self.shared.insert(id);
                sizes[at] = 1;
            }
        }
    }

    fn value(&mut self, id: ExprId) -> Register {
        if !self.shared.contains(&id) {
            return self.compute(id);
        }
        if !self.subroutines.contains_key(&id) {
            let (entry, [stamp, ..]) = (self.label(), [(); 3].map(|()| self.register()));
            self.subroutines.insert(id, Subroutine { entry, stamp });
            self.unwritten.push(id);
        }
        let Subroutine { entry, stamp } = self.subroutines[&id];
        // The value is copied because a choice reads its guards after later code has run.
        let result = self.register();
        self.emit(Op::Call(stamp, entry));
        self.emit(Op::Copy(result, stamp + 2));
        result
    }

    fn compute(&mut self, id: ExprId) -> Register {
        if self.exprs.involves_fractions(id) {
            return self.ask(Vec::new(), vec![id], false);
        }
        let exprs = self.exprs;
        let mut binary = |op: fn(Register, Register, Register) -> Op, a: &ExprId, b: &ExprId| {
            let (a, b) = (self.value(*a), self.value(*b));
            self.apply(op, a, b)
        };
        match &exprs[id] {
            Expr::Multiply(a, b) => binary(Op::Multiply, a, b),
            Expr::Div(a, b) => binary(Op::Div, a, b),
            Expr::Mod(a, b) => binary(Op::Mod, a, b),
            Expr::Min(a, b) => binary(Op::Min, a, b),
            Expr::Max(a, b) => binary(Op::Max, a, b),
            Expr::Bool(value) => self.constant((*value).into()),
            Expr::Int(value) => self.constant(*value),
            Expr::Var(slot) => self.slot(*slot),
            Expr::Sum(all) => self.sum(all),
            Expr::Unary(operator, a) => self.unary(*operator, *a),
            Expr::Not(_) | Expr::And(_) | Expr::Or(_) | Expr::Equal(..) | Expr::Less(..) => {
                let failed = self.label();
                self.test(id, false, failed);
                let held = self.here();
                self.one_of(&[(held, ExprId::TRUE), (failed, ExprId::FALSE)])
            }
            Expr::If(condition, a, b) => {
                let failed = self.label();
                self.jump(*condition, false, failed);
                let held = self.here();
                self.one_of(&[(held, *a), (failed, *b)])
            }
            Expr::Select(position, entries) => {
                let position = self.value(*position);
                let entries: Vec<_> = entries.iter().map(|&entry| (self.label(), entry)).collect();
                self.emit(Op::Switch(position, self.code.switches.len() as u32));
                self.code.switches.push(entries.iter().map(|(label, _)| *label).collect());
                self.one_of(&entries)
            }
            Expr::Real(_) | Expr::Divide(..) | Expr::Pow(..) | Expr::Before(_) | Expr::Local(_) => {
                self.ask(Vec::new(), vec![id], false)
            }
        }
    }

    fn sum(&mut self, all: &[ExprId]) -> Register {
        let mut total = self.value(all[0]);
        for &term in &all[1..] {
            let (op, term): (fn(_, _, _) -> _, _) = match self.exprs[term] {
                Expr::Unary(Unary::Negate, a)
                    if !self.shared.contains(&term) && !self.exprs.involves_fractions(term) =>
                {
                    (Op::Subtract, a)
                }
                _ => (Op::Add, term),
            };
            let term = self.value(term);
            total = self.apply(op, total, term);
        }
        total
    }

    fn unary(&mut self, operator: Unary, a: ExprId) -> Register {
        let a = self.value(a);
        match operator {
            // Whatever involves a fraction is left to the evaluator.
            Unary::Floor | Unary::Ceil | Unary::Round | Unary::Elementary(_) => a,
            Unary::Abs => self.apply(|result, a, _| Op::Abs(result, a), a, a),
            Unary::Negate => {
                let zero = self.constant(0);
                self.apply(Op::Subtract, zero, a)
            }
            Unary::Clamp { min, max } => {
                let (min, max) = (self.constant(min), self.constant(max));
                let raised = self.apply(Op::Max, a, min);
                self.apply(Op::Min, raised, max)
            }
        }
    }

    /// The value of whichever expression's label the code before jumps to.
    fn one_of(&mut self, entries: &[(Label, ExprId)]) -> Register {
        let (result, end) = (self.register(), self.label());
        for (at, &(label, entry)) in entries.iter().enumerate() {
            if at > 0 {
                self.emit(Op::Jump(end));
            }
            self.place(label);
            let value = self.value(entry);
            self.emit(Op::Copy(result, value));
        }
        self.place(end);
        result
    }

    /// Jumps if the condition's truth is `when`, and otherwise goes on.
    pub fn jump(&mut self, id: ExprId, when: bool, target: Label) {
        if self.shared.contains(&id) || self.exprs.involves_fractions(id) {
            self.jump_on_value(id, when, target);
        } else {
            self.test(id, when, target);
        }
    }

    fn jump_on_value(&mut self, id: ExprId, when: bool, target: Label) {
        let (value, zero) = (self.value(id), self.constant(0));
        self.emit(if when { Op::IfNotEqual } else { Op::IfEqual }(value, zero, target));
    }

    fn test(&mut self, id: ExprId, when: bool, target: Label) {
        let exprs = self.exprs;
        match &exprs[id] {
            Expr::Not(a) => self.jump(*a, !when, target),
            Expr::Or(all) if all.len() >= MANY_CONDITIONS => {
                let held = if when { target } else { self.label() };
                self.dispatch(all, &|_| Op::Jump(held));
                if !when {
                    self.emit(Op::Jump(target));
                    self.place(held);
                }
            }
            node @ (Expr::And(all) | Expr::Or(all)) => {
                let decisive = matches!(node, Expr::Or(_));
                let settled = if when == decisive { target } else { self.label() };
                let Some((last, others)) = all.split_last() else { return };
                others.iter().for_each(|&operand| self.jump(operand, decisive, settled));
                self.jump(*last, when, target);
                if when != decisive {
                    self.place(settled);
                }
            }
            Expr::Equal(a, b) => {
                let (a, b) = (self.value(*a), self.value(*b));
                self.emit(if when { Op::IfEqual } else { Op::IfNotEqual }(a, b, target));
            }
            Expr::Less(a, b) => {
                let (a, b) = (self.value(*a), self.value(*b));
                self.emit(if when { Op::IfLess } else { Op::IfNotLess }(a, b, target));
            }
            _ => self.jump_on_value(id, when, target),
        }
    }

    pub fn apply(
        &mut self,
        op: fn(Register, Register, Register) -> Op,
        a: Register,
        b: Register,
    ) -> Register {
        let result = self.register();
        self.emit(op(result, a, b));
        result
    }

    /// Locals are numbered as they are met, so that those of rules that were sliced away leave no mark.
    pub fn slot(&mut self, slot: Slot) -> Register {
        if slot.index() < self.code.variables {
            return slot.0;
        }
        let registers = &mut self.code.registers;
        *self.slots.entry(slot).or_insert_with(|| append(registers, 0))
    }

    pub fn constant(&mut self, value: i64) -> Register {
        let registers = &mut self.code.registers;
        *self.constants.entry(value).or_insert_with(|| append(registers, value))
    }

    fn register(&mut self) -> Register {
        append(&mut self.code.registers, 0)
    }

    pub fn emit(&mut self, op: Op) {
        self.code.ops.push(op);
    }

    pub fn label(&mut self) -> Label {
        append(&mut self.labels, 0)
    }

    fn here(&mut self) -> Label {
        append(&mut self.labels, self.code.ops.len() as Address)
    }

    pub fn place(&mut self, label: Label) {
        self.labels[label as usize] = self.code.ops.len() as Address;
    }

    /// Replaces labels by addresses, and skips chains of jumps.
    fn resolve(&mut self) {
        let ops = &self.code.ops;
        let mut landing: Vec<Address> = (0..ops.len() as Address).collect();
        for at in (0..ops.len()).rev() {
            if let Op::Jump(label) = ops[at] {
                landing[at] = landing[self.labels[label as usize] as usize];
            }
        }
        self.code.for_each_address(|label| {
            *label = landing[self.labels[*label as usize] as usize];
        });
    }
}

fn append<T>(all: &mut Vec<T>, item: T) -> u32 {
    all.push(item);
    all.len() as u32 - 1
}
