//! A small editor.

use std::collections::VecDeque;
use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdin, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::{Folder, command};

/// Only a server that hangs takes this long.
pub const PATIENCE: Duration = Duration::from_secs(120);

/// The capabilities of an editor that takes the richer form of every answer.
pub fn rich() -> Value {
    let signature = json!({"parameterInformation": {"labelOffsetSupport": true}});
    json!({"textDocument": {
        "codeAction": {
            "codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["quickfix"]}},
            "isPreferredSupport": true,
        },
        "completion": {
            "completionItem": {"documentationFormat": ["markdown"]},
            "completionItemKind": {"valueSet": [1]},
        },
        "documentSymbol": {"symbolKind": {"valueSet": [1]}},
        "hover": {"contentFormat": ["markdown", "plaintext"]},
        "publishDiagnostics": {"relatedInformation": true},
        "rename": {"prepareSupport": true},
        "signatureHelp": {"signatureInformation": signature},
    }})
}

pub struct Editor {
    pub folder: Folder,
    pub server: Child,
    input: Option<ChildStdin>,
    messages: Receiver<Value>,
    unread: VecDeque<Value>,
    count: i64,
}

/// The UTF-16 position at which a piece of text first starts. A `$` in the piece moves it there.
pub fn position(text: &str, piece: &str) -> Value {
    let start = text.find(&piece.replace('$', "")).unwrap_or_else(|| panic!("no `{piece}`"));
    let before = &text[..start + piece.find('$').unwrap_or(0)];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({"line": before.matches('\n').count(), "character": column})
}

fn offset(text: &str, position: &Value) -> usize {
    let [line, column] = ["line", "character"].map(|key| position[key].as_u64().unwrap() as usize);
    let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
    let mut units = 0;
    let within = text[start..].chars().take_while(|letter| {
        units += letter.len_utf16();
        units <= column
    });
    start + within.map(char::len_utf8).sum::<usize>()
}

pub fn covered<'t>(text: &'t str, range: &Value) -> &'t str {
    &text[offset(text, &range["start"])..offset(text, &range["end"])]
}

pub fn edited(text: &str, edits: &Value) -> String {
    let mut edits: Vec<_> = list(edits).iter().collect();
    edits.sort_by_key(|edit| offset(text, &edit["range"]["start"]));
    edits.iter().rfold(text.to_owned(), |mut new, edit| {
        let [start, end] = ["start", "end"].map(|key| offset(text, &edit["range"][key]));
        new.replace_range(start..end, edit["newText"].as_str().unwrap());
        new
    })
}

pub fn list(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

/// The string at a JSON pointer in each item.
pub fn each<'v>(array: &'v Value, pointer: &str) -> Vec<&'v str> {
    list(array).iter().map(|item| item.pointer(pointer).unwrap().as_str().unwrap()).collect()
}

fn receive(output: &mut impl BufRead) -> Option<Value> {
    let headers = output.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let length = headers.filter_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok());
    let mut body = vec![0; length.last()?];
    output.read_exact(&mut body).ok()?;
    serde_json::from_slice(&body).ok()
}

impl Editor {
    /// Before `initialize`.
    pub fn spawn(files: &[(&str, &str)]) -> Self {
        let folder = Folder::with(files);
        let mut command = command(folder.path());
        command.arg("lsp").stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut server = command.spawn().unwrap();
        let (mut output, (inbox, messages)) =
            (BufReader::new(server.stdout.take().unwrap().take(u64::MAX)), channel());
        std::thread::spawn(move || {
            std::iter::from_fn(|| receive(&mut output)).try_for_each(|it| inbox.send(it))
        });
        let input = server.stdin.take();
        Self { folder, server, input, messages, unread: VecDeque::new(), count: 0 }
    }

    pub fn start(files: &[(&str, &str)], capabilities: Value, options: Value) -> Self {
        let mut editor = Self::spawn(files);
        let given = json!({"rootUri": editor.uri(""), "capabilities": capabilities, "initializationOptions": options});
        editor.ask("initialize", given);
        editor.notify("initialized", json!({}));
        editor
    }

    /// With `main.agent` open, and no verdicts.
    pub fn on(text: &str) -> Self {
        Self::offering(rich(), text)
    }

    pub fn offering(capabilities: Value, text: &str) -> Self {
        let options = json!({"liveVerdicts": false, "delay": 1e9});
        let mut editor = Self::start(&[("main.agent", text)], capabilities, options);
        editor.open("main.agent", text);
        editor
    }

    pub fn uri(&self, name: &str) -> String {
        format!("file://{}/{name}", self.folder.path().canonicalize().unwrap().display())
    }

