//! Quantifiers over finitely many values.

use agentc_base::Span;
use agentc_rules::{Domain, Expr as Node, ExprId, Exprs, Sort};
use agentc_semantics::typed::{Binders, Expr, Name, Quantifier, Values};

use crate::build::{checks, optional};
use crate::expr::{self, compare, connective, types};
use crate::{Binding, Context, Fallible, Hazard, Scope};

/// One of the values of a quantifier or a loop.
pub struct Element {
    /// Whether it is among them, since the ends of a range may vary.
    pub present: ExprId,
    pub value: ExprId,
    pub domain: Option<Domain>,
}

impl Element {
    pub fn bind<'p>(&self, name: &'p Name, scope: &Scope<'p>) -> Scope<'p> {
        scope.bind(name, Binding::Value(self.value, self.domain.clone()))
    }
}

/// One combination of values for some binders.
pub struct Combination<'p> {
    /// Whether it is among them, and passes the filter.
    pub present: ExprId,
    pub scope: Scope<'p>,
}

/// Every element is evaluated, so none protects another from a fault.
pub fn lower<'p>(
    cx: &mut Context<'p>,
    quantifier: Quantifier,
    binders: &'p Binders,
    body: &'p Expr,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let is_numeric = matches!(quantifier, Quantifier::Sum | Quantifier::Min | Quantifier::Max);
    let (lower, mut terms) = (if is_numeric { expr::lower } else { expr::formula }, Vec::new());
    let all = combinations(cx, binders, scope, span, &mut |_, _, _| Ok(()))?;
    for Combination { present, scope } in filtered(cx, all, &binders.filter, expr::formula)? {
        let from = cx.checks.mark();
        terms.push((present, lower(cx, body, &scope)?));
        if present != ExprId::TRUE {
            checks::only_under(cx, from, present);
        }
    }
    let absent = match quantifier {
        Quantifier::Forall => ExprId::TRUE,
        Quantifier::Exists | Quantifier::Count => ExprId::FALSE,
        Quantifier::Sum => cx.model.exprs.int(0),
        Quantifier::Min | Quantifier::Max => {
            let pick = if quantifier == Quantifier::Min { Node::Min } else { Node::Max };
            let (found, best) = extreme(&mut cx.model.exprs, pick, &terms);
            cx.checks.require(found, Hazard::NoExtreme, span);
            return Ok(best);
        }
    };
    let exprs = &mut cx.model.exprs;
    let operands =
        Vec::from_iter(terms.iter().map(|&(present, value)| exprs.if_else(present, value, absent)));
    Ok(match quantifier {
        Quantifier::Forall => exprs.and(operands),
        Quantifier::Exists => exprs.or(operands),
        _ => exprs.sum(operands),
    })
}

/// Whether any of the values is present, and the least or the greatest of those.
pub fn extreme(
    exprs: &mut Exprs,
    pick: fn(ExprId, ExprId) -> Node,
    terms: &[(ExprId, ExprId)],
) -> (ExprId, ExprId) {
    let better = |(found, best), (present, value)| {
        let both = exprs.binary(pick, best, value);
        let taken = exprs.if_else(found, both, value);
        (exprs.or([found, present]), exprs.if_else(present, taken, best))
    };
    terms.iter().copied().reduce(better).unwrap_or_else(|| (ExprId::FALSE, exprs.int(0)))
}

/// In order, the last name moving fastest. `prepare` is given each name's elements before they are bound.
pub fn combinations<'p>(
    cx: &mut Context<'p>,
    binders: &'p Binders,
    scope: &Scope<'p>,
    span: Span,
    prepare: &mut Prepare<'_, 'p>,
) -> Fallible<Vec<Combination<'p>>> {
    let mut all = vec![Combination { present: ExprId::TRUE, scope: scope.clone() }];
    for (name, values) in &binders.each {
        for outer in std::mem::take(&mut all) {
            let from = cx.checks.mark();
            let mut inner = elements(cx, values, &outer.scope, span)?;
            checks::only_under(cx, from, outer.present);
            prepare(cx, name, &mut inner)?;
            all.extend(inner.iter().map(|element| Combination {
                present: cx.model.exprs.and([outer.present, element.present]),
                scope: element.bind(name, &outer.scope),
            }));
        }
    }
    Ok(all)
}

/// Without those for which the filter is false outright.
pub fn filtered<'p>(
    cx: &mut Context<'p>,
    all: Vec<Combination<'p>>,
    filter: &'p Option<Expr>,
    lower: expr::Lower<'p>,
) -> Fallible<Vec<Combination<'p>>> {
    let Some(filter) = filter else { return Ok(all) };
    let mut kept = Vec::new();
    for Combination { present, scope } in all {
        let from = cx.checks.mark();
        let fits = lower(cx, filter, &scope)?;
        checks::only_under(cx, from, present);
        if !connective::skips(fits, &scope) {
            kept.push(Combination { present: cx.model.exprs.and([present, fits]), scope });
        }
    }
    Ok(kept)
}

pub fn elements<'p>(
    cx: &mut Context<'p>,
    values: &'p Values,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Vec<Element>> {
    let (domain, ends) = match values {
        Values::Type(ty) => (types::domain(cx, ty, scope)?, None),
        Values::Range(ends) => {
            let ends = [expr::lower(cx, &ends[0], scope)?, expr::lower(cx, &ends[1], scope)?];
            let widest = (-Sort::LARGEST, Sort::LARGEST);
            match ends.map(|end| cx.model.exprs.sort(end).bounds().unwrap_or(widest)) {
                [(min, _), (_, max)] if min > max => return Ok(Vec::new()),
                [(min, _), (_, max)] => (Domain::Range { min, max }, Some(ends)),
            }
        }
        Values::Set(all) => return listed(cx, all, scope),
    };
    cx.spend(domain.size(), span)?;
    let element = |value| {
        let value = optional::constant(cx, &domain, value);
        let present =
            ends.map_or(ExprId::TRUE, |ends| compare::between(&mut cx.model.exprs, ends, value));
        Element { present, value, domain: Some(domain.clone()) }
    };
    Ok(domain.values().map(element).collect())
}

/// A value that is listed twice counts once.
fn listed<'p>(cx: &mut Context<'p>, all: &'p [Expr], scope: &Scope<'p>) -> Fallible<Vec<Element>> {
    let mut elements: Vec<Element> = Vec::new();
    for each in all {
        let (value, domain) = (expr::or_none(cx, each, scope)?, types::of(cx, each.ty));
        cx.spend(elements.len() as u64, each.span)?;
        let repeats =
            Vec::from_iter(elements.iter().map(|it| optional::equal(cx, it.value, value)));
        let exprs = &mut cx.model.exprs;
        let repeated = exprs.or(repeats);
        elements.push(Element { present: exprs.not(repeated), value, domain });
    }
    Ok(elements)
}

type Prepare<'a, 'p> =
    dyn FnMut(&mut Context<'p>, &'p Name, &mut Vec<Element>) -> Fallible<()> + 'a;
