//! Names, with their owner, indices or arguments: variables, defs and built-in functions.

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Expr, ExprId, Role, VarId};
use agentc_semantics::{Builtin, Symbol, Target};
use agentc_syntax::ast::{self, ExprKind};

use super::scope::{Binding, Context, Reader, Scope};
use super::select::{Selection, Table};
use super::symbols::{Declared, Home};
use super::{Fallible, Lowerer, error, misplaced};

/// `owner.name[arguments]` or `owner.name(arguments)`, of which only the name need be there.
#[derive(Clone, Copy)]
pub(super) struct Reference<'p> {
    pub expr: ast::ExprId,
    pub owner: Option<ast::ExprId>,
    pub name: &'p ast::Name,
    pub arguments: &'p [ast::ExprId],
    pub span: Span,
}

impl<'p> Reference<'p> {
    pub fn of(expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<Self> {
        let span = scope.span_of(expr);
        let (head, arguments) = match scope.kind(expr) {
            ExprKind::Index { array, indices } => (scope.kind(*array), &indices[..]),
            ExprKind::Call { callee, arguments } => (scope.kind(*callee), &arguments[..]),
            bare => (bare, &[][..]),
        };
        match head {
            ExprKind::Name(name) => Ok(Self { expr, owner: None, name, arguments, span }),
            ExprKind::Member { owner, name } => {
                Ok(Self { expr, owner: Some(*owner), name, arguments, span })
            }
            _ => misplaced(span, "this expression", "write a name"),
        }
    }
}

impl<'p> Lowerer<'p> {
    pub(super) fn reference(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let reference = Reference::of(expr, scope)?;
        let not_a_value =
            || misplaced(reference.span, &format!("`{}`", reference.name.text), "write a value");
        match scope.target(reference.name) {
            Some(Target::Value { index, .. }) => Ok(self.model.exprs.int(index.into())),
            Some(Target::Bound(binder)) => match scope.binding(binder) {
                Some(Binding::Value(value, _)) => Ok(*value),
                Some(Binding::Argument(argument, caller)) => {
                    let value = self.expr(*argument, caller, context)?;
                    let span = caller.span_of(*argument);
                    self.check_argument(value, span, binder, scope, context);
                    Ok(value)
                }
                Some(Binding::Time(_) | Binding::Agent(_)) | None => not_a_value(),
            },
            Some(Target::Builtin(Builtin::Awake)) => self.awake(reference, scope, context),
            Some(Target::OfSelf) if self.is_awake_of_self(reference, scope) => {
                self.awake(reference, scope, context)
            }
            Some(Target::Builtin(builtin)) => self.builtin(builtin, reference, scope, context),
            Some(Target::OfSelf) => self.agent_variable(reference, scope, context),
            Some(Target::Declared(symbol)) => match self.symbols.get(symbol) {
                Some(Declared::Const(value)) => self.const_value(symbol, value),
                Some(Declared::Param(..) | Declared::WorldVar | Declared::AgentVar)
                    if context.reader == Reader::Constant =>
                {
                    self.not_constant(reference.span)
                }
                Some(Declared::Param(..)) => {
                    let var = VarId(self.table(symbol, None, reference.span)?.first);
                    Ok(self.read(var))
                }
                Some(Declared::WorldVar) => self.world_variable(symbol, reference, scope, context),
                Some(Declared::AgentVar) => self.agent_variable(reference, scope, context),
                Some(Declared::Def(def, home)) => {
                    self.def(symbol, def, home, reference, scope, context)
                }
                Some(
                    Declared::Type(_)
                    | Declared::Procedure(..)
                    | Declared::Agent
                    | Declared::Event(_),
                )
                | None => not_a_value(),
            },
            None => not_a_value(),
        }
    }

    pub(super) fn table(
        &self,
        symbol: Symbol,
        agent: Option<AgentId>,
        span: Span,
    ) -> Fallible<Table> {
        match self.tables.get(&(symbol, agent)) {
            Some(table) => Ok(table.clone()),
            None => {
                misplaced(span, "this name", "initial values read only consts, params and indices")
            }
        }
    }

