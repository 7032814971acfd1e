//! A finished trace as text, in full or with its routine left out.

use agentc_base::Sources;
use agentc_report::trace::Trace;

use super::Narrator;
use crate::style::abridged;

/// A story of more lines than this is too long to read.
const MOST_LINES: usize = 1000;
/// The lines that the runs of such a story share, and the fewest that one of them gets.
const ROOM: usize = 900;
const LEAST_ROOM: usize = 60;
/// About how many lines it takes to say that ticks are left out.
const GAP: usize = 3;

/// Tick by tick, with reasons. A long run keeps its [highlights](Trace::highlights). The caller
/// names the case, and indents it.
pub fn text(trace: &Trace, sources: &Sources) -> String {
    let whole = whole_text(trace, sources);
    if whole.lines().count() <= MOST_LINES {
        return whole;
    }
    story(trace, sources, (ROOM / runs(trace)).max(LEAST_ROOM))
        + "note: the run is shortened to what is rare in it; `--traces DIR` writes the whole run\n"
}

/// The same with every tick.
pub fn whole_text(trace: &Trace, sources: &Sources) -> String {
    story(trace, sources, usize::MAX)
}

fn runs(trace: &Trace) -> usize {
    1 + trace.related.iter().map(|(_, related)| runs(related)).sum::<usize>()
}

/// `room` is the number of lines for each run.
fn story(trace: &Trace, sources: &Sources, room: usize) -> String {
    let mut narrator = Narrator::new(trace, sources);
    let ticks: Vec<String> = trace.ticks.iter().map(|tick| narrator.tick(tick)).collect();
    let lines: Vec<usize> = ticks.iter().map(|text| text.lines().count()).collect();
    let mut text = if lines.iter().sum::<usize>() <= room {
        ticks.concat() + &narrator.finish()
    } else {
        shortened(trace, sources, &lines, room)
    };
    for note in &trace.notes {
        text += &format!("note: {note}\n");
    }
    for (title, related) in &trace.related {
        text += &format!("{title}:\n");
        text.extend(story(related, sources, room).lines().map(|line| format!("  {line}\n")));
    }
    text
}

/// `lines` has the length of each tick when told in full.
fn shortened(trace: &Trace, sources: &Sources, lines: &[usize], mut room: usize) -> String {
    let longest = room / 6;
    let mut kept = vec![false; lines.len()];
    for tick in trace.highlights() {
        let Some(left) = room.checked_sub(lines[tick].min(longest) + GAP) else { break };
        (kept[tick], room) = (true, left);
    }
    trace.loop_to.into_iter().for_each(|tick| kept[tick] = true);
    let (mut narrator, mut text, mut start) = (Narrator::new(trace, sources), String::new(), 0);
    for stretch in kept.chunk_by(|a, b| a == b) {
        let range = start..start + stretch.len();
        start = range.end;
        if stretch[0] || lines[range.clone()].iter().sum::<usize>() <= GAP {
            text.extend(trace.ticks[range].iter().map(|it| clipped(narrator.tick(it), longest)));
        } else {
            text += &narrator.leave_out(&trace.ticks[range]);
        }
    }
    text + &narrator.finish()
}

/// One tick of a very large model keeps its start, and its end, where the remarks are.
fn clipped(tick: String, longest: usize) -> String {
    let lines: Vec<&str> = tick.lines().collect();
    if lines.len() <= longest + 1 {
        return tick;
    }
    abridged(&lines, longest / 2, "") + "\n"
}
