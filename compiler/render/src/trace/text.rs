//! A trace as a story: for each tick, what changed and what each agent made of it.

use std::collections::BTreeMap;

use agentc_base::{Sources, Span, listed};
use agentc_report::Value;
use agentc_report::trace::{Activity, Explained, Line, Passage, Reason, Tick, Trace};
use agentc_rules::Phase;
use rustc_hash::FxHashMap;

/// Lines are folded to this many characters after the margin.
const WIDTH: usize = 88;
const MARGIN: usize = 9;
/// Of the variables that change in ticks that are left out, this many are named.
const MOST_SUMMED_UP: usize = 6;

/// Tells one tick at a time, so that a simulation can be read as it runs.
pub struct Narrator<'t> {
    heading: &'t Trace,
    sources: &'t Sources,
    /// The number of cells in each array.
    sizes: FxHashMap<&'t str, usize>,
    number: usize,
    /// The ticks just before this one in which nothing happened, and which are not yet told.
    quiet: usize,
    /// The reasons last given for each agent's actions, to spare the reader a repetition.
    repeating: FxHashMap<(usize, String), usize>,
}

/// One sentence, with how deep it lies in a chain of causes.
type Sentence = (usize, String);

impl<'t> Narrator<'t> {
    /// The ticks of `heading` are not read.
    pub fn new(heading: &'t Trace, sources: &'t Sources) -> Self {
        let mut sizes = FxHashMap::default();
        for cell in &heading.variables {
            *sizes.entry(cell.array.as_str()).or_default() += 1;
        }
        Self { heading, sources, sizes, number: 0, quiet: 0, repeating: FxHashMap::default() }
    }

    /// Goes on from a later tick than 0.
    pub fn starting_at(self, number: usize) -> Self {
        Self { number, ..self }
    }

    pub fn tick(&mut self, tick: &Tick) -> String {
        let mut text = String::new();
        let sentences = self.sentences(tick);
        let stays_quiet = self.quiet > 0 && sentences.is_empty();
        if self.heading.loop_to == Some(self.number) && !stays_quiet {
            text += &self.flush();
            text += &loop_mark("here");
        }
        if sentences.is_empty() {
            self.quiet += 1;
        } else {
            text += &self.flush();
            text += &paragraph(&format!("tick {}", self.number), &sentences);
        }
        self.number += 1;
        text
    }

    /// Passes over ticks, among which no loop starts, and says only where they leave the variables.
    pub(super) fn leave_out(&mut self, ticks: &[Tick]) -> String {
        let text = self.flush();
        let cells = &self.heading.variables;
        let changes = ticks.iter().flat_map(|tick| &tick.changes);
        let last: BTreeMap<_, _> =
            changes.map(|(at, value)| ((!cells[*at].asked_about, *at), value)).collect();
        let last: Vec<String> =
            last.iter().map(|((_, at), value)| format!("{} = {value}", cells[*at].name)).collect();
        let mut sentence = "left out".to_owned();
        if !last.is_empty() {
            sentence += &format!("; by then {}", listed(&last, "and", MOST_SUMMED_UP));
        }
        self.number += ticks.len();
        text + &paragraph(&self.label_of_last(ticks.len()), &[(0, sentence)])
    }

    /// What remains to be said after the last tick.
    pub fn finish(&mut self) -> String {
        let Some(tick) = self.heading.loop_to else { return self.flush() };
        // A loop in which nothing changes cannot be told from the quiet ticks before it.
        let mark = self.loop_begun_quietly().map(|_| loop_mark("here")).unwrap_or_default();
        format!("{mark}{}-- back to tick {tick} --\n", self.quiet_ticks())
    }

    fn flush(&mut self) -> String {
        let mark = self.loop_begun_quietly().map(|tick| loop_mark(&format!("tick {tick}")));
        self.quiet_ticks() + &mark.unwrap_or_default()
    }

    /// The start of the loop, if it lies inside the stretch of quiet ticks that is not yet told.
    fn loop_begun_quietly(&self) -> Option<usize> {
        self.heading.loop_to.filter(|&tick| self.number - self.quiet < tick && tick < self.number)
    }

    fn quiet_ticks(&mut self) -> String {
        match std::mem::take(&mut self.quiet) {
            0 => String::new(),
            quiet => paragraph(&self.label_of_last(quiet), &[(0, "nothing changes".to_owned())]),
        }
    }

    fn label_of_last(&self, ticks: usize) -> String {
        match ticks {
            1 => format!("tick {}", self.number - 1),
            _ => format!("ticks {} to {}", self.number - ticks, self.number - 1),
        }
    }

