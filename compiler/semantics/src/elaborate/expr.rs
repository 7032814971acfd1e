//! Expressions. Each call becomes what its name was found to be.

use agentc_base::Span;
use agentc_syntax::ast::{self, Binder, ExprId, ExprKind as Written, Loc};

use super::{CheckedItem, each, named_type, optional};
use crate::builtins::Builtin;
use crate::check::Meaning;
use crate::outline::Kind;
use crate::typed::{
    AliasId, Attitude, Binders, Call, Connective, ConstId, DefId, EventId, Expr, ExprKind, Extreme,
    Function, GoalStatus, GroupOperator, LinearOperator, LogicOperator, Mention, MessageId,
    OverTime, Owner, PastOperator, Pattern, Predicate, Quantifier, Times, Ty, TypeKind, Values,
};
use crate::types::Type;

pub(super) fn expr(from: &CheckedItem, id: ExprId) -> Option<Expr> {
    let (found, span) = (*from.checked.types.get(id.0 as usize)?, from.span(from.tree[id].loc));
    let may_be_none = found.may_be_none();
    Some(Expr { kind: kind(from, id)?, ty: ty(from, found)?, may_be_none, span })
}

pub(super) fn ty<'db>(from: &CheckedItem<'db, '_>, ty: Type<'db>) -> Option<Ty> {
    Some(match ty.plain() {
        Type::Bool => Ty::Bool,
        Type::Int => Ty::Int,
        Type::Real => Ty::Real,
        Type::Time => Ty::Time,
        Type::Enum(of) => Ty::Enum(*from.ids.enums.get(&of)?),
        Type::Record(of) => Ty::Record(AliasId(*from.ids.entities.get(&of)?)),
        Type::Optional(_) | Type::None | Type::Open | Type::Error => Ty::Open,
    })
}

pub(super) fn all(from: &CheckedItem, ids: &[ExprId]) -> Option<Vec<Expr>> {
    each(ids, |&id| expr(from, id))
}

pub(super) fn if_any(from: &CheckedItem, id: Option<ExprId>) -> Option<Option<Expr>> {
    optional(id, |id| expr(from, id))
}

pub(super) fn pair(from: &CheckedItem, a: ExprId, b: ExprId) -> Option<Box<[Expr; 2]>> {
    Some(Box::new([expr(from, a)?, expr(from, b)?]))
}

fn boxed(from: &CheckedItem, id: ExprId) -> Option<Box<Expr>> {
    expr(from, id).map(Box::new)
}

fn kind(from: &CheckedItem, id: ExprId) -> Option<ExprKind> {
    let logic =
        |operator, operands: &[ExprId]| Some(ExprKind::Logic(operator, all(from, operands)?));
    Some(match from.tree[id].kind {
        Written::Bool(value) => ExprKind::Bool(value),
        Written::Integer(ref digits) | Written::Decimal(ref digits) => {
            ExprKind::Number(digits.clone())
        }
        Written::Brackets(inner) => ExprKind::Brackets(boxed(from, inner)?),
        Written::Name(_)
        | Written::Member { .. }
        | Written::Index { .. }
        | Written::Call { .. } => named(from, id)?,
        Written::At { formula, time } => ExprKind::At(pair(from, formula, time)?),
        Written::Negate(inner) => ExprKind::Negate(boxed(from, inner)?),
        Written::Arithmetic { first, ref rest } => {
            let rest = each(rest, |&(operator, operand)| Some((operator, expr(from, operand)?)))?;
            ExprKind::Arithmetic(boxed(from, first)?, rest)
        }
        Written::Compare(a, comparison, b) => match pair(from, a, b)? {
            sides if has_time(&*sides) => ExprKind::CompareTimes(comparison, sides),
            sides => ExprKind::Compare(comparison, sides),
        },
        Written::In(member, ref domain) => match boxed(from, member)? {
            time if time.ty == Ty::Time => ExprKind::TimeIn(time, values(from, domain)?),
            member => ExprKind::In(member, values(from, domain)?),
        },
        Written::Not(inner) => ExprKind::Not(boxed(from, inner)?),
        Written::Ctl(operator, p) => logic(LogicOperator::Ctl(operator), &[p])?,
        Written::Necessarily(ref path, p) => logic(LogicOperator::Necessarily(path.clone()), &[p])?,
        Written::Possibly(ref path, p) => logic(LogicOperator::Possibly(path.clone()), &[p])?,
        Written::Until(p, q) => logic(LogicOperator::Linear(LinearOperator::Until), &[p, q])?,
        Written::Since(p, q) => ExprKind::Since(pair(from, p, q)?),
        Written::And(ref parts) => ExprKind::Chain(Connective::And, all(from, parts)?),
        Written::Or(ref parts) => ExprKind::Chain(Connective::Or, all(from, parts)?),
        Written::Implies(ref parts) => ExprKind::Chain(Connective::Implies, all(from, parts)?),
        Written::Iff(ref parts) => ExprKind::Chain(Connective::Iff, all(from, parts)?),
        Written::If { ref arms, otherwise } => {
            let arms = each(arms, |&(test, value)| Some((expr(from, test)?, expr(from, value)?)))?;
            ExprKind::If(arms, boxed(from, otherwise)?)
        }
        Written::Quantified { quantifier, ref binders, body } => {
            quantified(from, quantifier, binders, expr(from, body)?, from.span(from.tree[id].loc))?
        }
        Written::Text(_) | Written::List(_) | Written::Error => return None,
    })
}

