//! The requests that the server offers, and where each is answered.

use std::path::PathBuf;
use std::time::Duration;

use agentc_report::worker::{Limits, Task};
use agentc_report::{Answer, FileReport};
use agentc_semantics::{Kind, Sort};
use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::{MessageType, Position, Range, Uri};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::client::{Client, Refusal, Reply};
use crate::features::assistance::Piece;
use crate::features::{Subject, assistance, layout, navigation, rename, symbols, tokens};
use crate::fixes::APPLY_FIX;
use crate::lines::Encoding;
use crate::server::Server;
use crate::verdicts::children::{Child, ChildId, job};
use crate::verdicts::display::{CANCEL, Display, OPEN_TRACE, RUN, Target, heading};

/// After this long a hover is shown without its rules.
const HOVER_TIME: Duration = Duration::from_secs(3);
const MOST_HOVER_LINES: usize = 60;

pub(crate) fn capabilities(client: &Client) -> Value {
    // The protocol allows these options only for an editor that has offered to take them.
    let options = |allowed: bool, options: Value| if allowed { options } else { json!(true) };
    let prepares = client.can("textDocument/rename/prepareSupport");
    json!({
        "positionEncoding": if client.encoding() == Encoding::Utf8 { "utf-8" } else { "utf-16" },
        "textDocumentSync": {
            "openClose": true,
            "change": lsp_types::TextDocumentSyncKind::INCREMENTAL,
            "save": true,
        },
        "codeActionProvider": options(client.takes_code_actions(), json!({"codeActionKinds": ["quickfix"]})),
        "codeLensProvider": {},
        "completionProvider": {"triggerCharacters": ["."]},
        "definitionProvider": true,
        "documentFormattingProvider": true,
        "documentHighlightProvider": true,
        "documentSymbolProvider": true,
        "executeCommandProvider": {"commands": [RUN, OPEN_TRACE, APPLY_FIX, CANCEL]},
        "foldingRangeProvider": true,
        "hoverProvider": true,
        "referencesProvider": true,
        "renameProvider": options(prepares, json!({"prepareProvider": true})),
        "semanticTokensProvider": {"legend": tokens::legend(), "full": true},
        "signatureHelpProvider": {"triggerCharacters": ["(", "[", ","]},
        "workspace": {"workspaceFolders": {"supported": true, "changeNotifications": true}},
        "workspaceSymbolProvider": true,
    })
}

/// A request whose answer needs the rules, which a child is compiling.
pub(crate) struct Pending {
    pub id: RequestId,
    child: Child,
    form: Form,
}

enum Form {
    Rules,
    Hover(Vec<Vec<Piece>>, Range),
}

impl Server {
    pub fn answer(&mut self, Request { id, method, params }: Request) {
        let reply = match method.as_str() {
            "textDocument/hover" => self.hover(&id, &params).transpose(),
            "agentc/rules" => self.rules(&id, &params).err().map(Err),
            _ => Some(self.answer_at_once(&method, &params)),
        };
        reply.into_iter().for_each(|reply| self.client.reply(id.clone(), reply));
    }

    fn answer_at_once(&mut self, method: &str, given: &Value) -> Reply<Value> {
        if matches!(method, "textDocument/references" | "textDocument/rename") {
            // A file that the editor has not reported yet would be left with the old name.
            self.project.search_again();
            self.unpublished = true;
        }
        match method {
            "textDocument/completion" if given["context"]["triggerCharacter"] == "." => {
                self.at_cursor(given, assistance::completions_after_dot)
            }
            "textDocument/completion" => self.at_cursor(given, assistance::completions),
            "textDocument/signatureHelp" => self.at_cursor(given, assistance::signature_help),
            "textDocument/definition" => self.at_cursor(given, navigation::definitions),
            "textDocument/documentHighlight" => self.at_cursor(given, navigation::highlights),
            "textDocument/references" => {
                let all = given["context"]["includeDeclaration"] != false;
                self.at_cursor(given, |subject, offset| {
                    navigation::references(subject, offset, all)
                })
            }
            "textDocument/prepareRename" => self.try_at_cursor(given, rename::prepare),
            "textDocument/rename" => {
                let name: String = field(given, "/newName")?;
                self.try_at_cursor(given, |subject, offset| rename::rename(subject, offset, &name))
            }
            "textDocument/documentSymbol" => self.in_file(given, symbols::outline),
            "textDocument/semanticTokens/full" => self.in_file(given, tokens::semantic_tokens),
            "textDocument/foldingRange" => self.in_file(given, layout::folds),
            "textDocument/formatting" => self.in_file(given, layout::format),
            "textDocument/codeAction" => {
                self.publish();
                let (uri, range) = (field(given, "/textDocument/uri")?, field(given, "/range")?);
                let only: Option<Vec<String>> = field(given, "/context/only")?;
                let wanted =
                    only.is_none_or(|kinds| kinds.iter().any(|it| "quickfix".starts_with(it)));
                Ok(if wanted { self.fixes(&uri, range) } else { json!([]) })
            }
            "textDocument/codeLens" => self
                .about(&field(given, "/textDocument/uri")?, |server, it| {
                    Ok(server.display(it.root).map(|display| display.lenses(it)))
                })
                .map(|lenses| json!(lenses)),
            "workspace/symbol" => {
                self.project.refresh();
                let query: String = field(given, "/query")?;
                Ok(json!(symbols::search(&self.project, &self.client, &query)))
            }
            "workspace/executeCommand" => match &*field::<String>(given, "/command")? {
                RUN => self.run_questions(field(given, "/arguments/0")?),
                CANCEL => self.cancel(&field(given, "/arguments/0")?),
                OPEN_TRACE => self.open_trace(&field(given, "/arguments/0")?),
                APPLY_FIX => self.apply_fix(field(given, "/arguments/0")?),
                other => Err(Refusal(ErrorCode::InvalidParams, format!("no command `{other}`"))),
            },
            "agentc/trace" => self.with_answer(&field(given, "")?, |display, report, answer| {
                Ok(json!({"title": heading(answer), "html": display.trace_html(report, answer)}))
            }),
            _ => Err(Refusal(ErrorCode::MethodNotFound, format!("no method `{method}`"))),
        }
    }

