//! Mistakes in imports, and in a specification as a whole.

use agentc_base::{Diagnostic, Span, diagnostics};

use crate::problem::{Place, Problem};

diagnostics! {
    pub(crate) enum BadImport<'a>: fn at(place: Place<'_>) -> Problem<'_>;
    Cycle { paths: Vec<&'a str> } =>
        ImportCycle("these files import each other: {}", paths.join(" -> "))
        .label("this import closes the cycle")
        .help("remove it: the files of a specification share all their names");
    Unreadable { path: &'a str, reason: &'a str } =>
        UnreadableSource("cannot read `{path}`: {reason}")
        .label("imported here").help("a path is relative to the file that imports it");
    UnknownModule { name: &'a str, modules: Vec<&'a str> } => Undeclared("unknown module `{name}`")
        .label("not in the standard library").spelling(place, name, &modules)
        .help("the modules are {}", modules.join(", "))
        .help("to import a file, put its path in quotes");
}

diagnostics! {
    pub(crate) enum Unusable<'a>: fn diagnostic() -> Diagnostic;
    Unreadable { path: &'a str, reason: String } =>
        UnreadableSource("cannot read `{path}`: {reason}").outside(path, 1, 1);
    Empty { start: Span } => EmptySpecification("the specification is empty")
        .label(start, "no declarations")
        .help("declare a `world` or an `agent`; `agentc new` makes a starter project");
    Unclear { declaration: Span } => Undeclared("a name here has no clear meaning")
        .label(declaration, "in this declaration")
        .help("write each enum value with its type, as in `Place.left`");
}
