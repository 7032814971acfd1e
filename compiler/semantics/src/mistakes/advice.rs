//! The parts of messages that several mistakes share, or that vary with their facts.

use agentc_base::likely_spelling;
use agentc_syntax::ast::Inquiry;

use super::listed;
use crate::builtins::Description;
use crate::check::Form;
use crate::outline::{Declared, Kind};
use crate::problem::{Edit, Place, Problem};
use crate::types::Type;

pub(super) const SPELLING: &str = "declare it, or check its spelling";
pub(super) const SEES: &str = "`sees` names the world's variables, or defs over them";

/// How many definitions on a cycle are shown.
const MOST_LINKS: usize = 10;

/// What a name must be where it stands.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Sought {
    Declared(Kind),
    Value,
    Function,
    Percept,
    /// What stands before a dot.
    Owner,
}

impl Sought {
    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Declared(kind) => kind.word(),
            Self::Value | Self::Owner => "name",
            Self::Function => "function",
            Self::Percept => "variable",
        }
    }

    pub(super) fn noun(self) -> String {
        match self {
            Self::Declared(kind) => kind.noun(),
            Self::Value => "a value".to_owned(),
            Self::Function => "a def".to_owned(),
            Self::Percept => "a variable or a def".to_owned(),
            Self::Owner => "an enum or an agent".to_owned(),
        }
    }
}

/// Where an unknown name may be found.
pub(crate) enum Lead<'a> {
    /// In this module, whose import would go here.
    Module(&'a str, Place<'a>),
    Spellings(Vec<&'a str>),
}

/// What has the name that an agent's variable or predicate lacks.
pub(crate) enum Namesake {
    Predicate(&'static Description),
    /// A def or a procedure of the agent's own.
    Routine,
    Action,
    Goal,
    Def,
    WorldVariable,
}

impl Namesake {
    pub(super) fn advice(self, owner: &str, name: &str) -> String {
        match self {
            Self::Predicate(predicate) => format!("write `{owner}.{}`", predicate.signature()),
            Self::Routine => "a def takes its arguments in round brackets, \
                              and only the agent calls its procedures"
                .to_owned(),
            Self::Action => format!("to ask about the action, write `{owner}.performs({name})`"),
            Self::Goal => format!("to ask about the goal, write `{owner}.pursues({name})`"),
            Self::Def => format!(
                "the def `{name}` can be called on an agent if its first parameter is `self`"
            ),
            Self::WorldVariable => format!(
                "`{name}` is the world's; what the agent sees of it is `{owner}.observed(..)`"
            ),
        }
    }
}

/// How a member of an agent can be named from outside it.
pub(crate) enum Reach<'a> {
    /// It is a def or a procedure.
    Never,
    NotFromAnAgent,
    WithIndices,
    Through(&'a str),
}

impl<'db> Problem<'db> {
    /// Leads with the use of a `self` def in which the problem shows.
    pub fn with_self(mut self, call: Place<'db>, agent: &str) -> Self {
        self.labels.insert(0, (call, format!("`self` is `{agent}` here")));
        self
    }

    /// Tells how a goal or a message that is not there would be declared.
    pub fn declaring(self, kind: Kind, name: &str, has_arguments: bool) -> Self {
        let list = if has_arguments { "(..)" } else { "" };
        match kind {
            Kind::Plan => self.help(format!("a goal needs a plan: `plan {name}{list} {{ .. }}`")),
            Kind::Message => self
                .help(format!("a message is declared outside the agents: `message {name}{list};`")),
            _ => self,
        }
    }

    /// Lists the events or messages that there are, or an agent's actions or goals.
    pub fn offering(self, kind: Kind, agent: Option<&str>, known: &[&str]) -> Self {
        let whole = if kind == Kind::Event { "the world" } else { "the specification" };
        let owner = agent.map_or(whole.to_owned(), |agent| format!("`{agent}`"));
        self.helps((!known.is_empty()).then(|| format!("{owner} has {}", listed(known, "and"))))
    }

    pub(super) fn replacements(
        self,
        place: Place<'db>,
        texts: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        texts.into_iter().map(Into::into).fold(self, |problem, text: String| {
            problem.fix(format!("Change to `{text}`"), place, Edit::Replace(text))
        })
    }

    pub(super) fn qualified(self, place: Place<'db>, owners: &[&str], name: &str) -> Self {
        self.replacements(place, owners.iter().map(|owner| format!("{owner}.{name}")))
    }

    /// Suggests the candidate that `word` is likely a slip for, if there is one.
    pub(super) fn spelling(self, place: Place<'db>, word: &str, candidates: &[&str]) -> Self {
        let likely = likely_spelling(word, candidates.iter().copied().filter(|&it| it != word));
        self.helps(likely.map(|it| format!("did you mean `{it}`?"))).replacements(place, likely)
    }

    pub(super) fn undeclared(self, place: Place<'db>, name: &str, lead: Lead<'db>) -> Self {
        let problem = self.label(place, "not declared").missing(name);
        let problem = match lead {
            Lead::Module(module, top) => {
                let import = format!("import {module};");
                let problem =
                    problem.help(format!("it is in the standard library: add `{import}`"));
                problem.fix(format!("Add `{import}`"), top, Edit::Replace(import + "\n"))
            }
            Lead::Spellings(candidates) => problem.spelling(place, name, &candidates),
        };
        if problem.help.is_empty() { problem.help(SPELLING) } else { problem }
    }

