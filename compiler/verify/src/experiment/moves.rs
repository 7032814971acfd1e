//! What the experimenter can do in one tick, and where each such move can lead.

use std::rc::Rc;

use agentc_base::Budget;
use agentc_base::search::{Error, Limit, Result};
use agentc_rules::{
    Arm, Evaluator, EveryWay, Experiment, Halt, Happening, Machine, Model, Number, Options, Phase,
    Role, Stage, State, Statement, VarId,
};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

/// How many ways through a tick may be tried in all.
const MOST_OUTCOMES: usize = 2_000_000;

/// An option of one of the experimenter's choices.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pick {
    site: Site,
    option: u64,
    /// `None` for doing nothing.
    pub words: Option<Rc<str>>,
}

/// A choice is known by its variable and how often the tick has chosen that, or by its statement.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Site {
    Event,
    Variable(VarId, usize),
    Arms(usize),
}

/// One way through a tick.
pub struct Outcome {
    /// Each with the options that were open, unless all were.
    picks: Vec<(Pick, Option<Rc<[u64]>>)>,
    /// The state after it; `None` if `init` excludes it.
    pub end: Option<u32>,
}

/// The states met so far, each with its number.
pub struct Graph<'m> {
    model: &'m Model,
    experiment: &'m Experiment,
    budget: &'m Budget,
    machine: Machine<'m>,
    states: IndexSet<State, FxBuildHasher>,
    /// For each state, a position in `sights`.
    seen: Vec<usize>,
    sights: IndexSet<Vec<Number>>,
    later: FxHashMap<u32, Rc<[Outcome]>>,
    /// The latches of other questions, which would only tell equal states apart.
    idle: Vec<VarId>,
    tried: usize,
}

impl<'m> Graph<'m> {
    pub fn new(model: &'m Model, experiment: &'m Experiment, budget: &'m Budget) -> Self {
        let needed = model.latches_of(experiment.observed.iter().map(|it| it.part.expr));
        let idle = model.with_role(Role::Monitor).filter(|var| !needed.contains(var)).collect();
        let (states, seen, sights, later, tried) = Default::default();
        let machine = Machine::new(model, &[]);
        Self { model, experiment, budget, machine, states, seen, sights, later, idle, tried }
    }

    /// What is observed in a state, as a number and as values.
    pub fn sight(&self, state: u32) -> (usize, &[Number]) {
        let seen = self.seen[state as usize];
        (seen, &self.sights[seen])
    }

    /// The ways through tick 0 of a case.
    pub fn first(&mut self, case: &[i64]) -> Result<Rc<[Outcome]>> {
        self.outcomes(&Machine::new(self.model, case).state, Phase::FIRST_TICK)
    }

    pub fn after(&mut self, state: u32) -> Result<Rc<[Outcome]>> {
        if !self.later.contains_key(&state) {
            let outcomes =
                self.outcomes(&self.states[state as usize].clone(), Phase::LATER_TICK)?;
            self.later.insert(state, outcomes);
        }
        Ok(self.later[&state].clone())
    }

    fn outcomes(&mut self, start: &[i64], phases: [Phase; 3]) -> Result<Rc<[Outcome]>> {
        let (model, mut ways, mut all) = (self.model, EveryWay::default(), Vec::new());
        loop {
            self.budget.check()?;
            self.tried += 1;
            if self.tried > MOST_OUTCOMES {
                return Err(Limit::Protocols.into());
            }
            self.machine.state.copy_from_slice(start);
            let mut picks = Vec::new();
            let ending =
                phases.iter().flat_map(|phase| phase.stages(model)).try_for_each(|stage| {
                    self.machine.happenings =
                        matches!(stage, Stage::Init | Stage::Event | Stage::EveryTick)
                            .then(Vec::new);
                    let ending = self.machine.run_stage(stage, &mut ways);
                    let happenings = self.machine.happenings.take().unwrap_or_default();
                    note_picks(model, stage, &happenings, &mut picks);
                    ending
                });
            let end = match ending {
                Ok(()) => Some(self.number()),
                Err(Halt::Excluded) => None,
                Err(Halt::Fault { .. } | Halt::Abandoned) => return Err(Error::Lost),
            };
            all.push(Outcome { picks, end });
            if !ways.advance() {
                return Ok(all.into());
            }
        }
    }

