//! Questions: which logic each is in, and what can go wrong inside it.

mod experiment;
mod intention;
mod judgement;
mod premise;

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{Body, Check, ExprId, Extra, Formula, Part, Question, QuestionKind, Sort};
use agentc_semantics::typed::{self, Asked, Expr, Ty};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use crate::build::stand_in::{self, StandIn, Traits};
use crate::build::{checks, optional, select, words};
use crate::expr;
use crate::expr::types::{self, Instance};
use crate::mistakes::BadOption;
use crate::settings::{self, Settings};
use crate::time::{logic, phases, settle, unfold};
use crate::{Context, Fallible, Mistake, OutOfPlace, Reader, Scope, Target};

pub fn lower(cx: &mut Context, settings: &Settings) {
    let program = cx.program;
    for written in &program.extras {
        cx.attempt(|cx| extra(cx, written));
    }
    for written in program.questions.iter().filter(|question| settings.keeps(question)) {
        cx.attempt(|cx| {
            for Instance { indices, scope } in
                types::instances(cx, &written.indices, &Scope::of(Reader::Tick), written.name.span)?
            {
                let name = select::cell_name(&written.name.text, &indices);
                if settings.keeps_instance(written, &name) {
                    cx.wording.forget();
                    question(cx, written, name, &scope)?;
                }
            }
            Ok(())
        });
    }
    cx.formulas.antecedents = None;
    let names = program.questions.iter().map(|question| question.name.text.as_str());
    let is_known = |name: &&String| {
        names.clone().any(|known| known == *name)
            || cx.model.questions.iter().any(|it| settings::is_same_name(&it.name, name))
    };
    for name in Vec::from_iter(settings.only.iter().filter(|name| !is_known(name)).cloned()) {
        let known = names.clone().map(str::to_owned).collect();
        cx.report(BadOption::NoSuchQuestion { name, known }.diagnostic());
    }
}

fn extra<'p>(cx: &mut Context<'p>, written: &'p Expr) -> Fallible<()> {
    let extra = shown(cx, written, expr::value_or_none)?;
    let checks = take_checks(cx, written.span)?;
    cx.model.extras.push(Extra { checks, ..extra });
    Ok(())
}

/// An expression whose value a report shows. Its checks are left pending.
fn shown<'p>(cx: &mut Context<'p>, written: &'p Expr, lower: expr::Lower<'p>) -> Fallible<Extra> {
    let scope = Scope::of(Reader::Tick);
    let mut value = lower(cx, written, &scope)?;
    let mut names =
        types::of(cx, if cx.model.exprs.sort(value) == Sort::Bool { Ty::Bool } else { written.ty });
    if optional::is_optional(cx, value) {
        let domain = types::to_store(cx, names, &[value], written.span)?;
        value = checks::narrow(cx, value, &domain, written.span, Target::Room);
        names = Some(domain);
    }
    Ok(Extra { part: words::part(cx, value, written.span, &scope), names, checks: Vec::new() })
}

fn question<'p>(
    cx: &mut Context<'p>,
    question: &'p typed::Question,
    name: String,
    scope: &Scope<'p>,
) -> Fallible<()> {
    let (declared_name, span) = (question.name.text.clone(), question.name.span);
    cx.formulas.antecedents = None;
    cx.formulas.probabilities.clear();
    let (kind, body) = match &question.body {
        Asked::Intention(it) => (QuestionKind::Intention, intention::lower(cx, it)?),
        Asked::Judgement(it) => (QuestionKind::Judgement, judgement::lower(cx, it)?),
        Asked::Experiment(it) => (QuestionKind::Experiment, experiment::lower(cx, it)?),
        Asked::Measure(it) => return experiment::measure(cx, it, name, span),
        Asked::Formula(kind, formula) => {
            let kind = match kind {
                typed::QuestionKind::Check => QuestionKind::Check,
                typed::QuestionKind::Reach => QuestionKind::Reach,
                typed::QuestionKind::Query => QuestionKind::Query,
                typed::QuestionKind::Refute => QuestionKind::Refute,
            };
            cx.formulas.antecedents = Some(IndexMap::new());
            (kind, body(cx, kind, formula, scope)?)
        }
    };
    let checks = take_checks(cx, span)?;
    let (antecedents, premises) = premise::take(cx, question);
    cx.model.questions.push(Question {
        name,
        declared_name,
        kind,
        body,
        checks,
        antecedents,
        premises,
        beyond: None,
        span,
    });
    Ok(())
}

