//! The scenarios of a question, in order: the recorded trace, each `what_if`, and then the draws.

use std::borrow::Cow;
use std::sync::Arc;

use agentc_base::{Diagnostic, Key};
use agentc_logs::Row;
use agentc_markov::{Effort, Interval, Program};
use agentc_report::intention::{Departure, Discard, Origin, ScoredRow};
use agentc_rules::{Body, Extreme, FileName, Intention, Model, Question, Real, State, VarId};
use indexmap::IndexMap;
use rayon::prelude::*;

use super::draw::Dice;
use super::near::Neighbourhood;
use super::recording::Recording;
use super::replay::{Replayer, Run};
use super::scene::Scene;
use super::score::{Scope, Score};
use super::setback::{Attempt, Setback};
use super::shapes::{Fitted, Purpose, Shapes};
use crate::Context;
use crate::policy::actions::Table;
use crate::words::Why;

/// Drawing stops after this many draws for each counterfactual of the limit, or for the least limit.
const DRAWS_FOR_EACH: usize = 50;
const LEAST_LIMIT: usize = 20;

pub struct Scenarios<'a> {
    pub context: &'a Context<'a>,
    pub question: &'a Question,
    pub intention: &'a Intention,
    pub recorded: Recording,
    /// For each `what_if`, its own trace.
    others: Vec<Option<Recording>>,
    pub table: Option<Table>,
    shapes: Shapes,
    /// Of all that its scenarios depend on.
    key: Option<Key>,
}

/// A case, with what later scenarios need of the recorded one.
#[derive(Default)]
pub struct Subject<'a> {
    pub case: &'a [i64],
    pub recorded: Option<Recorded>,
}

pub struct Recorded {
    pub rows: Vec<ScoredRow>,
    pub departure: Option<Departure>,
    ticks: Vec<State>,
    alternatives: Arc<Fitted>,
}

/// One scenario in one case.
pub struct Solved {
    pub text: String,
    pub result: Attempt<Scored>,
}

pub type Rows = Vec<Vec<(u32, i64)>>;

#[derive(serde::Serialize, serde::Deserialize)]
pub struct Scored {
    pub score: Score,
    /// Whether its agency is sure to be the recorded scenario's.
    pub is_as_recorded: bool,
    /// The rows of a trace that `near` drew.
    pub drawn: Option<Rows>,
    /// Only for the recorded scenario.
    #[serde(skip)]
    pub recorded: Option<Recorded>,
}

impl<'a> Scenarios<'a> {
    /// Reads every file, so that a mistake in one shows even if no counterfactual is needed.
    pub fn new(
        context: &'a Context<'a>,
        question: &'a Question,
        intention: &'a Intention,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Self, Box<Diagnostic>> {
        let (model, files) = (context.model, context.files);
        let mut read = |name| Recording::read(model, files, name, warnings);
        let recorded = read(&intention.trace)?;
        let others =
            intention.what_if.iter().map(|each| each.trace.as_ref().map(&mut read).transpose());
        let others = others.collect::<Result<_, _>>()?;
        let read = |name| Table::read(model, files, name, intention.actor, warnings);
        let table = intention.policy.as_ref().map(read).transpose()?;
        let key = context.keeping.wording.and_then(|wording| {
            let others = intention.what_if.iter().flat_map(|it| &it.trace);
            let names = [&intention.trace].into_iter().chain(others).chain(&intention.policy);
            let data: Option<Vec<_>> =
                names.map(|name| files.digest(&model.path_of(name))).collect();
            Some(Key::of(("scenario", wording.key(question)?, data?, context.options.seed)))
        });
        let shapes = Shapes::default();
        Ok(Self { key, context, question, intention, recorded, others, table, shapes })
    }

    pub fn draws(&self) -> usize {
        let has_draws = !self.intention.vary.is_empty() || self.intention.near.is_some();
        usize::from(has_draws) * DRAWS_FOR_EACH * LEAST_LIMIT.max(self.intention.limit as usize)
    }

    pub fn count(&self) -> usize {
        1 + self.others.len() + self.draws()
    }

    pub fn origin(&self, position: usize) -> Origin {
        match position {
            0 => Origin::Recorded,
            _ if position <= self.others.len() => Origin::WhatIf,
            _ => Origin::Draw((position - self.others.len()) as u64),
        }
    }