    fn sentences(&mut self, tick: &Tick) -> Vec<Sentence> {
        let first = if self.number == 0 { Phase::Init } else { Phase::Act };
        let sights = tick.agents.iter().flat_map(|each| self.sights(each));
        let sights = sights.chain(self.mail(tick, Passage::Taken)).collect();
        let phases =
            [(first, self.world(tick)), (Phase::Obs, sights), (Phase::Inf, self.decisions(tick))];
        let mut all = Vec::new();
        for (phase, sentences) in phases {
            if self.heading.show_phases {
                let idle = if sentences.is_empty() { " nothing changes" } else { "" };
                all.push((0, format!("{}:{idle}", phase_name(phase))));
            }
            let inset = usize::from(self.heading.show_phases);
            all.extend(sentences.into_iter().map(|(depth, text)| (depth + inset, text)));
            if tick.cut_at == Some(phase) {
                break;
            }
        }
        all.extend(self.deeds("note: ", &tick.notes));
        let fault =
            tick.fault.iter().map(|it| self.placed(&format!("FAULT: {}", it.text), it.span));
        all.extend(fault.map(|text| (0, text)));
        for remark in &tick.remarks {
            let text = format!("=> {}", remark.text);
            all.push((0, remark.span.map_or(text.clone(), |span| self.placed(&text, span))));
        }
        all
    }

    fn world(&self, tick: &Tick) -> Vec<Sentence> {
        let mut all = self.deeds("", &tick.blocked);
        all.extend(self.mail(tick, Passage::Lost));
        let undone =
            tick.undone.iter().map(|it| format!("an action sets {it}, which is then undone"));
        let event = tick.event.iter().map(|event| format!("event {}", event.text));
        let chance = |line: &Line| self.placed(&format!("chance takes {}", line.text), line.span);
        let chances = tick.chances.iter().map(chance);
        let cells = &self.heading.variables;
        let changes =
            self.assignments(tick.changes.iter().filter(|(at, _)| cells[*at].agent.is_none()));
        let changes = changes.map(|changes| format!("world: {changes}"));
        all.extend(undone.chain(event).chain(chances).chain(changes).map(|text| (0, text)));
        all
    }

    fn mail(&self, tick: &Tick, passage: Passage) -> Vec<Sentence> {
        tick.letters(passage).map(|letter| (0, self.heading.tell(passage, letter))).collect()
    }

    fn sights(&self, activity: &Activity) -> Vec<Sentence> {
        let name = &self.heading.agents[activity.agent];
        let (mut seen, mut lost) = (Vec::new(), Vec::new());
        for (percept, value) in &activity.observed {
            match value {
                Some(value) => seen.push(format!("{percept} = {value}")),
                None => lost.push(percept.clone()),
            }
        }
        let woke = activity.woke.then(|| format!("{name} takes a turn"));
        let lists = [("sees", seen), ("no longer sees", lost)]
            .into_iter()
            .filter(|(_, list)| !list.is_empty());
        let lists = lists.map(|(verb, list)| format!("{name} {verb} {}", list.join(", ")));
        woke.into_iter().chain(lists).map(|text| (0, text)).collect()
    }

    fn decisions(&mut self, tick: &Tick) -> Vec<Sentence> {
        let mut all = Vec::new();
        for activity in &tick.agents {
            let name = &self.heading.agents[activity.agent];
            let memories =
                [("remembers", &activity.remembered), ("no longer remembers", &activity.forgot)];
            for (verb, lines) in memories {
                all.extend(lines.iter().map(|line| (0, format!("{name} {verb} {}", line.text))));
            }
            all.extend(self.deeds(&format!("{name} sends "), &activity.sent));
            all.extend(self.deeds(&format!("{name} "), &activity.steps));
            for deed in &activity.prepared {
                all.push((0, format!("{name} prepares {}", deed.text)));
            }
            for action in &activity.actions {
                let again =
                    self.repeating.insert((activity.agent, action.text.clone()), self.number);
                let again =
                    if again.is_some_and(|last| last + 1 == self.number) { " again" } else { "" };
                tell(&mut all, format!("{name} does {}{again}", action.text), action, self.sources);
            }
        }
        let cells = &self.heading.variables;
        let changes =
            self.assignments(tick.changes.iter().filter(|(at, _)| cells[*at].agent.is_some()));
        all.extend(changes.map(|changes| (0, format!("inside: {changes}"))));
        all
    }

