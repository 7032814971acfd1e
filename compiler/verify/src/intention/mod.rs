//! Questions of intention, by the method of Cano Córdoba et al. (IJCAI 2023).
//!
//! A scenario is a trace with values for the consts. Its `scene` holds two models, in which the
//! actor has every alternative or makes its own decisions. The trace is `replay`ed to find the
//! state at each row, both models are solved from those states, and the results make a `score`.
//! Each case's `inquiry` takes scenarios in a fixed order until it has a finding.

mod draw;
mod inquiry;
mod near;

pub(crate) mod recording;
mod replay;
mod scenario;
pub(crate) mod scene;
mod score;
mod setback;
mod shapes;

pub(crate) use near::MOST_TRIES;
pub(crate) use recording::MOST_ROWS;

use agentc_base::Diagnostic;
use agentc_report::store::{Shard, Share};
use agentc_report::{CaseAnswer, Verdict};
use agentc_rules::{Body, Question};
use rayon::prelude::*;

use crate::Context;
use crate::probability::plain_answer;
use crate::words::TraceMistake;
use inquiry::Inquiry;
use scenario::Scenarios;

/// Scenarios are solved in parallel, in rounds that grow to this size. The sizes do not depend on
/// the number of threads, so neither does any result.
const LARGEST_ROUND: usize = 32;

/// One answer for each of these cases, in order. A case gives every param's value and has no reachable fault.
pub fn answer(
    context: &Context<'_>,
    question: &Question,
    cases: &[Vec<i64>],
) -> (Vec<CaseAnswer>, Vec<Diagnostic>) {
    let Body::Intention(intention) = &question.body else { return Default::default() };
    let mut diagnostics = Vec::new();
    let mut scenarios = match Scenarios::new(context, question, intention, &mut diagnostics) {
        Ok(scenarios) => scenarios,
        Err(error) => {
            let verdict = Verdict::Skipped(error.message.clone());
            let skipped = |case: &Vec<i64>| plain_answer(context.model, case, verdict.clone());
            diagnostics.push(*error);
            return (cases.iter().map(skipped).collect(), diagnostics);
        }
    };
    // A shard holds the inquiry on its own counterfactuals, which tells it about how many the whole one will need.
    let shard = if let Share::Part(shard) = context.options.share {
        shard
    } else {
        Shard { index: 0, count: 1 }
    };
    let (shards, position) = (shard.count, |turn: usize| {
        turn.checked_sub(1).map_or(0, |turn| 1 + shard.index + turn * shard.count)
    });
    let turns = 1 + (scenarios.count() - 1).saturating_sub(shard.index).div_ceil(shard.count);
    let mut inquiries: Vec<Inquiry<'_>> =
        cases.iter().map(|case| Inquiry::new(case, shards)).collect();
    let mut next = 0;
    loop {
        let mut open: Vec<_> = inquiries.iter_mut().filter(|inquiry| inquiry.is_open()).collect();
        let round = next..turns.min(next + (next / 2).clamp(1, LARGEST_ROUND));
        if open.is_empty() || round.is_empty() {
            break;
        }
        next = round.end;
        let subjects: Vec<_> = open.iter().map(|inquiry| &inquiry.subject).collect();
        let solve = |position| (position, scenarios.solve(position, &subjects, Default::default()));
        let solved: Vec<_> = round.into_par_iter().map(position).map(solve).collect();
        scenarios.end_round();
        for (position, results) in solved {
            for (inquiry, result) in open.iter_mut().zip(results) {
                inquiry.take(&scenarios, position, result);
            }
        }
    }
    let finish = |inquiry: Inquiry<'_>| inquiry.finish(&scenarios, &mut diagnostics);
    let answers: Vec<CaseAnswer> = inquiries.into_iter().map(finish).collect();
    let is_skipped = |answer: &CaseAnswer| matches!(answer.verdict, Verdict::Skipped(_));
    if answers.iter().all(is_skipped) && !diagnostics.iter().any(Diagnostic::is_error) {
        diagnostics.push(scenarios.recorded.at(TraceMistake::NoCase, 0, None));
    }
    // One mistake usually shows in every case.
    let mut places = rustc_hash::FxHashSet::default();
    diagnostics.retain(|each| {
        let spans: Vec<_> = each.labels.iter().map(|label| label.span).collect();
        places.insert((each.code, each.outside.clone(), spans))
    });
    (answers, diagnostics)
}