    fn number(&mut self) -> u32 {
        let (model, mut state) = (self.model, self.machine.state.clone());
        self.idle.iter().for_each(|&latch| state[latch.index()] = model[latch].domain.bounds().0);
        let (number, is_new) = self.states.insert_full(state);
        if is_new {
            let mut evaluator = Evaluator::new(&model.exprs, &self.machine.state);
            let sight =
                self.experiment.observed.iter().map(|it| evaluator.number(it.part.expr)).collect();
            self.seen.push(self.sights.insert_full(sight).0);
        }
        number as u32
    }
}

fn note_picks(
    model: &Model,
    stage: Stage,
    happenings: &[Happening<'_>],
    picks: &mut Vec<(Pick, Option<Rc<[u64]>>)>,
) {
    for happening in happenings {
        let Happening::Chose { options, position } = happening else { continue };
        let at = *position as usize;

        let (site, open, words): (_, Option<Rc<[u64]>>, _) = match (options, stage) {
            (Options::Event(enabled), _) => {
                let open = enabled.iter().map(|event| event.map_or(0, |it| u64::from(it.0) + 1));
                (
                    Site::Event,
                    Some(open.collect()),
                    enabled[at].map(|it| model[it].name.as_str().into()),
                )
            }
            (&Options::Any(var), Stage::Init | Stage::EveryTick)
                if model[var].role == Role::World =>
            {
                let sites = picks.iter().map(|(pick, _)| pick.site);
                let earlier =
                    sites.filter(|it| matches!(*it, Site::Variable(other, _) if other == var));
                let words = model[var].with_value(model[var].domain.bounds().0 + at as i64);
                (Site::Variable(var, earlier.count()), None, Some(words.into()))
            }
            (Options::Choose(arms), Stage::EveryTick) => {
                let statement = statement_of(&model.every_tick, arms[0]);
                let open = arms.iter().map(|arm| std::ptr::from_ref(*arm).addr() as u64);
                let acts = !arms[at].body.is_empty() && !arms[at].text.is_empty();
                (Site::Arms(statement), Some(open.collect()), acts.then(|| (*arms[at].text).into()))
            }
            _ => continue,
        };
        let option = open.as_ref().map_or(*position, |open| open[at]);
        picks.push((Pick { site, option, words }, open));
    }
}

/// The position, among all the statements of a block, of the one that has this arm.
fn statement_of(block: &[Statement], arm: &Arm) -> usize {
    let has_it = |it: &Statement| it.branches().0.element_offset(arm).is_some();
    Statement::all(block).position(has_it).unwrap_or(0)
}

type Visit<'a> = dyn FnMut(&[Pick], &[usize]) -> Result<()> + 'a;

/// Calls `visit` with each move that can be made wherever the outcomes start from, and with the
/// positions of the outcomes that follow it.
pub fn for_each_move(outcomes: &[&Outcome], visit: &mut Visit<'_>) -> Result<()> {
    extend(outcomes, &Vec::from_iter((0..outcomes.len()).map(|at| (at, 0))), &mut Vec::new(), visit)
}

/// `live` are the outcomes that agree with the move so far, each with how many of its picks that settles.
fn extend(
    outcomes: &[&Outcome],
    live: &[(usize, usize)],
    so_far: &mut Vec<Pick>,
    visit: &mut Visit<'_>,
) -> Result<()> {
    let mut kept = Vec::new();
    for &(at, mut settled) in live {
        let picks = &outcomes[at].picks;
        let chosen =
            |pick: &Pick| so_far.iter().find(|it| it.site == pick.site).map(|it| it.option);
        while picks.get(settled).is_some_and(|(pick, _)| chosen(pick) == Some(pick.option)) {
            settled += 1;
        }
        match picks.get(settled).and_then(|(pick, open)| Some((chosen(pick)?, open))) {
            Some((option, Some(open))) if !open.contains(&option) => return Ok(()),
            Some(_) => {}
            None => kept.push((at, settled)),
        }
    }
    let mut next = kept
        .iter()
        .filter_map(|&(at, settled)| outcomes[at].picks.get(settled))
        .map(|(pick, _)| pick)
        .peekable();
    let Some(site) = next.peek().map(|pick| pick.site) else {
        return visit(so_far, &Vec::from_iter(kept.iter().map(|(at, _)| *at)));
    };
    let mut options =
        IndexSet::<&Pick, FxBuildHasher>::from_iter(next.filter(|pick| pick.site == site));
    options.sort_by_key(|pick| pick.words.is_some());
    for pick in options {
        so_far.push(pick.clone());
        extend(outcomes, &kept, so_far, visit)?;
        so_far.pop();
    }
    Ok(())
}
