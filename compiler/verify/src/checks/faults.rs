//! The search for faults in the model, and in the formulas of a question.

use agentc_base::Span;
use agentc_engine::{CaseSet, Group, Node, Query, Result, Witness};
use agentc_portfolio::Solution;
use agentc_report::trace::Line;
use agentc_report::{Answer, CaseAnswer, Update, Verdict};
use agentc_rules::{Check, Evaluator, Expr, Model, Question, Statement};

use super::witnesses::{MOST_TRACES, show};
use super::{Session, params};
use crate::words::Why;

/// The cases with a reachable fault. If there are any, they are reported.
pub(super) fn search(session: &Session<'_, '_>) -> Result<CaseSet> {
    let (model, cases) = (session.model, session.cases);
    if first_check(model).is_none() {
        return Ok(cases.none());
    }
    let timer = session.stages.begin(0, "faults");
    let first = session.solver.solve(Query::with_goal(model, |it| it.add(Node::FaultsAtStart)))?;
    let later = || session.solver.solve(Query::for_a_tick(model, |it| it.add(Node::Faulting)));
    let later = (*first.met() != cases.all()).then(later).transpose()?;
    let faulty = later.iter().fold(first.met().clone(), |all, later| all.or(later.met()));
    let last = later.as_ref().unwrap_or(&first);
    timer.end_with(Some(last));
    if faulty.is_empty() {
        return Ok(faulty);
    }

    let listing = cases.list(&[cases.all().minus(&faulty), faulty.clone()])?;
    let verdict = |class| if class == 0 { Verdict::Holds } else { Verdict::Fails };
    let report = |groups: &[CaseAnswer]| {
        let unlisted = listing.counts(verdict);
        (session.send)(Update::Faults(Answer {
            unlisted,
            engine: Some(last.engine),
            ..answer(model, groups.into())
        }));
    };
    let groups = &listing.groups;
    let mut answers: Vec<_> = groups
        .iter()
        .map(|(group, class)| CaseAnswer::of(params(model, group), verdict(*class)))
        .collect();
    report(&answers);
    let failing = groups.iter().zip(&mut answers).filter(|((_, class), _)| *class == 1);
    for (number, ((group, _), answer)) in failing.enumerate() {
        if number >= MOST_TRACES {
            answer.remarks.push(Why::TooManyTraces.to_string());
            continue;
        }
        let case = cases.first_of(group);
        let is_at_start = cases.members(&Group::of_case(model, &case)).intersects(first.met());
        let witness = witness(later.as_ref().filter(|_| !is_at_start).unwrap_or(&first), &case);
        // Even without traces, only the run can tell what the fault is.
        match show(model, witness) {
            Ok(trace) => {
                let fault = trace.ticks.last().and_then(|tick| tick.fault.as_ref());
                let placed = |it: &Line| format!("{} ({})", it.text, model.sources.place(it.span));
                answer.remarks.extend(fault.map(placed));
                answer.trace = Some(trace).filter(|_| !session.context.options.no_traces);
            }
            Err(why) => answer.remarks.push(why),
        }
    }
    report(&answers);
    Ok(faulty)
}

/// It is placed at the first fault that it shows, or else at the first that could occur.
pub(super) fn answer(model: &Model, cases: Vec<CaseAnswer>) -> Answer {
    let shown = cases.iter().find_map(|case| case.trace.as_ref()?.ticks.last()?.fault.as_ref());
    let span = shown.map(|fault| fault.span).or_else(|| first_check(model));
    let (name, span) = ("fault".to_owned(), span.unwrap_or_default());
    Answer { name, kind: None, span, cases, unlisted: Vec::new(), engine: None }
}

/// The cases in which a question's own formula faults at a reachable tick.
pub(crate) struct OwnFaults<'s> {
    pub cases: CaseSet,
    checks: Vec<&'s Check>,
    solution: Option<Solution<'s>>,
}

impl<'s> OwnFaults<'s> {
    /// Its goal is a fault, if there can be one.
    pub fn query(model: &'s Model, question: &Question) -> Option<Query<'s>> {
        let checks = Some(checks_of_a_tick(model, question)).filter(|all| !all.is_empty())?;
        Some(Query::for_a_tick(model, |query| {
            let conditions = checks.iter().map(|check| query.condition(check.holds)).collect();
            let sound = query.and(conditions);
            query.not(sound)
        }))
    }

    /// Takes the solution of [`Self::query`] from the front.
    pub fn take(
        session: &Session<'_, 's>,
        question: &'s Question,
        solutions: &mut Vec<Solution<'s>>,
    ) -> Self {
        let checks = checks_of_a_tick(session.model, question);
        let solution = (!checks.is_empty() && !solutions.is_empty()).then(|| solutions.remove(0));
        let cases = solution.as_ref().map_or(session.cases.none(), |it| it.met().clone());
        Self { cases, checks, solution }
    }

    /// The verdict of the faulty cases, before it is known what the fault is.
    pub fn verdict() -> Verdict {
        Verdict::Faulty(Why::SomeOwnFault.to_string())
    }

    /// The answer of a question about all the cases together, if a fault in any of them precludes it.
    pub fn preclude(&self, session: &Session<'_, '_>) -> Option<CaseAnswer> {
        let (model, cases) = (session.model, session.cases);
        let with = |verdict| CaseAnswer::of(params(model, &Group::default()), verdict);
        if let Some(first) = cases.first(&session.faulty) {
            return Some(with(Why::FaultIn(model, &first).skipped()));
        }
        let (first, mut answer) = (cases.first(&self.cases)?, with(Self::verdict()));
        self.explain(session, &first, &mut answer);
        Some(answer)
    }

    /// Names the fault in this case, and adds the run to it.
    pub fn explain(&self, session: &Session<'_, '_>, case: &[i64], answer: &mut CaseAnswer) {
        let (model, Some(solution)) = (session.model, &self.solution) else { return };
        let witness = witness(solution, case);
        let fault = witness.as_ref().ok().and_then(|witness| {
            let mut evaluator = Evaluator::new(&model.exprs, &witness.last_state);
            let check = self.checks.iter().find(|check| !evaluator.holds(check.holds))?;
            Some(Line { text: evaluator.describe(&check.fault), span: check.fault.span })
        });
        if let Some(Line { text, span }) = &fault {
            let why = Why::OwnFault(text, model.sources.place(*span));
            answer.verdict = Verdict::Faulty(why.to_string());
        }
        match show(model, witness) {
            _ if session.context.options.no_traces => {}
            Ok(mut trace) => {
                trace.ticks.last_mut().into_iter().for_each(|tick| tick.fault.clone_from(&fault));
                answer.trace = Some(trace);
            }
            Err(why) => answer.remarks.push(why),
        }
    }
}

fn witness(solution: &Solution<'_>, case: &[i64]) -> Result<Witness> {
    solution.examine(|paths| paths.witness(solution.goal(), true, case))
}

/// One that reads a probability or another trace is for the engine that has those.
fn checks_of_a_tick<'q>(model: &Model, question: &'q Question) -> Vec<&'q Check> {
    let is_foreign = |part: &Expr| matches!(part, Expr::Local(_) | Expr::Before(_));
    question.checks.iter().filter(|it| !model.exprs.contains(it.holds, is_foreign)).collect()
}

fn first_check(model: &Model) -> Option<Span> {
    model.statements().find_map(|statement| match statement {
        Statement::Require(check) => Some(check.fault.span),
        _ => None,
    })
}
