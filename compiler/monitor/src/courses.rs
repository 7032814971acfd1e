//! Open choices, whose outcomes a log may or may not settle.
//!
//! One that it settles is given, and has the factor 1. Where several options agree with the log, the
//! ways part into *courses*, whose probabilities are never added. If all the courses have the same
//! probability in the end, the choice did not matter.

use agentc_base::Span;
use agentc_rules::VarId;
use agentc_tape::{Tape, Term, are_close};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use thin_vec::ThinVec;

use super::execute::{Stuck, Way, merge, total};
use super::partial::Partial;

const MOST_COURSES: usize = 256;
const MOST_NAMED: usize = 4;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Course {
    number: usize,
    /// The options that the way has taken in this tick.
    picks: ThinVec<(Choice, i64)>,
    /// A few of the choices that the log has left open.
    parted_at: ThinVec<Choice>,
    /// Whether another course came to the same states with other probabilities.
    is_ambiguous: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Choice {
    /// Which statement or variable it is, and how often the way has met that in this tick.
    site: (usize, usize),
    pub span: Span,
    /// A variable that it writes, if it writes any.
    pub var: Option<VarId>,
    pub tick: u64,
}

impl Course {
    pub fn pick(&mut self, site: usize, span: Span, var: Option<VarId>, tick: u64, option: i64) {
        let earlier = self.picks.iter().filter(|(choice, _)| choice.site.0 == site).count();
        self.picks.push((Choice { site: (site, earlier), span, var, tick }, option));
    }

    fn option(&self, choice: &Choice) -> Option<i64> {
        self.picks.iter().find(|(own, _)| own.site == choice.site).map(|(_, option)| *option)
    }
}

/// After a tick, gives each course that the row has left its own ways.
pub(super) fn regroup(ways: &mut Vec<Way>, tape: &mut Tape) -> Result<(), Stuck> {
    if ways.iter().all(|way| way.course == Course::default()) {
        return Ok(());
    }
    let mut pending = Vec::from_iter(by_course(std::mem::take(ways)).into_values().rev());
    let (mut found, mut tries) = (IndexMap::<Vec<Partial>, Vec<Way>, FxBuildHasher>::default(), 0);
    while let Some(mut course) = pending.pop() {
        tries += 1;
        if tries > MOST_COURSES * 64 || found.len() > MOST_COURSES {
            *ways = found.into_values().chain(pending).chain([course]).flatten().collect();
            return Err(Stuck::TooManyWays);
        }
        if let Some(choice) = first_open(&course) {
            for way in &mut course {
                let parted_at = &mut way.course.parted_at;
                if parted_at.len() < MOST_NAMED && parted_at.iter().all(|it| it.span != choice.span)
                {
                    parted_at.push(choice);
                }
            }
            let options: IndexSet<i64> =
                course.iter().filter_map(|way| way.course.option(&choice)).collect();
            let taking = |option| {
                course
                    .iter()
                    .filter(|way| way.course.option(&choice).is_none_or(|own| own == option))
                    .cloned()
                    .collect()
            };
            pending.extend(options.into_iter().rev().map(taking));
            continue;
        }
        course.iter_mut().for_each(|way| way.course.picks.clear());
        merge(&mut course, tape);
        course.sort_by(|a, b| a.state.order(&b.state));
        let states = course.iter().map(|way| way.state.clone()).collect();
        let Some(first) = found.get_mut(&states) else {
            found.insert(states, course);
            continue;
        };
        if course[0].course.is_ambiguous
            || first.iter().zip(&course).any(|(a, b)| !are_equal(a.weight, b.weight))
        {
            first.iter_mut().for_each(|way| way.course.is_ambiguous = true);
        }
    }
    let is_alone = found.len() == 1;
    for (number, mut way) in found
        .into_values()
        .enumerate()
        .flat_map(|(number, all)| all.into_iter().map(move |way| (number, way)))
    {
        way.course.number = number;
        if is_alone && !way.course.is_ambiguous {
            way.course.parted_at.clear();
        }
        ways.push(way);
    }
    Ok(())
}

/// Whether no later row can make the probability a single one.
pub(super) fn are_ambiguous(ways: &[Way]) -> bool {
    ways.iter().all(|way| way.course.is_ambiguous)
}

pub(super) fn unsettled(ways: &[Way]) -> Vec<Choice> {
    let mut all = Vec::from_iter(
        ways.iter()
            .flat_map(|way| {
                way.course.parted_at.iter().chain(way.course.picks.iter().map(|(it, _)| it))
            })
            .copied(),
    );
    all.sort_by_key(|choice| (choice.span, choice.tick));
    all.dedup_by_key(|choice| choice.span);
    all.sort_by_key(|choice| choice.tick);
    all
}

/// The logarithm of the probability of the rows, or the open choices on which it depends.
pub(super) fn likelihood(ways: &[Way], tape: &mut Tape) -> Result<Term, Vec<Choice>> {
    let totals =
        Vec::from_iter(by_course(ways.to_vec()).values().map(|course| total(course, tape)));
    let is_single = totals.iter().all(|it| are_equal(*it, totals[0]))
        && ways.iter().all(|way| !way.course.is_ambiguous);
    totals.first().copied().filter(|_| is_single).ok_or_else(|| unsettled(ways))
}

fn by_course(ways: Vec<Way>) -> IndexMap<usize, Vec<Way>, FxBuildHasher> {
    let mut courses = IndexMap::<_, Vec<_>, _>::default();
    ways.into_iter().for_each(|way| courses.entry(way.course.number).or_default().push(way));
    courses
}

/// The first choice at which two ways have taken different options.
fn first_open(ways: &[Way]) -> Option<Choice> {
    let mut first = IndexMap::<_, _, FxBuildHasher>::default();
    let mut picks = ways.iter().flat_map(|way| &way.course.picks);
    picks
        .find(|(choice, option)| first.entry(choice.site).or_insert(option) != &option)
        .map(|(choice, _)| *choice)
}

fn are_equal(a: Term, b: Term) -> bool {
    a == b || a.value().zip(b.value()).is_some_and(|(a, b)| are_close(a, b, 1e-12))
}
