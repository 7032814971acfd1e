//! The errors that would make every question true: no initial state, and no fair run.

use agentc_base::{Code, Diagnostic, Span, listed};
use agentc_engine::{CaseSet, Cases, Query, Result};
use agentc_rules::{Model, Role, Statement};

use super::{Session, for_case};

const MOST_LABELS: usize = 8;

pub(super) fn find_error(session: &mut Session<'_, '_>) -> Result<Option<Diagnostic>> {
    let (model, cases) = (session.model, session.cases);
    let mut narrowed = false;
    Statement::walk(&model.init, &mut |statement| {
        narrowed |= matches!(statement, Statement::Assume(_))
    });
    if narrowed {
        let started = session.solver.solve(Query::with_goal(model, |it| it.and(Vec::new())))?;
        let empty = session.solver.searched.minus(started.met());
        if let Some(first) = cases.first(&empty) {
            let error = Diagnostic::new(
                Code::NoInitialState,
                format!("there is no initial state{}", for_case(model, &first)),
            );
            let error =
                labelled(error, model.init_spans.iter().copied(), "no initial values satisfy this");
            let help =
                "weaken `init`, or give the variables that it narrows the initial value `any`";
            return Ok(Some(with_count(error, cases, &empty).help(help)));
        }
    }
    if !model.declares_fairness() {
        return Ok(None);
    }
    session.progress("searching for fair runs");
    let timer = session.stages.begin(0, "fair runs");
    let unfair = session.solver.solve(Query::with_goal(model, Query::trapped))?;
    timer.end_with(Some(&unfair));
    session.solver.is_fair_everywhere = unfair.verdict.is_fair_everywhere;
    let Some(case) = cases.first(unfair.met()) else { return Ok(None) };
    let state = unfair.examine(|paths| paths.witness(unfair.goal(), true, &case))?.last_state;
    let case = for_case(model, &case);
    let error = Diagnostic::new(Code::NoFairRun, format!("an initial state has no fair run{case}"));
    let mut error = labelled(error, declared_fairness(model), "no run from there keeps to this");
    if let Some(values) = values(model, &state) {
        error = error.help(format!("in that state {values}"));
    }
    let help = "every question would be true of no runs at all: weaken `fairness`, or rule the state out with `init`";
    Ok(Some(with_count(error, cases, unfair.met()).help(help)))
}

pub(super) fn declared_fairness(model: &Model) -> impl Iterator<Item = Span> {
    model.declared_fairness().map(|each| each.span)
}

pub(super) fn labelled(
    error: Diagnostic,
    spans: impl Iterator<Item = Span>,
    text: &str,
) -> Diagnostic {
    let spans: indexmap::IndexSet<Span> = spans.collect();
    let together = if spans.len() > 1 { ", together with the others" } else { "" };
    let texts = [format!("{text}{together}")].into_iter().chain(std::iter::repeat(String::new()));
    spans
        .into_iter()
        .take(MOST_LABELS)
        .zip(texts)
        .fold(error, |error, (span, text)| error.label(span, text))
}

fn with_count(error: Diagnostic, cases: &Cases<'_>, affected: &CaseSet) -> Diagnostic {
    let (some, all) = (cases.count(affected), cases.count(&cases.all()));
    if some > 1_u8.into() {
        error.help(format!("this is so in {some} of the {all} cases"))
    } else {
        error
    }
}

pub(super) fn values(model: &Model, state: &[i64]) -> Option<String> {
    let variables = model.variables.iter().zip(state);
    let shown =
        variables.filter(|(variable, _)| matches!(variable.role, Role::World | Role::Agent));
    let all: Vec<_> =
        shown.map(|(var, value)| format!("{} = {}", var.name, var.domain.show(*value))).collect();
    (!all.is_empty()).then(|| listed(&all, "and", 12))
}
