//! Params, the world's variables and its own changes, and fairness.

use agentc_base::Span;
use agentc_rules::{Domain, Event, ExprId, Fairness, FairnessOrigin, Role, Statement};
use agentc_semantics::typed::{self, Param, Pattern, Symbol, WorldPart};
use rustc_hash::FxHashMap;

use crate::build::select::{self, Array};
use crate::build::variables::{self, Naming};
use crate::build::{blocks, checks};
use crate::expr::types::{self, Instance};
use crate::{Context, Fallible, OutOfPlace, Reader, Scope, continuous, expr, statement};

/// `fixed` has the values that `--set` gave to params.
pub fn declare(cx: &mut Context, fixed: &FxHashMap<Symbol, i64>) {
    let (program, scope) = (cx.program, Scope::default());
    for ty in &program.definitions.aliases {
        cx.attempt(|cx| types::finite(cx, ty, &scope).map(drop));
    }
    for param in program.params() {
        cx.attempt(|cx| declare_param(cx, param, fixed.get(&param.symbol).copied()));
    }
    program.params().for_each(|param| cx.attempt(|cx| continuous::declare(cx, param)));
    for part in &program.world {
        if let WorldPart::Variable(variable) = part {
            cx.attempt(|cx| statement::declare(cx, variable, &scope));
        }
    }
}

/// Unless it is continuous.
fn declare_param<'p>(cx: &mut Context<'p>, param: &'p Param, fixed: Option<i64>) -> Fallible<()> {
    let Param { symbol, name, ty } = param;
    let None = continuous::bounds(cx, ty)? else { return Ok(()) };
    let domain = types::domain(cx, ty, &Scope::default())?;
    let var = variables::single(cx, None, &name.text, domain, Role::Param { fixed }, name.span)?;
    cx.declared.arrays.insert((*symbol, None), Array::indexed(name, var.index(), Vec::new()));
    Ok(())
}

/// `happens(e)`, as a flag that [`raise_flags`] has the event raise.
pub fn happens<'p>(
    cx: &mut Context<'p>,
    event: &'p Pattern<typed::EventId>,
    scope: &Scope<'p>,
    span: Span,
) -> Fallible<ExprId> {
    if !matches!(scope.reader, Reader::Tick | Reader::Near) || scope.observer.is_some() {
        return OutOfPlace::Happens.at(span);
    }
    let rule = &cx.program[event.of].rule;
    let domains = types::domains(cx, &rule.parameters, &Scope::default())?;
    let flag = |cx: &mut Context, position: Option<u32>| {
        if let Some(&known) = cx.declared.happenings.get(&(event.of, position)) {
            return Ok(cx.read(known));
        }
        let indices = &position.map_or(Vec::new(), |at| select::combination(&domains, at.into()));
        let named = |indices| format!("happens({})", select::call_name(&rule.name.text, indices));
        let naming = Naming { name: &named(indices), array: &named(&[]), indices };
        let var = variables::declare(cx, None, naming, Domain::Bool, Role::Happens, span)?;
        cx.declared.happenings.insert((event.of, position), var);
        Ok(cx.read(var))
    };
    if event.arguments.is_empty() {
        return flag(cx, None);
    }
    let arguments = expr::arguments(cx, &event.arguments, scope, expr::or_none)?;
    let instances =
        select::entries(cx, &Array::called(&rule.name.text, 0, domains.clone()), &arguments)?;
    select::value(cx, &instances, |cx, position| flag(cx, Some(position)))
}

/// Lowers each flag of `happens` before the choice of an event, and has its events raise it.
pub fn raise_flags(cx: &mut Context) {
    let mut firsts = FxHashMap::default();
    for (position, event) in cx.model.events.iter().enumerate() {
        firsts.entry(event.span).or_insert(position..position).end += 1;
    }
    for (&(event, instance), &var) in &cx.declared.happenings {
        let span = cx.program[event].rule.name.span;
        let all = &mut cx.model.events[firsts.get(&span).cloned().unwrap_or_default()];
        let meant = instance.map_or(0..all.len(), |at| at as usize..at as usize + 1);
        all[meant]
            .iter_mut()
            .for_each(|it| it.body.push(blocks::write(var, Some(ExprId::TRUE), span)));
        cx.model.event_checks.push(blocks::write(var, Some(ExprId::FALSE), span));
    }
}

pub fn lower(cx: &mut Context) {
    for part in &cx.program.world {
        cx.attempt(|cx| lower_part(cx, part));
    }
}

fn lower_part<'p>(cx: &mut Context<'p>, part: &'p WorldPart) -> Fallible<()> {
    let (program, mut block) = (cx.program, Vec::new());
    match part {
        WorldPart::Variable(_) => {}
        WorldPart::Init(holds, span) => {
            let condition = expr::condition(cx, holds, &Scope::of(Reader::Guard))?;
            checks::flush(cx, &mut block);
            cx.model.init.extend(block.into_iter().chain([Statement::Assume(condition)]));
            cx.model.init_spans.push(*span);
        }
        WorldPart::EveryTick(body) => {
            block = statement::block(cx, body, &Scope::of(Reader::Act))?;
            cx.model.every_tick.append(&mut block);
        }
        &WorldPart::Event(id) => {
            let typed::Event { fair, urgent, ref rule } = program[id];
            let (span, declaration) = (rule.name.span, rule.span);
            for Instance { indices, scope } in
                types::instances(cx, &rule.parameters, &Scope::of(Reader::Act), span)?
            {
                let guard = expr::when(cx, &rule.when, &scope)?;
                checks::flush(cx, &mut block);
                let body = statement::guarded(cx, guard, &rule.body, &scope)?;
                let name = select::call_name(&rule.name.text, &indices);
                let declared_name = rule.name.text.clone();
                let event =
                    Event { declared_name, name, guard, body, fair, urgent, declaration, span };
                cx.model.events.push(event);
            }
            cx.model.event_checks.append(&mut block);
        }
        &WorldPart::Fairness { ref holds, ref when, span } => {
            let mut lower = |it| expr::condition(cx, it, &Scope::of(Reader::Tick));
            let (holds, when) = (lower(holds)?, when.as_ref().map(lower).transpose()?);
            checks::flush_to_tick(cx);
            let origin = FairnessOrigin::Declared;
            cx.model.fairness.push(Fairness { when, holds, origin, span });
        }
    }
    Ok(())
}
