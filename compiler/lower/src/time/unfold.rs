//! Takes an expression with stand-ins apart, as a formula or as a TTL statement.

use agentc_base::Span;
use agentc_rules::{Expr as Node, ExprId, Formula, Part, Sort, Temporal, Ttl};
use agentc_semantics::typed::LinearOperator;
use rustc_hash::FxHashSet;

use crate::build::stand_in::{self, StandIn, Traits};
use crate::build::words;
use crate::time::moments::{self, NOW, not};
use crate::time::settle;
use crate::{Context, Fallible, OutOfPlace, Reader};

/// The expression's TTL statements are all about the past.
pub fn formula(cx: &mut Context, expr: ExprId, span: Span) -> Fallible<Formula> {
    cx.spend(1, span)?;
    let traits = cx.traits(expr);
    if traits.any(Traits::PROBABILITY) {
        return OutOfPlace::Probability.at(span);
    }
    if !traits.any(Traits::LOGIC) {
        let mut conjuncts = conjuncts(cx, expr).unwrap_or_default();
        for part in &mut conjuncts {
            part.expr = settle::statements(cx, part.expr, Reader::Tick)?;
        }
        return Ok(Formula::State { expr: settle::statements(cx, expr, Reader::Tick)?, conjuncts });
    }
    let boxed = |cx: &mut Context, part| formula(cx, part, span).map(Box::new);
    Ok(match (stand_in::get(cx, expr), cx.model.exprs[expr].clone()) {
        (Some(StandIn::Logic(formula)), _) => {
            cx.spend(size(&formula), span)?;
            (*formula).clone()
        }
        (_, Node::Not(a)) => Formula::Not(boxed(cx, a)?),
        (_, Node::And(all)) => {
            Formula::And(all.iter().map(|&it| conjunct(cx, it, span)).collect::<Fallible<_>>()?)
        }
        (_, Node::Or(all)) => {
            Formula::Or(all.iter().map(|&it| formula(cx, it, span)).collect::<Fallible<_>>()?)
        }
        (_, Node::Equal(a, b)) if are_truths(cx, [a, b]) => {
            cx.nested(span, |cx| Ok(Formula::Iff(boxed(cx, a)?, boxed(cx, b)?)))?
        }
        _ => {
            let cases = stand_in::split_on(cx, expr, Traits::LOGIC);
            cx.nested(span, |cx| formula(cx, cases, span))?
        }
    })
}

fn are_truths(cx: &Context, sides: [ExprId; 2]) -> bool {
    sides.iter().all(|&side| cx.model.exprs.sort(side) == Sort::Bool)
}

fn size(formula: &Formula) -> u64 {
    let own =
        if let Formula::State { conjuncts, .. } = formula { conjuncts.len() as u64 } else { 0 };
    1 + own + formula.operands().into_iter().map(size).sum::<u64>()
}

fn conjunct(cx: &mut Context, expr: ExprId, span: Span) -> Fallible<Formula> {
    let formula = formula(cx, expr, span)?;
    Ok(match (words::written_element(cx, expr), formula) {
        (_, formula @ (Formula::State { .. } | Formula::And(_))) | (None, formula) => formula,
        (Some(Part { text, span, .. }), Formula::Labelled { formula, .. }) => {
            Formula::Labelled { text, span, formula }
        }
        (Some(Part { text, span, .. }), formula) => {
            Formula::Labelled { text, span, formula: Box::new(formula) }
        }
    })
}

/// The written parts whose conjunction a condition is, if all of them have words.
fn conjuncts(cx: &mut Context, expr: ExprId) -> Option<Vec<Part>> {
    let (mut parts, mut waiting, mut seen) = (Vec::new(), vec![(expr, true)], FxHashSet::default());
    while let Some((expr, truth)) = waiting.pop() {
        match (&cx.model.exprs[expr], truth) {
            _ if !seen.insert((expr, truth)) => {}
            (Node::And(all), true) | (Node::Or(all), false)
                if all.iter().all(|&it| cx.wording.knows(it)) =>
            {
                waiting.extend(all.iter().rev().map(|&it| (it, truth)))
            }
            (&Node::Not(inner), true)
                if matches!(cx.model.exprs[inner], Node::Or(_)) && cx.wording.knows(inner) =>
            {
                waiting.push((inner, false))
            }
            (_, true) => parts.push(words::written_element(cx, expr)?),
            (_, false) => {
                let Part { text, span, .. } = words::written(cx, expr)?;
                parts.push(Part {
                    expr: cx.model.exprs.not(expr),
                    text: words::negated(&text),
                    span,
                });
            }
        }
    }
    Some(parts)
}

