//! What agents see, and reading the world through it.

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Block, Domain, ExprId, Index, Percept, Role, Sort, Statement, VarId};
use agentc_semantics::{Symbol, Target};
use agentc_syntax::ast::{self, MemberKind, Reliability, SeenArgument};
use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::call::Reference;
use super::guard::Guard;
use super::scope::{Binding, Context, Reader, Scope};
use super::select::{Selection, Table, combination, combination_count};
use super::statement::{arm, branch};
use super::symbols::Declared;
use super::{Fallible, Lowerer, error, misplaced};

#[derive(Default)]
pub(super) struct Senses {
    percepts: FxHashMap<Subject, Sense>,
    /// The first cell of each array that some `sees` names.
    arrays: FxHashSet<u32>,
    defs: FxHashSet<Symbol>,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Subject {
    Cell(VarId),
    /// With constant arguments.
    Def(Symbol, Vec<ExprId>),
}

#[derive(Clone, Copy)]
struct Sense {
    sensed: ExprId,
    value: ExprId,
    /// Seen truly whenever the agent decides.
    certain: bool,
}

/// All that an agent's `sees` say of one subject.
struct Sight {
    /// When it is seen reliably, noisily and unreliably.
    when: [Vec<ExprId>; 3],
    span: Span,
}

/// The thing that is seen.
struct Truth {
    name: String,
    array: String,
    indices: Vec<Index>,
    /// `None` for a fraction.
    domain: Option<Domain>,
    value: ExprId,
}

impl<'p> Lowerer<'p> {
    pub(super) fn perceive(&mut self, agent: AgentId) -> Fallible<()> {
        let (members, scope) =
            (self.minds[agent.index()].members, self.minds[agent.index()].scope.clone());
        let awake = self.model[agent].awake.map_or(ExprId::TRUE, |var| self.read(var));
        let mut sights: IndexMap<Subject, Sight> = IndexMap::new();
        for member in members {
            let MemberKind::Sees { targets, reliability, when } = &member.kind else { continue };
            let rank = match reliability {
                Reliability::Reliable => 0,
                Reliability::Noisy => 1,
                Reliability::Unreliable => 2,
            };
            for scope in self.sees_scopes(targets, &scope, scope.span(member.loc))? {
                let condition = self.when(*when, &scope, Reader::Guard)?;
                let from = self.pending.len();
                for seen in targets {
                    for (selected, subject) in self.subjects(agent, seen, condition, &scope)? {
                        let fresh =
                            || Sight { when: Default::default(), span: scope.span(seen.loc) };
                        sights.entry(subject).or_insert_with(fresh).when[rank]
                            .push(self.model.exprs.and([condition, selected]));
                    }
                }
                self.protect(from, &mut Guard::of(condition));
            }
        }
        let mut writes = Vec::new();
        for (subject, sight) in sights {
            if let Some(sense) = self.sense(agent, &subject, sight, awake, &mut writes)? {
                self.minds[agent.index()].senses.percepts.insert(subject, sense);
            }
        }
        self.protect(0, &mut Guard::of(awake));
        let mut obs = Vec::new();
        self.flush(&mut obs);
        self.model.obs.extend(obs.into_iter().chain(writes));
        Ok(())
    }

    /// A scope for each combination of the names that a `sees` binds. A name that is repeated is one name.
    fn sees_scopes(
        &mut self,
        targets: &'p [ast::Seen],
        scope: &Scope<'p>,
        span: Span,
    ) -> Fallible<Vec<Scope<'p>>> {
        let mut scopes = vec![scope.clone()];
        for argument in targets.iter().flat_map(|seen| &seen.arguments) {
            let SeenArgument::Every(parameter) = argument else { continue };
            if first_binder(parameter, scope) == parameter.name.loc {
                let mut extended = Vec::new();
                for outer in &scopes {
                    extended.extend(
                        self.instances(std::slice::from_ref(parameter), outer, span)?
                            .into_iter()
                            .map(|it| it.scope),
                    );
                }
                scopes = extended;
            }
        }
        Ok(scopes)
    }

