//! Numbers, operators and the built-in functions on them.

use agentc_base::{Code, Span};
use agentc_rules::{Expr, ExprId, NUMBER_BITS, Real, Sort, Unary};
use agentc_semantics::Builtin;
use agentc_syntax::ast::{self, Operator};
use num_bigint::BigInt;

use super::scope::{Context, Scope};
use super::{Fallible, Lowerer, error};

/// An integer or a decimal, perhaps with a sign.
pub(super) fn parse_number(text: &str) -> Option<Real> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, "0"));
    let digits = |part: &str| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit());
    if text.len() as u64 > NUMBER_BITS / 4
        || !digits(whole.strip_prefix(['-', '+']).unwrap_or(whole))
        || !digits(fraction)
    {
        return None;
    }
    Some(Real::new(
        format!("{whole}{fraction}").parse().ok()?,
        BigInt::from(10).pow(fraction.len() as u32),
    ))
}

fn too_large<T>(span: Span) -> Fallible<T> {
    error(
        Code::NotAConstant,
        "this number passes the limit of 65,536 bits",
        span,
        "",
        "use a smaller or rounder one",
    )
}

impl<'p> Lowerer<'p> {
    pub(super) fn literal(&mut self, digits: &str, span: Span) -> Fallible<ExprId> {
        if let Ok(small) = digits.parse() {
            return Ok(self.model.exprs.int(small));
        }
        parse_number(digits)
            .map_or_else(|| too_large(span), |number| Ok(self.model.exprs.number(number)))
    }

    pub(super) fn arithmetic(
        &mut self,
        first: ast::ExprId,
        rest: &[(Operator, ast::ExprId)],
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let mut total = self.expr(first, scope, context)?;
        let mut terms = Vec::new();
        for &(operator, operand) in rest {
            let (value, span) = (self.expr(operand, scope, context)?, scope.span_of(operand));
            let node = match operator {
                Operator::Add | Operator::Subtract => {
                    let negated = operator == Operator::Subtract;
                    terms.push(if negated {
                        self.model.exprs.unary(Unary::Negate, value)
                    } else {
                        value
                    });
                    continue;
                }
                Operator::Multiply => Expr::Multiply,
                Operator::Divide => Expr::Divide,
                Operator::Div => Expr::Div,
                Operator::Mod => Expr::Mod,
            };
            if operator != Operator::Multiply {
                let zero = self.model.exprs.equals(value, 0);
                let nonzero = self.model.exprs.not(zero);
                self.require(nonzero, span, "division by zero");
            }
            let (a, b) = match operator {
                Operator::Div | Operator::Mod => {
                    (self.whole(total, scope.span_of(first)), self.whole(value, span))
                }
                _ => (total, value),
            };
            total = self.model.exprs.binary(node, a, b);
            self.limit_size(total, span)?;
        }
        if !terms.is_empty() {
            total = self.model.exprs.sum(std::iter::once(total).chain(terms));
        }
        self.limit_size(total, scope.span_of(first))
    }

    fn limit_size(&self, value: ExprId, span: Span) -> Fallible<ExprId> {
        match &self.model.exprs[value] {
            Expr::Real(number)
                if number.numer().bits().max(number.denom().bits()) > NUMBER_BITS =>
            {
                too_large(span)
            }
            _ => Ok(value),
        }
    }

    pub(super) fn function(
        &mut self,
        function: Builtin,
        arguments: &[ExprId],
        span: Span,
    ) -> Fallible<ExprId> {
        let exprs = &mut self.model.exprs;
        let mut fold = |node, first, rest: &[ExprId]| {
            rest.iter().fold(first, |a, &b| exprs.binary(node, a, b))
        };
        Ok(match (function, arguments) {
            (Builtin::Min, [first, rest @ ..]) => fold(Expr::Min as fn(_, _) -> _, *first, rest),
            (Builtin::Max, [first, rest @ ..]) => fold(Expr::Max, *first, rest),
            (Builtin::Abs, [a]) => exprs.unary(Unary::Abs, *a),
            (Builtin::Floor, [a]) => exprs.unary(Unary::Floor, *a),
            (Builtin::Ceil, [a]) => exprs.unary(Unary::Ceil, *a),
            (Builtin::Round, [a]) => exprs.unary(Unary::Round, *a),
            (Builtin::Pow, [base, exponent]) => self.power(*base, *exponent, span),
            _ => return super::misplaced(span, "this call", "check its arguments"),
        })
    }

    /// Small whole powers become products, which keep the bounds that a general power loses.
    fn power(&mut self, base: ExprId, exponent: ExprId, span: Span) -> ExprId {
        let exprs = &mut self.model.exprs;
        if let (Sort::Int { .. }, Sort::Int { min: min @ 0.., max: max @ ..=62 }) =
            (exprs.sort(base), exprs.sort(exponent))
            && (max <= 8 || exprs.is_constant(base))
        {
            let mut powers = vec![exprs.int(1)];
            for last in 0..max as usize {
                powers.push(exprs.binary(Expr::Multiply, powers[last], base));
            }
            let position = exprs.plus(exponent, -min);
            return exprs.select(position, powers.split_off(min as usize));
        }
        let power = exprs.binary(Expr::Pow, base, exponent);
        let defined = exprs.power_is_defined(base, exponent);
        let words = ["this power with exponent ", " is undefined or too large"];
        self.require_of(defined, exponent, span, words);
        power
    }
}
