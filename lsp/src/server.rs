//! The loop: the protocol's life cycle, notifications, and the order in which work is done.

use std::collections::{BTreeSet, VecDeque};
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Instant;

use agentc_base::Diagnostic;
use agentc_report::Update;
use agentc_report::worker::{self, Verifier};
use crossbeam_channel::{Receiver, at, never, select, unbounded};
use lsp_server::{ErrorCode, Message, Notification, Request, RequestId};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidChangeWorkspaceFoldersParams,
    DidCloseTextDocumentParams, DidOpenTextDocumentParams, FileChangeType, Uri,
};
use serde_json::{Value, from_value, json};

use crate::client::{Client, Refusal};
use crate::diagnostics::{MOST_DIAGNOSTICS, Published, finding};
use crate::paths::identity;
use crate::places::Places;
use crate::project::Project;
use crate::requests::{Pending, capabilities};
use crate::settings::Settings;
use crate::transport::{self, Malformed};
use crate::verdicts::Verdicts;
use crate::verdicts::children::{ChildId, Children, News};
use crate::verdicts::display::Display;
use crate::watching::{Watched, watch_the_usual};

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
        in_progress: Vec::new(),
        settings_request: None,
        unpublished: false,
        stale_lenses: false,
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
    watched: Watched,
    editor_ended: Receiver<()>,
    /// The requests that wait for a child.
    pub pending: Vec<Pending>,
    /// The runs whose progress the editor shows.
    in_progress: Vec<ChildId>,
    settings_request: Option<RequestId>,
    /// Whether the editor may lack some diagnostics.
    unpublished: bool,
    stale_lenses: bool,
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
                watch_the_usual(&mut self.client);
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
            "workspace/didChangeWatchedFiles" => self.files_changed(from_value(parameters)?),
            "workspace/didChangeWorkspaceFolders" => {
                let event = from_value::<DidChangeWorkspaceFoldersParams>(parameters)?.event;
                let project = &mut self.project;
                event
                    .removed
                    .iter()
                    .for_each(|it| _ = project.folders.remove(&project.path_of(&it.uri)));
                event
                    .added
                    .iter()
                    .for_each(|it| _ = project.folders.insert(project.path_of(&it.uri)));
                project.search_again();
            }
            "workspace/didChangeConfiguration" if parameters["settings"].is_object() => {
                self.configure(&parameters["settings"]);
            }
            "workspace/didChangeConfiguration" => self.ask_for_settings(),
            "window/workDoneProgress/cancel" => {
                let id = self.in_progress.iter().find(|&&id| parameters["token"] == token(id));
                id.into_iter().for_each(|&id| self.verdicts.stop(id));
            }
            _ => return Ok(()),
        }
        self.unpublished = true;
        Ok(())
    }

    fn files_changed(&mut self, parameters: DidChangeWatchedFilesParams) {
        let mut files = BTreeSet::new();
        for change in parameters.changes {
            if change.uri.as_str().ends_with(".agent") && change.typ != FileChangeType::CHANGED {
                self.project.search_again();
            }
            files.insert(identity(&self.project.path_of(&change.uri)));
        }
        self.project.touch_all();
        self.drop_outdated(&files);
    }

    fn drop_outdated(&mut self, reported: &BTreeSet<PathBuf>) {
        if self.verdicts.drop_outdated(reported) {
            (self.unpublished, self.stale_lenses) = (true, true);
        }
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
            self.verdicts = Verdicts::default();
            self.unpublished = true;
        }
    }

    /// Does what waits for a quiet moment, and tells when there will be more.
    fn catch_up(&mut self, news: &Receiver<(ChildId, News)>) -> Option<Instant> {
        news.try_iter().for_each(|(id, news)| self.receive(id, news));
        if self.phase != Phase::Serving {
            return None;
        }
        self.publish();
        if std::mem::take(&mut self.stale_lenses)
            && self.client.can("workspace/codeLens/refreshSupport")
        {
            self.client.request("workspace/codeLens/refresh", ());
        }
        let (due, root) = self.verdicts.next(&self.settings)?;
        if due <= Instant::now() {
            let root = root.to_owned();
            let analysis = self.project.all().find(|view| view.root == root).map(|it| it.analysis);
            self.verdicts.start_next(&root, analysis, &self.settings, &mut self.children);
        }
        Some(due)
    }

    /// Analyses the open documents, drops the verdicts that are stale, and sends the diagnostics.
    pub fn publish(&mut self) {
        self.drop_outdated(&BTreeSet::new());
        if !std::mem::take(&mut self.unpublished) {
            return;
        }
        self.project.refresh();
        let project = &self.project;
        let (mut roots, mut findings, mut read) = (BTreeSet::new(), Vec::new(), Vec::new());
        let views = project.documents.0.keys().filter_map(|path| project.view(path));
        for view in
            views.filter(|view| !project.scratch.holds(view.root) && roots.insert(view.root))
        {
            let (sources, diagnostics) = (view.analysis.sources(), view.analysis.diagnostics());
            let places = Places::new(project, &sources);
            let shown = diagnostics.iter().take(MOST_DIAGNOSTICS);
            findings.extend(shown.filter_map(|it| finding(it, view.root, project, &places)));
            let sound = !diagnostics.iter().any(Diagnostic::is_error);
            let had_runs =
                self.verdicts.get(view.root).is_some_and(|it| it.reports().next().is_some());
            self.stale_lenses |= self.verdicts.follow(view, &sources, sound) && had_runs;
            read.extend(view.wanted.iter().filter(|&path| path != view.path).cloned());
            if let Some(display) = self.display(view.root) {
                read.extend_from_slice(&display.version.tables);
                findings.extend(display.findings(|| view.analysis.questions(), &places));
            }
        }
        self.verdicts.retain(|root| roots.contains(root));
        self.watched.cover(&read, &project.folders, &mut self.client);
        self.published.replace(findings, project, &self.client);
    }

    pub fn display<'a>(&'a self, root: &'a Path) -> Option<Display<'a>> {
        let Self { project, client, settings, .. } = self;
        Some(Display { project, client, settings, root, version: self.verdicts.get(root)? })
    }

    pub fn show_progress(&mut self, id: ChildId, title: &str) {
        self.stale_lenses = true;
        if self.client.can("window/workDoneProgress") {
            self.client.request("window/workDoneProgress/create", json!({"token": token(id)}));
            self.in_progress.push(id);
            self.progress(id, json!({"kind": "begin", "title": title, "cancellable": true}));
        }
    }

    fn progress(&self, id: ChildId, value: Value) {
        if self.in_progress.contains(&id) {
            self.client.notify("$/progress", json!({"token": token(id), "value": value}));
        }
    }

    fn receive(&mut self, id: ChildId, news: News) {
        match &news {
            News::Found(message) => {
                if let worker::Message::Update(Update::Progress(message)) = &**message {
                    return self.progress(id, json!({"kind": "report", "message": message}));
                }
            }
            News::Ended(report) => {
                self.progress(id, json!({"kind": "end"}));
                self.in_progress.retain(|&other| other != id);
                for pending in self.pending.extract_if(.., |pending| pending.waits_for(id)) {
                    pending.finish(report, &self.client);
                }
            }
        }
        if self.verdicts.receive(id, news) {
            (self.unpublished, self.stale_lenses) = (true, true);
        }
    }
}

fn token(id: ChildId) -> String {
    format!("agentc/{}", id.0)
}
