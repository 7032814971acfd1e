//! The chances of `random a in T by w`.
//!
//! Each weight is taken apart as `factor * exp(exponent)`, and the greatest exponent is taken from
//! all of them. That changes no chance, and a softmax cannot overflow.

use agentc_base::Span;
use agentc_rules::{Block, Elementary, Expr as Node, ExprId, Exprs, Unary};
use agentc_semantics::typed::Expr;

use crate::build::{blocks, checks};
use crate::expr::quantifier::{self, Combination};
use crate::{Context, Fallible, Hazard, expr};

const EXP: Unary = Unary::Elementary(Elementary::Exp);
/// Only so many operators of a weight are looked through.
const MOST_DEPTH: u32 = 6;

/// One for each option.
pub fn chances<'p>(
    cx: &mut Context<'p>,
    options: &[Combination<'p>],
    weight: &'p Option<Expr>,
    span: Span,
    out: &mut Block,
) -> Fallible<Vec<ExprId>> {
    let (zero, one) = (cx.model.exprs.int(0), cx.model.exprs.int(1));
    let (mut factors, mut exponents) = (Vec::new(), Vec::new());
    for Combination { present, scope } in options {
        let from = cx.checks.mark();
        let value = weight.as_ref().map_or(Ok(one), |it| expr::value(cx, it, &scope.weighed()))?;
        let exprs = &mut cx.model.exprs;
        let [factor, exponent] = split(exprs, value, MOST_DEPTH);
        let place = weight.as_ref().map_or(span, |it| it.span);
        cx.checks.require(exprs.at_most(zero, factor), Hazard::NegativeWeight(value), place);
        let is_positive = exprs.less(zero, factor);
        factors.push(exprs.if_else(*present, factor, zero));
        exponents.push((exprs.and([*present, is_positive]), exponent));
        checks::only_under(cx, from, *present);
    }
    let (is_any_positive, greatest) =
        quantifier::extreme(&mut cx.model.exprs, Node::Max, &exponents);
    cx.checks.require(is_any_positive, Hazard::NoPositiveWeight, span);
    checks::flush(cx, out);
    let greatest = blocks::hold(cx, greatest, "greatest exponent", out);
    let exprs = &mut cx.model.exprs;
    let weights = Vec::from_iter(factors.into_iter().zip(exponents).map(
        |(factor, (is_positive, exponent))| {
            if exponent == greatest {
                return factor;
            }
            let excess = exprs.subtract(exponent, greatest);
            let power = exprs.unary(EXP, excess);
            let scaled = exprs.binary(Node::Multiply, factor, power);
            exprs.if_else(is_positive, scaled, zero)
        },
    ));
    let total = exprs.sum(weights.iter().copied());
    let total = blocks::hold(cx, total, "total weight", out);
    Ok(weights
        .into_iter()
        .map(|weight| cx.model.exprs.binary(Node::Divide, weight, total))
        .collect())
}

/// The factor and the exponent.
fn split(exprs: &mut Exprs, weight: ExprId, depth: u32) -> [ExprId; 2] {
    let node = exprs[weight].clone();
    let mut both = |a, b| [a, b].map(|side| split(exprs, side, depth - 1));
    match node {
        _ if depth == 0 => [weight, exprs.int(0)],
        Node::Unary(EXP, exponent) => [exprs.int(1), exponent],
        Node::Multiply(a, b) => {
            let [a, b] = both(a, b);
            [exprs.binary(Node::Multiply, a[0], b[0]), exprs.sum([a[1], b[1]])]
        }
        Node::Divide(a, b) => {
            let [a, b] = both(a, b);
            [exprs.binary(Node::Divide, a[0], b[0]), exprs.subtract(a[1], b[1])]
        }
        Node::If(condition, a, b) => {
            let [a, b] = both(a, b);
            [0, 1].map(|part| exprs.if_else(condition, a[part], b[part]))
        }
        _ => [weight, exprs.int(0)],
    }
}
