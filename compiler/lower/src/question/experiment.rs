//! `experiment` and `measure` declarations.

use agentc_base::Span;
use agentc_rules::{Body, Experiment, Measure, VarId};
use agentc_semantics::typed;

use super::{shown, take_checks};
use crate::expr::constant;
use crate::{Context, Fallible, Reader, Scope, expr};

pub fn lower<'p>(cx: &mut Context<'p>, written: &'p typed::Experiment) -> Fallible<Body> {
    let between = VarId(constant::entry(cx, None, &written.between)?);
    let observed = written.observed.iter().map(|it| shown(cx, it, expr::value_or_none));
    Ok(Body::Experiment(Experiment {
        between,
        observed: observed.collect::<Fallible<_>>()?,
        expect: written.expect.clone(),
    }))
}

/// What would be a fault in a question only leaves the tick out.
pub fn measure<'p>(
    cx: &mut Context<'p>,
    written: &'p typed::Measure,
    name: String,
    span: Span,
) -> Fallible<()> {
    let when = expr::when(cx, &written.when, &Scope::of(Reader::Tick))?;
    let value = shown(cx, &written.value, expr::value)?.part;
    let by = written.by.iter().map(|it| shown(cx, it, expr::value)).collect::<Fallible<_>>()?;
    let remembers = cx.model.exprs.and(cx.checks.every_tick.drain(..).map(|check| check.holds));
    let defined = take_checks(cx, span)?.into_iter().map(|check| check.holds);
    let when = cx.model.exprs.and(defined.chain([when]));
    cx.model.measures.push(Measure {
        name,
        aggregate: written.aggregate,
        value,
        when,
        by,
        remembers,
        span,
    });
    Ok(())
}