    /// What one entry of a `sees` can name, each with the condition under which it does.
    fn subjects(
        &mut self,
        agent: AgentId,
        seen: &'p ast::Seen,
        condition: ExprId,
        scope: &Scope<'p>,
    ) -> Fallible<Vec<(ExprId, Subject)>> {
        let span = scope.span(seen.loc);
        let Some(Target::Declared(symbol)) = scope.target(&seen.name) else {
            return misplaced(
                span,
                "this name",
                "`sees` names the world's variables, or defs over them",
            );
        };
        let def = if let Some(Declared::Def(def, home)) = self.symbols.get(symbol) {
            Some((def, home))
        } else {
            None
        };
        let table = def.is_none().then(|| self.table(symbol, None, span)).transpose()?;
        let senses = &mut self.minds[agent.index()].senses;
        senses.arrays.extend(table.as_ref().map(|table| table.first));
        senses.defs.extend(def.map(|_| symbol));
        if condition == ExprId::FALSE {
            return Ok(Vec::new());
        }
        let mut arguments = Vec::new();
        for argument in &seen.arguments {
            arguments.push(match argument {
                SeenArgument::One(index) => {
                    (self.value(*index, scope, Reader::Guard)?, scope.span_of(*index))
                }
                SeenArgument::Every(parameter) => {
                    match scope.binding(first_binder(parameter, scope)) {
                        Some(Binding::Value(value, _)) => (*value, scope.span(parameter.name.loc)),
                        _ => return misplaced(span, "this name", "bind a new one"),
                    }
                }
            });
        }
        let cell = |(selected, cell)| (selected, Subject::Cell(VarId(cell)));
        let call = |(selected, values)| (selected, Subject::Def(symbol, values));
        Ok(match (table, def) {
            (Some(table), _) if arguments.is_empty() => {
                self.spend(table.entries().len() as u64, span)?;
                table.entries().map(|entry| cell((ExprId::TRUE, entry))).collect()
            }
            (Some(table), _) => {
                let cells = self.select(&table, &arguments, "index")?;
                self.alternatives(&cells).into_iter().map(cell).collect()
            }
            (None, Some((def, home))) if arguments.is_empty() => {
                let domains =
                    self.domains(&def.parameters, &self.home_scope(symbol, home, Some(agent)))?;
                self.spend(combination_count(&domains), span)?;
                let mut values = |at| -> Vec<ExprId> {
                    combination(&domains, at)
                        .iter()
                        .map(|it| self.model.exprs.value(it.value, it.domain.sort()))
                        .collect()
                };
                (0..combination_count(&domains))
                    .map(|at| call((ExprId::TRUE, values(at))))
                    .collect()
            }
            (None, _) => {
                let values: Vec<ExprId> = arguments.iter().map(|&(value, _)| value).collect();
                self.valuations(&values, span)?.into_iter().map(call).collect()
            }
        })
    }

    fn truth(&mut self, agent: AgentId, subject: &Subject, span: Span) -> Fallible<Truth> {
        let (symbol, arguments) = match subject {
            Subject::Cell(var) => {
                let agentc_rules::Variable { name, array, indices, domain, .. } =
                    self.model[*var].clone();
                return Ok(Truth {
                    name,
                    array,
                    indices,
                    domain: Some(domain),
                    value: self.read(*var),
                });
            }
            Subject::Def(symbol, arguments) => (*symbol, arguments),
        };
        let Some(Declared::Def(def, home)) = self.symbols.get(symbol) else {
            return misplaced(span, "this", "name a def");
        };
        let (mut inner, mut shown, mut indices) =
            (self.home_scope(symbol, home, Some(agent)), Vec::new(), Vec::new());
        for (parameter, &value) in def.parameters.iter().zip(arguments) {
            let domain = self.finite_domain(&parameter.ty, &inner)?;
            let index = domain
                .clone()
                .zip(self.model.exprs.as_int(value))
                .map(|(domain, value)| Index { domain, value });
            shown.push(index.as_ref().map_or_else(
                || agentc_rules::show_number(&self.number_of(value)),
                |it| it.domain.show(it.value),
            ));
            indices.extend(index);
            inner = inner.bind(&parameter.name, Binding::Value(value, domain));
        }
        let value = self.value(def.body, &inner, Reader::Guard)?;
        let bounds =
            self.model.exprs.sort(value).bounds().map(|(min, max)| Domain::Range { min, max });
        let array = def.name.text.clone();
        let name =
            if shown.is_empty() { array.clone() } else { format!("{array}({})", shown.join(", ")) };
        Ok(Truth {
            name,
            array,
            indices,
            domain: self.domain_of(inner.ty(def.body)).or(bounds),
            value,
        })
    }