    pub fn end_round(&mut self) {
        self.shapes.end_round();
    }

    /// One result for each subject. The recorded scenario is always solved, as the others need its graph.
    pub fn solve(&self, position: usize, subjects: &[&Subject<'_>], effort: Effort) -> Vec<Solved> {
        let key = self.key.as_ref().filter(|_| position > 0);
        let entry = |subject: &&Subject<'_>| {
            self.context
                .keeping
                .pool
                .entry(|| Some(Key::of((key?, position, subject.case, effort))))
        };
        let entries = Vec::from_iter(subjects.iter().map(entry));
        let recalled = |(text, result): (_, Result<_, _>)| Solved {
            text,
            result: result.map_err(Setback::Discarded),
        };
        let mut all = Vec::from_iter(entries.iter().map(|entry| entry.get().map(recalled)));
        let (places, missing): (Vec<_>, Vec<_>) =
            subjects.iter().copied().enumerate().filter(|(at, _)| all[*at].is_none()).unzip();
        let fresh = if missing.is_empty() {
            Vec::new()
        } else {
            self.solve_afresh(position, &missing, effort)
        };
        for (at, solved) in places.into_iter().zip(fresh) {
            match &solved.result {
                _ if self.context.budget.check().is_err() => {}
                Ok(scored) => entries[at].put(&(&solved.text, Ok::<_, Discard>(scored))),
                Err(Setback::Invalid(_, Some(reason @ Discard::Impossible)))
                    if position > self.others.len() =>
                {
                    entries[at].put(&(&solved.text, Err::<(), _>(reason)))
                }
                Err(_) => {}
            }
            all[at] = Some(solved);
        }
        all.into_iter().flatten().collect()
    }

