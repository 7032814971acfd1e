//! Runs code up to its next fork.

use std::sync::Arc;

use agentc_rules::{Fault, Real};
use num_traits::{Signed, ToPrimitive};

use super::circuit::{Circuit, Gate, Weight};
use super::table::StateMap;
use crate::program::{Answer, End, Op, Program, Reals, Register};

pub struct Machine<'a> {
    program: &'a Program,
    pub registers: Vec<i64>,
    /// Each slot that was written, with what it held.
    pub trail: Vec<(Register, i64)>,
    /// The arms that have been found open since the last fork.
    pub opened: Vec<u32>,
    epoch: i64,
    /// For each oracle, the position in `asked` of each question.
    questions: Vec<StateMap>,
    key: Vec<u64>,
    pub asked: Vec<Asked>,
    pub reals: Reals,
    pub circuit: Circuit,
    pub weights: Vec<Real>,
}

pub struct Asked {
    pub oracle: u32,
    pub inputs: Vec<i64>,
    pub reply: Reply,
}

pub enum Reply {
    Values {
        all: Vec<Real>,
        is_fraction: bool,
        in_register: i64,
    },
    /// Those with a positive weight.
    Arms(Vec<(u32, Weight)>),
}

pub enum Pause {
    Next,
    Exit(End),
    /// The point, and the address after its op.
    Fork(u32, u32),
}

pub type Failure = Box<(Arc<Fault>, String)>;

impl<'a> Machine<'a> {
    pub fn new(program: &'a Program) -> Self {
        let inputs = &program.code.oracle_keys;
        Self {
            program,
            registers: program.code.registers.clone(),
            trail: Vec::new(),
            opened: Vec::new(),
            epoch: 0,
            questions: inputs.iter().map(|inputs| StateMap::new(inputs.len())).collect(),
            key: Vec::new(),
            asked: Vec::new(),
            reals: Reals::default(),
            circuit: Circuit::new(),
            weights: Vec::new(),
        }
    }

    pub fn run(&mut self, mut next: u32) -> Result<Pause, Failure> {
        let code = &self.program.code;
        let (ops, mut registers) = (&code.ops[..], &mut self.registers[..]);
        macro_rules! at {
            ($register:expr) => {
                registers[$register as usize]
            };
        }
        loop {
            let op = ops[next as usize];
            next += 1;
            match op {
                Op::Store(slot, a) => {
                    self.trail.push((slot, at!(slot)));
                    at!(slot) = at!(a);
                }
                Op::Copy(to, a) => at!(to) = at!(a),
                Op::Add(to, a, b) => at!(to) = at!(a).wrapping_add(at!(b)),
                Op::Subtract(to, a, b) => at!(to) = at!(a).wrapping_sub(at!(b)),
                Op::Multiply(to, a, b) => at!(to) = at!(a).wrapping_mul(at!(b)),
                Op::Div(to, a, b) => at!(to) = at!(a).checked_div_euclid(at!(b)).unwrap_or(0),
                Op::Mod(to, a, b) => at!(to) = at!(a).checked_rem_euclid(at!(b)).unwrap_or(0),
                Op::Min(to, a, b) => at!(to) = at!(a).min(at!(b)),
                Op::Max(to, a, b) => at!(to) = at!(a).max(at!(b)),
                Op::Abs(to, a) => at!(to) = at!(a).wrapping_abs(),
                Op::Ask(to, oracle) => {
                    let at = self.ask(oracle, Self::values)?;
                    registers = &mut self.registers[..];
                    if let Reply::Values { in_register, .. } = self.asked[at].reply {
                        at!(to) = in_register;
                    }
                }
                Op::Jump(target) => next = target,
                Op::IfLess(a, b, target) if at!(a) < at!(b) => next = target,
                Op::IfNotLess(a, b, target) if at!(a) >= at!(b) => next = target,
                Op::IfEqual(a, b, target) if at!(a) == at!(b) => next = target,
                Op::IfNotEqual(a, b, target) if at!(a) != at!(b) => next = target,
                Op::IfLess(..) | Op::IfNotLess(..) | Op::IfEqual(..) | Op::IfNotEqual(..) => {}
                Op::Switch(a, switch) => {
                    let targets = &code.switches[switch as usize];
                    next = *targets.get(at!(a) as usize).unwrap_or(&targets[0]);
                }
                Op::Refresh => self.epoch += 1,
                Op::Call(stamp, entry) => {
                    if at!(stamp) != self.epoch {
                        (at!(stamp), at!(stamp + 1)) = (self.epoch, next.into());
                        next = entry;
                    }
                }
                Op::Return(address) => next = at!(address) as u32,
                Op::Open(arm) => self.opened.push(arm),
                Op::Fork(point) => return Ok(Pause::Fork(point, next)),
                Op::Exit(end) => return Ok(Pause::Exit(end)),
                Op::Next => return Ok(Pause::Next),
            }
        }
    }

