//! Questions of probability and of expected sums.

mod estimate;
mod idle;

use agentc_base::{Budget, Diagnostic, Key, Stop};
use agentc_markov::{
    Choices, Effort, Interval, Mdp, Obstacle, Program, Solver, Start, Sum, Task, Weights,
    sums_within,
};
use agentc_report::{CaseAnswer, Detail, Value, Verdict};
use agentc_rules::{Body, Expr, ExprId, Extreme, Model, Probability, Question, QuestionKind, Sort};
use rayon::prelude::*;

use crate::words::{Warning, Why};
use crate::{Context, policy};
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
    let only_pools = crate::checks::only_pools(context, question);
    let answer = |case: &Vec<i64>| {
        let mut avoidable = None;
        let (verdict, detail) = solve(context, question, terms, *value, case, &mut avoidable)
            .unwrap_or_else(|stop| (Verdict::Unknown(stop.to_string()), None));
        let is_expected = verdict == Verdict::Holds && idle::is_expected(context.model, question);
        let mut answer = CaseAnswer { detail, ..plain_answer(context.model, case, verdict) };
        if matches!(answer.verdict, Verdict::Holds | Verdict::Fails) && !only_pools {
            terms.iter().for_each(|term| {
                policy::add(context, &mut answer, |most| policy::optimal(context, term, case, most))
            });
        }
        (answer, avoidable.filter(|_| !is_expected && !only_pools))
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
    CaseAnswer::of(params.collect(), verdict)
}

pub(crate) fn ignored_fairness(model: &Model, question: &Question) -> Option<Diagnostic> {
    let events = model.events.iter().filter(|event| event.fair).map(|event| event.span);
    let fairness = model.fairness.iter().map(|fairness| fairness.span).chain(events).next()?;
    let warning = match question.body {
        Body::Probability { .. } => Warning::UnfairChoices { question: &question.name, fairness },
        _ => Warning::UnfairOpponent { question: &question.name, fairness },
    };
    Some(warning.at(question.span))
}

/// Works harder until the bounds settle the question. `avoidable` gets a term whose goal can be put off for ever.
fn solve<'q>(
    context: &Context<'_>,
    question: &Question,
    terms: &'q [Probability],
    value: ExprId,
    case: &[i64],
    avoidable: &mut Option<&'q Probability>,
) -> Result<(Verdict, Option<Detail>), Stop> {
    let (model, budget) = (context.model, context.budget);
    let mut runs = Vec::new();
    let is_number = model.exprs.sort(value) != Sort::Bool;
    let (mut detail, mut reason) = (None, Why::Unsettled("it"));
    for effort in Effort::ASCENDING {
        let mut known = Vec::new();
        for term in terms {
            let reaching = match reaching(context, term, case, effort, &mut runs) {
                Ok(Some(reaching)) => reaching,
                Ok(None) | Err(Obstacle::Choice { .. }) => continue,
                Err(Obstacle::Stopped(stop)) => return Err(stop),
                Err(Obstacle::Fault { message, fault, .. }) => {
                    let why = Why::OwnFault(&message, model.sources.place(fault.span));
                    return Ok((Verdict::Faulty(why.to_string()), None));
                }
            };
            if idle::avoids_goal(term, &reaching) {
                avoidable.get_or_insert(term);
            }
            let value = if term.negated { &Interval::whole(1) - &reaching } else { reaching };
            known.push((term.local, value));
        }
        if known.iter().any(|(_, value)| value.is_infinite()) {
            reason = Why::Infinite;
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
            [(_, only)] if terms.len() == 1 => Some(only.clone()),
            _ => None,
        };
        detail = shown.filter(|_| is_defined).and_then(|shown| {
            let (lower, upper) = shown.ends();
            let number = shown.is_within(PRECISION).then(|| Detail::Probability {
                value: shown.estimate(),
                lower,
                upper,
            });
            number.or(shown.is_infinite().then_some(Detail::Infinite))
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
    Ok((reason.unknown(), detail))
}

/// The term's value before any negation. `built` has the MDPs that this case has needed so far.
fn reaching<'q>(
    context: &Context<'_>,
    term: &'q Probability,
    case: &[i64],
    effort: Effort,
    built: &mut Vec<Runs<'q>>,
) -> Result<Option<Interval>, Obstacle> {
    let Context { model, budget, keeping, .. } = *context;
    if term.reward.is_some() && term.within == Some(0) {
        return Ok(Some(Interval::whole(0)));
    }
    let entry = keeping.pool.entry(|| {
        Some(Key::of((
            "value",
            Program::fingerprint(&task(model, case, term)),
            term.within,
            seeks_goal(term),
            effort,
        )))
    });
    if let Some(kept) = entry.get() {
        return Ok(Some(kept));
    }
    let at = built.iter().position(|runs| runs.serves(term)).unwrap_or(built.len());
    if at == built.len() {
        built.push(Runs::new(model, case, term, budget)?);
    }
    let found = built[at].reaching(term, effort, budget)?;
    budget.check()?;
    Ok(found.inspect(|value| entry.put(value)))
}

fn reads_a_term(model: &Model, expr: ExprId) -> bool {
    model.exprs.contains(expr, |part| matches!(part, Expr::Local(_)))
}

/// Whether the term's choices make its goal as likely as they can.
pub(crate) fn seeks_goal(term: &Probability) -> bool {
    (term.extreme == Extreme::Max) != term.negated
}

pub(crate) fn task<'a>(model: &'a Model, case: &'a [i64], term: &'a Probability) -> Task<'a> {
    let Probability { stay, goal, ref reward, .. } = *term;
    Task { model, case, stay, goal, reward: reward.as_ref(), choices: Choices::All, keep: &[] }
}

