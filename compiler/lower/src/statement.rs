//! Statements, and the initial values of variables.

use agentc_base::Span;
use agentc_rules::{ActionId, Block, Domain, ExprId, NoteKind, Role, Statement, VarId, Variable};
use agentc_semantics::typed::{self, Assignment, Expr, Name, Procedure, StatementKind, Values};

use crate::agent::{mail, plans};
use crate::build::select::{self, Array};
use crate::build::variables::{self, Naming};
use crate::build::{blocks, checks, optional, record, words};
use crate::expr::{self, call, data, names, quantifier, types};
use crate::{Binding, Context, Fallible, Hazard, OutOfPlace, Reader, Scope, Target, branching};

/// A variable of the world, or of the scope's owner.
pub fn declare<'p>(
    cx: &mut Context<'p>,
    variable: &'p typed::Variable,
    scope: &Scope<'p>,
) -> Fallible<()> {
    let (name, span) = (&variable.name.text, variable.name.span);
    let domain = types::of_variable(cx, &variable.ty, scope)?;
    let domains = types::domains(cx, &variable.indices, scope)?;
    let bits = select::combination_count(&domains).saturating_mul(domain.bits().into());
    cx.reserve_bits(bits, span)?;
    let array = Array::indexed(&variable.name, cx.model.variables.len(), domains);
    let role = if scope.owner.is_some() { Role::Agent } else { Role::World };
    let mut init = Vec::new();
    for cell in types::instances(cx, &variable.indices, &scope.by(Reader::Case), span)? {
        let cell_name = select::cell_name(name, &cell.indices);
        let naming = Naming { name: &cell_name, array: name, indices: &cell.indices };
        let var = variables::declare(cx, scope.owner, naming, domain.clone(), role, span)?;
        let Some(initial) = &variable.initial else {
            init.push(Statement::Any { var, span });
            continue;
        };
        let initial = data::written_for(initial, &cell.indices)?;
        let value = expr::value_or_none(cx, initial, &cell.scope)?;
        let value = checks::narrow(cx, value, &domain, initial.span, Target::Initial(&cell_name));
        checks::flush(cx, &mut init);
        init.push(Statement::Assign { var, value, span });
    }
    cx.model.init.append(&mut init);
    cx.declared.arrays.insert((variable.symbol, scope.owner), array);
    Ok(())
}

pub fn block<'p>(
    cx: &mut Context<'p>,
    block: &'p typed::Block,
    scope: &Scope<'p>,
) -> Fallible<Block> {
    let (mut scope, mut out) = (scope.clone(), Vec::new());
    for statement in &block.statements {
        cx.spend(1, statement.span)?;
        lower(cx, statement, &mut scope, &mut out)?;
    }
    Ok(out)
}

/// What a false constant guards is not lowered.
pub fn guarded<'p>(
    cx: &mut Context<'p>,
    guard: ExprId,
    body: &'p typed::Block,
    scope: &Scope<'p>,
) -> Fallible<Block> {
    if guard == ExprId::FALSE { Ok(Vec::new()) } else { block(cx, body, scope) }
}

pub fn lower<'p>(
    cx: &mut Context<'p>,
    statement: &'p typed::Statement,
    scope: &mut Scope<'p>,
    out: &mut Block,
) -> Fallible<()> {
    let (program, span) = (cx.program, statement.span);
    let decider = match scope.reader {
        Reader::Agent(agent) => Ok(agent),
        _ => OutOfPlace::Do.at(span),
    };
    let lowered = match &statement.kind {
        StatementKind::Let(name, written) => {
            let value = expr::value_or_none(cx, written, scope)?;
            checks::flush(cx, out);
            let value = blocks::hold(cx, value, &name.text, out);
            *scope = scope.bind(name, Binding::Value(value, types::of(cx, written.ty)));
            return Ok(());
        }
        StatementKind::Assign(assignment) => assign(cx, assignment, scope, span)?,
        StatementKind::Call(id, arguments) => {
            let Procedure { parameters, body, home } = &program[*id];
            let home = call::home(cx, *home, scope.owner.or(scope.reader.agent()), scope);
            let inner = call::bind_values(cx, parameters, home, arguments, scope, Some(out))?;
            cx.nested(span, |cx| block(cx, body, &inner))?
        }
        StatementKind::For(each) => {
            rounds(cx, &each.binders.each, (&each.binders.filter, &each.body), scope, span)?
        }
        StatementKind::Branch(it) => {
            branching::lower(cx, it, scope, span, &mut |cx, taken, scope| {
                taken.map_or(Ok(Vec::new()), |(body, _)| block(cx, body, scope))
            })?
        }
        StatementKind::Do(action) => {
            let actions = names::actions(cx, decider?, action, scope)?;
            checks::flush(cx, out);
            select::run(cx, &actions, span, |cx, id| {
                blocks::perform(cx, ActionId(id), NoteKind::Does(ActionId(id)), span)
            })
        }
        StatementKind::Send { message, to } => mail::send(cx, decider?, message, to, scope, span)?,
        StatementKind::Request(goal) => plans::request(cx, decider?, goal, scope, span)?,
    };
    out.extend(lowered);
    Ok(())
}

