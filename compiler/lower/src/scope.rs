//! The values of the names bound around an expression, and who reads it.

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId, Exprs, Index, Term};
use agentc_semantics::typed::{Expr, Name};

/// Cloning it is cheap.
#[derive(Clone, Default)]
pub struct Scope<'p> {
    /// The agent whose members and predicates bare names mean.
    pub owner: Option<AgentId>,
    bindings: Option<Rc<Link<'p>>>,
    pub reader: Reader,
    /// Inside this agent's `observed` or `sensed`.
    pub observer: Option<AgentId>,
    /// Inside a formula about the past.
    pub remembering: bool,
    /// Inside the weight after `by`.
    pub weighing: bool,
    /// Inside the reward of an `Emin` or an `Emax`.
    pub earning: bool,
}

struct Link<'p> {
    name: &'p Name,
    binding: Binding<'p>,
    outer: Option<Rc<Link<'p>>>,
}

#[derive(Clone)]
pub enum Binding<'p> {
    /// The domain is known for an index and for the parameter of anything but a def.
    Value(ExprId, Option<Domain>),
    /// A def's argument, which is lowered afresh at each use.
    Argument(&'p Expr, Scope<'p>),
    Time(Term),
    Agent(AgentId),
}

/// Decides what an expression may read, and at which moment.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Reader {
    #[default]
    Constant,
    /// Consts and params.
    Case,
    /// The present world.
    Guard,
    /// The world as `act` changes it, and the tick just ended.
    Act,
    /// All of a finished tick.
    Tick,
    /// The same, and the recorded trace's row.
    Near,
    /// An agent's program and plans.
    Agent(AgentId),
    /// The condition of a `believes` or `intends`.
    Ascription(AgentId),
    Behaviour(AgentId),
}

impl Reader {
    /// The agent that is reading.
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Self::Agent(agent) | Self::Ascription(agent) | Self::Behaviour(agent) => Some(agent),
            Self::Constant | Self::Case | Self::Guard | Self::Act | Self::Tick | Self::Near => None,
        }
    }
}

impl<'p> Scope<'p> {
    /// That of a top-level declaration.
    pub fn of(reader: Reader) -> Self {
        Self { reader, ..Self::default() }
    }

    /// The same names, read afresh by another reader.
    pub fn by(&self, reader: Reader) -> Self {
        self.read_like(&Self::of(reader))
    }

    /// The same names, read as those of another scope are.
    pub fn read_like(&self, other: &Self) -> Self {
        Self { owner: self.owner, bindings: self.bindings.clone(), ..*other }
    }

    pub fn bind(&self, name: &'p Name, binding: Binding<'p>) -> Self {
        let link = Link { name, binding, outer: self.bindings.clone() };
        Self { bindings: Some(Rc::new(link)), ..*self }
    }

    pub fn owned_by(self, agent: AgentId) -> Self {
        Self { owner: Some(agent), ..self }
    }

    pub fn observed_by(&self, agent: AgentId) -> Self {
        Self { observer: Some(agent), ..self.clone() }
    }

    pub fn remembered(&self) -> Self {
        Self { remembering: true, ..self.clone() }
    }

    pub fn weighed(&self) -> Self {
        Self { weighing: true, ..self.clone() }
    }

    /// The agent through whose percepts the world is read.
    pub fn perceiver(&self) -> Option<AgentId> {
        self.observer.or(self.reader.agent())
    }

    /// Whether it is a question's own, where every logic may stand.
    pub fn is_question(&self) -> bool {
        self.reader == Reader::Tick && self.observer.is_none()
    }

    /// From the innermost outwards.
    pub fn bindings(&self) -> impl Iterator<Item = (&'p Name, &Binding<'p>)> {
        let links = std::iter::successors(self.bindings.as_deref(), |link| link.outer.as_deref());
        links.map(|link| (link.name, &link.binding))
    }

    pub fn binding(&self, binder: Span) -> Option<&Binding<'p>> {
        self.bindings().find(|(name, _)| name.span == binder).map(|(_, binding)| binding)
    }

    /// The constant indices bound here, from the outermost inwards.
    pub fn indices(&self, exprs: &Exprs) -> Vec<Index> {
        let index = |(_, binding): (_, &Binding)| {
            let Binding::Value(value, Some(domain)) = binding else { return None };
            Some(Index { domain: domain.clone(), value: exprs.as_int(*value)? })
        };
        let mut indices: Vec<Index> = self.bindings().filter_map(index).collect();
        indices.reverse();
        indices
    }
}
