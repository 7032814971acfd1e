//! Questions of knowledge whose verdict comes from an interleaved agent's sleep.

use agentc_base::{Code, Diagnostic};
use agentc_engine::{Query, Result};
use agentc_rules::{AgentId, Body, Expr, ExprId, Formula, Model, Question};
use num_bigint::BigUint;

use super::search::Searcher;
use crate::checks::Session;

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
                session.warn(warning(model, &model.questions[position], agent));
            }
        }
        Ok(())
    })
}

/// The first interleaved agent with percepts whose knowledge the question asks about.
fn sleeper(model: &Model, question: &Question) -> Option<AgentId> {
    let (Body::Branching(formula) | Body::Linear(formula)) = &question.body else { return None };
    let sleeps =
        |&&agent: &&AgentId| model[agent].awake.is_some() && !model[agent].percepts.is_empty();
    let mut waiting = vec![formula];
    while let Some(formula) = waiting.pop() {
        if let Formula::Distributed(agents, _) | Formula::Common(agents, _) = formula
            && let Some(&agent) = agents.iter().find(sleeps)
        {
            return Some(agent);
        }
        waiting.extend(formula.operands().into_iter().rev());
    }
    None
}

/// The model in which each agent can also tell apart what it would perceive if it were awake.
fn watchful(model: &Model) -> Model {
    let mut watchful = model.clone();
    for agent in &mut watchful.agents {
        let Some(awake) = agent.awake else { continue };
        for part in agent.view.clone() {
            agent.view.push(watchful.exprs.substitute(part, |exprs, leaf| {
                if exprs[leaf] == Expr::Var(awake) { ExprId::TRUE } else { leaf }
            }));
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

fn warning(model: &Model, question: &Question, agent: AgentId) -> Diagnostic {
    let name = &model[agent].name;
    let message =
        format!("the verdict of `{}` comes from what `{name}` misses in its sleep", question.name);
    Diagnostic::new(Code::SleepingKnowledge, message)
        .label(question.span, "this asks what it knows, asleep or awake")
        .label(model[agent].span, "an `interleaved` agent perceives nothing while asleep")
        .help(format!("ask about waking ticks only, with `{name}.awake`, or let it keep what it sees in a `var`"))
}
