//! Plans as finite control.

use agentc_semantics::Builtin;
use agentc_syntax::{Span, ast};

use super::{Fallible, Lowerer, error};
use crate::{AgentId, Block, ExprId};

#[derive(Default)]
pub(super) struct Plans<'p>(std::marker::PhantomData<&'p ()>);

impl Lowerer<'_> {
    /// Declares an agent's control variables. Its percepts are not lowered yet.
    pub(super) fn declare_plans(&mut self, agent: AgentId) -> Fallible<()> {
        let mind = &self.minds[agent.index()];
        match mind.members.iter().find(|member| matches!(member.kind, ast::MemberKind::Plan(_))) {
            Some(plan) => {
                error("E300", "plans are not built yet", mind.scope.span(plan.loc), "", "")
            }
            None => Ok(()),
        }
    }

    /// Step (3) of the agent's `inf`. For an interleaved agent the caller runs it only while awake.
    pub(super) fn plan_step(&mut self, _agent: AgentId) -> Fallible<Block> {
        Ok(Vec::new())
    }

    /// The values of all of the agent's plan predicates, for knowledge.
    pub(super) fn plan_view(&mut self, _agent: AgentId) -> Vec<ExprId> {
        Vec::new()
    }

    /// `requested`, `desires`, `pursues`, `succeeded` or `failed`, over control variables.
    pub(super) fn plan_predicate(
        &mut self,
        _agent: AgentId,
        _predicate: Builtin,
        _goal: &str,
        _arguments: &[ExprId],
        span: Span,
    ) -> Fallible<ExprId> {
        error("E300", "plans are not built yet", span, "", "")
    }
}