    pub(super) fn reached(self, place: Place<'db>, owner: &str, name: &str, reach: Reach) -> Self {
        match reach {
            Reach::Never => self.help("only that agent can use it; move it outside the agent"),
            Reach::NotFromAnAgent => {
                self.help("agents share only the world: make it a world variable, with a `sees`")
            }
            Reach::WithIndices => {
                self.help(format!("outside the agent it is `{owner}[..].{name}`"))
            }
            Reach::Through(owner) => self
                .help(format!("outside the agent it is `{owner}.{name}`"))
                .qualified(place, &[owner], name),
        }
    }

    pub(super) fn uses(self, cycle: &[(&str, Place<'db>)]) -> Self {
        let links = cycle.iter().zip(cycle.iter().cycle().skip(1)).take(MOST_LINKS);
        links.fold(self, |problem, (from, to)| problem.label(from.1, format!("uses `{}`", to.0)))
    }
}

/// `a -> b -> a`
pub(super) fn chain(cycle: &[(&str, Place)]) -> String {
    let mut names: Vec<&str> = cycle.iter().take(MOST_LINKS).map(|it| it.0).collect();
    names.extend((cycle.len() > MOST_LINKS).then_some(".."));
    names.push(cycle[0].0);
    names.join(" -> ")
}

pub(super) fn on_kind(is: &Declared, sought: Sought) -> String {
    let name = &is.name;
    match is.kind {
        Kind::Action => format!("`do {name}` performs it, and `performs({name})` asks about it"),
        Kind::Plan => format!("`achieve {name}` pursues it, and `pursues({name})` asks about it"),
        Kind::Event => format!("the world makes it happen; `enabled({name})` is its guard"),
        Kind::Message => {
            format!("`send {name} to ..;` sends it, and `received({name})` asks about it")
        }
        Kind::Type if !is.parameters.is_empty() => {
            format!("make a value of it with `{}`", is.signature())
        }
        Kind::Question => "to share a formula, give it a name with `def`".to_owned(),
        Kind::Procedure => format!("a procedure is called as a statement: `{name}(..);`"),
        Kind::Agent => format!("name a variable or a predicate of it: `{name}.performs(..)`"),
        Kind::Type => format!("a type stands after `:` or `in`, as in `x in {name}`"),
        Kind::Def => "a def stands for a value, and is used in an expression".to_owned(),
        Kind::Variable | Kind::Const if !is.parameters.is_empty() => {
            format!("its indices go in square brackets: `{name}[..]`")
        }
        Kind::Const | Kind::Param | Kind::Variable | Kind::Behaviour | Kind::Log => {
            format!("name {} here", sought.noun())
        }
    }
}

pub(super) fn on_types(found: Type, expected: Type) -> &'static str {
    match (found.plain(), expected.plain()) {
        (Type::None, _) => "only an optional can be `none`: put `?` after its type, as in `Id?`",
        (Type::Record(_), Type::Record(_)) => {
            "each record is a type of its own, whatever its fields"
        }
        (Type::Record(_), _) => {
            "name one of its fields, as in `cell.x`; \
             whole records are only compared with `==` and `!=`"
        }
        (_, Type::Record(_)) => "make a record from its fields in order, as in `Cell(0, 1)`",
        (Type::Real, Type::Int) => {
            "a real never becomes an integer silently: use `round`, `floor` or `ceil`, \
                 or `div` in place of `/`"
        }
        (Type::Time, _) => {
            "a time can only be compared, follow `@`, or bound a quantifier over time"
        }
        (_, Type::Time) => "a time is a time variable or `now`, plus or minus a constant",
        (Type::Enum(_), Type::Enum(_)) => {
            "each enum is a type of its own, even where values share a name; \
                 declare one `type` and use it for both"
        }
        (Type::Enum(_) | Type::Int | Type::Real, Type::Bool) => {
            "to make a condition of it, compare it with `==`"
        }
        (Type::Bool, Type::Int | Type::Real) => "to count it, write `if .. { 1 } else { 0 }`",
        (Type::Enum(_), _) => "an enum's values are not numbers, and have no order",
        (_, Type::Enum(_)) => "write one of the enum's values by name",
        _ => "change the expression, or the declaration that gives the type",
    }
}

/// So many of the parameters that a declaration of this kind has.
pub(super) fn count(number: usize, of: Kind) -> String {
    let [one, many] = match of {
        Kind::Variable | Kind::Agent | Kind::Const => ["index", "indices"],
        Kind::Type => ["field", "fields"],
        _ => ["argument", "arguments"],
    };
    match number {
        0 => format!("no {many}"),
        1 => format!("1 {one}"),
        _ => format!("{number} {many}"),
    }
}

pub(super) fn arity(builtin: &Description) -> String {
    match builtin.arity().into_inner() {
        (least, usize::MAX) => format!("at least {}", count(least, Kind::Def)),
        (least, most) if least == most => count(most, Kind::Def),
        (least, most) => format!("{least} or {}", count(most, Kind::Def)),
    }
}

pub(super) fn noun(inquiry: Inquiry) -> &'static str {
    match inquiry {
        Inquiry::Intention => "an intention",
        Inquiry::Judgement => "a judgement",
        Inquiry::Experiment => "an experiment",
    }
}

/// What a field takes, where that is not told by a type.
pub(super) fn form(form: Form) -> String {
    match form {
        Form::Word(words) => listed(words, "or"),
        Form::Path => "a file's name in quotes".to_owned(),
        Form::Counterfactual => "`const == value`, or a file's name in quotes".to_owned(),
        Form::Variation => "`const in 1..5` or `const in {a, b}`".to_owned(),
        _ => "the name of a param with finitely many values".to_owned(),
    }
}
