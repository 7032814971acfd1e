//! The tables of a timeline, with a column for each tick.
//!
//! Paper cannot scroll, and a browser cannot continue a table below itself. So the ticks are divided
//! here, by the widths of their words: the tables use a font whose letters are equally wide. A wide
//! screen gets a division of its own, and the style sheet shows one of the two.

use std::ops::Range;

use agentc_report::Value;
use agentc_report::trace::Trace;
use maud::{Markup, html};

use super::lanes::{Group, Mark};
use super::markup::{least_width, prose};

/// In letters, as are all widths here. The first fits A4 and a laptop, and the second 1,760 pixels.
const NARROW: usize = 112;
const WIDE: usize = 220;
/// What the borders and margins of a cell take.
const PADDING: usize = 3;
const WIDEST_NAMES: usize = 40;

pub fn tables(trace: &Trace, groups: &[Group], ticks: Range<usize>) -> Markup {
    let names =
        groups.iter().flat_map(|group| group.lanes.keys()).map(|name| least_width(name, 24));
    let names = names.fold("tick".len(), usize::max).min(WIDEST_NAMES) + PADDING;
    let layout = Layout { trace, groups, names };
    let [narrow, wide] = [NARROW, WIDE].map(|room| layout.divide(ticks.clone(), room));
    let draw =
        |parts: &[Range<usize>]| html! { @for part in parts { (layout.table(part.clone())) } };
    html! {
        @if narrow == wide { (draw(&narrow)) }
        @else { div.narrow { (draw(&narrow)) } div.wide { (draw(&wide)) } }
    }
}

/// Marks a tick that bears on the question.
pub fn flag() -> Markup {
    html! { span.flag { " ◆" } }
}

struct Layout<'a> {
    trace: &'a Trace,
    groups: &'a [Group],
    /// The width of the first column.
    names: usize,
}

impl Layout<'_> {
    /// As few tables as fit, and of nearly equal length if that takes no more of them.
    fn divide(&self, ticks: Range<usize>, room: usize) -> Vec<Range<usize>> {
        let fullest = self.fill(ticks.clone(), room, ticks.len());
        let even = self.fill(ticks.clone(), room, ticks.len().div_ceil(fullest.len().max(1)));
        if even.len() == fullest.len() { even } else { fullest }
    }

    fn fill(&self, ticks: Range<usize>, room: usize, most_ticks: usize) -> Vec<Range<usize>> {
        let fits = |part| self.names + self.widths(part).iter().sum::<usize>() <= room;
        let mut parts: Vec<Range<usize>> = Vec::new();
        for now in ticks {
            match parts.last_mut() {
                Some(last) if last.len() < most_ticks && fits(last.start..now + 1) => last.end += 1,
                _ => parts.push(now..now + 1),
            }
        }
        parts
    }

    /// Of each tick's column.
    fn widths(&self, ticks: Range<usize>) -> Vec<usize> {
        let heading = |now: usize| now.to_string().len() + 2 * usize::from(self.is_flagged(now));
        let mut widths: Vec<usize> = ticks.clone().map(|now| heading(now) + PADDING).collect();
        let looping = self.looping(&ticks);
        let mut needs = vec![(ticks.len() - looping..ticks.len(), least_width(REPEATS, 0))];
        for lane in self.groups.iter().flat_map(|group| group.lanes.values()) {
            let mut start = 0;
            for (length, mark) in lane.stretches(ticks.clone()) {
                let need = words(length, mark).map(|(_, text)| least_width(&text, 10));
                needs.extend(need.map(|need| (start..start + length, need)));
                start += length;
            }
        }
        // What lasts for several ticks may find room enough once the short things have theirs.
        needs.sort_by_key(|(columns, _)| columns.len());
        for (columns, need) in needs.into_iter().filter(|(columns, _)| !columns.is_empty()) {
            let columns = &mut widths[columns];
            let more =
                (need + PADDING).saturating_sub(columns.iter().sum()).div_ceil(columns.len());
            columns.iter_mut().for_each(|width| *width += more);
        }
        widths
    }

    fn is_flagged(&self, now: usize) -> bool {
        let tick = &self.trace.ticks[now];
        !tick.remarks.is_empty() || tick.fault.is_some()
    }

    /// How many of these ticks repeat.
    fn looping(&self, ticks: &Range<usize>) -> usize {
        self.trace.loop_to.map_or(0, |start| ticks.end.saturating_sub(start.max(ticks.start)))
    }

    fn table(&self, ticks: Range<usize>) -> Markup {
        let (looping, widths) = (self.looping(&ticks), self.widths(ticks.clone()));
        let before = ticks.len() - looping;
        let letters = self.names + widths.iter().sum::<usize>();
        let share =
            |width: usize| format!("--share: {:.2}%", 100.0 * width as f64 / letters as f64);
        html! {
            // With `tabindex`, the keyboard scrolls it too.
            div.scroll tabindex="0" {
                table.ticks style={ "--letters: " (letters) "; --name-letters: " (self.names) } {
                    colgroup {
                        col style=(share(self.names));
                        @for (at, &width) in widths.iter().enumerate() {
                            col."loop"[at >= before] style=(share(width));
                        }
                    }
                    thead {
                        @if looping > 0 {
                            tr {
                                td.corner {}
                                @if before > 0 { td colspan=(before) {} }
                                th."loop" colspan=(looping) { span { (REPEATS) } }
                            }
                        }
                        tr {
                            th scope="row" { div { "tick" } }
                            @for now in ticks.clone() {
                                th scope="col" { (now) @if self.is_flagged(now) { (flag()) } }
                            }
                        }
                    }
                    @for group in self.groups { (rows(group, &ticks)) }
                }
            }
        }
    }
}

const REPEATS: &str = "↻ repeats";

fn rows(group: &Group, ticks: &Range<usize>) -> Markup {
    html! {
        tbody {
            tr { th.group scope="rowgroup" colspan=(ticks.len() + 1) { span { (group.title) } } }
            @for (name, lane) in &group.lanes {
                tr {
                    th scope="row" { div { (prose(name)) } }
                    @for (length, mark) in lane.stretches(ticks.clone()) {
                        td colspan=(length) {
                            @if let Some((class, text)) = words(length, mark) {
                                div.(class) { span { (prose(&text)) } }
                            }
                        }
                    }
                }
            }
        }
    }
}

/// The class and the text of a mark that lasts for this many ticks.
fn words(ticks: usize, mark: &Mark) -> Option<(&'static str, String)> {
    Some(match mark {
        Mark::Blank => return None,
        Mark::Value(Value::Bool(true)) => ("on", "true".to_owned()),
        Mark::Value(Value::Bool(false)) => ("off", "false".to_owned()),
        Mark::Value(value) => ("value", value.to_string()),
        Mark::Held => ("on", "held".to_owned()),
        Mark::Happens(text) if ticks > 1 => ("happens", format!("{text}, in each tick")),
        Mark::Happens(text) => ("happens", text.clone()),
    })
}
