//! Reachable states from which no fair run goes on. Questions speak only of fair runs, so they overlook these.

use agentc_base::{Code, Diagnostic, listed};
use agentc_engine::Result;
use agentc_engine::{Query, Witness};
use agentc_report::trace::{Tick, Trace};
use agentc_rules::{Body, Model};

use super::search::Searcher;
use crate::checks::starts::{declared_fairness, labelled, values};
use crate::checks::{Session, for_case, show};

/// Of the way to the state, only the last steps are told.
const MOST_STEPS: usize = 8;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let model = session.model;
    let reads_fairness =
        |body: &Body| matches!(body, Body::Branching(_) | Body::Linear(_) | Body::Judgement(_));
    if session.solver.is_fair_everywhere
        || !model.questions.iter().any(|question| reads_fairness(&question.body))
    {
        return Ok(());
    }
    let mut searcher = Searcher::of(session);
    let found = searcher.solve(Query::for_a_tick(model, Query::trapped))?;
    if let Some(found) = found.filter(|found| !found.met().is_empty()) {
        session.warn(warning(model, searcher.first_run(&found)));
    }
    Ok(())
}

fn warning(model: &Model, run: Option<Witness>) -> Diagnostic {
    let case = run.as_ref().map(|run| for_case(model, &run.case));
    let message = format!("a reachable state has no fair continuation{}", case.unwrap_or_default());
    let warning = Diagnostic::new(Code::UnfairTrap, message);
    let mut warning =
        labelled(warning, declared_fairness(model), "no run from there keeps to this");
    if let Some(run) = run {
        let state = values(model, &run.last_state).map(|values| format!("in that state {values}"));
        warning.help.extend(show(model, Ok(run)).ok().map(|trace| way(&trace)));
        warning.help.extend(state);
    }
    warning.help("questions overlook that state, so `AG` holds even of what is false there: weaken `fairness`, or give the model a way on")
}

/// `it is reached at tick 2, by event warm at tick 1 and event blow at tick 2`
fn way(trace: &Trace) -> String {
    let ticks = trace.ticks.iter().enumerate();
    let steps = ticks.flat_map(|(number, tick)| {
        causes(trace, tick).map(move |cause| format!("{cause} at tick {number}"))
    });
    let steps: Vec<String> = steps.collect();
    let last = &steps[steps.len().saturating_sub(MOST_STEPS)..];
    let by = match steps.len() - last.len() {
        _ if last.is_empty() => String::new(),
        0 => format!(", by {}", listed(last, "and", MOST_STEPS)),
        more => format!(", by {more} earlier steps, {}", listed(last, "and", MOST_STEPS)),
    };
    format!("it is reached at tick {}{by}", trace.ticks.len() - 1)
}

fn causes<'t>(trace: &'t Trace, tick: &'t Tick) -> impl Iterator<Item = String> + 't {
    let actions = tick.agents.iter().flat_map(|activity| {
        let agent = &trace.agents[activity.agent];
        activity.actions.iter().map(move |action| format!("{agent} doing {}", action.text))
    });
    tick.event.iter().map(|event| format!("event {}", event.text)).chain(actions)
}
