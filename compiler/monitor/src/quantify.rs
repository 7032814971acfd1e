//! The value of a TTL sentence on a run that is cut short.
//!
//! A `forall` without an upper bound asks about the ticks of the log. A sentence is satisfied if
//! the log itself has every witness that it needs, and violated if no later ticks could supply them.

use agentc_base::{Budget, Stop};
use agentc_report::monitor::Verdict;
use agentc_rules::{ExprId, Moment, Term, Ttl, VarId};
use rustc_hash::FxHashMap;

/// The tick and the variable of an unknown cell.
pub(super) type Blocked = (usize, VarId);

pub(super) struct Truths {
    /// Sorted.
    conditions: Vec<ExprId>,
    values: Vec<Result<bool, Blocked>>,
    ticks: i64,
}

#[derive(Clone, Copy)]
pub(super) struct Evaluation {
    pub verdict: Verdict,
    /// The first unknown cell that was read.
    pub blocked: Option<Blocked>,
    /// The tick at which the outermost `forall` fails.
    pub witness: Option<usize>,
}

struct Evaluator<'a> {
    table: &'a Truths,
    /// Whether an unknown cell, and a tick after the log, count in the sentence's favour.
    favours_unknown: bool,
    favours_future: bool,
    times: Vec<(u32, i64)>,
    binders: &'a FxHashMap<*const Ttl, Binder>,
    known: FxHashMap<(*const Ttl, bool, i64), bool>,
    budget: &'a Budget,
    steps: &'a mut u64,
    blocked: Option<Blocked>,
    witness: Option<usize>,
}

struct Binder {
    /// The time variables that it reads and does not bind.
    free: Vec<u32>,
    /// Ticks that lie further than this beyond the log and every other time are all alike to it.
    reach: i64,
}

impl Truths {
    pub fn new(conditions: &[ExprId]) -> Self {
        Self { conditions: conditions.to_vec(), values: Vec::new(), ticks: 0 }
    }

    pub fn push(&mut self, tick: impl Iterator<Item = Result<bool, Blocked>>) {
        self.values.extend(tick);
        self.ticks += 1;
    }
}

/// The verdict with every unknown cell read in the sentence's favour, or against it.
pub(super) fn verdict(
    ttl: &Ttl,
    table: &Truths,
    favours_unknown: bool,
    budget: &Budget,
    steps: &mut u64,
) -> Result<Evaluation, Stop> {
    let mut binders = FxHashMap::default();
    survey(ttl, &mut binders);
    let mut found = Evaluation { verdict: Verdict::Satisfied, blocked: None, witness: None };
    for (favours_future, otherwise) in [(false, Verdict::Pending), (true, Verdict::Violated)] {
        let mut evaluator = Evaluator {
            table,
            favours_unknown,
            favours_future,
            times: Vec::new(),
            binders: &binders,
            known: FxHashMap::default(),
            budget,
            steps,
            blocked: found.blocked,
            witness: None,
        };
        let holds = evaluator.has(ttl, true)?;
        found.blocked = evaluator.blocked;
        if holds {
            break;
        }
        (found.verdict, found.witness) = (otherwise, evaluator.witness);
    }
    Ok(found)
}

