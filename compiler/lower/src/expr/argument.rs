//! Arguments of defs that can leave their parameter's range.
//!
//! A def is expanded with its arguments as they are, so this is no fault and the rules have no
//! check for it. Whether it happens depends on the guards around each use, as for a fault. So a
//! specification that has such an argument is lowered a second time, with checks, for the warning.

use std::ops::RangeInclusive;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId};
use agentc_semantics::typed::{Def, Parameter};
use rustc_hash::FxHashMap;

use crate::build::optional;
use crate::build::stand_in::Traits;
use crate::expr::types;
use crate::{Context, Hazard, Reader, Scope};

#[derive(Default)]
pub struct Arguments {
    /// The bounds of each parameter that is a range. Those of an agent's def may read its indices.
    ranges: FxHashMap<(Span, Option<AgentId>), Option<RangeInclusive<i64>>>,
    are_checked: bool,
    may_stray: bool,
}

impl Arguments {
    /// Leaves the rules as they are, and only finds out whether checks are needed.
    pub fn noting() -> Self {
        Self::default()
    }

    pub fn checking() -> Self {
        Self { are_checked: true, ..Self::default() }
    }

    pub fn need_checks(&self) -> bool {
        self.may_stray
    }
}

pub fn note_ranges<'p>(cx: &mut Context<'p>, def: &'p Def, inner: &Scope<'p>) {
    for Parameter { name, ty } in &def.parameters {
        if !cx.arguments.ranges.contains_key(&(name.span, inner.owner)) {
            // A def works whatever its parameter's type is, even one that has no values.
            let range = match types::finite(cx, ty, inner) {
                Ok(Some(Domain::Range { min, max })) => Some(min..=max),
                Ok(_) | Err(_) => None,
            };
            cx.arguments.ranges.insert((name.span, inner.owner), range);
        }
    }
}

/// For one use, in this scope, of the parameter that is declared at `parameter`.
pub fn check(cx: &mut Context, value: ExprId, span: Span, parameter: Span, scope: &Scope) {
    let Some(Some(range)) = cx.arguments.ranges.get(&(parameter, scope.owner)) else { return };
    let (min, max) = range.clone().into_inner();
    let Some(value) = optional::split(cx, value).plain else { return };
    if cx.model.exprs.sort(value).bounds().is_some_and(|(low, high)| min <= low && high <= max) {
        return;
    }
    let name = cx.program.sources.text(parameter);
    let fault = Hazard::DefArgument { name, min, max }.at(span);
    if scope.reader == Reader::Constant {
        cx.report(fault.as_warning());
    } else if !cx.traits(value).any(Traits::TIMED | Traits::LOGIC | Traits::PROBABILITY) {
        cx.arguments.may_stray = true;
        if cx.arguments.are_checked {
            cx.checks.add(cx.model.exprs.within(value, min, max), fault);
        }
    }
}
