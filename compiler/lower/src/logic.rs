//! The operators of CTL, LTL, phases, knowledge and probability, and which of them mix.

use std::rc::Rc;

use agentc_base::{Code, Span};
use agentc_rules::{AgentId, Expr, ExprId, Extreme, Formula, Part, Probability, Sort, Temporal};
use agentc_semantics::{Builtin, Program, Target};
use agentc_syntax::ast::{self, CtlOperator, ExprKind, ItemKind, Path};

use super::call::Reference;
use super::memory::bracketed;
use super::scope::{Context, Reader, Scope};
use super::select::Selection;
use super::traits::Traits;
use super::{Fallible, Lowerer, Settings, StandIn, error, misplaced};

/// A set of the places in a tick's cycle: at a tick, after `act`, and after `obs`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Places(u8);

impl Places {
    pub const TICK: Self = Self(1);

    fn after(self, path: &Path) -> Self {
        match path {
            Path::Act => Self((self.0 & 1) << 1),
            Path::Obs => Self((self.0 & 2) << 1),
            Path::Inf => Self(self.0 >> 2),
            Path::Any => Self((self.0 & 3) << 1 | self.0 >> 2),
            Path::Sequence(all) => all.iter().fold(self, Self::after),
            Path::Either(all) => {
                Self(all.iter().fold(0, |places, path| places | self.after(path).0))
            }
            Path::Repeat(path) => {
                // Each place is stepped from once, which keeps nested stars from multiplying the work.
                let (mut reached, mut fresh) = (self, self);
                while fresh.0 != 0 {
                    fresh = Self(fresh.after(path).0 & !reached.0);
                    reached.0 |= fresh.0;
                }
                reached
            }
        }
    }

    fn is_between_ticks(self) -> bool {
        self.0 > 1
    }
}

pub(super) fn looks_between_phases(program: &Program, settings: &Settings) -> bool {
    let asked = |scope: &Scope<'_>| !matches!(&scope.tree().kind, ItemKind::Question { name, .. } if !settings.keeps(name));
    Scope::of_each(program).filter(asked).flat_map(|scope| &scope.tree().exprs).any(|expr| {
        matches!(&expr.kind, ExprKind::Necessarily(path, _) | ExprKind::Possibly(path, _) if Places::TICK.after(path).is_between_ticks())
    })
}

pub(super) fn is_linear(formula: &Formula) -> bool {
    matches!(formula, Formula::Linear(_) | Formula::Within(..))
}

pub(super) fn has_ctl_outside_knowledge(formula: &Formula) -> bool {
    match formula {
        Formula::Exists(_) | Formula::Forall(_) => true,
        Formula::Distributed(..) | Formula::Common(..) => false,
        _ => formula.operands().into_iter().any(has_ctl_outside_knowledge),
    }
}

pub(super) fn mixed<T>(span: Span, other: &str) -> Fallible<T> {
    let help = "LTL and TTL sentences speak of one run at a time. Use one logic throughout: \
                `always(p -> eventually(q))` in LTL, or `AG (p -> AF q)` in CTL; or ask two questions";
    error(
        Code::MixedLogics,
        format!("linear time does not mix with {other}"),
        span,
        "this has both",
        help,
    )
}

pub(super) fn probability_misplaced<T>(span: Span) -> Fallible<T> {
    let help =
        "`Pmin` and `Pmax` stand at the top of a `check` or a `query`, with consts and params only";
    error(Code::MixedLogics, "a probability cannot stand here", span, "not allowed here", help)
}

fn size(formula: &Formula) -> u64 {
    let own =
        if let Formula::State { conjuncts, .. } = formula { conjuncts.len() as u64 } else { 0 };
    1 + own + formula.operands().into_iter().map(size).sum::<u64>()
}

fn unlabelled(formula: &Formula) -> &Formula {
    if let Formula::Labelled { formula, .. } = formula { unlabelled(formula) } else { formula }
}

