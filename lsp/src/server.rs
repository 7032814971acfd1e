//! The loop: the protocol's life cycle, notifications, and the order in which work is done.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use agentc_report::Update;
use agentc_report::worker::{self, Verifier};
use crossbeam_channel::{Receiver, at, never, select, unbounded};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, Uri,
};
use serde_json::{Value, from_value, json};

use crate::client::{Client, Refusal};
use crate::diagnostics::Published;
use crate::following::Followed;
use crate::progress::Progress;
use crate::project::Project;
use crate::requests::{Pending, capabilities};
use crate::settings::Settings;
use crate::transport::{self, Malformed};
use crate::verdicts::children::{ChildId, Children, News};
use crate::verdicts::trace_files::TraceFiles;
use crate::verdicts::{Revision, Verdicts};
use crate::watching::Watched;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The editor asked for a shutdown first.
    Orderly,
    Abrupt,
}

/// Serves an editor on standard input and output. It needs a stack as large as the compiler does.
pub fn serve(verifier: Verifier) -> io::Result<Ending> {
    let (inbox, messages) = unbounded();
    std::thread::Builder::new().spawn(move || {
        let mut input = io::stdin().lock();
        std::iter::from_fn(|| transport::read(&mut input)).try_for_each(|it| inbox.send(it).ok())
    })?;
    let (reporter, news) = unbounded();
    let mut server = Server {
        phase: Phase::New,
        client: Client::default(),
        settings: Settings::default(),
        project: Project::default(),
        published: Published::default(),
        verdicts: Verdicts::default(),
        children: Children::new(verifier, reporter),
        watched: Watched::default(),
        editor_ended: never(),
        pending: Vec::new(),
        progress: Progress::default(),
        followed: Followed::default(),
        trace_files: TraceFiles::default(),
        settings_request: None,
        unpublished: false,
        revisions: Vec::new(),
    };
    server.run(&messages, &news);
    Ok(if server.phase == Phase::ShutDown { Ending::Orderly } else { Ending::Abrupt })
}

pub(crate) struct Server {
    phase: Phase,
    pub client: Client,
    pub settings: Settings,
    pub project: Project,
    pub published: Published,
    pub verdicts: Verdicts,
    pub children: Children,
    pub watched: Watched,
    editor_ended: Receiver<()>,
    /// The requests that wait for a child.
    pub pending: Vec<Pending>,
    pub progress: Progress,
    pub followed: Followed,
    pub trace_files: TraceFiles,
    settings_request: Option<RequestId>,
    /// Whether files may have changed since the last publication.
    pub unpublished: bool,
    /// Those of the verdicts at the last publication.
    pub revisions: Vec<Revision>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    New,
    Serving,
    ShutDown,
}

type Incoming = Result<Message, Malformed>;

impl Server {
    /// Messages come first, so that a burst of edits is analysed once and a cancellation overtakes
    /// its request.
    fn run(&mut self, messages: &Receiver<Incoming>, news: &Receiver<(ChildId, News)>) {
        let mut queue = VecDeque::new();
        loop {
            messages.try_iter().for_each(|message| self.enqueue(message, &mut queue));
            match queue.pop_front() {
                Some(Message::Notification(it)) if it.method == "exit" => return,
                Some(message) => self.handle(message),
                None => {
                    let due = self.guarded(|server| server.catch_up(news)).flatten();
                    let editor_ended = self.editor_ended.clone();
                    select! {
                        recv(editor_ended) -> _ => return,
                        recv(messages) -> message => match message {
                            Ok(message) => self.enqueue(message, &mut queue),
                            Err(_) => return,
                        },
                        recv(news) -> news => if let Ok((id, news)) = news {
                            self.guarded(|server| server.receive(id, news));
                        },
                        recv(due.map_or_else(never, at)) -> _ => {}
                    }
                }
            }
        }
    }

    fn enqueue(&mut self, message: Incoming, queue: &mut VecDeque<Message>) {
        match message {
            Err(malformed) => self.client.reject(malformed),
            Ok(Message::Notification(cancel)) if cancel.method == "$/cancelRequest" => {
                let Ok(id) = from_value::<RequestId>(cancel.params["id"].clone()) else { return };
                let before = queue.len() + self.pending.len();
                queue.retain(|message| !matches!(message, Message::Request(it) if it.id == id));
                self.pending.retain(|pending| pending.id != id);
                if queue.len() + self.pending.len() < before {
                    let refusal = Refusal(ErrorCode::RequestCanceled, "cancelled".to_owned());
                    self.client.reply(id, Err(refusal));
                }
            }
            Ok(message) => queue.push_back(message),
        }
    }

