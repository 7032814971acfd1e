//! Follows each obligation of a behaviour from the tick that creates it to the action that meets it.

use std::collections::VecDeque;

use agentc_report::trace::{Explained, Reason};
use agentc_rules::{ActionId, AgentId, Evaluator, Model, Response};

use super::grounds::{Grounds, Moment};

/// For each response of each behaviour, in order, its unmet obligations from the oldest on.
pub(super) struct Obligations(Vec<VecDeque<Obligation>>);

struct Obligation {
    created: usize,
    /// Empty, or a clause that starts with a comma.
    because: String,
}

#[derive(Default)]
pub(super) struct Review {
    pub prepared: Vec<(AgentId, Explained)>,
    pub met: Vec<(ActionId, Reason)>,
}

impl Obligations {
    pub fn new(model: &Model) -> Self {
        let responses = model.behaviours.iter().flat_map(|behaviour| &behaviour.responses);
        Self(responses.map(|_| VecDeque::new()).collect())
    }

    /// The obligations that a finished tick creates and meets.
    pub fn review(
        &mut self,
        model: &Model,
        state: &[i64],
        tick: usize,
        grounds: Option<&Grounds<'_>>,
    ) -> Review {
        let mut review = Review::default();
        let mut evaluator = Evaluator::new(&model.exprs, state);
        let responses = model.behaviours.iter().flat_map(|behaviour| {
            behaviour.responses.iter().map(move |response| (behaviour, response))
        });
        for ((behaviour, response), open) in responses.zip(&mut self.0) {
            let action = &model[response.action];
            let is_due =
                |obligation: &Obligation| tick - obligation.created >= response.earliest as usize;
            let arises = evaluator.holds(response.arises);
            if arises {
                let clause = grounds.map(|grounds| {
                    let moment = Moment { agent: behaviour.agent, tick, state, locals: &[] };
                    let facts = grounds.of([response.arises], moment);
                    grounds.clause(&facts, tick)
                });
                let because = clause.filter(|clause| !clause.is_empty());
                let because = because.map_or(String::new(), |clause| format!(", because {clause}"));
                open.push_back(Obligation { created: tick, because });
            }
            if state[action.performs.index()] != 0 {
                if let Some(oldest) =
                    open.front().filter(|oldest| is_due(oldest) && grounds.is_some())
                {
                    let (name, because) = (&behaviour.name, &oldest.because);
                    let text = match oldest.created {
                        created if created == tick => format!("called for by {name}{because}"),
                        created => format!("prepared at tick {created} by {name}{because}"),
                    };
                    review.met.push((response.action, Reason::new(text, behaviour.span)));
                }
                open.retain(|obligation| !is_due(obligation));
            }
            // One performance meets all that are due, so the oldest stands for the rest.
            while open.get(1).is_some_and(is_due) {
                open.remove(1);
            }
            if arises && open.back().is_some_and(|newest| newest.created == tick) {
                let text = format!(
                    "{} for {}, by {}",
                    action.name,
                    window(response, tick),
                    behaviour.name
                );
                review.prepared.push((behaviour.agent, Explained::new(text, behaviour.span)));
            }
        }
        review
    }
}

fn window(response: &Response, tick: usize) -> String {
    let first = tick + response.earliest as usize;
    match response.latest.map(|latest| tick + latest as usize) {
        Some(last) if last == first => format!("tick {first}"),
        Some(last) => format!("one of the ticks {first} to {last}"),
        None => format!("tick {first} or later"),
    }
}
