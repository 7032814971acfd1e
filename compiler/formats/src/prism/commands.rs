//! From operations to guarded commands, by running them on expressions.
//!
//! A command stays open while operations are folded into its updates. Open commands are closed at a
//! new place when another fork comes, so forks are never multiplied out.

use std::collections::{BTreeMap, BTreeSet};

use agentc_base::Diagnostic;
use agentc_flat::{self as flat, Op, Site, Takes};
use agentc_rules::{ExprId, VarId};

use super::slots::Rules;
use crate::enums::Sizes;
use crate::mistakes::Mistake;

/// The places between two ticks, and before the first.
pub const FINISHED: u32 = 0;
pub const START: u32 = 1;

/// Open commands are also closed once they have this many branches, or an update has this many nodes.
const MOST_BRANCHES: usize = 12;
const LARGEST_UPDATE: u32 = 200;

pub(crate) const MOST_COMMANDS_OF_CHOICE: u64 = 100_000;

#[derive(Clone)]
pub struct Command {
    pub from: u32,
    pub guard: ExprId,
    pub branches: Vec<Branch>,
}

#[derive(Clone)]
pub struct Branch {
    pub weight: ExprId,
    pub updates: Updates,
    pub to: u32,
}

type Updates = BTreeMap<VarId, ExprId>;
type Open = Result<Vec<Command>, Box<Diagnostic>>;

impl Command {
    pub fn exprs(&self) -> impl Iterator<Item = ExprId> {
        let own = |branch: &'_ Branch| {
            branch.updates.values().copied().chain([branch.weight]).collect::<Vec<_>>()
        };
        self.branches.iter().flat_map(own).chain([self.guard])
    }
}

/// Those that lead to a place come before those that leave it, except for `FINISHED`.
pub fn commands(rules: &mut Rules) -> Open {
    let [init, act, rest] =
        [&mut rules.init, &mut rules.act, &mut rules.obs_and_inf].map(std::mem::take);
    let mut builder = Builder {
        rules,
        closed: Vec::new(),
        places: START,
        sizes: Sizes::default(),
        in_one_step: false,
    };
    // A run that `init` excludes must not have taken a step.
    builder.in_one_step = init.iter().any(|op| op.contains(&|op| matches!(op, Op::Assume(_))));
    for (place, first) in [(START, &init), (FINISHED, &act)] {
        let mut open = builder.at(place);
        if place == START {
            // Their values are known, which lets conditions on them fold.
            let slots = (builder.rules.params as u32..=builder.rules.fault.0).map(VarId);
            open.branches[0].updates =
                slots.map(|slot| (slot, builder.rules.least(slot))).collect();
        }
        let open = builder.block(first, vec![open])?;
        builder.in_one_step = false;
        let open = builder.block(&rest, open)?;
        builder.close(open, FINISHED);
    }
    builder.drop_dead_updates();
    Ok(builder.closed)
}

/// The most steps that a tick takes.
pub fn longest_tick(commands: &[Command]) -> u64 {
    let (mut depths, mut longest) = (BTreeMap::new(), 1);
    for command in commands {
        let depth = depths.get(&command.from).unwrap_or(&0) + 1;
        longest = depth.max(longest);
        for branch in command.branches.iter().filter(|branch| branch.to != FINISHED) {
            let known = depths.entry(branch.to).or_default();
            *known = depth.max(*known);
        }
    }
    longest
}

struct Builder<'a> {
    rules: &'a mut Rules,
    closed: Vec<Command>,
    /// The last place so far.
    places: u32,
    sizes: Sizes,
    in_one_step: bool,
}

fn forks(op: &Op) -> bool {
    op.contains(&|op| op.is_choice() || matches!(op, Op::Assume(_)))
}

