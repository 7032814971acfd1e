//! IC3 (Bradley, 2011), in the form of Eén, Mishchenko and Brayton's "Efficient implementation of
//! property directed reachability".
//!
//! Frame `k` covers the states that at most `k` steps reach. It is kept as the cubes that it rules out.
//! Once two frames are equal, they are an invariant that excludes the target.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use agentc_base::Budget;
use agentc_engine::Result;

use crate::aig::Lit;
use crate::circuit::Circuit;
use crate::solver::Meter;
use crate::unrolling::{Start, Unrolling};

/// After this many literals in a row that cannot be dropped, a cube is left as it is.
const PATIENCE: usize = 8;

/// Literals of latches, in ascending order.
type Cube = Vec<Lit>;

pub(crate) struct Ic3 {
    unrolling: Unrolling,
    /// It has no frames, and widens a state to all that take the same step.
    lifter: Unrolling,
    /// From frame 1 on. A cube stands in the last frame that rules it out.
    frames: Vec<Frame>,
    /// Cubes that lead to the target, each with the frame that must rule it out.
    obligations: BinaryHeap<Reverse<(usize, Cube)>>,
    /// The frames up to this one have passed on all the cubes that they can.
    pushed: usize,
    /// To which the obligations lead.
    target: Lit,
}

struct Frame {
    /// Assuming it turns on this frame's clauses, and those of all later ones.
    switch: Lit,
    cubes: Vec<Cube>,
}

#[derive(PartialEq)]
pub(crate) enum Finding {
    Unreachable,
    Reachable,
}

impl Ic3 {
    pub fn new(budget: &Budget) -> Self {
        let [unrolling, lifter] = [(); 2].map(|()| Unrolling::new(Start::Anywhere, budget));
        Self {
            unrolling,
            lifter,
            frames: Vec::new(),
            obligations: BinaryHeap::new(),
            pushed: 0,
            target: Lit::FALSE,
        }
    }

    /// The step from the reset state is known to miss the target. A later call may have a smaller target.
    pub fn run(
        &mut self,
        circuit: &Circuit,
        invariant: Lit,
        target: Lit,
        meter: &Meter,
    ) -> Result<Finding> {
        let known = self.unrolling.at(circuit, 0, invariant);
        self.unrolling.assert(known);
        if std::mem::replace(&mut self.target, target) != target {
            self.obligations.clear();
        }
        loop {
            if let Some(Reverse((frame, cube))) = self.obligations.peek().cloned() {
                if frame == 0 || has_reset(&cube) {
                    self.obligations.clear();
                    return Ok(Finding::Reachable);
                }
                self.block(circuit, frame, cube, meter)?;
                continue;
            }
            let last = self.frames.len();
            if last > 0 && self.pushed + 1 >= last {
                let assumed = [self.frames[last - 1].switch, self.unrolling.at(circuit, 0, target)];
                if self.unrolling.solve(&assumed, meter)? {
                    let into = self.lifter.at(circuit, 0, target);
                    let cube = self.lift(circuit, into, meter)?;
                    self.obligations.push(Reverse((last, cube)));
                    continue;
                }
            }
            if self.pushed + 1 >= last {
                self.add_frame();
            } else if self.push(circuit, self.pushed + 1, meter)? {
                return Ok(Finding::Unreachable);
            }
        }
    }

    /// After it found the target unreachable.
    pub fn invariant(&self, circuit: &mut Circuit) -> Lit {
        let cubes = self.frames[self.pushed..].iter().flat_map(|frame| &frame.cubes);
        let cubes = Vec::from_iter(cubes.map(|cube| circuit.aig.all(cube.iter().copied())));
        !circuit.aig.any(cubes)
    }

    fn add_frame(&mut self) {
        let switch = self.unrolling.aig.leaf();
        if let Some(last) = self.frames.last() {
            self.unrolling.solver.add(&self.unrolling.aig, [!last.switch, switch]);
        }
        self.frames.push(Frame { switch, cubes: Vec::new() });
        self.pushed = 0;
    }

    /// Moves what it can of a frame to the next. Whether they are then equal.
    fn push(&mut self, circuit: &Circuit, frame: usize, meter: &Meter) -> Result<bool> {
        for cube in self.frames[frame - 1].cubes.clone() {
            if self.frames[frame - 1].cubes.contains(&cube)
                && let Some(core) = self.excluded(circuit, frame + 1, &cube, meter)?
            {
                self.learn(circuit, frame + 1, core);
            }
        }
        let is_closed = self.frames[frame - 1].cubes.is_empty();
        self.pushed += usize::from(!is_closed);
        Ok(is_closed)
    }

