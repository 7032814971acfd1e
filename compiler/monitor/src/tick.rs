//! One tick of the model, taken along every way that agrees with a row.
//!
//! Each cell is compared as soon as nothing more can write its variable. So twenty agents that each
//! toss a coin cost twenty tosses, and not a million.

use agentc_base::{Span, listed};
use agentc_flat::sections;
use agentc_rules::{AgentId, Evaluate, Expr, ExprId, Model, Phase, Role, Stage, Statement, VarId};
use agentc_tape::Term;
use rustc_hash::{FxHashMap, FxHashSet};

use super::execute::{Executor, Stuck, Way, merge};
use super::partial::Partial;

const MOST_LISTED: usize = 4;
/// A log may have rounded a real by this much.
const ROUNDING: f64 = 1e-6;

/// The known cells of a row, by variable.
pub(super) type Cells = [Option<i64>];

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rules {
    All,
    /// The agents do whatever the log says, and anything where it is silent.
    World,
}

pub(super) struct Ticks<'m> {
    model: &'m Model,
    first: Vec<Step>,
    later: Vec<Step>,
    /// Those that the statements read, with their next values.
    latches: Vec<(VarId, ExprId)>,
    read_before: Vec<VarId>,
    /// For each variable, whether a way that has just drawn need not agree with its cell.
    predicted: Vec<bool>,
}

#[derive(Default)]
struct Step {
    statement: Option<Statement>,
    stores_latches: bool,
    /// The variables that have their last value after it.
    finishes: Vec<VarId>,
    /// The agent whose actions are then decided.
    decides: Option<AgentId>,
    /// The `performs` variables that nothing from here on can make false.
    secures: Vec<VarId>,
    ends_locals: bool,
    ends_act: bool,
}

/// Why no way agrees with a row.
pub(super) struct Misfit {
    pub var: Option<VarId>,
    pub reason: String,
}

/// A fault on a way that might have agreed with the row.
#[derive(Clone)]
pub(super) struct Mishap {
    pub description: String,
    pub span: Span,
}

impl<'m> Ticks<'m> {
    pub fn new(model: &'m Model, rules: Rules) -> Self {
        let [mut first, mut later] = [Phase::FIRST_TICK, Phase::LATER_TICK]
            .map(|tick| tick.into_iter().flat_map(|phase| steps(model, rules, phase)).collect());
        let read = [&mut first, &mut later].map(|steps| schedule(model, steps)).concat();
        let read_before = model.exprs.read_before(read.iter().copied());
        let latches = model.latches_of(read).into_iter();
        let latches = latches.filter_map(|var| Some((var, model[var].next?))).collect();
        Self { model, first, later, latches, read_before, predicted: Vec::new() }
    }

    /// It keeps every outcome of a tick's own draws, whatever the row says of them.
    pub fn predicting(model: &'m Model) -> Self {
        let mut ticks = Self::new(model, Rules::All);
        let mut drawn = FxHashSet::default();
        for steps in [&ticks.first, &ticks.later] {
            let mut in_tick = FxHashSet::default();
            steps.iter().for_each(|step| {
                super::slice::follow_draws(model, step.statement.as_slice(), false, &mut in_tick)
            });
            drawn.extend(in_tick);
        }
        ticks.predicted = model
            .var_ids()
            .map(|var| drawn.contains(&super::slice::Holder::Variable(var)))
            .collect();
        ticks
    }

    /// Takes the ways into this tick. Those that end in a fault are lost, and added to `mishaps`.
    pub fn advance(
        &self,
        executor: &mut Executor<'_>,
        ways: &mut Vec<Way>,
        tick: u64,
        cells: &Cells,
        mishaps: &mut Vec<Mishap>,
    ) -> Result<Option<Misfit>, Stuck> {
        let mut merged = ways.len();
        executor.tick = tick;
        executor.reals.tape.tidy();
        let steps = if tick == 0 { &self.first } else { &self.later };
        for (at, step) in steps.iter().enumerate() {
            if let Some(statement) = &step.statement {
                executor.step(statement, ways)?;
            } else if step.stores_latches {
                self.store_latches(executor, ways)?;
                merged = ways.len();
            }
            let has_faulted = !executor.faulted.is_empty();
            let denied = has_faulted
                .then(|| self.sort_faults(executor, &steps[..=at], cells, mishaps))
                .flatten();
            if ways.is_empty() {
                let reason = match denied.map(|var| self.model[var].role) {
                    Some(Role::Performs(action)) => {
                        let (action, agent) = (&self.model[action], self.model[action].agent);
                        format!(
                            "{} does not do {}, but had to",
                            self.model[agent].name, action.name
                        )
                    }
                    _ => "`init` rules out this start".to_owned(),
                };
                return Ok(Some(Misfit { var: denied, reason }));
            }
            if let Some(misfit) = self.compare(executor, step, ways, cells) {
                return Ok(Some(misfit));
            }
            for Way { state, .. } in ways.iter_mut() {
                if step.ends_locals {
                    state.locals.clear();
                }
                if step.ends_act {
                    state.before.clear();
                }
            }
            merged = merged.min(ways.len());
            if ways.len() > 2 * merged {
                merge(ways, &mut executor.reals.tape);
                merged = ways.len();
            }
        }
        merge(ways, &mut executor.reals.tape);
        Ok(None)
    }

