//! What an editor shows: hovers, lenses, diagnostics, actions and completions.
//!
//! Invariant: no protocol types. Places are workspace paths with byte offsets into the snapshot's
//! text, and the LSP door translates them.

mod actions;
mod card;
mod completion;
mod decisions;
mod diagnostics;
mod drift;
mod hover;
mod lenses;
mod new_note;
mod offer;
mod places;
mod renames;
mod report;
mod subject;
mod suggest;

pub(crate) use actions::actions;
pub(crate) use card::{Style, plain_text};
pub(crate) use completion::{Completion, CompletionKind, Trigger, complete, prepare_completion};
pub(crate) use decisions::{AnchorRow, NoteRow, drifted_notes, governing_notes, health};
pub(crate) use diagnostics::{diagnostics, diagnostics_everywhere};
pub(crate) use drift::{
    AnchorRef, Diff, confirm, confirm_file, diff_since_review, record_held_confirmations,
};
pub(crate) use hover::hover;
pub(crate) use lenses::{Count, Lens, LensKinds, Shows, counted_offers, lenses};
pub(crate) use new_note::{Anchored, create_note, first_blank};
pub(crate) use offer::{Action, Edit, Offer, Prominence, Suggestion};
pub(crate) use places::{Query, definition, places, references, test_runs};
pub(crate) use report::linked_report;
pub(crate) use suggest::{accept_anchors, suggested_anchors};
