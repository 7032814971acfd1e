//! PRISM's declarations, as they are written.

use std::rc::Rc;

use agentc_base::Span;

use crate::mistakes::{Construct, Fallible};

const MOST_DEPTH: u32 = 200;

#[derive(Clone)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

/// Cloning it is cheap.
#[derive(Clone)]
pub struct Expr {
    pub kind: Rc<Kind>,
    pub span: Span,
    depth: u32,
}

pub enum Kind {
    Number(String),
    Truth(bool),
    Name(String),
    /// Without its quotes.
    Label(String),
    Not(Expr),
    Negate(Expr),
    /// Operators of one level, as PRISM spells them.
    Chain(Expr, Vec<(&'static str, Expr)>),
    /// The arms from the last to the first, and what is left.
    If(Vec<(Expr, Expr)>, Expr),
    Call(String, Vec<Expr>),
}

impl Kind {
    pub fn operands(&self) -> Vec<&Expr> {
        match self {
            Kind::Number(_) | Kind::Truth(_) | Kind::Name(_) | Kind::Label(_) => Vec::new(),
            Kind::Not(a) | Kind::Negate(a) => vec![a],
            Kind::Chain(first, rest) => {
                [first].into_iter().chain(rest.iter().map(|(_, it)| it)).collect()
            }
            Kind::If(arms, otherwise) => {
                arms.iter().flat_map(|(a, b)| [a, b]).chain([otherwise]).collect()
            }
            Kind::Call(_, all) => all.iter().collect(),
        }
    }
}

impl Expr {
    pub fn new(kind: Kind, span: Span) -> Fallible<Self> {
        let depth = 1 + kind.operands().iter().map(|it| it.depth).max().unwrap_or(0);
        if depth > MOST_DEPTH {
            return Construct::Nesting(MOST_DEPTH).refuse(span);
        }
        Ok(Self { kind: kind.into(), span, depth })
    }

    pub fn chain(first: Self, rest: Vec<(&'static str, Self)>) -> Fallible<Self> {
        let Some((_, last)) = rest.last() else { return Ok(first) };
        let span = Span { range: first.span.range.to(last.span.range), ..first.span };
        Self::new(Kind::Chain(first, rest), span)
    }

    /// Visits the names and labels in it.
    pub fn for_each_name<'e>(&'e self, visit: &mut dyn FnMut(&'e Self)) {
        if matches!(*self.kind, Kind::Name(_) | Kind::Label(_)) {
            visit(self);
        }
        self.kind.operands().into_iter().for_each(|it| it.for_each_name(visit));
    }

    /// A label's has its quotes, so that it differs from any other.
    pub fn key(&self) -> Option<String> {
        match &*self.kind {
            Kind::Name(name) => Some(name.clone()),
            Kind::Label(name) => Some(format!("\"{name}\"")),
            _ => None,
        }
    }

    /// Whether it is a whole number that is written out, with or without a minus.
    pub fn is_whole_numeral(&self) -> bool {
        let (sign, size) = if let Kind::Negate(it) = &*self.kind { ("-", it) } else { ("", self) };
        matches!(&*size.kind, Kind::Number(text) if format!("{sign}{text}").parse::<i64>().is_ok())
    }

    /// The same with each name replaced.
    pub fn map(&self, replace: &mut dyn FnMut(&str, &Self) -> Fallible<Self>) -> Fallible<Self> {
        let mut map = |it: &Self| it.map(replace);
        let kind = match &*self.kind {
            Kind::Name(name) => return replace(name, self),
            Kind::Number(_) | Kind::Truth(_) | Kind::Label(_) => return Ok(self.clone()),
            Kind::Not(a) => Kind::Not(map(a)?),
            Kind::Negate(a) => Kind::Negate(map(a)?),
            Kind::Chain(first, rest) => Kind::Chain(
                map(first)?,
                rest.iter().map(|(op, it)| Ok((*op, map(it)?))).collect::<Fallible<_>>()?,
            ),
            Kind::If(arms, last) => Kind::If(
                arms.iter().map(|(a, b)| Ok((map(a)?, map(b)?))).collect::<Fallible<_>>()?,
                map(last)?,
            ),
            Kind::Call(name, all) => {
                Kind::Call(name.clone(), all.iter().map(map).collect::<Fallible<_>>()?)
            }
        };
        Self::new(kind, self.span)
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Bool,
    Int,
    Double,
}

impl Type {
    /// That of all the values which can be compared with its own.
    pub fn widest(self) -> Self {
        if self == Type::Bool { self } else { Type::Double }
    }
}

pub enum Item {
    ModelType(Name),
    Const(Name, Type, Option<Expr>),
    /// Also a label, whose name has its quotes.
    Formula(Name, Expr),
    Global(Variable),
    Module(Module),
    Renamed(Name, Name, Vec<(Name, Name)>),
    Init(Expr),
    Rewards(Option<String>, Vec<Reward>),
}

#[derive(Clone)]
pub struct Variable {
    pub name: Name,
    /// `None` for a truth value.
    pub range: Option<Ends>,
    pub initial: Option<Expr>,
}

impl Variable {
    pub fn ty(&self) -> Type {
        if self.range.is_some() { Type::Int } else { Type::Bool }
    }
}

#[derive(Clone)]
pub struct Module {
    pub name: Name,
    pub variables: Vec<Variable>,
    pub commands: Vec<Command>,
}

#[derive(Clone)]
pub struct Command {
    pub action: Option<String>,
    pub guard: Expr,
    pub branches: Vec<Branch>,
    pub span: Span,
}

/// Its weight, and its assignments.
pub type Branch = (Option<Expr>, Vec<(Name, Expr)>);

pub struct Reward {
    /// For a transition's, its action if it has one.
    pub action: Option<Option<String>>,
    pub guard: Expr,
    pub value: Expr,
}

pub struct Property {
    pub name: String,
    /// The operator of a `filter`, and its states.
    pub filter: Option<(String, Option<Expr>)>,
    /// `P`, `R` or `T`, with any `min` or `max`.
    pub operator: String,
    pub rewards: Option<Expr>,
    pub comparison: Option<(&'static str, Expr)>,
    pub path: Path,
    pub span: Span,
}

pub enum Path {
    Next(Expr),
    /// `F`, `G`, `U` or `W`, with the steps at which it counts.
    Timed(char, Option<Expr>, Steps, Expr),
    Cumulative(Expr),
}

#[derive(Default)]
pub struct Steps {
    pub first: Option<Expr>,
    pub last: Option<Expr>,
    /// Whether `last` itself is left out.
    pub is_strict: bool,
}

/// The least and the greatest value of a variable.
pub type Ends = [Expr; 2];
