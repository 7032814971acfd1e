//! A way between two given states of a model that is too large to list, by hill climbing.
//!
//! It takes the first short chain of ticks that brings some variables nearer to their final values and
//! spoils none. Each tick of a chain touches what the one before did, which keeps the search narrow.
//! That suits many loosely tied parts, where a way has thousands of ticks and each is dear as a BDD.

use std::cell::Cell;

use agentc_engine::{LONGEST, Problem, Result, Signals, Sliced};
use agentc_rules::{Domain, State, VarId};

use crate::code::{Address, Code, Compiler, End, Kind, Machine, Packing};

/// The most ticks in a chain.
const LONGEST_CHAIN: usize = 4;
/// The steps of the machine for one search among the outcomes of a tick.
const STEPS: u64 = 1 << 22;
/// The most such searches for one chain.
const SEARCHES: usize = 64;

pub struct Climber<'a> {
    problem: &'a Problem<'a>,
    sliced: Sliced,
    packing: Packing,
    /// For each stored word, its variables that matter at the cut.
    by_word: Vec<Vec<VarId>>,
    /// For the slice, and with every choice of the rules.
    kept: Halves,
    whole: Halves,
}

struct Halves {
    code: Code,
    act: Address,
    decide: Address,
    /// The options that last served, which are likely to be near the next.
    options: [Cell<u64>; 2],
}

/// From one cut to the next.
struct Round {
    tick: Vec<u64>,
    cut: Vec<u64>,
}

/// What a chain has made of the variables.
enum Change {
    Spoils,
    Neutral,
    Gains,
}

impl<'a> Climber<'a> {
    pub fn new(problem: &'a Problem<'a>, variables: Vec<VarId>) -> Self {
        let sliced = Sliced::new(problem, variables, Signals { starvation: false, faults: false });
        let packing = Packing::new(&sliced, problem.model.params().count());
        let [kept, whole] = [(&sliced.kept, packing.working), (&sliced.whole, packing.whole)].map(
            |(legs, width)| {
                let mut compiler = Compiler::new(&sliced, &packing, legs, width);
                let [act, decide] = [&legs.act, &legs.decide].map(|ops| compiler.program(&[ops]));
                Halves { code: compiler.finish(), act, decide, options: Default::default() }
            },
        );
        let mut by_word = vec![Vec::new(); packing.stored];
        sliced.cut.iter().for_each(|var| by_word[packing.field(var).word()].push(var));
        Self { problem, sliced, packing, by_word, kept, whole }
    }

    /// States a tick apart, from `start` to `end`, unless it gets stuck. All between them may be passed.
    pub fn climb(
        &self,
        start: State,
        end: &[i64],
        may_pass: &dyn Fn(&[i64]) -> bool,
    ) -> Result<Option<Vec<State>>> {
        let (packing, kept) = (&self.packing, &self.kept);
        let (goal, mut first) = (packing.pack(end), None);
        let unpack = |tick: &[u64]| packing.unpack(tick, &self.sliced.variables, end);
        let from = packing.pack(&start);
        Machine::new(&kept.code).run(kept.act, &from, STEPS, |cut| {
            let is_harmless = !matches!(self.change(&from, cut, &goal), Change::Spoils);
            first = is_harmless.then(|| packing.projected(cut, Kind::Cut));
            is_harmless
        });
        let (Some(mut cut), mut way) = (first, vec![start]) else { return Ok(None) };
        while cut != packing.projected(&goal, Kind::Cut) {
            self.problem.budget.check()?;
            let mut chain = Vec::new();
            let admits = |tick: &[u64]| may_pass(&unpack(tick));
            if way.len() > LONGEST
                || !self.extend(&cut, &mut chain, &goal, &admits, &mut { SEARCHES })
            {
                return Ok(None);
            }
            for round in chain {
                way.push(unpack(&round.tick));
                cut = round.cut;
            }
        }
        let is_the_end = |tick: &[u64]| self.is_same_tick(tick, &goal);
        let arrives =
            Machine::new(&kept.code).run(kept.decide, &cut, STEPS, is_the_end) == End::Found;
        way.push(end.to_vec());
        Ok(arrives.then_some(way))
    }

