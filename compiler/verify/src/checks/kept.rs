//! Whole answers in the cache. Probabilities and intentions keep their pieces instead.
//!
//! A bare verdict is kept under the question's cone of influence. A trace shows every variable, so
//! an answer that has one is kept under the question's [wording](crate::wording).

use agentc_base::{Key, lock};
use agentc_engine::Query;
use agentc_report::store::Entry;
use agentc_report::{Answer, CaseAnswer, Verdict};
use agentc_rules::{Body, Question};
use serde_json::Value;

use super::Session;
use crate::probability::ignored_fairness;

pub(super) fn recall(session: &Session<'_, '_>, position: usize) -> Option<Answer> {
    let question = fit_to_keep(session, position)?;
    let locate = |value: &mut Value| session.context.keeping.wording?.locate(question, value);
    let worded = || by_wording(session, question).mended_answer(&locate);
    let answer = by_cone(session, question).answer().or_else(worded)?;
    Some(Answer { name: question.name.clone(), span: question.span, ..answer })
}

/// Keeps the answer that was last sent.
pub(super) fn keep(session: &Session<'_, '_>, position: usize) -> Option<()> {
    let (answer, question) =
        (lock(session.last_answers).remove(&position)?, fit_to_keep(session, position)?);
    let mut verdicts = answer.cases.iter().map(|case| &case.verdict);
    let is_settled = verdicts.all(|it| matches!(it, Verdict::Holds | Verdict::Fails))
        && session.context.budget.check().is_ok();
    if !is_settled || session.starvation.suspects(position) {
        return None;
    }
    let is_bare = |case: &CaseAnswer| case.trace.is_none() && case.remarks.is_empty();
    let entry = Some(by_cone(session, question))
        .filter(|it| it.has_a_place() && answer.cases.iter().all(is_bare));
    if let Some(entry) = entry {
        entry.put(&answer);
    } else {
        let mut value = serde_json::to_value(answer).ok()?;
        session.context.keeping.wording?.anchor(question, &mut value)?;
        by_wording(session, question).put(&value);
    }
    Some(())
}

/// The question, unless answering it gives more than an answer, or reads a file.
fn fit_to_keep<'s>(session: &Session<'_, 's>, position: usize) -> Option<&'s Question> {
    let (question, context) = (&session.model.questions[position], session.context);
    let is_quiet = || ignored_fairness(session.model, question).is_none();
    let is_fit = context.keeping.cache.0.is_some()
        && match &question.body {
            Body::Branching(formula) | Body::Linear(formula) => {
                !formula.has_strategies() || is_quiet()
            }
            Body::KnowsHow(_) => is_quiet(),
            Body::Judgement(judgement) => judgement.own_runs.is_none(),
            Body::Experiment(_) => true,
            Body::Sentence(_) | Body::Probability { .. } | Body::Intention(_) => false,
        };
    (is_fit
        && session.faulty.is_empty()
        && question.beyond.is_none()
        && !context.options.certificates)
        .then_some(question)
}

fn by_cone<'s>(session: &Session<'_, 's>, question: &'s Question) -> Entry<'s> {
    let options = session.context.options;
    session.context.keeping.cache.entry(|| {
        let cone =
            session.solver.fingerprint(Query::for_question(session.model, question)?, question)?;
        Some(Key::of(("verdicts", cone, options.engine.name(), options.no_traces)))
    })
}

fn by_wording<'s>(session: &Session<'_, 's>, question: &Question) -> Entry<'s> {
    let (keeping, options) = (session.context.keeping, session.context.options);
    keeping.cache.entry(|| {
        Some(Key::of((
            "answer",
            keeping.wording?.key(question)?,
            options.engine.name(),
            options.no_traces,
            options.policies as u8,
        )))
    })
}