pub fn assign<'p>(
    cx: &mut Context<'p>,
    Assignment { variable, fields, value }: &'p Assignment,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Block> {
    let array = variables::array(cx, scope.reader.agent(), variable)?;
    let cells = names::evaluated_entries(cx, &array, variable, scope)?;
    let value = value.as_ref().map(|it| expr::value_or_none(cx, it, scope)).transpose()?;
    let Variable { mut domain, name, .. } = cx.model[VarId(cells.entries[0])].clone();
    let mut name = if cells.entries.len() == 1 { name } else { array.name };

    // Each record on the way to the field, as it is now.
    let mut records = Vec::new();
    let mut current = if fields.is_empty() { ExprId::FALSE } else { names::read(cx, &cells)? };
    for &field in fields {
        let Some(record) = domain.record().cloned() else { break };
        let whole = optional::plain(cx, current, span, |_| Hazard::ReadsNone(name.clone()));
        let whole = whole.unwrap_or(ExprId::FALSE);
        current = record::field(cx, &record, whole, field);
        (name, domain) =
            (format!("{name}.{}", record.fields[field].0), record.fields[field].1.clone());
        records.push((record, whole, field));
    }
    let number = value.map(|it| checks::narrow(cx, it, &domain, span, Target::Assigned(&name)));
    let mut out = Vec::new();
    checks::flush(cx, &mut out);
    let write = |cx: &mut Context, number: Option<ExprId>| {
        let around = |number, (record, whole, field): &(_, _, _)| {
            record::with_field(cx, record, *whole, *field, number)
        };
        let number = number.map(|number| records.iter().rev().fold(number, around));
        select::run(cx, &cells, span, |_, cell| vec![blocks::write(VarId(cell), number, span)])
    };
    out.extend(match number {
        None if !fields.is_empty() => any_of(cx, &name, &domain, span, write)?,
        _ => write(cx, number),
    });
    Ok(out)
}

/// A choice among the values of a field, which has no variable of its own.
fn any_of(
    cx: &mut Context,
    name: &str,
    domain: &Domain,
    span: Span,
    write: impl Fn(&mut Context, Option<ExprId>) -> Block,
) -> Fallible<Block> {
    cx.spend(domain.size().saturating_mul(8), span)?;
    let arm = |value| {
        let number = cx.model.exprs.value(value, domain.sort());
        let text = format!("{name} = {}", domain.show(value));
        blocks::arm(ExprId::TRUE, write(cx, Some(number)), text, span)
    };
    Ok(blocks::choice(domain.values().map(arm).collect(), Vec::new(), span))
}

/// Several names make nested loops, and the filter is an `if` inside them.
fn rounds<'p>(
    cx: &mut Context<'p>,
    binders: &'p [(Name, Values)],
    (filter, body): (&'p Option<Expr>, &'p typed::Block),
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<Block> {
    let mut out = Vec::new();
    let Some(((name, values), rest)) = binders.split_first() else {
        let fits = expr::when(cx, filter, scope)?;
        checks::flush(cx, &mut out);
        let text = filter.as_ref().map_or(String::new(), |it| words::of(cx, it.span, scope));
        out.extend(blocks::only_if(fits, guarded(cx, fits, body, scope)?, &text, span));
        return Ok(out);
    };
    let mut elements = quantifier::elements(cx, values, scope, span)?;
    branching::hold(cx, name, &mut elements, scope, span, &mut out)?;
    let text = format!("{} is in its range", name.text);
    for element in elements {
        let round = rounds(cx, rest, (filter, body), &element.bind(name, scope), span)?;
        out.extend(blocks::only_if(element.present, round, &text, span));
    }
    Ok(out)
}
