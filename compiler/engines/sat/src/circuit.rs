//! The rules as a sequential circuit, one step of which is one tick.
//!
//! All latches start at 0. While `begun` is 0, a step is tick 0 of the case that the inputs give, and
//! leaves `begun` at 0 if `init` rules it out. Inputs settle each choice, and any that would name a
//! closed option name an open one, so the circuit needs no constraints.

use std::cell::RefCell;
use std::collections::BTreeMap;

use agentc_base::Budget;
use agentc_engine::bits::{Encoder, Gates};
use agentc_engine::{
    CaseSet, Cases, Gate, Invariant, Limit, Node, NodeId, Problem, Request, Result, Signals, Sliced,
};
use agentc_flat::{Branch, Op, Takes};
use agentc_rules::{Coding, EventId, ExprId, Role, VarId};

use crate::aig::{Aig, Lit};

const MOST_GATES: usize = 1 << 24;

#[derive(Clone)]
pub(crate) struct Circuit {
    pub aig: Aig,
    pub begun: Lit,
    /// The latches of each variable, the least significant first. They hold its code.
    pub bits: Vec<Vec<Lit>>,
    /// For each latch's node, its next value.
    pub next: BTreeMap<usize, Lit>,
    /// Every variable is within its domain. No step ends that.
    pub in_domain: Lit,
    /// This step faults.
    pub fault: Lit,
    /// This step starves the event.
    pub starved: Vec<(EventId, Lit)>,
    /// In the order of the rules.
    choices: Vec<Choice>,
}

#[derive(Clone)]
struct Choice {
    is_made: Lit,
    options: Options,
}

#[derive(Clone)]
enum Options {
    /// The bits of the value's code.
    Any(Coding, Vec<Lit>),
    /// Whether each arm is open, and whether it is taken.
    Arms(Vec<[Lit; 2]>),
}

/// A graph that is being added to, and the present bits of each slot.
struct Wires<'a> {
    aig: RefCell<Aig>,
    slots: RefCell<Vec<Vec<Lit>>>,
    budget: &'a Budget,
}

/// Runs the rules on wires.
struct Builder<'a> {
    wires: &'a Wires<'a>,
    encoder: Encoder<'a, &'a Wires<'a>>,
    /// Each write, with the bits before it.
    trail: Vec<(VarId, Vec<Lit>)>,
    choices: Vec<Choice>,
    excluded: Lit,
}

impl Circuit {
    pub fn new(problem: &Problem<'_>) -> Result<Self> {
        let model = problem.model;
        let signals = Signals { starvation: true, faults: true };
        let sliced = &Sliced::new(problem, model.var_ids().collect(), signals);
        let mut aig = Aig::new();
        let begun = aig.leaf();
        let codings = &sliced.codings;
        let mut latches =
            |var: VarId| Vec::from_iter((0..codings[var.index()].bits()).map(|_| aig.leaf()));
        let bits: Vec<_> = model.var_ids().map(&mut latches).collect();
        let mut slots = bits.clone();
        slots.extend(codings[bits.len()..].iter().map(|it| vec![Lit::FALSE; it.bits() as usize]));
        let wires = &Wires { aig: aig.into(), slots: slots.into(), budget: &problem.budget };
        let encoder = Encoder::new(sliced.exprs.clone(), codings, wires);
        let mut builder = Builder {
            wires,
            encoder,
            trail: Vec::new(),
            choices: Vec::new(),
            excluded: Lit::FALSE,
        };
        let in_domain = builder.encoder.within_domains(model.var_ids())?;

        let start = builder.apart(|builder| {
            for param in model.params() {
                let bits = match model[param].role {
                    Role::Param { fixed: Some(value) } => {
                        constant(codings[param.index()].code(value), bits[param.index()].len())
                    }
                    _ => builder.any_value(param),
                };
                builder.write(param, bits);
            }
            builder.block(&sliced.whole.start, !begun)
        })?;
        let act = builder.apart(|builder| builder.block(&sliced.whole.act, begun))?;
        builder.join(vec![(begun, act), (!begun, start)]);
        builder.block(&sliced.whole.decide, Lit::TRUE)?;

        let Builder { choices, excluded, .. } = builder;
        let (mut aig, slots) = (wires.aig.replace(Aig::new()), wires.slots.take());
        let mut next = BTreeMap::from([(begun.node(), !excluded)]);
        next.extend(
            bits.iter().flatten().map(|latch| latch.node()).zip(slots.iter().flatten().copied()),
        );
        let fault = aig.any(sliced.fault.map(|fault| slots[fault.index()][0]));
        let fault = aig.and(fault, !excluded);
        let starved =
            sliced.starved.iter().map(|(event, it)| (*event, slots[it.index()][0])).collect();
        Ok(Self { aig, begun, bits, next, in_domain, fault, starved, choices })
    }

