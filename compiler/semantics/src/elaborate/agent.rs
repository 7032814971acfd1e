//! Agents and their members.

use agentc_syntax::ast::{self, Delay, MemberKind, SeenArgument};

use super::{CheckedItem, def, each, expr, guarded, parameters, procedure, statement, variable};
use crate::check::Meaning;
use crate::outline::{Kind, entities};
use crate::typed::{
    Ascription, Attitude, Behaviour, BehaviourForm, DefId, Definitions, Directive, Expr, ExprKind,
    Family, Goals, Handler, Home, Inbox, Member, Mention, MessageId, Order, Parameter, Plan,
    Response, Seen, Sees, Symbol,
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
        inbox: None,
        handlers: Vec::new(),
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
        let directive = |it: &ast::Directive| {
            let (goal, when) =
                (expr::invocation(from, Kind::Plan, &it.goal)?, expr::if_any(from, it.when)?);
            Some(Directive { parameters: parameters(from, &it.parameters)?, goal, when, span })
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
                let chance = super::expr::if_any(from, reliability.chance())?;
                family.sees.push(Sees { parameters, targets, reliability, chance, when, span });
            }
            MemberKind::Behaviour(it) => family.behaviours.push(behaviour(from, it)?),
            MemberKind::Def(it) => definitions.defs.push(def(from, it, Home::Agent)?),
            MemberKind::Procedure(it) => {
                definitions.procedures.push(procedure(from, it, Home::Agent)?)
            }
            MemberKind::Request(it) => goals.requests.push(directive(it)?),
            MemberKind::Suspend(it) => goals.suspensions.push(directive(it)?),
            MemberKind::Cancel(it) => goals.cancellations.push(directive(it)?),
            &MemberKind::Plan { ref rule, is_fallback } => {
                let goal = *family.symbols.get(&(Kind::Plan, rule.name.text.clone()))?;
                let rule = guarded(from, rule, statement::steps(from, &rule.body)?, member.loc)?;
                goals.plans.push(Plan { goal, rule, is_fallback });
            }
            MemberKind::Schedule(word) => {
                let (_, order) = Order::NAMED.into_iter().find(|(name, _)| *name == word.text)?;
                goals.schedule = Some((order, span));
            }
            MemberKind::Inbox { size, manners } => {
                let [is_lossy, is_unordered] =
                    Inbox::MANNERS.map(|word| manners.iter().any(|it| it.text == word));
                family.inbox =
                    Some(Inbox { size: expr::expr(from, *size)?, is_lossy, is_unordered, span });
            }
            MemberKind::Handler(it) => family.handlers.push(Handler {
                message: MessageId(from.declared(&it.message)?.1),
                names: it.names.iter().map(|name| from.name(name)).collect(),
                body: statement::block(from, &it.body)?,
                span: from.span(it.message.loc),
            }),
            MemberKind::Init(_)
            | MemberKind::Event { .. }
            | MemberKind::EveryTick(_)
            | MemberKind::Error => return None,
        }
    }
    goals.asked = std::mem::take(&mut from.found.borrow_mut().asked);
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
            let (may_be_none, span) = (binding.ty.may_be_none(), from.span(every.name.loc));
            Some(Expr { kind, ty, may_be_none, span })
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
