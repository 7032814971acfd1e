//! The specifications whose traces or rules the editor shows in views of its own.
//!
//! Only the server knows which files those were computed from. So it keeps these specifications
//! up to date even while they are closed, and says when the editor should ask again.

use std::collections::BTreeMap;

use lsp_types::{TextDocumentIdentifier, Uri};
use serde::Deserialize;
use serde_json::json;

use crate::client::Client;
use crate::verdicts::Revision;

/// The parameters of `agentc/follow`.
#[derive(Deserialize)]
pub(crate) struct Follow {
    documents: Vec<TextDocumentIdentifier>,
}

/// Each file with its last revision, once it has been looked at.
#[derive(Default)]
pub(crate) struct Followed(BTreeMap<Uri, Option<Revision>>);

impl Followed {
    pub fn replace(&mut self, Follow { documents }: Follow) {
        let last =
            |it: TextDocumentIdentifier| (it.uri.clone(), self.0.get(&it.uri).copied().flatten());
        self.0 = documents.into_iter().map(last).collect();
    }

    pub fn uris(&self) -> impl Iterator<Item = &Uri> {
        self.0.keys()
    }

    /// Takes the present revisions, in the order of [`uris`](Self::uris).
    pub fn announce(&mut self, revisions: impl Iterator<Item = Revision>, client: &Client) {
        for ((uri, last), now) in self.0.iter_mut().zip(revisions) {
            if let Some(before) = last.replace(now).filter(|&before| before != now) {
                let what = if before.sources == now.sources { "verdicts" } else { "sources" };
                client.notify("agentc/changed", json!({"uri": uri, "what": what}));
            }
        }
    }
}
