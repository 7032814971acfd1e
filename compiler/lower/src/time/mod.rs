//! Formulas about other ticks: the past, TTL, CTL, LTL, phases, knowledge and probability.
//!
//! `past`, `timed` and `logic` lower their operators to stand-ins, as methods of [`Here`]. `settle`
//! compiles those about the past to latches, and `unfold` gives the others to questions.

pub mod games;
pub mod logic;
pub mod memory;
pub mod moments;
mod past;
pub mod phases;
pub mod reward;
pub mod settle;
pub mod timed;
pub mod ttl;
pub mod unfold;

use agentc_base::Span;
use agentc_rules::{ExprId, Ttl};
use agentc_semantics::typed::Expr;

use self::memory::Origin;
use crate::build::{stand_in, words};
use crate::expr::constant;
use crate::{Context, Fallible, Scope};

/// The place of the operator that is being lowered.
pub struct Here<'a, 'p> {
    pub cx: &'a mut Context<'p>,
    pub scope: &'a Scope<'p>,
    pub span: Span,
}

impl<'p> Here<'_, 'p> {
    /// The stand-in for a statement.
    pub fn timed(&mut self, statement: Ttl) -> Fallible<ExprId> {
        stand_in::add_timed(self.cx, statement, self.origin())
    }

    /// Lowers something for each value of a count, and gives that of the case at hand.
    fn for_count(
        &mut self,
        count: &'p Expr,
        mut lower: impl FnMut(&mut Self, u32) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let mut so_far = None;
        for (values, cases) in constant::by_case(self.cx, &[count], self.scope)? {
            let value = lower(self, constant::as_count(values[0], count.span)?)?;
            let exprs = &mut self.cx.model.exprs;
            so_far = Some(so_far.map_or(value, |others| exprs.if_else(cases, value, others)));
        }
        Ok(so_far.unwrap_or(ExprId::FALSE))
    }

    fn origin(&self) -> Origin {
        let (agent, indices) =
            (self.scope.reader.agent(), self.scope.indices(&self.cx.model.exprs));
        Origin { agent, indices, span: self.span }
    }

    fn words(&self) -> String {
        words::of(self.cx, self.span, self.scope)
    }
}