    /// Rules out the first obligation, or finds one that comes before it.
    fn block(&mut self, circuit: &Circuit, frame: usize, cube: Cube, meter: &Meter) -> Result<()> {
        let mut last = frame;
        if !self.frames[frame - 1..]
            .iter()
            .flat_map(|it| &it.cubes)
            .any(|known| is_part(known, &cube))
        {
            let Some(mut core) = self.excluded(circuit, frame, &cube, meter)? else {
                let next = Vec::from_iter(cube.iter().map(|&lit| self.lifter.at(circuit, 1, lit)));
                let into = self.lifter.aig.all(next);
                let earlier = self.lift(circuit, into, meter)?;
                self.obligations.push(Reverse((frame - 1, earlier)));
                return Ok(());
            };
            let mut failures = 0;
            for dropped in core.clone().into_iter().rev() {
                let smaller: Cube = core.iter().copied().filter(|&lit| lit != dropped).collect();
                if failures < PATIENCE && smaller.len() < core.len() && !has_reset(&smaller) {
                    let found = self.excluded(circuit, frame, &smaller, meter)?;
                    (failures, core) = found.map_or((failures + 1, core), |smaller| (0, smaller));
                }
            }
            while last < self.frames.len()
                && let Some(smaller) = self.excluded(circuit, last + 1, &core, meter)?
            {
                (last, core) = (last + 1, smaller);
            }
            self.learn(circuit, last, core);
        }
        self.obligations.pop();
        self.obligations.extend((last < self.frames.len()).then_some(Reverse((last + 1, cube))));
        Ok(())
    }

    /// If no step enters the cube from outside it in the frame before: the part of it that shows this.
    fn excluded(
        &mut self,
        circuit: &Circuit,
        frame: usize,
        cube: &Cube,
        meter: &Meter,
    ) -> Result<Option<Cube>> {
        let unrolling = &mut self.unrolling;
        let [now, next] = [0, 1]
            .map(|step| Vec::from_iter(cube.iter().map(|&it| unrolling.at(circuit, step, it))));
        let outside = unrolling.aig.leaf();
        unrolling.solver.add(&unrolling.aig, now.iter().map(|&lit| !lit).chain([!outside]));
        let mut assumed = match frame {
            1 => circuit
                .next
                .keys()
                .map(|&latch| !unrolling.at(circuit, 0, Lit(2 * latch as u32)))
                .collect(),
            _ => vec![self.frames[frame - 2].switch, outside],
        };
        assumed.extend(&next);
        let enters = unrolling.solve(&assumed, meter);
        let used = cube.iter().zip(next).filter(|(_, next)| unrolling.solver.has_used(*next));
        let mut core: Cube = used.map(|(lit, _)| *lit).collect();
        unrolling.assert(!outside);
        if has_reset(&core) {
            core.extend(cube.iter().find(|lit| !lit.is_negated()));
            core.sort_unstable();
        }
        Ok((!enters?).then_some(core))
    }

    /// The states from which the inputs of the last solution make `into` true.
    fn lift(&mut self, circuit: &Circuit, into: Lit, meter: &Meter) -> Result<Cube> {
        let leaves = self.unrolling.leaves(circuit, 0).into_iter();
        let (state, inputs): (Cube, Vec<_>) =
            leaves.partition(|leaf| circuit.next.contains_key(&leaf.node()));
        let mut assumed = vec![!into];
        assumed.extend(inputs.iter().chain(&state).map(|&leaf| self.lifter.at(circuit, 0, leaf)));
        let is_loose = self.lifter.solve(&assumed, meter)?;
        let used = state.iter().zip(&assumed[1 + inputs.len()..]);
        Ok(used
            .filter(|(_, it)| is_loose || self.lifter.solver.has_used(**it))
            .map(|(lit, _)| *lit)
            .collect())
    }

    fn learn(&mut self, circuit: &Circuit, frame: usize, cube: Cube) {
        self.frames[..frame].iter_mut().for_each(|it| it.cubes.retain(|old| !is_part(&cube, old)));
        let clause = Vec::from_iter(cube.iter().map(|&lit| !self.unrolling.at(circuit, 0, lit)));
        let frame = &mut self.frames[frame - 1];
        self.unrolling.solver.add(&self.unrolling.aig, clause.into_iter().chain([!frame.switch]));
        frame.cubes.push(cube);
    }
}

fn has_reset(cube: &Cube) -> bool {
    cube.iter().all(|lit| lit.is_negated())
}

fn is_part(part: &Cube, whole: &Cube) -> bool {
    part.len() <= whole.len() && part.iter().all(|lit| whole.binary_search(lit).is_ok())
}
