//! A run as a table with a column for each tick, followed by the reasons for what was done.

use std::ops::Range;

use agentc_base::{Sources, Span, listed};
use agentc_report::Value;
use agentc_report::trace::{Deed, Reason, Trace};
use indexmap::IndexSet;
use maud::{Markup, html};

use super::lanes::{self, Group, Mark};
use super::markup::{folded, list, prose, scrolling};
use super::source::link;
use crate::style::counted;

/// A longer run continues in further tables, so that it can be printed.
const TICKS_ACROSS: usize = 12;
/// Of a very long run, only this many tables are drawn: those with its highlights, then its last few
/// and its first.
const MOST_TABLES: usize = 20;
const LAST_TABLES: usize = 5;
/// With more lanes than this, those that never change are only listed.
const CROWDED: usize = 40;
const MOST_LANES: usize = 150;

pub fn timeline(trace: &Trace, sources: &Sources) -> Markup {
    let mut groups = lanes::groups(trace);
    let omitted = thin_out(&mut groups);
    let windows = windows(trace);
    let ends = [0].into_iter().chain(windows.iter().map(|ticks| ticks.end));
    let told = windows.iter().cloned().flatten().map(|now| (now, reasons(trace, now, sources)));
    let told: Vec<_> = told.filter(|(_, items)| !items.is_empty()).collect();
    html! {
        div.timeline {
            @for (drawn, ticks) in ends.zip(&windows) {
                @if ticks.start > drawn {
                    p.aside { "Ticks " (drawn) " to " (ticks.start - 1) " are not drawn." }
                }
                (scrolling(table(trace, &groups, ticks.clone())))
            }
            @if let Some(tick) = trace.loop_to {
                @let last = trace.ticks.len().saturating_sub(1);
                p.aside { "After tick " (last) " the run goes back to tick " (tick) ", for ever." }
            }
            @for note in omitted.iter().chain(&trace.notes) { p.aside { (note) } }
            @if !told.is_empty() {
                dl.reasons {
                    @for (now, items) in told {
                        dt { "tick " (now) } "\n"
                        dd { @for item in items { div { (item) } "\n" } }
                    }
                }
            }
            @for (title, related) in &trace.related { (folded(title, timeline(related, sources))) }
        }
    }
}

/// Tables of nearly equal width.
fn windows(trace: &Trace) -> Vec<Range<usize>> {
    let ticks = trace.ticks.len();
    let tables = ticks.div_ceil(TICKS_ACROSS);
    let across = ticks.div_ceil(tables.max(1));
    let highlights = if tables > MOST_TABLES { trace.highlights() } else { Vec::new() };
    let ends = (0..tables).rev().take(LAST_TABLES).chain(0..tables);
    let mut drawn: IndexSet<usize> =
        highlights.iter().map(|tick| tick / across).chain(ends).collect();
    drawn.truncate(MOST_TABLES);
    drawn.sort_unstable();
    drawn.into_iter().map(|at| at * across..ticks.min((at + 1) * across)).collect()
}

/// Removes the lanes that there is no room for, and says which they were.
fn thin_out(groups: &mut Vec<Group>) -> Vec<String> {
    if groups.iter().map(|group| group.lanes.len()).sum::<usize>() <= CROWDED {
        return Vec::new();
    }
    let (mut notes, mut room, mut cut) = (Vec::new(), MOST_LANES, 0);
    for group in groups.iter_mut() {
        let constants =
            group.lanes.iter().filter_map(|(name, lane)| Some((name, lane.constant()?)));
        let constants: Vec<_> =
            constants.map(|(name, value)| format!("{name} = {value}")).collect();
        if !constants.is_empty() && room > 0 {
            notes.push(format!("{}, unchanging: {}.", group.title, listed(&constants, "and", 20)));
        }
        group.lanes.retain(|_, lane| lane.constant().is_none());
        cut += group.lanes.len().saturating_sub(room);
        group.lanes.truncate(room);
        room -= group.lanes.len();
    }
    groups.retain(|group| !group.lanes.is_empty());
    notes.extend((cut > 0).then(|| format!("There is no room for {}.", counted(cut, "more row"))));
    notes
}

