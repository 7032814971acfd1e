//! Properties as questions, and rewards as what a tick earns.

use agentc_base::Diagnostic;

use crate::ast::{Expr, Kind, Path, Property, Reward, Steps, Type};
use crate::commands::Events;
use crate::mistakes::{Construct, Fallible, Mistake};
use crate::print::{Level, Printer, Text};

/// A step earns the rewards of the state that it leaves, and those of its move.
pub fn reward(printer: &Printer<'_>, events: &Events<'_>, items: &[Reward]) -> Fallible<Text> {
    let mut terms = Vec::new();
    let before = |expr: &Expr, ty| {
        let text = printer.now(expr, ty)?;
        Fallible::Ok(if printer.reads(expr).is_empty() { text } else { text.before() })
    };
    for Reward { action, guard, value } in items {
        let (guard, value) = (before(guard, Type::Bool)?, before(value, Type::Double)?);
        let Some(action) = action else {
            terms.push(value.only_if(&guard));
            continue;
        };
        let moves = events.shares.iter().filter(|(own, ..)| *own == action.as_ref());
        let mut earn = |value: Text, happens| {
            terms.push(value.only_if(&Text::join(Level::And, [happens, guard.clone()])));
        };
        let whole = Vec::from_iter(moves.clone().filter(|(.., share)| share.is_none()));
        if !whole.is_empty() {
            earn(value.clone(), Text::join(Level::Or, whole.iter().map(|it| it.1.clone())));
        }
        for (happens, share) in moves.filter_map(|it| Some((it.1.clone(), it.2.clone()?))) {
            earn(Text::join(Level::Product, [share, value.clone()]), happens);
        }
    }
    Ok(Text::join(Level::Sum, terms))
}

/// `rewards` names the def of the rewards at a position.
pub fn question(
    printer: &Printer<'_>,
    property: &Property,
    rewards: &mut dyn FnMut(usize) -> Fallible<String>,
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<String> {
    let Property { operator, comparison, path, span, .. } = property;
    let (letter, suffix) = operator.split_at(1);
    if !["P", "R", "T"].contains(&letter) || !["", "min", "max"].contains(&suffix) {
        return Construct::Operator(operator).refuse(*span);
    }
    let extreme = extreme(printer, property, suffix, warnings)?;
    let value = match (letter, path) {
        ("P", Path::Next(p)) => format!(
            "P{extreme}(eventually(previously(true) and {}, 1))",
            printer.now(p, Type::Bool)?.at(Level::And)
        ),
        ("P", Path::Timed(operator, left, steps, right)) => {
            probability(printer, extreme, (*operator, left.as_ref(), right), steps)?
        }
        ("R" | "T", _) => {
            let end = match path {
                Path::Timed('F', _, Steps { first: None, last: None, .. }, goal) => {
                    printer.now(goal, Type::Bool)?
                }
                Path::Cumulative(steps) => printer.constant(steps, Type::Int)?,
                _ => return Construct::RewardPath.refuse(*span),
            };
            let earned = if letter == "T" { "1" } else { &rewards(structure(printer, property)?)? };
            format!("E{extreme}({earned}, {end})")
        }
        _ => return Construct::ProbabilityPath.refuse(*span),
    };
    let Some((operator, bound)) = comparison else { return Ok(value) };
    Ok(format!("{value} {operator} {}", printer.constant(bound, Type::Double)?.at(Level::Sum)))
}

/// `min` or `max`. It ranges over the initial states as well as the choices.
fn extreme<'p>(
    printer: &Printer<'_>,
    property: &'p Property,
    suffix: &'p str,
    warnings: &mut Vec<Diagnostic>,
) -> Fallible<&'p str> {
    let (Property { filter, comparison, span, .. }, is_dtmc) = (property, printer.model.is_dtmc);
    let how = match filter {
        Some((how, Some(states))) if matches!(&*states.kind, Kind::Label(it) if it == "init") => {
            if !"min max avg sum first state forall exists".split(' ').any(|it| it == how) {
                return Construct::Filter(how).refuse(*span);
            }
            Some(how.as_str()).filter(|_| !has_one_start(printer))
        }
        Some(_) => return Construct::FilterStates.refuse(*span),
        None => None,
    };
    let strictest =
        comparison.as_ref().map(|(it, _)| if it.starts_with('>') { "min" } else { "max" });
    let own = Some(suffix).filter(|it| !it.is_empty() && !is_dtmc);
    match (how, own, strictest) {
        (None | Some("forall"), _, Some(strictest)) if own.is_none_or(|it| it == strictest) => {
            Ok(strictest)
        }
        (None, Some(own), Some(_)) if has_one_start(printer) => Ok(own),
        (_, None, None) if !is_dtmc => Mistake::NoExtreme.fail(*span),
        (Some(how @ ("min" | "max")), _, None) if own.is_none_or(|it| it == how) => Ok(how),
        (None, _, None) => {
            let extreme = own.unwrap_or("max");
            if !has_one_start(printer) {
                let (name, is_max) = (&property.name, extreme == "max");
                warnings.push(Mistake::OneExtreme { name, is_max }.at(*span));
            }
            Ok(extreme)
        }
        _ => Construct::SeveralStarts.refuse(*span),
    }
}

