//! What is not yet known to happen: actions, events, behaviours, plans and the left sides of implications.
//!
//! A declaration is cleared as soon as any of its instances happens in any case.

use agentc_rules::{
    Block, Body, Domain, Evaluator, ExprId, Formula, Happening, Model, NoteKind, Options, Path,
    QuestionKind, Role, Sort, Statement, VarId, Variable,
};
use agentc_symbolic::logic::Query;
use agentc_syntax::{Diagnostic, Span};
use indexmap::IndexMap;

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
        if model.params().any(|param| model[param].role != Role::Param { fixed: None })
            || only_intentions
        {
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
                .add(Kind::Action, action.span, declared(&action.name))
                .variables
                .push(action.performs);
        }
        for event in &model.events {
            suspects.add(Kind::Event, event.span, declared(&event.name));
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
                    for &event in enabled {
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
            let has_phases = |formula: &Formula| {
                matches!(formula, Formula::Necessarily(..) | Formula::Possibly(..))
            };
            let between_ticks = matches!(kind, Kind::Antecedent(at) if matches!(
                &model.questions[at].body,
                Body::Branching(formula) | Body::Linear(formula) if formula.contains(&has_phases)
            ));
            sightings.push(Sighting {
                condition: model.exprs.or(all),
                between_ticks: between_ticks.then(|| &*ANY_PHASES),
                warning: warning(kind, span, &suspect.name),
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
        let mut query = Query::new(model);
        let seen = query.condition(self.condition);
        let goal = match self.between_ticks {
            Some(path) => query.possibly(path, seen),
            None => query.reaches_unfairly(seen),
        };
        query.ask(goal);
        query
    }
}

/// A name without its arguments.
fn declared(name: &str) -> &str {
    name.split('(').next().unwrap_or(name)
}

fn add_flag(model: &mut Model, kind: Kind, span: Span) -> VarId {
    let var = VarId(model.variables.len() as u32);
    let name = format!("flag {}", var.0);
    model.variables.push(Variable {
        array: name.clone(),
        name,
        indices: Vec::new(),
        domain: Domain::Bool,
        role: Role::World,
        agent: None,
        next: None,
        span,
    });
    let raise = Statement::Assign { var, value: ExprId::TRUE, span };
    if kind == Kind::Event {
        let instances = model.events.iter_mut().filter(|event| event.span == span);
        instances.for_each(|event| event.body.push(raise.clone()));
    } else {
        let notes = &model.notes;
        let chooses = |statement: &Statement| {
            matches!(statement, Statement::Note(note)
                if notes[note.index()].kind == NoteKind::ChoosesPlan && notes[note.index()].span == span)
        };
        model.agents.iter_mut().for_each(|agent| replace(&mut agent.decide, &chooses, &raise));
    }
    var
}

fn replace(block: &mut Block, test: &impl Fn(&Statement) -> bool, with: &Statement) {
    for statement in block {
        if test(statement) {
            *statement = with.clone();
        } else if let Statement::If { arms, otherwise }
        | Statement::Choose { arms, otherwise, .. } = statement
        {
            arms.iter_mut().for_each(|arm| replace(&mut arm.body, test, with));
            replace(otherwise, test, with);
        } else if let Statement::Random { arms, .. } = statement {
            arms.iter_mut().for_each(|arm| replace(&mut arm.body, test, with));
        }
    }
}

fn warning(kind: Kind, span: Span, name: &str) -> Diagnostic {
    let (code, message, label, help) = match kind {
        Kind::Antecedent(_) => (
            "W002",
            format!("the left side of an implication in `{name}` is never true"),
            "false at every reachable tick",
            "so the implication holds whatever its right side is: correct this side, or the model",
        ),
        Kind::Action => (
            "W004",
            format!("the action `{name}` is never performed"),
            "no reachable tick has it",
            "an agent acts only when a behaviour, its program or a plan says `do`, and a plan's `do` fails while the action's guard is false",
        ),
        Kind::Event => (
            "W004",
            format!("the event `{name}` never happens"),
            "its guard is false at every turn",
            "correct its guard, or remove it",
        ),
        Kind::Behaviour => (
            "W004",
            format!("the behaviour `{name}` never fires"),
            "its condition is false at every reachable tick",
            "see whether the agent can perceive what the condition mentions",
        ),
        Kind::Plan => (
            "W004",
            format!("a plan for `{name}` is never chosen"),
            "no run chooses this plan",
            "its goal is never pursued while its context holds",
        ),
    };
    Diagnostic::warning(code, message).label(span, label).help(help)
}
