//! The steps that branch, loop or keep a value, and those that run a program's statements.

use agentc_base::Span;
use agentc_rules::{Block, Domain, ExprId, NoteKind, Role, Statement, VarId};
use agentc_semantics::typed::{self, Branching, Expr, Name};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Writer;
use super::control::{Nested, Position};
use super::reading::PlanScope;
use super::steps::{Site, Surroundings};
use crate::branching::{self, Taken};
use crate::build::variables::{self, Naming};
use crate::build::{blocks, checks};
use crate::expr::types;
use crate::{Binding, Context, Fallible, Scope, Target};

impl<'p> Writer<'_, 'p> {
    /// Runs what `lower` makes in one step, which cannot fail.
    pub(super) fn at_once(
        &mut self,
        told: Option<String>,
        site: &Site<'_, 'p>,
        mut lower: impl FnMut(&mut Context<'p>, &Scope<'p>) -> Fallible<Block>,
    ) -> Fallible<Block> {
        let mut body = Block::from_iter(told.map(|text| self.tell(text, site.span)));
        body.extend(site.around.scope.run(self.cx, site.span, &mut lower)?);
        body.push(self.go(site.next, site.span));
        Ok(body)
    }

    /// `let`. Gives the move, and the scope of the steps after it, up to the place `last`.
    pub(super) fn keep(
        &mut self,
        name: &'p Name,
        written: &'p Expr,
        last: i64,
        site: &Site<'_, 'p>,
    ) -> Fallible<(Block, PlanScope<'p>)> {
        let value = site.around.scope.read_or_none(self.cx, written)?;
        let mut body = self.checks_under(ExprId::TRUE);
        let domain =
            types::to_store(self.cx, types::of(self.cx, written.ty), &[value], written.span)?;
        let var = self.store(name, domain, site.at.plus(1), last)?;
        body.push(write(self.cx, var, value, site.span));
        body.extend(self.pass(format!("sets `{}`", site.words), site));
        Ok((body, site.around.scope.with_stored(self.cx, name, var)))
    }

    /// A variable that is cleared whenever its counter is outside these places.
    fn store(
        &mut self,
        name: &Name,
        domain: Domain,
        first: Position,
        last: i64,
    ) -> Fallible<VarId> {
        let (span, intention) = (name.span, &self.control.intentions[self.intention]);
        let name = &format!("{} in {}", name.text, self.name(self.intention));
        let array = &format!("control at {}", span.range.start);
        let indices = &self.control.library.goals[intention.goal].indices(&intention.arguments);
        let naming = Naming { name, array, indices };
        let var =
            variables::declare(self.cx, Some(self.agent), naming, domain, Role::Control, span)?;
        let counter = self.cx.read(first.var);
        let inside = self.cx.model.exprs.within(counter, first.value, last);
        let (outside, clear) = (self.not(inside), vec![self.clear(var, span)]);
        self.sweeps.extend(blocks::only_if(outside, clear, "", span));
        Ok(var)
    }

    pub(super) fn repeat(
        &mut self,
        condition: &'p Expr,
        body: &Nested<'p>,
        site: &Site<'_, 'p>,
    ) -> Fallible<Block> {
        let (holds, span) = (site.around.scope.read(self.cx, condition)?, site.span);
        let mut block = self.checks_under(ExprId::TRUE);
        let words = site.words_of(self.cx, condition.span);
        let told = format!("goes round its loop, since `{words}` holds");
        let enter = self.tell_and_go(told, body.start(site.at), span);
        let leave = self.pass(format!("leaves its loop, since `{words}` does not hold"), site);
        block.extend(blocks::branch(vec![blocks::arm(holds, enter, words, condition.span)], leave));
        if holds != ExprId::FALSE {
            self.sequence(&body.steps, site.at, site.around)?;
        }
        Ok(block)
    }

    /// The move that picks a block. The moves of those that can be picked are offered too.
    pub(super) fn branch(
        &mut self,
        written: &'p Branching<typed::Step>,
        nested: &[Nested<'p>],
        site: &Site<'_, 'p>,
    ) -> Fallible<Block> {
        let (span, agent, mut entered) = (site.span, self.agent, FxHashSet::default());
        let chosen = self.store_choice(written, nested, site)?;
        let positions =
            FxHashMap::from_iter(nested.iter().enumerate().map(|(at, it)| (it.span, at)));
        let body = &mut |cx: &mut Context<'p>, taken: Taken<'_, 'p, _>, scope: &Scope<'p>| {
            let at = taken.and_then(|(block, _)| positions.get(&block.span).copied());
            entered.extend(at);
            let values = chosen
                .iter()
                .filter(|_| at == Some(0))
                .filter_map(|(name, var)| Some((*var, bound(scope, name)?.0)));
            let mut block =
                Block::from_iter(values.map(|(var, value)| write(cx, var, value, span)));
            block.push(blocks::tell(cx, agent, NoteKind::Step, outcome(written, taken), span));
            block.push(at.map_or(site.next, |at| nested[at].start(site.next)).enter(cx, span));
            Ok(block)
        };
        let pick = site.around.scope.run(self.cx, span, &mut |cx, scope| {
            branching::lower(cx, written, scope, span, body)
        })?;
        for (at, block) in nested.iter().enumerate().filter(|(at, _)| entered.contains(at)) {
            let mut scope = site.around.scope.clone();
            for (name, var) in chosen.iter().filter(|_| at == 0) {
                scope = scope.with_stored(self.cx, name, *var);
            }
            let around = &Surroundings { scope: &scope, ..*site.around };
            self.sequence(&block.steps, site.next, around)?;
        }
        Ok(pick)
    }

    /// A variable for each name of a `choose` or a `random`, with room for the values that a trial finds.
    fn store_choice(
        &mut self,
        written: &'p Branching<typed::Step>,
        nested: &[Nested<'p>],
        site: &Site<'_, 'p>,
    ) -> Fallible<Vec<(&'p Name, VarId)>> {
        let (Branching::ChooseValue(each, _) | Branching::RandomValue(each, _), [body, ..]) =
            (written, nested)
        else {
            return Ok(Vec::new());
        };
        let mut found = vec![(Vec::new(), None); each.binders.each.len()];
        let note = &mut |_: &mut Context<'p>, _: Taken<'_, 'p, _>, scope: &Scope<'p>| {
            for ((name, _), (values, known)) in each.binders.each.iter().zip(&mut found) {
                let Some((value, domain)) = bound(scope, name) else { continue };
                values.push(value);
                known.clone_from(domain);
            }
            Ok(Vec::new())
        };
        site.around.scope.run(self.cx, site.span, &mut |cx, scope| {
            branching::lower(cx, written, scope, site.span, note)
        })?;
        let store = |((name, _), (values, known)): (&'p (Name, _), (Vec<ExprId>, _))| {
            let domain = types::to_store(self.cx, known, &values, name.span)?;
            Ok((name, self.store(name, domain, site.at.plus(1), body.last)?))
        };
        each.binders.each.iter().zip(found).map(store).collect()
    }
}

fn bound<'a>(scope: &'a Scope, name: &Name) -> Option<(ExprId, &'a Option<Domain>)> {
    if let Binding::Value(value, domain) = scope.binding(name.span)? {
        Some((*value, domain))
    } else {
        None
    }
}

