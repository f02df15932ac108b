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
mod subject;
mod suggest;

pub(crate) use actions::actions;
pub(crate) use card::Style;
pub(crate) use completion::{Completion, CompletionKind, complete, prepare_completion};
pub(crate) use decisions::{AnchorRow, NoteRow, drifted_notes, governing_notes, health};
pub(crate) use diagnostics::{diagnostics, diagnostics_everywhere};
pub(crate) use drift::{AnchorRef, Diff, confirm, confirm_file, diff_since_review};
pub(crate) use hover::hover;
pub(crate) use lenses::{Count, Lens, LensKinds, Shows, counted_offers, lenses};
pub(crate) use new_note::{create_note, first_blank};
pub(crate) use offer::{Action, Offer, Prominence, Suggestion};
pub(crate) use places::{Query, definition, places, references};
pub(crate) use subject::symbol_address;
pub(crate) use suggest::{accept_anchors, suggested_anchors};