fn table(trace: &Trace, groups: &[Group], ticks: Range<usize>) -> Markup {
    let looping = trace.loop_to.map_or(0, |start| ticks.end.saturating_sub(start.max(ticks.start)));
    let before = ticks.len() - looping;
    html! {
        table.ticks {
            colgroup { col; @for at in 0..ticks.len() { col."loop"[at >= before]; } }
            thead {
                @if looping > 0 {
                    tr { td colspan=(before + 1) {} th."loop" colspan=(looping) { "↻ repeats" } }
                }
                tr {
                    th scope="row" { "tick" }
                    @for (now, tick) in ticks.clone().zip(&trace.ticks[ticks.clone()]) {
                        th scope="col" { (now) @if !tick.remarks.is_empty() || tick.fault.is_some() { (flag()) } }
                    }
                }
            }
            @for group in groups {
                tbody {
                    tr { th.group scope="rowgroup" colspan=(ticks.len() + 1) { (group.title) } }
                    @for (name, lane) in &group.lanes {
                        tr {
                            th scope="row" { (name) }
                            @for (ticks, mark) in lane.stretches(ticks.clone()) { (stretch(ticks, mark)) }
                        }
                    }
                }
            }
        }
    }
}

/// Marks a tick that bears on the question.
fn flag() -> Markup {
    html! { span.flag { " ◆" } }
}

fn stretch(ticks: usize, mark: &Mark) -> Markup {
    let (class, text) = match mark {
        Mark::Blank => return html! { td colspan=(ticks) {} },
        Mark::Value(Value::Bool(true)) => ("on", "true".to_owned()),
        Mark::Value(Value::Bool(false)) => ("off", "false".to_owned()),
        Mark::Value(value) => ("value", value.to_string()),
        Mark::Held => ("on", "held".to_owned()),
        Mark::Happens(text) if ticks > 1 => ("happens", format!("{text}, in each tick")),
        Mark::Happens(text) => ("happens", text.clone()),
    };
    html! { td colspan=(ticks) { div.(class) { (text) } } }
}

/// What the table cannot show of a tick: causes, chance, faults and its bearing on the question.
fn reasons(trace: &Trace, now: usize, sources: &Sources) -> Vec<Markup> {
    let tick = &trace.ticks[now];
    let at = |text: String, span| placed(&text, Some(span), sources);
    let noted = |it: &Deed| html! { (at(it.text.clone(), it.span)) (causes(&it.reasons, sources)) };
    let mut items: Vec<Markup> = tick.blocked.iter().map(noted).collect();
    let undone = |change| html! { "an action sets " code { (change) } ", which is then undone" };
    items.extend(tick.undone.iter().map(undone));
    items.extend(tick.event.iter().map(|it| at(format!("event {}", it.text), it.span)));
    items.extend(tick.chances.iter().map(|it| at(format!("chance takes {}", it.text), it.span)));
    for activity in &tick.agents {
        let agent = trace.agents.get(activity.agent).map_or("", String::as_str);
        let tell = |verb: &str, deed: &Deed| {
            html! {
                b { (agent) " " (verb) (deed.text) } " " (link(deed.span, sources))
                (causes(&deed.reasons, sources))
            }
        };
        items.extend(activity.steps.iter().map(|deed| tell("", deed)));
        let explained = activity.actions.iter().filter(|deed| !deed.reasons.is_empty());
        items.extend(explained.map(|deed| tell("does ", deed)));
    }
    items.extend(tick.notes.iter().map(noted));
    let fault = tick.fault.iter().map(|fault| at(format!("Fault: {}", fault.text), fault.span));
    let remarks = tick.remarks.iter().map(|remark| placed(&remark.text, remark.span, sources));
    items.extend(fault.chain(remarks).map(|remark| html! { b { (flag()) " " (remark) } }));
    items
}

fn causes(reasons: &[Reason], sources: &Sources) -> Markup {
    let chain = |why: &Reason| {
        html! { (placed(&why.text, why.span, sources)) (causes(&why.causes, sources)) }
    };
    list(reasons.iter().map(chain))
}

fn placed(text: &str, span: Option<Span>, sources: &Sources) -> Markup {
    html! { (prose(text)) @if let Some(span) = span { " " (link(span, sources)) } }
}