    /// A defect in one piece of work must not end the session.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> Option<T> {
        let outcome = catch_unwind(AssertUnwindSafe(|| work(self)));
        outcome
            .inspect_err(|_| self.client.log("internal error; see the server's standard error"))
            .ok()
    }

    fn handle(&mut self, mut message: Message) {
        if let Message::Request(Request { params, .. })
        | Message::Notification(Notification { params, .. }) = &mut message
        {
            self.client.spellings.accept(params);
        }
        match message {
            Message::Request(request) => {
                let id = request.id.clone();
                if self.guarded(|server| server.request(request)).is_none() {
                    let refusal = Refusal(ErrorCode::InternalError, "internal error".to_owned());
                    self.client.reply(id, Err(refusal));
                }
            }
            Message::Notification(Notification { method, params })
                if self.phase == Phase::Serving =>
            {
                if let Some(Err(error)) = self.guarded(|server| server.notice(&method, params)) {
                    self.client.log(&format!("`{method}` is malformed: {error}"));
                }
            }
            Message::Response(response) if self.settings_request.as_ref() == Some(&response.id) => {
                self.configure(&response.response_result.unwrap_or_default()[0]);
            }
            Message::Response(response) if self.watched.confirm(&response.id) => {
                self.project.touch_all();
                self.unpublished = true;
            }
            Message::Notification(_) | Message::Response(_) => {}
        }
    }

    fn request(&mut self, request: Request) {
        let refuse = |code, reason: &str| Err(Refusal(code, reason.to_owned()));
        let reply = match (self.phase, request.method.as_str()) {
            (Phase::New, "initialize") => Ok(self.initialize(request.params)),
            (Phase::New, _) => refuse(ErrorCode::ServerNotInitialized, "`initialize` comes first"),
            (Phase::Serving, "initialize") => {
                refuse(ErrorCode::InvalidRequest, "already initialized")
            }
            (Phase::Serving, "shutdown") => {
                self.phase = Phase::ShutDown;
                self.verdicts = Verdicts::default();
                self.pending.iter().for_each(Pending::stop);
                Ok(Value::Null)
            }
            (Phase::Serving, _) => return self.answer(request),
            (Phase::ShutDown, _) => refuse(ErrorCode::InvalidRequest, "the server is shut down"),
        };
        self.client.reply(request.id, reply);
    }

    fn initialize(&mut self, parameters: Value) -> Value {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten();
        let uris = folders.map(|folder| &folder["uri"]).chain([&parameters["rootUri"]]);
        for uri in uris.filter_map(|uri| from_value::<Uri>(uri.clone()).ok()) {
            self.project.folders.insert(self.project.path_of(&uri));
        }
        self.configure(&parameters["initializationOptions"]);
        let editor = from_value(parameters["processId"].clone()).ok();
        self.editor_ended = editor.and_then(crate::parent::watch).unwrap_or_else(never);
        self.client.introduction = parameters;
        self.project.encoding = self.client.encoding();
        self.phase = Phase::Serving;
        let about = json!({"name": "agentc", "version": env!("CARGO_PKG_VERSION")});
        json!({"capabilities": capabilities(&self.client), "serverInfo": about})
    }

    fn notice(&mut self, method: &str, parameters: Value) -> serde_json::Result<()> {
        match method {
            "initialized" => {
                self.watched.cover_the_workspace(&mut self.client);
                self.ask_for_settings();
            }
            "textDocument/didOpen" => {
                let it = from_value::<DidOpenTextDocumentParams>(parameters)?.text_document;
                self.project.open(it.uri, it.version, it.text.into());
            }
            "textDocument/didChange" => {
                let DidChangeTextDocumentParams { text_document: it, content_changes } =
                    from_value(parameters)?;
                if !self.project.edit(&it.uri, it.version, content_changes) {
                    self.client.log(&format!("{} was changed, but is not open", it.uri.as_str()));
                }
            }
            "textDocument/didClose" => {
                self.project.close(
                    &from_value::<DidCloseTextDocumentParams>(parameters)?.text_document.uri,
                );
            }
            "textDocument/didSave" => self.project.touch_all(),
            "workspace/didChangeWatchedFiles" => {
                let changes = from_value::<DidChangeWatchedFilesParams>(parameters)?.changes;
                let paths: Vec<_> =
                    changes.iter().map(|it| self.project.path_of(&it.uri)).collect();
                self.project.changed_on_disk(&paths);
                self.verdicts.look_at_tables(&paths);
            }
            "agentc/follow" => self.followed.replace(from_value(parameters)?),
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(parameters)?.event;
                let project = &mut self.project;
                for folder in event.removed {
                    project.folders.remove(&project.path_of(&folder.uri));
                }
                for folder in event.added {
                    project.folders.insert(project.path_of(&folder.uri));
                }
                project.search_again();
            }
            "workspace/didChangeConfiguration" if parameters["settings"].is_object() => {
                self.configure(&parameters["settings"]);
            }
            "workspace/didChangeConfiguration" => self.ask_for_settings(),
            "window/workDoneProgress/cancel" => {
                let ticket = self.progress.with_token(&parameters["token"]);
                ticket.into_iter().for_each(|ticket| self.verdicts.cancel_all(ticket));
            }
            _ => return Ok(()),
        }
        self.unpublished = true;
        Ok(())
    }

    fn ask_for_settings(&mut self) {
        if self.client.can("workspace/configuration") {
            let items = json!({"items": [{"section": "agentc"}]});
            self.settings_request = Some(self.client.request("workspace/configuration", items));
        }
    }

    fn configure(&mut self, given: &Value) {
        let before = self.settings;
        self.settings.update(given).iter().for_each(|complaint| self.client.log(complaint));
        if self.settings != before {
            self.verdicts.restart_automatic();
        }
    }

    /// Does what waits for a quiet moment, and tells when there will be more.
    fn catch_up(&mut self, news: &Receiver<(ChildId, News)>) -> Option<Instant> {
        news.try_iter().for_each(|(id, news)| self.receive(id, news));
        if self.phase == Phase::Serving {
            self.publish();
        }
        self.progress.end(|ticket| self.verdicts.is_over(ticket), &self.client);
        self.verdicts.start_due(&self.settings, &mut self.children)
    }

    fn receive(&mut self, id: ChildId, news: News) {
        match &news {
            News::Found(message) => {
                if let worker::Message::Update(Update::Progress(message)) = &**message {
                    let ticket = self.verdicts.ticket_of(id).into_iter();
                    return ticket.for_each(|it| self.progress.report(it, message, &self.client));
                }
            }
            News::Ended(report) => {
                for pending in self.pending.extract_if(.., |pending| pending.waits_for(id)) {
                    pending.finish(report, &self.client);
                }
            }
        }
        self.verdicts.receive(id, news);
    }
}
