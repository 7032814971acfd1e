//! The values of types, and the instances of declarations that have parameters.

use agentc_base::Span;
use agentc_rules::{Domain, ExprId, Index, Record, Sort};
use agentc_semantics::typed::{self, AliasId, Parameter, Ty, Type, TypeKind};

use crate::build::{optional, select};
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
            let value = optional::constant(cx, domain, *value);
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

/// That of a variable, which may also be real.
pub fn of_variable<'p>(cx: &mut Context<'p>, ty: &'p Type, scope: &Scope<'p>) -> Fallible<Domain> {
    let program = cx.program;
    match &program.unaliased(ty).kind {
        TypeKind::Real => Ok(Domain::Real),
        TypeKind::Optional(plain) if matches!(program.unaliased(plain).kind, TypeKind::Real) => {
            Ok(Domain::Real.optional())
        }
        _ => domain(cx, ty, scope),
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
        TypeKind::Int | TypeKind::Real | TypeKind::Interval(_) | TypeKind::Time => Ok(None),
        TypeKind::Alias(id) => alias(cx, id),
        TypeKind::Record(ref it) => Ok(Some(Domain::Records([record(cx, it)?].into()))),
        TypeKind::Optional(ref plain) => {
            finite(cx, plain, scope)?.map(|it| with_none(it, ty.span)).transpose()
        }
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

pub fn alias(cx: &mut Context, id: AliasId) -> Fallible<Option<Domain>> {
    if let Some(known) = cx.declared.types.get(&id) {
        return Ok(known.clone());
    }
    let domain = finite(cx, &cx.program[id], &Scope::default())?;
    cx.declared.types.insert(id, domain.clone());
    Ok(domain)
}

/// Of a record type or a message.
pub fn record<'p>(
    cx: &mut Context<'p>,
    typed::Record { name, fields }: &'p typed::Record,
) -> Fallible<Record> {
    let domains = cx.nested(name.span, |cx| domains(cx, fields, &Scope::default()))?;
    let fields = fields.iter().map(|field| field.name.text.clone()).zip(domains).collect();
    Record::new(name.text.clone(), fields).map_or_else(|| Mistake::RecordTooLarge.at(name.span), Ok)
}

pub fn with_none(domain: Domain, span: Span) -> Fallible<Domain> {
    match domain.plain() {
        Domain::Enum(values) if values.iter().any(|value| value == "none") => {
            Mistake::TwoNones.at(span)
        }
        plain if plain.bounds().0 == -Sort::LARGEST => Mistake::NotAnInteger.at(span),
        _ => Ok(domain.optional()),
    }
}

/// The domain of a truth value, an enum value, or a record that has been lowered.
pub fn of(cx: &Context, ty: Ty) -> Option<Domain> {
    match ty {
        Ty::Bool => Some(Domain::Bool),
        Ty::Enum(id) => Some(Domain::Enum(cx.program[id].clone())),
        Ty::Record(id) => cx.declared.types.get(&id)?.clone(),
        Ty::Int | Ty::Real | Ty::Time | Ty::Open => None,
    }
}

/// A domain that has room for these values. `known` is that of their type, if it tells one.
pub fn holding(
    cx: &mut Context,
    known: Option<Domain>,
    values: &[ExprId],
    span: Span,
) -> Fallible<Option<Domain>> {
    let parts = Vec::from_iter(values.iter().map(|&value| optional::split(cx, value)));
    let sorts = Vec::from_iter(parts.iter().filter_map(|it| Some(cx.model.exprs.sort(it.plain?))));
    let plain = match known.as_ref().map(Domain::plain) {
        Some(Domain::Range { .. }) | None
            if !sorts.is_empty() && sorts.iter().all(|sort| *sort == Sort::Bool) =>
        {
            Domain::Bool
        }
        Some(Domain::Range { .. }) | None => {
            let Some(bounds) = sorts.iter().map(|sort| sort.bounds()).collect::<Option<Vec<_>>>()
            else {
                return Ok(None);
            };
            let (min, max) =
                bounds.into_iter().reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
            Domain::Range { min, max }
        }
        Some(known) => known.clone(),
    };
    let has_none = parts.iter().any(|it| it.is_none != ExprId::FALSE);
    Ok(Some(if has_none { with_none(plain, span)? } else { plain }))
}

/// The same, for a value that must be stored. Only what reads a real is stored as one.
pub fn to_store(
    cx: &mut Context,
    known: Option<Domain>,
    values: &[ExprId],
    span: Span,
) -> Fallible<Domain> {
    if let Some(domain) = holding(cx, known, values, span)? {
        return Ok(domain);
    }
    let read = cx.model.exprs.variables(values.iter().copied());
    if !read.into_iter().any(|var| cx.model[var].domain.is_real()) {
        return Mistake::EndlessValue.at(span);
    }
    let has_none = values.iter().any(|&value| optional::is_optional(cx, value));
    Ok(if has_none { Domain::Real.optional() } else { Domain::Real })
}
