//! The requests that we add to the protocol.

use std::future::pending;

use anyhow::Context;
use tower_lsp_server::jsonrpc::Result;
use tower_lsp_server::ls_types::Location;
use tracing::instrument;

use super::protocol::*;
use super::server::Server;
use super::session::WorkspacePath;
use super::view::ClientView;
use crate::api::editor::{self, AnchorRef, AnchorRow, NoteRow};
use crate::test_commands;

impl Server {
    #[instrument(level = "debug", skip_all)]
    pub(super) async fn locations(&self, params: LocationsParams) -> Result<Vec<Place>> {
        let find = move |view: &ClientView, path: &str| {
            let offset = view.offset(path, params.position).unwrap_or_default();
            let places = editor::places(&view.snapshot, path, offset, &params.query);
            Ok(places.into_iter().map(|place| view.place(place)).collect())
        };
        self.ask_until(self.require(Some(&params.uri))?, pending(), find)
            .await
    }

    #[instrument(level = "debug", skip_all)]
    pub(super) async fn decisions(&self, params: DecisionsParams) -> Result<Decisions> {
        let mut decisions = Decisions::default();
        if let Some(file) = params
            .uri
            .as_ref()
            .and_then(|uri| self.session.lock().locate(uri))
        {
            let governing = |view: &ClientView, path: &str| {
                Ok(notes(view, editor::governing_notes(&view.snapshot, path)))
            };
            decisions.governing = self.ask(file, governing).await?;
        }
        for root in self.roots() {
            let drifted = |view: &ClientView| notes(view, editor::drifted_notes(&view.snapshot));
            decisions
                .needs_review
                .extend(self.ask_in_background(root, pending(), drifted).await?);
        }
        decisions.needs_review.sort_by_key(|note| {
            let is_here = |it: &Anchor| Some(&it.location.uri) == params.uri.as_ref();
            let has_warning = note.anchors.iter().any(|it| it.is_warning);
            (!note.anchors.iter().any(is_here), !has_warning)
        });
        Ok(decisions)
    }

    #[instrument(level = "debug", skip_all)]
    pub(super) async fn diff_since_review(&self, target: AnchorParams) -> Result<Diff> {
        let (uri, editor::Diff { title, texts }) = (target.uri.clone(), self.diff(target).await?);
        let span = texts.after_span;
        let locate = move |view: &ClientView, _: &str| Ok(view.location(&texts.target.path, span));
        let Location { uri, range } = self.ask(self.require(Some(&uri))?, locate).await?;
        Ok(Diff {
            title,
            uri,
            range,
            before: texts.before.to_string(),
        })
    }

    pub(super) async fn diff(
        &self,
        AnchorParams { uri, note, anchor }: AnchorParams,
    ) -> Result<editor::Diff> {
        let find = |view: &ClientView, path: &str| {
            editor::diff_since_review(
                &view.snapshot,
                &AnchorRef {
                    note,
                    anchor,
                    path: path.into(),
                },
            )
        };
        self.ask(self.require(Some(&uri))?, find).await
    }

    #[instrument(level = "debug", skip_all)]
    pub(super) async fn test_runs(&self, params: SymbolParams) -> Result<Vec<TestRun>> {
        let find = move |view: &ClientView, path: &str| {
            let offset = view.offset(path, params.position).unwrap_or_default();
            let translate = |run: test_commands::TestRun| {
                Ok(TestRun {
                    folder: view.uri(&run.folder),
                    arguments: shlex::split(&run.command).context("a test command is misquoted")?,
                    line: run.line(),
                })
            };
            let runs = editor::test_runs(&view.snapshot, path, offset);
            runs.into_iter().map(translate).collect()
        };
        self.ask_until(self.require(Some(&params.uri))?, pending(), find)
            .await
    }

    /// Takes parameters because the library refuses `{}` for a method that has none.
    #[instrument(level = "debug", skip_all)]
    pub(super) async fn status(&self, _: serde_json::Value) -> Result<Status> {
        let mut workspaces = Vec::new();
        for root in self.roots() {
            workspaces.push(
                self.ask_in_background(root, pending(), workspace_status)
                    .await?,
            );
        }
        Ok(Status {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            workspaces,
        })
    }

    /// Waits for the whole index, with every write made so far.
    pub(super) async fn catch_up(&self, at: &WorkspacePath) -> Result<()> {
        let refresh = |view: &ClientView, _: &str| {
            view.workspace.live.refresh();
            Ok(())
        };
        self.ask(at.clone(), refresh).await
    }

    pub(super) fn roots(&self) -> Vec<WorkspacePath> {
        let workspaces = self.session.lock().workspaces();
        workspaces.into_iter().map(WorkspacePath::root_of).collect()
    }
}

fn workspace_status(view: &ClientView) -> WorkspaceStatus {
    let health = editor::health(&view.snapshot);
    WorkspaceStatus {
        root: view.uri(""),
        indexing: !view.snapshot.graph().is_complete(),
        files: health.files,
        notes: health.notes,
        needs_review: health.drifted_notes,
        violations: health.violations,
    }
}

fn notes(view: &ClientView, rows: Vec<NoteRow>) -> Vec<Note> {
    let anchor = |row: AnchorRow| Anchor {
        label: row.label,
        location: view.location(&row.at.path, row.span),
        needs_review: row.needs_review,
        is_warning: row.is_warning,
        target: view.target(row.at),
    };
    let note = |NoteRow {
                    note,
                    status,
                    reason,
                    anchors,
                }| Note {
        id: note.label(),
        title: note.title.value.clone(),
        kind: note.kind,
        status,
        summary: note.summary.clone(),
        reason,
        uri: view.uri(&note.path),
        root: view.uri(""),
        invariants: note
            .invariants
            .iter()
            .map(|it| Invariant {
                rule: it.text.value.clone(),
                severity: it.severity,
            })
            .collect(),
        anchors: anchors.into_iter().map(anchor).collect(),
    };
    rows.into_iter().map(note).collect()
}