/// `None` if a name ranges over time.
pub(super) fn binders(from: &CheckedItem, written: &ast::Binders) -> Option<Binders> {
    let each = each(&written.each, |(name, binder)| match range(from, binder)? {
        Times::In(values) if !are_times(&values) => Some((from.name(name), values)),
        _ => None,
    })?;
    Some(Binders { each, filter: if_any(from, written.filter)? })
}

fn range(from: &CheckedItem, binder: &Binder) -> Option<Times> {
    Some(match *binder {
        Binder::Compared(comparison, time) => Times::Compared(comparison, expr(from, time)?),
        Binder::In(ref domain) => Times::In(values(from, domain)?),
    })
}

/// With a time among its names, it becomes one quantifier for each name.
fn quantified(
    from: &CheckedItem,
    quantifier: Quantifier,
    written: &ast::Binders,
    mut body: Expr,
    span: Span,
) -> Option<ExprKind> {
    let is_time = |(name, _): &(ast::Name, _)| from.checked.times.contains(&name.loc);
    if !written.each.iter().any(is_time) {
        return Some(ExprKind::Quantified(quantifier, binders(from, written)?.into(), body.into()));
    }
    let whole = |kind| Expr { kind, ty: Ty::Bool, may_be_none: false, span };
    if let Some(filter) = if_any(from, written.filter)? {
        let joint =
            if quantifier == Quantifier::Forall { Connective::Implies } else { Connective::And };
        body = whole(ExprKind::Chain(joint, vec![filter, body]));
    }
    for (name, binder) in written.each.iter().rev() {
        let name = from.name(name);
        body = whole(match range(from, binder)? {
            Times::In(values) if !are_times(&values) => {
                let binders = Binders { each: vec![(name, values)], filter: None };
                ExprKind::Quantified(quantifier, binders.into(), body.into())
            }
            over => ExprKind::OverTime(Box::new(OverTime { quantifier, name, over, body })),
        });
    }
    Some(body.kind)
}

pub(super) fn values(from: &CheckedItem, domain: &ast::Domain) -> Option<Values> {
    Some(match domain {
        ast::Domain::Named(name) => Values::Type(named_type(from, name)?),
        &ast::Domain::Range(low, high) => Values::Range(pair(from, low, high)?),
        ast::Domain::Set(members) => Values::Set(all(from, members)?),
    })
}

fn has_time(exprs: &[Expr]) -> bool {
    exprs.iter().any(|it| it.ty == Ty::Time)
}

fn are_times(values: &Values) -> bool {
    match values {
        Values::Type(ty) => matches!(ty.kind, TypeKind::Time),
        Values::Range(ends) => has_time(&**ends),
        Values::Set(all) => has_time(all),
    }
}

/// The parts of `owner.name[arguments]` or `owner.name(arguments)`. Only the name need be there.
pub(super) fn parts<'db>(
    from: &CheckedItem<'db, '_>,
    id: ExprId,
) -> Option<(Option<ExprId>, &'db ast::Name, &'db [ExprId])> {
    let (head, arguments) = match &from.tree[id].kind {
        Written::Index { array: head, indices: arguments }
        | Written::Call { callee: head, arguments } => (*head, &arguments[..]),
        _ => (id, &[][..]),
    };
    match &from.tree[head].kind {
        Written::Name(name) => Some((None, name, arguments)),
        Written::Member { owner, name } => Some((Some(*owner), name, arguments)),
        _ => None,
    }
}

pub(super) fn mention(from: &CheckedItem, kind: Kind, id: ExprId) -> Option<Mention> {
    let (_, name, arguments) = parts(from, id)?;
    applied(from, kind, name, arguments, from.tree[id].loc)
}

