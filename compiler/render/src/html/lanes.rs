//! A trace turned on its side: for each thing that can be followed through it, a lane of values.

use std::ops::Range;

use agentc_report::Value;
use agentc_report::trace::{Activity, Explained, Passage, Trace};
use indexmap::IndexMap;

/// The lanes of one owner that play one part, such as an agent's percepts.
pub struct Group {
    pub title: String,
    pub lanes: IndexMap<String, Lane>,
}

/// The ticks at which its mark changes, ascending, each with the new mark. It starts blank.
#[derive(Default)]
pub struct Lane(Vec<(usize, Mark)>);

#[derive(Clone, PartialEq)]
pub enum Mark {
    Blank,
    /// A value, which lasts until the next mark.
    Value(Value),
    /// A memory that is held.
    Held,
    /// Something that happens, in each tick until the next mark.
    Happens(String),
}

/// The parts that an agent's lanes play, in the order of a tick.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part {
    Percepts,
    Memory,
    Variables,
    Preparations,
    Actions,
}

#[derive(Default)]
struct Lanes(IndexMap<Option<(usize, Part)>, IndexMap<String, Lane>>);

/// The world comes first, then each agent.
pub fn groups(trace: &Trace) -> Vec<Group> {
    let mut lanes = Lanes::default();
    let ticks = || trace.ticks.iter().enumerate();
    // The events have the first lane.
    for (now, event) in ticks().filter_map(|(now, tick)| Some((now, tick.event.as_ref()?))) {
        lanes.lane(None, EVENT).happens(now, event.text.clone());
    }
    for (now, tick) in ticks() {
        for (position, value) in &tick.changes {
            let Some(cell) = trace.variables.get(*position) else { continue };
            let owner = cell.agent.map(|agent| (agent, Part::Variables));
            lanes.lane(owner, &cell.name).set(now, Mark::Value(value.clone()));
        }
        for letter in tick.letters(Passage::Taken) {
            let lane = lanes.lane(Some((letter.to, Part::Percepts)), "takes a message");
            lane.happens(now, letter.text.clone());
        }
        tick.agents.iter().for_each(|activity| lanes.add(now, activity));
    }
    lanes.0.sort_keys();
    let group = |(owner, lanes): (Option<(usize, Part)>, _)| {
        let title = owner.map_or("World".to_owned(), |(agent, part)| {
            format!("{}: {}", trace.agents.get(agent).map_or("", String::as_str), part.name())
        });
        Group { title, lanes }
    };
    lanes.0.into_iter().map(group).collect()
}

/// With its space, it cannot be the name of a variable.
const EVENT: &str = "what happens";

impl Lanes {
    fn lane(&mut self, owner: Option<(usize, Part)>, name: &str) -> &mut Lane {
        self.0.entry(owner).or_default().entry(name.to_owned()).or_default()
    }

    fn add(&mut self, now: usize, activity: &Activity) {
        let part = |part| Some((activity.agent, part));
        if activity.woke {
            self.lane(part(Part::Percepts), "takes a turn").happens(now, "awake".to_owned());
        }
        for (percept, value) in &activity.observed {
            let mark = value.clone().map_or(Mark::Blank, Mark::Value);
            self.lane(part(Part::Percepts), percept).set(now, mark);
        }
        for (lines, mark) in [(&activity.forgot, Mark::Blank), (&activity.remembered, Mark::Held)] {
            for line in lines {
                self.lane(part(Part::Memory), &line.text).set(now, mark.clone());
            }
        }
        let deeds: [(_, _, &[Explained]); 4] = [
            (Part::Preparations, "plans", &activity.steps),
            (Part::Preparations, "prepares", &activity.prepared),
            (Part::Actions, "sends", &activity.sent),
            (Part::Actions, "does", &activity.actions),
        ];
        for (kind, name, deeds) in deeds.into_iter().filter(|(_, _, deeds)| !deeds.is_empty()) {
            let texts: Vec<_> = deeds.iter().map(|deed| deed.text.as_str()).collect();
            self.lane(part(kind), name).happens(now, texts.join(", "));
        }
    }
}

impl Part {
    fn name(self) -> &'static str {
        match self {
            Part::Percepts => "percepts",
            Part::Memory => "memory",
            Part::Variables => "variables",
            Part::Preparations => "preparations",
            Part::Actions => "actions",
        }
    }
}

impl Lane {
    fn set(&mut self, now: usize, mark: Mark) {
        self.0.pop_if(|(tick, _)| *tick == now);
        if self.0.last().map_or(&Mark::Blank, |(_, last)| last) != &mark {
            self.0.push((now, mark));
        }
    }

    fn happens(&mut self, now: usize, text: String) {
        self.set(now, Mark::Happens(text));
        self.set(now + 1, Mark::Blank);
    }

    /// Its one value, if it has the same from tick 0 on.
    pub fn constant(&self) -> Option<&Value> {
        match &self.0[..] {
            [(0, Mark::Value(value))] => Some(value),
            _ => None,
        }
    }

    /// The marks over these ticks, each with how many ticks it lasts.
    pub fn stretches(&self, ticks: Range<usize>) -> Vec<(usize, &Mark)> {
        let mut stretches = Vec::new();
        let mut now = ticks.start;
        while now < ticks.end {
            let next = self.0.partition_point(|(tick, _)| *tick <= now);
            let mark = next.checked_sub(1).map_or(&Mark::Blank, |at| &self.0[at].1);
            let end = self.0.get(next).map_or(ticks.end, |(tick, _)| ticks.end.min(*tick));
            stretches.push((end - now, mark));
            now = end;
        }
        stretches
    }
}
