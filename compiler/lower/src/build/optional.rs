//! Optional values.
//!
//! `none` is a stand-in, so an optional is a tree of `If` and `Select` with `none` at some leaves. It is
//! split into a condition and a plain value before anything else is made of it, and only a variable
//! gives `none` a number. So optionals of different ranges meet without conversions.

use agentc_base::Span;
use agentc_rules::{Domain, Expr as Node, ExprId, Sort, Unary};
use rustc_hash::FxHashMap;

use crate::build::stand_in::{StandIn, Traits};
use crate::{Context, Hazard};

#[derive(Clone, Copy)]
pub struct Parts {
    pub is_none: ExprId,
    /// It means nothing where `is_none` holds, and is missing if that is everywhere.
    pub plain: Option<ExprId>,
}

pub fn none(cx: &mut Context) -> ExprId {
    if let Some(none) = cx.formulas.none {
        return none;
    }
    let (local, none) = cx.local("none", Sort::Int { min: 0, max: 0 });
    cx.formulas.stand_ins.insert(local, StandIn::None);
    *cx.formulas.none.insert(none)
}

pub fn is_optional(cx: &mut Context, value: ExprId) -> bool {
    cx.formulas.none.is_some() && cx.traits(value).any(Traits::NONE)
}

pub fn split(cx: &mut Context, value: ExprId) -> Parts {
    let whole = |plain| Parts { is_none: ExprId::FALSE, plain: Some(plain) };
    let (mut done, mut waiting) = (FxHashMap::<ExprId, Parts>::default(), vec![value]);
    while let Some(&id) = waiting.last().filter(|_| is_optional(cx, value)) {
        let (selector, leaves) = match &cx.model.exprs[id] {
            Node::If(condition, a, b) => (*condition, vec![*a, *b]),
            Node::Select(position, all) => (*position, all.to_vec()),
            _ => (id, Vec::new()),
        };
        let height = waiting.len();
        waiting.extend(
            leaves.iter().filter(|&&leaf| !done.contains_key(&leaf) && is_optional(cx, leaf)),
        );
        if waiting.len() > height {
            continue;
        }
        let parts = Vec::from_iter(
            leaves.iter().map(|leaf| done.get(leaf).copied().unwrap_or(whole(*leaf))),
        );
        let is_if = matches!(cx.model.exprs[id], Node::If(..));
        let mut merge = |all: Vec<ExprId>| match all[..] {
            [] => ExprId::TRUE,
            [a, b] if is_if => cx.model.exprs.if_else(selector, a, b),
            _ => cx.model.exprs.select(selector, all),
        };
        let filler = parts.iter().find_map(|it| it.plain);
        let plain =
            filler.map(|filler| merge(parts.iter().map(|it| it.plain.unwrap_or(filler)).collect()));
        done.insert(
            id,
            Parts { is_none: merge(parts.iter().map(|it| it.is_none).collect()), plain },
        );
        waiting.pop();
    }
    done.get(&value).copied().unwrap_or(whole(value))
}

pub fn join(cx: &mut Context, Parts { is_none, plain }: Parts) -> ExprId {
    match plain {
        Some(plain) if is_none == ExprId::FALSE => plain,
        _ => {
            let none = none(cx);
            cx.model.exprs.if_else(is_none, none, plain.unwrap_or(none))
        }
    }
}

/// Checks that it is not `none`.
pub fn plain<'a>(
    cx: &mut Context,
    value: ExprId,
    span: Span,
    hazard: impl FnOnce(&Context) -> Hazard<'a>,
) -> Option<ExprId> {
    let Parts { is_none, plain } = split(cx, value);
    if is_none != ExprId::FALSE {
        let (has_value, hazard) = (cx.model.exprs.not(is_none), hazard(cx));
        cx.checks.require(has_value, hazard, span);
    }
    plain
}

pub fn equal(cx: &mut Context, a: ExprId, b: ExprId) -> ExprId {
    let (a, b) = (split(cx, a), split(cx, b));
    let exprs = &mut cx.model.exprs;
    let same = a.plain.zip(b.plain).map_or(ExprId::FALSE, |(a, b)| exprs.equal(a, b));
    let both = [exprs.not(a.is_none), exprs.not(b.is_none), same];
    let ways = [exprs.and([a.is_none, b.is_none]), exprs.and(both)];
    exprs.or(ways)
}

/// The value that has this number in the domain.
pub fn decode(cx: &mut Context, domain: &Domain, number: ExprId) -> ExprId {
    let Some(none) = domain.none() else { return number };
    let ((min, max), exprs) = (domain.plain().bounds(), &mut cx.model.exprs);
    let plain = match domain.plain() {
        Domain::Bool => exprs.equals(number, 1),
        Domain::Real => number,
        _ => exprs.unary(Unary::Clamp { min, max }, number),
    };
    let none = exprs.value(none, domain.sort());
    let is_none = exprs.equal(number, none);
    join(cx, Parts { is_none, plain: Some(plain) })
}

/// The same for a constant.
pub fn constant(cx: &mut Context, domain: &Domain, number: i64) -> ExprId {
    let number = cx.model.exprs.value(number, domain.sort());
    decode(cx, domain, number)
}