pub(super) fn invocation(
    from: &CheckedItem,
    kind: Kind,
    call: &ast::Invocation,
) -> Option<Mention> {
    applied(from, kind, &call.name, &call.arguments, call.loc)
}

fn applied(
    from: &CheckedItem,
    kind: Kind,
    name: &ast::Name,
    arguments: &[ExprId],
    whole: Loc,
) -> Option<Mention> {
    let symbol =
        if from.meaning(name)? == Meaning::OfSelf { None } else { Some(from.symbol(name)?) };
    let arguments = all(from, arguments)?;
    Some(Mention { kind, symbol, name: name.text.clone(), arguments, span: from.span(whole) })
}

pub(super) fn owner(from: &CheckedItem, id: Option<ExprId>) -> Option<Owner> {
    let is_self =
        |id| matches!(parts(from, id).and_then(|it| from.meaning(it.1)), Some(Meaning::Bound(_)));
    optional(id.filter(|&id| !is_self(id)), |id| mention(from, Kind::Agent, id))
}

fn named(from: &CheckedItem, id: ExprId) -> Option<ExprKind> {
    let (whose, name, arguments) = parts(from, id)?;
    let of_agent = |it| Some(ExprKind::OfAgent(Box::new(owner(from, whose)?), Box::new(it)));
    let variable = || mention(from, Kind::Variable, id);
    Some(match from.meaning(name)? {
        Meaning::Bound(binder) => ExprKind::Bound(from.span(binder)),
        Meaning::Value(of, index) => ExprKind::Value(*from.ids.enums.get(&of)?, index),
        Meaning::Field(..) | Meaning::FieldOfSelf => {
            ExprKind::Field(boxed(from, whose?)?, name.text.clone())
        }
        Meaning::Builtin(Builtin::Now) => ExprKind::Now,
        Meaning::Builtin(Builtin::Nothing) => ExprKind::None,
        Meaning::Builtin(Builtin::Received) => {
            let message = pattern(from, MessageId, *arguments.first()?)?;
            let own = || match &from.tree.kind {
                ast::ItemKind::Agent(agent) => from.symbol(&agent.name),
                _ => None,
            };
            let family = owner(from, whose)?.map_or_else(own, |it| it.symbol);
            from.found.borrow_mut().receptions.push((message.of, family));
            of_agent(Predicate::Received(message))?
        }
        Meaning::Builtin(Builtin::Awake) => of_agent(Predicate::Awake(None))?,
        Meaning::Builtin(Builtin::Observed) => {
            let p = expr(from, *arguments.first()?)?;
            of_agent(Predicate::Observed { p, is_bare: whose.is_none() })?
        }
        Meaning::Builtin(function) => builtin(from, function, arguments, of_agent)?,
        Meaning::OfSelf if name.text == "awake" && arguments.is_empty() => {
            of_agent(Predicate::Awake(Some(variable()?)))?
        }
        Meaning::OfSelf => of_agent(Predicate::Variable(variable()?))?,
        Meaning::Declared(entity) => match from.declared(name)? {
            (Kind::Const, number) if arguments.is_empty() => ExprKind::Const(ConstId(number)),
            (Kind::Const, number) => {
                ExprKind::Lookup(ConstId(number), mention(from, Kind::Const, id)?)
            }
            (Kind::Type, _) => match ty(from, *from.checked.types.get(id.0 as usize)?)? {
                Ty::Record(of) => ExprKind::Record(of, all(from, arguments)?),
                _ => return None,
            },
            (Kind::Param, _) => ExprKind::Param(mention(from, Kind::Param, id)?),
            (Kind::Variable, _) if entity.owner(from.db).is_none() => {
                ExprKind::WorldVariable(variable()?)
            }
            (Kind::Variable, _) => of_agent(Predicate::Variable(variable()?))?,
            (Kind::Def, number) => {
                let (owner, arguments) = (owner(from, whose)?, all(from, arguments)?);
                ExprKind::Def(Box::new(Call { def: DefId(number), owner, arguments }))
            }
            _ => return None,
        },
    })
}

fn pattern<T>(from: &CheckedItem, of: fn(usize) -> T, id: ExprId) -> Option<Pattern<T>> {
    let ((_, name, arguments), span) = (parts(from, id)?, from.span(from.tree[id].loc));
    Some(Pattern { of: of(from.declared(name)?.1), arguments: all(from, arguments)?, span })
}