    /// Adds the new faults to `mishaps`, but for those on a way that did an action which the row denies.
    /// It gives such an action.
    fn sort_faults(
        &self,
        executor: &mut Executor<'_>,
        done: &[Step],
        cells: &Cells,
        mishaps: &mut Vec<Mishap>,
    ) -> Option<VarId> {
        let mut denied = None;
        for (state, fault) in executor.faulted.drain(..) {
            let mut secured = done.iter().flat_map(|step| &step.secures);
            let is_denied =
                |var: &&VarId| state.get(**var) == Some(1) && cells[var.index()] == Some(0);
            if let Some(&var) = secured.find(is_denied) {
                denied = Some(var);
            } else if mishaps.iter().all(|known| known.span != fault.span) {
                let description = state.evaluator(self.model).describe(&fault);
                mishaps.push(Mishap { description, span: fault.span });
            }
        }
        denied
    }

    fn store_latches(&self, executor: &mut Executor<'_>, ways: &mut Vec<Way>) -> Result<(), Stuck> {
        let model = self.model;
        let is_exact = |var: VarId, next| !model.is_inexact(next) && !model[var].domain.is_real();
        let read = |executor: &mut Executor<'_>, state: &Partial| {
            let held = |&var: &VarId| {
                state.get(var).or(model[var].domain.is_real().then_some(Term::UNKNOWN.0)).ok_or(var)
            };
            let before = self.read_before.iter().map(held).collect::<Result<Vec<_>, _>>()?;
            let next = |&(var, next): &(VarId, ExprId)| {
                if is_exact(var, next) {
                    state.read(model, next)
                } else {
                    executor.terms(state).value(next).map(|term| term.0)
                }
            };
            Ok((before, self.latches.iter().map(next).collect::<Result<Vec<_>, _>>()?))
        };
        if self.latches.is_empty() && self.read_before.is_empty() {
            return Ok(());
        }
        executor.each_read(ways, read, |executor, mut way, (before, next), out| {
            if !before.is_empty() {
                way.state.before.resize(model.variables.len(), 0);
            }
            self.read_before
                .iter()
                .zip(before)
                .for_each(|(var, value)| way.state.before[var.index()] = value);
            let mut ways = vec![way];
            for (&(var, source), value) in self.latches.iter().zip(next) {
                if is_exact(var, source) {
                    ways.iter_mut().for_each(|way| way.state.set(var, value));
                    continue;
                }
                for way in std::mem::take(&mut ways) {
                    executor.store(way, var, Term(value), model[var].span, &mut ways)?;
                }
                executor.check_room(ways.len() as u64, false)?;
            }
            out.append(&mut ways);
            Ok(())
        })
    }

    /// Keeps the ways that agree with the cells which this step finishes.
    fn compare(
        &self,
        executor: &mut Executor<'_>,
        step: &Step,
        ways: &mut Vec<Way>,
        cells: &Cells,
    ) -> Option<Misfit> {
        let model = self.model;
        for &var in step.finishes.iter().filter(|var| cells[var.index()].is_some()) {
            if !self.narrow(executor, ways, cells, std::iter::once(var)) {
                let show = |value: Option<i64>| model[var].domain.show(value.unwrap_or(0));
                let allowed = options(ways, |state| show(state.get(var)));
                let (name, found) = (&model[var].name, show(cells[var.index()]));
                let reason = format!("{name} is {found}, but could only be {allowed}");
                return Some(Misfit { var: Some(var), reason });
            }
        }
        let agent = &model[step.decides?];
        let performs = agent.actions.iter().map(|&action| model[action].performs);
        if self.narrow(executor, ways, cells, performs.clone()) {
            return None;
        }
        let allowed = options(ways, |state| actions_done(model, agent, |var| state.get(var)));
        let found = actions_done(model, agent, |var| cells[var.index()]);
        let reason = format!("{} does {found}, but could only do {allowed}", agent.name);
        Some(Misfit { var: performs.into_iter().next(), reason })
    }

    /// Keeps the ways that agree with the cells of these variables, unless there is none. A real that
    /// depends on a param agrees with any cell.
    fn narrow(
        &self,
        executor: &mut Executor<'_>,
        ways: &mut Vec<Way>,
        cells: &Cells,
        vars: impl Iterator<Item = VarId> + Clone,
    ) -> bool {
        let (known, tick) =
            (vars.filter_map(|var| Some((var, cells[var.index()]?))), executor.tick);
        let is_near = |own: i64, cell: i64| {
            Term(own)
                .value()
                .zip(Term(cell).value())
                .is_none_or(|(own, cell)| (own - cell).abs() <= ROUNDING * own.abs().max(1.0))
        };
        let agrees = |way: &Way| {
            known.clone().all(|(var, value)| {
                way.state.get(var).is_none_or(|own| {
                    own == value || self.model[var].domain.is_real() && is_near(own, value)
                }) || way.drawn == Some(tick) && self.predicted.get(var.index()) == Some(&true)
            })
        };
        if !ways.iter().any(agrees) {
            return false;
        }
        if ways.len() > 1 {
            let drawn = ways.extract_if(.., |way| !agrees(way)).map(|way| way.drawn).max();
            if let Some(drawn) = drawn.filter(|drawn| *drawn > executor.spoken_of) {
                (executor.spoken_of, executor.observations) = (drawn, executor.observations + 1);
            }
        }
        for way in ways.iter_mut().filter(|way| !way.state.is_whole()) {
            known
                .clone()
                .for_each(|(var, value)| way.state.set(var, way.state.get(var).unwrap_or(value)));
        }
        true
    }
}

