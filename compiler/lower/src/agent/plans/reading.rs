//! Expressions in a plan, whose arguments may be stored in control variables.

use agentc_rules::{AgentId, Domain, ExprId, Index, VarId};
use agentc_semantics::typed::{Expr, Mention, Name, Parameter};

use crate::build::checks;
use crate::build::select::{self, Array};
use crate::{Binding, Context, Fallible, Reader, Scope, expr};

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Fixed(i64),
    Stored(VarId),
}

pub(super) struct PlanScope<'p> {
    pub names: Scope<'p>,
    stored: Vec<Stored<'p>>,
}

/// The parameter is bound to a local rather than to its variable, since `once(food[p])` speaks of the
/// present `p`, not of the values that the variable had. Past operators refuse a local.
struct Stored<'p> {
    name: &'p Name,
    local: ExprId,
    var: VarId,
}

impl<'p> PlanScope<'p> {
    pub fn new(
        cx: &mut Context<'p>,
        agent: AgentId,
        parameters: &'p [Parameter],
        domains: &[Domain],
        arguments: &[Argument],
    ) -> Self {
        let (mut names, mut stored) = (cx.minds[agent.index()].scope.clone(), Vec::new());
        for ((Parameter { name, .. }, domain), argument) in
            parameters.iter().zip(domains).zip(arguments)
        {
            let value = match *argument {
                Argument::Fixed(value) => cx.model.exprs.value(value, domain.sort()),
                Argument::Stored(var) => {
                    let (_, local) = cx.local(&name.text, domain.sort());
                    stored.push(Stored { name, local, var });
                    local
                }
            };
            names = names.bind(name, Binding::Value(value, Some(domain.clone())));
        }
        Self { names, stored }
    }

    /// Its checks are left pending.
    pub fn read(&self, cx: &mut Context<'p>, written: &'p Expr) -> Fallible<ExprId> {
        if self.stored.is_empty() {
            return expr::value(cx, written, &self.names);
        }
        let from = cx.checks.mark();
        let Some(value) = tentative_value(cx, written, &self.names) else {
            return self.read_for_each_argument(cx, written);
        };
        let pairs: Vec<_> = self.stored.iter().map(|it| (it.local, cx.read(it.var))).collect();
        let replace = |leaf| pairs.iter().find(|pair| pair.0 == leaf).map_or(leaf, |pair| pair.1);
        let stored =
            |cx: &mut Context, expr| Ok(cx.model.exprs.substitute(expr, |_, leaf| replace(leaf)));
        checks::rewrite(cx, from, stored)?;
        stored(cx, value)
    }

    /// For what needs its arguments to be constant, such as a past operator or a belief.
    fn read_for_each_argument(&self, cx: &mut Context<'p>, written: &'p Expr) -> Fallible<ExprId> {
        let is_used = |it: &&Stored| {
            cx.program.bound_uses(written.span).any(|(_, binder)| binder == it.name.span)
        };
        let used: Vec<&Stored> = self.stored.iter().filter(is_used).collect();
        let array =
            Array::called("", 0, used.iter().map(|it| cx.model[it.var].domain.clone()).collect());
        cx.spend(select::combination_count(&array.domains), written.span)?;
        let values: Vec<_> = used.iter().map(|it| (cx.read(it.var), written.span)).collect();
        let selection = select::entries(cx, &array, &values)?;
        select::value(cx, &selection, |cx, position| {
            let (mut names, indices) =
                (self.names.clone(), select::combination(&array.domains, position.into()));
            for (stored, Index { domain, value }) in used.iter().zip(indices) {
                let value = cx.model.exprs.value(value, domain.sort());
                names = names.bind(stored.name, Binding::Value(value, Some(domain)));
            }
            expr::value(cx, written, &names)
        })
    }
}

/// Each argument that is a constant within its domain.
pub(super) fn constant_arguments<'p>(
    cx: &mut Context<'p>,
    goal: &'p Mention,
    domains: &[Domain],
    scope: &Scope<'p>,
) -> Vec<Option<i64>> {
    let within = |(argument, domain): (_, &Domain)| {
        if_constant(cx, argument, scope).filter(|value| domain.values().contains(value))
    };
    goal.arguments.iter().zip(domains).map(within).collect()
}

/// Its value, if it is constant and cannot fault.
pub(super) fn if_constant<'p>(
    cx: &mut Context<'p>,
    written: &'p Expr,
    scope: &Scope<'p>,
) -> Option<i64> {
    let from = cx.checks.mark();
    let value = tentative_value(cx, written, &scope.by(Reader::Constant))?;
    let faultless = cx.checks.pending.split_off(from).is_empty();
    cx.model.exprs.as_int(value).filter(|_| faultless)
}

/// Leaves nothing pending if the expression cannot be read so. The caller reads it again in another
/// way, which reports any real mistake.
fn tentative_value<'p>(
    cx: &mut Context<'p>,
    written: &'p Expr,
    scope: &Scope<'p>,
) -> Option<ExprId> {
    let lengths = (cx.checks.mark(), cx.checks.every_tick.len(), cx.checks.perceived.len());
    let value = expr::value(cx, written, scope).ok();
    if value.is_none() {
        cx.checks.pending.truncate(lengths.0);
        cx.checks.every_tick.truncate(lengths.1);
        cx.checks.perceived.truncate(lengths.2);
    }
    value
}
