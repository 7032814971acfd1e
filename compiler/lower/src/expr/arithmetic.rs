//! Numbers, operators and the built-in functions on them.

use agentc_base::Span;
use agentc_rules::{Elementary, Expr as Node, ExprId, NUMBER_BITS, Real, Sort, Unary};
use agentc_semantics::typed::{Expr, Function, Operator};

use crate::build::checks;
use crate::{Context, Fallible, Hazard, Mistake, Scope, expr};

/// An integer or a decimal, perhaps with a sign.
pub fn parse_number(text: &str) -> Option<Real> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if text.len() as u64 > NUMBER_BITS / 4
        || !digits(whole.strip_prefix(['-', '+']).unwrap_or(whole))
        || !digits(fraction)
    {
        return None;
    }
    agentc_rules::parse_decimal(text)
}

pub fn literal(cx: &mut Context, digits: &str, span: Span) -> Fallible<ExprId> {
    if let Ok(small) = digits.parse() {
        return Ok(cx.model.exprs.int(small));
    }
    let Some(number) = parse_number(digits) else { return Mistake::NumberTooLarge.at(span) };
    Ok(cx.model.exprs.number(number))
}

pub fn chain<'p>(
    cx: &mut Context<'p>,
    first: &'p Expr,
    rest: &'p [(Operator, Expr)],
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (mut total, mut terms) = (expr::lower(cx, first, scope)?, Vec::new());
    for &(operator, ref operand) in rest {
        let (mut value, span) = (expr::lower(cx, operand, scope)?, operand.span);
        let node = match operator {
            Operator::Add => {
                terms.push(value);
                continue;
            }
            Operator::Subtract => {
                terms.push(cx.model.exprs.unary(Unary::Negate, value));
                continue;
            }
            Operator::Multiply => Node::Multiply,
            Operator::Divide => Node::Divide,
            Operator::Div => Node::Div,
            Operator::Mod => Node::Mod,
        };
        if operator != Operator::Multiply {
            let zero = cx.model.exprs.equals(value, 0);
            cx.checks.require(cx.model.exprs.not(zero), Hazard::DivisionByZero, span);
        }
        if let Operator::Div | Operator::Mod = operator {
            (total, value) = (checks::whole(cx, total, first.span), checks::whole(cx, value, span));
        }
        total = cx.model.exprs.binary(node, total, value);
        limit_size(cx, total, span)?;
    }
    if !terms.is_empty() {
        total = cx.model.exprs.sum(std::iter::once(total).chain(terms));
    }
    limit_size(cx, total, first.span)
}

fn limit_size(cx: &Context, value: ExprId, span: Span) -> Fallible<ExprId> {
    match &cx.model.exprs[value] {
        Node::Real(number) if number.numer().bits().max(number.denom().bits()) > NUMBER_BITS => {
            Mistake::NumberTooLarge.at(span)
        }
        _ => Ok(value),
    }
}

/// The checker has counted the arguments.
pub fn function(
    cx: &mut Context,
    function: Function,
    arguments: Vec<ExprId>,
    scope: &Scope,
    span: Span,
) -> ExprId {
    let apply = |so_far, next| match function {
        Function::Min => cx.model.exprs.binary(Node::Min, so_far, next),
        Function::Max => cx.model.exprs.binary(Node::Max, so_far, next),
        _ => power(cx, so_far, next, span),
    };
    let value = arguments.into_iter().reduce(apply).unwrap_or(ExprId::FALSE);
    let unary = match function {
        Function::Abs => Unary::Abs,
        Function::Floor => Unary::Floor,
        Function::Ceil => Unary::Ceil,
        Function::Round => Unary::Round,
        Function::Exp => Unary::Elementary(Elementary::Exp),
        Function::Ln => Unary::Elementary(Elementary::Ln),
        Function::Sqrt => Unary::Elementary(Elementary::Sqrt),
        Function::Logistic => Unary::Elementary(Elementary::Logistic),
        Function::Min | Function::Max | Function::Pow => return value,
    };
    let exprs = &mut cx.model.exprs;
    let (zero, largest) = (exprs.int(0), exprs.int(Elementary::LARGEST_EXPONENT));
    match function {
        // The weights of a draw are scaled so that none overflows.
        Function::Exp if !scope.weighing || exprs.is_constant(value) => {
            cx.checks.require(exprs.at_most(value, largest), Hazard::Exp(value), span);
        }
        Function::Ln => cx.checks.require(exprs.less(zero, value), Hazard::Ln(value), span),
        Function::Sqrt => cx.checks.require(exprs.at_most(zero, value), Hazard::Sqrt(value), span),
        _ => {}
    }
    cx.model.exprs.unary(unary, value)
}

/// Small whole powers become products, which keep the bounds that a general power loses.
fn power(cx: &mut Context, base: ExprId, exponent: ExprId, span: Span) -> ExprId {
    let exprs = &mut cx.model.exprs;
    if let (Sort::Int { .. }, Sort::Int { min: min @ 0.., max: max @ ..=62 }) =
        (exprs.sort(base), exprs.sort(exponent))
        && (max <= 8 || exprs.is_constant(base))
    {
        let mut powers = vec![exprs.int(1)];
        for last in 0..max as usize {
            powers.push(exprs.binary(Node::Multiply, powers[last], base));
        }
        let position = exprs.plus(exponent, -min);
        return exprs.select(position, powers.split_off(min as usize));
    }
    let power = exprs.binary(Node::Pow, base, exponent);
    cx.checks.require(exprs.power_is_defined(base, exponent), Hazard::Power(exponent), span);
    power
}
