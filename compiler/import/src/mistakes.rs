//! What stands in the way of a translation, as facts, and the words for each.

use agentc_base::{Diagnostic, Span, diagnostics, listed};

pub type Fallible<T> = Result<T, Box<Diagnostic>>;

diagnostics! {
    pub enum Mistake<'a>: fn at(span: Span) -> Diagnostic;

    // PRISM would refuse these too.
    NoWord => MalformedPrism("this is not a word of the PRISM language").label("");
    /// Nothing is found at the end of a file. The parser names the tokens that it expects.
    Unexpected { found: &'a str, expected: Vec<String> } => MalformedPrism("{} cannot stand here",
            if found.is_empty() { "the end".to_owned() } else { format!("`{found}`") })
        .label("{}", expectation(&expected));
    NoDeclaration { word: &'a str } => MalformedPrism("`{word}` begins no declaration").label("");
    Twice { name: &'a str, first: Span } =>
        MalformedPrism("`{name}` is declared twice").label("").label(first, "first here");
    Undeclared { name: &'a str } => MalformedPrism("`{name}` is not declared").label("");
    Circular => MalformedPrism("this is defined in terms of itself").label("");
    SecondInit => MalformedPrism("a second `init`").label("");
    OwnInit => MalformedPrism("a variable has its own `init` beside the model's").label("");
    NoModules => MalformedPrism("the model has no module").label("");
    NoBase { name: &'a str } => MalformedPrism("no module `{name}` is written out").label("");
    NotRenamed { name: &'a str } =>
        MalformedPrism("this module does not rename `{name}`").label("");
    NoVariable { name: &'a str } => MalformedPrism("`{name}` is not a variable").label("");
    NotWritable { name: &'a str } => MalformedPrism(
        "`{name}` belongs to another module, or is written twice in one step").label("");
    NotConstant => MalformedPrism("this is not constant").label("");
    NoTruthValue => MalformedPrism("this is a number, where a truth value is needed").label("");
    NoNumber => MalformedPrism("this is a truth value, where a number is needed").label("");
    NoInt => MalformedPrism("this is a `double`, where an `int` is needed").label("");
    OrderedTruths => MalformedPrism("truth values have no order").label("");
    NoFunction { name: &'a str, arity: usize } =>
        MalformedPrism("there is no function `{name}` of {arity} arguments").label("");
    NoExtreme => MalformedPrism("in an `mdp`, a number needs `min` or `max`").label("");
    NoRewards => MalformedPrism("the model has no such rewards").label("");

    Untranslatable { construct: Construct<'a> } =>
        UntranslatablePrism("{construct} has no translation").label("");
    Unset { name: &'a str } => UntranslatablePrism("the constant `{name}` has no value")
        .label("").help("give it one with `--set {name}=VALUE`");
    NoConstant { name: &'a str } => WrongSet("there is no constant `{name}` to set");
    LeftOut { name: &'a str, cause: &'a Diagnostic } =>
        PropertyLeftOut("the property `{name}` is left out")
        .label(cause.labels.first().map_or(span, |it| it.span), "{}", cause.message);
    OneExtreme { name: &'a str, is_max: bool } =>
        PropertyLeftOut("`{name}` gives only the {} value over the initial states",
            if is_max { "greatest" } else { "least" })
        .label("")
        .help("say which you mean with `filter(min, .., \"init\")` or `filter(max, .., \"init\")`");
}

/// What PRISM has, and a specification has not.
pub enum Construct<'a> {
    ModelType(&'a str),
    Block(&'a str),
    Nesting(u32),
    Unbounded,
    LargeRenaming,
    Label(&'a str),
    Chain(&'a str),
    VariableLog,
    Property,
    Operator(&'a str),
    RewardPath,
    ProbabilityPath,
    Filter(&'a str),
    FilterStates,
    SeveralStarts,
    NoStep,
    LateWeakUntil,
}

impl std::fmt::Display for Construct<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::ModelType(word) => write!(f, "a model of the type `{word}`"),
            Self::Block(word) => write!(f, "`{word}`"),
            Self::Nesting(most) => write!(f, "nesting deeper than {most}"),
            Self::Unbounded => write!(f, "a variable without a range"),
            Self::LargeRenaming => write!(f, "a formula that renaming makes this large"),
            Self::Label(name) => write!(f, "the label \"{name}\""),
            Self::Chain(operator) => write!(
                f,
                "a chain of `{operator}` without brackets, which versions of PRISM read differently,"
            ),
            Self::VariableLog => write!(f, "`log` of a variable"),
            Self::Property => write!(f, "a property of this form"),
            Self::Operator(operator) => write!(f, "the operator `{operator}`"),
            Self::RewardPath => write!(f, "a reward on this path"),
            Self::ProbabilityPath => write!(f, "a probability of this path"),
            Self::Filter(how) => write!(f, "the filter `{how}`"),
            Self::FilterStates => write!(f, "a filter over other states than \"init\""),
            Self::SeveralStarts => write!(f, "this combination over several initial states"),
            Self::NoStep => write!(f, "a bound that leaves no step"),
            Self::LateWeakUntil => write!(f, "`W` with a lower bound"),
        }
    }
}

impl Mistake<'_> {
    pub fn fail<T>(self, span: Span) -> Fallible<T> {
        Err(self.at(span).into())
    }
}

impl Construct<'_> {
    pub fn refuse<T>(self, span: Span) -> Fallible<T> {
        Mistake::Untranslatable { construct: self }.fail(span)
    }
}

/// Nothing, unless the tokens are few.
fn expectation(tokens: &[String]) -> String {
    let names = tokens.iter().map(|it| it.replace('"', "`").replace("Identifier", "a name"));
    match tokens.len() {
        1..=4 => format!("expected {}", listed(names, "or", 4)),
        _ => String::new(),
    }
}
