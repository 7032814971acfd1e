//! The words for results that every form of report shares.

use agentc_base::Sources;
use agentc_report::intention::Finding;
use agentc_report::{
    Answer, Case, CaseAnswer, Detail, Fate, Param, Status, Verdict, case_name, count_cases,
    for_case,
};
use agentc_rules::QuestionKind;
use num_bigint::BigUint;

use crate::style::{Phrase, Tone};
use crate::{experiment, intention, judgement, trace};

pub fn kind_name(kind: Option<QuestionKind>) -> &'static str {
    match kind {
        Some(QuestionKind::Check) => "check",
        Some(QuestionKind::Reach) => "reach",
        Some(QuestionKind::Query) => "query",
        Some(QuestionKind::Refute) => "refute",
        Some(QuestionKind::Intention) => "intention",
        Some(QuestionKind::Judgement) => "judgement",
        Some(QuestionKind::Experiment) => "experiment",
        None => "fault",
    }
}

pub fn verdict_name(verdict: &Verdict) -> &'static str {
    match verdict {
        Verdict::Holds => "holds",
        Verdict::Fails | Verdict::Faulty(_) => "fails",
        Verdict::Unknown(_) => "unknown",
        Verdict::Skipped(_) => "skipped",
    }
}

/// The same where a specification without params is itself the only theory.
pub(crate) fn theory_name(case: &Case) -> String {
    if case.is_empty() { "the specification".to_owned() } else { case_name(case) }
}

/// `check safe`; the faults have no name of their own.
pub(crate) fn title(answer: &Answer) -> String {
    match answer.kind {
        Some(_) => format!("{} {}", kind_name(answer.kind), answer.name),
        None => "fault".to_owned(),
    }
}

/// A question's result in a few words: `holds`, `0.25` or `fails in 1 of 4 cases`.
pub fn headline(answer: &Answer, params: &[Param]) -> Phrase {
    let all = count_cases(params, &Vec::new());
    let mut cells = answer.cases.iter().map(|case| cell(answer, case));
    let (tone, first) = cells.next().unwrap_or((Tone::Normal, String::new()));
    let sizes: Vec<_> = answer.cases.iter().map(|case| count_cases(params, &case.params)).collect();
    let covered: BigUint = sizes.iter().chain(answer.unlisted.iter().map(|(_, count)| count)).sum();
    if covered == all && cells.all(|(_, text)| text == first) {
        let silent = all == BigUint::from(1u8)
            || matches!(answer.kind, Some(QuestionKind::Judgement | QuestionKind::Experiment));
        return (tone, if silent { first } else { format!("{first} in all {all} cases") });
    }
    let failing = if answer.kind.is_none() { "reachable" } else { "fails" };
    let tone = if answer.fate() == Fate::Failed { Tone::Bad } else { Tone::Negative };
    let kinds = [
        (Verdict::Fails, failing, tone),
        (Verdict::Unknown(String::new()), "unknown", Tone::Doubtful),
        (Verdict::Skipped(String::new()), "skipped", Tone::Faint),
    ];
    let parts = kinds.into_iter().filter_map(|(verdict, word, tone)| {
        let groups = answer.cases.iter().zip(&sizes);
        let groups = groups.filter(|(case, _)| case.verdict.is_like(&verdict));
        let count = groups.map(|(_, size)| size).sum::<BigUint>() + answer.count_unlisted(&verdict);
        (count != BigUint::ZERO).then(|| (tone, format!("{word} in {count}")))
    });
    let (tones, parts): (Vec<_>, Vec<_>) = parts.unzip();
    match tones.first() {
        Some(&tone) => (tone, format!("{} of {all} cases", parts.join(", "))),
        None if matches!(answer.kind, Some(QuestionKind::Check | QuestionKind::Refute)) => {
            (Tone::Good, format!("holds in all {all} cases"))
        }
        None => match common_finding(answer).filter(|_| covered == all) {
            Some(finding) => (Tone::Normal, format!("{} in all {all} cases", finding.name())),
            None => (Tone::Normal, "depends on the case".to_owned()),
        },
    }
}

/// That of an intention whose groups differ in their figures at most.
fn common_finding(answer: &Answer) -> Option<Finding> {
    let mut findings = answer.cases.iter().map(|case| match &case.detail {
        Some(Detail::Intention(report)) => Some(report.kept.finding),
        _ => None,
    });
    let first = findings.next()??;
    (answer.unlisted.is_empty() && findings.all(|it| it == Some(first))).then_some(first)
}