    /// Gives a percept its meaning, and variables only where it is not a function of the present world.
    fn sense(
        &mut self,
        agent: AgentId,
        subject: &Subject,
        sight: Sight,
        awake: ExprId,
        obs: &mut Block,
    ) -> Fallible<Option<Sense>> {
        let (span, exprs) = (sight.span, &mut self.model.exprs);
        let mut when = sight.when.map(|conditions| exprs.or(conditions));
        let certain = when[0] == ExprId::TRUE;
        if let Some(always) = when.iter().position(|&condition| condition == ExprId::TRUE) {
            when[always + 1..].fill(ExprId::FALSE);
        }
        let ever = exprs.or(when);
        if ever == ExprId::FALSE {
            return Ok(None);
        }
        let [reliably, noisily, unreliably] = when.map(|condition| exprs.and([awake, condition]));
        let from = self.pending.len();
        let truth = self.truth(agent, subject, span)?;
        self.protect(from, &mut Guard::of(ever));

        let stale = self.between_phases;
        let chancy = noisily != ExprId::FALSE || unreliably != ExprId::FALSE;
        let mut variable = |wanted: bool, word: &str, domain: Option<Domain>| match (wanted, domain)
        {
            (false, _) => Ok(None),
            (true, Some(domain)) => {
                let (name, array) =
                    (format!("{word}({})", truth.name), format!("{word}({})", truth.array));
                self.declare(
                    Some(agent),
                    &name,
                    &array,
                    &truth.indices,
                    domain,
                    Role::Percept,
                    span,
                )
                .map(Some)
            }
            (true, None) => {
                let help =
                    "round it to a whole number, or see it reliably and ask only about whole ticks";
                error(
                    Code::EmptyOrEndlessType,
                    format!("`{}` has endlessly many values to perceive", truth.name),
                    span,
                    "",
                    help,
                )
            }
        };
        let sensed_var =
            variable(chancy || stale && reliably != ExprId::TRUE, "sensed", Some(Domain::Bool))?;
        let value_var =
            variable(noisily != ExprId::FALSE || stale, "perceived", truth.domain.clone())?;
        let sensed = sensed_var.map_or(reliably, |var| self.read(var));
        let value = value_var.map_or(truth.value, |var| self.read(var));
        let least = self.least(value);

        let assign =
            |var: Option<VarId>, value| var.map(|var| Statement::Assign { var, value, span });
        let any = |var: Option<VarId>| var.map(|var| Statement::Any { var, span });
        let block = |statements: &[Option<Statement>]| -> Block {
            statements.iter().flatten().cloned().collect()
        };
        let noise = branch(
            vec![arm(sensed, block(&[any(value_var)]), "it is sensed", span)],
            block(&[assign(value_var, least)]),
        );
        let kept = self.model.exprs.if_else(sensed, truth.value, least);
        let arms = vec![
            arm(
                reliably,
                block(&[assign(sensed_var, ExprId::TRUE), assign(value_var, truth.value)]),
                "it is seen",
                span,
            ),
            arm(noisily, [block(&[any(sensed_var)]), noise].concat(), "it is seen noisily", span),
            arm(
                unreliably,
                block(&[any(sensed_var), assign(value_var, kept)]),
                "it is seen unreliably",
                span,
            ),
        ];
        obs.extend(branch(
            arms,
            block(&[assign(sensed_var, ExprId::FALSE), assign(value_var, least)]),
        ));

        let masked = if value_var.is_some() { value } else { kept };
        let view = [sensed, masked].into_iter().filter(|&part| !self.model.exprs.is_constant(part));
        let entry = &mut self.model.agents[agent.index()];
        entry.view.extend(view);
        entry.percepts.extend(truth.domain.map(|domain| Percept {
            name: truth.name,
            domain,
            sensed,
            value,
            span,
        }));
        Ok(Some(Sense { sensed, value, certain }))
    }

    /// A constant within the bounds of a value's sort.
    fn least(&mut self, value: ExprId) -> ExprId {
        let sort = self.model.exprs.sort(value);
        self.model.exprs.value(sort.bounds().map_or(0, |(min, _)| min), sort)
    }

    /// An ascription is read while an interleaved agent sleeps too, and then nothing is seen.
    fn may_read_bare(&self, agent: AgentId, sense: Option<Sense>, context: Context) -> bool {
        let may_sleep =
            self.model[agent].awake.is_some() && matches!(context.reader, Reader::Ascription(_));
        sense.is_some_and(|sense| sense.certain) && !may_sleep
    }

