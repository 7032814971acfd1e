//! Quantifiers over finitely many values.

use agentc_base::Span;
use agentc_rules::{Domain, ExprId, Sort};
use agentc_semantics::typed::{Expr, Name, Quantified, Quantifier, Values};

use crate::build::checks;
use crate::expr::{self, compare, types};
use crate::{Binding, Context, Fallible, Scope};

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

/// Every element is evaluated, so none protects another from a fault.
pub fn lower<'p>(
    cx: &mut Context<'p>,
    Quantified { quantifier, name, over, body }: &'p Quantified<Values>,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    let elements = elements(cx, over, scope, span)?;
    let mut operands = Vec::with_capacity(elements.len());
    let absent = match quantifier {
        Quantifier::Forall => ExprId::TRUE,
        Quantifier::Exists | Quantifier::Count => ExprId::FALSE,
        Quantifier::Sum => cx.model.exprs.int(0),
    };
    let lower = if *quantifier == Quantifier::Sum { expr::lower } else { expr::formula };
    for element in elements {
        let from = cx.checks.mark();
        let value = lower(cx, body, &element.bind(name, scope))?;
        if element.present != ExprId::TRUE {
            checks::only_under(cx, from, element.present);
        }
        operands.push(cx.model.exprs.if_else(element.present, value, absent));
    }
    Ok(match quantifier {
        Quantifier::Forall => cx.model.exprs.and(operands),
        Quantifier::Exists => cx.model.exprs.or(operands),
        Quantifier::Count | Quantifier::Sum => cx.model.exprs.sum(operands),
    })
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
    let exprs = &mut cx.model.exprs;
    let element = |value| {
        let value = exprs.value(value, domain.sort());
        let present = ends.map_or(ExprId::TRUE, |ends| compare::between(exprs, ends, value));
        Element { present, value, domain: Some(domain.clone()) }
    };
    Ok(domain.values().map(element).collect())
}

/// A value that is listed twice counts once.
fn listed<'p>(cx: &mut Context<'p>, all: &'p [Expr], scope: &Scope<'p>) -> Fallible<Vec<Element>> {
    let mut elements: Vec<Element> = Vec::new();
    for each in all {
        let (value, domain) = (expr::lower(cx, each, scope)?, types::of(cx, each.ty));
        cx.spend(elements.len() as u64, each.span)?;
        let exprs = &mut cx.model.exprs;
        let repeats: Vec<ExprId> = elements.iter().map(|it| exprs.equal(it.value, value)).collect();
        let repeated = exprs.or(repeats);
        elements.push(Element { present: exprs.not(repeated), value, domain });
    }
    Ok(elements)
}
