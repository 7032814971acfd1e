//! Expressions in a plan, whose arguments may be stored in control variables.

use agentc_rules::{AgentId, Domain, ExprId, VarId};
use agentc_semantics::Target;
use agentc_syntax::ast;

use crate::scope::{Binding, Reader, Scope};
use crate::select::{Table, combination, combination_count};
use crate::{Fallible, Lowerer};

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Fixed(i64),
    Stored(VarId),
}

pub(super) struct PlanScope<'p> {
    agent: AgentId,
    pub names: Scope<'p>,
    stored: Vec<Stored<'p>>,
}

/// The parameter is bound to a local rather than to its variable, since `once(food[p])` speaks of the
/// present `p`, not of the values that the variable had. Past operators refuse a local.
struct Stored<'p> {
    name: &'p ast::Name,
    local: ExprId,
    var: VarId,
}

impl<'p> Lowerer<'p> {
    pub(super) fn plan_scope(
        &mut self,
        agent: AgentId,
        plan: &'p ast::Guarded,
        domains: &[Domain],
        arguments: &[Argument],
    ) -> PlanScope<'p> {
        let mut scope =
            PlanScope { agent, names: self.minds[agent.index()].scope.clone(), stored: Vec::new() };
        for ((ast::Parameter { name, .. }, domain), argument) in
            plan.parameters.iter().zip(domains).zip(arguments)
        {
            let value = match *argument {
                Argument::Fixed(value) => self.model.exprs.value(value, domain.sort()),
                Argument::Stored(var) => {
                    let (_, local) = self.local(&name.text, domain.sort());
                    scope.stored.push(Stored { name, local, var });
                    local
                }
            };
            scope.names = scope.names.bind(name, Binding::Value(value, Some(domain.clone())));
        }
        scope
    }

    /// Its checks are left pending.
    pub(super) fn read_in_plan(
        &mut self,
        expr: ast::ExprId,
        scope: &PlanScope<'p>,
    ) -> Fallible<ExprId> {
        let reader = Reader::Agent(scope.agent);
        if scope.stored.is_empty() {
            return self.value(expr, &scope.names, reader);
        }
        let from = self.pending.len();
        let Some(value) = self.tentative_value(expr, &scope.names, reader) else {
            return self.read_for_each_argument(expr, scope);
        };
        let pairs: Vec<_> = scope.stored.iter().map(|it| (it.local, self.read(it.var))).collect();
        let stored = |lowerer: &mut Self, expr| {
            let replace =
                |leaf| pairs.iter().find(|pair| pair.0 == leaf).map_or(leaf, |pair| pair.1);
            Ok(lowerer.model.exprs.substitute(expr, |_, leaf| replace(leaf)))
        };
        self.map_checks(from, stored)?;
        stored(self, value)
    }

    /// For what needs its arguments to be constant, such as a past operator or a belief.
    fn read_for_each_argument(
        &mut self,
        expr: ast::ExprId,
        scope: &PlanScope<'p>,
    ) -> Fallible<ExprId> {
        let (span, item) = (scope.names.span_of(expr), scope.names.item);
        let is_used = |stored: &&Stored<'p>| {
            item.targets.iter().any(|(&loc, &target)| {
                target == Target::Bound(stored.name.loc)
                    && (span.range.start..span.range.end).contains(&item.span(loc).range.start)
            })
        };
        let used: Vec<&Stored<'p>> = scope.stored.iter().filter(is_used).collect();
        let domains: Vec<Domain> =
            used.iter().map(|it| self.model[it.var].domain.clone()).collect();
        self.spend(combination_count(&domains), span)?;
        let values: Vec<_> = used.iter().map(|it| (self.read(it.var), span)).collect();
        let table = Table { name: String::new(), first: 0, domains };
        let selection = self.select(&table, &values, "argument")?;
        self.for_selected(&selection, |lowerer, position| {
            let mut names = scope.names.clone();
            for (stored, index) in used.iter().zip(combination(&table.domains, position.into())) {
                let value = lowerer.model.exprs.value(index.value, index.domain.sort());
                names = names.bind(stored.name, Binding::Value(value, Some(index.domain)));
            }
            lowerer.value(expr, &names, Reader::Agent(scope.agent))
        })
    }

    /// Each argument that is a constant within its domain.
    pub(super) fn constant_arguments(
        &mut self,
        invocation: &ast::Invocation,
        domains: &[Domain],
        scope: &Scope<'p>,
    ) -> Vec<Option<i64>> {
        let constant = |(&argument, domain): (_, &Domain)| {
            self.constant_in_plan(argument, scope).filter(|value| domain.values().contains(value))
        };
        invocation.arguments.iter().zip(domains).map(constant).collect()
    }

    /// Its value, if it is constant and cannot fault.
    pub(super) fn constant_in_plan(&mut self, expr: ast::ExprId, scope: &Scope<'p>) -> Option<i64> {
        let from = self.pending.len();
        let value = self.tentative_value(expr, scope, Reader::Constant)?;
        let faultless = self.pending.split_off(from).is_empty();
        self.model.exprs.as_int(value).filter(|_| faultless)
    }

    /// Leaves nothing pending if the expression cannot be read so. The caller reads it again in another
    /// way, which reports any real mistake.
    fn tentative_value(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Option<ExprId> {
        let lengths = (self.pending.len(), self.tick_checks.len(), self.mentions.len());
        let value = self.value(expr, scope, reader).ok();
        if value.is_none() {
            self.pending.truncate(lengths.0);
            self.tick_checks.truncate(lengths.1);
            self.mentions.truncate(lengths.2);
        }
        value
    }
}
