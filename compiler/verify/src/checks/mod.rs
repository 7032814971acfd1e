//! Searches for faults, then answers every question of a model.
//!
//! The work is ordered by what a run that is stopped should keep: faults, every verdict, the traces,
//! the count of states, and last the warnings.

mod faults;
mod kept;
mod stages;
mod starts;
mod turns;
mod verdicts;
mod warnings;
mod witnesses;

use std::sync::Mutex;

use agentc_base::{Code, Diagnostic, Span, lock};
use agentc_engine::{CaseSet, Cases, Group, Result};
use agentc_portfolio::{Prepared, Solver};
use agentc_report::store::Share;
use agentc_report::{Answer, Case, CaseAnswer, Update, Value, Verdict};
use agentc_rules::Model;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::Context;
use stages::Stages;
use warnings::Starvation;

pub(crate) use faults::OwnFaults;
pub(crate) use turns::only_pools;
pub use warnings::tick_0_only;
pub(crate) use witnesses::show;

/// What the questions of one model share.
pub(crate) struct Session<'a, 's> {
    pub context: &'a Context<'s>,
    pub model: &'s Model,
    pub cases: &'s Cases<'s>,
    pub solver: Solver<'s>,
    /// The cases with a reachable fault.
    pub faulty: CaseSet,
    pub send: &'a (dyn Fn(Update) + Sync),
    stages: Stages,
    starvation: Starvation,
    /// The code and place of each warning so far.
    warned: Mutex<FxHashSet<(Code, Span)>>,
    /// With a cache, what was last sent for each question.
    last_answers: &'a Mutex<FxHashMap<usize, Answer>>,
}

/// Runs on the current rayon pool. A question that gets no answer was stopped, or the model has an error.
pub fn answer_all(context: &Context<'_>, send: &(dyn Fn(Update) + Sync)) {
    if let Some(finite) = context.model.finite_part() {
        warnings::unsearched_faults(context.model)
            .filter(|_| !finite.questions.is_empty())
            .into_iter()
            .map(Update::Diagnostic)
            .for_each(send);
        return answer_all(&Context { model: &finite, ..*context }, send);
    }
    let model = context.model;
    warnings::from_the_text(model).into_iter().map(Update::Diagnostic).for_each(send);
    let Err(error) = search(context, send) else { return };
    let unknown = || vec![CaseAnswer::of(Vec::new(), Verdict::Unknown(error.to_string()))];
    if model.questions.is_empty() && context.budget.check().is_ok() {
        send(Update::Faults(faults::answer(model, unknown())));
    }
    (0..model.questions.len()).for_each(|position| send(answer(model, position, unknown())));
}

/// An error means that no question could be begun.
fn search(context: &Context<'_>, send: &(dyn Fn(Update) + Sync)) -> Result<()> {
    let (model, stages, last_answers) =
        (context.model, Stages::default(), &Mutex::<FxHashMap<_, _>>::default());
    let send = &|update| {
        if let (Update::Answer(position, answer), Some(_)) = (&update, context.keeping.cache.0) {
            lock(last_answers).insert(*position, answer.clone());
        }
        send(update);
    };
    send(Update::Progress("encoding the model".to_owned()));
    let timer = stages.begin(0, "encoding");
    let prepared = Prepared::new(model, context.options, context.budget)?;
    timer.end();
    let solver = Solver::new(&prepared);
    let cases = solver.cases();
    let (faulty, starvation, warned) = (cases.none(), Starvation::default(), Mutex::default());
    let mut session = Session {
        context,
        model,
        cases,
        solver,
        faulty,
        send,
        stages,
        starvation,
        warned,
        last_answers,
    };

    session.progress("searching for faults");
    session.faulty = faults::search(&session)?;
    session.solver.searched = cases.all().minus(&session.faulty);
    if let Some(error) = starts::find_error(&mut session)? {
        send(Update::Diagnostic(error));
        return Ok(());
    }

    turns::answer_questions(&session);
    if context.options.statistics {
        session.report_statistics();
    }
    if !session.solver.searched.is_empty()
        && !model.is_partial
        && !model.has_policy
        && context.options.share != Share::Rest
    {
        session.progress("looking for what never happens");
        warnings::from_the_runs(&session);
    }
    Ok(())
}

/// A group of cases as a report names it.
pub(crate) fn params(model: &Model, group: &Group) -> Case {
    let named = group.named(model).map(|(param, value)| (&model[param], value));
    named.map(|(param, value)| (param.name.clone(), Value::of(&param.domain, value))).collect()
}

fn answer(model: &Model, position: usize, cases: Vec<CaseAnswer>) -> Update {
    Update::Answer(position, Answer::to(&model.questions[position], cases))
}

impl Session<'_, '_> {
    fn progress(&self, text: impl Into<String>) {
        (self.send)(Update::Progress(text.into()));
    }

    pub(crate) fn answer(&self, position: usize, answer: Answer) {
        (self.send)(Update::Answer(position, answer));
    }

    pub(crate) fn warn(&self, warning: Diagnostic) {
        let place = warning.labels.first().map(|label| (warning.code, label.span));
        lock(&self.warned).extend(place);
        (self.send)(Update::Diagnostic(warning));
    }

    fn has_warned(&self, code: Code, span: Span) -> bool {
        lock(&self.warned).contains(&(code, span))
    }
}
