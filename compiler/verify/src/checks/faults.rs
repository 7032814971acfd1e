//! The search for faults in the model, and in the formulas of a question.

use agentc_base::Span;
use agentc_bdd::logic::{Query, Solution, Witness};
use agentc_bdd::{Result, Scope, Set, Step, System};
use agentc_report::trace::Line;
use agentc_report::{Answer, CaseAnswer, Update, Verdict};
use agentc_rules::{Check, Evaluator, Expr, Model, Question, Statement};

use super::witnesses::{MOST_TRACES, TOO_MANY_TRACES, allowance, show};
use super::{Cases, Session};

/// The cases with a reachable fault. If there are any, they are reported.
pub(super) fn search(session: &Session<'_, '_>, cases: &Cases<'_>) -> Result<Set> {
    let model = session.context.model;
    if first_check(model).is_none() {
        return Ok(cases.none());
    }
    let timer = session.stages.begin(0, "faults");
    let system = System::new(session.space, Scope::Faults)?;
    let at_start = cases.of(&system.faulting(Step::First)?)?;
    let mut later = None;
    if at_start != cases.all() && !system.faulting(Step::Tick)?.is_empty() {
        let mut query = Query::new(model);
        let about_to = query.about_to_fault();
        let goal = query.reaches_unfairly(about_to);
        query.ask(goal);
        later = Some(session.solver.solve(query)?);
    }
    let mut faulty = at_start.clone();
    if let Some(solution) = &later {
        faulty = faulty.or(&cases.of(&solution.met[0])?);
    }
    timer.end(later.as_ref().map_or(system.statistics(), |later| later.statistics).peak_nodes);
    if faulty.is_empty() {
        return Ok(faulty);
    }

    let listing = cases.list(&[cases.all().minus(&faulty), faulty.clone()])?;
    let verdict = |class| if class == 0 { Verdict::Holds } else { Verdict::Fails };
    let report = |groups: &[CaseAnswer]| {
        let unlisted = listing.counts(verdict);
        (session.send)(Update::Faults(Answer { unlisted, ..answer(model, groups.into()) }));
    };
    let groups = &listing.groups;
    let mut answers: Vec<_> = groups
        .iter()
        .map(|(group, class)| CaseAnswer::of(group.params(model), verdict(*class)))
        .collect();
    report(&answers);
    let failing = groups.iter().zip(&mut answers).filter(|((_, class), _)| *class == 1);
    for (number, ((group, _), answer)) in failing.enumerate() {
        if number >= MOST_TRACES {
            answer.remarks.push(TOO_MANY_TRACES.to_owned());
            continue;
        }
        let case = cases.members(&cases.first(&cases.members(group)).unwrap_or_default());
        let witness = match &later {
            Some(solution) if !case.intersects(&at_start) => witness(solution, &case),
            _ => Witness::of_first_tick_fault(&system, &case),
        };
        // Even without traces, only the run can tell what the fault is.
        match show(model, witness) {
            Ok(trace) => {
                let fault = trace.ticks.last().and_then(|tick| tick.fault.as_ref());
                answer.remarks.extend(fault.map(|fault| placed(model, fault)));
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
    Answer { name, kind: None, span, cases, unlisted: Vec::new() }
}

/// The cases in which a question's own formula faults at a reachable tick.
pub(crate) struct OwnFaults<'s> {
    pub cases: Set,
    checks: Vec<&'s Check>,
    solution: Option<Solution<'s>>,
}

impl<'s> OwnFaults<'s> {
    pub fn search(
        session: &Session<'_, 's>,
        cases: &Cases<'_>,
        question: &'s Question,
    ) -> Result<Self> {
        let model = session.space.model;
        // One that reads a probability or another trace is for the engine that has those.
        let is_of_a_tick = |check: &&Check| {
            let mut parts = model.exprs.closure([check.holds]).into_iter();
            !parts.any(|part| matches!(model.exprs[part], Expr::Local(_) | Expr::Before(_)))
        };
        let checks: Vec<&Check> = question.checks.iter().filter(is_of_a_tick).collect();
        if checks.is_empty() {
            return Ok(Self { cases: cases.none(), checks, solution: None });
        }
        let mut query = Query::new(model);
        let conditions = checks.iter().map(|check| query.condition(check.holds)).collect();
        let sound = query.and(conditions);
        let unsound = query.not(sound);
        let goal = query.reaches_unfairly(unsound);
        query.ask(goal);
        let solution = session.solver.solve(query)?;
        Ok(Self { cases: cases.of(&solution.met[0])?, checks, solution: Some(solution) })
    }

    /// The verdict of the faulty cases, before it is known what the fault is.
    pub fn verdict() -> Verdict {
        Verdict::Faulty("the question has a fault at a reachable tick".to_owned())
    }

    /// Names the fault in this case, and adds the run to it.
    pub fn explain(&self, session: &Session<'_, '_>, case: &Set, answer: &mut CaseAnswer) {
        let (model, Some(solution)) = (session.context.model, &self.solution) else { return };
        let witness = witness(solution, case);
        let fault = witness.as_ref().ok().and_then(|witness| {
            let mut evaluator = Evaluator::new(&model.exprs, &witness.last_state);
            let check = self.checks.iter().find(|check| !evaluator.holds(check.holds))?;
            Some(Line { text: evaluator.describe(&check.fault), span: check.fault.span })
        });
        if let Some(fault) = &fault {
            answer.verdict =
                Verdict::Faulty(format!("a fault in the question: {}", placed(model, fault)));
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

fn witness(solution: &Solution<'_>, case: &Set) -> Result<Witness> {
    let goal = solution.query.goals()[0];
    solution.examine(|checker| checker.witness(goal, true, case, allowance(solution)))
}

fn placed(model: &Model, fault: &Line) -> String {
    format!("{} ({})", fault.text, model.sources.place(fault.span))
}

fn first_check(model: &Model) -> Option<Span> {
    let mut first = None;
    for block in model.blocks() {
        Statement::walk(block, &mut |statement| {
            if let Statement::Require(check) = statement {
                first.get_or_insert(check.fault.span);
            }
        });
    }
    first
}
