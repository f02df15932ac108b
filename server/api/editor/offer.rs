//! What a lens or a code action offers to do.

use std::sync::Arc;

use super::{AnchorRef, Query};
use crate::govern::{Code, Finding, Fix};
use crate::syntax::Span;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Offer {
    pub title: String,
    pub action: Action,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Action {
    /// Lists the places that answer a query about the code or note at `offset`.
    Show {
        query: Query,
        offset: u32,
    },
    /// Confirms one anchor of the note with this key, or all of them.
    Confirm {
        note: String,
        anchor: Option<String>,
    },
    Diff(AnchorRef),
    /// Proposes anchors for the note with this key.
    SuggestAnchors(String),
    /// Starts a decision anchored to the symbol with this address.
    NewDecision {
        symbol: String,
    },
    /// Gives the commands that run the tests of the definition at this offset.
    TestCommands(u32),
    Edit(Vec<Edit>),
}

/// Text to put in place of a span of a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Edit {
    pub path: Arc<str>,
    pub span: Span,
    pub text: String,
}

/// A code action.
#[derive(Clone, Debug)]
pub(crate) struct Suggestion {
    pub offer: Offer,
    pub prominence: Prominence,
}

/// How hard an editor should point at a code action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Prominence {
    /// It answers the diagnostic with this code and span.
    Fix(Code, Span),
    /// It is worth a light bulb.
    Invited,
    /// It waits to be asked for.
    OnRequest,
}

impl Offer {
    pub(super) fn new(title: impl Into<String>, action: Action) -> Self {
        Self {
            title: title.into(),
            action,
        }
    }

    pub(super) fn show(title: impl Into<String>, query: Query, offset: u32) -> Self {
        Self::new(title, Action::Show { query, offset })
    }
}

impl Edit {
    /// All that a fix replaces in the file of its finding.
    pub(super) fn of_fix(finding: &Finding, fix: &Fix) -> Vec<Self> {
        let edit = |(span, text): (Span, &str)| Self {
            path: finding.path.clone(),
            span,
            text: text.to_owned(),
        };
        fix.edits().map(edit).collect()
    }
}
