//! The lines that a counterexample passes through: each once as a related location, and in their
//! order as a code flow. The limits keep within what GitHub shows.

use agentc_base::{Sources, Span};
use agentc_report::trace::{Explained, Line, Reason, Tick, Trace};
use agentc_report::{Answer, FileReport, Outline, Status, for_case};
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{described, message, related};
use crate::diagnostics::Region;

const MOST_FLOWS: usize = 4;
const MOST_PLACES: usize = 100;
/// A flow has this many of its last steps, and before them only the first visit to each place.
const LAST_STEPS: usize = 150;

pub(super) fn add_flows(result: &mut Value, report: &FileReport, answer: &Answer) {
    let Some(outline) = &report.outline else { return };
    let failing = answer.cases.iter().filter(|it| Status::of_case(answer, it) == Status::Failed);
    let (mut places, mut flows) = (IndexMap::new(), Vec::new());
    for trace in failing.filter_map(|case| case.trace.as_ref()).take(MOST_FLOWS) {
        let mut locations = Vec::new();
        for Line { text, span } in steps(trace, outline, &report.sources) {
            let Some(place) = Region::of_span(span, &report.sources) else { continue };
            locations.push(json!({"location": described(place, &text)}));
            let id = places.len() + 1;
            places.entry(span).or_insert_with(|| related(id, place, &text));
        }
        if !locations.is_empty() {
            let title = message(&for_case("The counterexample", &trace.case));
            flows.push(json!({"message": title, "threadFlows": [{"locations": locations}]}));
        }
    }
    if !flows.is_empty() {
        result["relatedLocations"] = places.into_values().take(MOST_PLACES).collect();
        result["codeFlows"] = flows.into();
    }
}

/// Those in the user's files. Each marks a whole rule, so that a change to any of its lines touches
/// the result.
fn steps(trace: &Trace, outline: &Outline, sources: &Sources) -> Vec<Line> {
    let all = || {
        let lines = trace.ticks.iter().enumerate().flat_map(|(number, tick)| {
            let routines = if number == 0 { &[][..] } else { &outline.routines };
            let lines = lines_of(trace, tick, routines).into_iter();
            lines.map(move |it| (number, Line { span: outline.rule_around(it.span), ..it }))
        });
        lines.filter(|(_, line)| sources.get(line.span.file).is_some_and(|it| it.is_file))
    };
    let early = all().count().saturating_sub(LAST_STEPS);
    let mut seen = FxHashSet::default();
    let kept = all().enumerate().filter(|(position, (_, line))| {
        *position >= early || seen.len() < MOST_PLACES && seen.insert(line.span)
    });
    kept.map(|(_, (tick, it))| Line { text: format!("tick {tick}: {}", it.text), ..it }).collect()
}

fn lines_of(trace: &Trace, tick: &Tick, routines: &[Span]) -> Vec<Line> {
    let after =
        |words: &str, it: &Line| Line { text: format!("{words} {}", it.text), span: it.span };
    let mut lines = Vec::new();
    for Explained { text, span, reasons } in tick.blocked.iter().chain(&tick.notes) {
        add_causes(reasons, &mut lines);
        lines.push(Line { text: text.clone(), span: *span });
    }
    lines.extend(tick.event.iter().map(|it| after("event", it)));
    lines.extend(routines.iter().map(|&span| Line { text: "`every tick` runs".to_owned(), span }));
    lines.extend(tick.chances.iter().map(|it| after("chance takes", it)));
    for activity in &tick.agents {
        let name = &trace.agents[activity.agent];
        for (verb, memories) in [("remembers", &activity.remembered), ("forgets", &activity.forgot)]
        {
            lines.extend(memories.iter().map(|it| after(&format!("{name} {verb}"), it)));
        }
        let deeds = [
            ("", &activity.steps),
            ("prepares ", &activity.prepared),
            ("does ", &activity.actions),
        ];
        for (verb, deeds) in deeds {
            for Explained { text, span, reasons } in deeds {
                add_causes(reasons, &mut lines);
                lines.push(Line { text: format!("{name} {verb}{text}"), span: *span });
            }
        }
    }
    lines.extend(tick.fault.iter().map(|it| after("fault:", it)));
    let remarks = tick.remarks.iter();
    lines.extend(remarks.filter_map(|it| Some(Line { text: it.text.clone(), span: it.span? })));
    lines
}

/// A cause comes before its effect.
fn add_causes(reasons: &[Reason], lines: &mut Vec<Line>) {
    for reason in reasons {
        add_causes(&reason.causes, lines);
        lines.extend(reason.span.map(|span| Line { text: reason.text.clone(), span }));
    }
}
