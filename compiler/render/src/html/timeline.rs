//! A run as a table with a column for each tick, followed by the reasons for what was done.

use std::ops::Range;

use agentc_base::{Sources, Span, listed};
use agentc_report::Value;
use agentc_report::trace::{Deed, Reason, Tick, Trace};
use indexmap::IndexSet;

use super::lanes::{self, Group, Mark};
use super::markup::{aside, element, folded, list, prose, scrolling};
use super::source::link;
use crate::style::{counted, escape_markup};

/// A longer run continues in further tables, so that it can be printed.
const TICKS_ACROSS: usize = 12;
/// Of a very long run, only this many tables are drawn: those with its highlights, then its last few
/// and its first.
const MOST_TABLES: usize = 20;
const LAST_TABLES: usize = 5;
/// With more lanes than this, those that never change are only listed.
const CROWDED: usize = 40;
const MOST_LANES: usize = 150;

pub fn timeline(trace: &Trace, sources: &Sources) -> String {
    let mut groups = lanes::groups(trace);
    let omitted = thin_out(&mut groups);
    let mut html = String::from("<div class=\"timeline\">\n");
    let (windows, mut drawn) = (windows(trace), 0);
    for ticks in &windows {
        if ticks.start > drawn {
            html += &aside(&format!("Ticks {drawn} to {} are not drawn.", ticks.start - 1));
        }
        html += &scrolling(&table(trace, &groups, ticks.clone()));
        drawn = ticks.end;
    }
    if let Some(tick) = trace.loop_to {
        let last = trace.ticks.len().saturating_sub(1);
        html += &aside(&format!("After tick {last} the run goes back to tick {tick}, for ever."));
    }
    html.extend(omitted.iter().chain(&trace.notes).map(|note| aside(note)));
    let ticks = windows.into_iter().flatten();
    let told: String = ticks.map(|now| reasons(trace, now, sources)).collect();
    if !told.is_empty() {
        html += &format!("<dl class=\"reasons\">\n{told}</dl>\n");
    }
    for (title, related) in &trace.related {
        html += &folded(title, &timeline(related, sources));
    }
    html + "</div>\n"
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

fn table(trace: &Trace, groups: &[Group], ticks: Range<usize>) -> String {
    let looping = trace.loop_to.map_or(0, |start| ticks.end.saturating_sub(start.max(ticks.start)));
    let before = ticks.len() - looping;
    let mut html = String::from("<table class=\"ticks\">\n<colgroup><col class=\"names\">");
    html += &("<col>".repeat(before) + &"<col class=\"loop\">".repeat(looping));
    html += "</colgroup>\n<thead>\n";
    if looping > 0 {
        html += &format!(
            "<tr><td colspan=\"{}\"></td><th class=\"loop\" colspan=\"{looping}\">↻ repeats</th></tr>\n",
            before + 1
        );
    }
    html += "<tr><th scope=\"row\">tick</th>";
    html.extend(ticks.clone().map(|now| {
        let Tick { remarks, fault, .. } = &trace.ticks[now];
        let flag = if remarks.is_empty() && fault.is_none() { "" } else { FLAG };
        format!("<th scope=\"col\">{now}{flag}</th>")
    }));
    html += "</tr>\n</thead>\n";
    for group in groups {
        let (columns, title) = (ticks.len() + 1, escape_markup(&group.title));
        html += &format!(
            "<tbody>\n<tr><th class=\"group\" scope=\"rowgroup\" colspan=\"{columns}\">{title}</th></tr>\n"
        );
        for (name, lane) in &group.lanes {
            let cells: String = lane.stretches(ticks.clone()).into_iter().map(stretch).collect();
            html += &format!("<tr><th scope=\"row\">{}</th>{cells}</tr>\n", escape_markup(name));
        }
        html += "</tbody>\n";
    }
    html + "</table>"
}

/// Marks a tick that bears on the question.
const FLAG: &str = "<span class=\"flag\"> ◆</span>";

fn stretch((ticks, mark): (usize, &Mark)) -> String {
    let (class, text) = match mark {
        Mark::Blank => return format!("<td colspan=\"{ticks}\"></td>"),
        Mark::Value(Value::Bool(true)) => ("on", "true".to_owned()),
        Mark::Value(Value::Bool(false)) => ("off", "false".to_owned()),
        Mark::Value(value) => ("value", value.to_string()),
        Mark::Held => ("on", "held".to_owned()),
        Mark::Happens(text) if ticks > 1 => ("happens", format!("{text}, in each tick")),
        Mark::Happens(text) => ("happens", text.clone()),
    };
    format!("<td colspan=\"{ticks}\"><div class=\"{class}\">{}</div></td>", escape_markup(&text))
}

/// What the table cannot show of a tick: causes, chance, faults and its bearing on the question.
fn reasons(trace: &Trace, now: usize, sources: &Sources) -> String {
    let tick = &trace.ticks[now];
    let noted = |note: &Deed| {
        placed(&note.text, Some(note.span), sources) + &causes(&note.reasons, sources)
    };
    let mut items: Vec<String> = tick.blocked.iter().map(noted).collect();
    items.extend(
        tick.undone
            .iter()
            .map(|change| prose(&format!("an action sets `{change}`, which is then undone"))),
    );
    if let Some(event) = &tick.event {
        items.push(placed(&format!("event {}", event.text), Some(event.span), sources));
    }
    for chance in &tick.chances {
        items.push(placed(&format!("chance takes {}", chance.text), Some(chance.span), sources));
    }
    for activity in &tick.agents {
        let agent = trace.agents.get(activity.agent).map_or("", String::as_str);
        let tell = |verb: &str, deed: &Deed| {
            let told = element("b", &format!("{agent} {verb}{}", deed.text));
            format!("{told} {}{}", link(deed.span, sources), causes(&deed.reasons, sources))
        };
        items.extend(activity.steps.iter().map(|deed| tell("", deed)));
        let explained = activity.actions.iter().filter(|deed| !deed.reasons.is_empty());
        items.extend(explained.map(|deed| tell("does ", deed)));
    }
    items.extend(tick.notes.iter().map(noted));
    let fault = tick.fault.iter().map(|fault| (format!("Fault: {}", fault.text), Some(fault.span)));
    let remarks = tick.remarks.iter().map(|remark| (remark.text.clone(), remark.span));
    for (text, span) in fault.chain(remarks) {
        items.push(format!("<b>{FLAG} {}</b>", placed(&text, span, sources)));
    }
    if items.is_empty() {
        return String::new();
    }
    let items: String = items.iter().map(|item| format!("<div>{item}</div>\n")).collect();
    format!("<dt>tick {now}</dt>\n<dd>{items}</dd>\n")
}

fn causes(reasons: &[Reason], sources: &Sources) -> String {
    list(
        reasons
            .iter()
            .map(|why| placed(&why.text, why.span, sources) + &causes(&why.causes, sources)),
    )
}

fn placed(text: &str, span: Option<Span>, sources: &Sources) -> String {
    let link = span.map(|span| format!(" {}", link(span, sources)));
    prose(text) + &link.unwrap_or_default()
}
