//! Questions: which logic each is in, and what can go wrong inside it.

use std::rc::Rc;

use agentc_base::{Code, Span};
use agentc_rules::{Body, Check, ExprId, Extra, Formula, Question, QuestionKind, Sort};
use agentc_semantics::Ty;
use agentc_syntax::ast::{self, ItemKind};
use rustc_hash::FxHashMap;

use super::logic::{Places, has_ctl_outside_knowledge, is_linear, mixed, probability_misplaced};
use super::scope::{Reader, Scope};
use super::settings::unknown_name;
use super::traits::Traits;
use super::{Fallible, Lowerer, Settings, StandIn, error};

impl<'p> Lowerer<'p> {
    pub(super) fn lower_questions(&mut self, settings: &Settings) {
        let mut names = Vec::new();
        for &extra in &self.program.extras {
            self.attempt(|lowerer| lowerer.extra(&Scope::of(lowerer.program, extra)));
        }
        for (kind, scope) in self.items() {
            let (ItemKind::Question { name, .. }
            | ItemKind::Intention { name, .. }
            | ItemKind::Judgement { name, .. }) = kind
            else {
                continue;
            };
            if !self.program.extras.contains(&scope.id) {
                names.push(name.text.as_str());
                if settings.keeps(name) {
                    self.attempt(|lowerer| lowerer.question(kind, name, &scope));
                }
            }
        }
        self.antecedents = None;
        for name in settings.only.iter().filter(|name| !names.contains(&name.as_str())) {
            self.report(unknown_name(
                Code::WrongOnly,
                "--only",
                "question",
                name,
                names.iter().copied(),
            ));
        }
    }

    fn extra(&mut self, scope: &Scope<'p>) -> Fallible<()> {
        if let &ItemKind::Question { formula, .. } = &scope.tree().kind {
            let value = self.value(formula, scope, Reader::Tick)?;
            let (part, checks) =
                (self.part(value, formula, scope), self.question_checks(scope.span_of(formula))?);
            let is_condition = self.model.exprs.sort(value) == Sort::Bool;
            let names = self.domain_of(if is_condition { Ty::Bool } else { scope.ty(formula) });
            self.model.extras.push(Extra { part, names, checks });
        }
        Ok(())
    }

    fn question(
        &mut self,
        item: &'p ItemKind,
        name: &ast::Name,
        scope: &Scope<'p>,
    ) -> Fallible<()> {
        let span = scope.span(name.loc);
        self.antecedents = None;
        self.probabilities.clear();
        let (kind, body) = match item {
            ItemKind::Intention { fields, .. } => {
                (QuestionKind::Intention, self.intention(fields, scope, span)?)
            }
            ItemKind::Judgement { fields, .. } => {
                (QuestionKind::Judgement, self.judgement(fields, scope, span)?)
            }
            &ItemKind::Question { kind, formula, .. } => {
                let kind = match kind {
                    ast::QuestionKind::Check => QuestionKind::Check,
                    ast::QuestionKind::Reach => QuestionKind::Reach,
                    ast::QuestionKind::Query => QuestionKind::Query,
                };
                self.antecedents = Some(indexmap::IndexMap::new());
                (kind, self.body(kind, formula, scope)?)
            }
            _ => return Ok(()),
        };
        let checks = self.question_checks(span)?;
        let (antecedents, premises) = self.take_left_sides(item, scope);
        self.model.questions.push(Question {
            name: name.text.clone(),
            kind,
            body,
            checks,
            antecedents,
            premises,
            span,
        });
        Ok(())
    }

    fn question_checks(&mut self, span: Span) -> Fallible<Vec<Check>> {
        self.map_checks(0, |lowerer, expr| {
            if lowerer.traits(expr).any(Traits::LOGIC | Traits::PROBABILITY) {
                let message =
                    "a divisor or an index cannot depend on a probability or on another logic";
                return error(
                    Code::MixedLogics,
                    message,
                    span,
                    "in this question",
                    "multiply both sides instead, or ask for each value",
                );
            }
            lowerer.settle(expr, Reader::Tick)
        })?;
        let mut checks = self.take_checks();
        checks.append(&mut self.tick_checks);
        Ok(checks)
    }

    fn body(&mut self, kind: QuestionKind, expr: ast::ExprId, scope: &Scope<'p>) -> Fallible<Body> {
        let (value, span) = (self.expr(expr, scope, Reader::Tick.into())?, scope.span_of(expr));
        let (traits, is_number) = (self.traits(value), self.model.exprs.sort(value) != Sort::Bool);
        if is_number
            && (kind != QuestionKind::Query || !traits.only(Traits::PARAM | Traits::PROBABILITY))
        {
            return error(
                Code::UnfitExpression,
                "a truth value is needed here",
                span,
                "this is a number",
                "compare it with something",
            );
        }
        if is_number || traits.any(Traits::PROBABILITY) {
            if kind == QuestionKind::Reach || !traits.only(Traits::PARAM | Traits::PROBABILITY) {
                return probability_misplaced(span);
            }
            return Ok(Body::Probability { terms: std::mem::take(&mut self.probabilities), value });
        }
        let has_sentence = !self.is_past(value);
        let formula =
            self.without_sentences(value)?.map(|value| self.formula_of(value, span)).transpose()?;
        let linear = formula.as_ref().is_some_and(|formula| formula.contains(&is_linear));
        if kind == QuestionKind::Reach && (linear || has_sentence) {
            let help = "`reach` asks for one tick; use CTL, as in `reach r: EG p;`, or `query` the negation";
            return error(
                Code::MixedLogics,
                "`reach` does not take a linear-time formula",
                span,
                "this speaks of a whole run",
                help,
            );
        }
        let Some(formula) = formula else { return Ok(Body::Sentence(self.ttl_of(value, span)?)) };
        if linear && has_ctl_outside_knowledge(&formula) {
            return mixed(span, "CTL");
        }
        if self.check_phases(&formula, Places::TICK, span)? {
            // The left side of an implication may then be true between ticks only.
            self.antecedents = None;
        }
        Ok(if linear { Body::Linear(formula) } else { Body::Branching(formula) })
    }

    /// Puts linear-time formulas in place of TTL sentences, unless some sentence has no such form.
    fn without_sentences(&mut self, value: ExprId) -> Fallible<Option<ExprId>> {
        let mut formulas = FxHashMap::default();
        for (part, statement, origin) in self.statements_in(value) {
            if !self.is_past(part) {
                let Some(formula) = self.compiler(&origin).sentence(&statement)? else {
                    return Ok(None);
                };
                let text = self.written_part(part).map_or_else(String::new, |part| part.text);
                let formula =
                    Formula::Labelled { text, span: origin.span, formula: Box::new(formula) };
                formulas.insert(part, self.stand_in(StandIn::Logic(Rc::new(formula))));
            }
        }
        if formulas.is_empty() {
            return Ok(Some(value));
        }
        Ok(Some(
            self.model
                .exprs
                .substitute(value, |_, leaf| formulas.get(&leaf).copied().unwrap_or(leaf)),
        ))
    }
}
