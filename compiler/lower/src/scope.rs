//! Where an expression is written, and who reads it.

use std::rc::Rc;

use agentc_base::Span;
use agentc_rules::{AgentId, Domain, ExprId, Index, Term};
use agentc_semantics::{CheckedItem, ItemId, Program, Symbol, Target, Ty};
use agentc_syntax::ast::{self, Loc};

/// A declaration, with values for the names bound so far. Cloning it is cheap.
#[derive(Clone)]
pub(super) struct Scope<'p> {
    pub id: ItemId,
    pub item: &'p CheckedItem,
    /// The agent whose members and predicates bare names mean.
    pub owner: Option<AgentId>,
    bindings: Option<Rc<Link<'p>>>,
}

struct Link<'p> {
    name: &'p ast::Name,
    binding: Binding<'p>,
    outer: Option<Rc<Link<'p>>>,
}

#[derive(Clone)]
pub(super) enum Binding<'p> {
    /// The domain is known for an index and for the parameter of anything but a def.
    Value(ExprId, Option<Domain>),
    /// A def's argument, which is lowered afresh at each use.
    Argument(ast::ExprId, Scope<'p>),
    Time(Term),
    Agent(AgentId),
}

/// Decides what an expression may read, and at which moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Reader {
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

#[derive(Clone, Copy)]
pub(super) struct Context {
    pub reader: Reader,
    /// Inside this agent's `observed` or `sensed`.
    pub observer: Option<AgentId>,
    /// Inside a formula about the past.
    pub remembering: bool,
}

impl From<Reader> for Context {
    fn from(reader: Reader) -> Self {
        Self { reader, observer: None, remembering: false }
    }
}

impl Reader {
    /// The agent that is reading.
    pub fn agent(self) -> Option<AgentId> {
        match self {
            Reader::Agent(agent) | Reader::Ascription(agent) | Reader::Behaviour(agent) => {
                Some(agent)
            }
            Reader::Constant
            | Reader::Case
            | Reader::Guard
            | Reader::Act
            | Reader::Tick
            | Reader::Near => None,
        }
    }
}

impl<'p> Scope<'p> {
    pub fn of(program: &'p Program, id: ItemId) -> Self {
        Self { id, item: &program.items[id.0 as usize], owner: None, bindings: None }
    }

    pub fn of_each(program: &'p Program) -> impl Iterator<Item = Self> {
        (0..program.items.len() as u32).map(move |id| Self::of(program, ItemId(id)))
    }

    pub fn tree(&self) -> &'p ast::Item {
        &self.item.declaration.item
    }

    /// The expression inside any brackets.
    pub fn kind(&self, mut expr: ast::ExprId) -> &'p ast::ExprKind {
        while let ast::ExprKind::Brackets(inner) = self.tree()[expr].kind {
            expr = inner;
        }
        &self.tree()[expr].kind
    }

    pub fn span(&self, loc: Loc) -> Span {
        self.item.span(loc)
    }

    pub fn span_of(&self, expr: ast::ExprId) -> Span {
        self.span(self.tree()[expr].loc)
    }

    pub fn ty(&self, expr: ast::ExprId) -> Ty {
        self.item.ty(expr)
    }

    pub fn target(&self, name: &ast::Name) -> Option<Target> {
        self.item.targets.get(&name.loc).copied()
    }

    /// The symbol of a name that is declared here.
    pub fn symbol(&self, name: &ast::Name) -> Symbol {
        Symbol { item: self.id, loc: name.loc }
    }

    pub fn bind(&self, name: &'p ast::Name, binding: Binding<'p>) -> Self {
        Self {
            bindings: Some(Rc::new(Link { name, binding, outer: self.bindings.clone() })),
            ..*self
        }
    }

    pub fn owned_by(self, agent: AgentId) -> Self {
        Self { owner: Some(agent), ..self }
    }

    /// From the innermost outwards.
    pub fn bindings(&self) -> impl Iterator<Item = (&'p ast::Name, &Binding<'p>)> {
        std::iter::successors(self.bindings.as_deref(), |link| link.outer.as_deref())
            .map(|link| (link.name, &link.binding))
    }

    pub fn binding(&self, loc: Loc) -> Option<&Binding<'p>> {
        self.bindings().find(|(name, _)| name.loc == loc).map(|(_, binding)| binding)
    }

    /// The constant indices bound here, from the outermost inwards.
    pub fn indices(&self, exprs: &agentc_rules::Exprs) -> Vec<Index> {
        let index = |(_, binding): (_, &Binding<'_>)| match binding {
            Binding::Value(value, Some(domain)) => {
                Some(Index { domain: domain.clone(), value: exprs.as_int(*value)? })
            }
            Binding::Value(_, None)
            | Binding::Argument(..)
            | Binding::Time(_)
            | Binding::Agent(_) => None,
        };
        let mut indices: Vec<Index> = self.bindings().filter_map(index).collect();
        indices.reverse();
        indices
    }
}
