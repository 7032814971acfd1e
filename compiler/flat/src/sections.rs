//! The order of a tick, for every engine, exporter and the monitor. The reference interpreter has
//! its own, so replaying a trace checks this one.

use std::borrow::Cow;

use agentc_rules::{ActionId, AgentId, Arm, ExprId, Model, Phase, Stage, Statement};

pub struct Section<'m> {
    pub stage: Stage,
    /// Empty for [`Stage::Latches`], since no statement stores them all at once. For
    /// [`Stage::Event`], nothing or one `Choose` between no event and each event in order.
    pub block: Cow<'m, [Statement]>,
}

/// What these phases run, in order. The statements still read locals and `before`.
pub fn sections<'m>(model: &'m Model, phases: &[Phase]) -> Vec<Section<'m>> {
    let mut all = Vec::new();
    let mut add = |stage, block: Cow<'m, [Statement]>| all.push(Section { stage, block });
    for phase in phases {
        match phase {
            Phase::Init => add(Stage::Init, (&model.init).into()),
            Phase::Act => {
                add(Stage::Latches, Cow::default());
                for (id, action) in (0..).map(ActionId).zip(&model.actions) {
                    add(Stage::Effect(id), (&action.effect).into());
                }
                if !model.delivery.is_empty() {
                    add(Stage::Delivery, (&model.delivery).into());
                }
                if !model.events.is_empty() {
                    add(Stage::EventChecks, (&model.event_checks).into());
                }
                add(Stage::Event, choice_of_event(model).into_iter().collect());
                add(Stage::EveryTick, (&model.every_tick).into());
            }
            Phase::Obs => add(Stage::Obs, (&model.obs).into()),
            Phase::Inf => {
                for (id, agent) in (0..).map(AgentId).zip(&model.agents) {
                    add(Stage::Decision(id), (&agent.decide).into());
                }
                add(Stage::TickChecks, (&model.tick_checks).into());
            }
        }
    }
    all
}

fn choice_of_event(model: &Model) -> Option<Statement> {
    let span = model.events.first()?.span;
    let arm = |guard, body| Arm::plain(guard, body, span);
    let events = model.events.iter().map(|event| arm(event.guard, event.body.clone()));
    let arms = std::iter::once(arm(model.may_idle.unwrap_or(ExprId::TRUE), Vec::new()))
        .chain(events)
        .collect();
    Some(Statement::Choose { arms, otherwise: Vec::new(), span })
}
