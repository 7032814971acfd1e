//! Policies: finding them, writing them as tables, and choosing by a table.

pub(crate) mod actions;
mod given;
pub(crate) mod graph;
mod lookup;
pub(crate) mod sites;
mod table;

use agentc_markov::{Interval, optimal_choices};
use agentc_report::{CaseAnswer, Policies, Policy};
use agentc_rules::{Domain, Expr, ExprId, Extreme, Model, Probability, Role};
pub use given::Given;
pub(crate) use given::narrowed;
use graph::{Graph, Plan};
pub(crate) use table::tabulate;

use crate::{Context, probability};

/// The most vertices of a graph from which a policy is taken.
const MOST_IF_QUICK: usize = 5_000;
pub(crate) const MOST_VERTICES: usize = 2_000_000;
/// Each policy takes a copy of the model, questions and all.
const MOST_QUESTIONS_IF_QUICK: usize = 256;

/// Adds the policy to the answer if one is wanted, or else the reason why there is none.
pub(crate) fn add(
    context: &Context<'_>,
    answer: &mut CaseAnswer,
    find: impl FnOnce(usize) -> Result<Policy, String>,
) {
    match context.options.policies {
        Policies::IfQuick if context.model.questions.len() > MOST_QUESTIONS_IF_QUICK => {}
        Policies::Unwanted => {}
        Policies::IfQuick => answer.policies.extend(find(MOST_IF_QUICK)),
        Policies::Wanted => match find(MOST_VERTICES) {
            Ok(policy) => answer.policies.push(policy),
            Err(why) => answer.remarks.push(format!("no policy: {why}")),
        },
    }
}

/// It is fed back before it is given out.
pub(crate) fn optimal(
    context: &Context<'_>,
    term: &Probability,
    case: &[i64],
    most: usize,
) -> Result<Policy, String> {
    let (mut model, budget) = (context.model.clone(), context.budget);
    let (mut stay, mut goal) = (term.stay, term.goal);
    if let Some(last) = term.within {
        let (clock, exprs) = (clock(&mut model, last), &mut model.exprs);
        let is_last = exprs.equals(clock, last.into());
        (stay, goal) =
            if term.reward.is_some() { (stay, is_last) } else { (exprs.not(is_last), goal) };
    }
    let plan =
        Plan { stay, goal, reward: term.reward.as_ref().map(|it| it.value), coalition: None, most };
    let graph = Graph::new(model, case, plan, budget).map_err(|why| why.to_string())?;
    let extreme = if probability::seeks_goal(term) { Extreme::Max } else { Extreme::Min };
    let choices = optimal_choices(&graph.vertices, extreme, term.reward.is_some(), budget)
        .map_err(|stop| stop.to_string())?;
    let policy = tabulate(&graph, case, &|vertex| choices[vertex as usize]);

    let opposite = Probability {
        extreme: if term.extreme == Extreme::Max { Extreme::Min } else { Extreme::Max },
        ..term.clone()
    };
    let worst =
        probability::value(&given::narrowed(context.model, &policy)?, case, &opposite, budget);
    let agree = |(a, b): (Interval, Interval)| {
        a.is_infinite() && b.is_infinite() || a.hull(&b).is_within(2.0 * probability::PRECISION)
    };
    let is_attained =
        worst.zip(probability::value(context.model, case, term, budget)).is_some_and(agree);
    if is_attained {
        Ok(policy)
    } else {
        Err("the table that was found could not be shown to attain the value".to_owned())
    }
}

pub(crate) const CLOCK: &str = "at tick";

/// Adds a latch that counts the ticks up to this one.
pub(crate) fn clock(model: &mut Model, last: u32) -> ExprId {
    let (var, now) = model.add_variable(
        CLOCK.to_owned(),
        Domain::Range { min: 0, max: last.into() },
        Role::Memory,
        Default::default(),
    );
    let (next, last) = (model.exprs.plus(now, 1), model.exprs.int(last.into()));
    model.variables[var.index()].next = Some(model.exprs.binary(Expr::Min, next, last));
    now
}
