//! How large the model's integers get. Those of NuSMV and PRISM have 32 bits.

use agentc_base::Span;
use agentc_rules::{Expr, ExprId, Exprs, Model, Sort, Statement};
use rustc_hash::FxHashSet;

use super::rules::expression;

/// The same in both directions, so that a sign can always be changed.
pub(super) const LARGEST_INT: u128 = i32::MAX as u128;

/// The furthest that a value can be from zero. A fraction has no such bound.
pub(super) fn size(sort: Sort) -> Option<u128> {
    sort.bounds().map(|(min, max)| min.unsigned_abs().max(max.unsigned_abs()).into())
}

/// Whether it is an integer that needs more than 32 bits.
pub(super) fn is_wide(sort: Sort) -> bool {
    size(sort).is_some_and(|size| size > LARGEST_INT)
}

/// The furthest from zero that an integer gets in the last operation of an expression.
pub(super) fn reach(exprs: &Exprs, id: ExprId) -> u128 {
    let size_of = |id: ExprId| size(exprs.sort(id)).unwrap_or(0);
    match exprs[id] {
        Expr::Multiply(a, b) => size_of(a) * size_of(b),
        Expr::Sum(ref all) => {
            let (mut low, mut high, mut furthest) = (0i128, 0i128, 0);
            for (min, max) in all.iter().filter_map(|&term| exprs.sort(term).bounds()) {
                (low, high) = (low + i128::from(min), high + i128::from(max));
                furthest = furthest.max(low.unsigned_abs()).max(high.unsigned_abs());
            }
            furthest
        }
        // The multiple of `b` that is taken away lies below `a`.
        Expr::Mod(a, b) if exprs.sort(a).bounds().is_some_and(|(min, _)| min < 0) => {
            size_of(a) + size_of(b)
        }
        _ => size_of(id),
    }
}

/// A variable or an expression that is too large, as the user would know it.
pub(super) struct Culprit {
    pub text: String,
    pub span: Span,
}

pub(super) fn wide_variables(model: &Model) -> impl Iterator<Item = Culprit> {
    model.variables.iter().filter_map(|variable| {
        let (min, max) = variable.values().into_inner();
        is_wide(Sort::Int { min, max })
            .then(|| Culprit { text: variable.name.clone(), span: variable.span })
    })
}

/// The innermost expression that passes the test in each place that has one: in the rules, and in
/// these conditions of questions.
pub(super) fn culprits(
    model: &Model,
    asked: impl IntoIterator<Item = (ExprId, Span)>,
    is_too_large: impl Fn(ExprId) -> bool,
) -> impl Iterator<Item = Culprit> {
    let mut innermost: Vec<Option<ExprId>> = Vec::with_capacity(model.exprs.count());
    for id in model.exprs.ids() {
        let mut found = None;
        model.exprs[id].for_each_operand(|operand| {
            // A large constant says less than the operation that it stands in.
            let widen = |inner| if model.exprs.is_constant(inner) { id } else { inner };
            found = found.or(innermost[operand.0 as usize].map(widen));
        });
        innermost.push(found.or(is_too_large(id).then_some(id)));
    }
    let (mut exprs, mut spans) = (FxHashSet::default(), FxHashSet::default());
    (evaluated(model).into_iter().chain(asked))
        .filter_map(move |(root, span)| Some((innermost[root.0 as usize]?, span)))
        .filter(move |&(expr, span)| exprs.insert(expr) && spans.insert(span))
        .map(|(expr, span)| Culprit { text: expression(model, expr), span })
}

/// Each expression of the rules, with the nearest place that is known for it.
fn evaluated(model: &Model) -> Vec<(ExprId, Span)> {
    let latches = model.variables.iter().filter_map(|it| Some((it.next?, it.span)));
    let mut all: Vec<_> =
        model.events.iter().map(|it| (it.guard, it.span)).chain(latches).collect();
    // A `let` has no place, and takes that of the next statement.
    let mut unplaced = Vec::new();
    for statement in model.statements() {
        unplaced.extend(statement.exprs());
        let span = match statement {
            Statement::Assign { span, .. } | Statement::Any { span, .. } => Some(*span),
            Statement::Choose { span, .. } | Statement::Random { span, .. } => Some(*span),
            Statement::If { arms, .. } => arms.first().map(|arm| arm.span),
            Statement::Require(check) => Some(check.fault.span),
            Statement::Assume(_) => model.init_spans.first().copied(),
            Statement::Let { .. } | Statement::Note(_) => None,
        };
        if let Some(span) = span {
            all.extend(unplaced.drain(..).map(|expr| (expr, span)));
        }
    }
    all
}
