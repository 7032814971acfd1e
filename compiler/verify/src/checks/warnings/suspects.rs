//! What is not yet known to happen: actions, events, behaviours, plans and the left sides of implications.
//!
//! A declaration is cleared as soon as any of its instances happens in any case.

use agentc_base::{Diagnostic, Span};
use agentc_engine::Query;
use agentc_rules::{
    Body, Evaluator, ExprId, Formula, Happening, Model, NoteKind, Options, Path, QuestionKind,
    Sort, Statement, VarId,
};
use indexmap::IndexMap;

use super::{flags, has_every_case};
use crate::words::Warning;

pub(super) struct Suspects<'m> {
    model: &'m Model,
    open: IndexMap<(Kind, Span), Suspect>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind {
    Action,
    Event,
    Behaviour,
    Plan,
    /// Of the question at this position.
    Antecedent(usize),
}

#[derive(Default)]
struct Suspect {
    name: String,
    /// It has happened if one of these holds, or one of these variables.
    conditions: Vec<ExprId>,
    variables: Vec<VarId>,
}

/// A condition of the instrumented model, and the warning that is due if it is never true.
pub(super) struct Sighting {
    condition: ExprId,
    /// The phases after which it counts, if that is not just at ticks.
    between_ticks: Option<&'static Path>,
    pub warning: Diagnostic,
}

static ANY_PHASES: std::sync::LazyLock<Path> =
    std::sync::LazyLock::new(|| Path::Repeat(Path::Any.into()));

impl<'m> Suspects<'m> {
    /// There are none if `--set` has fixed a param, since they may happen in the cases left out. Nor
    /// are there any if all the questions are of intention, which start from their own traces.
    pub fn of(model: &'m Model) -> Self {
        let mut suspects = Self { model, open: IndexMap::new() };
        let mut kinds = model.questions.iter().map(|question| question.kind);
        let only_intentions = kinds.len() > 0 && kinds.all(|kind| kind == QuestionKind::Intention);
        if !has_every_case(model) || only_intentions {
            return suspects;
        }
        // An actor's actions serve as its alternatives, even those that it never takes.
        let is_actor = |agent| {
            let mut bodies = model.questions.iter().map(|question| &question.body);
            bodies
                .any(|body| matches!(body, Body::Intention(intention) if intention.actor == agent))
        };
        for action in model.actions.iter().filter(|action| !is_actor(action.agent)) {
            suspects
                .add(Kind::Action, action.span, &action.declared_name)
                .variables
                .push(action.performs);
        }
        for event in &model.events {
            suspects.add(Kind::Event, event.span, &event.declared_name);
        }
        for each in &model.behaviours {
            suspects
                .add(Kind::Behaviour, each.span, &each.declared_name)
                .conditions
                .push(each.condition);
        }
        for note in model.notes.iter().filter(|note| note.kind == NoteKind::ChoosesPlan) {
            let goal = note.goal.as_ref().map_or("", |goal| &goal.declared_name);
            suspects.add(Kind::Plan, note.span, goal);
        }
        for (position, question) in model.questions.iter().enumerate() {
            for part in &question.antecedents {
                suspects
                    .add(Kind::Antecedent(position), part.span, &question.name)
                    .conditions
                    .push(part.expr);
            }
        }
        suspects
    }

    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    /// Clears those that happen in a finished tick.
    pub fn observe(&mut self, state: &[i64], happenings: &[Happening<'_>]) {
        let model = self.model;
        for happening in happenings {
            match happening {
                Happening::Chose { options: Options::Event(enabled), .. } => {
                    for &event in enabled.iter().flatten() {
                        self.open.shift_remove(&(Kind::Event, model[event].span));
                    }
                }
                Happening::Noted(note) if model[*note].kind == NoteKind::ChoosesPlan => {
                    self.open.shift_remove(&(Kind::Plan, model[*note].span));
                }
                _ => {}
            }
        }
        let mut evaluator = Evaluator::new(&model.exprs, state);
        self.open.retain(|_, suspect| {
            suspect.variables.iter().all(|var| state[var.index()] == 0)
                && !suspect.conditions.iter().any(|&condition| evaluator.holds(condition))
        });
    }

    /// Adds to a copy of the model a flag for each event and plan, which it raises when it happens.
    pub fn instrument(self, model: &mut Model) -> Vec<Sighting> {
        let mut sightings = Vec::new();
        for ((kind, span), mut suspect) in self.open {
            if matches!(kind, Kind::Event | Kind::Plan) {
                suspect.variables.push(add_flag(model, kind, span));
            }
            let raised = suspect.variables.iter().map(|&var| model.exprs.var(var, Sort::Bool));
            let all: Vec<ExprId> = raised.chain(suspect.conditions).collect();
            let between_ticks = matches!(kind, Kind::Antecedent(at)
                if model.questions[at].formula().is_some_and(Formula::has_phases));
            sightings.push(Sighting {
                condition: model.exprs.or(all),
                between_ticks: between_ticks.then(|| &*ANY_PHASES),
                warning: warning(kind, &suspect.name).at(span),
            });
        }
        sightings
    }

    fn add(&mut self, kind: Kind, span: Span, name: &str) -> &mut Suspect {
        self.open
            .entry((kind, span))
            .or_insert_with(|| Suspect { name: name.to_owned(), ..Suspect::default() })
    }
}

impl Sighting {
    pub fn query<'m>(&self, model: &'m Model) -> Query<'m> {
        let Some(path) = self.between_ticks else {
            return Query::for_a_condition(model, self.condition);
        };
        let mut query = Query::new(model);
        let seen = query.condition(self.condition);
        let goal = query.possibly(path, seen);
        query.ask(goal);
        query
    }
}

fn add_flag(model: &mut Model, kind: Kind, span: Span) -> VarId {
    let (var, raise) = flags::add(model, span);
    if kind == Kind::Event {
        let instances = model.events.iter_mut().filter(|event| event.span == span);
        instances.for_each(|event| event.body.push(raise.clone()));
    } else {
        let notes = &model.notes;
        let chooses = |statement: &Statement| {
            matches!(statement, Statement::Note(note)
                if notes[note.index()].kind == NoteKind::ChoosesPlan && notes[note.index()].span == span)
        };
        let mut raising = |statement: &Statement| chooses(statement).then(|| raise.clone());
        model.agents.iter_mut().for_each(|agent| flags::replace(&mut agent.decide, &mut raising));
    }
    var
}

fn warning(kind: Kind, name: &str) -> Warning<'_> {
    match kind {
        Kind::Action => Warning::IdleAction { name },
        Kind::Event => Warning::IdleEvent { name },
        Kind::Behaviour => Warning::IdleBehaviour { name },
        Kind::Plan => Warning::IdlePlan { name },
        Kind::Antecedent(_) => Warning::NeverTrue { question: name, premise: None },
    }
}
