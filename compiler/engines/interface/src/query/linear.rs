//! Linear-time formulas as queries.
//!
//! Most need no tableau. A run violates `always(p -> eventually(q))` exactly where
//! `EF (p and EG not q)` holds, because "some run" passes through `or`, `next`, `eventually` and a
//! conjunction with a condition. Only what is left after that gets a tableau.

use agentc_rules::{Formula, Temporal};

use super::{Node, NodeId, Query};

pub struct RunFormula {
    pub formula: Ltl,
    pub spares: usize,
}

/// Each temporal operator has spare variables of its own, for an engine that builds a tableau.
pub enum Ltl {
    Tick(NodeId),
    Not(Box<Ltl>),
    And(Vec<Ltl>),
    Iff(Box<Ltl>, Box<Ltl>),
    Next {
        spare: usize,
        inner: Box<Ltl>,
    },
    Until {
        spare: usize,
        stay: Box<Ltl>,
        goal: Box<Ltl>,
    },
    /// `spare` is the counter's lowest bit, and `ticks` is positive.
    Within {
        spare: usize,
        ticks: u32,
        goal: Box<Ltl>,
    },
}

impl Ltl {
    fn not(self) -> Ltl {
        if let Ltl::Not(inner) = self { *inner } else { Ltl::Not(self.into()) }
    }

    pub fn counter_bits(ticks: u32) -> usize {
        (u32::BITS - ticks.leading_zeros()) as usize
    }
}

fn is_about_a_tick(formula: &Formula) -> bool {
    !formula.has_linear_time()
}

impl<'m> Query<'m> {
    /// That on some fair run from here the formula has this truth value.
    pub fn some_run(&mut self, formula: &'m Formula, truth: bool) -> NodeId {
        if is_about_a_tick(formula) {
            let literal = self.literal(formula, truth);
            return self.fair(literal);
        }
        self.without_tableau(formula, truth).unwrap_or_else(|| {
            let mut spares = 0;
            let formula = self.ltl(formula, &mut spares);
            let formula = if truth { formula } else { formula.not() };
            self.add(Node::Run(RunFormula { formula, spares }))
        })
    }

    fn without_tableau(&mut self, formula: &'m Formula, truth: bool) -> Option<NodeId> {
        Some(match (formula, truth) {
            (Formula::Not(inner), _) => self.some_run(inner, !truth),
            (Formula::Labelled { formula: inner, .. }, true) => {
                let satisfied = self.some_run(inner, true);
                self.add(Node::Labelled(formula, satisfied))
            }
            (Formula::Labelled { formula: inner, .. }, false) => {
                let violated = self.some_run(inner, false);
                let kept = self.not(violated);
                let labelled = self.add(Node::Labelled(formula, kept));
                self.not(labelled)
            }
            (Formula::Or(all), true) | (Formula::And(all), false) => {
                let ways = all.iter().map(|each| self.some_run(each, truth)).collect();
                self.or(ways)
            }
            (Formula::Or(all), false) | (Formula::And(all), true) => {
                let (now, later): (Vec<_>, Vec<_>) = all.iter().partition(|a| is_about_a_tick(a));
                let [later] = later[..] else { return None };
                let mut parts: Vec<_> = now.iter().map(|each| self.literal(each, truth)).collect();
                parts.push(self.some_run(later, truth));
                self.and(parts)
            }
            (Formula::Linear(temporal), _)
                if formula.operands().into_iter().all(is_about_a_tick) =>
            {
                self.on_some_run(temporal, truth)
            }
            (Formula::Linear(temporal), _) => match (&**temporal, truth) {
                (Temporal::Next(inner), _) => {
                    let rest = self.some_run(inner, truth);
                    self.add(Node::Next(rest))
                }
                (Temporal::Eventually(inner), true) | (Temporal::Always(inner), false) => {
                    let rest = self.some_run(inner, truth);
                    self.reaches_unfairly(rest)
                }
                (Temporal::Until(stay, rest), true) if is_about_a_tick(stay) => {
                    let (stay, goal) = (Some(self.formula(stay)), self.some_run(rest, true));
                    self.add(Node::Until { stay, goal })
                }
                _ => return None,
            },
            (Formula::Within(ticks, inner), true) => {
                let rest = self.some_run(inner, true);
                self.add(Node::Within(*ticks, rest))
            }
            (Formula::Within(ticks, inner), false) if is_about_a_tick(inner) => {
                let stay = self.literal(inner, false);
                let last = self.fair(stay);
                self.add(Node::Throughout { ticks: *ticks, stay, last })
            }
            _ => return None,
        })
    }

    /// Gives each temporal operator its spares, counting on from `spares`.
    fn ltl(&mut self, formula: &'m Formula, spares: &mut usize) -> Ltl {
        if is_about_a_tick(formula) {
            return Ltl::Tick(self.formula(formula));
        }
        let spare = *spares;
        *spares += match formula {
            Formula::Linear(_) => 1,
            Formula::Within(ticks, _) => Ltl::counter_bits(*ticks),
            _ => 0,
        };
        let mut operand = |formula: &'m Formula| self.ltl(formula, spares);
        let eventually = |goal: Ltl| Ltl::Until {
            spare,
            stay: Box::new(Ltl::And(Vec::new())),
            goal: goal.into(),
        };
        match formula {
            Formula::Labelled { formula: inner, .. } => operand(inner),
            Formula::Not(inner) => operand(inner).not(),
            Formula::And(all) => Ltl::And(all.iter().map(operand).collect()),
            Formula::Or(all) => Ltl::And(all.iter().map(operand).map(Ltl::not).collect()).not(),
            Formula::Iff(a, b) => Ltl::Iff(operand(a).into(), operand(b).into()),
            Formula::Within(0, inner) => operand(inner),
            Formula::Within(ticks, inner) => {
                Ltl::Within { spare, ticks: *ticks, goal: operand(inner).into() }
            }
            Formula::Linear(temporal) => match &**temporal {
                Temporal::Next(inner) => Ltl::Next { spare, inner: operand(inner).into() },
                Temporal::Eventually(inner) => eventually(operand(inner)),
                Temporal::Always(inner) => eventually(operand(inner).not()).not(),
                Temporal::Until(stay, goal) => {
                    Ltl::Until { spare, stay: operand(stay).into(), goal: operand(goal).into() }
                }
            },
            Formula::State { .. }
            | Formula::Exists(_)
            | Formula::Forall(_)
            | Formula::Necessarily(..)
            | Formula::Possibly(..)
            | Formula::Distributed(..)
            | Formula::Common(..)
            | Formula::Can(..)
            | Formula::KnowsHow(_) => Ltl::Tick(self.formula(formula)),
        }
    }
}

/// Adds what a linear-time formula asks of single ticks.
pub(super) fn add_ticks(formula: &Ltl, nodes: &mut Vec<NodeId>) {
    match formula {
        Ltl::Tick(node) => nodes.push(*node),
        Ltl::Not(inner) | Ltl::Next { inner, .. } | Ltl::Within { goal: inner, .. } => {
            add_ticks(inner, nodes)
        }
        Ltl::And(all) => all.iter().for_each(|each| add_ticks(each, nodes)),
        Ltl::Iff(a, b) | Ltl::Until { stay: a, goal: b, .. } => {
            add_ticks(a, nodes);
            add_ticks(b, nodes);
        }
    }
}
