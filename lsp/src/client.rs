//! The editor: what it can do, and sending to it.

use std::io::{self, BufWriter, Write};

use lsp_server::{ErrorCode, Message, Notification, Request, RequestId, Response};
use lsp_types::{MarkupKind, MessageType};
use serde::Serialize;
use serde_json::{Value, json};

use crate::lines::Encoding;
use crate::spellings::Spellings;
use crate::transport::Malformed;

#[derive(Default)]
pub(crate) struct Client {
    /// The parameters of `initialize`.
    pub introduction: Value,
    pub spellings: Spellings,
    requests_sent: i32,
}

/// Why a request has no result.
pub(crate) struct Refusal(pub ErrorCode, pub String);

pub(crate) type Reply<T> = Result<T, Refusal>;

impl Refusal {
    pub fn because(reason: impl Into<String>) -> Self {
        Self(ErrorCode::RequestFailed, reason.into())
    }
}

impl Client {
    /// Whether it has the capability at a path such as `window/workDoneProgress`.
    pub fn can(&self, path: &str) -> bool {
        self.capability(path) == Some(&Value::Bool(true))
    }

    fn capability(&self, path: &str) -> Option<&Value> {
        self.introduction["capabilities"].pointer(&format!("/{path}"))
    }

    fn lists(&self, path: &str, entry: &str) -> bool {
        self.capability(path)
            .and_then(Value::as_array)
            .is_some_and(|all| all.contains(&json!(entry)))
    }

    pub fn encoding(&self) -> Encoding {
        if self.lists("general/positionEncodings", "utf-8") {
            Encoding::Utf8
        } else {
            Encoding::Utf16
        }
    }

    pub fn takes_code_actions(&self) -> bool {
        self.has("textDocument/codeAction/codeActionLiteralSupport")
    }

    /// Whether it has a capability that is a list or a structure.
    pub fn has(&self, path: &str) -> bool {
        self.capability(path).is_some_and(|it| it.is_array() || it.is_object())
    }

    /// The markup to use, by the list of formats at a path.
    pub fn markup(&self, path: &str) -> MarkupKind {
        if self.lists(path, "markdown") { MarkupKind::Markdown } else { MarkupKind::PlainText }
    }

    pub fn has_trace_panel(&self) -> bool {
        self.introduction["initializationOptions"]["tracePanel"] == true
    }

    pub fn notify(&self, method: &str, parameters: impl Serialize) {
        send(Notification { method: method.to_owned(), params: self.spelt(parameters) }.into());
    }

    pub fn request(&mut self, method: &str, parameters: impl Serialize) -> RequestId {
        self.requests_sent = self.requests_sent.wrapping_add(1);
        let id = RequestId::from(self.requests_sent);
        send(
            Request { id: id.clone(), method: method.to_owned(), params: self.spelt(parameters) }
                .into(),
        );
        id
    }

    pub fn reply(&self, id: RequestId, reply: Reply<Value>) {
        send(Message::Response(match reply {
            Ok(result) => Response { id, response_result: Ok(self.spelt(result)) },
            Err(Refusal(code, reason)) => Response::new_err(id, code as i32, reason),
        }));
    }

    fn spelt(&self, content: impl Serialize) -> Value {
        let mut content = json!(content);
        self.spellings.restore(&mut content);
        content
    }

    /// A `Response` cannot have the null id that this may need.
    pub fn reject(&self, Malformed { id, code, reason }: Malformed) {
        let error = json!({"code": code as i32, "message": reason});
        let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
        let mut output = io::stdout().lock();
        let _ = write!(output, "Content-Length: {}\r\n\r\n{body}", body.len());
        let _ = output.flush();
    }

    pub fn log(&self, message: &str) {
        self.notify("window/logMessage", json!({"type": MessageType::WARNING, "message": message}));
    }

    pub fn show(&self, kind: MessageType, message: &str) {
        self.notify("window/showMessage", json!({"type": kind, "message": message}));
    }
}

/// An editor that has gone also closes the input, which ends the server.
fn send(message: Message) {
    let _ = message.write(&mut BufWriter::new(io::stdout().lock()));
}
