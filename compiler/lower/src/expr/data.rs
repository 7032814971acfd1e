//! Records and tables.

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{Domain, Expr as Node, ExprId, Index};
use agentc_semantics::typed::{AliasId, Cells, Const, ConstId, Expr, ExprKind, Mention, Ty};

use crate::build::record;
use crate::build::select::Array;
use crate::expr::{self, constant, names, types};
use crate::{Context, Fallible, Mistake, Scope};

pub fn record<'p>(
    cx: &mut Context<'p>,
    id: AliasId,
    values: &'p [Expr],
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (domain, values) =
        (types::alias(cx, id)?, expr::arguments(cx, values, scope, expr::or_none)?);
    let made = domain.as_ref().and_then(Domain::record).map(|it| record::make(cx, it, &values));
    Ok(made.unwrap_or(ExprId::FALSE))
}

/// With the field's domain.
pub fn field<'p>(
    cx: &mut Context<'p>,
    owner: &'p Expr,
    name: &str,
    scope: &Scope<'p>,
) -> Fallible<(ExprId, Domain)> {
    let (whole, domain) = match (owner.ty, owner.bare()) {
        (Ty::Record(id), _) => (expr::lower(cx, owner, scope)?, types::alias(cx, id)?),
        (_, ExprKind::Field(outer, name)) => {
            let (value, domain) = field(cx, outer, name, scope)?;
            (expr::plain(cx, value, owner, scope), Some(domain))
        }
        _ => expr::lower(cx, owner, scope).map(|value| (value, domain_of_variable(cx, value)))?,
    };
    let named =
        |record: &agentc_rules::Record| record.fields.iter().position(|(field, _)| field == name);
    let found = domain.as_ref().and_then(Domain::record).and_then(|it| Some((it, named(it)?)));
    let Some((record, at)) = found else {
        return Mistake::NoSuchField { name: name.into() }.at(owner.span);
    };
    Ok((record::field(cx, record, whole, at), record.fields[at].1.clone()))
}

/// The type of a variable of `self` is known only from the variable that is read.
fn domain_of_variable(cx: &Context, mut value: ExprId) -> Option<Domain> {
    loop {
        value = match &cx.model.exprs[value] {
            Node::Var(var) | Node::Before(var) => return Some(cx.model[*var].domain.clone()),
            Node::Select(_, entries) => entries[0],
            Node::Unary(_, inner) | Node::If(_, inner, _) => *inner,
            _ => return None,
        }
    }
}

pub fn lookup<'p>(
    cx: &mut Context<'p>,
    id: ConstId,
    cell: &'p Mention,
    scope: &Scope<'p>,
) -> Fallible<ExprId> {
    let (array, values) = &*table(cx, id)?;
    let cells = names::selected(cx, array, cell, |cx, index| expr::or_none(cx, index, scope))?;
    Ok(cells
        .pick(&mut cx.model.exprs, cells.entries.iter().map(|&at| values[at as usize]).collect()))
}

pub fn table(cx: &mut Context, id: ConstId) -> Fallible<Rc<(Array, Vec<ExprId>)>> {
    if let Some(table) = cx.declared.tables.get(&id) {
        return Ok(table.clone());
    }
    let (Const { name, indices, value, .. }, scope) = (&cx.program[id], Scope::default());
    let table = cx.nested(name.span, |cx| {
        let (array, mut values) =
            (Array::indexed(name, 0, types::domains(cx, indices, &scope)?), Vec::new());
        for cell in types::instances(cx, indices, &scope, name.span)? {
            values.push(constant::or_none(cx, written_for(value, &cell.indices)?, &cell.scope)?);
        }
        Ok(Rc::new((array, values)))
    })?;
    cx.declared.tables.insert(id, table.clone());
    Ok(table)
}

/// The expression that gives the cell with these indices.
pub fn written_for<'p>(cells: &'p Cells, indices: &[Index]) -> Fallible<&'p Expr> {
    let miscount =
        |given: usize, wanted, span: &Span| Mistake::ListLength { given, wanted }.at(*span);
    match (cells, indices) {
        (Cells::Each(value), _) => Ok(value),
        (Cells::List(all, span), [Index { domain, value }, rest @ ..]) => match domain.size() {
            size if size == all.len() as u64 => {
                written_for(&all[value.abs_diff(domain.bounds().0) as usize], rest)
            }
            size => miscount(all.len(), size, span),
        },
        (Cells::List(all, span), []) => miscount(all.len(), 1, span),
    }
}
