//! The outline of a file, and the search by name across files.

use agentc_semantics::{Heading, Kind, Sort};
use agentc_syntax::Span;
use lsp_types::SymbolKind;
use serde_json::{Value, json};

use super::Subject;
use crate::lines::Lines;
use crate::places::Places;
use crate::project::{Project, View};

const MOST_MATCHES: usize = 500;

pub(crate) fn nested(subject: &Subject) -> Vec<Value> {
    fn symbol(heading: &Heading, lines: &Lines) -> Value {
        json!({
            "name": heading.name,
            "kind": kind(heading.sort),
            "range": lines.range(heading.range),
            "selectionRange": lines.range(heading.name_range),
            "children": Vec::from_iter(heading.children.iter().map(|child| symbol(child, lines))),
        })
    }
    subject.analysis.headings(subject.file).iter().map(|it| symbol(it, &subject.lines)).collect()
}

/// For an editor that cannot show a tree.
pub(crate) fn flat(subject: &Subject) -> Vec<Value> {
    let view = View { root: subject.root, analysis: subject.analysis, file: subject.file };
    matching(subject.project, view, |_| true)
}

/// The names that hold the query's letters in order, whatever their case.
pub(crate) fn search(project: &Project, query: &str) -> Vec<Value> {
    let query = query.to_lowercase();
    let matches = |heading: &Heading| {
        let mut letters = heading.name.chars().flat_map(char::to_lowercase);
        heading.sort != Sort::World && query.chars().all(|wanted| letters.any(|it| it == wanted))
    };
    project.all().flat_map(|view| matching(project, view, matches)).take(MOST_MATCHES).collect()
}

fn matching(project: &Project, view: View, matches: impl Fn(&Heading) -> bool) -> Vec<Value> {
    let sources = view.analysis.sources();
    let places = Places::new(project, &sources);
    let mut found = Vec::new();
    for parent in view.analysis.headings(view.file) {
        let children = parent.children.iter().map(|child| (child, Some(&parent.name)));
        for (heading, container) in [(&parent, None)].into_iter().chain(children) {
            let span = Span { file: view.file, range: heading.name_range };
            let Some(location) = matches(heading).then(|| places.location(span)).flatten() else {
                continue;
            };
            let (name, kind) = (&heading.name, kind(heading.sort));
            let mut symbol = json!({"name": name, "kind": kind, "location": location});
            container.into_iter().for_each(|name| symbol["containerName"] = json!(name));
            found.push(symbol);
        }
    }
    found
}

fn kind(sort: Sort) -> SymbolKind {
    match sort {
        Sort::Declared(Kind::Const | Kind::Param) => SymbolKind::CONSTANT,
        Sort::Declared(Kind::Type) => SymbolKind::ENUM,
        Sort::Declared(Kind::Variable) | Sort::Bound => SymbolKind::VARIABLE,
        Sort::Declared(Kind::Def | Kind::Procedure) => SymbolKind::FUNCTION,
        Sort::Declared(Kind::Agent) => SymbolKind::CLASS,
        Sort::Declared(Kind::Event) => SymbolKind::EVENT,
        Sort::Declared(Kind::Action | Kind::Plan | Kind::Behaviour) => SymbolKind::METHOD,
        Sort::Declared(Kind::Question) => SymbolKind::BOOLEAN,
        Sort::Declared(Kind::Log) => SymbolKind::FILE,
        Sort::Value => SymbolKind::ENUM_MEMBER,
        Sort::World | Sort::Module => SymbolKind::NAMESPACE,
        Sort::Keyword | Sort::Field => SymbolKind::KEY,
    }
}
