//! Types, params and variables.

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Domain, ExprId, Index, Role, Statement, VarId, Variable};
use agentc_semantics::{Builtin, Symbol, Target, Ty};
use agentc_syntax::ast::{self, ItemKind, MemberKind};

use super::scope::{Binding, Reader, Scope};
use super::select::{Table, combination, combination_count, instance_name};
use super::symbols::Declared;
use super::{Fallible, Lowerer, Settings, error};

/// One member of a family of agents, actions, events or behaviours.
pub(super) struct Instance<'p> {
    pub indices: Vec<Index>,
    pub scope: Scope<'p>,
}

impl<'p> Lowerer<'p> {
    pub(super) fn declare_all(&mut self, settings: &Settings) {
        self.between_phases = super::logic::looks_between_phases(self.program, settings);
        for (kind, scope) in self.items() {
            match kind {
                ItemKind::Param { name, ty } => {
                    self.attempt(|lowerer| lowerer.declare_param(name, ty, &scope))
                }
                ItemKind::Type { ty, .. } => {
                    self.attempt(|lowerer| lowerer.finite_domain(ty, &scope).map(drop))
                }
                _ => {}
            }
        }
        for (kind, scope) in self.items() {
            for member in if let ItemKind::World(members) = kind { &members[..] } else { &[] } {
                if let MemberKind::Var(var) = &member.kind {
                    self.attempt(|lowerer| lowerer.declare_var(var, &scope));
                }
            }
        }
        for (kind, scope) in self.items() {
            if let ItemKind::Agent(agent) = kind {
                self.attempt(|lowerer| lowerer.declare_family(agent, &scope));
            }
        }
    }

    fn declare_param(
        &mut self,
        name: &ast::Name,
        ty: &'p ast::Type,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let (symbol, domain) = (scope.symbol(name), self.domain(ty, scope)?);
        let role = Role::Param { fixed: self.fixed.get(&symbol).copied() };
        let var =
            self.declare(None, &name.text, &name.text, &[], domain, role, scope.span(name.loc))?;
        self.tables.insert(
            (symbol, None),
            Table { name: name.text.clone(), first: var.0, domains: Vec::new() },
        );
        Ok(())
    }

    /// A variable of the world, or of the scope's owner.
    pub(super) fn declare_var(&mut self, var: &'p ast::Var, scope: &Scope<'p>) -> Fallible<()> {
        let (name, span) = (&var.name.text, scope.span(var.name.loc));
        let domain = self.domain(&var.ty, scope)?;
        let domains = self.domains(&var.indices, scope)?;
        self.reserve_bits(combination_count(&domains).saturating_mul(domain.bits().into()), span)?;
        let table = Table { name: name.clone(), first: self.model.variables.len() as u32, domains };
        let role = if scope.owner.is_some() { Role::Agent } else { Role::World };
        let mut init = Vec::new();
        for cell in self.instances(&var.indices, scope, span)? {
            let cell_name = instance_name(name, &cell.indices, ['[', ']']);
            let id = self.declare(
                scope.owner,
                &cell_name,
                name,
                &cell.indices,
                domain.clone(),
                role,
                span,
            )?;
            let Some(initial) = var.initial else {
                init.push(Statement::Any { var: id, span });
                continue;
            };
            let value = self.value(initial, &cell.scope, Reader::Case)?;
            let value = self.narrow(value, &domain, scope.span_of(initial), || {
                ["the initial value ".to_owned(), format!(" of `{cell_name}`")]
            });
            self.flush(&mut init);
            init.push(Statement::Assign { var: id, value, span });
        }
        self.model.init.append(&mut init);
        self.tables.insert((scope.symbol(&var.name), scope.owner), table);
        Ok(())
    }

    /// Adds a variable that starts at its least value. An agent's name and indices are put in front of its own.
    #[expect(clippy::too_many_arguments, reason = "each is a field of the variable")]
    pub(super) fn declare(
        &mut self,
        agent: Option<AgentId>,
        name: &str,
        array: &str,
        indices: &[Index],
        domain: Domain,
        role: Role,
        span: Span,
    ) -> Fallible<VarId> {
        self.reserve_bits(domain.bits().into(), span)?;
        let (name, array, indices) = match agent {
            Some(agent) => {
                let mind = &self.minds[agent.index()];
                let name = format!("{}.{name}", self.model[agent].name);
                (name, format!("{}.{array}", mind.family), [&mind.indices, indices].concat())
            }
            None => (name.to_owned(), array.to_owned(), indices.to_vec()),
        };
        self.model.variables.push(Variable {
            name,
            array,
            indices,
            domain,
            role,
            agent,
            next: None,
            span,
        });
        Ok(VarId(self.model.variables.len() as u32 - 1))
    }

