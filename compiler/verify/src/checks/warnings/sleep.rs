//! Questions of knowledge whose verdict comes from an interleaved agent's sleep.

use agentc_engine::{Query, Result};
use agentc_rules::{AgentId, ExprId, Exprs, Model, Question};
use num_bigint::BigUint;

use super::search::Searcher;
use crate::checks::Session;
use crate::words::Warning;

/// Warns where the verdict would be another if the agents perceived in their sleep.
pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let model = session.model;
    let asked = model.questions.iter().enumerate();
    let asked: Vec<_> = asked.filter_map(|(at, it)| Some((at, sleeper(model, it)?))).collect();
    if asked.is_empty() || !session.faulty.is_empty() {
        return Ok(());
    }
    let mut as_written = Searcher::of(session);
    Searcher::over(&watchful(model), session, |mut watchful, _| {
        for &(position, agent) in &asked {
            let Some(asleep) = cases_met(&mut as_written, position)? else { continue };
            if cases_met(&mut watchful, position)?.is_some_and(|watchful| watchful != asleep) {
                let Question { name: question, span, .. } = &model.questions[position];
                session.warn(Warning::Asleep { question, agent: &model[agent] }.at(*span));
            }
        }
        Ok(())
    })
}

/// The first interleaved agent with percepts whose knowledge the question asks about.
fn sleeper(model: &Model, question: &Question) -> Option<AgentId> {
    let sleeps = |&it: &AgentId| model[it].awake.is_some() && !model[it].percepts.is_empty();
    question.formula()?.knowers().find(sleeps)
}

/// The model in which each agent can also tell apart what it would perceive if it were awake.
fn watchful(model: &Model) -> Model {
    let mut watchful = model.clone();
    for agent in &mut watchful.agents {
        let Some(awake) = agent.awake else { continue };
        for part in agent.view.clone() {
            let open_eyed = |_: &mut Exprs, var| (var == awake).then_some(ExprId::TRUE);
            agent.view.push(watchful.exprs.replace_variables(part, open_eyed));
        }
    }
    watchful
}

fn cases_met(searcher: &mut Searcher<'_, '_>, position: usize) -> Result<Option<BigUint>> {
    let (model, cases) = (searcher.solver.problem().model, searcher.solver.cases());
    let Some(query) = Query::for_question(model, &model.questions[position]) else {
        return Ok(None);
    };
    Ok(searcher.solve(query)?.map(|found| cases.count(found.met())))
}
