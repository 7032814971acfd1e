//! Agents and their members.

use agentc_syntax::ast::{self, Delay, MemberKind, SeenArgument};

use super::{CheckedItem, def, each, expr, guarded, parameters, procedure, statement, variable};
use crate::check::Meaning;
use crate::outline::{Kind, entities};
use crate::typed::{
    Ascription, Attitude, Behaviour, BehaviourForm, DefId, Definitions, Directive, Expr, ExprKind,
    Family, Goals, Home, Member, Mention, Parameter, Response, Seen, Sees, Symbol,
};

pub(super) fn family(
    from: &CheckedItem,
    agent: &ast::Agent,
    definitions: &mut Definitions,
) -> Option<Family> {
    let mut family = Family {
        symbol: from.symbol(&agent.name)?,
        name: from.name(&agent.name),
        schedule: agent.schedule,
        indices: parameters(from, &agent.indices)?,
        members: Vec::new(),
        sees: Vec::new(),
        behaviours: Vec::new(),
        goals: Goals::default(),
        symbols: Default::default(),
        span: from.span(from.tree.loc),
    };
    // A goal is known by its first plan.
    for member in entities(from.db, from.item).skip(1) {
        let key = (member.kind(from.db), member.name(from.db).to_owned());
        family.symbols.entry(key).or_insert(Symbol(*from.ids.entities.get(&member)?));
    }
    let (members, goals) = (&mut family.members, &mut family.goals);
    for member in &agent.members {
        let span = from.span(member.loc);
        let directive = |goal, when| {
            let goal = expr::invocation(from, Kind::Plan, goal)?;
            Some(Directive { goal, when: expr::if_any(from, when)?, span })
        };
        let ascription = |attitude, it: &ast::Ascription| {
            let (statement, when) = (expr::expr(from, it.statement)?, expr::if_any(from, it.when)?);
            let parameters = parameters(from, &it.parameters)?;
            Some(Member::Ascription(Ascription { attitude, parameters, statement, when, span }))
        };
        match &member.kind {
            MemberKind::Var(var) => members.push(Member::Variable(variable(from, var)?)),
            MemberKind::Action(it) => {
                let action = guarded(from, it, statement::block(from, &it.body)?, member.loc)?;
                members.push(Member::Action(from.symbol(&it.name)?, action));
            }
            MemberKind::Believes(it) => members.push(ascription(Attitude::Believes, it)?),
            MemberKind::Intends(it) => members.push(ascription(Attitude::Intends, it)?),
            MemberKind::Program(it) => members.push(Member::Program(statement::block(from, it)?)),
            &MemberKind::Sees { ref targets, reliability, when } => {
                let (mut parameters, when) = (Vec::new(), expr::if_any(from, when)?);
                let targets = each(targets, |it| seen(from, it, &mut parameters))?;
                family.sees.push(Sees { parameters, targets, reliability, when, span });
            }
            MemberKind::Behaviour(it) => family.behaviours.push(behaviour(from, it)?),
            MemberKind::Def(it) => definitions.defs.push(def(from, it, Home::Agent)?),
            MemberKind::Procedure(it) => {
                definitions.procedures.push(procedure(from, it, Home::Agent)?)
            }
            MemberKind::Request { goal, when } => goals.requests.push(directive(goal, *when)?),
            MemberKind::Suspend { goal, when } => {
                goals.suspensions.push(directive(goal, Some(*when))?)
            }
            MemberKind::Cancel { goal, when } => {
                goals.cancellations.push(directive(goal, Some(*when))?)
            }
            MemberKind::Plan(it) => {
                let goal = *family.symbols.get(&(Kind::Plan, it.name.text.clone()))?;
                let body = statement::steps(from, &it.body)?;
                goals.plans.push((goal, guarded(from, it, body, member.loc)?));
            }
            MemberKind::Init(_)
            | MemberKind::Event { .. }
            | MemberKind::EveryTick(_)
            | MemberKind::Error => return None,
        }
    }
    Some(family)
}

/// Adds the names that it is the first to bind.
fn seen(from: &CheckedItem, seen: &ast::Seen, bound: &mut Vec<Parameter>) -> Option<Seen> {
    let arguments = each(&seen.arguments, |argument| match argument {
        SeenArgument::One(index) => expr::expr(from, *index),
        SeenArgument::Every(every) => {
            let binder = if let Some(Meaning::Bound(first)) = from.meaning(&every.name) {
                first
            } else {
                bound.extend(parameters(from, std::slice::from_ref(every))?);
                every.name.loc
            };
            let binding = from.checked.bindings.iter().rfind(|it| it.name.loc == binder)?;
            let (kind, ty) = (ExprKind::Bound(from.span(binder)), expr::ty(from, binding.ty)?);
            Some(Expr { kind, ty, span: from.span(every.name.loc) })
        }
    })?;
    let (name, span) = (seen.name.text.clone(), from.span(seen.loc));
    Some(match from.declared(&seen.name)? {
        (Kind::Def, id) => Seen::Def(DefId(id), arguments, span),
        (kind, id) => {
            Seen::Variable(Mention { kind, symbol: Some(Symbol(id)), name, arguments, span })
        }
    })
}

fn behaviour(from: &CheckedItem, behaviour: &ast::Behaviour) -> Option<Behaviour> {
    let response = |response: &ast::Response| {
        let (earliest, latest) = match response.delay {
            Delay::Exactly(ticks) => (ticks, Some(ticks)),
            Delay::Window(first, last) => (first, Some(last)),
            Delay::AtLeast(first) => (first, None),
        };
        let (earliest, latest) = (expr::expr(from, earliest)?, expr::if_any(from, latest)?);
        let action = expr::invocation(from, Kind::Action, &response.action)?;
        Some(Response { action, earliest, latest })
    };
    let form = match &behaviour.form {
        ast::BehaviourForm::Long(formula) => BehaviourForm::Long(expr::expr(from, *formula)?),
        ast::BehaviourForm::Short { when, responses } => BehaviourForm::Short {
            when: expr::expr(from, *when)?,
            responses: each(responses, response)?,
        },
    };
    let parameters = parameters(from, &behaviour.parameters)?;
    Some(Behaviour { name: from.name(&behaviour.name), parameters, form })
}
