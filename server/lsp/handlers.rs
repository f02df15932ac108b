//! Takes each message of the protocol to the code that answers it.
//!
//! Invariant: a notification changes the session before its first `await`. The library polls
//! handlers in the order of their messages, so that keeps edits in order.

use std::future::pending;
use std::time::Duration;

use serde_json::Value;
use tower_lsp_server::LanguageServer;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;
use tracing::instrument;

use super::capabilities::Abilities;
use super::errors::parse;
use super::protocol::UnresolvedLens;
use super::server::Server;
use super::session::whole_text;
use super::view::ClientView;
use super::{actions, features, publish};

/// How long a hover waits to learn what needs review, which in a long history takes git a second.
const HOVER_PATIENCE: Duration = Duration::from_millis(50);

impl LanguageServer for Server {
    async fn initialize(&self, params: InitializeParams) -> Result<InitializeResult> {
        let abilities = self.set_abilities(Abilities::of(&params));
        self.configure(params.initialization_options.unwrap_or_default());
        let folders: Vec<_> = params
            .workspace_folders
            .into_iter()
            .flatten()
            .map(|folder| folder.uri)
            .collect();
        #[expect(
            deprecated,
            reason = "a client without workspace folders sends only this"
        )]
        let root = params.root_uri;
        *self.first_folders.lock() = if folders.is_empty() {
            Vec::from_iter(root)
        } else {
            folders
        };
        let server_info = ServerInfo {
            name: "precedent".to_owned(),
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
        };
        Ok(InitializeResult {
            capabilities: abilities.offered(),
            server_info: Some(server_info),
            ..Default::default()
        })
    }

    async fn initialized(&self, _: InitializedParams) {
        let folders = std::mem::take(&mut *self.first_folders.lock());
        self.add_folders(folders).await;
        let registrations = self.abilities().registrations();
        if !registrations.is_empty()
            && let Err(error) = self.client.register_capability(registrations).await
        {
            tracing::warn!("the editor refused the features for notes: {error}");
        }
    }

    async fn shutdown(&self) -> Result<()> {
        self.record_held_confirmations().await;
        Ok(())
    }

    async fn did_change_configuration(&self, params: DidChangeConfigurationParams) {
        if let Some(settings) = params.settings.get("precedent") {
            self.configure(settings.clone());
        } else if self.abilities().gives_configuration() {
            let section = ConfigurationItem {
                scope_uri: None,
                section: Some("precedent".to_owned()),
            };
            let answer = self
                .client
                .configuration(vec![section])
                .await
                .unwrap_or_default();
            // A client with no such section must not undo its initialization options.
            if let Some(settings) = answer
                .into_iter()
                .find(|it| it.as_object().is_some_and(|keys| !keys.is_empty()))
            {
                self.configure(settings);
            }
        }
    }

    async fn did_change_workspace_folders(&self, params: DidChangeWorkspaceFoldersParams) {
        for folder in &params.event.removed {
            self.session.lock().remove_folder(&folder.uri);
        }
        self.add_folders(
            params
                .event
                .added
                .into_iter()
                .map(|folder| folder.uri)
                .collect(),
        )
        .await;
        publish::send_status(self).await;
    }

    async fn did_open(&self, params: DidOpenTextDocumentParams) {
        let TextDocumentItem {
            uri, version, text, ..
        } = params.text_document;
        self.update(|session, start| session.open(uri, version, vec![whole_text(text)], start))
            .await;
    }

    async fn did_change(&self, params: DidChangeTextDocumentParams) {
        let document = params.text_document;
        self.update(|session, _| {
            session.change(&document.uri, document.version, params.content_changes)
        })
        .await;
    }

    async fn did_save(&self, params: DidSaveTextDocumentParams) {
        self.session.lock().save(&params.text_document.uri);
        self.record_held_confirmations().await;
    }

    async fn did_close(&self, params: DidCloseTextDocumentParams) {
        self.session.lock().close(&params.text_document.uri);
        self.record_held_confirmations().await;
    }

    #[instrument(level = "debug", skip_all)]
    async fn hover(&self, params: HoverParams) -> Result<Option<Hover>> {
        let TextDocumentPositionParams {
            text_document,
            position,
        } = params.text_document_position_params;
        let hover = |shows_drift| {
            self.read(&text_document.uri, move |view, path| {
                features::hover(view, path, position, shows_drift)
            })
        };
        let without_drift = async {
            tokio::time::sleep(HOVER_PATIENCE).await;
            hover(false).await
        };
        tokio::select! {
            biased;
            full = hover(true) => full,
            quick = without_drift => quick,
        }
    }

    #[instrument(level = "debug", skip_all)]
    async fn code_lens(&self, params: CodeLensParams) -> Result<Option<Vec<CodeLens>>> {
        let uri = &params.text_document.uri;
        let version = self.version(uri);
        let _turn = self.lens_turn.acquire().await;
        self.read_version(uri, version, move |view, path| {
            features::lenses(view, path, version)
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn code_lens_resolve(&self, lens: CodeLens) -> Result<CodeLens> {
        let Some(data) = &lens.data else {
            return Ok(lens);
        };
        let UnresolvedLens {
            uri,
            version,
            offset,
            count,
        } = parse(data.clone())?;
        let _turn = self.lens_turn.acquire().await;
        let command = self.read_version(&uri, version, move |view, path| {
            features::count(view, path, count, offset)
        });
        let command = command.await?.ok_or_else(Error::content_modified)?;
        Ok(CodeLens {
            command: Some(command),
            ..lens
        })
    }

    #[instrument(level = "debug", skip_all)]
    async fn code_action(&self, params: CodeActionParams) -> Result<Option<CodeActionResponse>> {
        let CodeActionParams {
            text_document,
            range,
            context,
            ..
        } = params;
        let uri = &text_document.uri;
        self.read_version(uri, self.version(uri), move |view, path| {
            actions::code_actions(view, path, range, &context)
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn completion(&self, params: CompletionParams) -> Result<Option<CompletionResponse>> {
        let (cursor, context) = (params.text_document_position, params.context);
        self.read(&cursor.text_document.uri, move |view, path| {
            features::completion(view, path, cursor.position, context)
        })
        .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn goto_definition(
        &self,
        params: GotoDefinitionParams,
    ) -> Result<Option<GotoDefinitionResponse>> {
        self.read_at(params.text_document_position_params, features::definition)
            .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn references(&self, params: ReferenceParams) -> Result<Option<Vec<Location>>> {
        self.read_at(params.text_document_position, features::references)
            .await
    }

    #[instrument(level = "debug", skip_all)]
    async fn execute_command(&self, params: ExecuteCommandParams) -> Result<Option<Value>> {
        let argument = params
            .arguments
            .into_iter()
            .next()
            .unwrap_or_else(|| serde_json::json!({}));
        self.execute(&params.command, argument).await.map(Some)
    }
}

impl Server {
    /// Answers a request about a file; with nothing, if the file is in no workspace.
    async fn read<T: Send + 'static>(
        &self,
        uri: &Uri,
        work: impl FnOnce(&ClientView, &str) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let Some(at) = self.session.lock().locate(uri) else {
            return Ok(None);
        };
        self.ask_until(at, pending(), |view, path| Ok(work(view, path)))
            .await
    }

    /// As [`Self::read`], for a request about a cursor.
    async fn read_at<T: Send + 'static>(
        &self,
        cursor: TextDocumentPositionParams,
        work: fn(&ClientView, &str, Position) -> Option<T>,
    ) -> Result<Option<T>> {
        self.read(&cursor.text_document.uri, move |view, path| {
            work(view, path, cursor.position)
        })
        .await
    }

    fn version(&self, uri: &Uri) -> Option<i32> {
        let at = self.session.lock().locate(uri)?;
        at.workspace.version(&at.path)
    }

    /// As [`Self::read`], for an answer whose ranges hold only for this version of the file.
    async fn read_version<T: Send + 'static>(
        &self,
        uri: &Uri,
        version: Option<i32>,
        work: impl FnOnce(&ClientView, &str) -> Option<T> + Send + 'static,
    ) -> Result<Option<T>> {
        let check = || {
            if self.version(uri) == version {
                Ok(())
            } else {
                Err(Error::content_modified())
            }
        };
        check()?;
        let Some(at) = self.session.lock().locate(uri) else {
            return Ok(None);
        };
        let edited = at.workspace.edited(&at.path, version);
        let answer = self.ask_until(at.clone(), edited, |view, path| Ok(work(view, path)));
        let answer = answer.await?;
        check().map(|()| answer)
    }
}
