//! Quick fixes: as code actions for an editor that takes those, and otherwise as commands.

use lsp_types::{CodeAction, Command, MessageType, Range, Uri, WorkspaceEdit};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::client::{Refusal, Reply};
use crate::server::Server;

pub(crate) const APPLY_FIX: &str = "agentc.applyFix";

/// The argument of that command: where the fix was offered, and what it does.
#[derive(Serialize, Deserialize)]
pub(crate) struct Offer {
    uri: Uri,
    range: Range,
    edit: WorkspaceEdit,
}

impl Server {
    pub fn fixes(&self, uri: &Uri, range: Range) -> Value {
        let actions = self.published.actions(uri, range).into_iter();
        if self.client.takes_code_actions() {
            let can_prefer = self.client.can("textDocument/codeAction/isPreferredSupport");
            let fit = |it: CodeAction| {
                json!(CodeAction { is_preferred: it.is_preferred.filter(|_| can_prefer), ..it })
            };
            return actions.map(fit).collect();
        }
        let command = |CodeAction { title, edit, command, .. }| match edit {
            Some(edit) => {
                let offer = json!(Offer { uri: uri.clone(), range, edit });
                Some(Command::new(title, APPLY_FIX.to_owned(), Some(vec![offer])))
            }
            None => Some(Command { title, ..command? }),
        };
        json!(Vec::from_iter(actions.filter_map(command)))
    }

    pub fn apply_fix(&mut self, Offer { uri, range, edit }: Offer) -> Reply<Value> {
        self.publish();
        let mut offered = self.published.actions(&uri, range).into_iter();
        let fix = offered.find(|it| it.edit.as_ref() == Some(&edit));
        let title = fix.ok_or_else(|| Refusal::because("the text has changed since"))?.title;
        if self.client.can("workspace/applyEdit") {
            self.client.request("workspace/applyEdit", json!({"label": title, "edit": edit}));
        } else {
            let message = format!("This editor takes no edits, so do it by hand: {title}");
            self.client.show(MessageType::WARNING, &message);
        }
        Ok(json!({"edit": edit}))
    }
}
