//! The outcomes of some nodes, which one thread works out.
//!
//! Running a node's code gives a tree of forks. Choices before the first draw are the node's
//! choices, and the draws below each of them are its edges. A choice below a draw becomes a node.

use std::sync::Arc;

use agentc_base::Budget;
use agentc_rules::{Fault, Real, VarId};
use rustc_hash::FxHashMap;

use super::circuit::{Gate, ONE, Weight};
use super::graph::{GOAL, MISS};
use super::machine::{Failure, Machine, Pause};
use super::table::{StateMap, pack, unpack, width};
use super::{Circumstances, Obstacle};
use crate::program::{Code, End, Fork, Program};

/// A fork also becomes a node if it would multiply its tree's paths beyond this. Paths that have
/// come to the same state then share it.
const MOST_PATHS: u64 = 48;
/// For a node that has no number yet, and for no gain.
pub const NONE: u32 = u32::MAX;

pub type Fallible<T = ()> = Result<T, Box<Obstacle>>;

/// A node by its point and its number there, with the number of the state whose tick it is in.
#[derive(Clone, Copy)]
pub struct Pending {
    pub point: u32,
    pub number: u32,
    pub tick: u32,
}

#[derive(Clone, Copy)]
pub struct Outcome {
    pub point: u32,
    pub node: u32,
    pub weight: Weight,
    pub gain: Weight,
    pub ends_choice: bool,
}

pub struct Expander<'a> {
    code: &'a Code,
    budget: &'a Budget,
    pub machine: Machine<'a>,
    pub outcomes: Vec<Outcome>,
    /// Those of the outcomes at the start of a tick, and those of the others.
    pub keys: [Vec<u64>; 2],
    /// Where each node's outcomes end.
    pub ends: Vec<usize>,
    /// The most draws on one path.
    pub factors: u32,
    /// The open arms of the choices on the present path.
    arms: Vec<u32>,
    gains: FxHashMap<i64, Weight>,
    /// The state whose tick is being run; none in `init`.
    tick: Option<u32>,
}

/// The way from a node's start to the present place in its tree.
#[derive(Clone, Copy)]
struct Path {
    weight: Weight,
    draws: u32,
    /// The product of the sizes of its forks.
    breadth: u64,
}

const START: Path = Path { weight: ONE, draws: 0, breadth: 1 };

impl<'a> Expander<'a> {
    pub fn new(program: &'a Program, budget: &'a Budget) -> Self {
        let (outcomes, keys, ends, factors, arms, gains, tick) = Default::default();
        Self {
            code: &program.code,
            budget,
            machine: Machine::new(program),
            outcomes,
            keys,
            ends,
            factors,
            arms,
            gains,
            tick,
        }
    }

    pub fn start(&mut self) -> Fallible {
        self.follow(self.code.init, START)
    }

    pub fn expand(&mut self, nodes: &[Pending], tables: &[StateMap]) -> Fallible {
        let code = self.code;
        self.outcomes.clear();
        self.keys.iter_mut().for_each(Vec::clear);
        self.ends.clear();
        for &Pending { point, number, tick } in nodes {
            let (table, point) = (&tables[point as usize], &code.points[point as usize]);
            code.earned
                .into_iter()
                .for_each(|(register, _)| self.machine.registers[register as usize] = 0);
            unpack(&point.fields, table.key(number as usize), &mut self.machine.registers);
            self.machine.trail.clear();
            self.tick = Some(tick);
            self.follow(point.resume, START)
                .map_err(|obstacle| self.placed(obstacle, &tables[0]))?;
            self.ends.push(self.outcomes.len());
        }
        tables[0].warm(&self.keys[0], width(&code.points[0].fields));
        Ok(())
    }

    /// Finds the outcomes that have a node already, which spares the thread that numbers the others.
    pub fn look_up(&mut self, tables: &[StateMap]) {
        let mut keys = self.keys.each_ref().map(Vec::as_slice);
        for outcome in self.outcomes.iter_mut().filter(|it| it.point != NONE) {
            let key = next_key(self.code, &mut keys, outcome.point);
            outcome.node = tables[outcome.point as usize].get(key).unwrap_or(NONE);
        }
    }

    fn follow(&mut self, mut address: u32, path: Path) -> Fallible {
        loop {
            let (point, after) = match self.machine.run(address) {
                Ok(Pause::Fork(point, after)) => (point, after),
                Ok(Pause::Next) => return self.suspend(0, path),
                Ok(Pause::Exit(End::Goal)) => return self.arrive(NONE, GOAL, path),
                Ok(Pause::Exit(End::Miss)) => return self.arrive(NONE, MISS, path),
                Ok(Pause::Exit(End::Excluded)) => return self.poll(),
                Err(failure) => return Err(self.fault(*failure)),
            };
            address = match &self.code.points[point as usize].fork {
                Fork::None => after,
                &Fork::Any { register, min, max } => {
                    let Some(path) = self.choice(point, max.abs_diff(min) + 1, path)? else {
                        return self.suspend(point, path);
                    };
                    let old = self.machine.registers[register as usize];
                    self.machine.trail.push((register, old));
                    if min < max {
                        return (min..=max).try_for_each(|value| {
                            self.machine.registers[register as usize] = value;
                            self.branch(after, path)
                        });
                    }
                    self.machine.registers[register as usize] = min;
                    after
                }
                Fork::Choose { arms, .. } if self.machine.opened.len() > 1 => {
                    return self.choose(point, arms, path);
                }
                Fork::Choose { arms, otherwise } => {
                    self.machine.opened.pop().map_or(*otherwise, |arm| arms[arm as usize])
                }
                Fork::Random { oracle, arms } => {
                    let draw = self.machine.draw(*oracle);
                    let draw = draw.map_err(|failure: Failure| self.fault(*failure))?;
                    match self.machine.arms(draw) {
                        [(only, _)] => arms[*only as usize],
                        _ => return self.draw(point, draw, arms, path),
                    }
                }
            };
        }
    }

