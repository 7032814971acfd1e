//! Statements.

use std::sync::Arc;

use agentc_base::Span;
use agentc_rules::{
    ActionId, AgentId, Arm, Block, ExprId, Note, NoteId, NoteKind, Statement, VarId,
};
use agentc_semantics::{Builtin, Target};
use agentc_syntax::ast::{self, StatementKind};

use super::call::Reference;
use super::expr::Element;
use super::guard::Guard;
use super::scope::{Binding, Context, Reader, Scope};
use super::select::{Selection, Table};
use super::symbols::Declared;
use super::traits::Traits;
use super::{Fallible, Lowerer, misplaced};

pub(super) fn arm(guard: ExprId, body: Block, text: impl Into<Arc<str>>, span: Span) -> Arm {
    Arm { guard, body, text: text.into(), span }
}

/// An `if`, without the arms that constants decide and the empty ones at its end.
pub(super) fn branch(mut arms: Vec<Arm>, mut otherwise: Block) -> Block {
    arms.retain(|arm| arm.guard != ExprId::FALSE);
    if let Some(always) = arms.iter().position(|arm| arm.guard == ExprId::TRUE) {
        otherwise = arms.drain(always..).next().map(|arm| arm.body).unwrap_or_default();
    }
    while otherwise.is_empty() && arms.last().is_some_and(|arm| arm.body.is_empty()) {
        arms.pop();
    }
    if arms.is_empty() { otherwise } else { vec![Statement::If { arms, otherwise }] }
}

pub(super) fn only_if(guard: ExprId, body: Block, text: &str, span: Span) -> Block {
    branch(vec![arm(guard, body, text, span)], Vec::new())
}

/// Where statements are written, and who runs them.
#[derive(Clone, Copy)]
struct Place<'a, 'p> {
    scope: &'a Scope<'p>,
    reader: Reader,
    span: Span,
}

type Arms = [(ast::ExprId, ast::Block)];

impl<'p> Lowerer<'p> {
    pub(super) fn block(
        &mut self,
        block: &'p ast::Block,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Fallible<Block> {
        let mut out = Vec::new();
        self.statements(block, scope, reader, &mut out).map(|()| out)
    }

    fn optional_block(
        &mut self,
        block: Option<&'p ast::Block>,
        place: Place<'_, 'p>,
    ) -> Fallible<Block> {
        block.map_or(Ok(Vec::new()), |block| self.block(block, place.scope, place.reader))
    }

    pub(super) fn statements(
        &mut self,
        block: &'p ast::Block,
        scope: &Scope<'p>,
        reader: Reader,
        out: &mut Block,
    ) -> Fallible<()> {
        let mut scope = scope.clone();
        for statement in &block.statements {
            let place = Place { scope: &scope, reader, span: scope.span(statement.loc) };
            self.spend(1, place.span)?;
            match &statement.kind {
                StatementKind::Let { name, value: expr } => {
                    let value = self.value(*expr, &scope, reader)?;
                    self.flush(out);
                    let value = self.hold(value, &name.text, out);
                    scope =
                        scope.bind(name, Binding::Value(value, self.domain_of(scope.ty(*expr))));
                }
                other => self.statement(other, place, out)?,
            }
        }
        Ok(())
    }

