//! The commands that run on the server: those that write, and those that stand in for a client's.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;

use anyhow::Context;
use serde_json::{Value, json};
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::errors::{failure, parse};
use super::protocol::{
    AnchorParams, ConfirmParams, CreateNoteParams, LocationsParams, Place, SuggestParams,
    SymbolParams, command,
};
use super::server::Server;
use super::session::WorkspacePath;
use super::uris::file_uri;
use super::view::ClientView;
use crate::api::editor::{self, Anchored};
use crate::files::paths::file_name;
use crate::notes::edit::slug;

/// The most buttons that fit in a message.
const CHOICES: usize = 12;

impl Server {
    pub(super) async fn execute(&self, name: &str, argument: Value) -> Result<Value> {
        match name {
            command::APPLY_EDIT => Ok(json!(self.client.apply_edit(parse(argument)?).await?)),
            command::CONFIRM => self.confirm(parse(argument)?).await,
            command::CREATE_NOTE => self.create_note(parse(argument)?).await,
            command::OPEN => self.open(parse(argument)?).await.map(|()| Value::Null),
            command::OPEN_DIFF => self.open_diff(parse(argument)?).await.map(|()| Value::Null),
            command::SHOW_TEST_COMMANDS => self.show_test_commands(parse(argument)?).await,
            command::SUGGEST_ANCHORS => self.suggest_anchors(parse(argument)?).await,
            _ => Err(Error::invalid_params(format!("no command `{name}`"))),
        }
    }

    async fn confirm(&self, params: ConfirmParams) -> Result<Value> {
        let at = self.require(params.uri.as_ref())?;
        self.catch_up(&at).await?;
        let confirm = move |view: &ClientView, path: &str| {
            let reason = params.reason.unwrap_or_default();
            match params.note {
                Some(note) => {
                    editor::confirm(&view.snapshot, &note, params.anchor.as_deref(), &reason)
                }
                None => editor::confirm_file(&view.snapshot, path, &reason),
            }
        };
        at.workspace.has_confirmed.store(true, Relaxed);
        let message = self.ask(at.clone(), confirm).await?;
        self.record_held_in(at).await?;
        Ok(json!({"message": message}))
    }

    /// Records the confirmations of code that was unsaved, if it is saved by now.
    pub(super) async fn record_held_confirmations(&self) {
        for root in self.roots() {
            if root.workspace.has_confirmed.load(Relaxed)
                && let Err(error) = self.record_held_in(root).await
            {
                let message = format!(
                    "precedent: a confirmation was not recorded: {}",
                    error.message
                );
                self.client.show_message(MessageType::ERROR, message).await;
            }
        }
    }

    async fn record_held_in(&self, at: WorkspacePath) -> Result<()> {
        let record = |view: &ClientView, _: &str| {
            let outcome = editor::record_held_confirmations(&view.snapshot);
            view.workspace.live.refresh();
            view.workspace.live.renew();
            outcome
        };
        self.ask(at, record).await
    }

    async fn show_test_commands(&self, symbol: SymbolParams) -> Result<Value> {
        let runs = self.test_runs(symbol).await?;
        let lines: Vec<_> = runs.iter().map(|it| it.line.as_str()).collect();
        let message = match lines.is_empty() {
            true => "No test was found that a known runner can run.".to_owned(),
            false => lines.join("\n"),
        };
        self.client.show_message(MessageType::INFO, message).await;
        Ok(json!(runs))
    }

    async fn create_note(&self, params: CreateNoteParams) -> Result<Value> {
        let at = self.require(params.uri.as_ref())?;
        self.catch_up(&at).await?;
        let is_titled = params.title.is_some();
        let create = move |view: &ClientView, path: &str| {
            let at_cursor =
                || Anchored::at(&view.snapshot, path, view.offset(path, params.position?)?);
            let code = params.symbol.map(Anchored::Symbol).or_else(at_cursor);
            editor::create_note(&view.snapshot, params.title, params.kind, code)
        };
        let path = self.ask(at.clone(), create).await?;
        self.catch_up(&at).await?;
        let locate = move |view: &ClientView, _: &str| {
            Ok(view.location(&path, editor::first_blank(&view.snapshot, &path, is_titled)))
        };
        let note = self.ask(at, locate).await?;
        let uri = json!(note.uri);
        self.show(note).await?;
        Ok(json!({"uri": uri}))
    }

