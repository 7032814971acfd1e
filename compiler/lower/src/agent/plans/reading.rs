//! Expressions in a plan, whose arguments and other names may be stored in control variables.

use agentc_base::Span;
use agentc_rules::{AgentId, Block, Domain, ExprId, Index, VarId};
use agentc_semantics::typed::{Expr, Mention, Name, Parameter};

use crate::build::select::{self, Array, Selection};
use crate::build::{blocks, checks, optional};
use crate::expr::Lower;
use crate::{Binding, Context, Fallible, Reader, Scope, expr};

#[derive(Clone, Copy)]
pub(super) enum Argument {
    Fixed(i64),
    Stored(VarId),
}

#[derive(Clone)]
pub(super) struct PlanScope<'p> {
    pub names: Scope<'p>,
    stored: Vec<Stored<'p>>,
}

/// The parameter is bound to a local rather than to its variable, since `once(food[p])` speaks of the
/// present `p`, not of the values that the variable had. Past operators refuse a local.
#[derive(Clone, Copy)]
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
        let mut scope = Self { names: cx.minds[agent.index()].scope.clone(), stored: Vec::new() };
        for ((Parameter { name, .. }, domain), argument) in
            parameters.iter().zip(domains).zip(arguments)
        {
            scope = match *argument {
                Argument::Fixed(value) => scope.with(&[(name, fixed(cx, domain, value))]),
                Argument::Stored(var) => scope.with_stored(cx, name, var),
            };
        }
        scope
    }

    pub fn with(&self, constants: &[(&'p Name, Binding<'p>)]) -> Self {
        let bind = |names: Scope<'p>, (name, binding): &(&'p _, Binding<'p>)| {
            names.bind(name, binding.clone())
        };
        Self { names: constants.iter().fold(self.names.clone(), bind), stored: self.stored.clone() }
    }

    pub fn with_stored(&self, cx: &mut Context<'p>, name: &'p Name, var: VarId) -> Self {
        let domain = cx.model[var].domain.clone();
        let (_, local) = cx.local(&name.text, domain.sort());
        let mut scope = self
            .with(&[(name, Binding::Value(optional::decode(cx, &domain, local), Some(domain)))]);
        scope.stored.retain(|earlier| earlier.name.span != name.span);
        scope.stored.push(Stored { name, local, var });
        scope
    }

    /// Its checks are left pending.
    pub fn read(&self, cx: &mut Context<'p>, written: &'p Expr) -> Fallible<ExprId> {
        self.read_by(cx, written, expr::value)
    }

    pub fn read_or_none(&self, cx: &mut Context<'p>, written: &'p Expr) -> Fallible<ExprId> {
        self.read_by(cx, written, expr::value_or_none)
    }

    fn read_by(
        &self,
        cx: &mut Context<'p>,
        written: &'p Expr,
        lower: Lower<'p>,
    ) -> Fallible<ExprId> {
        if self.stored.is_empty() {
            return lower(cx, written, &self.names);
        }
        let from = cx.checks.mark();
        let Some(value) = tentatively(cx, |cx| lower(cx, written, &self.names)) else {
            let (selection, scopes) = self.each_combination(cx, written.span)?;
            return select::value(cx, &selection, |cx, at| {
                lower(cx, written, &scopes[at as usize])
            });
        };
        let pairs: Vec<_> = self.stored.iter().map(|it| (it.local, cx.read(it.var))).collect();
        let replace = |leaf| pairs.iter().find(|pair| pair.0 == leaf).map_or(leaf, |pair| pair.1);
        let stored =
            |cx: &mut Context, expr| Ok(cx.model.exprs.substitute(expr, |_, leaf| replace(leaf)));
        checks::rewrite(cx, from, stored)?;
        stored(cx, value)
    }

    /// What `lower` makes of the text in the span, as it would in a program.
    pub fn run(
        &self,
        cx: &mut Context<'p>,
        span: Span,
        lower: &mut dyn FnMut(&mut Context<'p>, &Scope<'p>) -> Fallible<Block>,
    ) -> Fallible<Block> {
        let (mut block, mut names) = (Vec::new(), self.names.clone());
        for Stored { name, var, .. } in self.used_in(cx, span) {
            let value = cx.value_of(var);
            let value = blocks::hold(cx, value, &name.text, &mut block);
            names = names.bind(name, Binding::Value(value, Some(cx.model[var].domain.clone())));
        }
        if let Some(rest) = tentatively(cx, |cx| lower(cx, &names)) {
            return Ok([block, rest].concat());
        }
        let (selection, scopes) = self.each_combination(cx, span)?;
        let cases = selection.alternatives(&mut cx.model.exprs).into_iter();
        let cases = cases.map(|(selected, at)| Ok((selected, lower(cx, &scopes[at as usize])?)));
        Ok(super::one_of(cases.collect::<Fallible<_>>()?, span))
    }

    fn used_in(&self, cx: &Context<'p>, span: Span) -> Vec<Stored<'p>> {
        let is_used =
            |it: &Stored| cx.program.bound_uses(span).any(|(_, binder)| binder == it.name.span);
        self.stored.iter().copied().filter(is_used).collect()
    }

    /// For what needs its names to be constant, such as a past operator or a belief: a scope for
    /// each combination of their values, and which of them is the present one.
    fn each_combination(
        &self,
        cx: &mut Context<'p>,
        span: Span,
    ) -> Fallible<(Selection, Vec<Scope<'p>>)> {
        let used = self.used_in(cx, span);
        let array =
            Array::called("", 0, used.iter().map(|it| cx.model[it.var].domain.clone()).collect());
        cx.spend(select::combination_count(&array.domains), span)?;
        let values: Vec<_> = used.iter().map(|it| (cx.value_of(it.var), span)).collect();
        let selection = select::entries(cx, &array, &values)?;
        let scope = |position: u32| {
            let indices = used.iter().zip(select::combination(&array.domains, position.into()));
            let bound =
                indices.map(|(it, Index { domain, value })| (it.name, fixed(cx, &domain, value)));
            self.with(&Vec::from_iter(bound)).names
        };
        Ok((selection, array.entries().map(scope).collect()))
    }
}

fn fixed<'p>(cx: &mut Context<'p>, domain: &Domain, value: i64) -> Binding<'p> {
    Binding::Value(optional::constant(cx, domain, value), Some(domain.clone()))
}

/// Each argument that is a constant within its domain.
pub(super) fn constant_arguments<'p>(
    cx: &mut Context<'p>,
    goal: &'p Mention,
    domains: &[Domain],
    scope: &Scope<'p>,
) -> Vec<Option<i64>> {
    let within = |(argument, domain): (_, &Domain)| {
        if_constant(cx, argument, scope).filter(|value| domain.plain().values().contains(value))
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
    let value = tentatively(cx, |cx| expr::value(cx, written, &scope.by(Reader::Constant)))?;
    let faultless = cx.checks.pending.split_off(from).is_empty();
    cx.model.exprs.as_int(value).filter(|_| faultless)
}

/// Leaves nothing pending if the expression cannot be read so. The caller reads it again in another
/// way, which reports any real mistake.
fn tentatively<'p, T>(
    cx: &mut Context<'p>,
    lower: impl FnOnce(&mut Context<'p>) -> Fallible<T>,
) -> Option<T> {
    let lengths = (cx.checks.mark(), cx.checks.every_tick.len(), cx.checks.perceived.len());
    let value = lower(cx).ok();
    if value.is_none() {
        cx.checks.pending.truncate(lengths.0);
        cx.checks.every_tick.truncate(lengths.1);
        cx.checks.perceived.truncate(lengths.2);
    }
    value
}
