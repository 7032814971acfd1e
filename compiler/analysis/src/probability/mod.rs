//! Questions of probability.

mod estimate;

use agentc_markov::{Choices, Effort, Interval, Mdp, Obstacle, Program, Solver, Start, Task};
use agentc_markov::{Weights, within};
use agentc_rules::{
    Body, Budget, Expr, ExprId, Extreme, Model, Probability, Question, QuestionKind, Sort, Stop,
};
use agentc_syntax::Diagnostic;
use rayon::prelude::*;

use crate::Context;
use crate::report::{CaseAnswer, Detail, Value, Verdict};
use estimate::Estimator;

/// No number is reported unless its bounds are this close.
pub(crate) const PRECISION: f64 = 1e-6;

/// One answer for each of these cases, in order. A case gives every param's value and has no reachable fault.
pub fn answer(
    context: &Context<'_>,
    question: &Question,
    cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    let Body::Probability { terms, value } = &question.body else { return Default::default() };
    let answer = |case: &Vec<i64>| {
        let (verdict, detail) = solve(context, question, terms, *value, case)
            .unwrap_or_else(|stop| (Verdict::Unknown(stop.to_string()), None));
        CaseAnswer { detail, ..plain_answer(context.model, case, verdict) }
    };
    let warning = ignored_fairness(context.model, question);
    (cases.par_iter().map(answer).collect(), warning.into_iter().collect())
}

pub(crate) fn plain_answer(model: &Model, case: &[i64], verdict: Verdict) -> CaseAnswer {
    let named = model.variables.iter().zip(case);
    let params = named.map(|(param, &value)| (param.name.clone(), Value::of(&param.domain, value)));
    CaseAnswer { params: params.collect(), verdict, remarks: Vec::new(), trace: None, detail: None }
}

fn ignored_fairness(model: &Model, question: &Question) -> Option<Diagnostic> {
    let events = model.events.iter().filter(|event| event.fair).map(|event| event.span);
    let first = model.fairness.iter().map(|fairness| fairness.span).chain(events).next()?;
    let warning = Diagnostic::warning("W500", format!("`{}` ignores fairness", question.name))
        .label(question.span, "its probabilities range over unfair choices too")
        .label(first, "this does not narrow them")
        .help("to make something happen sooner or later, give it a chance with `random`");
    Some(warning)
}

/// Works harder until the bounds settle the question.
fn solve(
    context: &Context<'_>,
    question: &Question,
    terms: &[Probability],
    value: ExprId,
    case: &[i64],
) -> Result<(Verdict, Option<Detail>), Stop> {
    let (model, budget) = (context.model, context.budget);
    let mut runs: Vec<Runs<'_>> = Vec::new();
    for term in terms {
        if !runs.iter().any(|runs| runs.serves(term)) {
            match Runs::new(model, case, term, budget) {
                Ok(built) => runs.push(built),
                Err(Obstacle::Stopped(stop)) => return Err(stop),
                Err(Obstacle::Fault { message, .. }) => {
                    return Ok((Verdict::Faulty(message), None));
                }
                Err(Obstacle::Choice { .. }) => {}
            }
        }
    }
    let is_number = model.exprs.sort(value) != Sort::Bool;
    let mut detail = None;
    for effort in Effort::ASCENDING {
        let mut known = Vec::new();
        for term in terms {
            for runs in runs.iter_mut().filter(|runs| runs.serves(term)) {
                known.push((term.local, runs.probability(term, effort, budget)?));
            }
        }
        let mut estimator = Estimator::new(&model.exprs, case, &known);
        let mut is_defined = true;
        for check in question.checks.iter().filter(|check| reads_a_term(model, check.holds)) {
            match estimator.truth(check.holds) {
                Some(false) if is_defined => {
                    return Ok((Verdict::Faulty(estimator.describe(&check.fault)), None));
                }
                holds => is_defined &= holds == Some(true),
            }
        }
        let shown = match &known[..] {
            _ if is_number => estimator.value(value),
            [(_, only)] => Some(only.clone()),
            _ => None,
        };
        detail = shown.filter(|shown| is_defined && shown.width() <= PRECISION).map(|shown| {
            let (lower, upper) = shown.ends();
            Detail::Probability { value: shown.estimate(), lower, upper }
        });
        let holds = if is_number { detail.as_ref().map(|_| true) } else { estimator.truth(value) };
        if let Some(holds) = holds.filter(|_| is_defined) {
            // A query that compares has its truth as its answer, which a number would hide.
            let shows = is_number || question.kind != QuestionKind::Query;
            let verdict = if holds { Verdict::Holds } else { Verdict::Fails };
            return Ok((verdict, detail.filter(|_| shows)));
        }
    }
    budget.check()?;
    let reason = "the bounds do not settle it, and the exact fractions are too long";
    Ok((Verdict::Unknown(reason.to_owned()), detail))
}

fn reads_a_term(model: &Model, expr: ExprId) -> bool {
    model.exprs.closure([expr]).into_iter().any(|id| matches!(model.exprs[id], Expr::Local(_)))
}

/// The MDP of the terms that ask about the same runs.
struct Runs<'a> {
    term: &'a Probability,
    mdp: Mdp,
    weights: Weights,
    solvers: [Option<Solver>; 2],
}

impl<'a> Runs<'a> {
    fn new(
        model: &Model,
        case: &[i64],
        term: &'a Probability,
        budget: &Budget,
    ) -> Result<Self, Obstacle> {
        let (stay, goal) = (term.stay, term.goal);
        let task = Task { model, case, stay, goal, choices: Choices::All, keep: &[] };
        let (mdp, weights) = Mdp::build(&Program::new(&task), Start::Initial, term.within, budget)?;
        Ok(Self { term, mdp, weights, solvers: [None, None] })
    }

    fn serves(&self, term: &Probability) -> bool {
        (self.term.stay, self.term.goal, self.term.within) == (term.stay, term.goal, term.within)
    }

    fn probability(
        &mut self,
        term: &Probability,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Interval, Stop> {
        let is_greatest = (term.extreme == Extreme::Max) != term.negated;
        let extreme = if is_greatest { Extreme::Max } else { Extreme::Min };
        let Self { mdp, weights, solvers, .. } = self;
        let values = match (term.within, &mut solvers[usize::from(is_greatest)]) {
            (Some(last), _) => within(mdp, weights, extreme, last, effort, budget)?,
            (None, Some(solver)) => solver.values(weights, mdp.roots(), effort, budget)?,
            (None, empty) => {
                let solver = empty.insert(Solver::new(mdp, extreme, budget)?);
                solver.values(weights, mdp.roots(), effort, budget)?
            }
        };
        let best = |a: Interval, b| if is_greatest { a.greatest(&b) } else { a.least(&b) };
        let value = values.into_iter().reduce(best).unwrap_or_else(|| Interval::whole(0));
        Ok(if term.negated { &Interval::whole(1) - &value } else { value })
    }
}
