//! `intention` declarations.

use agentc_base::Span;
use agentc_rules::{
    AgentId, Body, Domain, Draw, FileName, Intention, Part, Real, Variation, WhatIf,
};
use agentc_semantics::typed::{self, Expr, Name, Ty, Values};
use num_traits::{One, Signed};

use super::part;
use crate::build::words;
use crate::expr::{self, constant, types};
use crate::{Context, Fallible, Mistake, Reader, Scope};

pub fn lower<'p>(cx: &mut Context<'p>, written: &'p typed::Intention) -> Fallible<Body> {
    let (others, scope) = (&written.counterfactuals, Scope::of(Reader::Tick));
    let mut count =
        |it: Option<_>, default| it.map_or(Ok(default), |it| constant::count(cx, it, &scope));
    let batch = count(others.batch.as_ref(), 5)?;
    if let Some(given) = others.batch.as_ref().filter(|_| batch == 0) {
        return Mistake::EmptyBatch.at(given.span);
    }
    let limit = count(others.limit.as_ref(), 100)?;
    let near = others.near.as_ref().map(|it| near(cx, it)).transpose()?;
    let actor = actor(cx, &written.actor)?;
    Ok(Body::Intention(Box::new(Intention {
        actor,
        outcome: expr::condition(cx, &written.outcome, &scope)?,
        trace: file(&written.trace),
        score: expr::when(cx, &written.score, &scope)?,
        allowed: written.allowed.as_ref().map(|it| part(cx, it, Reader::Tick)).transpose()?,
        policy: written.policy.as_ref().map(file),
        thresholds: thresholds(cx, written)?,
        positive_agency: written.positive_agency,
        what_if: others.what_if.iter().map(|it| what_if(cx, it)).collect::<Fallible<_>>()?,
        vary: others.vary.iter().map(|it| variation(cx, it)).collect::<Fallible<_>>()?,
        near,
        high_agency: others.high_agency,
        batch,
        limit,
        expect: written.expect.clone(),
    })))
}

/// An agent whose alternatives count.
pub fn actor<'p>(cx: &mut Context<'p>, written: &'p typed::Mention) -> Fallible<AgentId> {
    let actor = AgentId(constant::entry(cx, None, written)?);
    if cx.minds[actor.index()].mail.is_used() {
        Mistake::TalkingActor.at(written.span)
    } else {
        Ok(actor)
    }
}

pub fn file(name: &Name) -> FileName {
    FileName { path: name.text.clone(), span: name.span }
}

/// It compares two traces, so no single tick can be checked for a fault in it.
fn near<'p>(cx: &mut Context<'p>, written: &'p Expr) -> Fallible<Part> {
    let from = cx.checks.mark();
    let near = part(cx, written, Reader::Near)?;
    let checks = cx.checks.pending.drain(from..).map(|pending| pending.check.holds);
    Ok(Part { expr: cx.model.exprs.and(checks.chain([near.expr])), ..near })
}

fn thresholds<'p>(cx: &mut Context<'p>, written: &'p typed::Intention) -> Fallible<[Real; 3]> {
    let mut thresholds = [1, 3, 2].map(|quarters| Real::new(quarters.into(), 4.into()));
    let Some((given, span)) = &written.thresholds else { return Ok(thresholds) };
    for (threshold, given) in thresholds.iter_mut().zip(given) {
        *threshold = constant::number(cx, given, &Scope::default())?;
        if threshold.is_negative() || *threshold > Real::one() {
            return Mistake::ThresholdOutOfRange.at(given.span);
        }
    }
    if thresholds[0] < thresholds[1] {
        Ok(thresholds)
    } else {
        Mistake::ThresholdsOutOfOrder.at(*span)
    }
}

fn what_if<'p>(cx: &mut Context<'p>, written: &'p typed::WhatIf) -> Fallible<WhatIf> {
    let (scope, mut consts) = (Scope::default(), Vec::new());
    for (id, value) in &written.consts {
        consts.push((cx.program[*id].name.text.clone(), constant::number(cx, value, &scope)?));
    }
    // Tidying would take the `//` of a path for a comment.
    let words = |&entry: &Span| match &written.trace {
        Some(path) if entry.contains(path.span) => cx.program.sources.text(entry).to_owned(),
        _ => words::of(cx, entry, &scope),
    };
    let entries = Vec::from_iter(written.entries.iter().map(words));
    let trace = written.trace.as_ref().map(file);
    Ok(WhatIf { consts, trace, text: entries.join(", "), span: written.span })
}

fn variation<'p>(cx: &mut Context<'p>, written: &'p typed::Variation) -> Fallible<Variation> {
    let (scope, span) = (&Scope::default(), written.span);
    let values = match &written.values {
        Values::Range(ends) if ends.iter().any(|end| end.ty == Ty::Real) => {
            let from = constant::number(cx, &ends[0], scope)?;
            Draw::Continuous(from, constant::number(cx, &ends[1], scope)?)
        }
        Values::Range(ends) => {
            Draw::Integers(constant::int(cx, &ends[0], scope)?, constant::int(cx, &ends[1], scope)?)
        }
        Values::Type(ty) => match types::domain(cx, ty, scope)? {
            Domain::Range { min, max } => Draw::Integers(min, max),
            domain => {
                let option = |value: i64| (Real::from_integer(value.into()), domain.show(value));
                Draw::OneOf(domain.values().map(option).collect())
            }
        },
        Values::Set(all) => {
            let option = |it| Ok((constant::number(cx, it, scope)?, words::of(cx, it.span, scope)));
            Draw::OneOf(all.iter().map(option).collect::<Fallible<_>>()?)
        }
    };
    let empty = match &values {
        Draw::Integers(min, max) => min > max,
        Draw::Continuous(min, max) => min > max,
        Draw::OneOf(all) => all.is_empty(),
    };
    if empty {
        return Mistake::NothingToDraw.at(span);
    }
    Ok(Variation { name: cx.program[written.varied].name.text.clone(), values, span })
}
