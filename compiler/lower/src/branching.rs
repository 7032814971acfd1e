//! `if`, `maybe`, `choose` and `random`, whose blocks may be those of a program or of a plan.

use agentc_base::Span;
use agentc_rules::{Arm, Block, ExprId, Statement};
use agentc_semantics::typed::{self, Arms, Branching, Expr, Loop, Name};

use crate::build::checks::{self, Guard};
use crate::build::{blocks, words};
use crate::expr::quantifier::{self, Combination, Element};
use crate::time::settle;
use crate::{Context, Fallible, Hazard, Scope, expr, weights};

/// A block, and the words for the arm that leads to it, which an `else` lacks. `None` if no block runs.
pub type Taken<'a, 'p, T> = Option<(&'p typed::Block<T>, Option<&'a str>)>;

/// Makes what runs once a branch is taken.
pub type Body<'a, 'p, T> =
    &'a mut dyn FnMut(&mut Context<'p>, Taken<'_, 'p, T>, &Scope<'p>) -> Fallible<Block>;

pub fn lower<'p, T>(
    cx: &mut Context<'p>,
    written: &'p Branching<T>,
    scope: &Scope<'p>,
    span: Span,
    body: Body<'_, 'p, T>,
) -> Fallible<Block> {
    let mut out = Vec::new();
    let last = |block: &'p Option<_>| block.as_ref().map(|block| (block, None));
    let lowered = match written {
        Branching::If(Arms { arms, otherwise }) => {
            let guards = conditions(cx, arms, scope)?;
            checks::flush(cx, &mut out);
            let arms = lower_arms(cx, arms, &guards, scope, body)?;
            let otherwise = last(otherwise).filter(|_| guards.last() != Some(&ExprId::TRUE));
            blocks::branch(arms, body(cx, otherwise, scope)?)
        }
        Branching::Maybe(block) => {
            let text = words::of(cx, block.span, scope);
            let run =
                blocks::arm(ExprId::TRUE, body(cx, Some((block, Some(&text))), scope)?, text, span);
            let skip = blocks::arm(ExprId::TRUE, body(cx, None, scope)?, "skip", span);
            blocks::choice(vec![run, skip], Vec::new(), span)
        }
        Branching::Choose(Arms { arms, otherwise }) => {
            let guards = arms.iter().map(|(guard, _)| expr::condition(cx, guard, scope));
            let guards: Vec<ExprId> = guards.collect::<Fallible<_>>()?;
            checks::flush(cx, &mut out);
            let arms = lower_arms(cx, arms, &guards, scope, body)?;
            blocks::choice(arms, body(cx, last(otherwise), scope)?, span)
        }
        Branching::ChooseValue(each, otherwise) => {
            let all = values(cx, each, scope, span, &mut out)?;
            let arms = options(cx, each, all, span, body)?;
            blocks::choice(arms, body(cx, last(otherwise), scope)?, span)
        }
        Branching::RandomValue(each, weight) => {
            let all = values(cx, each, scope, span, &mut out)?;
            let chances = weights::chances(cx, &all, weight, span, &mut out)?;
            let mut arms = options(cx, each, all, span, body)?;
            arms.iter_mut().zip(chances).for_each(|(arm, chance)| arm.guard = chance);
            Block::from_iter((!arms.is_empty()).then_some(Statement::Random { arms, span }))
        }
        Branching::Random(arms) => vec![random(cx, arms, scope, span, &mut out, body)?],
    };
    out.extend(lowered);
    Ok(out)
}

/// Keeps a loop's or a choice's values as they are before the body runs.
pub fn hold(
    cx: &mut Context,
    name: &Name,
    elements: &mut Vec<Element>,
    scope: &Scope,
    span: Span,
    out: &mut Block,
) -> Fallible<()> {
    elements.retain(|element| element.present != ExprId::FALSE);
    settle::plain(cx, ExprId::TRUE, 0, span, scope.reader)?;
    checks::flush(cx, out);
    for part in elements.iter_mut().flat_map(|it| [&mut it.present, &mut it.value]) {
        let value = settle::plain(cx, *part, 0, span, scope.reader)?;
        *part = blocks::hold(cx, value, &name.text, out);
    }
    Ok(())
}

