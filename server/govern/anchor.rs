//! The ties between a note and code, seen from either end.

use std::sync::Arc;

use serde::Serialize;

use super::catalog::Entry;
use super::{Place, Severity};
use crate::graph::{Symbol, SymbolId};
use crate::notes::{Drift, Located, Note};
use crate::revision::{Extent, Location};
use crate::syntax::Span;

/// How a note names code, closest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AnchorKind {
    Symbol,
    Citation,
    Mention,
    File,
    Package,
    Scope,
}

/// Something that a note names, and what that is today.
#[derive(Clone)]
pub(crate) struct Anchor {
    pub(super) entry: Arc<Entry>,
    pub note: Arc<Note>,
    pub kind: AnchorKind,
    /// Its text is the anchor's key in `confirm`, `since_review` and the review record.
    pub written: Located,
    /// Written in the prose rather than in `symbols` or `applies_to`.
    pub in_prose: bool,
    /// A mention that is not strong. It can be followed from the note, but governs nothing.
    pub is_in_passing: bool,
    pub resolution: Resolution,
    /// One for each file that holds a part of it; for an ambiguous anchor, the candidates.
    pub targets: Vec<Target>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Resolution {
    Found,
    /// Followed to a new place or name, with the text that would name it there.
    Moved(String),
    /// A mention of two or three types of one name. It shows on each, and never drifts.
    Shared,
    Ambiguous,
    Missing,
    /// Not found so far, in an index that is still being built.
    Pending,
}

/// A symbol or a whole file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub path: Arc<str>,
    /// `None` for a whole file. For a type's members in another file, the first of them.
    pub symbol: Option<SymbolId>,
    /// The qualified name; `None` for a whole file.
    pub name: Option<String>,
    /// The symbol's name; empty, at the start, for a whole file.
    pub span: Span,
    pub line: u32,
}

/// A note that governs some code, by its closest anchor.
#[derive(Clone, Debug)]
pub(crate) struct Governing {
    pub note: Arc<Note>,
    pub kind: AnchorKind,
    /// The anchor's key; for a citation, the words that cite.
    pub anchor: Arc<str>,
    /// The note only mentions the code, so the link is inferred.
    pub in_prose: bool,
    /// The file that holds the anchored code.
    pub path: Arc<str>,
    /// The anchored symbol, which may be a type around the one asked about or a symbol that it
    /// calls. `None` when the note governs the whole file.
    pub symbol: Option<SymbolId>,
    /// The note governs `symbol`, and the code asked about only calls that.
    pub indirect: bool,
    /// Among scopes, the greater is the narrower.
    pub narrowness: u32,
}

/// How anchored code stands to its baseline, least urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
#[expect(
    clippy::enum_variant_names,
    reason = "users know the state as `needs_review`"
)]
pub(crate) enum Review {
    /// An anchor of this kind keeps no baseline.
    Untracked,
    Current,
    Unconfirmed,
    NeedsReview,
}

impl Anchor {
    pub(crate) fn key(&self) -> &str {
        &self.written.value
    }

    /// The code that the note governs through this anchor.
    pub(crate) fn governed(&self) -> &[Target] {
        match self.resolution {
            _ if self.is_in_passing => &[],
            Resolution::Ambiguous => &[],
            _ => &self.targets,
        }
    }

    /// Whether `location` is that of one of its targets, but not of `target`.
    pub(super) fn has_other_part_at(&self, target: &Target, location: &Location) -> bool {
        (self.targets.iter()).any(|it| it != target && it.location() == *location)
    }

    /// What a change in its code raises, if it keeps a baseline and so can be confirmed.
    pub(crate) fn drift_severity(&self) -> Option<Severity> {
        let is_certain = !matches!(self.resolution, Resolution::Shared | Resolution::Ambiguous);
        let severity = self.kind.drift_severity(&self.note);
        let severity = severity.filter(|_| is_certain && !self.is_in_passing)?;
        Some(if self.in_prose {
            Severity::Info
        } else {
            severity
        })
    }
}

impl AnchorKind {
    pub(super) fn extent(self) -> Extent {
        match self {
            Self::Mention => Extent::TypeHeader,
            _ => Extent::Whole,
        }
    }

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Symbol => "symbol",
            Self::Citation => "citation",
            Self::Mention => "mention",
            Self::File => "file",
            Self::Package => "package",
            Self::Scope => "scope",
        }
    }

    /// What a change raises under an anchor of this kind in `note`, if it keeps a baseline.
    pub(crate) fn drift_severity(self, note: &Note) -> Option<Severity> {
        match (self, note.drift) {
            _ if note.is_personal() => None,
            (Self::Citation | Self::Package, _) | (_, Some(Drift::Off)) => None,
            // It is inferred, so it never fails a check.
            (Self::Mention, _) => Some(Severity::Info),
            (Self::Symbol, None) | (_, Some(Drift::Warning)) => Some(Severity::Warning),
            (Self::Scope, _) => None,
            (_, None | Some(Drift::Info)) => Some(Severity::Info),
        }
    }
}

impl Target {
    pub(crate) fn of_symbol(symbol: Symbol<'_>) -> Self {
        Self {
            path: symbol.path.into(),
            symbol: Some(symbol.id),
            name: Some(symbol.qualified_name()),
            span: symbol.definition.name_span,
            line: symbol.line(),
        }
    }

    pub(crate) fn of_file(path: Arc<str>) -> Self {
        Self {
            path,
            symbol: None,
            name: None,
            span: Span::default(),
            line: 1,
        }
    }

    pub(super) fn location(&self) -> Location {
        Location {
            path: self.path.clone(),
            name: self.name.clone(),
        }
    }

    /// The symbol's name, or the file's path.
    pub(crate) fn label(&self) -> &str {
        self.name.as_deref().unwrap_or(&self.path)
    }

    /// `path#Class.name`, or the file's path.
    pub(crate) fn address(&self) -> String {
        match &self.name {
            Some(name) => format!("{}#{name}", self.path),
            None => self.path.to_string(),
        }
    }

    pub(crate) fn place(&self, label: impl Into<String>) -> Place {
        Place {
            path: self.path.clone(),
            span: self.span,
            line: self.line,
            label: label.into(),
        }
    }
}

impl Entry {
    pub(super) fn anchor(
        self: &Arc<Self>,
        kind: AnchorKind,
        resolution: Resolution,
        targets: Vec<Target>,
    ) -> Anchor {
        Anchor {
            entry: self.clone(),
            note: self.note.clone(),
            kind,
            written: self.written.clone(),
            in_prose: self.in_prose(),
            is_in_passing: false,
            resolution,
            targets,
        }
    }
}
