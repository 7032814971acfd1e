//! Statements, and the initial values of variables.

use agentc_base::Span;
use agentc_rules::{ActionId, Arm, Block, ExprId, NoteKind, Role, Statement, VarId, Variable};
use agentc_semantics::typed::{self, Arms, Expr, Loop, Procedure, StatementKind};

use crate::build::checks::{self, Guard};
use crate::build::select::{self, Array};
use crate::build::variables::{self, Naming};
use crate::build::{blocks, words};
use crate::expr::quantifier::{self, Element};
use crate::expr::{self, call, names, types};
use crate::time::settle;
use crate::{Binding, Context, Fallible, OutOfPlace, Reader, Scope};

/// A variable of the world, or of the scope's owner.
pub fn declare<'p>(
    cx: &mut Context<'p>,
    variable: &'p typed::Variable,
    scope: &Scope<'p>,
) -> Fallible<()> {
    let (name, span) = (&variable.name.text, variable.name.span);
    let domain = types::domain(cx, &variable.ty, scope)?;
    let domains = types::domains(cx, &variable.indices, scope)?;
    cx.reserve_bits(
        select::combination_count(&domains).saturating_mul(domain.bits().into()),
        span,
    )?;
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
        let value = expr::value(cx, initial, &cell.scope)?;
        let subject = || ["the initial value ".to_owned(), format!(" of `{cell_name}`")];
        let value = checks::narrow(cx, value, &domain, initial.span, subject);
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
    optional(cx, Some(body).filter(|_| guard != ExprId::FALSE), scope)
}

fn optional<'p>(
    cx: &mut Context<'p>,
    body: Option<&'p typed::Block>,
    scope: &Scope<'p>,
) -> Fallible<Block> {
    body.map_or(Ok(Vec::new()), |body| block(cx, body, scope))
}

fn lower<'p>(
    cx: &mut Context<'p>,
    statement: &'p typed::Statement,
    scope: &mut Scope<'p>,
    out: &mut Block,
) -> Fallible<()> {
    let (program, span) = (cx.program, statement.span);
    let lowered = match &statement.kind {
        StatementKind::Let(name, written) => {
            let value = expr::value(cx, written, scope)?;
            checks::flush(cx, out);
            let value = blocks::hold(cx, value, &name.text, out);
            *scope = scope.bind(name, Binding::Value(value, types::of(cx, written.ty)));
            return Ok(());
        }
        StatementKind::Assign(target, value) => {
            let array = variables::array(cx, scope.reader.agent(), target)?;
            let cells = names::evaluated_entries(cx, &array, target, scope)?;
            let value = value.as_ref().map(|it| expr::value(cx, it, scope)).transpose()?;
            let Variable { domain, name, .. } = cx.model[VarId(cells.entries[0])].clone();
            let name = if cells.entries.len() == 1 { name } else { array.name };
            let subject = || ["the value ".to_owned(), format!(" for `{name}`")];
            let value = value.map(|value| checks::narrow(cx, value, &domain, span, subject));
            checks::flush(cx, out);
            select::run(cx, &cells, span, |_, cell| vec![blocks::write(VarId(cell), value, span)])
        }
        StatementKind::Call(id, arguments) => {
            let Procedure { parameters, body, home } = &program[*id];
            let home = call::home(cx, *home, scope.owner.or(scope.reader.agent()), scope);
            let inner = call::bind_values(cx, parameters, home, arguments, scope, Some(out))?;
            cx.nested(span, |cx| block(cx, body, &inner))?
        }
        StatementKind::If(arms) => if_statement(cx, arms, scope, out)?,
        StatementKind::For(each) => {
            let text = format!("{} is in its range", each.name.text);
            for element in held_elements(cx, each, scope, span, out)? {
                let body = block(cx, &each.body, &element.bind(&each.name, scope))?;
                out.extend(blocks::only_if(element.present, body, &text, span));
            }
            return Ok(());
        }
        StatementKind::Maybe(body) => {
            let run = blocks::arm(
                ExprId::TRUE,
                block(cx, body, scope)?,
                words::of(cx, body.span, scope),
                span,
            );
            blocks::choice(
                vec![run, blocks::arm(ExprId::TRUE, Vec::new(), "skip", span)],
                Vec::new(),
                span,
            )
        }
        StatementKind::Choose(Arms { arms, otherwise }) => {
            let guards = arms.iter().map(|(guard, _)| expr::condition(cx, guard, scope));
            let guards: Vec<ExprId> = guards.collect::<Fallible<_>>()?;
            checks::flush(cx, out);
            let arms = lower_arms(cx, arms, &guards, scope)?;
            blocks::choice(arms, optional(cx, otherwise.as_ref(), scope)?, span)
        }
        StatementKind::ChooseValue { each, filter, otherwise } => {
            let arms = options(cx, each, filter, scope, span, out)?;
            blocks::choice(arms, optional(cx, otherwise.as_ref(), scope)?, span)
        }
        StatementKind::Random(arms) => vec![random(cx, arms, scope, span, out)?],
        StatementKind::Do(action) => {
            let Reader::Agent(agent) = scope.reader else { return OutOfPlace::Do.at(span) };
            let actions = names::actions(cx, agent, action, scope)?;
            checks::flush(cx, out);
            select::run(cx, &actions, span, |cx, id| {
                blocks::perform(cx, ActionId(id), NoteKind::Does(ActionId(id)), span)
            })
        }
    };
    out.extend(lowered);
    Ok(())
}

