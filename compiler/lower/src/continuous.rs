//! Params with decimal ends.

use agentc_rules::{Continuous, Domain, Real, Role, nearest_double};
use agentc_semantics::typed::{Param, TypeKind};

use crate::build::select::Array;
use crate::build::variables::{self, Naming};
use crate::expr::constant;
use crate::{Context, Fallible, Mistake, Scope};

/// Its ends, or `None` if the param is finite.
pub fn bounds<'p>(
    cx: &mut Context<'p>,
    Param { ty, .. }: &'p Param,
) -> Fallible<Option<[Real; 2]>> {
    let ends = match &cx.program.unaliased(ty).kind {
        TypeKind::Interval(ends) => ends,
        TypeKind::Real => return Mistake::UnboundedParam.at(ty.span),
        _ => return Ok(None),
    };
    let scope = &Scope::default();
    let ends = [constant::number(cx, &ends[0], scope)?, constant::number(cx, &ends[1], scope)?];
    let width = nearest_double(&ends[1]) - nearest_double(&ends[0]);
    if width.is_normal() && width > 0.0 {
        Ok(Some(ends))
    } else {
        Mistake::EmptyInterval.at(ty.span)
    }
}

/// One that `--set` gave a value gets no variable, and so leaves the model exact.
pub fn declare<'p>(cx: &mut Context<'p>, param: &'p Param) -> Fallible<()> {
    let (Some(ends), Param { symbol, name, .. }) = (bounds(cx, param)?, param) else {
        return Ok(());
    };
    let open = match cx.declared.continuous.get(symbol) {
        Some(value) => Err(nearest_double(value)),
        None => Ok(variables::declare(
            cx,
            None,
            Naming::single(&name.text),
            Domain::Real,
            Role::Continuous,
            name.span,
        )?),
    };
    cx.declared.arrays.extend(
        open.ok().map(|var| ((*symbol, None), Array::indexed(name, var.index(), Vec::new()))),
    );
    let bounds = ends.each_ref().map(nearest_double);
    cx.model.continuous.push(Continuous { name: name.text.clone(), bounds, open, span: name.span });
    Ok(())
}