/// The term's value before any negation, if it can be bounded.
pub(crate) fn value(
    model: &Model,
    case: &[i64],
    term: &Probability,
    budget: &Budget,
) -> Option<Interval> {
    Runs::new(model, case, term, budget).ok()?.reaching(term, Effort::Usual, budget).ok()?
}

/// The MDP of the terms that ask about the same runs.
struct Runs<'a> {
    term: &'a Probability,
    mdp: Mdp,
    weights: Weights,
    /// For a term with a bound, the last tick that is run, unless nothing can be earned.
    last: Option<u32>,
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
        // What `act` settles of a tick's reward is earned as the tick before it ends.
        let last = term.within.and_then(|last| {
            last.checked_sub(u32::from(term.reward.is_some() && !program.earns_late))
        });
        let (mdp, weights) = Mdp::build(&program, Start::Initial, last.or(term.within), budget)?;
        Ok(Self { term, mdp, weights, last, solvers: [None, None] })
    }

    fn serves(&self, term: &Probability) -> bool {
        self.term.within == term.within && self.term.conditions().eq(term.conditions())
    }

    /// The expected sum, or the probability of the term's goal before any negation.
    fn reaching(
        &mut self,
        term: &Probability,
        effort: Effort,
        budget: &Budget,
    ) -> Result<Option<Interval>, Stop> {
        let is_greatest = seeks_goal(term);
        let extreme = if is_greatest { Extreme::Max } else { Extreme::Min };
        let Self { mdp, weights, solvers, .. } = self;
        let sums = match (self.last, &mut solvers[usize::from(is_greatest)]) {
            (Some(last), _) => sums_within(mdp, weights, extreme, last, effort, budget)?,
            (None, _) if term.within.is_some() => Vec::new(),
            (None, Some(solver)) => solver.sums(weights, mdp.roots(), effort, budget)?,
            (None, empty) => {
                let solver = empty.insert(Solver::new(mdp, extreme, budget)?);
                solver.sums(weights, mdp.roots(), effort, budget)?
            }
        };
        let (mut best, mut has_infinite) = (None::<Interval>, false);
        for sum in sums {
            match (sum, best.take()) {
                (Sum::Infinite, _) if is_greatest => return Ok(Some(Interval::infinite())),
                (Sum::Infinite, kept) => (best, has_infinite) = (kept, true),
                (Sum::Unknown, _) => return Ok(None),
                (Sum::Between(own), None) => best = Some(own),
                (Sum::Between(own), Some(other)) => {
                    best = Some(if is_greatest { own.greatest(&other) } else { own.least(&other) })
                }
            }
        }
        Ok(Some(best.unwrap_or_else(|| {
            if has_infinite { Interval::infinite() } else { Interval::whole(0) }
        })))
    }
}
