//! The values of types, and the instances of declarations that have parameters.

use agentc_base::Span;
use agentc_rules::{Domain, Index};
use agentc_semantics::typed::{Parameter, Ty, Type, TypeKind};

use crate::build::select;
use crate::expr::constant;
use crate::{Binding, Context, Fallible, Mistake, Scope};

/// One member of a family of agents, actions, events or behaviours.
pub struct Instance<'p> {
    pub indices: Vec<Index>,
    pub scope: Scope<'p>,
}

/// Each combination of values of the parameters, in ascending order, bound in its own scope.
pub fn instances<'p>(
    cx: &mut Context<'p>,
    parameters: &'p [Parameter],
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Vec<Instance<'p>>> {
    let domains = domains(cx, parameters, scope)?;
    let count = select::combination_count(&domains);
    cx.spend(count.saturating_mul(parameters.len() as u64 * 2 + 1), span)?;
    let instance = |position| {
        let (indices, mut scope) = (select::combination(&domains, position), scope.clone());
        for (parameter, Index { domain, value }) in parameters.iter().zip(&indices) {
            let value = cx.model.exprs.value(*value, domain.sort());
            scope = scope.bind(&parameter.name, Binding::Value(value, Some(domain.clone())));
        }
        Instance { indices, scope }
    };
    Ok((0..count).map(instance).collect())
}

pub fn domains<'p>(
    cx: &mut Context<'p>,
    parameters: &'p [Parameter],
    scope: &Scope<'p>,
) -> Fallible<Vec<Domain>> {
    parameters.iter().map(|parameter| domain(cx, &parameter.ty, scope)).collect()
}

pub fn domain<'p>(cx: &mut Context<'p>, ty: &'p Type, scope: &Scope<'p>) -> Fallible<Domain> {
    match finite(cx, ty, scope)? {
        Some(domain) => Ok(domain),
        None => Mistake::EndlessType { name: cx.program.sources.text(ty.span).into() }.at(ty.span),
    }
}

/// `None` if it has endlessly many values.
pub fn finite<'p>(
    cx: &mut Context<'p>,
    ty: &'p Type,
    scope: &Scope<'p>,
) -> Fallible<Option<Domain>> {
    let program = cx.program;
    match ty.kind {
        TypeKind::Bool => Ok(Some(Domain::Bool)),
        TypeKind::Int | TypeKind::Real | TypeKind::Time => Ok(None),
        TypeKind::Alias(id) => finite(cx, &program[id], &Scope::default()),
        TypeKind::Enum(id) if program[id].is_empty() => Mistake::EmptyEnum.at(ty.span),
        TypeKind::Enum(id) => Ok(of(cx, Ty::Enum(id))),
        TypeKind::Range(ref ends) => {
            match (constant::int(cx, &ends[0], scope)?, constant::int(cx, &ends[1], scope)?) {
                (min, max) if min <= max => Ok(Some(Domain::Range { min, max })),
                (min, max) => Mistake::EmptyRange { min, max }.at(ty.span),
            }
        }
    }
}

/// The domain of a truth value or an enum value.
pub fn of(cx: &Context, ty: Ty) -> Option<Domain> {
    match ty {
        Ty::Bool => Some(Domain::Bool),
        Ty::Enum(id) => Some(Domain::Enum(cx.program[id].clone())),
        Ty::Int | Ty::Real | Ty::Time | Ty::Open => None,
    }
}
