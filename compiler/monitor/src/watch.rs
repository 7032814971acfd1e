//! Judges one property on a stream of rows, over every way to fill the unknown cells.
//!
//! A [`Reading`] is what one filling leaves behind: the latches, and what is still asked. Fillings
//! that leave the same are one reading, so their number does not grow with the log. Where there are
//! still too many, they become a single reading that brackets them all, by taking each condition in
//! doubt once in the property's favour and once against it. That can turn a verdict into
//! `undetermined`, and never into another.

use agentc_base::{listed, search};
use agentc_report::monitor::{Mark, Outcome, Verdict};
use agentc_rules::{ExprId, Model, VarId};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::cases::{Cases, follow_each};
use super::property::{Node, Property};
use super::residual::{Cause, Progression, Residual};
use super::scene::{Memory, Scene, Unfilled};

/// How many fillings a group may try: at most in one tick, at first, and then for each tick.
const MOST_TRIES: u32 = 20_000;
const FIRST_TRIES: u32 = 200_000;
const TRIES_A_TICK: u32 = 16;
const LARGEST_RESIDUAL: usize = 200_000;
const MOST_COLUMNS: usize = 4;

pub(super) struct Watcher {
    property: Property,
    memory: Memory,
}

/// One group of cases in one run.
#[derive(Clone)]
pub(super) struct Watch {
    pub cases: Cases,
    readings: Vec<Reading>,
    /// Empty, with room for the next tick's readings.
    spare: Vec<Reading>,
    /// The latest tick at which some filling was violated.
    breach: Option<(Mark, Cause)>,
    doubt: Option<Doubt>,
    tries: u32,
    last: Mark,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Reading {
    latches: Vec<Option<i64>>,
    best: Residual,
    /// `None` if it is the same.
    worst: Option<Residual>,
}

/// The unknown cells that have kept fillings apart since they last all agreed.
#[derive(Clone, Default)]
pub(super) struct Doubt {
    pub since: Mark,
    pub cells: Vec<VarId>,
    pub bracketed: bool,
}

/// The least and the greatest verdict of any filling.
#[derive(Clone, PartialEq)]
pub(super) struct Bracket {
    pub least: Verdict,
    pub most: Verdict,
    pub outcome: Outcome,
}

/// One tick of one group.
struct GroupTick<'w> {
    watcher: &'w Watcher,
    now: Mark,
    /// The most values that a param may have for the group to be split by it.
    room: u64,
    tries: u32,
    next: Vec<Reading>,
    unknown: Vec<VarId>,
    bracketed: bool,
}

impl Watcher {
    pub fn new(model: &Model, property: Property) -> Self {
        Self { memory: Memory::of(model, property.conditions()), property }
    }

    pub fn start(&self, model: &Model) -> Vec<Watch> {
        let best = Residual::of(&self.property);
        let readings = vec![Reading { latches: self.memory.initial(model), best, worst: None }];
        let (cases, last) = (Cases::all(model), Mark::default());
        let spare = Vec::new();
        vec![Watch { cases, readings, spare, breach: None, doubt: None, tries: FIRST_TRIES, last }]
    }

    pub fn advance(&self, watches: &mut Vec<Watch>, scene: &mut Scene<'_>, now: Mark) {
        follow_each(
            scene.model,
            watches,
            |it| &mut it.cases,
            |it, room| self.follow(it, scene, now, room),
        );
    }

    fn follow(
        &self,
        watch: &mut Watch,
        scene: &mut Scene<'_>,
        now: Mark,
        room: u64,
    ) -> Result<(), VarId> {
        if watch.is_settled() {
            return Ok(());
        }
        self.memory.enter(&watch.cases, scene);
        let allowed = (watch.tries + TRIES_A_TICK).min(MOST_TRIES);
        let (next, unknown) = (std::mem::take(&mut watch.spare), Vec::new());
        let mut step =
            GroupTick { watcher: self, now, room, tries: allowed, next, unknown, bracketed: false };
        let exact = watch.readings.iter().try_for_each(|reading| {
            self.memory.load(&reading.latches, scene);
            step.fill(reading, scene)
        });
        match exact {
            Ok(()) => {}
            Err(Unfilled::Param(param)) if step.may_split(scene.model, param) => return Err(param),
            Err(Unfilled::Param(_) | Unfilled::TooMany) => {
                step.next = vec![step.bracket(&self.hull(&watch.readings), scene)?];
                step.bracketed = true;
            }
        }
        watch.tries = (watch.tries + TRIES_A_TICK - (allowed - step.tries)).min(FIRST_TRIES);
        watch.absorb(step);
        Ok(())
    }

