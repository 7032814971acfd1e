//! Where in a tick's cycle the paths of phase modalities can end.

use agentc_base::{Path, Span};
use agentc_rules::Formula;

use crate::build::stand_in::Traits;
use crate::{Context, Fallible, OutOfPlace};

/// A set of the points in a tick's cycle: at a tick, after `act`, and after `obs`.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Points(u8);

impl Points {
    const TICK: Self = Self(1);

    fn after(self, path: &Path) -> Self {
        match path {
            Path::Act => Self((self.0 & 1) << 1),
            Path::Obs => Self((self.0 & 2) << 1),
            Path::Inf => Self(self.0 >> 2),
            Path::Any => Self((self.0 & 3) << 1 | self.0 >> 2),
            Path::Sequence(all) => all.iter().fold(self, Self::after),
            Path::Either(all) => {
                Self(all.iter().fold(0, |points, path| points | self.after(path).0))
            }
            Path::Repeat(path) => {
                // Each point is stepped from once, which keeps nested stars from multiplying the work.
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

pub fn ends_between_ticks(path: &Path) -> bool {
    Points::TICK.after(path).is_between_ticks()
}

/// Refuses what has no meaning between ticks, and tells whether the formula looks there.
pub fn looks_between(cx: &mut Context, formula: &Formula, span: Span) -> Fallible<bool> {
    visit(cx, formula, Points::TICK, span)
}

fn visit(cx: &mut Context, formula: &Formula, points: Points, span: Span) -> Fallible<bool> {
    let (inner, span, fits) = match formula {
        Formula::State { expr, .. } => (points, span, !cx.traits(*expr).any(Traits::LATCH)),
        Formula::Labelled { span: own, .. } => (points, *own, true),
        Formula::Not(_) | Formula::And(_) | Formula::Or(_) | Formula::Iff(..) => {
            (points, span, true)
        }
        Formula::Necessarily(path, _) | Formula::Possibly(path, _) => {
            (points.after(path), span, true)
        }
        Formula::Exists(_) | Formula::Forall(_) | Formula::Linear(_) | Formula::Within(..) => {
            (Points::TICK, span, false)
        }
        Formula::Distributed(..)
        | Formula::Common(..)
        | Formula::Can(..)
        | Formula::KnowsHow(_) => (Points::TICK, span, false),
    };
    let mut between = points.is_between_ticks();
    if between && !fits {
        return OutOfPlace::BetweenTicks.at(span);
    }
    for operand in formula.operands() {
        between |= visit(cx, operand, inner, span)?;
    }
    Ok(between)
}