    /// Shows what is proposed, and writes it only if the user agrees.
    async fn suggest_anchors(&self, SuggestParams { uri, note }: SuggestParams) -> Result<Value> {
        let at = self.require(Some(&uri))?;
        self.catch_up(&at).await?;
        let key = note.clone();
        let suggest =
            move |view: &ClientView, _: &str| editor::suggested_anchors(&view.snapshot, &key);
        let anchors = self.ask(at.clone(), suggest).await?;
        let answer = json!({"anchors": anchors});
        if anchors.is_empty() {
            let message = "No anchor is sure enough to propose.";
            self.client.show_message(MessageType::INFO, message).await;
            return Ok(answer);
        }
        let listed: Vec<_> = anchors
            .iter()
            .map(|it| format!("{}: {}", it.key, it.value))
            .collect();
        let question = format!("Add these anchors to the note? {}", listed.join("; "));
        let add = MessageActionItem {
            title: "Add".to_owned(),
            properties: Default::default(),
        };
        let asked = self
            .client
            .show_message_request(MessageType::INFO, question, Some(vec![add]));
        if asked.await?.is_some() {
            let accept = move |view: &ClientView, _: &str| {
                editor::accept_anchors(&view.snapshot, &note, &anchors)
            };
            self.ask(at.clone(), accept).await?;
            self.catch_up(&at).await?;
        }
        Ok(answer)
    }

    async fn open(&self, params: LocationsParams) -> Result<()> {
        let title = params.title.clone();
        let mut places = self.locations(params).await?;
        let chosen = match places.len() {
            0 => {
                self.client
                    .show_message(MessageType::INFO, format!("{title}: nothing found"))
                    .await;
                None
            }
            1 => Some(0),
            _ => self.choose(&title, &places).await?,
        };
        match chosen {
            Some(at) => self.show(places.swap_remove(at).location).await,
            None => Ok(()),
        }
    }

    async fn choose(&self, title: &str, places: &[Place]) -> Result<Option<usize>> {
        let choice = |place: &Place| {
            let (path, line) = (
                place.location.uri.path().decode().to_string_lossy(),
                place.location.range.start.line + 1,
            );
            MessageActionItem {
                title: format!("{} ({}:{line})", place.label, file_name(&path)),
                properties: Default::default(),
            }
        };
        let choices: Vec<_> = places.iter().take(CHOICES).map(choice).collect();
        let cut = if choices.len() < places.len() {
            format!(" (the first {CHOICES} of {})", places.len())
        } else {
            String::new()
        };
        let chosen = self
            .client
            .show_message_request(
                MessageType::INFO,
                format!("{title}{cut}"),
                Some(choices.clone()),
            )
            .await?;
        Ok(chosen.and_then(|chosen| choices.iter().position(|it| it.title == chosen.title)))
    }

    async fn open_diff(&self, target: AnchorParams) -> Result<()> {
        let diff = self.diff(target).await?;
        let file = self.write_scratch(
            &format!("{}.diff", slug(&diff.title)),
            &diff.texts.unified(),
        );
        let uri = file_uri(&file.context("cannot write the diff").map_err(failure)?);
        self.show(Location::new(uri, Range::default())).await
    }

    fn write_scratch(&self, name: &str, text: &str) -> std::io::Result<PathBuf> {
        let mut scratch = self.scratch.lock();
        let folder = match &mut *scratch {
            Some(folder) => folder,
            empty => empty.insert(tempfile::TempDir::with_prefix("precedent-")?),
        };
        let file = folder.path().join(name);
        std::fs::write(&file, text).map(|()| file)
    }

    /// Opens a place. If the client cannot do that, shows the place's name.
    async fn show(&self, Location { uri, range }: Location) -> Result<()> {
        if self.abilities().shows_documents() {
            let params = ShowDocumentParams {
                uri,
                external: None,
                take_focus: Some(true),
                selection: Some(range),
            };
            return self.client.show_document(params).await.map(drop);
        }
        let place = format!(
            "{}:{}",
            uri.path().decode().to_string_lossy(),
            range.start.line + 1
        );
        self.client
            .show_message(MessageType::INFO, format!("See {place}"))
            .await;
        Ok(())
    }
}
