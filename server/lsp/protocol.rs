//! What we add to the protocol, as `docs/lsp.md` describes it.

use serde::{Deserialize, Serialize};
use tower_lsp_server::ls_types::notification::Notification;
use tower_lsp_server::ls_types::{Location, Position, Range, Uri};

use crate::api::editor::{Count, Query};
use crate::notes::{Kind, Severity, Status as NoteStatus};

pub(super) mod command {
    pub(crate) const APPLY_EDIT: &str = "precedent.applyEdit";
    pub(crate) const CONFIRM: &str = "precedent.confirm";
    pub(crate) const CREATE_NOTE: &str = "precedent.createNote";
    pub(crate) const OPEN: &str = "precedent.open";
    pub(crate) const OPEN_DIFF: &str = "precedent.openDiff";
    pub(crate) const SHOW_TEST_COMMANDS: &str = "precedent.showTestCommands";
    pub(crate) const SUGGEST_ANCHORS: &str = "precedent.suggestAnchors";
    pub(crate) const ON_SERVER: [&str; 7] = [
        APPLY_EDIT,
        CONFIRM,
        CREATE_NOTE,
        OPEN,
        OPEN_DIFF,
        SHOW_TEST_COMMANDS,
        SUGGEST_ANCHORS,
    ];

    // A client may implement these.
    pub(crate) const SHOW_LOCATIONS: &str = "precedent.showLocations";
    pub(crate) const SHOW_REFERENCES: &str = "editor.action.showReferences";
    pub(crate) const SHOW_TESTS: &str = "precedent.showTests";
    pub(crate) const SHOW_DIFF: &str = "precedent.showDiff";
    pub(crate) const CONFIRM_WITH_REASON: &str = "precedent.confirmWithReason";
    pub(crate) const NEW_DECISION: &str = "precedent.newDecision";
    pub(crate) const TRIGGER_SUGGEST: &str = "editor.action.triggerSuggest";
}

#[derive(Debug, Deserialize)]
pub(super) struct ConfirmParams {
    pub uri: Option<Uri>,
    pub note: Option<String>,
    pub anchor: Option<String>,
    pub reason: Option<String>,
}

#[derive(Debug, Deserialize)]
pub(super) struct SuggestParams {
    pub uri: Uri,
    pub note: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct CreateNoteParams {
    pub uri: Option<Uri>,
    pub title: Option<String>,
    pub kind: Option<String>,
    pub symbol: Option<String>,
    pub position: Option<Position>,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct LocationsParams {
    pub uri: Uri,
    pub position: Position,
    pub title: String,
    pub query: Query,
}

/// The definition at a position.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct SymbolParams {
    pub uri: Uri,
    pub position: Position,
}

#[derive(Debug, Serialize)]
pub(super) struct TestRun {
    pub folder: Uri,
    /// The program and its arguments, which need no shell.
    pub arguments: Vec<String>,
    /// The same for a POSIX shell at the root of the repository.
    pub line: String,
}

/// The `data` of a lens that is yet to be counted.
#[derive(Debug, Serialize, Deserialize)]
pub(super) struct UnresolvedLens {
    pub uri: Uri,
    pub version: Option<i32>,
    pub offset: u32,
    pub count: Count,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct AnchorParams {
    pub uri: Uri,
    pub note: String,
    pub anchor: String,
}

#[derive(Debug, Serialize)]
pub(super) struct Place {
    #[serde(flatten)]
    pub location: Location,
    pub label: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct DecisionsParams {
    pub uri: Option<Uri>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Decisions {
    pub governing: Vec<Note>,
    pub needs_review: Vec<Note>,
}

#[derive(Debug, Serialize)]
pub(super) struct Note {
    pub id: String,
    pub title: String,
    pub kind: Kind,
    pub status: NoteStatus,
    pub summary: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    pub uri: Uri,
    /// The repository whose code it governs.
    pub root: Uri,
    pub invariants: Vec<Invariant>,
    pub anchors: Vec<Anchor>,
}

#[derive(Debug, Serialize)]
pub(super) struct Invariant {
    pub rule: String,
    pub severity: Severity,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Anchor {
    pub label: String,
    pub location: Location,
    pub needs_review: bool,
    pub is_warning: bool,
    pub target: AnchorParams,
}

#[derive(Debug, Serialize)]
pub(super) struct Diff {
    pub title: String,
    pub uri: Uri,
    pub range: Range,
    pub before: String,
}

#[derive(Debug, Deserialize)]
pub(super) struct ReviewParams {
    pub uri: Option<Uri>,
    pub targets: Option<Vec<String>>,
    pub base: Option<String>,
}

#[derive(Debug, Serialize)]
pub(super) struct Review {
    pub markdown: String,
    pub text: String,
    pub locations: Vec<ReviewedPlace>,
}

#[derive(Debug, Serialize)]
pub(super) struct ReviewedPlace {
    #[serde(flatten)]
    pub place: Place,
    pub role: &'static str,
}

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Status {
    pub version: String,
    pub workspaces: Vec<WorkspaceStatus>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct WorkspaceStatus {
    pub root: Uri,
    pub indexing: bool,
    pub files: usize,
    pub notes: usize,
    pub needs_review: usize,
    pub violations: usize,
}

pub(super) enum DidChange {}

impl Notification for DidChange {
    type Params = Status;
    const METHOD: &'static str = "precedent/didChange";
}