fn builtin(
    from: &CheckedItem,
    builtin: Builtin,
    arguments: &[ExprId],
    of_agent: impl Fn(Predicate) -> Option<ExprKind>,
) -> Option<ExprKind> {
    let (&first, rest) = arguments.split_first()?;
    let function = |function| Some(ExprKind::Function(function, all(from, arguments)?));
    let logic = |operator| Some(ExprKind::Logic(operator, all(from, arguments)?));
    let goal = |status| of_agent(Predicate::Goal(status, mention(from, Kind::Plan, first)?));
    let attitude = |attitude| of_agent(Predicate::Attitude(attitude, expr(from, first)?));
    let past = |operator| {
        let count = optional(rest.first(), |&count| boxed(from, count))?;
        Some(ExprKind::Past(operator, boxed(from, first)?, count))
    };
    let group = |knowledge| {
        let agents = each(rest, |&agent| owner(from, Some(agent)))?;
        Some(ExprKind::Group(knowledge, boxed(from, first)?, agents))
    };
    match builtin {
        Builtin::Abs => function(Function::Abs),
        Builtin::Min => function(Function::Min),
        Builtin::Max => function(Function::Max),
        Builtin::Floor => function(Function::Floor),
        Builtin::Ceil => function(Function::Ceil),
        Builtin::Round => function(Function::Round),
        Builtin::Pow => function(Function::Pow),
        Builtin::Exp => function(Function::Exp),
        Builtin::Ln => function(Function::Ln),
        Builtin::Sqrt => function(Function::Sqrt),
        Builtin::Logistic => function(Function::Logistic),

        Builtin::Enabled => pattern(from, EventId, first).map(ExprKind::Enabled),
        Builtin::Happens => pattern(from, EventId, first).map(ExprKind::Happens),
        Builtin::Sends => of_agent(Predicate::Sends(pattern(from, MessageId, first)?)),
        Builtin::Last => pair(from, first, *rest.first()?).map(ExprKind::Last),
        Builtin::Before => boxed(from, first).map(ExprKind::Before),
        Builtin::Original => boxed(from, first).map(ExprKind::Original),
        Builtin::Previously => past(PastOperator::Previously),
        Builtin::Once => past(PastOperator::Once),
        Builtin::Historically => past(PastOperator::Historically),
        Builtin::Times => past(PastOperator::Times),
        Builtin::Sensed => of_agent(Predicate::Sensed(expr(from, first)?)),
        Builtin::Knows => of_agent(Predicate::Knows(expr(from, first)?)),
        Builtin::Performs => of_agent(Predicate::Performs(mention(from, Kind::Action, first)?)),
        Builtin::Prepared => of_agent(Predicate::Prepared(mention(from, Kind::Action, first)?)),
        Builtin::Believes => attitude(Attitude::Believes),
        Builtin::Intends => attitude(Attitude::Intends),
        Builtin::Requested => goal(GoalStatus::Requested),
        Builtin::Desires => goal(GoalStatus::Desires),
        Builtin::Pursues => goal(GoalStatus::Pursues),
        Builtin::Succeeded => goal(GoalStatus::Succeeded),
        Builtin::Failed => goal(GoalStatus::Failed),
        Builtin::Common => group(GroupOperator::Common),
        Builtin::Distributed => group(GroupOperator::Distributed),
        Builtin::Can => group(GroupOperator::Can),
        Builtin::KnowsHow => group(GroupOperator::KnowsHow),
        Builtin::Emin => {
            Some(ExprKind::Expectation(Extreme::Min, pair(from, first, *rest.first()?)?))
        }
        Builtin::Emax => {
            Some(ExprKind::Expectation(Extreme::Max, pair(from, first, *rest.first()?)?))
        }
        Builtin::Au => logic(LogicOperator::Au),
        Builtin::Eu => logic(LogicOperator::Eu),
        Builtin::Always => logic(LogicOperator::Linear(LinearOperator::Always)),
        Builtin::Next => logic(LogicOperator::Linear(LinearOperator::Next)),
        Builtin::Eventually => match rest.first() {
            Some(&ticks) => pair(from, first, ticks).map(ExprKind::Within),
            None => logic(LogicOperator::Linear(LinearOperator::Eventually)),
        },
        Builtin::Pmin => Some(ExprKind::Probability(Extreme::Min, boxed(from, first)?)),
        Builtin::Pmax => Some(ExprKind::Probability(Extreme::Max, boxed(from, first)?)),
        Builtin::Bool
        | Builtin::Int
        | Builtin::Real
        | Builtin::Time
        | Builtin::Now
        | Builtin::Nothing
        | Builtin::Received
        | Builtin::Awake
        | Builtin::Observed => None,
    }
}