    /// Undoes the writes since the trail had this length.
    #[inline]
    pub fn rewind(&mut self, length: usize) {
        for &(slot, value) in self.trail[length..].iter().rev() {
            self.registers[slot as usize] = value;
        }
        self.trail.truncate(length);
    }

    /// The position in `asked` of a draw's arms.
    #[inline]
    pub fn draw(&mut self, oracle: u32) -> Result<usize, Failure> {
        self.ask(oracle, Self::weighted_arms)
    }

    #[inline]
    pub fn arms(&self, draw: usize) -> &[(u32, Weight)] {
        if let Reply::Arms(arms) = &self.asked[draw].reply { arms } else { &[] }
    }

    #[inline]
    fn ask(
        &mut self,
        oracle: u32,
        reply: fn(&mut Self, u32, Vec<Real>) -> Reply,
    ) -> Result<usize, Failure> {
        let inputs = &self.program.code.oracle_keys[oracle as usize];
        self.key.clear();
        self.key.extend(inputs.iter().map(|&input| self.registers[input as usize] as u64));
        match self.questions[oracle as usize].get(&self.key) {
            Some(at) => Ok(at as usize),
            None => self.ask_afresh(oracle, reply),
        }
    }

    #[cold]
    fn ask_afresh(
        &mut self,
        oracle: u32,
        reply: fn(&mut Self, u32, Vec<Real>) -> Reply,
    ) -> Result<usize, Failure> {
        let program = self.program;
        let inputs = Vec::from_iter(
            program.code.oracle_inputs[oracle as usize]
                .iter()
                .map(|&it| self.registers[it as usize]),
        );
        let reply =
            match program.oracles[oracle as usize].answer(&program.exprs, &inputs, &self.reals) {
                Answer::Values(values) => reply(self, oracle, values),
                Answer::Fault(fault, message) => return Err(Box::new((fault, message))),
            };
        self.questions[oracle as usize].insert(&self.key, self.asked.len() as u32);
        self.asked.push(Asked { oracle, inputs, reply });
        Ok(self.asked.len() - 1)
    }

    fn values(&mut self, oracle: u32, all: Vec<Real>) -> Reply {
        let is_fraction = self.program.oracles[oracle as usize].is_fraction;
        let in_register = match all.first() {
            Some(value) if is_fraction => self.reals.number(value),
            value => value.and_then(|value| value.to_integer().to_i64()).unwrap_or(0),
        };
        Reply::Values { all, is_fraction, in_register }
    }

    fn weighted_arms(&mut self, _: u32, weights: Vec<Real>) -> Reply {
        let open = (0..).zip(weights).filter(|(_, weight)| weight.is_positive());
        Reply::Arms(open.map(|(arm, weight)| (arm, self.name(weight))).collect())
    }

    /// The gate for a positive number.
    pub fn name(&mut self, weight: Real) -> Weight {
        self.weights.push(weight);
        self.circuit.gate(Gate::Arm(self.weights.len() as u32 - 1))
    }
}
