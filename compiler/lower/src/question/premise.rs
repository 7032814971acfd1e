//! The left sides of a question's implications, kept so that one that is never true gets a warning.

use agentc_base::Span;
use agentc_rules::{ExprId, Formula, Part, Premise};
use agentc_semantics::typed::{
    self, Asked, Connective, CtlOperator, ExprKind, LinearOperator, LogicOperator,
};
use rustc_hash::FxHashSet;

use crate::build::stand_in::Traits;
use crate::time::{settle, unfold};
use crate::{Context, Mistake};

/// Those of the question just lowered: the plain conditions, and the premises.
pub fn take(cx: &mut Context, question: &typed::Question) -> (Vec<Part>, Vec<Premise>) {
    let of_a_tick = Traits::PARAM | Traits::WORLD | Traits::MIND | Traits::PERFORMS | Traits::LATCH;
    let (at_start, mut parts, mut premises) =
        (read_at_start(&question.body), Vec::new(), Vec::new());
    for (span, values) in cx.formulas.antecedents.take().unwrap_or_default() {
        let expr = cx.model.exprs.or(values);
        let (traits, at_start) = (cx.traits(expr), at_start.contains(&span));
        // A left side about params only picks the cases that are asked about.
        if sought(&question.body) == Some(span) && !traits.only(Traits::PARAM) {
            let question = question.name.text.clone();
            cx.report(Mistake::SoughtImplication { question }.diagnostic(span));
        }
        if traits.only(of_a_tick) && expr != ExprId::TRUE {
            let words: Vec<_> = cx.program.sources.text(span).split_whitespace().collect();
            parts.push(Part { expr, text: words.join(" "), span });
        }
        let says_more = !traits.only(if at_start { Traits::PARAM } else { of_a_tick });
        if says_more && traits.only(of_a_tick | Traits::LOGIC | Traits::TIMED) {
            let formula = formula_for_free(cx, expr, span);
            premises.extend(formula.map(|formula| Premise { formula, at_start, span }));
        }
    }
    (parts, premises)
}

/// Nothing if it would add memory to the rules. Nor does it count towards their size.
fn formula_for_free(cx: &mut Context, expr: ExprId, span: Span) -> Option<Formula> {
    let nodes = cx.size.nodes;
    let formula = settle::is_settled(cx, expr).then(|| unfold::formula(cx, expr, span).ok());
    cx.size.nodes = nodes;
    formula
        .flatten()
        .filter(|it| !it.contains(&|it| matches!(it, Formula::Can(..) | Formula::KnowsHow(_))))
}

/// The left sides that only connectives enclose.
fn read_at_start(asked: &Asked) -> FxHashSet<Span> {
    let (mut found, mut waiting) = (FxHashSet::default(), Vec::new());
    if let Asked::Formula(
        typed::QuestionKind::Check | typed::QuestionKind::Query | typed::QuestionKind::Refute,
        formula,
    ) = asked
    {
        waiting.push(formula);
    }
    while let Some(formula) = waiting.pop() {
        match formula.bare() {
            ExprKind::Chain(connective, all) => {
                if *connective == Connective::Implies {
                    found.extend(all.iter().rev().skip(1).map(|left| left.span));
                }
                waiting.extend(all);
            }
            ExprKind::Not(inner) => waiting.push(inner),
            _ => {}
        }
    }
    found
}

/// The left side, if all that is asked for is some tick at which an implication holds.
fn sought(asked: &Asked) -> Option<Span> {
    let Asked::Formula(kind, formula) = asked else { return None };
    let goal = match formula.bare() {
        _ if *kind == typed::QuestionKind::Reach => formula,
        ExprKind::Logic(
            LogicOperator::Ctl(CtlOperator::Ef | CtlOperator::Af)
            | LogicOperator::Linear(LinearOperator::Eventually),
            operands,
        ) => operands.first()?,
        ExprKind::Within(operands) => &operands[0],
        _ => return None,
    };
    let ExprKind::Chain(Connective::Implies, sides) = goal.bare() else { return None };
    Some(sides.first()?.span)
}
