//! The lines that a counterexample passes through: each once as a related location, and in their
//! order as a code flow. The limits keep within what GitHub shows.

use std::cell::OnceCell;

use agentc_base::{Sources, Span};
use agentc_report::trace::{Deed, Line, Reason, Tick, Trace};
use agentc_report::{Answer, FileReport, Status};
use agentc_syntax::ast::{ItemKind, MemberKind};
use agentc_syntax::parse;
use indexmap::IndexMap;
use rustc_hash::FxHashSet;
use serde_json::{Value, json};

use super::{described, is_file, message, related};
use crate::diagnostics::Place;
use crate::report::words::for_case;

const MOST_FLOWS: usize = 4;
const MOST_PLACES: usize = 100;
/// A flow has this many of its last steps, and before them only the first visit to each place.
const LAST_STEPS: usize = 150;

pub(super) struct Flows<'a> {
    sources: &'a Sources,
    members: OnceCell<Members>,
}

/// What a trace does not tell of the text.
#[derive(Default)]
struct Members {
    /// The `every tick` blocks, which it does not name, since they always run.
    routines: Vec<Span>,
    /// The events, actions and behaviours in order of place. It points only at their names.
    rules: Vec<Span>,
}

impl<'a> Flows<'a> {
    pub fn new(report: &'a FileReport) -> Self {
        Self { sources: &report.sources, members: OnceCell::new() }
    }

    pub fn add_to(&self, result: &mut Value, answer: &Answer) {
        let failing =
            answer.cases.iter().filter(|it| Status::of_case(answer, it) == Status::Failed);
        let (mut places, mut flows) = (IndexMap::new(), Vec::new());
        for trace in failing.filter_map(|case| case.trace.as_ref()).take(MOST_FLOWS) {
            let mut locations = Vec::new();
            for Line { text, span } in self.steps(trace) {
                let Some(place) = Place::of_span(span, self.sources) else { continue };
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

    /// Those in the user's files.
    fn steps(&self, trace: &Trace) -> Vec<Line> {
        let members = self.members.get_or_init(|| Members::of(self.sources));
        let all = || {
            let ticks = trace.ticks.iter().enumerate();
            let lines = ticks.flat_map(|(number, tick)| {
                let routines = if number == 0 { &[][..] } else { &members.routines };
                lines_of(trace, tick, routines)
                    .into_iter()
                    .map(move |it| (number, Line { span: members.widen(it.span), ..it }))
            });
            lines.filter(|(_, line)| is_file(self.sources.path(line.span)))
        };
        let early = all().count().saturating_sub(LAST_STEPS);
        let mut seen = FxHashSet::default();
        let kept = all().enumerate().filter(|(position, (_, line))| {
            *position >= early || seen.len() < MOST_PLACES && seen.insert(line.span)
        });
        kept.map(|(_, (tick, it))| Line { text: format!("tick {tick}: {}", it.text), ..it })
            .collect()
    }
}

impl Members {
    fn of(sources: &Sources) -> Self {
        let mut all = Self::default();
        for (&file, source) in &sources.0 {
            for declaration in parse(file, &source.text).0.declarations {
                let members = match &declaration.item.kind {
                    ItemKind::World(members) => members,
                    ItemKind::Agent(agent) => &agent.members,
                    _ => continue,
                };
                for member in members {
                    let span = Span { file, range: declaration.range(member.loc) };
                    match member.kind {
                        MemberKind::EveryTick(_) => all.routines.push(span),
                        MemberKind::Event { .. }
                        | MemberKind::Action { .. }
                        | MemberKind::Behaviour { .. } => all.rules.push(span),
                        _ => {}
                    }
                }
            }
        }
        all
    }

    /// The whole rule in which a place lies, so that a change to any of its lines touches the result.
    fn widen(&self, place: Span) -> Span {
        let start = |span: &Span| (span.file, span.range.start);
        let before =
            self.rules[..self.rules.partition_point(|it| start(it) <= start(&place))].last();
        *before
            .filter(|it| it.file == place.file && place.range.end <= it.range.end)
            .unwrap_or(&place)
    }
}

fn lines_of(trace: &Trace, tick: &Tick, routines: &[Span]) -> Vec<Line> {
    let after =
        |words: &str, it: &Line| Line { text: format!("{words} {}", it.text), span: it.span };
    let mut lines = Vec::new();
    for Deed { text, span, reasons } in tick.blocked.iter().chain(&tick.notes) {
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
            for Deed { text, span, reasons } in deeds {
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