/// `goto(p1) with squeak`, or `nothing`.
pub(super) fn actions_done(
    model: &Model,
    agent: &agentc_rules::Agent,
    value: impl Fn(VarId) -> Option<i64>,
) -> String {
    let done =
        agent.actions.iter().map(|&id| &model[id]).filter(|it| value(it.performs) == Some(1));
    let names: Vec<&str> = done.map(|action| action.name.as_str()).collect();
    if names.is_empty() { "nothing".to_owned() } else { names.join(" with ") }
}

fn options(ways: &[Way], words: impl Fn(&Partial) -> String) -> String {
    let all: indexmap::IndexSet<String> = ways.iter().map(|way| words(&way.state)).collect();
    listed(all, "or", MOST_LISTED)
}

/// Fills in when each variable and local is finished with. Gives all that the steps read.
fn schedule(model: &Model, steps: &mut Vec<Step>) -> Vec<ExprId> {
    // What nothing writes is compared at a first step that writes nothing but latches.
    if steps.first().is_none_or(|step| !step.stores_latches) {
        steps.insert(0, Step::default());
    }
    let mut last_writes = vec![0; model.variables.len()];
    let mut last_clearings = last_writes.clone();
    let mut lives = FxHashMap::<_, (usize, usize)>::default();
    let mut read = FxHashSet::default();
    for (at, step) in steps.iter().enumerate() {
        let block = step.statement.as_slice();
        let mut mention = |local| lives.entry(local).or_insert((at, at)).1 = at;
        for statement in Statement::all(block) {
            if let Some(var) = statement.target() {
                last_writes[var.index()] = at;
                if !matches!(statement, Statement::Assign { value: ExprId::TRUE, .. }) {
                    last_clearings[var.index()] = at;
                }
            } else if let Statement::Let { local, .. } = statement {
                mention(*local);
            }
        }
        for id in model.exprs.closure(Statement::evaluated(block)) {
            match model.exprs[id] {
                Expr::Local(local) => mention(local),
                Expr::Var(_) | Expr::Before(_) => drop(read.insert(id)),
                _ => {}
            }
        }
    }
    for var in model.var_ids().filter(|&var| model[var].next.is_none() && !model.is_param(var)) {
        if !matches!(model[var].role, Role::Performs(_) | Role::Control) {
            steps[last_writes[var.index()]].finishes.push(var);
        }
    }
    for action in &model.actions {
        if let Some(step) = steps.get_mut(last_clearings[action.performs.index()] + 1) {
            step.secures.push(action.performs);
        }
    }
    let mut lives: Vec<(usize, usize)> = lives.into_values().collect();
    lives.sort_unstable();
    let mut end = 0;
    for (at, &(_, last)) in lives.iter().enumerate() {
        end = end.max(last);
        steps[end].ends_locals |= lives.get(at + 1).is_none_or(|&(first, _)| first > end);
    }
    let mut read: Vec<ExprId> = read.into_iter().collect();
    read.sort_unstable();
    read
}

fn steps(model: &Model, rules: Rules, phase: Phase) -> Vec<Step> {
    let mut steps = Vec::new();
    for section in sections(model, &[phase]) {
        let block = match (section.stage, rules) {
            (Stage::Delivery | Stage::Obs | Stage::TickChecks, Rules::World) => continue,
            (Stage::Decision(agent), Rules::World) => anything(model, agent),
            _ => section.block.into_owned(),
        };
        let effective = block.into_iter().filter(|it| !matches!(it, Statement::Note(_)));
        steps.extend(effective.map(|it| Step { statement: Some(it), ..Step::default() }));
        match section.stage {
            Stage::Latches => steps.push(Step { stores_latches: true, ..Step::default() }),
            Stage::Decision(agent) => steps.push(Step { decides: Some(agent), ..Step::default() }),
            _ => {}
        }
    }
    steps.extend((phase == Phase::Act).then(|| Step { ends_act: true, ..Step::default() }));
    steps
}

/// Gives any value to all that an agent owns.
fn anything(model: &Model, agent: AgentId) -> Vec<Statement> {
    let performs = model[agent].actions.iter().map(|&action| model[action].performs);
    let owned = model.var_ids().filter(|&var| model[var].agent == Some(agent));
    let owned = owned.filter(|&var| model[var].next.is_none() && model[var].role != Role::World);
    owned.chain(performs).map(|var| Statement::Any { var, span: model[var].span }).collect()
}