/// A field that is a condition.
fn part<'p>(cx: &mut Context<'p>, written: &'p Expr, reader: Reader) -> Fallible<Part> {
    let scope = Scope::of(reader);
    expr::condition(cx, written, &scope).map(|value| words::part(cx, value, written.span, &scope))
}

fn take_checks(cx: &mut Context, span: Span) -> Fallible<Vec<Check>> {
    checks::rewrite(cx, 0, |cx, expr| {
        if cx.traits(expr).any(Traits::LOGIC | Traits::PROBABILITY) {
            return OutOfPlace::LogicInFault.at(span);
        }
        settle::statements(cx, expr, Reader::Tick)
    })?;
    let mut checks = cx.checks.take();
    checks.append(&mut cx.checks.every_tick);
    Ok(checks)
}

fn body<'p>(
    cx: &mut Context<'p>,
    kind: QuestionKind,
    written: &'p Expr,
    scope: &Scope<'p>,
) -> Fallible<Body> {
    let (value, span) = (expr::lower(cx, written, scope)?, written.span);
    let (traits, is_number) = (cx.traits(value), cx.model.exprs.sort(value) != Sort::Bool);
    let is_of_a_case = traits.only(Traits::PARAM | Traits::CONTINUOUS | Traits::PROBABILITY);
    if is_number && (kind != QuestionKind::Query || !is_of_a_case) {
        return Mistake::NumberAsQuestion.at(span);
    }
    if is_number || traits.any(Traits::PROBABILITY) {
        if kind == QuestionKind::Reach || !is_of_a_case {
            return OutOfPlace::Probability.at(span);
        }
        return Ok(Body::Probability {
            terms: std::mem::take(&mut cx.formulas.probabilities),
            value,
        });
    }
    let has_sentence = !stand_in::is_past(cx, value);
    let formula =
        without_sentences(cx, value)?.map(|it| unfold::formula(cx, it, span)).transpose()?;
    let linear = formula.as_ref().is_some_and(Formula::has_linear_time);
    if kind == QuestionKind::Reach && (linear || has_sentence) {
        return OutOfPlace::LinearInReach.at(span);
    }
    let Some(formula) = formula else { return Ok(Body::Sentence(unfold::ttl(cx, value, span)?)) };
    match formula.unlabelled() {
        Formula::KnowsHow(game) if kind != QuestionKind::Reach => {
            return Ok(Body::KnowsHow(game.clone()));
        }
        _ if formula.contains(&|it| matches!(it, Formula::KnowsHow(_))) => {
            return OutOfPlace::KnowsHow.at(span);
        }
        _ => {}
    }
    if linear && formula.contains(&|it| matches!(it, Formula::Can(..))) {
        return OutOfPlace::LinearWith { logic: "`can`" }.at(span);
    }
    if linear && logic::has_ctl_outside_knowledge(&formula) {
        return OutOfPlace::LinearWith { logic: "CTL" }.at(span);
    }
    if phases::looks_between(cx, &formula, span)? {
        // The left side of an implication may then be true between ticks only.
        cx.formulas.antecedents = None;
    }
    Ok(if linear { Body::Linear(formula) } else { Body::Branching(formula) })
}

/// Puts linear-time formulas in place of TTL sentences, unless some sentence has no such form.
fn without_sentences(cx: &mut Context, value: ExprId) -> Fallible<Option<ExprId>> {
    let mut formulas = FxHashMap::default();
    for (part, statement, origin) in stand_in::statements(cx, value) {
        if !stand_in::is_past(cx, part) {
            let Some(formula) = settle::compiler(cx, &origin).sentence(&statement)? else {
                return Ok(None);
            };
            let text = words::written(cx, part).map_or_else(String::new, |part| part.text);
            let formula = Formula::Labelled { text, span: origin.span, formula: Box::new(formula) };
            formulas.insert(part, stand_in::add(cx, StandIn::Logic(Rc::new(formula))));
        }
    }
    if formulas.is_empty() {
        return Ok(Some(value));
    }
    Ok(Some(cx.model.exprs.substitute(value, |_, leaf| *formulas.get(&leaf).unwrap_or(&leaf))))
}