impl<'p> Lowerer<'p> {
    pub(super) fn logic_operator(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        match scope.kind(expr) {
            ExprKind::Ctl(operator, p) => {
                self.branching(expr, "CTL", &[*p], scope, context, |[p]| match operator {
                    CtlOperator::Ag => Formula::Forall(Box::new(Temporal::Always(p))),
                    CtlOperator::Af => Formula::Forall(Box::new(Temporal::Eventually(p))),
                    CtlOperator::Ax => Formula::Forall(Box::new(Temporal::Next(p))),
                    CtlOperator::Eg => Formula::Exists(Box::new(Temporal::Always(p))),
                    CtlOperator::Ef => Formula::Exists(Box::new(Temporal::Eventually(p))),
                    CtlOperator::Ex => Formula::Exists(Box::new(Temporal::Next(p))),
                })
            }
            ExprKind::Necessarily(path, p) => {
                self.branching(expr, "phases", &[*p], scope, context, |[p]| {
                    Formula::Necessarily(path.clone(), Box::new(p))
                })
            }
            ExprKind::Possibly(path, p) => {
                self.branching(expr, "phases", &[*p], scope, context, |[p]| {
                    Formula::Possibly(path.clone(), Box::new(p))
                })
            }
            ExprKind::Until(p, q) => {
                self.linear(expr, Builtin::Eventually, None, &[*p, *q], scope, context)
            }
            _ => misplaced(scope.span_of(expr), "this", "write a formula"),
        }
    }

    pub(super) fn logic_function(
        &mut self,
        function: Builtin,
        reference: Reference<'p>,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let expr = reference.expr;
        self.admit_logic(context, reference.span)?;
        match (function, reference.arguments) {
            (Builtin::Au, &[p, q]) => {
                self.branching(expr, "CTL", &[p, q], scope, context, |[p, q]| {
                    Formula::Forall(Box::new(Temporal::Until(p, q)))
                })
            }
            (Builtin::Eu, &[p, q]) => {
                self.branching(expr, "CTL", &[p, q], scope, context, |[p, q]| {
                    Formula::Exists(Box::new(Temporal::Until(p, q)))
                })
            }
            (Builtin::Always | Builtin::Eventually | Builtin::Next, &[p]) => {
                self.linear(expr, function, None, &[p], scope, context)
            }
            (Builtin::Eventually, &[p, ticks]) => {
                let ticks = self.constant_count(ticks, scope)?;
                self.linear(expr, function, Some(ticks), &[p], scope, context)
            }
            (Builtin::Knows, &[p]) => {
                let knows = |lowerer: &mut Self, agent| {
                    lowerer.branching(expr, "knowledge", &[p], scope, context, |[p]| {
                        Formula::Distributed(vec![AgentId(agent)], Box::new(p))
                    })
                };
                match reference.owner.and_then(|owner| self.family(owner, scope)) {
                    Some(members) => {
                        let each: Vec<ExprId> =
                            members.map(|agent| knows(self, agent)).collect::<Fallible<_>>()?;
                        Ok(self.model.exprs.and(each))
                    }
                    None => self.for_owner(reference, scope, context, |lowerer, agent| {
                        knows(lowerer, agent.0)
                    }),
                }
            }
            (Builtin::Common | Builtin::Distributed, [p, members @ ..]) => {
                let group = self.group(members, scope, context)?;
                let operator = if function == Builtin::Common {
                    Formula::Common
                } else {
                    Formula::Distributed
                };
                self.branching(expr, "knowledge", &[*p], scope, context, |[p]| {
                    operator(group, Box::new(p))
                })
            }
            (Builtin::Pmin, &[path]) => {
                self.probability(Extreme::Min, path, reference.span, scope, context)
            }
            (Builtin::Pmax, &[path]) => {
                self.probability(Extreme::Max, path, reference.span, scope, context)
            }
            _ => misplaced(reference.span, "this call", "check its arguments"),
        }
    }