    fn statement(
        &mut self,
        kind: &'p StatementKind,
        place: Place<'_, 'p>,
        out: &mut Block,
    ) -> Fallible<()> {
        let Place { scope, reader, span } = place;
        match kind {
            StatementKind::Assign { target, value } => {
                self.assign(*target, *value, scope, reader, span, out)?
            }
            StatementKind::Call(call) => self.call(call, place, out)?,
            StatementKind::If { arms, otherwise } => {
                self.if_statement(arms, otherwise.as_ref(), place, out)?
            }
            StatementKind::For { name, domain, body } => {
                for Element { present, value, domain } in
                    self.held_elements(name, domain, place, out)?
                {
                    let body =
                        self.block(body, &scope.bind(name, Binding::Value(value, domain)), reader)?;
                    out.extend(only_if(
                        present,
                        body,
                        &format!("{} is in its range", name.text),
                        span,
                    ));
                }
            }
            StatementKind::Maybe(body) => {
                let run = arm(
                    ExprId::TRUE,
                    self.block(body, scope, reader)?,
                    self.words_at(body.loc, scope),
                    span,
                );
                out.push(Statement::Choose {
                    arms: vec![run, arm(ExprId::TRUE, Vec::new(), "skip", span)],
                    otherwise: Vec::new(),
                    span,
                });
            }
            StatementKind::Choose { arms, otherwise } => {
                let guards: Vec<ExprId> = arms
                    .iter()
                    .map(|(guard, _)| self.condition(*guard, scope, reader))
                    .collect::<Fallible<_>>()?;
                self.flush(out);
                let (arms, otherwise) = (
                    self.arms(arms, &guards, place)?,
                    self.optional_block(otherwise.as_ref(), place)?,
                );
                out.extend(choice(arms, otherwise, span));
            }
            StatementKind::ChooseValue { name, domain, filter, body, otherwise } => {
                let mut options = Vec::new();
                for Element { present, value, domain } in
                    self.held_elements(name, domain, place, out)?
                {
                    let shown = domain
                        .as_ref()
                        .zip(self.model.exprs.as_int(value))
                        .map(|(domain, value)| domain.show(value));
                    let text = format!(
                        "{} = {}",
                        name.text,
                        shown.unwrap_or_else(|| format!("entry {}", options.len() + 1))
                    );
                    let (inner, from) =
                        (scope.bind(name, Binding::Value(value, domain)), self.pending.len());
                    let fits = self.when(*filter, &inner, reader)?;
                    self.protect(from, &mut Guard::of(present));
                    options.push((self.model.exprs.and([present, fits]), text, inner));
                }
                self.flush(out);
                options.retain(|(guard, ..)| *guard != ExprId::FALSE);
                let lower = |(guard, text, inner)| {
                    Ok(arm(guard, self.block(body, &inner, reader)?, text, span))
                };
                let arms = options.into_iter().map(lower).collect::<Fallible<_>>()?;
                out.extend(choice(arms, self.optional_block(otherwise.as_ref(), place)?, span));
            }
            StatementKind::Random { arms, otherwise } => {
                self.random(arms, otherwise.as_ref(), place, out)?
            }
            StatementKind::Do(call) => {
                let Reader::Agent(agent) = reader else {
                    return misplaced(
                        span,
                        "`do`",
                        "only an agent's program or plan performs actions",
                    );
                };
                let actions = self.invoked(agent, call, scope, reader)?;
                self.flush(out);
                out.extend(self.for_each_selected(&actions, span, |lowerer, action| {
                    let action = ActionId(action);
                    lowerer.perform(action, NoteKind::Does(action), span)
                }));
            }
            StatementKind::Let { .. } | StatementKind::Error => {}
            StatementKind::Achieve { .. }
            | StatementKind::Test(_)
            | StatementKind::Await(_)
            | StatementKind::Parallel(_) => {
                return misplaced(span, "a step of a plan", "move it into a `plan`");
            }
        }
        Ok(())
    }

    /// A value that later writes do not change.
    pub(super) fn hold(&mut self, value: ExprId, name: &str, out: &mut Block) -> ExprId {
        if self.traits(value).only(Traits::PARAM | Traits::LET) {
            return value;
        }
        let (local, held) = self.local(name, self.model.exprs.sort(value));
        out.push(Statement::Let { local, value });
        held
    }

    /// A loop's or a choice's domain, as it is before the body runs.
    fn held_elements(
        &mut self,
        name: &ast::Name,
        domain: &'p ast::Domain,
        place: Place<'_, 'p>,
        out: &mut Block,
    ) -> Fallible<Vec<Element>> {
        let mut elements = self.elements(domain, place.scope, place.reader.into(), place.span)?;
        elements.retain(|element| element.present != ExprId::FALSE);
        self.plain(ExprId::TRUE, 0, place.span, place.reader)?;
        self.flush(out);
        for element in &mut elements {
            for part in [&mut element.present, &mut element.value] {
                let value = self.plain(*part, 0, place.span, place.reader)?;
                *part = self.hold(value, &name.text, out);
            }
        }
        Ok(elements)
    }

    /// The entries of a table that these indices or arguments select when the statement runs.
    pub(super) fn evaluated_entries(
        &mut self,
        table: &Table,
        indices: &[ast::ExprId],
        what: &str,
        scope: &Scope<'p>,
        reader: Reader,
        span: Span,
    ) -> Fallible<Selection> {
        self.expect_arity(table, indices.len(), what, span)?;
        let lower = |&index| Ok((self.value(index, scope, reader)?, scope.span_of(index)));
        let indices: Vec<(ExprId, Span)> = indices.iter().map(lower).collect::<Fallible<_>>()?;
        self.select(table, &indices, what)
    }