    /// Over the latches.
    pub fn conditions(&mut self, problem: &Problem<'_>, all: &[ExprId]) -> Result<Vec<Lit>> {
        let aig = std::mem::replace(&mut self.aig, Aig::new());
        let wires =
            &Wires { aig: aig.into(), slots: self.bits.clone().into(), budget: &problem.budget };
        let mut encoder = Encoder::new(problem.program.exprs.clone(), &problem.codings, wires);
        let all = all.iter().map(|&condition| Ok(*encoder.condition(condition)?)).collect();
        self.aig = wires.aig.replace(Aig::new());
        all
    }

    /// That this step is in one of these cases.
    pub fn among(&mut self, cases: &Cases<'_>, set: &CaseSet) -> Lit {
        self.embed(&cases.condition(set), |circuit, latch| circuit.next[&latch.node()])
    }

    /// `read` gives what stands for a latch.
    pub fn embed(&mut self, condition: &Invariant, read: impl Fn(&Self, Lit) -> Lit) -> Lit {
        let mut made: Vec<Lit> = Vec::new();
        for gate in &condition.gates {
            made.push(match *gate {
                Gate::Constant(value) => Lit::of(value),
                Gate::Bit(var, bit) => read(self, self.bits[var.index()][bit as usize]),
                Gate::If { condition, low, high } => {
                    self.aig.if_else(made[condition], made[high], made[low])
                }
            });
        }
        made[condition.root]
    }

    /// A condition on the latches, once the circuit has begun.
    pub fn extract(&self, root: Lit) -> Invariant {
        let (mut it, mut made) = (Invariant::default(), vec![0; self.aig.nodes.len()]);
        made[self.begun.node()] = 1;
        for (var, bits) in (0..).map(VarId).zip(&self.bits) {
            (0..)
                .zip(bits)
                .for_each(|(bit, latch)| made[latch.node()] = it.add(Gate::Bit(var, bit)));
        }
        let mut when = |made: &[usize], lit: Lit, then: usize| {
            let [low, high] = if lit.is_negated() { [then, 0] } else { [0, then] };
            it.add(Gate::If { condition: made[lit.node()], low, high })
        };
        for (node, [a, b]) in self.aig.cone([root]) {
            let second = when(&made, b, 1);
            made[node] = when(&made, a, second);
        }
        it.root = when(&made, root, 1);
        it
    }

    /// What some step must satisfy for the goal to be met, if the goal asks no more than that.
    pub fn target(
        &mut self,
        problem: &Problem<'_>,
        request: &Request<'_>,
        goal: NodeId,
        truth: bool,
    ) -> Result<Option<Lit>> {
        Ok(match (request.query.node(goal), truth) {
            (Node::Labelled(_, inner), _) => self.target(problem, request, *inner, truth)?,
            (Node::Not(inner), _) => self.target(problem, request, *inner, !truth)?,
            (Node::Or(all), true) | (Node::And(all), false) => {
                let all = all.iter().map(|&each| self.target(problem, request, each, truth));
                all.collect::<Result<Option<Vec<_>>>>()?.map(|all| self.aig.any(all))
            }
            (Node::Until { stay: None, goal }, true) => {
                self.tick(problem, request, *goal)?.map(|tick| self.aig.and(self.begun, tick))
            }
            (Node::FaultsAtStart, true) => Some(self.aig.and(!self.begun, self.fault)),
            _ => None,
        })
    }

