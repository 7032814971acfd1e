//! Questions that hold by the fairness lines alone.
//!
//! Such a question holds even in the model in which every variable takes any value at every tick,
//! as long as that model keeps those lines.

use agentc_engine::{Query, Result};
use agentc_rules::{Fairness, FairnessOrigin, Formula, Model, Role, Statement, VarId};
use rustc_hash::FxHashSet;

use super::search::Searcher;
use crate::checks::Session;
use crate::words::Warning;

/// Each try encodes a model, so a file gets only so many.
const MOST_TRIES: usize = 32;

pub(super) fn warn(session: &Session<'_, '_>) -> Result<()> {
    let model = session.model;
    let written = model
        .fairness
        .iter()
        .filter(|line| matches!(line.origin, FairnessOrigin::Declared | FairnessOrigin::Awake));
    let written: Vec<_> = written.map(|line| (line, reads(model, [line]))).collect();
    let mut prover = Prover { session, tries_left: MOST_TRIES };
    for (position, question) in model.questions.iter().enumerate() {
        let Some(formula) = question.formula() else { continue };
        if written.is_empty() || question.kind.wants_a_run() || !is_universal(formula, true) {
            continue;
        }
        let read: FxHashSet<_> = model.exprs.variables(formula.conditions()).into_iter().collect();
        let related = written.iter().filter(|(_, own)| own.iter().any(|var| read.contains(var)));
        let mut lines: Vec<&Fairness> = related.map(|(line, _)| *line).collect();
        if lines.is_empty()
            || prover.follows(position, &lines)? != Some(true)
            || prover.follows(position, &[])? != Some(false)
        {
            continue;
        }
        for span in lines.iter().map(|line| line.span).collect::<indexmap::IndexSet<_>>() {
            let others: Vec<_> = lines.iter().copied().filter(|line| line.span != span).collect();
            if !others.is_empty() && prover.follows(position, &others)? == Some(true) {
                lines = others;
            }
        }
        let lines = lines.iter().map(|line| line.span).collect();
        session
            .warn(Warning::RestatedFairness { question: &question.name, lines }.at(question.span));
    }
    Ok(())
}

struct Prover<'a, 'b, 's> {
    session: &'a Session<'b, 's>,
    tries_left: usize,
}

impl Prover<'_, '_, '_> {
    /// Whether the question holds of every run at all that keeps to these lines, if that can be told.
    fn follows(&mut self, position: usize, lines: &[&Fairness]) -> Result<Option<bool>> {
        let Some(tries_left) = self.tries_left.checked_sub(1) else { return Ok(None) };
        self.tries_left = tries_left;
        let chaos = chaos(self.session.model, position, lines);
        Searcher::over(&chaos, self.session, |mut searcher, chaos| {
            let Some(query) = Query::for_question(chaos, &chaos.questions[0]) else {
                return Ok(None);
            };
            Ok(searcher.is_met(query)?.map(|fails| !fails))
        })
    }
}

/// The model with one question and these lines, in which what they read changes freely.
fn chaos(model: &Model, position: usize, lines: &[&Fairness]) -> Model {
    let question = model.questions[position].clone();
    let mut free = reads(model, lines.iter().copied());
    if let Some(formula) = question.formula() {
        free.extend(model.exprs.variables(formula.conditions()));
    }
    let is_param = |role| matches!(role, Role::Param { .. });
    let free = free.into_iter().filter(|&var| !is_param(model[var].role));
    let changes: Vec<_> = free.map(|var| Statement::Any { var, span: question.span }).collect();
    let mut variables = model.variables.clone();
    for variable in variables.iter_mut().filter(|variable| !is_param(variable.role)) {
        (variable.role, variable.agent, variable.next) = (Role::World, None, None);
    }
    Model {
        exprs: model.exprs.clone(),
        locals: model.locals.clone(),
        variables,
        init: changes.clone(),
        every_tick: changes,
        fairness: lines.iter().map(|&line| line.clone()).collect(),
        questions: vec![question],
        ..Model::default()
    }
}

fn reads<'m>(model: &Model, lines: impl IntoIterator<Item = &'m Fairness>) -> Vec<VarId> {
    model.exprs.variables(lines.into_iter().flat_map(Fairness::conditions))
}

/// Whether having this truth value is a claim about every run, which fewer runs cannot spoil.
fn is_universal(formula: &Formula, truth: bool) -> bool {
    let all = |truth| formula.operands().into_iter().all(|operand| is_universal(operand, truth));
    match formula {
        Formula::State { .. } => true,
        Formula::Labelled { .. } | Formula::And(_) | Formula::Or(_) => all(truth),
        Formula::Linear(_) | Formula::Within(..) => all(truth),
        Formula::Not(_) => all(!truth),
        Formula::Iff(..) => !formula.contains(&|part| {
            !matches!(
                part,
                Formula::State { .. }
                    | Formula::Labelled { .. }
                    | Formula::Not(_)
                    | Formula::And(_)
                    | Formula::Or(_)
                    | Formula::Iff(..)
                    | Formula::Linear(_)
                    | Formula::Within(..)
            )
        }),
        Formula::Forall(_) => truth && all(truth),
        Formula::Exists(_) => !truth && all(truth),
        Formula::Necessarily(..) | Formula::Possibly(..) => false,
        Formula::Distributed(..)
        | Formula::Common(..)
        | Formula::Can(..)
        | Formula::KnowsHow(_) => false,
    }
}
