//! The shortest protocol that tells two values of a param apart.

mod moves;
mod search;

use agentc_base::search::Result;
use agentc_report::experiment::{ExperimentReport, Finding, Pair};
use agentc_report::{CaseAnswer, Detail, Value, Verdict};
use agentc_rules::Experiment;
use indexmap::IndexSet;
use rayon::prelude::*;

use crate::Context;
use crate::words::Why;

pub(crate) const MOST_VALUES: usize = 64;

pub(crate) fn answer(context: &Context<'_>, experiment: &Experiment) -> CaseAnswer {
    let (model, param) = (context.model, &context.model[experiment.between]);
    let values = Vec::from_iter(param.values().take(MOST_VALUES + 1));
    let with = |verdict| CaseAnswer::of(Vec::new(), verdict);
    match values.len() {
        1 => return with(Why::OneValue(&param.name).skipped()),
        2..=MOST_VALUES => {}
        _ => return with(Why::TooManyValues(&param.name).unknown()),
    }
    let pairs = Vec::from_iter(
        values
            .iter()
            .enumerate()
            .flat_map(|(at, &a)| values[at + 1..].iter().map(move |&b| [a, b])),
    );
    let pair = |values: [i64; 2]| {
        let found: Result<_> = search::shortest(model, experiment, values, context.budget);
        let finding = found.map_or_else(
            |why| Finding::Unknown(why.to_string()),
            |steps| steps.map_or(Finding::Inseparable, Finding::Separable),
        );
        Pair { values: values.map(|value| Value::of(&param.domain, value)), finding }
    };
    let pairs: Vec<Pair> = pairs.into_par_iter().with_max_len(1).map(pair).collect();
    let unknown = pairs
        .iter()
        .find_map(|pair| if let Finding::Unknown(why) = &pair.finding { Some(why) } else { None });
    let known =
        || pairs.iter().map(|it| &it.finding).filter(|it| !matches!(it, Finding::Unknown(_)));
    let differs = |word: &&String| known().any(|finding| finding.name() != *word);
    let unmet = experiment.expect.as_ref().filter(differs);
    let verdict = if unmet.is_some() {
        Verdict::Fails
    } else {
        unknown.cloned().map_or(Verdict::Holds, Verdict::Unknown)
    };
    let open_ended = model
        .behaviours
        .iter()
        .filter(|behaviour| behaviour.responses.iter().any(|it| it.latest.is_none()));
    let open_ended =
        IndexSet::<_>::from_iter(open_ended.map(|behaviour| behaviour.declared_name.clone()))
            .into_iter()
            .collect();
    let report = ExperimentReport { between: param.name.clone(), pairs, open_ended };
    let remarks = unmet.iter().map(|word| Why::OtherPairs(word).to_string()).collect();
    CaseAnswer { remarks, detail: Some(Detail::Experiment(report)), ..with(verdict) }
}
