//! Something that a check reports, in the one shape that every door translates.

use std::fmt;
use std::sync::Arc;

use serde::{Serialize, Serializer};

use crate::notes::{self, Located, Note};
use crate::syntax::Span;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct Finding {
    pub code: Code,
    pub severity: Severity,
    /// The note's id.
    pub note: Option<String>,
    /// The note's `Note::key`, which unlike its id is unique.
    #[serde(skip)]
    pub note_key: Option<String>,
    pub path: Arc<str>,
    #[serde(skip)]
    pub span: Span,
    pub line: u32,
    /// The qualified name of the symbol that it is about, or in.
    pub symbol: Option<String>,
    pub message: String,
    /// The next step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    /// The anchor that it is about, as `confirm` and `since_review` take it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anchor: Option<String>,
    /// For drift, when it is asked for: the code's diff since the review.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub diff: Option<String>,
    /// Alternatives, best first.
    #[serde(skip)]
    pub fixes: Vec<Fix>,
    /// For drift and violations, the first is the anchor or the rule in the note.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub related: Vec<Place>,
    /// In the review of a change: it was there before.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub standing: bool,
    /// The text that it is about, by which it is known again after lines have moved.
    #[serde(skip)]
    pub matched: String,
    /// It is about something that is missing, so `matched` is the rule's text, and no code.
    #[serde(skip)]
    pub is_omission: bool,
}

/// What kind of finding it is: the same word in JSON, SARIF and LSP diagnostics.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Code {
    Violation,
    InvalidNote,
    NeedsReview,
    BrokenAnchor,
    AmbiguousAnchor,
    Unconfirmed,
    MovedAnchor,
    StaleCitation,
    /// A rule that can be neither proved nor refuted.
    Undetermined,
    /// Governed code that a rule could not read.
    Unchecked,
    Invariant,
    BlastRadius,
    /// Any other lint, by its name.
    Lint(&'static str),
}

/// Least first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Severity {
    Hint,
    Info,
    Warning,
    Error,
}

/// A labelled range in a file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Place {
    pub path: Arc<str>,
    #[serde(skip)]
    pub span: Span,
    pub line: u32,
    pub label: String,
}

/// Text to put in place of a span of the finding's own file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Fix {
    pub title: String,
    pub span: Span,
    pub text: String,
    /// The other places that say the same, each with its new text.
    pub repeats: Vec<(Span, String)>,
}

impl Fix {
    /// All that it replaces. No two overlap.
    pub(crate) fn edits(&self) -> impl Iterator<Item = (Span, &str)> {
        let repeats = self.repeats.iter().map(|(span, text)| (*span, &**text));
        [(self.span, &*self.text)].into_iter().chain(repeats)
    }
}

impl Finding {
    /// A finding at `place`, whose label is the message.
    pub(crate) fn new(code: Code, severity: Severity, place: Place) -> Self {
        Self {
            code,
            severity,
            note: None,
            note_key: None,
            path: place.path,
            span: place.span,
            line: place.line,
            symbol: None,
            message: place.label,
            help: None,
            anchor: None,
            diff: None,
            fixes: Vec::new(),
            related: Vec::new(),
            standing: false,
            matched: String::new(),
            is_omission: false,
        }
    }

    /// Names the note that it comes from. A proposed note never fails a check.
    pub(crate) fn of_note(mut self, note: &Note) -> Self {
        self.note = Some(note.id.clone());
        self.note_key = Some(note.key.clone());
        if note.status == notes::Status::Proposed {
            self.severity = Severity::Hint;
        }
        self
    }

    pub(crate) fn with_help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether two findings on one revision are the same, though each was found against another base.
    pub(crate) fn is_same(&self, other: &Self) -> bool {
        (self.code, &self.note_key, &self.path, self.span)
            == (other.code, &other.note_key, &other.path, other.span)
    }

    /// The fix that changes no meaning, and so needs nobody's judgement.
    pub(crate) fn repair(&self) -> Option<&Fix> {
        self.fixes
            .first()
            .filter(|_| self.code == Code::MovedAnchor)
    }

    /// The same drift, shown on the anchor in its note and pointing back at the code.
    pub(crate) fn at_anchor(&self) -> Option<Self> {
        let is_drift = matches!(self.code, Code::NeedsReview | Code::Unconfirmed);
        let anchor = self.related.first().filter(|_| is_drift)?;
        let code = Place {
            path: self.path.clone(),
            span: self.span,
            line: self.line,
            label: "the anchored code".to_owned(),
        };
        Some(Self {
            path: anchor.path.clone(),
            span: anchor.span,
            line: anchor.line,
            related: vec![code],
            ..self.clone()
        })
    }

    /// Puts the most severe first, then orders by place.
    pub(crate) fn sort(findings: &mut [Self]) {
        findings.sort_by(|a, b| {
            (b.severity, &a.path, a.span, a.code, &a.note_key).cmp(&(
                a.severity,
                &b.path,
                b.span,
                b.code,
                &b.note_key,
            ))
        });
    }
}

impl Place {
    /// Where something is written in a note.
    pub(crate) fn in_note(note: &Note, written: &Located, label: impl Into<String>) -> Self {
        Self {
            path: note.path.as_str().into(),
            span: written.span,
            line: written.line,
            label: label.into(),
        }
    }
}

impl Code {
    pub(crate) const DEAD_RECORD: Self = Self::Lint("dead_record");
    pub(crate) const RELAXED: Self = Self::Lint("relaxed");
    pub(crate) const UNREVIEWED: Self = Self::Lint("unreviewed");
    /// All that `check` can report.
    pub(crate) const IN_CHECK: &[Self] = &[
        Self::Violation,
        Self::InvalidNote,
        Self::NeedsReview,
        Self::BrokenAnchor,
        Self::AmbiguousAnchor,
        Self::Unconfirmed,
        Self::MovedAnchor,
        Self::StaleCitation,
        Self::Undetermined,
        Self::Unchecked,
        Self::DEAD_RECORD,
        Self::RELAXED,
        Self::UNREVIEWED,
        Self::Lint("ambiguous_date"),
        Self::Lint("ambiguous_link"),
        Self::Lint("broken_link"),
        Self::Lint("duplicate_id"),
        Self::Lint("not_indexed"),
        Self::Lint("orphan"),
        Self::Lint("port_conflict"),
        Self::Lint("supersede_cycle"),
        Self::Lint("uncompiled_raw"),
        Self::Lint("unknown_word"),
        Self::Lint("unused_waiver"),
    ];

    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Violation => "violation",
            Self::InvalidNote => "invalid_note",
            Self::NeedsReview => "needs_review",
            Self::BrokenAnchor => "broken_anchor",
            Self::AmbiguousAnchor => "ambiguous_anchor",
            Self::Unconfirmed => "unconfirmed",
            Self::MovedAnchor => "moved_anchor",
            Self::StaleCitation => "stale_citation",
            Self::Undetermined => "undetermined",
            Self::Unchecked => "unchecked",
            Self::Invariant => "invariant",
            Self::BlastRadius => "blast_radius",
            Self::Lint(name) => name,
        }
    }
}

impl Severity {
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::Hint => "hint",
            Self::Info => "info",
            Self::Warning => "warning",
            Self::Error => "error",
        }
    }
}

impl From<notes::Severity> for Severity {
    fn from(severity: notes::Severity) -> Self {
        match severity {
            notes::Severity::Advisory => Self::Hint,
            notes::Severity::Warning => Self::Warning,
            notes::Severity::Blocking => Self::Error,
        }
    }
}

impl Serialize for Code {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl fmt::Display for Code {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.pad(self.as_str())
    }
}