    /// The expression that reads a variable in the present state.
    pub(super) fn read(&mut self, var: VarId) -> ExprId {
        let variable = &self.model.variables[var.index()];
        match variable.role {
            Role::Param { fixed: Some(value) } => {
                self.model.exprs.value(value, variable.domain.sort())
            }
            _ => self.model.exprs.var(var, variable.domain.sort()),
        }
    }

    /// Each combination of values of the parameters, in ascending order, bound in its own scope.
    pub(super) fn instances(
        &mut self,
        parameters: &'p [ast::Parameter],
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<Vec<Instance<'p>>> {
        let domains = self.domains(parameters, scope)?;
        let count = combination_count(&domains);
        self.spend(count.saturating_mul(parameters.len() as u64 * 2 + 1), span)?;
        let instance = |position| {
            let indices = combination(&domains, position);
            let bind = |scope: Scope<'p>, (parameter, index): (&'p ast::Parameter, &Index)| {
                let value = self.model.exprs.value(index.value, index.domain.sort());
                scope.bind(&parameter.name, Binding::Value(value, Some(index.domain.clone())))
            };
            Instance { scope: parameters.iter().zip(&indices).fold(scope.clone(), bind), indices }
        };
        Ok((0..count).map(instance).collect())
    }

    pub(super) fn domains(
        &mut self,
        parameters: &'p [ast::Parameter],
        scope: &Scope<'p>,
    ) -> Fallible<Vec<Domain>> {
        parameters.iter().map(|parameter| self.domain(&parameter.ty, scope)).collect()
    }

    pub(super) fn domain(&mut self, ty: &'p ast::Type, scope: &Scope<'p>) -> Fallible<Domain> {
        match ty {
            ast::Type::Named(name) => self.named_domain(name, scope),
            ast::Type::Enum { values, loc } if values.is_empty() => error(
                Code::EmptyOrEndlessType,
                "this enum has no values",
                scope.span(*loc),
                "",
                "list at least one",
            ),
            ast::Type::Enum { values, loc } => Ok(Domain::Enum(
                self.symbols.enumeration(Symbol { item: scope.id, loc: *loc }, values),
            )),
            ast::Type::Range(from, to) => {
                let (min, max) = (self.constant_int(*from, scope)?, self.constant_int(*to, scope)?);
                if min <= max {
                    return Ok(Domain::Range { min, max });
                }
                let mut span = scope.span_of(*from);
                span.range.end = scope.span_of(*to).range.end;
                let help = "a type needs at least one value; both ends of a range are included";
                error(
                    Code::EmptyOrEndlessType,
                    format!("the range {min}..{max} is empty"),
                    span,
                    "this has no values",
                    help,
                )
            }
        }
    }

    pub(super) fn named_domain(&mut self, name: &ast::Name, scope: &Scope<'p>) -> Fallible<Domain> {
        match self.finite_named(name, scope)? {
            Some(domain) => Ok(domain),
            None => {
                let help = "use `bool`, a range such as `0..9`, or an enum";
                error(
                    Code::EmptyOrEndlessType,
                    format!("`{}` has endlessly many values", name.text),
                    scope.span(name.loc),
                    "",
                    help,
                )
            }
        }
    }

    /// `None` for `int` and `real`.
    pub(super) fn finite_domain(
        &mut self,
        ty: &'p ast::Type,
        scope: &Scope<'p>,
    ) -> Fallible<Option<Domain>> {
        match ty {
            ast::Type::Named(name) => self.finite_named(name, scope),
            ast::Type::Range(..) | ast::Type::Enum { .. } => self.domain(ty, scope).map(Some),
        }
    }

    pub(super) fn finite_named(
        &mut self,
        name: &ast::Name,
        scope: &Scope<'p>,
    ) -> Fallible<Option<Domain>> {
        match scope.target(name) {
            Some(Target::Builtin(Builtin::Bool)) => Ok(Some(Domain::Bool)),
            Some(Target::Declared(symbol)) => match self.symbols.get(symbol) {
                Some(Declared::Type(ty)) => {
                    self.finite_domain(ty, &Scope::of(self.program, symbol.item))
                }
                _ => Ok(None),
            },
            _ => Ok(None),
        }
    }

    /// The domain of a truth value or an enum value.
    pub(super) fn domain_of(&self, ty: Ty) -> Option<Domain> {
        match ty {
            Ty::Bool => Some(Domain::Bool),
            Ty::Enum(symbol) => self.symbols.enums.get(&symbol).cloned().map(Domain::Enum),
            Ty::Int | Ty::Real | Ty::Time | Ty::Other => None,
        }
    }
}