    /// The actions that a `do` can mean.
    pub(super) fn invoked(
        &mut self,
        agent: AgentId,
        call: &ast::Invocation,
        scope: &Scope<'p>,
        reader: Reader,
    ) -> Fallible<Selection> {
        let span = scope.span(call.loc);
        let table = self.action_table(agent, &call.name, span)?;
        self.evaluated_entries(&table, &call.arguments, "argument", scope, reader, span)
    }

    /// Runs the block of the selected entry.
    pub(super) fn for_each_selected(
        &mut self,
        selection: &Selection,
        span: Span,
        mut lower: impl FnMut(&mut Self, u32) -> Block,
    ) -> Block {
        let text: Arc<str> = "the indices select it".into();
        let alternatives = self.alternatives(selection).into_iter();
        branch(
            alternatives
                .map(|(guard, entry)| arm(guard, lower(self, entry), text.clone(), span))
                .collect(),
            Vec::new(),
        )
    }

    pub(super) fn note(&mut self, note: Note) -> NoteId {
        self.model.notes.push(note);
        NoteId(self.model.notes.len() as u32 - 1)
    }

    pub(super) fn perform(&mut self, action: ActionId, kind: NoteKind, span: Span) -> Block {
        let agentc_rules::Action { agent, performs, ref name, .. } = self.model[action];
        let note = Note { agent, kind, text: format!("does {name}"), goal: None, span };
        vec![
            Statement::Assign { var: performs, value: ExprId::TRUE, span },
            Statement::Note(self.note(note)),
        ]
    }

    /// A `value` of `None` is `any`.
    pub(super) fn assign(
        &mut self,
        target: ast::ExprId,
        value: Option<ast::ExprId>,
        scope: &Scope<'p>,
        reader: Reader,
        span: Span,
        out: &mut Block,
    ) -> Fallible<()> {
        let reference = Reference::of(target, scope)?;
        let symbol = if let Some(Target::Declared(symbol)) = scope.target(reference.name) {
            Some(symbol)
        } else {
            None
        };
        let table = match (reader, symbol.map(|symbol| (symbol, self.symbols.get(symbol)))) {
            (Reader::Act, Some((symbol, Some(Declared::WorldVar)))) => {
                self.table(symbol, None, span)?
            }
            (Reader::Agent(agent), None | Some((_, Some(Declared::AgentVar)))) => {
                self.agent_table(agent, reference)?
            }
            _ => {
                return misplaced(
                    span,
                    "this assignment",
                    "an agent writes its own variables; events and actions write the world's",
                );
            }
        };
        let cells = self.evaluated_entries(
            &table,
            reference.arguments,
            "index",
            scope,
            reader,
            reference.span,
        )?;
        let mut lowered = None;
        if let Some(expr) = value {
            let (value, first) =
                (self.value(expr, scope, reader)?, &self.model[VarId(cells.entries[0])]);
            let (domain, name) = (
                first.domain.clone(),
                if cells.entries.len() == 1 { first.name.clone() } else { table.name },
            );
            lowered = Some(self.narrow(value, &domain, span, || {
                ["the value ".to_owned(), format!(" for `{name}`")]
            }));
        }
        self.flush(out);
        out.extend(self.for_each_selected(&cells, span, |_, cell| {
            let var = VarId(cell);
            vec![lowered.map_or(Statement::Any { var, span }, |value| Statement::Assign {
                var,
                value,
                span,
            })]
        }));
        Ok(())
    }

    fn call(
        &mut self,
        call: &'p ast::Invocation,
        place: Place<'_, 'p>,
        out: &mut Block,
    ) -> Fallible<()> {
        let Place { scope, reader, span } = place;
        let symbol = if let Some(Target::Declared(symbol)) = scope.target(&call.name) {
            Some(symbol)
        } else {
            None
        };
        let Some((symbol, Declared::Procedure(procedure, home))) =
            symbol.and_then(|it| Some((it, self.symbols.get(it)?)))
        else {
            return misplaced(span, "this call", "name a procedure");
        };
        let home = self.home_scope(symbol, home, scope.owner.or(reader.agent()));
        let inner = self.bind_arguments(
            &procedure.parameters,
            home,
            &call.arguments,
            scope,
            reader.into(),
            Some(out),
        )?;
        self.nested(span, |lowerer| lowerer.statements(&procedure.body, &inner, reader, out))
    }

