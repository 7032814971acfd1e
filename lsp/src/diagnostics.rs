//! What is published for each file, and the quick fixes that go with it.

use std::collections::BTreeMap;
use std::path::Path;

use agentc_base::{Diagnostic, Fix, Outside, Span};
use lsp_types::{
    CodeAction, CodeActionKind, DiagnosticRelatedInformation, DiagnosticSeverity, Location,
    NumberOrString, Position, PublishDiagnosticsParams, Range, TextEdit, Uri, WorkspaceEdit,
};

use crate::client::Client;
use crate::paths::file_path;
use crate::places::Places;
use crate::project::Project;

/// An editor slows down with more than these in one specification.
pub(crate) const MOST_DIAGNOSTICS: usize = 500;

#[derive(Clone, PartialEq)]
pub(crate) struct Finding {
    pub uri: Uri,
    pub diagnostic: lsp_types::Diagnostic,
    pub actions: Vec<CodeAction>,
}

/// The findings that the editor has, with the version of each open document.
#[derive(Default)]
pub(crate) struct Published(BTreeMap<Uri, (Option<i32>, Vec<Finding>)>);

impl Published {
    /// Sends what has changed.
    pub fn replace(&mut self, findings: Vec<Finding>, project: &Project, client: &Client) {
        let open = project.documents.0.values();
        let mut files: BTreeMap<_, _> =
            open.map(|it| (it.uri.clone(), (Some(it.version), Vec::new()))).collect();
        let relates = client.can("textDocument/publishDiagnostics/relatedInformation");
        for mut finding in findings {
            if !relates {
                relate_in_words(&mut finding.diagnostic);
            }
            let (_, known) = files.entry(finding.uri.clone()).or_default();
            if !known.iter().any(|it: &Finding| it.diagnostic == finding.diagnostic) {
                known.push(finding);
            }
        }
        let publish = |uri: &Uri, version, findings: &[Finding]| {
            let diagnostics = findings.iter().map(|it| it.diagnostic.clone()).collect();
            let parameters = PublishDiagnosticsParams::new(uri.clone(), diagnostics, version);
            client.notify("textDocument/publishDiagnostics", parameters);
        };
        self.0
            .keys()
            .filter(|uri| !files.contains_key(uri))
            .for_each(|uri| publish(uri, None, &[]));
        for (uri, state) in files.iter().filter(|&(uri, state)| self.0.get(uri) != Some(state)) {
            publish(uri, state.0, &state.1);
        }
        self.0 = files;
    }

    pub fn actions(&self, uri: &Uri, range: Range) -> Vec<CodeAction> {
        let findings = self.0.get(uri).into_iter().flat_map(|(_, findings)| findings);
        let touching = findings.filter(|finding| {
            finding.diagnostic.range.start <= range.end
                && range.start <= finding.diagnostic.range.end
        });
        let mut actions: Vec<CodeAction> = Vec::new();
        for finding in touching {
            for action in &finding.actions {
                if !actions.iter().any(|it| it.title == action.title && it.edit == action.edit) {
                    let diagnostics = Some(vec![finding.diagnostic.clone()]);
                    actions.push(CodeAction { diagnostics, ..action.clone() });
                }
            }
        }
        actions
    }
}

/// Moves the related places into the message.
fn relate_in_words(diagnostic: &mut lsp_types::Diagnostic) {
    for related in diagnostic.related_information.take().into_iter().flatten() {
        let (uri, line) = (related.location.uri.as_str(), related.location.range.start.line + 1);
        let file = file_path(uri).map_or_else(|| uri.to_owned(), |it| it.display().to_string());
        diagnostic.message += &format!("\n{file}:{line}: {}", related.message);
    }
}

/// A diagnostic stands at its first label outside the library, or else at the top of the root file.
pub(crate) fn finding(
    diagnostic: &Diagnostic,
    root: &Path,
    project: &Project,
    places: &Places,
) -> Option<Finding> {
    let main = diagnostic.labels.iter().position(|label| places.is_own(label.span.file));
    let location = match main {
        Some(main) => places.location(diagnostic.labels[main].span)?,
        None => Location::new(project.uri_of(root)?, Range::default()),
    };
    let others = diagnostic.labels.iter().enumerate().filter(|&(index, _)| Some(index) != main);
    let others = others.filter_map(|(_, label)| related(label.span, &label.text, places));
    let outside =
        diagnostic.outside.as_ref().and_then(|it| outside(it, &diagnostic.message, project));
    let related: Vec<_> = outside.into_iter().chain(others).collect();

    let mut message = diagnostic.message.clone();
    diagnostic.help.iter().for_each(|help| message += &format!("\nhelp: {help}"));
    let severity =
        if diagnostic.is_error() { DiagnosticSeverity::ERROR } else { DiagnosticSeverity::WARNING };
    let is_only_fix = diagnostic.fixes.len() == 1;
    let fixes = diagnostic.fixes.iter().filter_map(|fix| quick_fix(fix, places));
    Some(Finding {
        diagnostic: lsp_types::Diagnostic {
            related_information: (!related.is_empty()).then_some(related),
            ..plain(location.range, severity, diagnostic.code.as_str(), message)
        },
        uri: location.uri,
        actions: fixes.map(|fix| CodeAction { is_preferred: Some(is_only_fix), ..fix }).collect(),
    })
}

pub(crate) fn plain(
    range: Range,
    severity: DiagnosticSeverity,
    code: &str,
    message: String,
) -> lsp_types::Diagnostic {
    let code = NumberOrString::String(code.to_owned());
    let source = "agentc".to_owned();
    lsp_types::Diagnostic::new(range, Some(severity), Some(code), Some(source), message, None, None)
}

fn related(span: Span, text: &str, places: &Places) -> Option<DiagnosticRelatedInformation> {
    let message = if text.is_empty() { "here" } else { text }.to_owned();
    Some(DiagnosticRelatedInformation { location: places.location(span)?, message })
}

fn outside(
    place: &Outside,
    message: &str,
    project: &Project,
) -> Option<DiagnosticRelatedInformation> {
    let row = Position::new(place.line.saturating_sub(1) as u32, 0);
    let location = Location::new(project.uri_of(Path::new(&place.path))?, Range::new(row, row));
    Some(DiagnosticRelatedInformation { location, message: message.to_owned() })
}

pub(crate) fn quick_fix(fix: &Fix, places: &Places) -> Option<CodeAction> {
    let Location { uri, range } =
        places.location(fix.span).filter(|_| places.is_own(fix.span.file))?;
    let edit = TextEdit::new(range, fix.replacement.clone());
    Some(CodeAction {
        title: fix.title.clone(),
        kind: Some(CodeActionKind::QUICKFIX),
        edit: Some(WorkspaceEdit::new([(uri, vec![edit])].into())),
        ..CodeAction::default()
    })
}