    /// One reading that stands for all of these.
    fn hull(&self, readings: &[Reading]) -> Reading {
        let open: Vec<&Reading> = readings.iter().filter(|it| !it.is_settled()).collect();
        let latches = (0..self.memory.latches.len()).map(|at| {
            let value = open.first()?.latches[at];
            value.filter(|_| open.iter().all(|reading| reading.latches[at] == value))
        });
        let best = readings.iter().map(|reading| reading.best.clone()).collect();
        let worst = readings.iter().map(|reading| reading.worst().clone()).collect();
        let mut best = Residual::join(&self.property, best, false);
        let mut worst = Residual::join(&self.property, worst, true);
        if readings.len() > 1 && best.size() > MOST_TRIES as usize / 8 {
            best = Residual::True;
        }
        if readings.len() > 1 && worst.size() > MOST_TRIES as usize / 8 {
            worst = Residual::False(Cause::default());
        }
        Reading { latches: latches.collect(), best, worst: Some(worst) }
    }

    /// The verdicts if the log ends here.
    pub fn conclude(&self, watch: &Watch, scene: &mut Scene<'_>) -> Bracket {
        let model = scene.model;
        scene.blank();
        scene.state.enter(model, &watch.cases);
        let mut ends = Vec::new();
        for reading in &watch.readings {
            let mut future = vec![reading.latches.clone()];
            let mut foresight = |condition: ExprId, ahead: u32| {
                let may_be_settled = future[0].iter().any(Option::is_some);
                while may_be_settled && future.len() <= ahead as usize {
                    let last = &future[future.len() - 1];
                    self.memory.load(last, scene);
                    let next: Vec<_> = self.memory.next(scene).map(Result::ok).collect();
                    if next == *last {
                        break;
                    }
                    future.push(next);
                }
                self.memory.load(&future[(ahead as usize).min(future.len() - 1)], scene);
                scene.state.holds(model, condition).ok()
            };
            for residual in std::iter::once(&reading.best).chain(&reading.worst) {
                let (verdict, cause) = residual.at_end(&self.property, &mut foresight);
                ends.push((verdict, watch.last, cause));
            }
        }
        let breach = watch.breach.map(|(mark, cause)| (Verdict::Violated, mark, cause));
        ends.extend(breach);
        let verdicts = || ends.iter().map(|(verdict, ..)| *verdict);
        let (least, most) = (verdicts().min(), verdicts().max());
        let outcome = match ends.first() {
            Some(&(verdict, mark, cause)) if least == most && verdict != Verdict::Satisfied => {
                let reason = match cause.name.map(|node| &self.property[node]) {
                    Some(Node::Named(words, _)) => words.clone(),
                    _ => String::new(),
                };
                let at = Some(mark).filter(|_| verdict == Verdict::Violated);
                Outcome { verdict, at, since: cause.since, reason, violations: None }
            }
            _ if least == most => Outcome::plain(Verdict::Satisfied),
            _ => watch.doubt.clone().unwrap_or_default().outcome(scene),
        };
        let or_satisfied = |verdict: Option<Verdict>| verdict.unwrap_or(Verdict::Satisfied);
        Bracket { least: or_satisfied(least), most: or_satisfied(most), outcome }
    }
}

impl Watch {
    /// Whether no later row can change the verdict.
    pub fn is_settled(&self) -> bool {
        let can_hold = self.readings.iter().any(|reading| reading.best == Residual::True);
        self.readings.iter().all(Reading::is_settled) || can_hold && self.breach.is_some()
    }

    fn absorb(&mut self, step: GroupTick<'_>) {
        let GroupTick { now, mut next, unknown, bracketed, .. } = step;
        self.last = now;
        next.retain(|reading| match reading.best {
            Residual::False(cause) => {
                self.breach = Some((now, cause));
                false
            }
            _ => true,
        });
        if next.len() > 1 {
            next = next.into_iter().collect::<IndexSet<_, FxBuildHasher>>().into_iter().collect();
        }
        self.spare = std::mem::replace(&mut self.readings, next);
        self.spare.clear();
        let is_sure =
            |reading: &Reading| reading.worst.is_none() && !reading.latches.contains(&None);
        if self.breach.is_none() && matches!(&self.readings[..], [only] if is_sure(only)) {
            self.doubt = None;
        } else if !unknown.is_empty() || bracketed {
            let doubt = self.doubt.get_or_insert(Doubt { since: now, ..Doubt::default() });
            doubt.bracketed |= bracketed;
            unknown.into_iter().for_each(|var| note(&mut doubt.cells, var));
        }
    }
}

