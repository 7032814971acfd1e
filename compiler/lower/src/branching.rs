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
    let mut fork = Fork { cx, scope, span, body, out: Vec::new() };
    let lowered = fork.lower(written)?;
    fork.out.extend(lowered);
    Ok(fork.out)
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

/// One statement that is being lowered.
struct Fork<'a, 'p, T> {
    cx: &'a mut Context<'p>,
    scope: &'a Scope<'p>,
    span: Span,
    body: Body<'a, 'p, T>,
    /// What runs before a branch is taken.
    out: Block,
}

impl<'p, T> Fork<'_, 'p, T> {
    fn lower(&mut self, written: &'p Branching<T>) -> Fallible<Block> {
        let (scope, span) = (self.scope, self.span);
        let last = |block: &'p Option<_>| block.as_ref().map(|block| (block, None));
        Ok(match written {
            Branching::If(Arms { arms, otherwise }) => {
                let guards = self.conditions(arms)?;
                let arms = self.arms(arms, &guards)?;
                let otherwise = last(otherwise).filter(|_| guards.last() != Some(&ExprId::TRUE));
                blocks::branch(arms, self.body(otherwise)?)
            }
            Branching::Maybe(block) => {
                let text = words::of(self.cx, block.span, scope);
                let run =
                    blocks::arm(ExprId::TRUE, self.body(Some((block, Some(&text))))?, text, span);
                let skip = blocks::arm(ExprId::TRUE, self.body(None)?, "skip", span);
                blocks::choice(vec![run, skip], Vec::new(), span)
            }
            Branching::Choose(Arms { arms, otherwise }) => {
                let guards = arms.iter().map(|(guard, _)| expr::condition(self.cx, guard, scope));
                let guards: Vec<ExprId> = guards.collect::<Fallible<_>>()?;
                blocks::choice(self.arms(arms, &guards)?, self.body(last(otherwise))?, span)
            }
            Branching::ChooseValue(each, otherwise) => {
                let all = self.values(each)?;
                blocks::choice(self.options(each, all)?, self.body(last(otherwise))?, span)
            }
            Branching::RandomValue(each, weight) => {
                let all = self.values(each)?;
                let chances = weights::chances(self.cx, &all, weight, span, &mut self.out)?;
                let mut arms = self.options(each, all)?;
                arms.iter_mut().zip(chances).for_each(|(arm, chance)| arm.guard = chance);
                Block::from_iter((!arms.is_empty()).then_some(Statement::Random { arms, span }))
            }
            Branching::Random(arms) => vec![Statement::Random { arms: self.random(arms)?, span }],
        })
    }

    fn body(&mut self, taken: Taken<'_, 'p, T>) -> Fallible<Block> {
        (self.body)(self.cx, taken, self.scope)
    }

    /// What `choose x in .. where ..` or `random x in ..` can take.
    fn values(&mut self, each: &'p Loop<T>) -> Fallible<Vec<Combination<'p>>> {
        let (scope, span) = (self.scope, self.span);
        let keep = &mut |cx: &mut Context<'p>, name: &'p Name, elements: &mut _| {
            hold(cx, name, elements, scope, span, &mut self.out)
        };
        let all = quantifier::combinations(self.cx, &each.binders, scope, span, keep)?;
        let all = quantifier::filtered(self.cx, all, &each.binders.filter, expr::condition)?;
        checks::flush(self.cx, &mut self.out);
        Ok(all.into_iter().filter(|option| option.present != ExprId::FALSE).collect())
    }

    /// An arm for each of those.
    fn options(&mut self, each: &'p Loop<T>, all: Vec<Combination<'p>>) -> Fallible<Vec<Arm>> {
        let mut arms = Vec::new();
        for (position, Combination { present, scope }) in (1..).zip(all) {
            let shown = |(name, _): &(Name, _)| {
                let value = scope.binding(name.span).and_then(|it| words::of_binding(self.cx, it));
                format!("{} = {}", name.text, value.unwrap_or_else(|| format!("entry {position}")))
            };
            let text = Vec::from_iter(each.binders.each.iter().map(shown)).join(", ");
            let block = (self.body)(self.cx, Some((&each.body, Some(&text))), &scope)?;
            arms.push(blocks::arm(present, block, text, self.span));
        }
        Ok(arms)
    }

    /// The arms that have a guard here, without those whose guard is false outright. The guards' checks go first.
    fn arms(
        &mut self,
        arms: &'p [(Expr, typed::Block<T>)],
        guards: &[ExprId],
    ) -> Fallible<Vec<Arm>> {
        checks::flush(self.cx, &mut self.out);
        let mut lowered = Vec::new();
        for ((head, block), &guard) in arms.iter().zip(guards).filter(|it| *it.1 != ExprId::FALSE) {
            let text = words::of(self.cx, head.span, self.scope);
            let body = self.body(Some((block, Some(&text))))?;
            lowered.push(blocks::arm(guard, body, text, head.span));
        }
        Ok(lowered)
    }

    /// Those of an `if`, up to the first that is true outright.
    fn conditions(&mut self, arms: &'p [(Expr, typed::Block<T>)]) -> Fallible<Vec<ExprId>> {
        let (mut guards, mut reached) = (Vec::new(), Guard::of(ExprId::TRUE));
        for (written, _) in arms {
            let from = self.cx.checks.mark();
            let guard = expr::condition(self.cx, written, self.scope)?;
            reached.protect(self.cx, from);
            reached.add(self.cx.model.exprs.not(guard));
            guards.push(guard);
            if guard == ExprId::TRUE {
                break;
            }
        }
        Ok(guards)
    }

    /// An arm of weight zero stays, so that other values of the consts give rules of the same shape.
    fn random(&mut self, Arms { arms, otherwise }: &'p Arms<T>) -> Fallible<Vec<Arm>> {
        let cx = &mut *self.cx;
        let (zero, one, mut weights) = (cx.model.exprs.int(0), cx.model.exprs.int(1), Vec::new());
        for (written, _) in arms {
            let weight = expr::value(cx, written, self.scope)?;
            let not_negative = cx.model.exprs.at_most(zero, weight);
            cx.checks.require(not_negative, Hazard::NegativeWeight(weight), written.span);
            weights.push(weight);
        }
        let total = cx.model.exprs.sum(weights.iter().copied());
        let (fits, hazard) = match otherwise {
            Some(_) => (cx.model.exprs.at_most(total, one), Hazard::WeightsOverOne(total)),
            None => (cx.model.exprs.equal(total, one), Hazard::WeightsNotOne(total)),
        };
        cx.checks.require(fits, hazard, self.span);
        let mut arms = self.arms(arms, &weights)?;
        if let Some(block) = otherwise {
            let rest = self.cx.model.exprs.subtract(one, total);
            arms.push(blocks::arm(rest, self.body(Some((block, None)))?, "else", block.span));
        }
        Ok(arms)
    }
}