    fn solve_afresh(
        &self,
        position: usize,
        subjects: &[&Subject<'_>],
        effort: Effort,
    ) -> Vec<Solved> {
        let mut plot = Plot {
            position,
            consts: Vec::new(),
            text: "the recorded trace".to_owned(),
            trace: (&self.intention.trace, &self.recorded),
            dice: None,
        };
        match self.origin(position) {
            Origin::Recorded => {}
            Origin::WhatIf => {
                let what_if = &self.intention.what_if[position - 1];
                (plot.consts, plot.text) = (what_if.consts.clone(), what_if.text.clone());
                plot.trace = what_if
                    .trace
                    .as_ref()
                    .zip(self.others[position - 1].as_ref())
                    .unwrap_or(plot.trace);
            }
            Origin::Draw(number) => {
                let (mut dice, mut texts) =
                    (Dice::new(self.context.options.seed, number), Vec::new());
                for variation in &self.intention.vary {
                    let (value, text) = dice.value(variation);
                    plot.consts.push((variation.name.clone(), value));
                    texts.push(format!("{} = {text}", variation.name));
                }
                (plot.text, plot.dice) = (texts.join(", "), Some(dice));
            }
        }
        self.solve_plot(&plot, subjects, effort).unwrap_or_else(|setback| {
            subjects
                .iter()
                .map(|_| Solved { text: plot.text.clone(), result: Err(setback.clone()) })
                .collect()
        })
    }

    fn solve_plot(
        &self,
        plot: &Plot<'_>,
        subjects: &[&Subject<'_>],
        effort: Effort,
    ) -> Attempt<Vec<Solved>> {
        let Context { model: base, files, budget, .. } = *self.context;
        budget.check()?;
        let lowered = self.lower(&plot.consts)?;
        let model: &Model = &lowered;
        let question = model
            .questions
            .iter()
            .find(|each| each.span == self.question.span)
            .unwrap_or(self.question);
        let intention = if let Body::Intention(intention) = &question.body {
            intention
        } else {
            self.intention
        };
        // A const can change the variables themselves, and with them the meaning of a file.
        let (mut recording, mut table) = (Cow::Borrowed(plot.trace.1), None);
        if !have_same_columns(base, model) {
            let read = Recording::read(model, files, plot.trace.0, &mut Vec::new());
            recording =
                Cow::Owned(read.map_err(|error| Setback::discard(Discard::Impossible, *error))?);
            let read = |name| Table::read(model, files, name, intention.actor, &mut Vec::new());
            let read = intention.policy.as_ref().map(read).transpose();
            table = read.map_err(|error| Setback::discard(Discard::Faulty, *error))?;
        }
        let scene = Scene::new(model, question, intention, table.as_ref().or(self.table.as_ref()));
        let replayer = Replayer::new(&scene, budget);
        let work = Work {
            scenarios: self,
            plot,
            scene: &scene,
            replayer: &replayer,
            recording: &recording,
            effort,
        };

        let mut worlds: IndexMap<Vec<i64>, Vec<usize>> = IndexMap::new();
        for (at, subject) in subjects.iter().enumerate() {
            worlds.entry(scene.world_of(subject.case)).or_default().push(at);
        }
        let worlds: Vec<_> = worlds.into_iter().collect();
        let solve =
            |(world, members): &(Vec<i64>, Vec<usize>)| work.world(world, members, subjects);
        let mut solved: Vec<_> = worlds.par_iter().flat_map_iter(solve).collect();
        solved.sort_by_key(|(at, _)| *at);
        Ok(solved.into_iter().map(|(_, solved)| solved).collect())
    }

    fn lower(&self, consts: &[(String, Real)]) -> Attempt<Cow<'a, Model>> {
        if consts.is_empty() {
            return Ok(Cow::Borrowed(self.context.model));
        }
        (self.context.relower)(consts).map(Cow::Owned).map_err(|diagnostics| {
            let error = diagnostics.into_iter().find(Diagnostic::is_error);
            error.map_or(Setback::Unsettled("a counterfactual"), |error| {
                Setback::discard(Discard::Faulty, error)
            })
        })
    }
}

fn have_same_columns(a: &Model, b: &Model) -> bool {
    fn columns(model: &Model) -> impl Iterator<Item = impl PartialEq> {
        let variables = model.variables.iter().enumerate().filter(|(_, var)| var.next.is_none());
        variables.map(|(at, var)| (at, &var.name, &var.domain))
    }
    fn percepts(model: &Model) -> impl Iterator<Item = &String> {
        model.agents.iter().flat_map(|agent| &agent.percepts).map(|percept| &percept.name)
    }
    columns(a).eq(columns(b)) && percepts(a).eq(percepts(b))
}

/// What makes one scenario.
struct Plot<'a> {
    position: usize,
    consts: Vec<(String, Real)>,
    text: String,
    trace: (&'a FileName, &'a Recording),
    /// For a draw, after the consts were drawn.
    dice: Option<Dice>,
}

struct Work<'a> {
    scenarios: &'a Scenarios<'a>,
    plot: &'a Plot<'a>,
    scene: &'a Scene<'a>,
    replayer: &'a Replayer<'a>,
    recording: &'a Recording,
    effort: Effort,
}

/// One case's run through a scenario.
struct Path {
    drawn: Option<Rows>,
    scored: Vec<usize>,
    departure: Option<Departure>,
    ticks: Vec<State>,
    /// The scored states, for the alternatives.
    roots: Vec<State>,
    own: Fitted,
    actor: Vec<Interval>,
}

/// The alternatives from some scored states, solved with each effort that has been needed.
type Solutions = IndexMap<Vec<State>, (Arc<Fitted>, IndexMap<Effort, Scope>)>;

/// The actor's graphs of this many cases are held at a time.
const CASES_AT_ONCE: usize = 16;

