//! A run as a table with a column for each tick, followed by the reasons for what was done.

use std::ops::Range;

use agentc_base::{Sources, Span, listed};
use agentc_report::trace::{Explained, Passage, Reason, Trace};
use indexmap::IndexSet;
use maud::{Markup, html};

use super::lanes::{self, Group};
use super::markup::{folded, list, prose};
use super::sequence;
use super::source::link;
use super::ticks::{flag, tables};
use crate::style::counted;

/// A very long run is cut into windows of this many ticks, and only some are drawn: those with its
/// highlights, then its last few and its first.
const WINDOW: usize = 12;
const MOST_WINDOWS: usize = 20;
const LAST_WINDOWS: usize = 5;
/// With more lanes than this, those that never change are only listed.
const CROWDED: usize = 40;
const MOST_LANES: usize = 150;

pub fn timeline(trace: &Trace, sources: &Sources) -> Markup {
    let mut groups = lanes::groups(trace);
    let omitted = thin_out(&mut groups);
    let windows = drawn_ticks(trace);
    let ends = [0].into_iter().chain(windows.iter().map(|ticks| ticks.end));
    let told = windows.iter().cloned().flatten().map(|now| (now, reasons(trace, now, sources)));
    let told: Vec<_> = told.filter(|(_, items)| !items.is_empty()).collect();
    html! {
        div.timeline {
            (sequence::chart(trace, sources))
            @for (drawn, ticks) in ends.zip(&windows) {
                @if ticks.start > drawn {
                    p.aside { "Ticks " (drawn) " to " (ticks.start - 1) " are not drawn." }
                }
                (tables(trace, &groups, ticks.clone()))
            }
            @if let Some(tick) = trace.loop_to {
                @let last = trace.ticks.len().saturating_sub(1);
                p.aside { "After tick " (last) " the run goes back to tick " (tick) ", for ever." }
            }
            @for note in omitted.iter().chain(&trace.notes) { p.aside { (prose(note)) } }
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

/// In order, with a gap between each range and the next.
fn drawn_ticks(trace: &Trace) -> Vec<Range<usize>> {
    let ticks = trace.ticks.len();
    let windows = ticks.div_ceil(WINDOW);
    let highlights = if windows > MOST_WINDOWS { trace.highlights() } else { Vec::new() };
    let ends = (0..windows).rev().take(LAST_WINDOWS).chain(0..windows);
    let drawn: IndexSet<usize> = highlights.iter().map(|tick| tick / WINDOW).chain(ends).collect();
    let mut drawn = Vec::from_iter(drawn.into_iter().take(MOST_WINDOWS));
    drawn.sort_unstable();
    let range = |run: &[usize]| run[0] * WINDOW..ticks.min((run[0] + run.len()) * WINDOW);
    drawn.chunk_by(|a, b| a + 1 == *b).map(range).collect()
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

/// What the table cannot show of a tick: causes, chance, faults and its bearing on the question.
fn reasons(trace: &Trace, now: usize, sources: &Sources) -> Vec<Markup> {
    let tick = &trace.ticks[now];
    let at = |text: String, span| placed(&text, Some(span), sources);
    let noted =
        |it: &Explained| html! { (at(it.text.clone(), it.span)) (causes(&it.reasons, sources)) };
    let mut items: Vec<Markup> = tick.blocked.iter().map(noted).collect();
    let undone = |change| html! { "an action sets " code { (change) } ", which is then undone" };
    items.extend(tick.undone.iter().map(undone));
    items.extend(tick.letters(Passage::Lost).map(|it| at(trace.tell(Passage::Lost, it), it.span)));
    items.extend(tick.event.iter().map(|it| at(format!("event {}", it.text), it.span)));
    items.extend(tick.chances.iter().map(|it| at(format!("chance takes {}", it.text), it.span)));
    for activity in &tick.agents {
        let agent = trace.agents.get(activity.agent).map_or("", String::as_str);
        let tell = |verb: &str, deed: &Explained| {
            html! {
                b { (agent) " " (verb) (prose(&deed.text)) } " " (link(deed.span, sources))
                (causes(&deed.reasons, sources))
            }
        };
        items.extend(activity.steps.iter().map(|deed| tell("", deed)));
        items.extend(activity.sent.iter().map(|deed| tell("sends ", deed)));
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
