//! Records and messages as numbers, in which each field is a digit.

use agentc_base::Span;
use agentc_rules::{Domain, Expr as Node, ExprId, Record, Unary};

use crate::build::{checks, optional};
use crate::{Context, Target};

/// Checks each value against its field.
pub fn make(cx: &mut Context, record: &Record, values: &[(ExprId, Span)]) -> ExprId {
    let narrow = |((name, domain), &(value, span)): (&(String, Domain), _)| {
        checks::narrow(cx, value, domain, span, Target::Field { name, record: &record.name })
    };
    let numbers: Vec<ExprId> = record.fields.iter().zip(values).map(narrow).collect();
    pack(cx, record, &numbers)
}

/// From the number of each field in its domain.
fn pack(cx: &mut Context, record: &Record, numbers: &[ExprId]) -> ExprId {
    let exprs = &mut cx.model.exprs;
    let digit = |(at, &number): (usize, _)| {
        let (digit, stride) =
            (exprs.plus(number, -record.fields[at].1.bounds().0), exprs.int(record.stride(at)));
        exprs.binary(Node::Multiply, digit, stride)
    };
    let digits: Vec<ExprId> = numbers.iter().enumerate().map(digit).collect();
    exprs.sum(digits)
}

fn number_of(cx: &mut Context, record: &Record, whole: ExprId, field: usize) -> ExprId {
    let (exprs, domain) = (&mut cx.model.exprs, &record.fields[field].1);
    let (stride, size) = (exprs.int(record.stride(field)), exprs.int(domain.size() as i64));
    let shifted =
        if record.stride(field) == 1 { whole } else { exprs.binary(Node::Div, whole, stride) };
    let digit = exprs.binary(Node::Mod, shifted, size);
    if *domain == Domain::Bool {
        exprs.equals(digit, 1)
    } else {
        exprs.plus(digit, domain.bounds().0)
    }
}

pub fn field(cx: &mut Context, record: &Record, whole: ExprId, field: usize) -> ExprId {
    let number = number_of(cx, record, whole, field);
    optional::decode(cx, &record.fields[field].1, number)
}

/// The record with one field changed to the value that has this number in the field's domain.
pub fn with_field(
    cx: &mut Context,
    record: &Record,
    whole: ExprId,
    field: usize,
    number: ExprId,
) -> ExprId {
    let each = |at| if at == field { number } else { number_of(cx, record, whole, at) };
    let numbers: Vec<ExprId> = (0..record.fields.len()).map(each).collect();
    pack(cx, record, &numbers)
}

/// Whether a value is one of the `size` that begin at `first`, and which of them.
pub fn among(cx: &mut Context, value: ExprId, first: i64, size: i64) -> (ExprId, ExprId) {
    let exprs = &mut cx.model.exprs;
    let is_among = if size == 1 {
        exprs.equals(value, first)
    } else {
        exprs.within(value, first, first + size - 1)
    };
    let number = exprs.plus(value, -first);
    (is_among, exprs.unary(Unary::Clamp { min: 0, max: size - 1 }, number))
}
