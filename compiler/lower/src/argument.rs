//! Arguments of defs that can leave their parameter's range.
//!
//! A def is expanded with its arguments as they are, so this is no fault and the rules have no
//! check for it. Whether it happens depends on the guards around each use, as for a fault. So a
//! specification that has such an argument is lowered a second time, with checks, for the warning.

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId, Fault, FaultKind};
use agentc_semantics::Symbol;
use agentc_syntax::ast::{self, Loc};
use rustc_hash::FxHashMap;

use super::Lowerer;
use super::scope::{Context, Reader, Scope};
use super::traits::Traits;

#[derive(Default)]
pub(super) struct Arguments {
    /// For each parameter, its name and bounds if it is a range. Those of an agent's def may read its indices.
    ranges: FxHashMap<(Symbol, Option<AgentId>), Option<(String, i64, i64)>>,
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

impl<'p> Lowerer<'p> {
    pub(super) fn note_ranges(&mut self, def: &'p ast::Def, inner: &Scope<'p>) {
        for parameter in &def.parameters {
            let key = (inner.symbol(&parameter.name), inner.owner);
            if !self.arguments.ranges.contains_key(&key) {
                // A def works whatever its parameter's type is, even one that has no values.
                let range = match self.finite_domain(&parameter.ty, inner) {
                    Ok(Some(Domain::Range { min, max })) => {
                        Some((parameter.name.text.clone(), min, max))
                    }
                    Ok(_) | Err(_) => None,
                };
                self.arguments.ranges.insert(key, range);
            }
        }
    }

    /// For one use, in this scope, of the parameter that is declared at `parameter`.
    pub(super) fn check_argument(
        &mut self,
        value: ExprId,
        span: Span,
        parameter: Loc,
        scope: &Scope<'p>,
        context: Context,
    ) {
        let key = (Symbol { item: scope.id, loc: parameter }, scope.owner);
        let Some(&Some((ref name, min, max))) = self.arguments.ranges.get(&key) else { return };
        let bounds = self.model.exprs.sort(value).bounds();
        if bounds.is_some_and(|(low, high)| min <= low && high <= max) {
            return;
        }
        let message = format!("the argument for `{name}` can be outside {min}..{max}");
        let fault = Fault { message, offender: None, kind: FaultKind::DefArgument, span };
        if context.reader == Reader::Constant {
            self.report(fault.as_warning());
        } else if !self.traits(value).any(Traits::TIMED | Traits::LOGIC | Traits::PROBABILITY) {
            self.arguments.may_stray = true;
            if self.arguments.are_checked {
                let inside = self.model.exprs.within(value, min, max);
                self.pend(inside, fault);
            }
        }
    }
}
