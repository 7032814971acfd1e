//! The predicates of an agent: whether it is awake, and what it perceives, does and is prepared to do.

use agentc_rules::{ActionId, AgentId, ExprId};
use agentc_semantics::Builtin;
use agentc_syntax::ast;

use super::call::Reference;
use super::guard::Guard;
use super::scope::{Context, Reader, Scope};
use super::{Fallible, Lowerer, misplaced};

impl<'p> Lowerer<'p> {
    pub(super) fn predicate(
        &mut self,
        predicate: Builtin,
        argument: ast::ExprId,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = reference.span;
        self.for_owner(reference, scope, context, |lowerer, agent| match predicate {
            Builtin::Sensed => Ok(lowerer.perception(agent, argument, scope, context)?.0),
            Builtin::Observed => {
                let (sensed, holds) = lowerer.perception(agent, argument, scope, context)?;
                Ok(lowerer.model.exprs.and([sensed, holds]))
            }
            Builtin::Believes | Builtin::Intends => {
                lowerer.attitude(agent, predicate, argument, scope, context)
            }
            Builtin::Prepared if context.reader.agent().is_some() => misplaced(
                span,
                "`prepared`",
                "it speaks of the end of a tick, so it belongs in questions",
            ),
            Builtin::Performs | Builtin::Prepared => {
                let action = Reference::of(argument, scope)?;
                let table = lowerer.action_table(agent, action.name, action.span)?;
                let actions = lowerer.entries(
                    &table,
                    action.arguments,
                    "argument",
                    scope,
                    context,
                    action.span,
                )?;
                lowerer.for_selected(&actions, |lowerer, action| {
                    lowerer.as_ended(context, |lowerer| {
                        Ok(lowerer.action_predicate(predicate, ActionId(action)))
                    })
                })
            }
            _ => {
                lowerer.refuse_mind_in_behaviour(context, span)?;
                let goal = Reference::of(argument, scope)?;
                let lower = |&argument| lowerer.expr(argument, scope, context);
                let arguments: Vec<ExprId> =
                    goal.arguments.iter().map(lower).collect::<Fallible<_>>()?;
                lowerer.plan_predicate(agent, predicate, &goal.name.text, &arguments, goal.span)
            }
        })
    }

    pub(super) fn awake(
        &mut self,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        self.for_owner(reference, scope, context, |lowerer, agent| {
            Ok(lowerer.model[agent].awake.map_or(ExprId::TRUE, |var| lowerer.read(var)))
        })
    }

    /// `self.awake` is the predicate unless this use of the def is on an agent with such a variable.
    pub(super) fn is_awake_of_self(&self, reference: Reference<'p>, scope: &Scope<'p>) -> bool {
        let name = reference.name.text.as_str();
        let lacks = |agent: AgentId| !self.minds[agent.index()].variables.contains_key(name);
        name == "awake" && reference.arguments.is_empty() && scope.owner.is_some_and(lacks)
    }

    fn action_predicate(&mut self, predicate: Builtin, action: ActionId) -> ExprId {
        if predicate == Builtin::Performs {
            return self.read(self.model[action].performs);
        }
        let mind = &self.minds[self.model[action].agent.index()];
        self.model.exprs.or(mind.prepared.get(&action).into_iter().flatten().copied())
    }

    /// Whether all that an expression mentions was perceived, and its value over the perceived values.
    pub(super) fn perception(
        &mut self,
        agent: AgentId,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<(ExprId, ExprId)> {
        let (outer, from) = (std::mem::take(&mut self.mentions), self.pending.len());
        let value = self.as_ended(context, |lowerer| {
            lowerer.expr(expr, scope, Context { observer: Some(agent), ..context })
        });
        let mentions = std::mem::replace(&mut self.mentions, outer);
        let sensed = self.model.exprs.and(mentions);
        let sensed = if context.reader == Reader::Act { self.ended(sensed) } else { sensed };
        self.protect(from, &mut Guard::of(sensed));
        Ok((sensed, value?))
    }
}