/// A loop's or a choice's values, as they are before the body runs.
fn held_elements<'p>(
    cx: &mut Context<'p>,
    each: &'p Loop,
    scope: &Scope<'p>,
    span: Span,
    out: &mut Block,
) -> Fallible<Vec<Element>> {
    let mut elements = quantifier::elements(cx, &each.values, scope, span)?;
    elements.retain(|element| element.present != ExprId::FALSE);
    settle::plain(cx, ExprId::TRUE, 0, span, scope.reader)?;
    checks::flush(cx, out);
    for part in elements.iter_mut().flat_map(|it| [&mut it.present, &mut it.value]) {
        let value = settle::plain(cx, *part, 0, span, scope.reader)?;
        *part = blocks::hold(cx, value, &each.name.text, out);
    }
    Ok(elements)
}

/// The arms of `choose x in .. where ..`.
fn options<'p>(
    cx: &mut Context<'p>,
    each: &'p Loop,
    filter: &'p Option<Expr>,
    scope: &Scope<'p>,
    span: Span,
    out: &mut Block,
) -> Fallible<Vec<Arm>> {
    let mut options = Vec::new();
    for element in held_elements(cx, each, scope, span, out)? {
        let shown = match element.domain.as_ref().zip(cx.model.exprs.as_int(element.value)) {
            Some((domain, value)) => domain.show(value),
            None => format!("entry {}", options.len() + 1),
        };
        let (inner, from) = (element.bind(&each.name, scope), cx.checks.mark());
        let fits = expr::when(cx, filter, &inner)?;
        checks::only_under(cx, from, element.present);
        let guard = cx.model.exprs.and([element.present, fits]);
        options.push((guard, format!("{} = {shown}", each.name.text), inner));
    }
    checks::flush(cx, out);
    options.retain(|(guard, ..)| *guard != ExprId::FALSE);
    let lower =
        |(guard, text, inner)| Ok(blocks::arm(guard, block(cx, &each.body, &inner)?, text, span));
    options.into_iter().map(lower).collect()
}

/// The arms that have a guard here, without those whose guard is false outright.
fn lower_arms<'p>(
    cx: &mut Context<'p>,
    arms: &'p [(Expr, typed::Block)],
    guards: &[ExprId],
    scope: &Scope<'p>,
) -> Fallible<Vec<Arm>> {
    let mut lowered = Vec::new();
    for ((head, body), &guard) in arms.iter().zip(guards).filter(|it| *it.1 != ExprId::FALSE) {
        let body = block(cx, body, scope)?;
        lowered.push(blocks::arm(guard, body, words::of(cx, head.span, scope), head.span));
    }
    Ok(lowered)
}

fn if_statement<'p>(
    cx: &mut Context<'p>,
    Arms { arms, otherwise }: &'p Arms,
    scope: &Scope<'p>,
    out: &mut Block,
) -> Fallible<Block> {
    let (mut guards, mut reached, mut otherwise) =
        (Vec::new(), Guard::of(ExprId::TRUE), otherwise.as_ref());
    for (written, _) in arms {
        let from = cx.checks.mark();
        let guard = expr::condition(cx, written, scope)?;
        reached.protect(cx, from);
        reached.add(cx.model.exprs.not(guard));
        guards.push(guard);
        if guard == ExprId::TRUE {
            otherwise = None;
            break;
        }
    }
    checks::flush(cx, out);
    Ok(blocks::branch(lower_arms(cx, arms, &guards, scope)?, optional(cx, otherwise, scope)?))
}

/// An arm of weight zero stays, so that other values of the consts give rules of the same shape.
fn random<'p>(
    cx: &mut Context<'p>,
    Arms { arms, otherwise }: &'p Arms,
    scope: &Scope<'p>,
    span: Span,
    out: &mut Block,
) -> Fallible<Statement> {
    let (zero, one, mut weights) = (cx.model.exprs.int(0), cx.model.exprs.int(1), Vec::new());
    for (written, _) in arms {
        let weight = expr::value(cx, written, scope)?;
        let not_negative = cx.model.exprs.at_most(zero, weight);
        cx.checks.require_of(not_negative, weight, written.span, ["the weight ", " is negative"]);
        weights.push(weight);
    }
    let total = cx.model.exprs.sum(weights.iter().copied());
    let (fits, rest) = match otherwise {
        Some(_) => (cx.model.exprs.at_most(total, one), ", which is more than 1"),
        None => (cx.model.exprs.equal(total, one), ", not to 1"),
    };
    cx.checks.require_of(fits, total, span, ["the weights sum to ", rest]);
    checks::flush(cx, out);
    let mut arms = lower_arms(cx, arms, &weights, scope)?;
    if let Some(body) = otherwise {
        let rest = cx.model.exprs.subtract(one, total);
        arms.push(blocks::arm(rest, block(cx, body, scope)?, "else", body.span));
    }
    Ok(Statement::Random { arms, span })
}