    /// Answers for a file, open or not; `None` if it cannot be read.
    fn about<T>(
        &mut self,
        uri: &Uri,
        answer: impl FnOnce(&Self, &Subject) -> Reply<T>,
    ) -> Reply<Option<T>> {
        let key = self.project.visit(uri);
        // Reading a closed file reads the others again, and they may have changed.
        self.unpublished |= !self.project.documents.0.contains_key(&key);
        self.publish();
        Subject::new(&self.project, &self.client, &key)
            .map(|subject| answer(self, &subject))
            .transpose()
    }

    fn in_file<T: Serialize>(&mut self, given: &Value, answer: fn(&Subject) -> T) -> Reply<Value> {
        let uri = field(given, "/textDocument/uri")?;
        Ok(json!(self.about(&uri, |_, subject| Ok(answer(subject)))?))
    }

    fn at_cursor<T: Serialize>(
        &mut self,
        given: &Value,
        answer: impl FnOnce(&Subject, u32) -> T,
    ) -> Reply<Value> {
        self.try_at_cursor(given, |subject, offset| Ok(answer(subject, offset)))
    }

    fn try_at_cursor<T: Serialize>(
        &mut self,
        given: &Value,
        answer: impl FnOnce(&Subject, u32) -> Reply<T>,
    ) -> Reply<Value> {
        let (uri, position) = cursor(given)?;
        Ok(json!(self.about(&uri, |_, subject| answer(subject, subject.lines.offset(position)))?))
    }

    /// `None` if the answer comes later.
    fn hover(&mut self, id: &RequestId, given: &Value) -> Reply<Option<Value>> {
        let (uri, position) = cursor(given)?;
        let found = self.about(&uri, |server, subject| {
            let names = subject.analysis.names_at(subject.file, subject.lines.offset(position));
            let Some(&(name, _)) = names.first() else { return Ok(None) };
            let mut sections: Vec<_> =
                names.iter().map(|(_, it)| assistance::describe(it)).collect();
            let mut rules = None;
            if name.sort == Sort::Declared(Kind::Question) {
                let question =
                    subject.analysis.questions().into_iter().find(|it| it.span == name.span);
                sections.extend(
                    server
                        .display(subject.root)
                        .zip(question)
                        .map(|(display, it)| vec![Piece::Words(display.title(&it))]),
                );
            } else if name.sort == Sort::Declared(Kind::Behaviour) {
                let path = subject.sources.path(name.span).to_owned();
                let task = Task::BehaviourRules { path, name: name.span.range };
                rules = Some(job(subject.path, &subject.sources, task));
            }
            Ok(Some((sections, subject.lines.range(name.span.range), rules)))
        })?;
        let Some((sections, range, rules)) = found.flatten() else { return Ok(Some(Value::Null)) };
        let Some(job) = rules else {
            return Ok(Some(json!(assistance::hover(&sections, range, &self.client))));
        };
        self.pending.iter().filter(|it| matches!(it.form, Form::Hover(..))).for_each(Pending::stop);
        let limits = Limits { time: Some(HOVER_TIME), memory: Some(self.settings.memory) };
        let child = self.children.start(job, limits);
        self.pending.push(Pending { id: id.clone(), child, form: Form::Hover(sections, range) });
        Ok(None)
    }