    /// The entries of a table that these indices or arguments can stand for.
    pub(super) fn entries(
        &mut self,
        table: &Table,
        indices: &[ast::ExprId],
        what: &str,
        scope: &Scope<'p>,
        context: Context,
        span: Span,
    ) -> Fallible<Selection> {
        self.expect_arity(table, indices.len(), what, span)?;
        let lower = |&index| Ok((self.expr(index, scope, context)?, scope.span_of(index)));
        let indices: Vec<(ExprId, Span)> = indices.iter().map(lower).collect::<Fallible<_>>()?;
        self.select(table, &indices, what)
    }

    /// The members of `self` are known only here.
    pub(super) fn expect_arity(
        &self,
        table: &Table,
        given: usize,
        what: &str,
        span: Span,
    ) -> Fallible<()> {
        if given == table.domains.len() {
            return Ok(());
        }
        let help = format!("it takes {}", table.domains.len());
        error(
            Code::UnfitExpression,
            format!("`{}` needs one {what} for each of its own", table.name),
            span,
            "",
            help,
        )
    }

    fn world_variable(
        &mut self,
        symbol: Symbol,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        if context.reader == Reader::Case {
            return misplaced(
                reference.span,
                "a variable",
                "only consts, params and indices can be read here",
            );
        }
        let table = self.table(symbol, None, reference.span)?;
        let cells =
            self.entries(&table, reference.arguments, "index", scope, context, reference.span)?;
        match context.observer.or(context.reader.agent()) {
            Some(agent) => {
                let value = self.perceived_cell(agent, &table, &cells, context, reference.span)?;
                self.phrase(value, reference.expr, scope, context);
                Ok(value)
            }
            None => self.for_selected(&cells, |lowerer, cell| Ok(lowerer.read(VarId(cell)))),
        }
    }

    fn agent_variable(
        &mut self,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        self.for_owner(reference, scope, context, |lowerer, agent| {
            lowerer.refuse_mind_in_behaviour(context, reference.span)?;
            let table = lowerer.agent_table(agent, reference)?;
            let cells = lowerer.entries(
                &table,
                reference.arguments,
                "index",
                scope,
                context,
                reference.span,
            )?;
            lowerer.for_selected(&cells, |lowerer, cell| Ok(lowerer.read(VarId(cell))))
        })
    }

    pub(super) fn agent_table(&self, agent: AgentId, reference: Reference<'p>) -> Fallible<Table> {
        match self.minds[agent.index()].variables.get(reference.name.text.as_str()) {
            Some(&symbol) => self.table(symbol, Some(agent), reference.span),
            None => self.lacks(agent, "variable", reference.name, reference.span),
        }
    }

    pub(super) fn lacks<T>(
        &self,
        agent: AgentId,
        kind: &str,
        name: &ast::Name,
        span: Span,
    ) -> Fallible<T> {
        let message = format!("`{}` has no {kind} `{}`", self.model[agent].name, name.text);
        error(
            Code::UnfitExpression,
            message,
            span,
            "",
            "use this def only with agents that have it",
        )
    }

    pub(super) fn refuse_mind_in_behaviour(&self, context: Context, span: Span) -> Fallible<()> {
        if !matches!(context.reader, Reader::Behaviour(_)) {
            return Ok(());
        }
        let help = "a behaviour is what can be seen from outside: percepts, params and actions; use a `program` for the rest";
        error(
            Code::UnknowableRead,
            "a behaviour cannot read the agent's variables",
            span,
            "this is internal to the agent",
            help,
        )
    }

