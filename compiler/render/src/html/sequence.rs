//! The messages of a run as a sequence chart: a lifeline for each agent, with time going down.
//!
//! Each sending, taking and loss has a row of its own, so no two labels meet.

use agentc_base::Sources;
use agentc_report::trace::{Letter, Passage, Trace};
use indexmap::{IndexMap, IndexSet};
use maud::{Markup, html};
use unicode_width::UnicodeWidthStr;

use super::source::link_around;
use crate::style::counted;

const MOST_LETTERS: usize = 200;

// In pixels.
const ROW: f64 = 22.0;
const HEAD: f64 = 40.0;
const MARGIN: f64 = 76.0;
const LETTER: f64 = 7.4;
const LEAST_GAP: f64 = 110.0;
/// How far a message to the sender itself swings out.
const SWING: f64 = 36.0;

struct Arrow<'t> {
    letter: &'t Letter,
    start: f64,
    /// It has none if it is still waiting when the run ends.
    end: Option<(Passage, f64)>,
}

struct Chart<'t> {
    arrows: IndexMap<usize, Arrow<'t>>,
    /// Those that take part, in order.
    agents: IndexSet<usize>,
    /// Each tick that has a row, with the top of its first.
    ticks: Vec<(usize, f64)>,
    gap: f64,
    bottom: f64,
    left_out: usize,
}

/// Nothing for a run without messages.
pub fn chart(trace: &Trace, sources: &Sources) -> Markup {
    let chart = Chart::of(trace);
    if chart.arrows.is_empty() {
        return html! {};
    }
    let (width, height) =
        ((MARGIN + chart.gap * chart.agents.len() as f64).ceil(), chart.bottom + ROW);
    let label = format!("A sequence chart of {}", counted(chart.arrows.len(), "message"));
    html! {
        div.scroll {
            svg.sequence role="group" aria-label=(label) viewBox={ "0 0 " (width) " " (height) } width=(width) height=(height) {
                @for &(tick, top) in &chart.ticks {
                    line.tick x1="0" x2=(width) y1=(top) y2=(top) {}
                    text.tick x="0" y=(top + 14.0) { "tick " (tick) @if trace.loop_to.is_some_and(|it| it <= tick) { " ↻" } }
                }
                @for &agent in &chart.agents {
                    @let x = chart.x(agent);
                    text.agent x=(x) y="18" { (trace.agents[agent]) }
                    line.life x1=(x) x2=(x) y1="26" y2=(height) {}
                }
                @for arrow in chart.arrows.values() { (chart.line(arrow)) }
                @for arrow in chart.arrows.values() {
                    (link_around(arrow.letter.span, sources, chart.label(arrow, trace)))
                }
            }
        }
        p.aside {
            "An arrow goes from the sending of a message to its taking. A cross marks one that is lost, "
            "and a ring one that still waits at the end. A click on a message shows its " code { "send" } "."
            @if chart.left_out > 0 { " There is no room for " (counted(chart.left_out, "more message")) "." }
        }
    }
}

impl<'t> Chart<'t> {
    fn of(trace: &'t Trace) -> Self {
        let (arrows, agents, ticks) = Default::default();
        let mut chart = Self { arrows, agents, ticks, gap: LEAST_GAP, bottom: HEAD, left_out: 0 };
        for (now, tick) in trace.ticks.iter().enumerate() {
            let top = chart.bottom;
            tick.mail.iter().for_each(|(passage, letter)| chart.add(*passage, letter));
            chart.ticks.extend((chart.bottom > top).then_some((now, top)));
        }
        chart.agents.sort();
        let names = chart.agents.iter().map(|&agent| trace.agents[agent].width());
        let texts = chart.arrows.values().map(|arrow| arrow.letter.text.width());
        let longest = names.chain(texts).max().unwrap_or(0) as f64;
        chart.gap = LEAST_GAP.max((longest * LETTER + SWING).ceil());
        chart
    }

    fn add(&mut self, passage: Passage, letter: &'t Letter) {
        let y = self.bottom + ROW - 5.0;
        match (passage, self.arrows.len(), self.arrows.get_mut(&letter.number)) {
            (Passage::Sent, MOST_LETTERS.., _) => return self.left_out += 1,
            (Passage::Sent, ..) => {
                self.agents.extend([letter.from, letter.to]);
                self.arrows.insert(letter.number, Arrow { letter, start: y, end: None });
            }
            (_, _, Some(arrow)) => arrow.end = Some((passage, y)),
            (_, _, None) => return,
        }
        self.bottom += ROW;
    }

    fn x(&self, agent: usize) -> f64 {
        MARGIN + self.gap * (self.agents.get_index_of(&agent).unwrap_or(0) as f64 + 0.5)
    }

    /// Where it ends. One that is lost or still waits stops short of its recipient.
    fn tip(&self, arrow: &Arrow<'_>) -> (f64, f64) {
        let (from, to) = (self.x(arrow.letter.from), self.x(arrow.letter.to));
        let short = if from > to { to + SWING / 2.0 } else { to - SWING / 2.0 };
        match arrow.end {
            Some((Passage::Taken, y)) => (to, y),
            Some((_, y)) => (short, y),
            None => (short, self.bottom + ROW / 2.0),
        }
    }

    fn line(&self, arrow: &Arrow<'_>) -> Markup {
        let ((x, y), (from, start)) = (self.tip(arrow), (self.x(arrow.letter.from), arrow.start));
        let swings = arrow.letter.from == arrow.letter.to;
        let bend = if swings { (from - SWING, (start + y) / 2.0) } else { (from, start) };
        let angle = (y - bend.1).atan2(x - bend.0).to_degrees().round();
        let (class, mark) = match arrow.end {
            Some((Passage::Taken, _)) => (
                "taken",
                html! { path.head d="M0 0L-9 -4V4Z" transform={ "rotate(" (angle) ")" } {} },
            ),
            Some(_) => ("lost", html! { path d="M-5 -5L5 5M-5 5L5 -5" {} }),
            None => ("waiting", html! { circle r="4" {} }),
        };
        html! {
            g.(class) {
                circle.head cx=(from) cy=(start) r="2.5" {}
                path.way d={ "M" (from) " " (start) "L" (bend.0) " " (bend.1) "L" (x) " " (y) } {}
                g transform={ "translate(" (x) " " (y) ")" } { (mark) }
            }
        }
    }

    /// Just above the start of its arrow, on the side to which that goes.
    fn label(&self, arrow: &Arrow<'_>, trace: &Trace) -> Markup {
        let Letter { from, to, text, .. } = arrow.letter;
        let is_leftward = to < from || to == from && self.agents.last() == Some(from);
        let (offset, anchor) = if is_leftward { (-7.0, "end") } else { (7.0, "start") };
        let fate = arrow.end.map_or(Passage::Sent, |(passage, _)| passage);
        html! {
            text.message x=(self.x(*from) + offset) y=(arrow.start - 4.0) text-anchor=(anchor) {
                title { (trace.tell(fate, arrow.letter)) } (text)
            }
        }
    }
}