impl Builder<'_> {
    fn at(&mut self, from: u32) -> Command {
        let branch =
            Branch { weight: self.rules.exprs.int(1), updates: Updates::new(), to: FINISHED };
        Command { from, guard: ExprId::TRUE, branches: vec![branch] }
    }

    fn new_place(&mut self) -> u32 {
        self.places += 1;
        self.places
    }

    fn close(&mut self, open: Vec<Command>, to: u32) {
        for mut command in open {
            command.branches.iter_mut().for_each(|branch| branch.to = to);
            self.closed.push(command);
        }
    }

    fn block(&mut self, block: &[Op], mut open: Vec<Command>) -> Open {
        for op in block {
            let is_fork = forks(op);
            let branches = || open.iter().flat_map(|command| &command.branches);
            let is_large = branches()
                .flat_map(|branch| branch.updates.values())
                .any(|&id| self.sizes.of(&self.rules.exprs, id) > LARGEST_UPDATE);
            if !self.in_one_step
                && (is_large || branches().count() > if is_fork { 1 } else { MOST_BRANCHES })
            {
                let place = self.new_place();
                self.close(open, place);
                open = vec![self.at(place)];
            }
            for mut command in std::mem::take(&mut open) {
                if is_fork {
                    self.fork(op, command, &mut open)?;
                } else {
                    command
                        .branches
                        .iter_mut()
                        .for_each(|branch| self.fold(op, &mut branch.updates));
                    open.push(command);
                }
            }
        }
        Ok(open)
    }

    /// The command has one branch.
    fn fork(
        &mut self,
        op: &Op,
        command: Command,
        open: &mut Vec<Command>,
    ) -> Result<(), Box<Diagnostic>> {
        let updates = &command.branches[0].updates;
        let mut guards = Vec::new();
        op.for_each_expr(|id| guards.push(self.value(id, updates)));
        let mut ways: Vec<(ExprId, &[Op])> = Vec::new();
        match op {
            Op::Branch(draw) if draw.takes == Takes::Weighted => {
                return self.draw(draw, &guards, command).map(|more| open.extend(more));
            }
            &Op::Any(var, Site(span)) => {
                let sort = self.rules.slots[var.index()].1;
                let (min, max) = sort.bounds().unwrap_or_default();
                if max.abs_diff(min) + open.len() as u64 >= MOST_COMMANDS_OF_CHOICE {
                    return Err(Mistake::WideChoice { span }.worded().into());
                }
                for value in min..=max {
                    let mut command = command.clone();
                    command.branches[0].updates.insert(var, self.rules.exprs.value(value, sort));
                    open.push(command);
                }
            }
            Op::Branch(branch) => {
                let mut none_yet = ExprId::TRUE;
                for ((_, body), guard) in branch.arms.iter().zip(guards) {
                    let exprs = &mut self.rules.exprs;
                    let is_first = branch.takes == Takes::First;
                    ways.push((if is_first { exprs.and([none_yet, guard]) } else { guard }, body));
                    let fails = exprs.not(guard);
                    none_yet = exprs.and([none_yet, fails]);
                }
                ways.push((none_yet, &branch.otherwise));
            }
            _ => ways.extend(guards.into_iter().map(|assumed| (assumed, &[][..]))),
        }
        for (guard, body) in ways {
            let guard = self.rules.exprs.and([command.guard, guard]);
            if guard != ExprId::FALSE {
                open.extend(self.block(body, vec![Command { guard, ..command.clone() }])?);
            }
        }
        Ok(())
    }

    fn draw(&mut self, draw: &flat::Branch, weights: &[ExprId], mut command: Command) -> Open {
        let arms = draw.bodies().zip(weights.iter().copied());
        let arms =
            Vec::from_iter(arms.filter(|(_, weight)| self.rules.exprs.as_int(*weight) != Some(0)));
        if arms.is_empty() {
            return Ok(vec![command]);
        }
        command.branches = arms
            .iter()
            .map(|&(_, weight)| Branch { weight, ..command.branches[0].clone() })
            .collect();
        if !arms.iter().flat_map(|(body, _)| *body).any(forks) {
            for ((body, _), branch) in arms.iter().zip(&mut command.branches) {
                body.iter().for_each(|op| self.fold(op, &mut branch.updates));
            }
            return Ok(vec![command]);
        }
        command.branches.iter_mut().for_each(|branch| branch.to = self.new_place());
        self.closed.push(command.clone());
        let mut open = Vec::new();
        for ((body, _), branch) in arms.iter().zip(&command.branches) {
            let start = self.at(branch.to);
            open.extend(self.block(body, vec![start])?);
        }
        Ok(open)
    }

    /// Runs an operation that does not fork.
    fn fold(&mut self, op: &Op, updates: &mut Updates) {
        match op {
            &Op::Assign(var, value) => _ = updates.insert(var, self.value(value, updates)),
            Op::Require(check) => {
                let (fault, earlier) = (self.rules.fault, self.rules.read(self.rules.fault));
                let value = self.rules.exprs.implies(check.holds, earlier);
                self.fold(&Op::Assign(fault, value), updates);
            }
            Op::Branch(branch) => self.fold_branch(branch, updates),
            Op::Any(..) | Op::Assume(_) | Op::Forget(_) => {}
        }
    }

    fn fold_branch(&mut self, branch: &flat::Branch, updates: &mut Updates) {
        let before = updates.clone();
        branch.otherwise.iter().for_each(|op| self.fold(op, updates));
        for (guard, body) in branch.arms.iter().rev() {
            let (guard, mut taken) = (self.value(*guard, &before), before.clone());
            body.iter().for_each(|op| self.fold(op, &mut taken));
            for slot in taken.keys().chain(updates.keys()).copied().collect::<BTreeSet<_>>() {
                let old = self.rules.read(slot);
                let [a, b] =
                    [&taken, &*updates].map(|side| side.get(&slot).copied().unwrap_or(old));
                updates.insert(slot, self.rules.exprs.if_else(guard, a, b));
            }
        }
    }

    fn value(&mut self, id: ExprId, updates: &Updates) -> ExprId {
        self.rules.exprs.replace_variables(id, |_, slot| updates.get(&slot).copied())
    }

    /// A slot that lasts for part of a tick has its least value wherever nothing will read it.
    fn drop_dead_updates(&mut self) {
        let last_lasting = self.rules.fault;
        let mut live = vec![BTreeSet::new(); self.places as usize + 1];
        for command in self.closed.iter_mut().rev() {
            let mut needed = BTreeSet::new();
            for Branch { updates, to, .. } in &mut command.branches {
                let after = &live[*to as usize];
                let old = if command.from == START { Rules::least } else { Rules::read };
                updates.retain(|slot, value| {
                    *value != old(self.rules, *slot)
                        && (*slot <= last_lasting || after.contains(slot))
                });
                needed.extend(after.iter().filter(|slot| !updates.contains_key(slot)));
            }
            needed.extend(
                self.rules
                    .exprs
                    .variables(command.exprs())
                    .into_iter()
                    .filter(|&slot| slot > last_lasting),
            );
            if command.from != FINISHED {
                live[command.from as usize].extend(needed);
            }
        }
        for command in &mut self.closed {
            for branch in &mut command.branches {
                let dying = live[command.from as usize].difference(&live[branch.to as usize]);
                branch.updates.extend(dying.map(|&slot| (slot, self.rules.least(slot))));
            }
        }
    }
}