impl Bracket {
    pub fn unknown(why: search::Error) -> Self {
        let outcome = Outcome { reason: why.to_string(), ..Outcome::plain(Verdict::Unknown) };
        Self { least: Verdict::Violated, most: Verdict::Satisfied, outcome }
    }
}

impl Reading {
    fn worst(&self) -> &Residual {
        self.worst.as_ref().unwrap_or(&self.best)
    }

    fn is_settled(&self) -> bool {
        self.best.is_settled() && self.worst().is_settled()
    }
}

impl GroupTick<'_> {
    fn may_split(&self, model: &Model, var: VarId) -> bool {
        model.is_param(var) && model[var].domain.size() <= self.room
    }

    /// Follows a reading through each filling of the cells that it reads.
    fn fill(&mut self, reading: &Reading, scene: &mut Scene<'_>) -> Result<(), Unfilled> {
        self.tries = self.tries.checked_sub(1).ok_or(Unfilled::TooMany)?;
        let model = scene.model;
        let var = match self.rewrite(reading, scene, |_| false) {
            Ok(next) => {
                self.next.push(next);
                return Ok(());
            }
            Err(var) if model.is_param(var) => return Err(Unfilled::Param(var)),
            Err(var) => var,
        };
        let fillings = scene.fillings(var);
        if model[var].next.is_none() && !matches!(&fillings, Ok(all) if all.len() == 1) {
            note(&mut self.unknown, var);
        }
        fillings?.iter().try_for_each(|it| scene.with(it, |scene| self.fill(reading, scene)))
    }

    /// Follows a reading without filling anything.
    fn bracket(&mut self, reading: &Reading, scene: &mut Scene<'_>) -> Result<Reading, VarId> {
        let model = scene.model;
        self.watcher.memory.load(&reading.latches, scene);
        self.rewrite(reading, scene, |var| !self.may_split(model, var))
    }

    /// The error is an open variable that matters and is not `excused`.
    fn rewrite(
        &self,
        reading: &Reading,
        scene: &Scene<'_>,
        excused: impl Fn(VarId) -> bool,
    ) -> Result<Reading, VarId> {
        let Watcher { property, memory } = self.watcher;
        let progress = |residual: &Residual, favoured: bool| {
            let in_doubt = |var| excused(var).then_some(favoured);
            Progression { property, scene, in_doubt: &in_doubt, now: self.now }.after(residual)
        };
        let mut best = progress(&reading.best, true)?;
        let mut worst = reading.worst.as_ref().map(|worst| progress(worst, false)).transpose()?;
        if best.size() + worst.as_ref().map_or(0, Residual::size) > LARGEST_RESIDUAL {
            (best, worst) = (Residual::True, Some(Residual::False(Cause::default())));
        }
        let worst = worst.filter(|worst| *worst != best);
        let mut next = Reading { latches: Vec::new(), best, worst };
        if !next.is_settled() {
            let value = |next: Result<i64, VarId>| match next {
                Err(var) if !excused(var) => Err(var),
                next => Ok(next.ok()),
            };
            next.latches = memory.next(scene).map(value).collect::<Result<_, _>>()?;
        }
        Ok(next)
    }
}

pub(super) fn note(cells: &mut Vec<VarId>, var: VarId) {
    if cells.len() < 16 * MOST_COLUMNS && !cells.contains(&var) {
        cells.push(var);
    }
}

impl Doubt {
    pub fn outcome(&self, scene: &Scene<'_>) -> Outcome {
        let columns =
            IndexSet::<_>::from_iter(self.cells.iter().map(|&var| scene.model.column(var)));
        let mut columns = Vec::from_iter(columns);
        if columns.len() > MOST_COLUMNS {
            columns.splice(MOST_COLUMNS.., ["others"]);
        }
        let mut reason = match listed(columns, "and", usize::MAX) {
            columns if columns.is_empty() => "it depends on unknown cells".to_owned(),
            columns => format!("it depends on unknown cells of {columns}"),
        };
        if self.bracketed {
            reason += ", which have too many fillings to try them all";
        }
        Outcome { at: Some(self.since), reason, ..Outcome::plain(Verdict::Undetermined) }
    }
}
