//! The executable rules, for people. An agent's are grouped as the three theories of Sharpanskykh
//! and Treur: observation to memory, memory to preparation, and preparation to action.

mod terms;

use agentc_base::{Diagnostic, Span};
use agentc_rules::{AgentId, Arm, Behaviour, ExprId, Model, Phase, Role, Stage, Statement, VarId};

use self::terms::Terms;
use super::enums::names;

pub fn rules(model: &Model) -> (Option<String>, Vec<Diagnostic>) {
    let mut listing = Listing::new(model);
    listing.world();
    let mut own: Vec<Vec<VarId>> = vec![Vec::new(); model.agents.len()];
    for var in model.var_ids() {
        model[var].agent.into_iter().for_each(|agent| own[agent.index()].push(var));
    }
    for (agent, variables) in (0..).map(AgentId).zip(own) {
        listing.agent(agent, &variables);
    }
    listing.questions();
    (Some(listing.finish()), Vec::new())
}

/// The memory and preparation rules of the behaviour whose name has this span.
pub fn behaviour_rules(model: &Model, span: Span) -> String {
    let instances: Vec<&Behaviour> =
        model.behaviours.iter().filter(|behaviour| behaviour.span == span).collect();
    let Some(agent) = instances.first().map(|behaviour| behaviour.agent) else {
        return String::new();
    };
    let instances: Vec<&Behaviour> =
        instances.into_iter().filter(|behaviour| behaviour.agent == agent).collect();
    let mut listing = Listing::new(model);
    listing.terms.speak_for(Some(agent));
    let memory = model.latches_of(instances.iter().map(|behaviour| behaviour.condition));
    listing.section("observation to memory", |listing| listing.latches(memory));
    listing.section("memory to preparation", |listing| {
        instances.iter().for_each(|behaviour| listing.behaviour(behaviour))
    });
    listing.finish()
}

/// An expression in the syntax of the language, for a message.
pub(super) fn expression(model: &Model, expr: ExprId) -> String {
    Terms::new(model).show(expr, None)
}

struct Listing<'m> {
    model: &'m Model,
    terms: Terms<'m>,
    text: String,
    depth: usize,
}

/// The heading of a stage among the world's rules.
fn title(stage: Stage) -> Option<&'static str> {
    Some(match stage {
        Stage::Init => "at tick 0",
        Stage::Latches => "memory",
        Stage::Effect(_) => "effects of actions",
        Stage::Delivery => "delivery of messages",
        Stage::EventChecks | Stage::Event => "at most one event",
        Stage::EveryTick => "every tick",
        Stage::Obs => "perception",
        Stage::Decision(_) => return None,
        Stage::TickChecks => "at the end of each tick",
    })
}

impl<'m> Listing<'m> {
    fn new(model: &'m Model) -> Self {
        Self { model, terms: Terms::new(model), text: String::new(), depth: 0 }
    }

    fn finish(mut self) -> String {
        self.terms.speak_for(None);
        self.section("terms that several rules share", |listing| {
            let mut number = 0;
            while let Some(&expr) = listing.terms.numbered.get_index(number) {
                number += 1;
                let text = format!("${number} = {}", listing.show(expr));
                listing.line(text, None);
            }
        });
        self.text
    }

    fn show(&mut self, expr: ExprId) -> String {
        self.terms.show(expr, None)
    }

    fn line(&mut self, text: impl AsRef<str>, span: Option<Span>) {
        let sources = &self.model.sources;
        let place = span.map(|span| format!("  // {}", sources.place(span).escape_debug()));
        self.text +=
            &format!("{}{}{}\n", "  ".repeat(self.depth), text.as_ref(), place.unwrap_or_default());
    }

    fn indented(&mut self, body: impl FnOnce(&mut Self)) {
        self.depth += 1;
        body(self);
        self.depth -= 1;
    }

    /// Left out if its body is empty.
    fn section(&mut self, title: &str, body: impl FnOnce(&mut Self)) {
        let start = self.text.len();
        if self.depth == 0 && start > 0 {
            self.text.push('\n');
        }
        self.line(title, None);
        let titled = self.text.len();
        self.indented(body);
        if self.text.len() == titled {
            self.text.truncate(start);
        }
    }

    fn world(&mut self) {
        let model = self.model;
        let of_world = model.var_ids().filter(|&var| model[var].agent.is_none());
        self.section("world", |listing| {
            listing.section("variables", |listing| listing.variables(of_world));
            let phases = [Phase::Init].into_iter().chain(Phase::LATER_TICK);
            let stages: Vec<Stage> = phases.flat_map(|phase| phase.stages(model)).collect();
            for stages in stages.chunk_by(|a, b| title(*a) == title(*b)) {
                let Some(title) = title(stages[0]) else { continue };
                listing.section(title, |listing| stages.iter().for_each(|&it| listing.stage(it)));
            }
        });
    }

    fn stage(&mut self, stage: Stage) {
        let model = self.model;
        match stage.block(model) {
            Some(block) => self.block(block),
            None if stage == Stage::Event => {
                for event in model.events.iter().filter(|event| event.guard != ExprId::FALSE) {
                    let fair = if event.fair { "fair " } else { "" };
                    let urgent = if event.urgent { "urgent " } else { "" };
                    let text =
                        format!("{fair}{urgent}{} when {}", event.name, self.show(event.guard));
                    self.line(text, Some(event.span));
                    self.indented(|listing| listing.block(&event.body));
                }
            }
            None => self
                .latches(model.with_role(Role::Memory).filter(|&var| model[var].agent.is_none())),
        }
    }

