//! Params with decimal ends.

use agentc_rules::{Continuous, Domain, Real, Role, nearest_double};
use agentc_semantics::typed::{Param, Type, TypeKind};

use crate::build::select::Array;
use crate::build::variables;
use crate::expr::constant;
use crate::{Context, Fallible, Mistake, Scope};

/// The ends of a param's type, or `None` if it is finite.
pub fn bounds<'p>(cx: &mut Context<'p>, ty: &'p Type) -> Fallible<Option<[Real; 2]>> {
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
    let Param { symbol, name, ty } = param;
    let Some(ends) = bounds(cx, ty)? else { return Ok(()) };
    let open = if let Some(value) = cx.declared.continuous.entry(*symbol).or_default() {
        Err(nearest_double(value))
    } else {
        let var =
            variables::single(cx, None, &name.text, Domain::Real, Role::Continuous, name.span)?;
        cx.declared.arrays.insert((*symbol, None), Array::indexed(name, var.index(), Vec::new()));
        Ok(var)
    };
    let bounds = ends.each_ref().map(nearest_double);
    cx.model.continuous.push(Continuous { name: name.text.clone(), bounds, open, span: name.span });
    Ok(())
}