    /// The selected cell as the agent perceives it.
    pub(super) fn perceived_cell(
        &mut self,
        agent: AgentId,
        table: &Table,
        cells: &Selection,
        context: Context,
        span: Span,
    ) -> Fallible<ExprId> {
        let (mut sensed, mut values) = (Vec::new(), Vec::new());
        for &cell in &cells.entries {
            let senses = &self.minds[agent.index()].senses;
            let (sense, named) = (
                senses.percepts.get(&Subject::Cell(VarId(cell))).copied(),
                senses.arrays.contains(&table.first),
            );
            let readable = if context.observer.is_some() {
                named
            } else {
                self.may_read_bare(agent, sense, context)
            };
            if !readable {
                let (reader, name) = (&self.model[agent].name, &self.model[VarId(cell)].name);
                let (message, help) = match sense {
                    Some(_) => (
                        format!("`{reader}` does not always see `{name}`"),
                        "ask what it perceived, with `observed(..)`".into(),
                    ),
                    None => (
                        format!("`{reader}` does not see `{name}`"),
                        format!("add `sees {name};` to the agent"),
                    ),
                };
                return error(Code::UnknowableRead, message, span, "read here", help);
            }
            let truth = self.read(VarId(cell));
            sensed.push(sense.map_or(ExprId::FALSE, |sense| sense.sensed));
            values.push(sense.map_or(truth, |sense| sense.value));
        }
        if context.observer.is_some() {
            let sensed = self.selected(cells, sensed);
            self.mentions.push(sensed);
        }
        Ok(self.selected(cells, values))
    }

    /// A call of a def as one percept, or `None` if the agent must work it out from its parts.
    pub(super) fn perceived_def(
        &mut self,
        agent: AgentId,
        symbol: Symbol,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Option<ExprId>> {
        if !self.minds[agent.index()].senses.defs.contains(&symbol) {
            return Ok(None);
        }
        let (checks, mentions) = (self.pending.len(), self.mentions.len());
        let lower = |&argument| self.expr(argument, scope, context);
        let arguments: Vec<ExprId> =
            reference.arguments.iter().map(lower).collect::<Fallible<_>>()?;
        let options = self.valuations(&arguments, reference.span)?;
        let percepts = &self.minds[agent.index()].senses.percepts;
        let find =
            |(selected, values)| (selected, percepts.get(&Subject::Def(symbol, values)).copied());
        let options: Vec<(ExprId, Option<Sense>)> = options.into_iter().map(find).collect();
        if context.observer.is_none()
            && !options.iter().all(|&(_, sense)| self.may_read_bare(agent, sense, context))
        {
            self.pending.truncate(checks);
            self.mentions.truncate(mentions);
            return Ok(None);
        }
        let (mut sensed, mut value) = (Vec::new(), None);
        for (selected, sense) in options {
            let Some(sense) = sense else { continue };
            sensed.push(self.model.exprs.and([selected, sense.sensed]));
            value =
                Some(value.map_or(sense.value, |rest| {
                    self.model.exprs.if_else(selected, sense.value, rest)
                }));
        }
        if context.observer.is_some() {
            self.mentions.push(self.model.exprs.or(sensed));
        }
        if let (None, Some(Declared::Def(def, _))) = (value, self.symbols.get(symbol)) {
            let is_truth =
                Scope::of(self.program, symbol.item).ty(def.body) == agentc_semantics::Ty::Bool;
            return Ok(Some(if is_truth { ExprId::FALSE } else { self.model.exprs.int(0) }));
        }
        Ok(value)
    }

    /// Each combination of constants that some values can be, with the condition under which they are.
    pub(super) fn valuations(
        &mut self,
        values: &[ExprId],
        span: Span,
    ) -> Fallible<Vec<(ExprId, Vec<ExprId>)>> {
        let mut all = vec![(ExprId::TRUE, Vec::new())];
        for &value in values {
            let sort = self.model.exprs.sort(value);
            let constants = match sort.bounds() {
                _ if self.model.exprs.is_constant(value) => vec![value],
                Some((min, max)) => {
                    self.spend((max.abs_diff(min) + 1).saturating_mul(all.len() as u64 * 3), span)?;
                    (min..=max).map(|constant| self.model.exprs.value(constant, sort)).collect()
                }
                None => {
                    debug_assert_eq!(sort, Sort::Real);
                    return error(
                        Code::EmptyOrEndlessType,
                        "an argument here has endlessly many values",
                        span,
                        "",
                        "round it to a whole number",
                    );
                }
            };
            let exprs = &mut self.model.exprs;
            let pairs = all
                .iter()
                .flat_map(|so_far| constants.iter().map(move |&constant| (so_far, constant)));
            let extend = |((selected, chosen), constant): (&(ExprId, Vec<ExprId>), ExprId)| {
                let equal = exprs.equal(value, constant);
                (exprs.and([*selected, equal]), [&chosen[..], &[constant]].concat())
            };
            all = pairs.map(extend).collect();
        }
        Ok(all)
    }
}

fn first_binder(parameter: &ast::Parameter, scope: &Scope<'_>) -> ast::Loc {
    if let Some(Target::Bound(first)) = scope.target(&parameter.name) {
        first
    } else {
        parameter.name.loc
    }
}