/// A statement about `now`.
pub fn ttl(cx: &mut Context, expr: ExprId, span: Span) -> Fallible<Ttl> {
    cx.spend(1, span)?;
    let (traits, node) = (cx.traits(expr), cx.model.exprs[expr].clone());
    if let Node::Bool(value) = node {
        return Ok(Ttl::Const(value));
    }
    if traits.any(Traits::PROBABILITY) {
        return OutOfPlace::Probability.at(span);
    }
    let unworded_negation = matches!(node, Node::Not(_)) && !cx.wording.knows(expr);
    if !traits.any(Traits::TIMED | Traits::LOGIC) && !unworded_negation {
        if !cx.formulas.compiled.words.contains_key(&expr) {
            let words = words::written(cx, expr).map(|part| (expr, part.text));
            cx.formulas.compiled.words.extend(words);
        }
        return Ok(Ttl::At(expr, NOW));
    }
    let boxed = |cx: &mut Context, part| ttl(cx, part, span).map(Box::new);
    let each = |cx: &mut Context, all: &[ExprId]| {
        all.iter().map(|&it| ttl(cx, it, span)).collect::<Fallible<_>>()
    };
    Ok(match (stand_in::get(cx, expr), node) {
        (Some(StandIn::Timed(statement, _)), _) => {
            cx.spend(moments::size(&statement), span)?;
            (*statement).clone()
        }
        (Some(StandIn::Logic(formula)), _) => ttl_of_linear(cx, &formula, span)?,
        (_, Node::Not(a)) => Ttl::Not(boxed(cx, a)?),
        (_, Node::And(all)) => Ttl::And(each(cx, &all)?),
        (_, Node::Or(all)) => Ttl::Or(each(cx, &all)?),
        (_, Node::Equal(a, b)) if are_truths(cx, [a, b]) => {
            cx.nested(span, |cx| Ok(Ttl::Iff(boxed(cx, a)?, boxed(cx, b)?)))?
        }
        _ => {
            let cases = stand_in::split_on(cx, expr, Traits::TIMED | Traits::LOGIC);
            cx.nested(span, |cx| ttl(cx, cases, span))?
        }
    })
}

fn ttl_of_linear(cx: &mut Context, formula: &Formula, span: Span) -> Fallible<Ttl> {
    let operands = formula.operands().into_iter().map(|operand| ttl_of_linear(cx, operand, span));
    let mut operands: Vec<Ttl> = operands.collect::<Fallible<_>>()?;
    let mut last = || operands.pop().unwrap_or(Ttl::Const(true));
    let times = &mut cx.formulas.time_variables;
    Ok(match formula {
        Formula::State { expr, .. } => ttl(cx, *expr, span)?,
        Formula::Labelled { .. } => last(),
        Formula::Not(_) => not(last()),
        Formula::And(_) => Ttl::And(operands),
        Formula::Or(_) => Ttl::Or(operands),
        Formula::Iff(..) => Ttl::Iff(Box::new(last()), Box::new(last())),
        Formula::Within(ticks, _) => {
            times.linear(LinearOperator::Eventually, Some(*ticks), &operands)
        }
        Formula::Linear(temporal) => {
            let operator = match **temporal {
                Temporal::Next(_) => LinearOperator::Next,
                Temporal::Always(_) => LinearOperator::Always,
                Temporal::Eventually(_) => LinearOperator::Eventually,
                Temporal::Until(..) => LinearOperator::Until,
            };
            times.linear(operator, None, &operands)
        }
        Formula::Exists(_)
        | Formula::Forall(_)
        | Formula::Necessarily(..)
        | Formula::Possibly(..)
        | Formula::Distributed(..)
        | Formula::Common(..)
        | Formula::Can(..)
        | Formula::KnowsHow(_) => return OutOfPlace::BranchingInTtl.at(span),
    })
}
