//! `can` and `knows_how`.

use agentc_rules::{AgentId, Aim, Body, Coalition, Formula, Game, Temporal};
use agentc_semantics::typed::Expr;

use crate::build::stand_in::{self, StandIn};
use crate::time::logic;
use crate::{Context, Fallible, OutOfPlace, Scope};

pub fn can<'p>(
    cx: &mut Context<'p>,
    agents: Vec<AgentId>,
    written: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<Formula> {
    let (path, all) = (path(cx, written, scope)?, &mut cx.model.coalitions);
    let position = all.iter().position(|it| it.agents == agents).unwrap_or(all.len());
    all.extend((position == all.len()).then(|| Coalition { agents, views: Vec::new() }));
    Ok(Formula::Can(position, path))
}

pub fn knows_how<'p>(
    cx: &mut Context<'p>,
    agents: Vec<AgentId>,
    written: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<Formula> {
    let Some(aim) = Aim::of(&*path(cx, written, scope)?) else {
        return OutOfPlace::NoAim.at(written.span);
    };
    Ok(Formula::KnowsHow(Game { agents, aim }))
}

fn path<'p>(cx: &mut Context<'p>, written: &'p Expr, scope: &Scope<'p>) -> Fallible<Box<Temporal>> {
    let value = logic::operand(cx, written, scope)?;
    if let Some(StandIn::Logic(formula)) = stand_in::get(cx, value)
        && let whole @ Formula::Linear(path) = formula.unlabelled()
        && !whole.operands().iter().any(|it| it.contains(&logic::is_linear))
    {
        return Ok(path.clone());
    }
    OutOfPlace::NoAim.at(written.span)
}

/// Once the rules are complete, tells each coalition in what order the moves of a tick are made.
pub fn add_views(cx: &mut Context) -> Fallible<()> {
    for position in 0..cx.model.coalitions.len() {
        let uses = |body: &Body| matches!(body, Body::Branching(it) if it.contains(&|it| matches!(it, Formula::Can(own, _) if *own == position)));
        let conditions = cx
            .model
            .questions
            .iter()
            .filter(|it| uses(&it.body))
            .flat_map(|it| it.conditions())
            .collect();
        let agents = cx.model.coalitions[position].agents.clone();
        let Some(views) = cx.model.views_of(&agents, conditions) else {
            let question = cx.model.questions.iter().find(|it| uses(&it.body));
            return OutOfPlace::DrawsInCoalition.at(question.map(|it| it.span).unwrap_or_default());
        };
        cx.model.coalitions[position].views = views;
    }
    Ok(())
}