impl Evaluator<'_> {
    /// Whether the formula has this value.
    fn has(&mut self, ttl: &Ttl, value: bool) -> Result<bool, Stop> {
        *self.steps += 1;
        Ok(match ttl {
            Ttl::Const(own) => *own == value,
            Ttl::AtMost(a, b) => (self.time(*a) <= self.time(*b)) == value,
            Ttl::At(condition, term) => self.reads(*condition, self.time(*term), value),
            Ttl::Not(a) => self.has(a, !value)?,
            Ttl::And(all) | Ttl::Or(all) => {
                let needs_all = matches!(ttl, Ttl::And(_)) == value;
                for part in all {
                    if self.has(part, value)? != needs_all {
                        return Ok(!needs_all);
                    }
                }
                needs_all
            }
            Ttl::Iff(a, b) => {
                self.has(a, true)? && self.has(b, value)?
                    || self.has(a, false)? && self.has(b, !value)?
            }
            Ttl::Exists { .. } => {
                let free = &self.binders[&std::ptr::from_ref(ttl)].free;
                let time = |&number| self.time(Term { base: Moment::Bound(number), offset: 0 });
                let key = (free.len() <= 1 && free.len() < self.times.len())
                    .then(|| (std::ptr::from_ref(ttl), value, free.first().map_or(0, time)));
                if let Some(&known) = key.and_then(|key| self.known.get(&key)) {
                    return Ok(known);
                }
                let found = self.quantifies(ttl, value)?;
                self.known.extend(key.map(|key| (key, found)));
                found
            }
        })
    }

    fn quantifies(&mut self, ttl: &Ttl, needs_one: bool) -> Result<bool, Stop> {
        let Ttl::Exists { time, from, to, body } = ttl else { return self.has(ttl, needs_one) };
        let first = from.map_or(0, |term| self.time(term)).max(0);
        let latest =
            self.times.iter().map(|(_, tick)| *tick).fold(self.table.ticks.max(first), i64::max);
        let horizon = latest.saturating_add(self.binders[&std::ptr::from_ref(ttl)].reach);
        let last = match to {
            Some(term) => self.time(*term).min(horizon),
            None if needs_one && self.favours_future => horizon,
            None => self.table.ticks - 1,
        };
        for tick in first..=last {
            self.budget.check()?;
            self.times.push((*time, tick));
            let found = self.has(body, needs_one)?;
            self.times.pop();
            if found == needs_one {
                if self.times.is_empty() && !needs_one {
                    self.witness = Some(tick as usize);
                }
                return Ok(found);
            }
        }
        Ok(!needs_one)
    }

    fn reads(&mut self, condition: ExprId, tick: i64, value: bool) -> bool {
        let Truths { conditions, values, ticks } = self.table;
        if tick < 0 || condition == ExprId::FALSE || condition == ExprId::TRUE {
            return (tick >= 0 && condition == ExprId::TRUE) == value;
        }
        if tick >= *ticks {
            return self.favours_future;
        }
        let at = conditions.partition_point(|&other| other < condition);
        match values[tick as usize * conditions.len() + at] {
            Ok(found) => found == value,
            Err(cell) => {
                self.blocked.get_or_insert(cell);
                self.favours_unknown
            }
        }
    }

    fn time(&self, term: Term) -> i64 {
        let bound = |number| self.times.iter().rfind(|(own, _)| *own == number).map(|(_, at)| *at);
        let base = if let Moment::Bound(number) = term.base { bound(number) } else { None };
        base.unwrap_or(0).saturating_add(term.offset)
    }
}

/// Describes each quantifier. Gives the formula's free variables, its largest offset and its depth.
fn survey(ttl: &Ttl, binders: &mut FxHashMap<*const Ttl, Binder>) -> (Vec<u32>, i64, u32) {
    let (terms, parts) = ttl.pieces();
    let bound =
        |term: &Term| if let Moment::Bound(number) = term.base { Some(number) } else { None };
    let mut free: Vec<u32> = terms.iter().filter_map(bound).collect();
    let mut offset = terms.iter().map(|term| term.offset.saturating_abs()).max().unwrap_or(0);
    let mut depth = 0;
    for part in parts {
        let inner = survey(part, binders);
        free.extend(inner.0);
        (offset, depth) = (offset.max(inner.1), depth.max(inner.2));
    }
    free.sort_unstable();
    free.dedup();
    if let Ttl::Exists { time, .. } = ttl {
        free.retain(|number| number != time);
        // Each inner quantifier can halve a distance, as in Ehrenfeucht's game on a linear order.
        let reach = offset.saturating_add(1).saturating_mul(2 << depth.min(40));
        binders.insert(ttl, Binder { free: free.clone(), reach });
        depth += 1;
    }
    (free, offset, depth)
}

/// The sentence, and that these conditions hold in every tick.
pub(super) fn guarded(ttl: &Ttl, checks: impl Iterator<Item = ExprId>) -> Ttl {
    let not = |ttl| Ttl::Not(Box::new(ttl));
    let always = |check| {
        let body = Box::new(not(Ttl::At(check, Term { base: Moment::Bound(0), offset: 0 })));
        not(Ttl::Exists { time: 0, from: None, to: None, body })
    };
    Ttl::And(checks.map(always).chain([ttl.clone()]).collect())
}