    /// The members of the family that a bare name stands for.
    fn family(&self, expr: ast::ExprId, scope: &Scope<'p>) -> Option<std::ops::Range<u32>> {
        let ExprKind::Name(name) = scope.kind(expr) else { return None };
        let Target::Declared(symbol) = scope.target(name)? else { return None };
        self.tables.get(&(symbol, None)).map(super::select::Table::entries)
    }

    fn group(
        &mut self,
        members: &[ast::ExprId],
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<Vec<AgentId>> {
        let mut group = Vec::new();
        for &member in members {
            match self.family(member, scope) {
                Some(family) => group.extend(family.map(AgentId)),
                None => match self.agents(member, scope, context)? {
                    Selection { entries, .. } if entries.len() == 1 => {
                        group.push(AgentId(entries[0]))
                    }
                    _ => return self.not_constant(scope.span_of(member)),
                },
            }
        }
        group.sort_unstable();
        group.dedup();
        Ok(group)
    }

    fn admit_logic(&self, context: Context, span: Span) -> Fallible<()> {
        if context.reader == Reader::Tick && context.observer.is_none() {
            return Ok(());
        }
        let help = "it belongs in a `check`, a `reach` or a `query`; here, use only conditions on the present and the past";
        error(
            Code::MixedLogics,
            "a formula about the future or about knowledge cannot stand here",
            span,
            "not allowed here",
            help,
        )
    }

    /// A formula that an operator reads at other ticks than the present one.
    fn logic_operand(
        &mut self,
        expr: ast::ExprId,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let from = self.pending.len();
        let value = self.formula(expr, scope, context)?;
        self.pending[from..].iter_mut().for_each(|pending| pending.other_ticks = true);
        Ok(value)
    }

    fn labelled(&mut self, formula: Formula, expr: ast::ExprId, scope: &Scope<'p>) -> ExprId {
        let (text, span) = (self.words(expr, scope), scope.span_of(expr));
        self.stand_in(StandIn::Logic(Rc::new(Formula::Labelled {
            text,
            span,
            formula: Box::new(formula),
        })))
    }

    /// An operator whose operands are true or false of a tick, whichever run leads on from it.
    fn branching<const N: usize>(
        &mut self,
        expr: ast::ExprId,
        logic: &str,
        operands: &[ast::ExprId; N],
        scope: &Scope<'p>,
        context: Context,
        make: impl FnOnce([Formula; N]) -> Formula,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        self.admit_logic(context, span)?;
        let mut formulas = std::array::from_fn(|_| Formula::state(ExprId::TRUE));
        for (formula, &operand) in formulas.iter_mut().zip(operands) {
            let value = self.logic_operand(operand, scope, context)?;
            if !self.is_past(value) {
                return mixed(span, logic);
            }
            *formula = self.formula_of(value, span)?;
            if formula.contains(&is_linear) {
                return mixed(span, logic);
            }
        }
        Ok(self.labelled(make(formulas), expr, scope))
    }

    /// `eventually` with two operands is `until`.
    fn linear(
        &mut self,
        expr: ast::ExprId,
        operator: Builtin,
        within: Option<u32>,
        operands: &[ast::ExprId],
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let span = scope.span_of(expr);
        self.admit_logic(context, span)?;
        let values: Vec<ExprId> = operands
            .iter()
            .map(|&it| self.logic_operand(it, scope, context))
            .collect::<Fallible<_>>()?;
        if !values.iter().all(|&value| self.is_past(value)) {
            let operands: Vec<_> =
                values.iter().map(|&value| self.ttl_of(value, span)).collect::<Fallible<_>>()?;
            let statement = self.linear_ttl(operator, within, &operands);
            return self.timed(statement, self.origin(expr, scope, context));
        }
        let mut formulas: Vec<Formula> =
            values.iter().map(|&value| self.formula_of(value, span)).collect::<Fallible<_>>()?;
        let Some(last) = formulas.pop() else {
            return misplaced(span, "this call", "give it a formula");
        };
        let formula = match (operator, within, formulas.pop()) {
            (_, Some(ticks), _) => Formula::Within(ticks, Box::new(last)),
            (_, _, Some(first)) => Formula::Linear(Box::new(Temporal::Until(first, last))),
            (Builtin::Always, ..) => Formula::Linear(Box::new(Temporal::Always(last))),
            (Builtin::Next, ..) => Formula::Linear(Box::new(Temporal::Next(last))),
            _ => Formula::Linear(Box::new(Temporal::Eventually(last))),
        };
        Ok(self.labelled(formula, expr, scope))
    }

    fn probability(
        &mut self,
        extreme: Extreme,
        path: ast::ExprId,
        span: Span,
        scope: &Scope<'p>,
        context: Context,
    ) -> Fallible<ExprId> {
        let value = self.logic_operand(path, scope, context)?;
        let plain = |formula: &Formula| {
            if let Formula::State { expr, .. } = unlabelled(formula) { Some(*expr) } else { None }
        };
        let formula = if let Some(StandIn::Logic(formula)) = self.stood_for(value) {
            Some(formula)
        } else {
            None
        };
        let (stay, goal, within, negated) = match formula.as_deref().map(unlabelled) {
            Some(Formula::Within(ticks, goal)) => {
                (Some(ExprId::TRUE), plain(goal), Some(*ticks), false)
            }
            Some(Formula::Linear(temporal)) => match &**temporal {
                Temporal::Eventually(goal) => (Some(ExprId::TRUE), plain(goal), None, false),
                Temporal::Until(stay, goal) => (plain(stay), plain(goal), None, false),
                Temporal::Always(p) => {
                    (Some(ExprId::TRUE), plain(p).map(|p| self.model.exprs.not(p)), None, true)
                }
                Temporal::Next(_) => (None, None, None, false),
            },
            _ => (None, None, None, false),
        };
        let (Some(stay), Some(goal)) = (stay, goal) else {
            let help = "write `eventually(p)`, `eventually(p, n)`, `always(p)` or `p until q`, with conditions on the present and the past";
            return error(
                Code::MixedLogics,
                "this has no probability that can be worked out",
                scope.span_of(path),
                "",
                help,
            );
        };
        let (local, value) = self.local("probability", Sort::Real);
        self.stand_ins.insert(local, StandIn::Probability);
        self.probabilities.push(Probability { local, extreme, negated, stay, goal, within, span });
        Ok(value)
    }

    /// Takes an expression with stand-ins apart. Its statements are all about the past.
    pub(super) fn formula_of(&mut self, expr: ExprId, span: Span) -> Fallible<Formula> {
        self.spend(1, span)?;
        let traits = self.traits(expr);
        if traits.any(Traits::PROBABILITY) {
            return probability_misplaced(span);
        }
        if !traits.any(Traits::LOGIC) {
            let mut conjuncts = self.conjuncts(expr).unwrap_or_default();
            for part in &mut conjuncts {
                part.expr = self.settle(part.expr, Reader::Tick)?;
            }
            return Ok(Formula::State { expr: self.settle(expr, Reader::Tick)?, conjuncts });
        }
        Ok(match (self.stood_for(expr), self.model.exprs[expr].clone()) {
            (Some(StandIn::Logic(formula)), _) => {
                self.spend(size(&formula), span)?;
                (*formula).clone()
            }
            (_, Expr::Not(a)) => Formula::Not(Box::new(self.formula_of(a, span)?)),
            (_, Expr::And(all)) => Formula::And(
                all.iter().map(|&it| self.conjunct(it, span)).collect::<Fallible<_>>()?,
            ),
            (_, Expr::Or(all)) => Formula::Or(
                all.iter().map(|&it| self.formula_of(it, span)).collect::<Fallible<_>>()?,
            ),
            (_, Expr::Equal(a, b))
                if [a, b].iter().all(|&it| self.model.exprs.sort(it) == Sort::Bool) =>
            {
                self.nested(span, |lowerer| {
                    Ok(Formula::Iff(
                        Box::new(lowerer.formula_of(a, span)?),
                        Box::new(lowerer.formula_of(b, span)?),
                    ))
                })?
            }
            _ => {
                let cases = self.split_on(expr, Traits::LOGIC);
                self.nested(span, |lowerer| lowerer.formula_of(cases, span))?
            }
        })
    }

    fn conjunct(&mut self, expr: ExprId, span: Span) -> Fallible<Formula> {
        let formula = self.formula_of(expr, span)?;
        Ok(match (self.written_element(expr), formula) {
            (_, formula @ (Formula::State { .. } | Formula::And(_))) | (None, formula) => formula,
            (Some(Part { text, span, .. }), Formula::Labelled { formula, .. }) => {
                Formula::Labelled { text, span, formula }
            }
            (Some(Part { text, span, .. }), formula) => {
                Formula::Labelled { text, span, formula: Box::new(formula) }
            }
        })
    }

    /// The written parts whose conjunction a condition is, if all of them have words.
    fn conjuncts(&mut self, expr: ExprId) -> Option<Vec<Part>> {
        let (mut parts, mut waiting, mut seen) =
            (Vec::new(), vec![(expr, true)], rustc_hash::FxHashSet::default());
        while let Some((expr, truth)) = waiting.pop() {
            match (&self.model.exprs[expr], truth) {
                _ if !seen.insert((expr, truth)) => {}
                (Expr::And(all), true) | (Expr::Or(all), false)
                    if all.iter().all(|&it| self.wording.knows(it)) =>
                {
                    waiting.extend(all.iter().rev().map(|&it| (it, truth)));
                }
                (&Expr::Not(inner), true)
                    if matches!(self.model.exprs[inner], Expr::Or(_))
                        && self.wording.knows(inner) =>
                {
                    waiting.push((inner, false));
                }
                (_, true) => parts.push(self.written_element(expr)?),
                (_, false) => {
                    let part = self.written_part(expr)?;
                    parts.push(Part {
                        expr: self.model.exprs.not(expr),
                        text: format!("not {}", bracketed(&part.text)),
                        ..part
                    });
                }
            }
        }
        Some(parts)
    }

    /// Refuses what has no meaning between ticks, and tells whether the formula looks there.
    pub(super) fn check_phases(
        &mut self,
        formula: &Formula,
        places: Places,
        span: Span,
    ) -> Fallible<bool> {
        let (inner, span, fits) = match formula {
            Formula::State { expr, .. } => (places, span, !self.traits(*expr).any(Traits::LATCH)),
            Formula::Labelled { span: own, .. } => (places, *own, true),
            Formula::Not(_) | Formula::And(_) | Formula::Or(_) | Formula::Iff(..) => {
                (places, span, true)
            }
            Formula::Necessarily(path, _) | Formula::Possibly(path, _) => {
                (places.after(path), span, true)
            }
            Formula::Exists(_) | Formula::Forall(_) | Formula::Linear(_) | Formula::Within(..) => {
                (Places::TICK, span, false)
            }
            Formula::Distributed(..) | Formula::Common(..) => (Places::TICK, span, false),
        };
        if places.is_between_ticks() && !fits {
            let help = "CTL, the past, `prepared` and knowledge speak of whole ticks; end the path with `inf`, as in `[(act; obs; inf)*]`";
            return error(
                Code::MixedLogics,
                "only plain conditions can be read between ticks",
                span,
                "a path can end between ticks here",
                help,
            );
        }
        let mut between = places.is_between_ticks();
        for operand in formula.operands() {
            between |= self.check_phases(operand, inner, span)?;
        }
        Ok(between)
    }
}