    /// A node that speaks of one tick alone.
    pub fn tick(
        &mut self,
        problem: &Problem<'_>,
        request: &Request<'_>,
        node: NodeId,
    ) -> Result<Option<Lit>> {
        Ok(match request.query.node(node) {
            Node::Condition(condition, _) => self.conditions(problem, &[*condition])?.pop(),
            Node::Faulting => Some(self.fault),
            Node::Fair => request.is_fair_everywhere.then_some(Lit::TRUE),
            Node::Labelled(_, inner) => self.tick(problem, request, *inner)?,
            Node::Not(inner) => self.tick(problem, request, *inner)?.map(|inner| !inner),
            joint @ (Node::And(all) | Node::Or(all)) => {
                let all = all.iter().map(|&each| self.tick(problem, request, each));
                let all = all.collect::<Result<Option<Vec<_>>>>()?;
                all.map(|all| {
                    if let Node::And(_) = joint { self.aig.all(all) } else { self.aig.any(all) }
                })
            }
            _ => None,
        })
    }

    /// The value of every node in a step with these inputs raised, from a state or else from the start.
    pub fn step(&self, problem: &Problem<'_>, from: Option<&[i64]>, inputs: &[usize]) -> Vec<bool> {
        let mut values = vec![false; self.aig.nodes.len()];
        inputs.iter().for_each(|&input| values[input] = true);
        values[self.begun.node()] = from.is_some();
        for ((bits, coding), &value) in
            self.bits.iter().zip(&problem.codings).zip(from.unwrap_or(&[]))
        {
            let code = coding.code(value);
            bits.iter().enumerate().for_each(|(at, bit)| values[bit.node()] = code >> at & 1 == 1);
        }
        self.aig.simulate(&mut values);
        values
    }

    pub fn state_after(&self, problem: &Problem<'_>, step: &[bool]) -> Vec<i64> {
        let variables = self.bits.iter().zip(&problem.codings);
        let code = |bits: &[Lit]| number(bits.iter().map(|bit| self.next[&bit.node()].value(step)));
        variables.map(|(bits, it)| it.value(code(bits))).collect()
    }

    /// Those that make the interpreter take a step.
    pub fn answers(&self, step: &[bool]) -> Vec<u64> {
        let made = self.choices.iter().filter(|choice| choice.is_made.value(step));
        let answer = |choice: &Choice| match &choice.options {
            Options::Any(coding, bits) => {
                let value = coding.value(number(bits.iter().map(|bit| bit.value(step))));
                Some(value.abs_diff(coding.domain.bounds().0))
            }
            Options::Arms(arms) => {
                let open: Vec<_> = arms.iter().filter(|[is_open, _]| is_open.value(step)).collect();
                let position = open.iter().position(|[_, is_taken]| is_taken.value(step));
                position.filter(|_| open.len() > 1).map(|position| position as u64)
            }
        };
        made.filter_map(answer).collect()
    }
}

fn number(bits: impl DoubleEndedIterator<Item = bool>) -> u64 {
    bits.rev().fold(0, |number, bit| number << 1 | u64::from(bit))
}

fn constant(number: u64, width: usize) -> Vec<Lit> {
    (0..width).map(|at| Lit::of(number >> at & 1 == 1)).collect()
}

type Writes = BTreeMap<VarId, Vec<Lit>>;

