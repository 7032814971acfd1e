//! A run as a reader sees it.
//!
//! A [`Trace`] stands without its model. Each [`Tick`] holds only what differs from the tick before,
//! so that a long run of a large model stays small.

mod highlights;

use agentc_base::Span;
use agentc_rules::Phase;
use serde::{Deserialize, Serialize};

use crate::{Case, Value};

/// What a tick shows about the question, such as the conjunct that fails in it.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Remark {
    pub tick: usize,
    pub text: String,
    pub span: Option<Span>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Trace {
    pub case: Case,
    /// The world's variables, then the agents'.
    pub variables: Vec<Cell>,
    pub agents: Vec<String>,
    /// The variables that hold what the agents happened to perceive, and which of them is awake.
    pub percepts: Vec<String>,
    pub ticks: Vec<Tick>,
    pub loop_to: Option<usize>,
    pub show_phases: bool,
    /// Sentences about the whole trace, such as that it may not be the shortest.
    pub notes: Vec<String>,
    /// Other runs that it refers to, each under a title: one to a tick that an agent cannot tell apart, say.
    pub related: Vec<(String, Trace)>,
}

/// A declared variable, or one cell of an array.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cell {
    /// `food[p1]`, `robot[2].aim`
    pub name: String,
    /// `food`, `robot.aim`
    pub array: String,
    pub indices: Vec<Value>,
    /// Its owner's position in [`Trace::agents`].
    pub agent: Option<usize>,
    /// Whether the question that the run answers reads it.
    pub asked_about: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Tick {
    /// Positions in [`Trace::variables`], ascending, with their new values. Tick 0 has them all.
    pub changes: Vec<(usize, Value)>,
    /// Actions of the tick before that changed nothing, because their guards were false, each in a sentence.
    pub blocked: Vec<Explained>,
    /// What those actions changed and the rest of this tick changed back, as `x = 1`.
    pub undone: Vec<String>,
    pub event: Option<Line>,
    /// The outcomes of the world's `random` statements.
    pub chances: Vec<Line>,
    /// The messages that are lost, then those that are taken, then those that are sent.
    pub mail: Vec<(Passage, Letter)>,
    /// The values of [`Trace::percepts`].
    pub percepts: Vec<Value>,
    /// Only the agents of which there is something to say.
    pub agents: Vec<Activity>,
    /// Sentences on what an agent does not do or perceive: it waits, ignores a request or sleeps.
    pub notes: Vec<Explained>,
    pub remarks: Vec<Remark>,
    pub fault: Option<Line>,
    /// The last phase that ran, in whole or up to a fault, if the run ends before this tick is complete.
    pub cut_at: Option<Phase>,
}

/// One message on its way to one recipient.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Letter {
    /// No other letter of the run has it.
    pub number: usize,
    /// `bid(0, 2)`
    pub text: String,
    /// Positions in [`Trace::agents`].
    pub from: usize,
    pub to: usize,
    /// Of its `send`.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Passage {
    Sent,
    Lost,
    Taken,
}

/// Words, and the place in the specification that they are about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Line {
    pub text: String,
    pub span: Span,
}

/// One agent's part in a tick.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Activity {
    /// Its position in [`Trace::agents`].
    pub agent: usize,
    /// Whether it is an interleaved agent whose turn this is.
    pub woke: bool,
    /// The percepts that differ from when it was last awake; `None` for one that it has lost.
    pub observed: Vec<(String, Option<Value>)>,
    pub remembered: Vec<Line>,
    pub forgot: Vec<Line>,
    /// The steps of its plans, each a phrase with the agent as its subject.
    pub steps: Vec<Explained>,
    /// Its `send`s, such as `offer to every worker`.
    pub sent: Vec<Explained>,
    /// New obligations, such as `goto(p1) for tick 5`.
    pub prepared: Vec<Explained>,
    /// Every action that it performs, by name.
    pub actions: Vec<Explained>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Explained {
    pub text: String,
    pub span: Span,
    pub reasons: Vec<Reason>,
}

/// One link in a chain of causes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reason {
    pub text: String,
    pub span: Option<Span>,
    pub causes: Vec<Reason>,
}

impl Trace {
    /// `manager takes bid(0, 2) from worker[0]`
    pub fn tell(&self, passage: Passage, Letter { text, from, to, .. }: &Letter) -> String {
        let (from, to) = (&self.agents[*from], &self.agents[*to]);
        match passage {
            Passage::Sent => format!("{from} sends {text} to {to}"),
            Passage::Lost => format!("{text} from {from} to {to} is lost"),
            Passage::Taken => format!("{to} takes {text} from {from}"),
        }
    }

    /// The value of every variable, tick by tick.
    pub fn states(&self) -> impl Iterator<Item = Vec<Value>> + '_ {
        self.ticks.iter().scan(Vec::new(), |values, tick| {
            tick.apply(values);
            Some(values.clone())
        })
    }
}

impl Tick {
    /// Brings the values of [`Trace::variables`] up to this tick. They are empty before tick 0.
    pub fn apply(&self, values: &mut Vec<Value>) {
        for (position, value) in &self.changes {
            match values.get_mut(*position) {
                Some(old) => old.clone_from(value),
                None => values.push(value.clone()),
            }
        }
    }

    pub fn letters(&self, passage: Passage) -> impl Iterator<Item = &Letter> {
        self.mail.iter().filter(move |(it, _)| *it == passage).map(|(_, letter)| letter)
    }

    /// What the agent at this position in [`Trace::agents`] performs.
    pub fn actions_of(&self, agent: usize) -> impl Iterator<Item = &str> {
        let found = self.agents.binary_search_by_key(&agent, |activity| activity.agent).ok();
        found.into_iter().flat_map(|at| &self.agents[at].actions).map(|deed| deed.text.as_str())
    }
}

impl Activity {
    pub fn is_idle(&self) -> bool {
        !self.woke
            && self.observed.is_empty()
            && self.remembered.is_empty()
            && self.forgot.is_empty()
            && self.steps.is_empty()
            && self.sent.is_empty()
            && self.prepared.is_empty()
            && self.actions.is_empty()
    }
}

impl Explained {
    pub fn new(text: String, span: Span) -> Self {
        Self { text, span, reasons: Vec::new() }
    }
}

impl Reason {
    pub fn new(text: String, span: Span) -> Self {
        Self { text, span: Some(span), causes: Vec::new() }
    }

    /// A copy that goes back at most this many links.
    pub fn shortened(&self, links: usize) -> Self {
        let causes = self.causes.iter().filter(|_| links > 0);
        let causes = causes.map(|cause| cause.shortened(links - 1)).collect();
        Self { text: self.text.clone(), span: self.span, causes }
    }
}