/// One group's entry in a table.
pub(crate) fn cell(answer: &Answer, case: &CaseAnswer) -> Phrase {
    let name = verdict_name(&case.verdict);
    let tone = match case.verdict {
        Verdict::Holds => Tone::Good,
        Verdict::Fails if Status::of_case(answer, case) == Status::Success => Tone::Negative,
        Verdict::Fails | Verdict::Faulty(_) => Tone::Bad,
        Verdict::Unknown(_) => Tone::Doubtful,
        Verdict::Skipped(_) => Tone::Faint,
    };
    let finding = case.detail.as_ref().map(|detail| match detail {
        Detail::Probability { value, .. } => number(*value),
        Detail::Infinite => "infinite".to_owned(),
        Detail::Intention(report) => intention::summary(report),
        Detail::Judgement(report) => judgement::summary(report),
        Detail::Experiment(report) => experiment::summary(report),
    });
    let holds = case.verdict == Verdict::Holds;
    match (answer.kind, finding) {
        (None, _) if holds => (tone, "none".to_owned()),
        (None, _) if tone == Tone::Bad => (tone, "reachable".to_owned()),
        (_, None) => (tone, name.to_owned()),
        (kind, Some(finding))
            if holds && !matches!(kind, Some(QuestionKind::Check | QuestionKind::Refute)) =>
        {
            (Tone::Normal, finding)
        }
        (_, Some(finding)) => (tone, format!("{name} ({finding})")),
    }
}

/// Six decimals, which is what the bounds prove. Rounding never makes a probability look certain.
fn number(value: f64) -> String {
    if value != 0.0 && value.abs() < 1e-4 {
        return format!("{value:.2e}");
    } else if value.abs() >= 1e15 {
        return format!("{value:.6e}");
    }
    let text = format!("{value:.6}");
    match text.trim_end_matches('0').trim_end_matches('.') {
        "1" if value < 1.0 => "0.999999".to_owned(),
        trimmed => trimmed.to_owned(),
    }
}

/// The reasons and remarks of a question's groups. One that they all share is given once.
pub(crate) fn notes(answer: &Answer) -> Vec<String> {
    let mut groups = indexmap::IndexMap::<&str, Vec<&Case>>::new();
    for case in &answer.cases {
        for note in case.verdict.reason().into_iter().chain(case.remarks.iter().map(String::as_str))
        {
            groups.entry(note).or_default().push(&case.params);
        }
    }
    let note = |(note, cases): (&str, Vec<&Case>)| match cases[..] {
        _ if cases.len() == answer.cases.len() => note.to_owned(),
        [case] => format!("for {}: {note}", case_name(case)),
        _ => format!("for {} and {} more: {note}", case_name(cases[0]), cases.len() - 1),
    };
    let unlisted: BigUint = answer.unlisted.iter().map(|(_, count)| count).sum();
    let cut = (unlisted != BigUint::ZERO).then(|| {
        format!(
            "the cases fall into more than 65,536 groups, so the table leaves out {unlisted} cases: \
             narrow them with `--set`"
        )
    });
    cut.into_iter().chain(groups.into_iter().map(note)).collect()
}

/// What a group's trace is, with the question and the case that it shows.
pub(crate) fn trace_title(answer: &Answer, case: &CaseAnswer) -> String {
    let name = &answer.name;
    let what = match (answer.kind, &case.verdict) {
        (None, _) => "A run to a fault".to_owned(),
        (_, Verdict::Faulty(_)) => format!("A run to a fault in {name}"),
        (Some(QuestionKind::Reach), Verdict::Holds) => format!("A run that reaches {name}"),
        (Some(QuestionKind::Check | QuestionKind::Query), Verdict::Fails)
        | (Some(QuestionKind::Refute), Verdict::Holds) => {
            format!("Counterexample to {name}")
        }
        _ => format!("A run for {name}"),
    };
    for_case(&what, case.trace.as_ref().map_or(&case.params, |trace| &trace.case))
}

/// A group's trace and long report, each under a title.
pub(crate) fn stories(
    answer: &Answer,
    case: &CaseAnswer,
    sources: &Sources,
) -> Vec<(String, String)> {
    let titled = |what, text| (for_case(&format!("{what} {}", answer.name), &case.params), text);
    let detail = case.detail.as_ref().and_then(|detail| match detail {
        Detail::Probability { .. } | Detail::Infinite => None,
        Detail::Experiment(report) => Some(titled("Experiment", experiment::text(report))),
        Detail::Intention(report) => Some(titled("Intention", intention::text(report))),
        Detail::Judgement(report) => Some(titled("Judgement", judgement::text(report, sources))),
    });
    let run = case.trace.as_ref().map(|run| (trace_title(answer, case), trace::text(run, sources)));
    detail.into_iter().chain(run).collect()
}