    pub fn write(&mut self, bytes: &[u8]) {
        self.input.as_mut().unwrap().write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &str) {
        self.write(format!("Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes());
    }

    pub fn notify(&mut self, method: &str, parameters: Value) {
        self.send(&json!({"jsonrpc": "2.0", "method": method, "params": parameters}).to_string());
    }

    /// Sends a request without waiting, and gives its id.
    pub fn post(&mut self, method: &str, parameters: Value) -> i64 {
        self.count += 1;
        let id = self.count;
        let request = json!({"jsonrpc": "2.0", "id": id, "method": method, "params": parameters});
        self.send(&request.to_string());
        id
    }

    /// The first message so far or to come that passes the test.
    pub fn wait(&mut self, test: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(at) = self.unread.iter().position(&test) {
                return self.unread.remove(at).unwrap();
            }
            let message = self.messages.recv_timeout(PATIENCE);
            let message =
                message.unwrap_or_else(|_| panic!("nothing came after {:#?}", self.unread));
            self.unread.push_back(message);
        }
    }

    /// The next message, if one comes in time.
    pub fn poll(&mut self, time: Duration) -> Option<Value> {
        self.unread.pop_front().or_else(|| self.messages.recv_timeout(time).ok())
    }

    pub fn reply(&mut self, request: &Value) {
        self.send(&json!({"jsonrpc": "2.0", "id": request["id"], "result": null}).to_string());
    }

    pub fn execute(&mut self, command: &str, question: Option<&str>) {
        let target = json!({"uri": self.uri("main.agent"), "name": question});
        self.ask("workspace/executeCommand", json!({"command": command, "arguments": [target]}));
    }

    /// Reports that a file or folder has changed on disk.
    pub fn report(&mut self, name: &str) {
        let changes = json!([{"uri": self.uri(name), "type": 2}]);
        self.notify("workspace/didChangeWatchedFiles", json!({"changes": changes}));
    }

    pub fn response(&mut self, id: i64) -> Value {
        self.wait(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, parameters: Value) -> Value {
        let id = self.post(method, parameters);
        self.response(id)
    }

    /// The result of a request that must succeed.
    pub fn ask(&mut self, method: &str, parameters: Value) -> Value {
        let response = self.request(method, parameters);
        assert!(response.get("error").is_none(), "{method}: {response}");
        response["result"].clone()
    }

    pub fn document(&self) -> Value {
        json!({"textDocument": {"uri": self.uri("main.agent")}})
    }

    pub fn cursor(&self, text: &str, piece: &str) -> Value {
        json!({"textDocument": {"uri": self.uri("main.agent")}, "position": position(text, piece)})
    }

    pub fn at(&mut self, feature: &str, text: &str, piece: &str) -> Value {
        self.ask(&format!("textDocument/{feature}"), self.cursor(text, piece))
    }

    pub fn whole(&mut self, feature: &str) -> Value {
        self.ask(&format!("textDocument/{feature}"), self.document())
    }

    /// The quick fixes at a diagnostic of `main.agent`.
    pub fn fixes(&mut self, diagnostic: &Value) -> Value {
        let mut given = self.document();
        given["range"] = diagnostic["range"].clone();
        given["context"] = json!({"diagnostics": [diagnostic]});
        self.ask("textDocument/codeAction", given)
    }

    pub fn open(&mut self, name: &str, text: &str) {
        let item =
            json!({"uri": self.uri(name), "languageId": "agentc", "version": 0, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": item}));
    }

    pub fn change(&mut self, name: &str, version: usize, change: Value) {
        let document = json!({"uri": self.uri(name), "version": version});
        let given = json!({"textDocument": document, "contentChanges": [change]});
        self.notify("textDocument/didChange", given);
    }

    /// Waits until a file has diagnostics with exactly these codes, and gives them.
    pub fn diagnostics(&mut self, name: &str, codes: &[&str]) -> Value {
        let uri = self.uri(name);
        let is_of_the_file = |message: &Value| {
            message["method"] == "textDocument/publishDiagnostics"
                && message["params"]["uri"] == uri
        };
        loop {
            let found = self.wait(is_of_the_file)["params"]["diagnostics"].clone();
            if each(&found, "/code") == codes {
                return found;
            }
        }
    }

    /// Asks for the lenses until one has a title that starts so, and gives them.
    pub fn lenses(&mut self, title: &str) -> Value {
        for _ in 0..PATIENCE.as_millis() / 20 {
            let lenses = self.whole("codeLens");
            if each(&lenses, "/command/title").iter().any(|each| each.starts_with(title)) {
                return lenses;
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        panic!("no lens `{title}` in {:#}", self.whole("codeLens"));
    }

    /// The titles of the present lenses of `main.agent`.
    pub fn titles(&mut self) -> Vec<String> {
        each(&self.whole("codeLens"), "/command/title").into_iter().map(str::to_owned).collect()
    }

    /// Closes the server's input, and gives its exit status.
    pub fn leave(&mut self) -> Option<i32> {
        self.input = None;
        self.server.wait().unwrap().code()
    }
}

impl Drop for Editor {
    fn drop(&mut self) {
        self.leave();
    }
}
