//! Why an action has no effect although its guard held when the agent chose it.
//!
//! Actions take effect one after another in the next tick, and an earlier one may undo the guard of
//! a later one. A plan has by then counted its `do` as a success.

use agentc_base::{Span, listed};
use agentc_report::trace::{Explained, Reason};
use agentc_rules::{Action, ActionId, Evaluator, Happening, Model, VarId};
use rustc_hash::FxHashMap;

const MOST_RIVALS: usize = 3;

/// The actions of one `act`, as far as they have run.
pub(super) struct Race<'a> {
    model: &'a Model,
    /// The tick in which they were chosen, and its state.
    tick: usize,
    start: &'a [i64],
    /// The latest change of each variable: its new value, and the action that made it.
    changes: FxHashMap<VarId, (i64, ActionId)>,
}

impl<'a> Race<'a> {
    pub fn new(model: &'a Model, tick: usize, start: &'a [i64]) -> Self {
        Self { model, tick, start, changes: FxHashMap::default() }
    }

    pub fn is_entered_by(&self, action: &Action) -> bool {
        self.start[action.performs.index()] != 0
    }

    /// Takes in what an action's effect did.
    pub fn follow(&mut self, action: ActionId, happenings: &[Happening<'_>]) {
        for happening in happenings {
            if let Happening::Wrote { var, value, .. } = *happening
                && self.changes.get(&var).map_or(self.start[var.index()], |it| it.0) != value
            {
                self.changes.insert(var, (value, action));
            }
        }
    }

    /// Tells of an action whose guard is false at its turn. `step` is the `do` of a plan that called for it.
    pub fn loss(&self, id: ActionId, step: Option<Span>) -> Explained {
        let (model, tick, action) = (self.model, self.tick, &self.model[id]);
        let text = format!("{} has no effect, as its guard is false", self.name(id));
        let mut loss = Explained::new(text, action.span);
        if Evaluator::new(&model.exprs, self.start).holds(action.guard) {
            let change = |var: VarId| {
                let &(value, rival) = self.changes.get(&var)?;
                Some(format!("{} set {}", self.name(rival), model[var].with_value(value)))
            };
            let read = model.exprs.variables([action.guard]);
            let changes = listed(read.into_iter().filter_map(change), "and", MOST_RIVALS);
            let text = format!("before its turn, {changes}");
            loss.reasons.push(Reason { text, span: None, causes: Vec::new() });
        }
        loss.reasons.extend(step.map(|span| {
            let text = format!(
                "the plan's step succeeded in tick {tick}, when the guard held, and the plan does not learn of the loss"
            );
            Reason::new(text, span)
        }));
        loss
    }

    fn name(&self, id: ActionId) -> String {
        format!("{}'s {}", self.model[self.model[id].agent].name, self.model[id].name)
    }
}