/// What `choose x in .. where ..` or `random x in ..` can take.
fn values<'p, T>(
    cx: &mut Context<'p>,
    each: &'p Loop<T>,
    scope: &Scope<'p>,
    span: Span,
    out: &mut Block,
) -> Fallible<Vec<Combination<'p>>> {
    let keep = &mut |cx: &mut Context<'p>, name: &'p Name, elements: &mut _| {
        hold(cx, name, elements, scope, span, out)
    };
    let all = quantifier::combinations(cx, &each.binders, scope, span, keep)?;
    let all = quantifier::filtered(cx, all, &each.binders.filter, expr::condition)?;
    checks::flush(cx, out);
    Ok(all.into_iter().filter(|option| option.present != ExprId::FALSE).collect())
}

/// An arm for each of those.
fn options<'p, T>(
    cx: &mut Context<'p>,
    each: &'p Loop<T>,
    all: Vec<Combination<'p>>,
    span: Span,
    body: Body<'_, 'p, T>,
) -> Fallible<Vec<Arm>> {
    let mut arms = Vec::new();
    for (position, option) in (1..).zip(all) {
        let shown = |(name, _): &(Name, _)| {
            let value = option.scope.binding(name.span).and_then(|it| words::of_binding(cx, it));
            format!("{} = {}", name.text, value.unwrap_or_else(|| format!("entry {position}")))
        };
        let text = Vec::from_iter(each.binders.each.iter().map(shown)).join(", ");
        let block = body(cx, Some((&each.body, Some(&text))), &option.scope)?;
        arms.push(blocks::arm(option.present, block, text, span));
    }
    Ok(arms)
}

/// The arms that have a guard here, without those whose guard is false outright.
fn lower_arms<'p, T>(
    cx: &mut Context<'p>,
    arms: &'p [(Expr, typed::Block<T>)],
    guards: &[ExprId],
    scope: &Scope<'p>,
    body: Body<'_, 'p, T>,
) -> Fallible<Vec<Arm>> {
    let mut lowered = Vec::new();
    for ((head, block), &guard) in arms.iter().zip(guards).filter(|it| *it.1 != ExprId::FALSE) {
        let text = words::of(cx, head.span, scope);
        lowered.push(blocks::arm(
            guard,
            body(cx, Some((block, Some(&text))), scope)?,
            text,
            head.span,
        ));
    }
    Ok(lowered)
}

/// Those of an `if`, up to the first that is true outright.
fn conditions<'p, T>(
    cx: &mut Context<'p>,
    arms: &'p [(Expr, typed::Block<T>)],
    scope: &Scope<'p>,
) -> Fallible<Vec<ExprId>> {
    let (mut guards, mut reached) = (Vec::new(), Guard::of(ExprId::TRUE));
    for (written, _) in arms {
        let from = cx.checks.mark();
        let guard = expr::condition(cx, written, scope)?;
        reached.protect(cx, from);
        reached.add(cx.model.exprs.not(guard));
        guards.push(guard);
        if guard == ExprId::TRUE {
            break;
        }
    }
    Ok(guards)
}

/// An arm of weight zero stays, so that other values of the consts give rules of the same shape.
fn random<'p, T>(
    cx: &mut Context<'p>,
    Arms { arms, otherwise }: &'p Arms<T>,
    scope: &Scope<'p>,
    span: Span,
    out: &mut Block,
    body: Body<'_, 'p, T>,
) -> Fallible<Statement> {
    let (zero, one, mut weights) = (cx.model.exprs.int(0), cx.model.exprs.int(1), Vec::new());
    for (written, _) in arms {
        let weight = expr::value(cx, written, scope)?;
        let not_negative = cx.model.exprs.at_most(zero, weight);
        cx.checks.require(not_negative, Hazard::NegativeWeight(weight), written.span);
        weights.push(weight);
    }
    let total = cx.model.exprs.sum(weights.iter().copied());
    let (fits, hazard) = match otherwise {
        Some(_) => (cx.model.exprs.at_most(total, one), Hazard::WeightsOverOne(total)),
        None => (cx.model.exprs.equal(total, one), Hazard::WeightsNotOne(total)),
    };
    cx.checks.require(fits, hazard, span);
    checks::flush(cx, out);
    let mut arms = lower_arms(cx, arms, &weights, scope, body)?;
    if let Some(block) = otherwise {
        let rest = cx.model.exprs.subtract(one, total);
        arms.push(blocks::arm(rest, body(cx, Some((block, None)), scope)?, "else", block.span));
    }
    Ok(Statement::Random { arms, span })
}