    /// The agents that an expression such as `robot[i]` or `self` can stand for.
    pub(super) fn agents(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Selection> {
        let reference = Reference::of(expr, scope)?;
        match (scope.target(reference.name), scope.owner) {
            (Some(Target::Declared(symbol)), _)
                if matches!(self.symbols.get(symbol), Some(Declared::Agent)) =>
            {
                let table = self.table(symbol, None, reference.span)?;
                self.entries(&table, reference.arguments, "index", scope, context, reference.span)
            }
            (Some(Target::Bound(_)), Some(agent)) => Ok(Selection::one(agent.0)),
            _ => misplaced(reference.span, "this", "name an agent"),
        }
    }

    /// Lowers something of an agent's: of the one that the reference names, or else of the one whose scope this is.
    pub(super) fn for_owner(
        &mut self,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
        mut lower: impl FnMut(&mut Self, AgentId) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let span = reference.span;
        match context.reader {
            Reader::Constant => return self.not_constant(span),
            Reader::Case => {
                return misplaced(
                    span,
                    "an agent's state",
                    "only consts, params and indices can be read here",
                );
            }
            Reader::Guard => {
                return misplaced(
                    span,
                    "an agent's state",
                    "this condition reads only the present world",
                );
            }
            _ => {}
        }
        let agents = self.owners(reference, scope, context)?;
        if let Some(reader) = context.observer.or(context.reader.agent())
            && agents.entries != [reader.0]
        {
            let message = format!("`{}` cannot read another agent", self.model[reader].name);
            return error(
                Code::UnknowableRead,
                message,
                span,
                "",
                "let the other agent change a world variable, and add a `sees` for it",
            );
        }
        self.for_selected(&agents, |lowerer, agent| lower(lowerer, AgentId(agent)))
    }

    pub(super) fn owners(
        &mut self,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Selection> {
        match (reference.owner, scope.owner.or(context.reader.agent())) {
            (Some(owner), _) => self.agents(owner, scope, context),
            (None, Some(agent)) => Ok(Selection::one(agent.0)),
            (None, None) => {
                let name = &reference.name.text;
                misplaced(
                    reference.span,
                    &format!("a bare `{name}`"),
                    &format!("say whose it is, as in `mouse.{name}`"),
                )
            }
        }
    }

    fn def(
        &mut self,
        symbol: Symbol,
        def: &'p ast::Def,
        home: Home,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let seen = context.observer.or(context.reader.agent());
        let seen = seen
            .map(|agent| self.perceived_def(agent, symbol, reference, scope, context))
            .transpose()?
            .flatten();
        let expand = |lowerer: &mut Self, agent: Option<AgentId>| {
            let inner = lowerer.def_scope(symbol, def, home, agent, reference.arguments, scope);
            lowerer.note_ranges(def, &inner);
            lowerer.nested(reference.span, |lowerer| lowerer.expr(def.body, &inner, context))
        };
        let value = match seen {
            Some(value) => value,
            None if def.receiver.is_none() && home == Home::File => expand(self, None)?,
            None => {
                let agents = self.owners(reference, scope, context)?;
                self.for_selected(&agents, |lowerer, agent| expand(lowerer, Some(AgentId(agent))))?
            }
        };
        if self
            .program
            .sources
            .path(Scope::of(self.program, symbol.item).span(def.name.loc))
            .starts_with("std.")
        {
            self.wording.prefer(value, reference.expr, scope);
        }
        self.phrase(value, reference.expr, scope, context);
        Ok(value)
    }

    /// The scope in which a def or a procedure is declared.
    pub(super) fn home_scope(
        &self,
        symbol: Symbol,
        home: Home,
        agent: Option<AgentId>,
    ) -> Scope<'p> {
        match (home, agent) {
            (Home::Agent, Some(agent)) if self.minds[agent.index()].scope.id == symbol.item => {
                self.minds[agent.index()].scope.clone()
            }
            _ => Scope::of(self.program, symbol.item),
        }
    }

    pub(super) fn def_scope(
        &self,
        symbol: Symbol,
        def: &'p ast::Def,
        home: Home,
        agent: Option<AgentId>,
        arguments: &[ast::ExprId],
        caller: &Scope<'p>,
    ) -> Scope<'p> {
        let mut inner = self.home_scope(symbol, home, agent);
        if let (Some(receiver), Some(agent)) = (&def.receiver, agent) {
            inner = inner.owned_by(agent).bind(receiver, Binding::Agent(agent));
        }
        let bind = |inner: Scope<'p>, (parameter, &argument): (&'p ast::Parameter, _)| {
            inner.bind(&parameter.name, Binding::Argument(argument, caller.clone()))
        };
        def.parameters.iter().zip(arguments).fold(inner, bind)
    }

