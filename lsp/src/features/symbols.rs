//! The outline of a file, and the search by name across files.

use agentc_base::{FileId, Span};
use agentc_semantics::{Analysis, Heading, Kind, Sort};
use lsp_types::SymbolKind;
use serde_json::{Value, json};

use super::Subject;
use crate::client::Client;
use crate::places::Places;
use crate::project::{Project, View};

const MOST_MATCHES: usize = 500;

/// A tree, if the editor can show one.
pub(crate) fn outline(subject: &Subject) -> Vec<Value> {
    let Subject { project, client, analysis, file, .. } = *subject;
    let kinds = Kinds::of(client, "textDocument/documentSymbol");
    if !client.can("textDocument/documentSymbol/hierarchicalDocumentSymbolSupport") {
        return matching(project, analysis, file, kinds, |_| true);
    }
    analysis.headings(file).iter().map(|it| nested(it, subject, kinds)).collect()
}

fn nested(heading: &Heading, subject: &Subject, kinds: Kinds) -> Value {
    json!({
        "name": heading.name,
        "kind": kinds.kind(heading.sort),
        "range": subject.lines.range(heading.range),
        "selectionRange": subject.lines.range(heading.name_range),
        "children": Vec::from_iter(heading.children.iter().map(|it| nested(it, subject, kinds))),
    })
}

/// The names that hold the query's letters in order, whatever their case.
pub(crate) fn search(project: &Project, client: &Client, query: &str) -> Vec<Value> {
    let query = query.to_lowercase();
    let matches = |heading: &Heading| {
        let mut letters = heading.name.chars().flat_map(char::to_lowercase);
        heading.sort != Sort::World && query.chars().all(|wanted| letters.any(|it| it == wanted))
    };
    let kinds = Kinds::of(client, "workspace/symbol");
    let found = |view: View| matching(project, view.analysis, view.file, kinds, matches);
    project.all().flat_map(found).take(MOST_MATCHES).collect()
}

fn matching(
    project: &Project,
    analysis: Analysis,
    file: FileId,
    kinds: Kinds,
    matches: impl Fn(&Heading) -> bool,
) -> Vec<Value> {
    let sources = analysis.sources();
    let places = Places::new(project, &sources);
    let mut found = Vec::new();
    for parent in analysis.headings(file) {
        let children = parent.children.iter().map(|child| (child, Some(&parent.name)));
        for (heading, container) in [(&parent, None)].into_iter().chain(children) {
            let span = Span { file, range: heading.name_range };
            let Some(location) = matches(heading).then(|| places.location(span)).flatten() else {
                continue;
            };
            let (name, kind) = (&heading.name, kinds.kind(heading.sort));
            let mut symbol = json!({"name": name, "kind": kind, "location": location});
            container.into_iter().for_each(|name| symbol["containerName"] = json!(name));
            found.push(symbol);
        }
    }
    found
}

/// The kinds of symbol that an editor takes. One that lists any must bear with all.
#[derive(Clone, Copy)]
enum Kinds {
    All,
    /// Those of the protocol's first version.
    First,
}

impl Kinds {
    fn of(client: &Client, feature: &str) -> Self {
        if client.has(&format!("{feature}/symbolKind/valueSet")) { Self::All } else { Self::First }
    }

    fn kind(self, sort: Sort) -> SymbolKind {
        match (self, kind(sort)) {
            (Self::First, SymbolKind::ENUM_MEMBER) => SymbolKind::CONSTANT,
            (Self::First, SymbolKind::EVENT) => SymbolKind::METHOD,
            (Self::First, SymbolKind::KEY) => SymbolKind::FIELD,
            (_, kind) => kind,
        }
    }
}

fn kind(sort: Sort) -> SymbolKind {
    match sort {
        Sort::Declared(Kind::Const | Kind::Param) => SymbolKind::CONSTANT,
        Sort::Declared(Kind::Type) => SymbolKind::ENUM,
        Sort::Declared(Kind::Variable) | Sort::Bound => SymbolKind::VARIABLE,
        Sort::Declared(Kind::Def | Kind::Procedure) => SymbolKind::FUNCTION,
        Sort::Declared(Kind::Agent) => SymbolKind::CLASS,
        Sort::Declared(Kind::Event | Kind::Message) => SymbolKind::EVENT,
        Sort::Declared(Kind::Action | Kind::Plan | Kind::Behaviour) => SymbolKind::METHOD,
        Sort::Declared(Kind::Question) => SymbolKind::BOOLEAN,
        Sort::Declared(Kind::Log) => SymbolKind::FILE,
        Sort::Value => SymbolKind::ENUM_MEMBER,
        Sort::World | Sort::Module => SymbolKind::NAMESPACE,
        Sort::Keyword | Sort::Field => SymbolKind::KEY,
    }
}
