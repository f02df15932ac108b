//! One snapshot in the protocol's terms: URIs, UTF-16 ranges and diagnostics.

use std::sync::Arc;

use tower_lsp_server::ls_types::*;

use super::capabilities::Abilities;
use super::open_workspace::OpenWorkspace;
use super::protocol;
use super::settings::Settings;
use crate::api::editor::AnchorRef;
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

    /// Some Markdown as a link to a file, at a 1-based line if there is one.
    pub(crate) fn link(&self, text: &str, path: &str, line: Option<u32>) -> String {
        // Editors leave parentheses in a URI as they are, and one would end a Markdown link.
        let uri = self
            .uri(path)
            .as_str()
            .replace('(', "%28")
            .replace(')', "%29");
        let fragment = line.map(|it| format!("#L{it}")).unwrap_or_default();
        format!("[{text}]({uri}{fragment})")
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
            related_information: (self.abilities.takes_related_information())
                .then(|| related.collect()),
            ..Diagnostic::default()
        }
    }
}
