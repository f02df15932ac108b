//! A small editor on the stdio of `precedent lsp`.
//!
//! A place in a file is given as some of its text, with `$0` where the cursor is.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::path::PathBuf;
use std::process::{Child, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Project;

const PATIENCE: Duration = Duration::from_secs(60);

pub struct Editor {
    server: Child,
    messages: Receiver<Value>,
    last_id: u64,
    root: PathBuf,
    /// The text and version of each open file.
    buffers: HashMap<String, (String, i64)>,
    /// Every request and notification from the server so far.
    pub received: Vec<Value>,
    /// The result for each kind of request from the server; others get `null`.
    pub replies: HashMap<&'static str, Value>,
    /// The server's answer to `initialize`.
    pub greeting: Value,
}

impl Project {
    /// An editor on this project, once it is indexed.
    pub fn editor(&self) -> Editor {
        self.editor_with(json!({}))
    }

    /// As [`Project::editor`], with some parameters of `initialize` replaced.
    pub fn editor_with(&self, params: Value) -> Editor {
        let mut editor = Editor::start(self, params);
        editor.wait_for_index();
        editor
    }
}

impl Editor {
    pub fn start(project: &Project, params: Value) -> Self {
        let mut server = project
            .command("lsp")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut output = BufReader::new(server.stdout.take().unwrap());
        let (sender, messages) = mpsc::channel();
        std::thread::spawn(move || {
            std::iter::from_fn(|| read_message(&mut output)).try_for_each(|it| sender.send(it))
        });
        let mut editor = Self {
            server,
            messages,
            last_id: 0,
            root: project.root().to_owned(),
            buffers: HashMap::new(),
            received: Vec::new(),
            replies: HashMap::from([("window/showDocument", json!({"success": true}))]),
            greeting: Value::Null,
        };
        let mut hello = json!({"rootUri": editor.uri(""), "capabilities": {"window": {"showDocument": {"support": true}}}});
        hello
            .as_object_mut()
            .unwrap()
            .extend(params.as_object().unwrap().clone());
        editor.greeting = editor.request("initialize", hello);
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn wait_for_index(&mut self) {
        let is_indexing = |status: Value| {
            status["workspaces"]
                .as_array()
                .unwrap()
                .iter()
                .any(|it| it["indexing"] == true)
        };
        while is_indexing(self.request("precedent/status", json!({}))) {
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    pub fn uri(&self, path: &str) -> String {
        Uri::from_file_path(self.root.join(path))
            .unwrap()
            .to_string()
    }

    /// `text` with the URIs of the project's files shortened to their paths.
    pub fn short(&self, text: &str) -> String {
        text.replace(&self.uri(""), "")
    }

    /// Opens a file as it is on disk.
    pub fn open(&mut self, path: &str) {
        self.open_text(
            path,
            &std::fs::read_to_string(self.root.join(path)).unwrap(),
        );
    }

    pub fn open_text(&mut self, path: &str, text: &str) {
        self.buffers.insert(path.to_owned(), (text.to_owned(), 1));
        let document = json!({"uri": self.uri(path), "languageId": "", "version": 1, "text": text});
        self.notify("textDocument/didOpen", json!({"textDocument": document}));
    }

    pub fn text(&self, path: &str) -> &str {
        &self.buffers[path].0
    }

    /// Replaces the first `old` in a buffer, as one incremental change.
    #[track_caller]
    pub fn replace(&mut self, path: &str, old: &str, new: &str) {
        let text = self.text(path).to_owned();
        let start = text
            .find(old)
            .unwrap_or_else(|| panic!("{path} has no `{old}`"));
        let range =
            json!({"start": position(&text[..start]), "end": position(&text[..start + old.len()])});
        self.change(
            path,
            json!([{"range": range, "text": new}]),
            text.replacen(old, new, 1),
        );
    }

    /// Sends `changes`, which leave the buffer with the text `result`.
    pub fn change(&mut self, path: &str, changes: Value, result: String) {
        let version = self.buffers[path].1 + 1;
        self.buffers.insert(path.to_owned(), (result, version));
        let document = json!({"uri": self.uri(path), "version": version});
        self.notify(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": changes}),
        );
    }

    pub fn save(&mut self, path: &str) {
        std::fs::write(self.root.join(path), self.text(path)).unwrap();
        self.notify(
            "textDocument/didSave",
            json!({"textDocument": {"uri": self.uri(path)}}),
        );
    }

    pub fn close(&mut self, path: &str) {
        self.buffers.remove(path);
        self.notify(
            "textDocument/didClose",
            json!({"textDocument": {"uri": self.uri(path)}}),
        );
    }

    /// The parameters of a request about a place in an open file.
    #[track_caller]
    pub fn at(&self, path: &str, place: &str) -> Value {
        let text = self.text(path);
        let start = text
            .find(&place.replace("$0", ""))
            .unwrap_or_else(|| panic!("{path} has no `{place}`"));
        let cursor = start + place.find("$0").unwrap_or(0);
        json!({"textDocument": {"uri": self.uri(path)}, "position": position(&text[..cursor])})
    }

    /// The hover's Markdown; empty when there is none.
    #[track_caller]
    pub fn hover(&mut self, path: &str, place: &str) -> String {
        let hover = self.request("textDocument/hover", self.at(path, place));
        self.short(hover["contents"]["value"].as_str().unwrap_or_default())
    }

    /// The diagnostics of an open file as it now is, or the latest of a closed one.
    #[track_caller]
    pub fn diagnostics(&mut self, path: &str) -> Vec<Value> {
        self.diagnostics_when(path, |_| true)
    }

    /// Waits until the diagnostics of a file are as `expected`.
    #[track_caller]
    pub fn diagnostics_when(
        &mut self,
        path: &str,
        expected: impl Fn(&[Value]) -> bool,
    ) -> Vec<Value> {
        let (uri, version) = (
            self.uri(path),
            json!(self.buffers.get(path).map(|buffer| buffer.1)),
        );
        loop {
            let latest = self
                .sent("textDocument/publishDiagnostics")
                .into_iter()
                .rfind(|it| it["uri"] == uri);
            let current = latest
                .filter(|it| it["version"] == version)
                .map(|it| it["diagnostics"].as_array().unwrap().clone());
            match current {
                Some(diagnostics) if expected(&diagnostics) => return diagnostics,
                _ => self.receive(),
            };
        }
    }

    /// The parameters of each message of one kind that the server has sent.
    pub fn sent(&self, method: &str) -> Vec<&Value> {
        self.received
            .iter()
            .filter(|it| it["method"] == method)
            .map(|it| &it["params"])
            .collect()
    }

    /// Waits for a message of one kind whose parameters are as `expected`, and returns those.
    #[track_caller]
    pub fn wait_for(&mut self, method: &str, expected: impl Fn(&Value) -> bool) -> Value {
        loop {
            match self.sent(method).into_iter().find(|it| expected(it)) {
                Some(params) => return params.clone(),
                None => self.receive(),
            };
        }
    }

    /// Waits for something that the server does without a word, such as writing a file.
    #[track_caller]
    pub fn wait_until(&self, is_done: impl Fn() -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !is_done() {
            assert!(Instant::now() < deadline, "the server never did it");
            std::thread::sleep(Duration::from_millis(10));
        }
    }

    /// The result of a request that must succeed.
    #[track_caller]
    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.try_request(method, params).unwrap()
    }

    /// The result of a request, or its error.
    #[track_caller]
    pub fn try_request(&mut self, method: &str, params: Value) -> Result<Value, Value> {
        let id = self.begin_request(method, params);
        self.response(id.into())
    }

    /// Waits for the result or the error of a request that was sent.
    #[track_caller]
    pub fn response(&mut self, id: Value) -> Result<Value, Value> {
        loop {
            if let Some(mut response) = self.receive().filter(|it| it["id"] == id) {
                return if response["error"].is_null() {
                    Ok(response["result"].take())
                } else {
                    Err(response["error"].take())
                };
            }
        }
    }

    /// Sends a request without waiting for its answer.
    pub fn begin_request(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({"method": method, "params": params}));
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.send_bytes(message.to_string().as_bytes());
    }

    pub fn send_bytes(&mut self, body: &[u8]) {
        let header = format!("Content-Length: {}\r\n\r\n", body.len());
        self.server
            .stdin
            .as_mut()
            .unwrap()
            .write_all(&[header.as_bytes(), body].concat())
            .unwrap();
    }

    /// Closes stdin and waits for the server to exit.
    pub fn quit(mut self) -> ExitStatus {
        self.server.wait().unwrap()
    }

    /// Takes the next message, and returns it if it is a response.
    #[track_caller]
    fn receive(&mut self) -> Option<Value> {
        let Ok(message) = self.messages.recv_timeout(PATIENCE) else {
            panic!(
                "the server has gone quiet after {:#}",
                json!(
                    self.received
                        .last_chunk::<3>()
                        .map_or(&self.received[..], |last| last)
                )
            );
        };
        let Some(method) = message["method"].as_str() else {
            return Some(message);
        };
        if !message["id"].is_null() {
            self.send(json!({"id": message["id"], "result": self.replies.get(method)}));
        }
        self.received.push(message);
        None
    }
}

/// Kills the server, as a crash of the editor would.
impl Drop for Editor {
    fn drop(&mut self) {
        self.server.kill().ok();
        self.server.wait().ok();
    }
}

/// The protocol's position at the end of `before`.
fn position(before: &str) -> Value {
    let line = before.rsplit('\n').next().unwrap();
    json!({"line": before.matches('\n').count(), "character": line.encode_utf16().count()})
}

fn read_message(output: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<_> = output
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let length = headers
        .iter()
        .find_map(|header| header.strip_prefix("Content-Length: "))?;
    serde_json::from_reader(output.take(length.parse().unwrap())).ok()
}