    fn rules(&mut self, id: &RequestId, given: &Value) -> Reply<()> {
        let job =
            self.about(&field(given, "/uri")?, |_, it| Ok(job(it.path, &it.sources, Task::Rules)))?;
        let limits =
            Limits { time: Some(self.settings.timeout), memory: Some(self.settings.memory) };
        let child = self.children.start(job.ok_or_else(unreadable)?, limits);
        self.pending.push(Pending { id: id.clone(), child, form: Form::Rules });
        Ok(())
    }

    fn root_of(&mut self, uri: &Uri) -> Reply<PathBuf> {
        self.about(uri, |_, subject| Ok(subject.root.to_owned()))?.ok_or_else(unreadable)
    }

    fn run_questions(&mut self, Target { uri, name }: Target) -> Reply<Value> {
        let root = self.root_of(&uri)?;
        let ticket = self.verdicts.request(&root, name.as_deref()).map_err(Refusal::because)?;
        let file = root.file_name().unwrap_or_default().display().to_string();
        self.progress.begin(
            ticket,
            &format!("Checking {}", name.unwrap_or(file)),
            &mut self.client,
        );
        Ok(Value::Null)
    }

    fn cancel(&mut self, target: &Target) -> Reply<Value> {
        let root = self.root_of(&target.uri)?;
        self.verdicts.cancel(&root, target.name.as_deref());
        Ok(Value::Null)
    }

    fn with_answer<T>(
        &mut self,
        target: &Target,
        show: impl FnOnce(&Display, &FileReport, &Answer) -> Reply<T>,
    ) -> Reply<T> {
        let shown = self.about(&target.uri, |server, subject| {
            let display = server.display(subject.root);
            let found =
                display.as_ref().and_then(|it| Some((it, it.answer(target.name.as_deref())?)));
            let (display, (report, answer)) = found
                .ok_or_else(|| Refusal::because("there is no verdict for the present text yet"))?;
            show(display, report, answer)
        });
        shown?.ok_or_else(unreadable)
    }

    fn open_trace(&mut self, target: &Target) -> Reply<Value> {
        let path = self.with_answer(target, |display, report, answer| {
            let written = display.trace_files.write(display, report, answer);
            written.map_err(|error| Refusal::because(format!("cannot write the trace: {error}")))
        })?;
        let uri = self.project.uri_of(&path);
        if self.client.can("window/showDocument/support") {
            self.client.request("window/showDocument", json!({"uri": uri, "takeFocus": true}));
        } else {
            self.client.show(MessageType::INFO, &format!("The trace is in {}", path.display()));
        }
        Ok(json!({"uri": uri}))
    }
}

impl Pending {
    pub fn waits_for(&self, id: ChildId) -> bool {
        self.child.id == id
    }

    /// It is then answered without the rules.
    pub fn stop(&self) {
        self.child.stop();
    }

    pub fn finish(self, report: &FileReport, client: &Client) {
        let rules = report.rules.as_deref().ok_or_else(|| {
            let error = report.diagnostics.iter().find(|it| it.is_error()).map(|it| &it.message);
            let reason = error.or(report.stopped.as_ref()).map_or("none were made", String::as_str);
            format!("The rules cannot be shown: {reason}")
        });
        let reply = match self.form {
            Form::Rules => rules.map(|text| json!({"text": text})).map_err(Refusal::because),
            Form::Hover(mut sections, range) => {
                sections.push(rules.map_or_else(|reason| vec![Piece::Words(reason)], excerpt));
                Ok(json!(assistance::hover(&sections, range, client)))
            }
        };
        client.reply(self.id, reply);
    }
}

fn excerpt(rules: &str) -> Vec<Piece> {
    let shown: String = rules.split_inclusive('\n').take(MOST_HOVER_LINES).collect();
    let more = rules[shown.len()..].lines().count();
    let rest =
        (more > 0).then(|| format!("`agentc compile --emit rules` shows {more} more lines."));
    [Piece::Code("text", shown)].into_iter().chain(rest.map(Piece::Words)).collect()
}

fn unreadable() -> Refusal {
    Refusal::because("the file cannot be read")
}

fn cursor(given: &Value) -> Reply<(Uri, Position)> {
    Ok((field(given, "/textDocument/uri")?, field(given, "/position")?))
}

/// The part of a request's parameters at a JSON pointer.
fn field<T: DeserializeOwned>(given: &Value, pointer: &str) -> Reply<T> {
    T::deserialize(given.pointer(pointer).unwrap_or(&Value::Null)).map_err(|error| {
        Refusal(
            ErrorCode::InvalidParams,
            format!("the parameter `{pointer}` is malformed: {error}"),
        )
    })
}
