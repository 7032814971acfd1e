//! `judgement` declarations.

use agentc_rules::{Body, Check, Domain, ExprId, Higher, Judgement, Part};
use agentc_semantics::typed::{self, Expr, Mention};

use super::{intention, part};
use crate::build::checks::Pending;
use crate::build::words;
use crate::time::memory::{Origin, Worded};
use crate::{Context, Fallible, Reader, Scope, expr};

pub fn lower<'p>(cx: &mut Context<'p>, written: &'p typed::Judgement) -> Fallible<Body> {
    let (norm, broken) = norm(cx, &written.norm)?;
    let higher = |(written, actor): &'p (Expr, Mention)| {
        let ((norm, broken), actor) = (self::norm(cx, written)?, intention::actor(cx, actor)?);
        Fallible::Ok(Higher { actor, norm, broken })
    };
    let higher = written.higher.as_ref().map(higher).transpose()?;
    let mut evidence = parts(cx, &written.evidence, Reader::Tick)?;
    for extra in cx.model.extras.iter().filter(|extra| extra.names == Some(Domain::Bool)) {
        evidence.push(extra.part.clone());
        let pending = |check: &Check| Pending { check: check.clone(), other_ticks: true };
        cx.checks.pending.extend(extra.checks.iter().map(pending));
    }
    Ok(Body::Judgement(Box::new(Judgement {
        broken,
        norm,
        assumptions: parts(cx, &written.assumptions, Reader::Case)?,
        blame: part(cx, &written.blame, Reader::Case)?,
        ends: expr::when(cx, &written.ends, &Scope::of(Reader::Tick))?,
        evidence,
        asks: parts(cx, &written.asks, Reader::Tick)?,
        own_runs: written.own_runs.as_ref().map(intention::file),
        higher,
        expect: written.expect.clone(),
    })))
}

fn parts<'p>(cx: &mut Context<'p>, all: &'p [Expr], reader: Reader) -> Fallible<Vec<Part>> {
    all.iter().map(|written| part(cx, written, reader)).collect()
}

/// With the condition that it has been broken.
fn norm<'p>(cx: &mut Context<'p>, written: &'p Expr) -> Fallible<(Part, ExprId)> {
    let norm = part(cx, written, Reader::Tick)?;
    let breach = Worded::new(cx.model.exprs.not(norm.expr), words::negated(&norm.text));
    let origin = Origin { agent: None, indices: Vec::new(), span: norm.span };
    Ok((norm, cx.latches(origin).once(&breach)))
}