    fn builtin(
        &mut self,
        builtin: Builtin,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        use Builtin::*;
        let span = reference.span;
        let value = match (builtin, reference.arguments) {
            (Abs | Min | Max | Floor | Ceil | Round | Pow, arguments) => {
                let lower = |&argument| self.expr(argument, scope, context);
                let arguments: Vec<ExprId> =
                    arguments.iter().map(lower).collect::<Fallible<_>>()?;
                return self.function(builtin, &arguments, span);
            }
            (Enabled, &[event]) => self.enabled(event, scope, context)?,
            (Before, &[inner]) if context.reader == Reader::Act => {
                self.as_ended(context, |lowerer| lowerer.expr(inner, scope, context))?
            }
            (Before, _) => {
                return misplaced(
                    span,
                    "`before`",
                    "it belongs in events, `every tick` and action bodies; elsewhere use `previously`",
                );
            }
            (Original, &[inner]) if context.reader == Reader::Near => {
                let value = self.value(inner, scope, Reader::Tick)?;
                self.map_variables(value, |_| true)
            }
            (Previously | Once | Historically | Times, _) => {
                self.past_operator(builtin, reference, scope, context)?
            }
            (Sensed | Observed | Performs | Prepared | Believes | Intends, &[argument])
            | (Requested | Desires | Pursues | Succeeded | Failed, &[argument]) => {
                self.predicate(builtin, argument, reference, scope, context)?
            }
            (
                Knows | Common | Distributed | Au | Eu | Always | Eventually | Next | Pmin | Pmax,
                _,
            ) => self.logic_function(builtin, reference, scope, context)?,
            _ => {
                return misplaced(
                    span,
                    &format!("`{}`", reference.name.text),
                    "see the language reference for its use",
                );
            }
        };
        self.phrase(value, reference.expr, scope, context);
        Ok(value)
    }

    /// An event's guard. From outside `act`, what it says of the tick just ended is said of the present one.
    fn enabled(
        &mut self,
        event: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let reference = Reference::of(event, scope)?;
        let found = match scope.target(reference.name) {
            Some(Target::Declared(symbol)) => {
                self.symbols.get(symbol).map(|declared| (symbol, declared))
            }
            _ => None,
        };
        let Some((symbol, Declared::Event(rule))) = found else {
            return misplaced(reference.span, "this", "name an event");
        };
        let home = Scope::of(self.program, symbol.item);
        let inner =
            self.bind_arguments(&rule.parameters, home, reference.arguments, scope, context, None)?;
        let Some(guard) = rule.when else { return Ok(ExprId::TRUE) };
        if context.reader != Reader::Tick || context.observer.is_some() {
            return self.nested(reference.span, |lowerer| lowerer.formula(guard, &inner, context));
        }
        let present = |lowerer: &mut Self, expr| {
            Ok(lowerer.model.exprs.substitute(expr, |exprs, leaf| match exprs[leaf] {
                Expr::Before(var) => exprs.var(var, exprs.sort(leaf)),
                _ => leaf,
            }))
        };
        let from = self.pending.len();
        let guard =
            self.nested(reference.span, |lowerer| lowerer.condition(guard, &inner, Reader::Act))?;
        self.map_checks(from, present)?;
        present(self, guard)
    }

    /// In `act`, makes an expression and its checks speak of the tick just ended.
    pub(super) fn as_ended(
        &mut self,
        context: Context,
        lower: impl FnOnce(&mut Self) -> Fallible<ExprId>,
    ) -> Fallible<ExprId> {
        let from = self.pending.len();
        let value = lower(self)?;
        if context.reader != Reader::Act {
            return Ok(value);
        }
        self.map_checks(from, |lowerer, expr| Ok(lowerer.ended(expr)))?;
        Ok(self.ended(value))
    }

    /// `act` changes only the world and the latches, so the other variables are read as they are.
    pub(super) fn ended(&mut self, expr: ExprId) -> ExprId {
        self.map_variables(expr, |variable| variable.role == Role::World || variable.next.is_some())
    }

    fn map_variables(
        &mut self,
        expr: ExprId,
        to_before: impl Fn(&agentc_rules::Variable) -> bool,
    ) -> ExprId {
        let variables = &self.model.variables;
        self.model.exprs.substitute(expr, |exprs, leaf| match exprs[leaf] {
            Expr::Var(var) if to_before(&variables[var.index()]) => {
                exprs.before(var, exprs.sort(leaf))
            }
            _ => leaf,
        })
    }
}