    fn agent(&mut self, id: AgentId, variables: &[VarId]) {
        let (model, agent) = (self.model, &self.model[id]);
        let with_role =
            |role| variables.iter().copied().filter(move |&var| model[var].role == role);
        self.section(&format!("agent {}", agent.name), |listing| {
            listing.terms.speak_for(None);
            listing.section("variables", |listing| listing.variables(variables.iter().copied()));
            listing.section("observation", |listing| {
                for percept in &agent.percepts {
                    let when = (percept.sensed != ExprId::TRUE).then(|| format!(" when {}", listing.show(percept.sensed)));
                    listing.line(format!("sees {}{}", percept.name, when.unwrap_or_default()), Some(percept.span));
                }
            });
            listing.terms.speak_for(Some(id));
            listing.section("observation to memory", |listing| listing.latches(with_role(Role::Memory)));
            listing.section("memory to preparation", |listing| {
                let first = model.behaviours.partition_point(|behaviour| behaviour.agent < id);
                model.behaviours[first..].iter().take_while(|it| it.agent == id).for_each(|behaviour| listing.behaviour(behaviour));
                listing.latches(with_role(Role::Preparation));
            });
            let is_reset = |statement: &Statement| {
                matches!(statement, Statement::Assign { var, value: ExprId::FALSE, .. } if matches!(model[*var].role, Role::Performs(_)))
            };
            let resets = agent.decide.iter().take_while(|statement| is_reset(statement)).count();
            listing.section("preparation to action", |listing| listing.block(&agent.decide[resets..]));
        });
    }

    fn questions(&mut self) {
        let model = self.model;
        self.terms.speak_for(None);
        self.section("fairness", |listing| {
            for fairness in &model.fairness {
                let when = fairness
                    .when
                    .map(|when| format!(", if infinitely often {}", listing.show(when)));
                let text = format!(
                    "infinitely often {}{}",
                    listing.show(fairness.holds),
                    when.unwrap_or_default()
                );
                listing.line(text, Some(fairness.span));
            }
        });
        self.section("memory that only questions read", |listing| {
            listing.latches(model.with_role(Role::Monitor));
        });
    }

    fn variables(&mut self, variables: impl Iterator<Item = VarId>) {
        for variable in variables.map(|var| &self.model.variables[var.index()]) {
            let kind = match variable.role {
                Role::Param { .. } | Role::Continuous => "param",
                Role::World | Role::Agent => "var",
                Role::Control => "control",
                Role::Inbox | Role::Received | Role::Outbox => "mail",
                _ => continue,
            };
            self.line(
                format!("{kind} {}: {}", variable.name, variable.domain),
                Some(variable.span),
            );
        }
    }

    fn latches(&mut self, latches: impl IntoIterator<Item = VarId>) {
        for var in latches {
            let variable = &self.model[var];
            let Some(next) = variable.next else { continue };
            let next = self.terms.show(next, names(&variable.domain));
            self.line(format!("next {} := {next}", self.terms.variable(var)), Some(variable.span));
        }
    }

    fn behaviour(&mut self, behaviour: &Behaviour) {
        for response in
            behaviour.responses.iter().filter(|response| response.arises != ExprId::FALSE)
        {
            let delay = response.delay();
            let (action, when) = (&self.model[response.action].name, self.show(response.arises));
            self.line(
                format!("{}: prepare {action} after {delay} when {when}", behaviour.name),
                Some(behaviour.span),
            );
        }
    }

    fn block(&mut self, block: &[Statement]) {
        block.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, statement: &Statement) {
        let model = self.model;
        let (text, span) = match *statement {
            Statement::Assign { var, value, span } => match model[var].role {
                Role::Performs(action) if value == ExprId::TRUE => {
                    (format!("do {}", model[action].name), Some(span))
                }
                _ => {
                    let value = self.terms.show(value, names(&model[var].domain));
                    (format!("{} := {value}", self.terms.variable(var)), Some(span))
                }
            },
            Statement::Any { var, span } => {
                (format!("{} := any", self.terms.variable(var)), Some(span))
            }
            Statement::Let { local, value } => {
                (format!("let {} = {}", model[local].name, self.show(value)), None)
            }
            Statement::Require(ref check) => {
                (format!("require {}", self.show(check.holds)), Some(check.fault.span))
            }
            Statement::Assume(condition) => (format!("assume {}", self.show(condition)), None),
            Statement::Note(_) => return,
            Statement::If { ref arms, ref otherwise } => {
                return self.arms(arms, otherwise, |position, guard| {
                    format!("{}if {guard}", if position == 0 { "" } else { "else " })
                });
            }
            Statement::Choose { span, .. } => ("choose".to_owned(), Some(span)),
            Statement::Random { span, .. } => ("random".to_owned(), Some(span)),
        };
        self.line(text, span);
        let (arms, otherwise) = statement.branches();
        self.indented(|listing| listing.arms(arms, otherwise, |_, guard| format!("{guard} =>")));
    }

    fn arms(
        &mut self,
        arms: &[Arm],
        otherwise: &[Statement],
        head: impl Fn(usize, String) -> String,
    ) {
        for (position, arm) in arms.iter().enumerate() {
            let head = head(position, self.show(arm.guard));
            self.line(if arm.body.is_empty() { format!("{head} nothing") } else { head }, None);
            self.indented(|listing| listing.block(&arm.body));
        }
        if !otherwise.is_empty() {
            self.line("else", None);
            self.indented(|listing| listing.block(otherwise));
        }
    }
}