    /// The answers that take the interpreter from a state of the whole model to one that agrees with
    /// `to` in the slice, if they are soon found.
    pub fn choices(&self, from: &[i64], to: &[i64]) -> Option<Vec<u64>> {
        let (packing, Halves { code, act, decide, options }) = (&self.packing, &self.whole);
        let (mut first, mut second, to) =
            (Machine::new(code), Machine::new(code), packing.pack(to));
        let end = first.run_from(*act, &packing.pack(from), (&options[0], STEPS), |cut| {
            let is_there = |tick: &[u64]| self.is_same_tick(tick, &to);
            second.run_from(*decide, cut, (&options[1], STEPS), is_there) == End::Found
        });
        (end == End::Found).then(|| first.answers().chain(second.answers()).collect())
    }

    fn is_same_tick(&self, a: &[u64], b: &[u64]) -> bool {
        self.packing.agree(a, b, Kind::Tick)
    }

    /// Adds rounds until the chain gains on its start.
    fn extend(
        &self,
        start: &[u64],
        chain: &mut Vec<Round>,
        goal: &[u64],
        admits: &dyn Fn(&[u64]) -> bool,
        searches: &mut usize,
    ) -> bool {
        let Some(left) = searches.checked_sub(1).filter(|_| chain.len() < LONGEST_CHAIN) else {
            return false;
        };
        *searches = left;
        let Halves { code, act, decide, options } = &self.kept;
        let here = chain.last().map_or(start, |last| &last.cut).to_vec();
        let touched = Vec::from_iter(self.differing(start, &here));
        let (mut first, mut second) = (Machine::new(code), Machine::new(code));
        let end = first.run_from(*decide, &here, (&options[1], STEPS), |tick| {
            let end = second.run_from(*act, tick, (&options[0], STEPS), |cut| {
                let is_linked = self
                    .differing(&here, cut)
                    .any(|var| chain.is_empty() || touched.contains(&var));
                if !is_linked || self.packing.agree(start, cut, Kind::Cut) {
                    return false;
                }
                let change = self.change(start, cut, goal);
                if matches!(change, Change::Spoils) || !admits(tick) {
                    return false;
                }
                chain.push(Round {
                    tick: tick.to_vec(),
                    cut: self.packing.projected(cut, Kind::Cut),
                });
                let gains = matches!(change, Change::Gains)
                    || self.extend(start, chain, goal, admits, searches);
                chain.pop_if(|_| !gains);
                gains
            });
            end == End::Found
        });
        end == End::Found
    }

    fn change(&self, from: &[u64], to: &[u64], goal: &[u64]) -> Change {
        let mut change = Change::Neutral;
        for var in self.differing(from, to) {
            let [old, new, wanted] = [from, to, goal].map(|it| self.packing.field(var).read(it));
            let is_a_number = matches!(self.sliced.domains[var.index()], Domain::Range { .. });
            let (before, after) = (old.abs_diff(wanted), new.abs_diff(wanted));
            if before == 0 || is_a_number && after >= before {
                return Change::Spoils;
            } else if after == 0 || is_a_number {
                change = Change::Gains;
            }
        }
        change
    }

    /// Among the variables that matter at the cut.
    fn differing<'b>(&'b self, a: &'b [u64], b: &'b [u64]) -> impl Iterator<Item = VarId> {
        let words = self.by_word.iter().enumerate().filter(|&(at, _)| a[at] != b[at]);
        let position = |var, state| self.packing.field(var).position(state);
        words
            .flat_map(|(_, vars)| vars)
            .copied()
            .filter(move |&var| position(var, a) != position(var, b))
    }
}