/// Whether there is no `init`, or it gives every variable a value.
fn has_one_start(printer: &Printer<'_>) -> bool {
    let (mut pending, mut pinned) =
        (Vec::from_iter(&printer.model.init), rustc_hash::FxHashSet::default());
    while let Some(part) = pending.pop() {
        match &*part.kind {
            Kind::Chain(_, rest) if rest[0].0 == "&" => pending.extend(part.kind.operands()),
            Kind::Chain(name, rest) if matches!(&rest[..], [("=", value)] if printer.reads(value).is_empty()) => {
                pinned.extend(name.key())
            }
            Kind::Not(name) => pinned.extend(name.key()),
            _ => pinned.extend(part.key()),
        }
    }
    printer.model.init.is_none()
        || printer.model.variables().all(|it| pinned.contains(&it.name.text))
}

fn structure(printer: &Printer<'_>, property: &Property) -> Fallible<usize> {
    let all = &printer.model.rewards;
    let found = match property.rewards.as_ref().map(|it| &*it.kind) {
        None => Some(0),
        Some(Kind::Label(name)) => all.iter().position(|(own, _)| own.as_ref() == Some(name)),
        Some(Kind::Number(number)) => number.parse::<usize>().ok().and_then(|it| it.checked_sub(1)),
        Some(_) => None,
    };
    found.filter(|&at| at < all.len()).map_or_else(|| Mistake::NoRewards.fail(property.span), Ok)
}

fn probability(
    printer: &Printer<'_>,
    extreme: &str,
    (operator, left, right): (char, Option<&Expr>, &Expr),
    steps: &Steps,
) -> Fallible<String> {
    let (left, right) =
        (left.map(|it| printer.now(it, Type::Bool)).transpose()?, printer.now(right, Type::Bool)?);
    let is_plain = steps.first.is_none() && steps.last.is_none();
    if let Some(last) = &steps.last
        && printer.double(last, 0).is_some_and(|last| last < f64::from(steps.is_strict))
    {
        return Construct::NoStep.refuse(last.span);
    }
    // `G` and `W` are the negations of an `F` and a `U`.
    let (stay, goal) = match (operator, left) {
        ('G', _) if is_plain => return Ok(format!("P{extreme}(always({right}))")),
        ('G', _) => (None, right.not()),
        ('W', Some(_)) if let Some(first) = &steps.first => {
            return Construct::LateWeakUntil.refuse(first.span);
        }
        ('W', Some(left)) => (Some(right.not()), Text::join(Level::And, [left.not(), right.not()])),
        (_, left) => (left, right),
    };
    let count =
        |it: &Option<Expr>| it.as_ref().map(|it| printer.constant(it, Type::Int)).transpose();
    let has_begun = |first| Text::atom(format!("previously(true, {first})"), Type::Bool);
    let goal =
        Text::join(Level::And, count(&steps.first)?.map(has_begun).into_iter().chain([goal]));
    let path = match (stay, count(&steps.last)?) {
        (None, None) => format!("eventually({goal})"),
        (Some(stay), None) => format!("{} until {}", stay.at(Level::Not), goal.at(Level::Not)),
        (stay, Some(last)) => {
            let has_left = stay.map(|stay| format!("previously(once({}))", stay.not()));
            let has_stayed = has_left.map(|it| Text::atom(it, Type::Bool).not());
            let goal = Text::join(Level::And, [goal].into_iter().chain(has_stayed));
            format!("eventually({goal}, {last}{})", if steps.is_strict { " - 1" } else { "" })
        }
    };
    Ok(match (operator, extreme) {
        ('G' | 'W', "min") => format!("1 - Pmax({path})"),
        ('G' | 'W', _) => format!("1 - Pmin({path})"),
        _ => format!("P{extreme}({path})"),
    })
}