impl Builder<'_> {
    fn aig(&self) -> std::cell::RefMut<'_, Aig> {
        self.wires.aig.borrow_mut()
    }

    fn write(&mut self, var: VarId, bits: Vec<Lit>) {
        self.trail
            .push((var, std::mem::replace(&mut self.wires.slots.borrow_mut()[var.index()], bits)));
        self.encoder.forget();
    }

    /// What `work` writes, which is then undone.
    fn apart(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<Writes> {
        let start = self.trail.len();
        work(self)?;
        let (mut writes, mut slots) = (Writes::new(), self.wires.slots.borrow_mut());
        for (var, old) in self.trail.drain(start..).rev() {
            let new = std::mem::replace(&mut slots[var.index()], old);
            writes.entry(var).or_insert(new);
        }
        self.encoder.forget();
        Ok(writes)
    }

    /// At most one of the conditions holds.
    fn join(&mut self, ways: Vec<(Lit, Writes)>) {
        for (is_taken, writes) in ways {
            for (var, new) in writes {
                let old = self.wires.variable(var);
                let bits =
                    new.iter().zip(old).map(|(&new, old)| self.aig().if_else(is_taken, new, old));
                self.write(var, bits.collect());
            }
        }
    }

    fn any_value(&mut self, var: VarId) -> Vec<Lit> {
        let inputs = Vec::from_iter(
            (0..self.encoder.codings[var.index()].bits()).map(|_| self.aig().leaf()),
        );
        let fits = self.encoder.in_domain(var, inputs.clone());
        inputs.into_iter().map(|input| self.aig().and(fits, input)).collect()
    }

    fn block(&mut self, ops: &[Op], runs: Lit) -> Result<()> {
        for op in ops {
            match op {
                Op::Assign(var, value) => {
                    let bits = self.encoder.code(*var, *value)?;
                    self.write(*var, bits);
                }
                Op::Any(var, _) => {
                    let bits = self.any_value(*var);
                    let options =
                        Options::Any(self.encoder.codings[var.index()].clone(), bits.clone());
                    let choice = Choice { is_made: runs, options };
                    self.choices.extend((!bits.is_empty()).then_some(choice));
                    self.write(*var, bits);
                }
                Op::Assume(condition) => {
                    let holds = *self.encoder.condition(*condition)?;
                    let fails = self.aig().and(runs, !holds);
                    self.excluded = self.wires.or(&self.excluded, &fails);
                }
                Op::Require(_) | Op::Forget(_) => {}
                Op::Branch(branch) => self.branch(branch, runs)?,
            }
        }
        Ok(())
    }

    fn branch(&mut self, branch: &Branch, runs: Lit) -> Result<()> {
        let guards = branch.arms.iter().map(|(guard, _)| Ok(*self.encoder.condition(*guard)?));
        let guards = guards.collect::<Result<Vec<Lit>>>()?;
        let mut aig = self.wires.aig.borrow_mut();
        let mut taken = vec![Lit::FALSE; guards.len()];
        if branch.takes == Takes::Any {
            let width = guards.len().next_power_of_two().ilog2();
            let selector = Vec::from_iter((0..width).map(|_| aig.leaf()));
            for (at, taken) in taken.iter_mut().enumerate() {
                let is_named = aig.spells(&selector, at as u64);
                *taken = aig.and(is_named, guards[at]);
            }
        }
        // Failing that, the first open arm. Doing nothing goes before all, so that no arm then depends
        // on the guards of the others, and a slice takes the same steps whatever lies outside it.
        let skips = |&at: &usize| {
            branch.takes == Takes::Any && guards[at] == Lit::TRUE && branch.arms[at].1.is_empty()
        };
        let mut is_open = !aig.any(taken.iter().copied());
        for at in (0..guards.len()).filter(skips).chain(0..guards.len()) {
            let is_first = aig.and(is_open, guards[at]);
            (taken[at], is_open) = (aig.or(taken[at], is_first), aig.and(is_open, !guards[at]));
        }
        drop(aig);
        if branch.takes == Takes::Any {
            let arms = guards.iter().zip(&taken).map(|(&guard, &taken)| [guard, taken]).collect();
            self.choices.push(Choice { is_made: runs, options: Options::Arms(arms) });
        }
        let mut ways = Vec::new();
        for (is_taken, body) in taken.into_iter().chain([is_open]).zip(branch.bodies()) {
            let runs = self.aig().and(runs, is_taken);
            ways.push((is_taken, self.apart(|builder| builder.block(body, runs))?));
        }
        self.join(ways);
        Ok(())
    }
}

impl Gates for &Wires<'_> {
    type Bit = Lit;

    fn check(self) -> Result<()> {
        self.budget.check()?;
        if self.aig.borrow().nodes.len() > MOST_GATES { Err(Limit::Gates.into()) } else { Ok(()) }
    }

    fn constant(self, value: bool) -> Lit {
        Lit::of(value)
    }

    fn variable(self, var: VarId) -> Vec<Lit> {
        self.slots.borrow()[var.index()].clone()
    }

    fn and(self, a: &Lit, b: &Lit) -> Lit {
        self.aig.borrow_mut().and(*a, *b)
    }

    fn xor(self, a: &Lit, b: &Lit) -> Lit {
        self.aig.borrow_mut().xor(*a, *b)
    }

    fn if_else(self, condition: &Lit, a: &Lit, b: &Lit) -> Lit {
        self.aig.borrow_mut().if_else(*condition, *a, *b)
    }
}
