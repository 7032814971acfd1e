//! The consistent cases whose overrides are minimal by inclusion.
//!
//! Among the cases that are left, one with the fewest overrides is minimal. Each such find removes every
//! case that overrides at least as much, so the work grows with the explanations and not with the cases.

use agentc_engine::{CaseSet, Group, Result};
use agentc_report::judgement::Explanation;
use num_bigint::BigUint;

use crate::checks::{Session, params};

const MOST_EXPLANATIONS: usize = 256;

/// In source form, with the cases that keep it.
pub(super) type Assumption = (String, CaseSet);

pub(super) struct Found {
    pub listed: Vec<(Group, Explanation)>,
    pub is_complete: bool,
}

/// The consistent cases that falsify exactly these assumptions.
struct Minimal<'a> {
    overrides: Vec<&'a String>,
    cases: CaseSet,
}

pub(super) fn find(
    session: &Session<'_, '_>,
    assumptions: &[Assumption],
    consistent: &CaseSet,
    [blamed, justified]: [&CaseSet; 2],
) -> Result<Found> {
    let (model, cases) = (session.model, session.cases);
    let minimal = minimal_overrides(session, assumptions, consistent);
    let total = minimal.iter().map(|each| cases.count(&each.cases)).sum::<BigUint>();
    let one_by_one = total <= MOST_EXPLANATIONS.into();
    let mut listed = Vec::new();
    for Minimal { overrides, cases: members } in minimal {
        let classes =
            [members.minus(blamed).minus(justified), members.and(blamed), members.and(justified)];
        let (mut groups, is_complete) =
            cases.split_some(&classes, MOST_EXPLANATIONS - listed.len())?;
        if one_by_one {
            let each = groups.iter().flat_map(|(group, class)| {
                group.cases(model).into_iter().map(|case| (case, *class))
            });
            let mut each: Vec<_> = each.collect();
            each.sort();
            groups =
                each.iter().map(|(case, class)| (Group::of_case(model, case), *class)).collect();
        }
        for (group, class) in groups {
            let overrides = overrides.iter().copied().cloned().collect();
            let params = params(model, &group);
            listed.push((
                group,
                Explanation {
                    params,
                    overrides,
                    is_blamed: class == 1,
                    is_justified: class == 2,
                    story: None,
                },
            ));
        }
        if !is_complete {
            return Ok(Found { listed, is_complete });
        }
    }
    Ok(Found { listed, is_complete: true })
}

/// The smallest sets first, and those of one size in the order in which the assumptions are written.
/// It stops at one more than can be listed.
fn minimal_overrides<'a>(
    session: &Session<'_, '_>,
    assumptions: &'a [Assumption],
    consistent: &CaseSet,
) -> Vec<Minimal<'a>> {
    let cases = session.cases;
    let kept = Vec::from_iter(assumptions.iter().map(|(_, holds)| holds));
    // For each n, the cases that falsify fewer than `size` of the first n assumptions.
    let mut fewer = vec![cases.none(); kept.len() + 1];
    let (mut left, mut found) = (consistent.clone(), Vec::new());
    while !left.is_empty() && found.len() <= MOST_EXPLANATIONS {
        let mut at_most = vec![cases.all()];
        for (n, holds) in kept.iter().enumerate() {
            at_most.push(at_most[n].and(holds).or(&fewer[n]));
        }
        while found.len() <= MOST_EXPLANATIONS {
            let mut members = left.and(&at_most[kept.len()]);
            if members.is_empty() {
                break;
            }
            let (mut overrides, mut dominated) = (Vec::new(), cases.all());
            for (text, holds) in assumptions {
                if !members.is_subset(holds) {
                    (members, dominated) = (members.minus(holds), dominated.minus(holds));
                    overrides.push(text);
                }
            }
            left = left.minus(&dominated);
            found.push(Minimal { overrides, cases: members });
        }
        fewer = at_most;
    }
    found
}
