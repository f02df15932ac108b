//! One snapshot in the protocol's terms: URIs, UTF-16 ranges, diagnostics and commands.

use std::sync::Arc;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::open_workspace::OpenWorkspace;
use super::protocol::{self, LocationsParams, command};
use super::settings::Settings;
use crate::api::editor::{self, Action, AnchorRef, Offer, Query};
use crate::govern::{Finding, Place, Severity};
use crate::syntax::Span;
use crate::workspace::{self, Document, Snapshot};

pub(super) const SOURCE: &str = "precedent";

pub(super) struct ClientView {
    pub snapshot: Arc<Snapshot>,
    pub workspace: Arc<OpenWorkspace>,
    pub abilities: Arc<Abilities>,
    pub settings: Arc<Settings>,
}

pub(super) fn to_engine(position: Position) -> workspace::Position {
    workspace::Position {
        line: position.line,
        column: position.character,
    }
}

impl ClientView {
    /// Blocks to parse the edits made so far.
    pub(crate) fn new(
        workspace: Arc<OpenWorkspace>,
        abilities: Arc<Abilities>,
        settings: Arc<Settings>,
    ) -> Self {
        Self {
            snapshot: workspace.live.snapshot(),
            workspace,
            abilities,
            settings,
        }
    }

    pub(crate) fn uri(&self, path: &str) -> Uri {
        self.workspace.uri(path)
    }

    /// `None` for a file that the workspace leaves alone.
    pub(crate) fn offset(&self, path: &str, position: Position) -> Option<u32> {
        Some(self.snapshot.document(path)?.offset(to_engine(position)))
    }

    pub(crate) fn range(&self, path: &str, span: Span) -> Range {
        // Many places are the start of a file, which need not be read for that.
        let Some(document) = Some(path)
            .filter(|_| span.end > 0)
            .and_then(|path| self.document(path))
        else {
            return Range::default();
        };
        let [start, end] = [span.start, span.end].map(|offset| document.position(offset));
        Range::new(
            Position::new(start.line, start.column),
            Position::new(end.line, end.column),
        )
    }

    /// Notes outside the workspace are no files of the snapshot, but carry their own text.
    fn document(&self, path: &str) -> Option<Arc<Document>> {
        match self
            .snapshot
            .notes()
            .in_file(path)
            .first()
            .filter(|note| note.is_external())
        {
            Some(note) => Some(Arc::new(Document::new(note.text.clone()))),
            None => self.snapshot.document(path),
        }
    }

    pub(crate) fn location(&self, path: &str, span: Span) -> Location {
        Location::new(self.uri(path), self.range(path, span))
    }

    pub(crate) fn locations(&self, places: &[Place]) -> Vec<Location> {
        places
            .iter()
            .map(|place| self.location(&place.path, place.span))
            .collect()
    }

    pub(crate) fn place(&self, place: Place) -> protocol::Place {
        protocol::Place {
            location: self.location(&place.path, place.span),
            label: place.label,
        }
    }

    pub(crate) fn target(&self, at: AnchorRef) -> protocol::AnchorParams {
        protocol::AnchorParams {
            uri: self.uri(&at.path),
            note: at.note,
            anchor: at.anchor,
        }
    }

    pub(crate) fn diagnostic(&self, finding: Finding) -> Diagnostic {
        let related = finding
            .related
            .into_iter()
            .map(|place| DiagnosticRelatedInformation {
                location: self.location(&place.path, place.span),
                message: place.label,
            });
        Diagnostic {
            range: self.range(&finding.path, finding.span),
            severity: Some(match finding.severity {
                Severity::Error => DiagnosticSeverity::ERROR,
                Severity::Warning => DiagnosticSeverity::WARNING,
                Severity::Info => DiagnosticSeverity::INFORMATION,
                Severity::Hint => DiagnosticSeverity::HINT,
            }),
            code: Some(NumberOrString::String(finding.code.to_string())),
            source: Some(SOURCE.to_owned()),
            message: finding.message,
            related_information: Some(related.collect()),
            ..Diagnostic::default()
        }
    }

    /// The command for an offer made in the file `path`: the client's own where it has one.
    /// `None` for an edit, which needs no command.
    pub(crate) fn command(&self, path: &str, Offer { title, action }: Offer) -> Option<Command> {
        let either = |on_client, on_server| {
            if self.abilities.has_command(on_client) {
                on_client
            } else {
                on_server
            }
        };
        let uri = self.uri(path);
        let (name, arguments) = match action {
            Action::Show { query, offset } => {
                let position = self
                    .range(
                        path,
                        Span {
                            start: offset,
                            end: offset,
                        },
                    )
                    .start;
                match self.references(path, offset, &query) {
                    Some(locations) => (
                        command::SHOW_REFERENCES,
                        vec![json!(uri), json!(position), locations],
                    ),
                    None => {
                        let params = LocationsParams {
                            uri,
                            position,
                            title: title.clone(),
                            query,
                        };
                        (
                            either(command::SHOW_LOCATIONS, command::OPEN),
                            vec![json!(params)],
                        )
                    }
                }
            }
            Action::Confirm { note, anchor } => (
                command::CONFIRM,
                vec![json!({"uri": uri, "note": note, "anchor": anchor})],
            ),
            Action::SuggestAnchors(note) => (
                command::SUGGEST_ANCHORS,
                vec![json!({"uri": uri, "note": note})],
            ),
            Action::Diff(at) => (
                either(command::SHOW_DIFF, command::OPEN_DIFF),
                vec![json!(self.target(at))],
            ),
            Action::NewDecision { symbol } => (
                either(command::NEW_DECISION, command::CREATE_NOTE),
                vec![json!({"uri": uri, "symbol": symbol})],
            ),
            Action::Edit { .. } => return None,
        };
        Some(Command::new(title, name.to_owned(), Some(arguments)))
    }

    /// The locations themselves, for a client whose only list is the built-in one.
    fn references(&self, path: &str, offset: u32, query: &Query) -> Option<Value> {
        let needs_them = self.abilities.has_command(command::SHOW_REFERENCES)
            && !self.abilities.has_command(command::SHOW_LOCATIONS);
        let places = needs_them.then(|| editor::places(&self.snapshot, path, offset, query))?;
        (!places.is_empty()).then(|| json!(self.locations(&places)))
    }
}
