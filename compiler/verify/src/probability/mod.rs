//! Questions of probability.

mod estimate;
mod idle;

use agentc_base::{Budget, Code, Diagnostic, Stop};
use agentc_markov::{
    Choices, Effort, Interval, Mdp, Obstacle, Program, Solver, Start, Task, Weights, within,
};
use agentc_report::{CaseAnswer, Detail, Value, Verdict};
use agentc_rules::{Body, Expr, ExprId, Extreme, Model, Probability, Question, QuestionKind, Sort};
use rayon::prelude::*;

use crate::Context;
use estimate::Estimator;

/// No number is reported unless its bounds are this close.
pub(crate) const PRECISION: f64 = 1e-6;

/// In how many cases a probability of 0 is solved again, to learn whether idle events are its cause.
const MOST_IDLE_CASES: usize = 4;

/// One answer for each of these cases, in order. A case gives every param's value and has no reachable fault.
pub fn answer(
    context: &Context<'_>,
    question: &Question,
    cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    let Body::Probability { terms, value } = &question.body else { return Default::default() };
    let answer = |case: &Vec<i64>| {
        let mut avoidable = None;
        let (verdict, detail) = solve(context, question, terms, *value, case, &mut avoidable)
            .unwrap_or_else(|stop| (Verdict::Unknown(stop.to_string()), None));
        let is_expected = verdict == Verdict::Holds && idle::is_expected(context.model, question);
        let answer = CaseAnswer { detail, ..plain_answer(context.model, case, verdict) };
        (answer, avoidable.filter(|_| !is_expected))
    };
    let (answers, avoidable): (Vec<_>, Vec<_>) = cases.par_iter().map(answer).unzip();
    let suspects = avoidable.into_iter().zip(cases).filter_map(|(term, case)| Some((term?, case)));
    let idle = suspects
        .take(MOST_IDLE_CASES)
        .find_map(|(term, case)| idle::warning(context, question, term, case));
    (answers, ignored_fairness(context.model, question).into_iter().chain(idle).collect())
}

pub(crate) fn plain_answer(model: &Model, case: &[i64], verdict: Verdict) -> CaseAnswer {
    let named = model.variables.iter().zip(case);
    let params = named.map(|(param, &value)| (param.name.clone(), Value::of(&param.domain, value)));
    CaseAnswer { params: params.collect(), verdict, remarks: Vec::new(), trace: None, detail: None }
}

fn ignored_fairness(model: &Model, question: &Question) -> Option<Diagnostic> {
    let events = model.events.iter().filter(|event| event.fair).map(|event| event.span);
    let first = model.fairness.iter().map(|fairness| fairness.span).chain(events).next()?;
    let warning =
        Diagnostic::new(Code::FairnessIgnored, format!("`{}` ignores fairness", question.name))
            .label(question.span, "its probabilities range over unfair choices too")
            .label(first, "this does not narrow them")
            .help("to make something happen sooner or later, give it a chance with `random`");
    Some(warning)
}

/// Works harder until the bounds settle the question. `avoidable` gets a term whose goal has the least probability 0.
fn solve<'q>(
    context: &Context<'_>,
    question: &Question,
    terms: &'q [Probability],
    value: ExprId,
    case: &[i64],
    avoidable: &mut Option<&'q Probability>,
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
                let reaching = runs.reaching(term, effort, budget)?;
                if !seeks_goal(term) && reaching.ends().1 == 0.0 {
                    avoidable.get_or_insert(term);
                }
                let value = if term.negated { &Interval::whole(1) - &reaching } else { reaching };
                known.push((term.local, value));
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
            _ if is_number => estimator.bounds(value),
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
            let verdict = if holds != (question.kind == QuestionKind::Refute) {
                Verdict::Holds
            } else {
                Verdict::Fails
            };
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

/// Whether the term's choices make its goal as likely as they can.
fn seeks_goal(term: &Probability) -> bool {
    (term.extreme == Extreme::Max) != term.negated
}

pub(crate) fn task<'a>(model: &'a Model, case: &'a [i64], term: &Probability) -> Task<'a> {
    Task { model, case, stay: term.stay, goal: term.goal, choices: Choices::All, keep: &[] }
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
        let program = Program::new(&task(model, case, term));
        let (mdp, weights) = Mdp::build(&program, Start::Initial, term.within, budget)?;
        Ok(Self { term, mdp, weights, solvers: [None, None] })
    }

    fn serves(&self, term: &Probability) -> bool {
        (self.term.stay, self.term.goal, self.term.within) == (term.stay, term.goal, term.within)
    }

    /// The probability of the term's goal, before any negation.
    fn reaching(
        &mut self,
        term: &Probability,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Interval, Stop> {
        let is_greatest = seeks_goal(term);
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
        Ok(values.into_iter().reduce(best).unwrap_or_else(|| Interval::whole(0)))
    }
}