impl Work<'_> {
    /// Solves the cases at these positions, which have the same alternatives.
    fn world(
        &self,
        world: &[i64],
        members: &[usize],
        subjects: &[&Subject<'_>],
    ) -> Vec<(usize, Solved)> {
        let program = self.scene.program(&self.scene.alternatives, world);
        let variables: Vec<VarId> = program.state_variables().collect();
        let (mut solutions, mut solved) = (Solutions::new(), Vec::new());
        for members in members.chunks(CASES_AT_ONCE) {
            let follow = |&at: &usize| {
                let mut text = self.plot.text.clone();
                (at, self.follow(at, subjects[at], &variables, &mut text), text)
            };
            for (at, path, text) in members.par_iter().map(follow).collect::<Vec<_>>() {
                let result = path
                    .and_then(|path| self.score(at, subjects[at], path, &program, &mut solutions));
                solved.push((at, Solved { text, result }));
            }
        }
        solved
    }

    fn follow(
        &self,
        at: usize,
        subject: &Subject<'_>,
        variables: &[VarId],
        text: &mut String,
    ) -> Attempt<Path> {
        let Self { scenarios, plot, scene, replayer, .. } = *self;
        let (case, shapes, budget) = (subject.case, &scenarios.shapes, scenarios.context.budget);
        if !scene
            .own
            .params()
            .zip(case)
            .all(|(param, value)| scene.own[param].values().contains(value))
        {
            return Err(Setback::OtherCase(Why::NoSuchCase.to_string()));
        }
        let (mut recording, mut starts) =
            (Cow::Borrowed(self.recording), replayer.starts(self.recording, case)?);
        let mut rows = None;
        if let (Some(near), Some(dice), Some(recorded)) =
            (&scene.intention.near, &plot.dice, &subject.recorded)
        {
            let recorded = (scenarios.context.model, &recorded.ticks[..]);
            let ticket = (plot.position, at, Purpose::Near);
            let around = Neighbourhood { scene, near, recorded, shapes, budget };
            let drawn = around.draw(case, starts, &mut dice.clone(), ticket)?;
            *text = if text.is_empty() { drawn.text } else { format!("{text}; {}", drawn.text) };
            let cells = |row: &Row| row.values.iter().map(|(var, value)| (var.0, *value)).collect();
            rows = Some(drawn.recording.rows.iter().map(cells).collect());
            (recording, starts) = (Cow::Owned(drawn.recording), drawn.starts);
        }
        let run = replayer.replay(&recording, starts)?;
        let program = scene.program(&scene.own, case);
        let (roots, own) =
            (run.roots(variables)?, run.roots(&program.state_variables().collect::<Vec<_>>())?);
        let own = shapes.fit(&program, &own, (plot.position, at, Purpose::Own), budget);
        let own = own.map_err(|obstacle| scene.explain(obstacle, case))?;
        let actor = own.values(Extreme::Max, &own.rows(), self.effort, budget)?;
        let ticks = if plot.position == 0 && scene.intention.near.is_some() {
            run.ticks()
        } else {
            Vec::new()
        };
        let Run { scored, departure, .. } = run;
        Ok(Path { drawn: rows, scored, departure, ticks, roots, own, actor })
    }

    fn score(
        &self,
        at: usize,
        subject: &Subject<'_>,
        path: Path,
        program: &Program,
        solutions: &mut Solutions,
    ) -> Attempt<Scored> {
        let Path { drawn, scored, departure, ticks, roots, own, mut actor } = path;
        let (scene, position, budget) =
            (self.scene, self.plot.position, self.scenarios.context.budget);
        if !solutions.contains_key(&roots) {
            let ticket = (position, at, Purpose::Alternatives);
            let fitted = self.scenarios.shapes.fit(program, &roots, ticket, budget);
            let fitted = fitted.map_err(|obstacle| scene.explain(obstacle, subject.case))?;
            solutions.insert(roots.clone(), (Arc::new(fitted), IndexMap::new()));
        }
        let (alternatives, scopes) = &mut solutions[&roots];
        for effort in Effort::ASCENDING.into_iter().filter(|&more| more >= self.effort) {
            if !scopes.contains_key(&effort) {
                scopes.insert(effort, Scope::new(alternatives, effort, budget)?);
            }
            if effort > self.effort {
                actor = own.values(Extreme::Max, &own.rows(), effort, budget)?;
            }
            let scope = &scopes[&effort];
            let Some(score) = scope.score(&actor, self.scenarios.intention)? else { continue };
            let is_same = |recorded: &Recorded| recorded.alternatives.is_same(alternatives);
            let is_as_recorded = subject.recorded.as_ref().is_none_or(is_same);
            let recorded = (position == 0).then(|| {
                let rows =
                    scored.iter().enumerate().map(|(row, &tick)| scope.row(row, tick, &actor[row]));
                Recorded {
                    rows: rows.collect(),
                    departure,
                    ticks,
                    alternatives: alternatives.clone(),
                }
            });
            return Ok(Scored { score, is_as_recorded, drawn, recorded });
        }
        budget.check()?;
        Err(Setback::Unsettled("the quotient"))
    }
}
