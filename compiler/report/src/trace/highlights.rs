//! Which ticks of a long run deserve the room that there is.
//!
//! What happens in most ticks is routine, even if the question reads it, as it may a clock. A cause
//! is more likely to be something rare. Each occurrence has a *kind*, such as a change of `clock`,
//! and a *variant*, such as "by 1". Its commonness is the count of its variant times the number of
//! variants of its kind. So a clock's one jump stands out, and a noisy sensor's many values do not.

use agentc_base::Span;
use rustc_hash::FxHashMap;

use super::{Passage, Tick, Trace};
use crate::Value;

/// An occurrence is routine if its commonness is more than the number of ticks divided by this.
const RARITY: usize = 10;
/// So many ticks at each end of a run set the scene and show the outcome.
const ENDS: usize = 10;
/// They, and the first and last time of each routine, rank with something of this commonness.
const CONTEXT: usize = 8;
/// A change that the question does not read ranks as if it were this many times as common.
const ASIDE: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Kind<'t> {
    /// An event, action, step, chance or note, by where it is written.
    Written(Span),
    /// The same for what goes wrong with an action.
    Blocked(Span),
    Change {
        array: &'t str,
        asked_about: bool,
    },
    Sight,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variant<'t> {
    /// With the position of the agent, if it has one.
    Words(Option<usize>, &'t str),
    /// With the position of the variable.
    Becomes(usize, &'t Value),
    MovesBy(usize, i64),
}

impl Trace {
    /// The ticks that are more than routine, the most telling first.
    pub fn highlights(&self) -> Vec<usize> {
        let count = self.ticks.len();
        let mut ranks: Vec<Option<usize>> = vec![None; count];
        let mut rank = |tick: usize, rank: usize| {
            ranks[tick] = Some(ranks[tick].map_or(rank, |other| other.min(rank)));
        };
        for (kind, variants) in self.occurrences() {
            let is_aside = matches!(kind, Kind::Change { asked_about: false, .. } | Kind::Sight);
            let weight = if is_aside { ASIDE } else { 1 };
            for ticks in variants.values() {
                let commonness = ticks.len() * variants.len();
                if commonness <= (count / RARITY).max(1) {
                    ticks.iter().for_each(|&tick| rank(tick, commonness * weight));
                }
            }
            let all = || variants.values().flatten().copied();
            all()
                .min()
                .into_iter()
                .chain(all().max())
                .for_each(|tick| rank(tick, CONTEXT * weight));
        }
        for (now, tick) in self.ticks.iter().enumerate() {
            let from_an_end = now.min(count - 1 - now);
            if from_an_end == 0 || self.loop_to == Some(now) || !tick.remarks.is_empty() {
                rank(now, 0);
            } else if from_an_end < ENDS {
                rank(now, CONTEXT + from_an_end);
            }
        }
        let mut ticks: Vec<usize> = (0..count).filter(|&tick| ranks[tick].is_some()).collect();
        ticks.sort_by_key(|&tick| ranks[tick]);
        ticks
    }

    /// The ticks after the first at which each thing happens.
    fn occurrences(&self) -> FxHashMap<Kind<'_>, FxHashMap<Variant<'_>, Vec<usize>>> {
        let mut all = FxHashMap::<_, FxHashMap<_, Vec<_>>>::default();
        let mut values: Vec<Option<&Value>> = vec![None; self.variables.len()];
        for (now, tick) in self.ticks.iter().enumerate() {
            let mut found = Vec::new();
            for (at, value) in &tick.changes {
                let cell = &self.variables[*at];
                let variant = match (values[*at].replace(value), value) {
                    (Some(Value::Int(old)), Value::Int(new)) => Variant::MovesBy(*at, new - old),
                    _ => Variant::Becomes(*at, value),
                };
                let kind = Kind::Change { array: &cell.array, asked_about: cell.asked_about };
                found.push((kind, variant));
            }
            add_happenings(tick, &mut found);
            for (kind, variant) in found.into_iter().filter(|_| now > 0) {
                all.entry(kind).or_default().entry(variant).or_default().push(now);
            }
        }
        all
    }
}

fn add_happenings<'t>(tick: &'t Tick, found: &mut Vec<(Kind<'t>, Variant<'t>)>) {
    let written = |agent, text: &'t str, span| (Kind::Written(span), Variant::Words(agent, text));
    found.extend(tick.event.iter().chain(&tick.chances).map(|it| written(None, &it.text, it.span)));
    found.extend(tick.notes.iter().map(|it| written(None, &it.text, it.span)));
    let blocked = |agent, text: &'t str, span| (Kind::Blocked(span), Variant::Words(agent, text));
    found.extend(tick.blocked.iter().map(|it| blocked(None, &it.text, it.span)));
    found.extend(tick.letters(Passage::Lost).map(|it| blocked(Some(it.to), &it.text, it.span)));
    for activity in &tick.agents {
        let agent = Some(activity.agent);
        let deeds = activity.steps.iter().chain(&activity.sent).chain(&activity.actions);
        found.extend(deeds.map(|it| written(agent, &it.text, it.span)));
        let memories = activity.remembered.iter().chain(&activity.forgot);
        found.extend(memories.map(|it| written(agent, &it.text, it.span)));
        let sights = activity.observed.iter().map(|(name, _)| Variant::Words(agent, name));
        found.extend(sights.map(|it| (Kind::Sight, it)));
    }
}