    fn choose(&mut self, point: u32, addresses: &[u32], path: Path) -> Fallible {
        let first = self.arms.len();
        self.arms.append(&mut self.machine.opened);
        self.arms[first..].sort_unstable();
        let outcome = match self.choice(point, (self.arms.len() - first) as u64, path)? {
            Some(path) => (first..self.arms.len())
                .try_for_each(|at| self.branch(addresses[self.arms[at] as usize], path)),
            None => self.suspend(point, path),
        };
        self.arms.truncate(first);
        outcome
    }

    /// The path below a choice among this many options, unless the choice must become a node.
    fn choice(&mut self, point: u32, count: u64, path: Path) -> Fallible<Option<Path>> {
        if count == 1 {
            return Ok(Some(path));
        }
        if let Some(span) = self.code.points[point as usize].forbidden {
            return Err(Box::new(Obstacle::Choice { span, place: self.place() }));
        }
        Ok(self.widened(path, count).filter(|_| path.draws == 0))
    }

    fn widened(&self, path: Path, count: u64) -> Option<Path> {
        let breadth = path.breadth.saturating_mul(count);
        let fits = path.breadth == 1 || breadth <= MOST_PATHS || self.tick.is_none();
        fits.then_some(Path { breadth, ..path })
    }

    fn draw(&mut self, point: u32, draw: usize, addresses: &[u32], path: Path) -> Fallible {
        let count = self.machine.arms(draw).len();
        let Some(below) = self.widened(path, count as u64) else {
            return self.suspend(point, path);
        };
        self.factors = self.factors.max(path.draws + 1);
        for at in 0..count {
            let (arm, weight) = self.machine.arms(draw)[at];
            let weight = self.machine.circuit.gate(Gate::Product(path.weight, weight));
            self.branch(addresses[arm as usize], Path { weight, draws: path.draws + 1, ..below })?;
        }
        self.outcomes.last_mut().into_iter().for_each(|last| last.ends_choice = path.draws == 0);
        Ok(())
    }

    #[inline]
    fn branch(&mut self, address: u32, path: Path) -> Fallible {
        let length = self.machine.trail.len();
        self.follow(address, path)?;
        self.machine.rewind(length);
        Ok(())
    }

    #[inline]
    fn suspend(&mut self, point: u32, path: Path) -> Fallible {
        pack(
            &self.code.points[point as usize].fields,
            &self.machine.registers,
            &mut self.keys[usize::from(point != 0)],
        );
        self.arrive(point, NONE, path)
    }

    #[inline]
    fn arrive(&mut self, point: u32, node: u32, path: Path) -> Fallible {
        let gain = self.code.earned.map_or(NONE, |(register, is_fraction)| {
            self.gain(self.machine.registers[register as usize], is_fraction)
        });
        self.outcomes.push(Outcome {
            point,
            node,
            weight: path.weight,
            gain,
            ends_choice: path.draws == 0,
        });
        self.poll()
    }

    fn gain(&mut self, held: i64, is_fraction: bool) -> Weight {
        if held == 0 {
            return NONE;
        }
        *self.gains.entry(held).or_insert_with(|| {
            self.machine.name(if is_fraction {
                self.machine.reals.all[held as usize].clone()
            } else {
                Real::from_integer(held.into())
            })
        })
    }

    #[inline]
    fn poll(&self) -> Fallible {
        self.budget.check().map_err(|stop| Box::new(stop.into()))
    }

    fn fault(&self, (fault, message): (Arc<Fault>, String)) -> Box<Obstacle> {
        Box::new(Obstacle::Fault { fault, message, place: self.place() })
    }

    fn place(&self) -> Circumstances {
        Circumstances {
            tick: Vec::new(),
            state: self.machine.registers[..self.code.variables].to_vec(),
        }
    }

    /// Adds the values with which the tick began.
    fn placed(&self, mut obstacle: Box<Obstacle>, ticks: &StateMap) -> Box<Obstacle> {
        if let (Obstacle::Fault { place, .. } | Obstacle::Choice { place, .. }, Some(tick)) =
            (&mut *obstacle, self.tick)
        {
            let (fields, mut began) = (&self.code.points[0].fields, self.machine.registers.clone());
            unpack(fields, ticks.key(tick as usize), &mut began);
            place.tick = fields
                .iter()
                .map(|field| (VarId(field.register), began[field.register as usize]))
                .collect();
        }
        obstacle
    }
}

/// Takes the key of the next outcome, which is at this point.
#[inline]
pub fn next_key<'k>(code: &Code, keys: &mut [&'k [u64]; 2], point: u32) -> &'k [u64] {
    keys[usize::from(point != 0)]
        .split_off(..width(&code.points[point as usize].fields))
        .unwrap_or_default()
}
