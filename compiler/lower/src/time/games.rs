//! `can` and `knows_how`.

use agentc_rules::{AgentId, Aim, Body, Coalition, Formula, Game, Question, Temporal};
use agentc_semantics::typed::Expr;

use crate::build::stand_in::{self, StandIn};
use crate::time::Here;
use crate::{Context, Fallible, OutOfPlace};

impl<'p> Here<'_, 'p> {
    pub(super) fn can(&mut self, agents: Vec<AgentId>, written: &'p Expr) -> Fallible<Formula> {
        let (path, all) = (self.path(written)?, &mut self.cx.model.coalitions);
        let position = all.iter().position(|it| it.agents == agents).unwrap_or(all.len());
        all.extend((position == all.len()).then(|| Coalition { agents, views: Vec::new() }));
        Ok(Formula::Can(position, path))
    }

    pub(super) fn knows_how(
        &mut self,
        agents: Vec<AgentId>,
        written: &'p Expr,
    ) -> Fallible<Formula> {
        let Some(aim) = Aim::of(&*self.path(written)?) else {
            return OutOfPlace::NoAim.at(written.span);
        };
        Ok(Formula::KnowsHow(Game { agents, aim }))
    }

    fn path(&mut self, written: &'p Expr) -> Fallible<Box<Temporal>> {
        let value = self.operand(written)?;
        if let Some(StandIn::Logic(formula)) = stand_in::get(self.cx, value)
            && let whole @ Formula::Linear(path) = formula.unlabelled()
            && !whole.operands().iter().any(|it| it.has_linear_time())
        {
            return Ok(path.clone());
        }
        OutOfPlace::NoAim.at(written.span)
    }
}

/// Once the rules are complete, tells each coalition in what order the moves of a tick are made.
pub fn add_views(cx: &mut Context) -> Fallible<()> {
    for position in 0..cx.model.coalitions.len() {
        let is_own = |it: &Formula| matches!(it, Formula::Can(own, _) if *own == position);
        let uses = |it: &&Question| matches!(&it.body, Body::Branching(it) if it.contains(&is_own));
        let mut asked = cx.model.questions.iter().filter(uses).peekable();
        let span = asked.peek().map(|it| it.span).unwrap_or_default();
        let conditions = asked.flat_map(|it| it.conditions()).collect();
        let agents = cx.model.coalitions[position].agents.clone();
        let Some(views) = cx.model.views_of(&agents, conditions) else {
            return OutOfPlace::DrawsInCoalition.at(span);
        };
        cx.model.coalitions[position].views = views;
    }
    Ok(())
}