    /// `x = 3, cup[p1] = true`. Where all the cells of a large array are given, the commonest value is said once.
    fn assignments<'c>(&self, changes: impl Iterator<Item = &'c (usize, Value)>) -> Option<String> {
        let cells = &self.heading.variables;
        let mut arrays: indexmap::IndexMap<&str, Vec<(&str, &Value)>> = indexmap::IndexMap::new();
        for (at, value) in changes {
            arrays.entry(&cells[*at].array).or_default().push((&cells[*at].name, value));
        }
        let mut parts = Vec::new();
        for (array, changed) in arrays {
            let whole = changed.len() > 3 && self.sizes.get(array) == Some(&changed.len());
            let usual = changed.iter().map(|(_, value)| *value);
            let usual = majority(usual).filter(|_| whole);
            let before = parts.len();
            let unusual = changed.iter().filter(|(_, value)| Some(*value) != usual);
            parts.extend(unusual.map(|(name, value)| format!("{name} = {value}")));
            let other = if parts.len() > before { " other" } else { "" };
            parts.extend(usual.map(|value| format!("every{other} {array} = {value}")));
        }
        (!parts.is_empty()).then(|| parts.join(", "))
    }

    /// Each after these words, with its place and its reasons.
    fn deeds(&self, words: &str, deeds: &[Explained]) -> Vec<Sentence> {
        let mut all = Vec::new();
        for deed in deeds {
            let sentence = self.placed(&format!("{words}{}", deed.text), deed.span);
            tell(&mut all, sentence, deed, self.sources);
        }
        all
    }

    fn placed(&self, text: &str, span: Span) -> String {
        format!("{text} ({})", self.sources.place(span))
    }
}

pub(super) fn phase_name(phase: Phase) -> &'static str {
    match phase {
        Phase::Init => "init",
        Phase::Act => "act",
        Phase::Obs => "obs",
        Phase::Inf => "inf",
    }
}

fn loop_mark(start: &str) -> String {
    format!("-- from {start} on, the run repeats for ever --\n")
}

/// The value that more than two thirds have.
fn majority<'v>(values: impl Iterator<Item = &'v Value>) -> Option<&'v Value> {
    let mut counts: FxHashMap<&Value, usize> = FxHashMap::default();
    values.for_each(|value| *counts.entry(value).or_default() += 1);
    let total: usize = counts.values().sum();
    counts.into_iter().find(|(_, count)| 3 * count > 2 * total).map(|(value, _)| value)
}

/// The actions of a tick that have reasons, each with its chain.
pub(super) fn reasons_of(trace: &Trace, tick: &Tick, sources: &Sources) -> String {
    let mut all = Vec::new();
    for activity in &tick.agents {
        for action in activity.actions.iter().filter(|action| !action.reasons.is_empty()) {
            let sentence = format!("{} does {}", trace.agents[activity.agent], action.text);
            tell(&mut all, sentence, action, sources);
        }
    }
    outline(&all)
}

/// The actions of a tick that had no effect, and its notes, each with its chain.
pub(super) fn notes_of(tick: &Tick, sources: &Sources) -> String {
    let mut all = Vec::new();
    for note in tick.blocked.iter().chain(&tick.notes) {
        tell(&mut all, note.text.clone(), note, sources);
    }
    outline(&all)
}

fn outline(all: &[Sentence]) -> String {
    let lines: Vec<String> = all.iter().map(|(depth, text)| "  ".repeat(*depth) + text).collect();
    lines.join("\n")
}

fn tell(all: &mut Vec<Sentence>, sentence: String, deed: &Explained, sources: &Sources) {
    all.push((0, sentence));
    chain(all, &deed.reasons, 1, sources);
}

fn chain(all: &mut Vec<Sentence>, reasons: &[Reason], depth: usize, sources: &Sources) {
    for reason in reasons {
        let at = reason.span.map(|span| format!(" ({})", sources.place(span)));
        all.push((depth, format!("- {}{}", reason.text, at.unwrap_or_default())));
        chain(all, &reason.causes, depth + 1, sources);
    }
}

fn paragraph(label: &str, sentences: &[Sentence]) -> String {
    let margin = MARGIN.max(label.len() + 2);
    let mut text = String::new();
    let mut label = label;
    for (depth, sentence) in sentences {
        for (at, line) in fold(sentence, WIDTH.saturating_sub(2 * depth).max(40)).iter().enumerate()
        {
            let inset = 2 * depth + if at == 0 { 0 } else { 2 };
            text += &format!("{:margin$}{:inset$}{line}\n", std::mem::take(&mut label), "");
        }
    }
    text
}

/// Breaks a sentence into lines, after a comma where one lies in the latter half of the line.
fn fold(sentence: &str, width: usize) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut rest = sentence;
    while let Some((end, _)) = rest.char_indices().nth(width) {
        let comma = rest[..end].rfind(", ").map(|at| at + 1).filter(|at| 2 * at > end);
        let Some(at) = comma.or_else(|| rest[..end].rfind(' ')) else { break };
        lines.push(&rest[..at]);
        rest = &rest[at + 1..];
    }
    lines.push(rest);
    lines
}
