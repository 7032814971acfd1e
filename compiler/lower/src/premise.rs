//! The left sides of a question's implications, kept so that one that is never true gets a warning.

use agentc_base::Span;
use agentc_rules::{ExprId, Formula, Part, Premise};
use agentc_syntax::ast::{self, ExprKind, ItemKind};
use rustc_hash::FxHashSet;

use super::Lowerer;
use super::scope::{Context, Reader, Scope};
use super::traits::Traits;

impl<'p> Lowerer<'p> {
    pub(super) fn note_antecedent(&mut self, value: ExprId, span: Span, context: Context) {
        let judged = context.reader == Reader::Tick && context.observer.is_none();
        if let Some(antecedents) = &mut self.antecedents {
            antecedents.entry(span).or_default().push(if judged { value } else { ExprId::TRUE });
        }
    }

    /// Those of the question just lowered: the plain conditions, and the premises.
    pub(super) fn take_left_sides(
        &mut self,
        question: &ItemKind,
        scope: &Scope<'p>,
    ) -> (Vec<Part>, Vec<Premise>) {
        let of_a_tick =
            Traits::PARAM | Traits::WORLD | Traits::MIND | Traits::PERFORMS | Traits::LATCH;
        let at_start = read_at_start(question, scope);
        let (mut parts, mut premises) = (Vec::new(), Vec::new());
        for (span, values) in self.antecedents.take().unwrap_or_default() {
            let expr = self.model.exprs.or(values);
            let (traits, at_start) = (self.traits(expr), at_start.contains(&span));
            if traits.only(of_a_tick) && expr != ExprId::TRUE {
                let words: Vec<_> = self.program.sources.text(span).split_whitespace().collect();
                parts.push(Part { expr, text: words.join(" "), span });
            }
            let says_more = !traits.only(if at_start { Traits::PARAM } else { of_a_tick });
            if says_more && traits.only(of_a_tick | Traits::LOGIC | Traits::TIMED) {
                let formula = self.formula_for_free(expr, span);
                premises.extend(formula.map(|formula| Premise { formula, at_start, span }));
            }
        }
        (parts, premises)
    }

    /// Nothing if it would add memory to the rules. Nor does it count towards their size.
    fn formula_for_free(&mut self, expr: ExprId, span: Span) -> Option<Formula> {
        let nodes = self.nodes;
        let formula = self.is_settled(expr).then(|| self.formula_of(expr, span).ok());
        self.nodes = nodes;
        formula.flatten()
    }
}

/// The left sides that only connectives enclose.
fn read_at_start(question: &ItemKind, scope: &Scope<'_>) -> FxHashSet<Span> {
    let mut found = FxHashSet::default();
    let mut waiting = match *question {
        ItemKind::Question { kind, formula, .. } if kind != ast::QuestionKind::Reach => {
            vec![formula]
        }
        _ => Vec::new(),
    };
    while let Some(expr) = waiting.pop() {
        match scope.kind(expr) {
            ExprKind::Implies(all) => {
                found.extend(all.iter().rev().skip(1).map(|&left| scope.span_of(left)));
                waiting.extend(all);
            }
            ExprKind::And(all) | ExprKind::Or(all) | ExprKind::Iff(all) => waiting.extend(all),
            ExprKind::Not(inner) => waiting.push(*inner),
            _ => {}
        }
    }
    found
}