/// The variable has room for the value.
fn write(cx: &mut Context, var: VarId, value: ExprId, span: Span) -> Statement {
    let value = checks::narrow(cx, value, &cx.model[var].domain.clone(), span, Target::Room);
    Statement::Assign { var, value, span }
}

/// A phrase with the agent as its subject.
fn outcome<T>(written: &Branching<T>, taken: Taken<'_, '_, T>) -> String {
    match (written, taken.map(|(_, words)| words)) {
        (Branching::If(_), Some(Some(words))) => format!("finds that `{words}` holds"),
        (Branching::If(_), Some(None)) => "takes the `else` of its `if`".to_owned(),
        (Branching::If(_), None) => "skips its `if`".to_owned(),
        (Branching::Maybe(_), Some(_)) => "enters its `maybe`".to_owned(),
        (Branching::Maybe(_), None) => "skips its `maybe`".to_owned(),
        (Branching::Random(_), Some(Some(words))) => format!("draws the arm of weight {words}"),
        (Branching::RandomValue(..), Some(Some(words))) => format!("draws `{words}`"),
        (Branching::Random(_), _) => "draws the `else` of its `random`".to_owned(),
        (_, Some(Some(words))) => format!("chooses `{words}`"),
        (_, _) => "has nothing to choose".to_owned(),
    }
}
