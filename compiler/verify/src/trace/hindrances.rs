//! What an agent's plans do not do: the steps that wait, and the requests that are ignored.

use agentc_base::Span;
use agentc_report::trace::Explained;
use agentc_rules::{Agenda, Model, NoteId, Request, VarId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::grounds::{Fact, Grounds, Moment};

/// Follows one agent through a run.
pub(super) struct Hindrances<'m> {
    model: &'m Model,
    agenda: &'m Agenda,
    /// For each wait that is holding the plan up, the facts with which it was last told.
    told: Vec<Option<Vec<Fact<'m>>>>,
    requests: FxHashMap<VarId, Vec<&'m Request>>,
}

impl<'m> Hindrances<'m> {
    pub fn new(model: &'m Model, agenda: &'m Agenda) -> Self {
        let mut requests = FxHashMap::<_, Vec<_>>::default();
        for request in &agenda.requests {
            requests.entry(request.bit).or_default().push(request);
        }
        Self { model, agenda, told: vec![None; agenda.waits.len()], requests }
    }

    /// The waits that begin at this `Choose`, each with the facts behind it. One that lasts is told
    /// again only if something else comes to be the cause.
    pub fn waits(
        &mut self,
        choice: Span,
        moment: Moment<'_>,
        grounds: Option<&Grounds<'m>>,
    ) -> Vec<(Explained, Vec<Fact<'m>>)> {
        let mut news = Vec::new();
        if choice != self.agenda.choice {
            return news;
        }
        let mut evaluator = moment.evaluator(self.model);
        for (wait, told) in self.agenda.waits.iter().zip(&mut self.told) {
            let reached = wait.places.iter().any(|&place| evaluator.holds(place));
            if !reached || evaluator.holds(wait.condition) == wait.ends_when {
                *told = None;
                continue;
            }
            let facts = grounds.map(|grounds| grounds.of([wait.condition], moment));
            let facts = facts.unwrap_or_default();
            let is_among = |old: &[Fact<'m>], new| old.iter().any(|fact| fact.shares_topic(new));
            if told.as_ref().is_some_and(|old| facts.iter().all(|new| is_among(old, new))) {
                continue;
            }
            let still = if told.replace(facts.clone()).is_some() { "still " } else { "" };
            let text = format!("{} {still}{}", self.model[moment.agent].name, wait.text);
            news.push((Explained::new(text, wait.span), facts));
        }
        news
    }

    /// The requests that were made and not received, if the variable that is about to be written is their bit.
    pub fn ignored(
        &self,
        var: VarId,
        moment: Moment<'_>,
        noted: &FxHashSet<NoteId>,
    ) -> Vec<Explained> {
        let (agent, mut evaluator) = (&self.model[moment.agent].name, moment.evaluator(self.model));
        let requests = self.requests.get(&var).into_iter().flatten();
        requests
            .filter(|request| !noted.contains(&request.received) && evaluator.holds(request.made))
            .map(|Request { goal, span, .. }| {
                let text = format!("{agent} ignores the request {goal}, as that goal is under way");
                Explained::new(text, *span)
            })
            .collect()
    }
}
