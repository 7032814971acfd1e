//! The errors that would make every question true: no initial state, and no fair run.

use agentc_base::{Code, Diagnostic, Span, listed};
use agentc_bdd::{Result, Scope, Set, System};
use agentc_rules::{FairnessOrigin, Model, Role, Statement};

use super::{Cases, Group, Session};

const MOST_LABELS: usize = 8;

pub(super) fn find_error(
    session: &mut Session<'_, '_>,
    cases: &Cases<'_>,
) -> Result<Option<Diagnostic>> {
    let model = session.context.model;
    let mut narrowed = false;
    Statement::walk(&model.init, &mut |statement| {
        narrowed |= matches!(statement, Statement::Assume(_))
    });
    if narrowed {
        let started = cases.of(&System::new(session.space, Scope::Whole(&[]))?.initial()?)?;
        let empty = cases.all().minus(&started).minus(&session.faulty);
        if let Some(first) = cases.first(&empty) {
            let error = Diagnostic::new(
                Code::NoInitialState,
                format!("there is no initial state{}", first.suffix(model)),
            );
            let error =
                labelled(error, model.init_spans.iter().copied(), "no initial values satisfy this");
            let help =
                "weaken `init`, or give the variables that it narrows the initial value `any`";
            return Ok(Some(with_count(error, cases, &empty)?.help(help)));
        }
    }
    if declared_fairness(model).next().is_none() {
        return Ok(None);
    }
    session.progress("searching for fair runs");
    let timer = session.stages.begin(0, "fair runs");
    let unfair = session.solver.unfair_starts()?;
    timer.end(0);
    let Some((system, unfair)) = unfair else { return Ok(None) };
    let Some(state) = system.pick(&unfair) else { return Ok(None) };
    let case = Group::of_case(model, &state).suffix(model);
    let error = Diagnostic::new(Code::NoFairRun, format!("an initial state has no fair run{case}"));
    let mut error = labelled(error, declared_fairness(model), "no run from there keeps to this");
    if let Some(values) = values(model, &state) {
        error = error.help(format!("in that state {values}"));
    }
    let help = "every question would be true of no runs at all: weaken `fairness`, or rule the state out with `init`";
    Ok(Some(with_count(error, cases, &cases.of(&unfair)?)?.help(help)))
}

pub(super) fn declared_fairness(model: &Model) -> impl Iterator<Item = Span> {
    let declared = model.fairness.iter().filter(|each| each.origin == FairnessOrigin::Declared);
    declared.map(|each| each.span)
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

fn with_count(error: Diagnostic, cases: &Cases<'_>, affected: &Set) -> Result<Diagnostic> {
    let (some, all) = (cases.count(affected)?, cases.count(&cases.all())?);
    Ok(if some > 1_u8.into() {
        error.help(format!("this is so in {some} of the {all} cases"))
    } else {
        error
    })
}

pub(super) fn values(model: &Model, state: &[i64]) -> Option<String> {
    let variables = model.variables.iter().zip(state);
    let shown =
        variables.filter(|(variable, _)| matches!(variable.role, Role::World | Role::Agent));
    let all: Vec<_> =
        shown.map(|(var, value)| format!("{} = {}", var.name, var.domain.show(*value))).collect();
    (!all.is_empty()).then(|| listed(&all, "and", 12))
}
