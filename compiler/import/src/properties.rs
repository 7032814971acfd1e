//! Properties as questions, and rewards as what a tick earns.

use agentc_base::{Code, Diagnostic};

use crate::ast::{Expr, Kind, Path, Property, Reward, Steps, Type};
use crate::commands::Events;
use crate::print::{Level, Printer, Text};
use crate::{Fallible, malformed, refuse};

/// A step earns the rewards of the state that it leaves, and those of its move.
pub fn reward(printer: &Printer<'_>, events: &Events<'_>, items: &[Reward]) -> Fallible<Text> {
    let mut terms = Vec::new();
    let before = |expr: &Expr, ty| {
        let text = printer.now(expr, ty)?;
        Fallible::Ok(if printer.reads(expr).is_empty() {
            text
        } else {
            Text::atom(format!("before({text})"), text.ty)
        })
    };
    for Reward { action, guard, value } in items {
        let (guard, value) = (before(guard, Type::Bool)?, before(value, Type::Double)?);
        let Some(action) = action else {
            terms.push(value.only_if(&guard));
            continue;
        };
        let (whole, shared): (Vec<_>, Vec<_>) = events
            .shares
            .iter()
            .filter(|(own, ..)| *own == action.as_ref())
            .partition(|(.., share)| share.to_string() == "1");
        let whole = (!whole.is_empty()).then(|| {
            (
                Text::join(Level::Or, whole.iter().map(|(_, happens, _)| happens.clone())),
                value.clone(),
            )
        });
        let shared = shared.into_iter().map(|(_, happens, share)| {
            (happens.clone(), Text::join(Level::Product, [share.clone(), value.clone()]))
        });
        terms.extend(whole.into_iter().chain(shared).map(|(happens, value)| {
            value.only_if(&Text::join(Level::And, [happens, guard.clone()]))
        }));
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
        return refuse(format!("the operator `{operator}`"), *span);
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
                _ => return refuse("a reward on this path", *span),
            };
            format!(
                "E{extreme}({}, {end})",
                if letter == "T" {
                    "1".to_owned()
                } else {
                    rewards(structure(printer, property)?)?
                }
            )
        }
        _ => return refuse("a probability of this path", *span),
    };
    let bound = comparison.as_ref().map(|(operator, bound)| {
        printer.constant(bound, Type::Double).map(|it| format!(" {operator} {}", it.at(Level::Sum)))
    });
    Ok(value + &bound.transpose()?.unwrap_or_default())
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
        Some((how, Some(states))) if states.key().as_deref() == Some("\"init\"") => {
            Some(how.as_str()).filter(|_| !has_one_start(printer))
        }
        Some(_) => return refuse("a filter over other states than \"init\"", *span),
        None => None,
    };
    if let Some((how, _)) = filter.as_ref().filter(|(how, _)| {
        !"min max avg sum first state forall exists".split(' ').any(|it| it == how)
    }) {
        return refuse(format!("the filter `{how}`"), *span);
    }
    let strictest = comparison
        .as_ref()
        .map(|(operator, _)| if operator.starts_with('>') { "min" } else { "max" });
    let own = Some(suffix).filter(|it| !it.is_empty() && !is_dtmc);
    match (how, own, strictest) {
        (None | Some("forall"), _, Some(strictest)) if own.is_none_or(|it| it == strictest) => {
            Ok(strictest)
        }
        (None, Some(own), Some(_)) if has_one_start(printer) => Ok(own),
        (_, None, None) if !is_dtmc => {
            malformed("in an `mdp`, a number needs `min` or `max`", *span)
        }
        (Some(how @ ("min" | "max")), _, None) if own.is_none_or(|it| it == how) => Ok(how),
        (None, _, None) => {
            let extreme = own.unwrap_or("max");
            if !has_one_start(printer) {
                let which = if extreme == "max" { "greatest" } else { "least" };
                let warning = Diagnostic::new(
                    Code::PropertyLeftOut,
                    format!(
                        "`{}` gives only the {which} value over the initial states",
                        property.name
                    ),
                );
                warnings.push(warning.label(*span, "").help("say which you mean with `filter(min, .., \"init\")` or `filter(max, .., \"init\")`"));
            }
            Ok(extreme)
        }
        _ => refuse("this combination over several initial states", *span),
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
        || printer.model.variables().all(|(_, it)| pinned.contains(&it.name.text))
}

fn structure(printer: &Printer<'_>, property: &Property) -> Fallible<usize> {
    let all = &printer.model.rewards;
    let found = match property.rewards.as_ref().map(|it| &*it.kind) {
        None => Some(0),
        Some(Kind::Label(name)) => all.iter().position(|(own, _)| own.as_ref() == Some(name)),
        Some(Kind::Number(number)) => number.parse::<usize>().ok().and_then(|it| it.checked_sub(1)),
        Some(_) => None,
    };
    found
        .filter(|&at| at < all.len())
        .map_or_else(|| malformed("the model has no such rewards", property.span), Ok)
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
    if let Some(last) = steps
        .last
        .as_ref()
        .filter(|it| printer.double(it, 0).is_some_and(|last| last < f64::from(steps.is_strict)))
    {
        return refuse("a bound that leaves no step", last.span);
    }
    // `G` and `W` are the negations of an `F` and a `U`.
    let (stay, goal) = match (operator, left) {
        ('G', _) if is_plain => return Ok(format!("P{extreme}(always({right}))")),
        ('G', _) => (None, right.not()),
        ('W', Some(_)) if steps.first.is_some() => {
            return refuse(
                "`W` with a lower bound",
                steps.first.as_ref().map(|it| it.span).unwrap_or_default(),
            );
        }
        ('W', Some(left)) => (Some(right.not()), Text::join(Level::And, [left.not(), right.not()])),
        (_, left) => (left, right),
    };
    let first = steps.first.as_ref().map(|it| printer.constant(it, Type::Int)).transpose()?;
    let goal = Text::join(
        Level::And,
        first
            .map(|first| Text::atom(format!("previously(true, {first})"), Type::Bool))
            .into_iter()
            .chain([goal]),
    );
    let path =
        match (stay, steps.last.as_ref().map(|it| printer.constant(it, Type::Int)).transpose()?) {
            (None, None) => format!("eventually({goal})"),
            (Some(stay), None) => format!("{} until {}", stay.at(Level::Not), goal.at(Level::Not)),
            (stay, Some(last)) => {
                let has_stayed = stay.map(|stay| {
                    Text::atom(format!("previously(once({}))", stay.not()), Type::Bool).not()
                });
                format!(
                    "eventually({}, {last}{})",
                    Text::join(Level::And, [goal].into_iter().chain(has_stayed)),
                    if steps.is_strict { " - 1" } else { "" }
                )
            }
        };
    Ok(match (operator, extreme) {
        ('G' | 'W', "min") => format!("1 - Pmax({path})"),
        ('G' | 'W', _) => format!("1 - Pmin({path})"),
        _ => format!("P{extreme}({path})"),
    })
}