    /// Binds each parameter to its argument's checked value. With a block, the values are taken there.
    pub(super) fn bind_arguments(
        &mut self,
        parameters: &'p [ast::Parameter],
        mut inner: Scope<'p>,
        arguments: &[ast::ExprId],
        scope: &Scope<'p>,
        context: Context,
        mut out: Option<&mut Block>,
    ) -> Fallible<Scope<'p>> {
        for (parameter, &argument) in parameters.iter().zip(arguments) {
            let (name, span, domain) = (
                &parameter.name.text,
                scope.span_of(argument),
                self.finite_domain(&parameter.ty, &inner)?,
            );
            let value = if out.is_some() {
                self.value(argument, scope, context.reader)?
            } else {
                self.expr(argument, scope, context)?
            };
            let is_int = matches!(&parameter.ty, ast::Type::Named(ty) if inner.target(ty) == Some(Target::Builtin(Builtin::Int)));
            let mut value = match &domain {
                Some(domain) => self.narrow(value, domain, span, || {
                    ["the argument ".to_owned(), format!(" for `{name}`")]
                }),
                None if is_int => self.whole(value, span),
                None => value,
            };
            if let Some(out) = out.as_deref_mut() {
                self.flush(out);
                value = self.hold(value, name, out);
            }
            inner = inner.bind(&parameter.name, Binding::Value(value, domain));
        }
        Ok(inner)
    }

    /// The arms that have a guard here, without those whose guard is false outright.
    fn arms(
        &mut self,
        arms: &'p Arms,
        guards: &[ExprId],
        place: Place<'_, 'p>,
    ) -> Fallible<Vec<Arm>> {
        let Place { scope, reader, .. } = place;
        let possible = arms.iter().zip(guards).filter(|(_, guard)| **guard != ExprId::FALSE);
        let lower = |((written, body), &guard): (&'p (ast::ExprId, ast::Block), _)| {
            Ok(arm(
                guard,
                self.block(body, scope, reader)?,
                self.words(*written, scope),
                scope.span_of(*written),
            ))
        };
        possible.map(lower).collect()
    }

    fn if_statement(
        &mut self,
        arms: &'p Arms,
        otherwise: Option<&'p ast::Block>,
        place: Place<'_, 'p>,
        out: &mut Block,
    ) -> Fallible<()> {
        let (mut guards, mut reached) = (Vec::new(), Guard::of(ExprId::TRUE));
        for (written, _) in arms {
            let from = self.pending.len();
            let guard = self.condition(*written, place.scope, place.reader)?;
            self.protect(from, &mut reached);
            reached.add(self.model.exprs.not(guard));
            guards.push(guard);
            if guard == ExprId::TRUE {
                break;
            }
        }
        self.flush(out);
        let arms = self.arms(arms, &guards, place)?;
        let otherwise =
            self.optional_block(otherwise.filter(|_| guards.last() != Some(&ExprId::TRUE)), place)?;
        out.extend(branch(arms, otherwise));
        Ok(())
    }

    /// An arm of weight zero stays, so that other values of the consts give rules of the same shape.
    fn random(
        &mut self,
        arms: &'p Arms,
        otherwise: Option<&'p ast::Block>,
        place: Place<'_, 'p>,
        out: &mut Block,
    ) -> Fallible<()> {
        let Place { scope, reader, span } = place;
        let (zero, one, mut weights) =
            (self.model.exprs.int(0), self.model.exprs.int(1), Vec::new());
        for (written, _) in arms {
            let weight = self.value(*written, scope, reader)?;
            let not_negative = self.model.exprs.at_most(zero, weight);
            self.require_of(
                not_negative,
                weight,
                scope.span_of(*written),
                ["the weight ", " is negative"],
            );
            weights.push(weight);
        }
        let total = self.model.exprs.sum(weights.iter().copied());
        let (fits, rest) = match otherwise {
            Some(_) => (self.model.exprs.at_most(total, one), ", which is more than 1"),
            None => (self.model.exprs.equal(total, one), ", not to 1"),
        };
        self.require_of(fits, total, span, ["the weights sum to ", rest]);
        self.flush(out);
        let mut arms = self.arms(arms, &weights, place)?;
        if let Some(body) = otherwise {
            arms.push(arm(
                self.model.exprs.subtract(one, total),
                self.block(body, scope, reader)?,
                "else",
                scope.span(body.loc),
            ));
        }
        out.push(Statement::Random { arms, span });
        Ok(())
    }
}

/// With one arm there is nothing to choose.
fn choice(arms: Vec<Arm>, otherwise: Block, span: Span) -> Block {
    if arms.len() < 2 {
        branch(arms, otherwise)
    } else {
        vec![Statement::Choose { arms, otherwise, span }]
    }
}
