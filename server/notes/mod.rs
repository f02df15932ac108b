//! The note model, the readers of each format, and edits.

mod anti_patterns;
mod discover;
pub mod edit;
mod half_typed;
pub mod layout;
mod lint;
mod load;
mod loose;
mod model;
mod names;
mod paths;
mod read;
mod related;
mod services;
mod set;
pub mod vocabulary;

pub use anti_patterns::AntiPattern;
pub use discover::{Settings, unread_folders};
pub use lint::{Lint, lint, lint_note};
pub use load::KEPT_FOLDERS;
pub use loose::names_match_loosely;
pub use model::{
    Field, Invariant, Located, Mention, MentionKind, Note, Problem, Relation, Rule, RuleKind,
    Section,
};
pub use names::closest;
pub use paths::link_between;
pub use read::summary::{sentence_ends, shorten};
pub use read::text::one_line;
pub use related::{Direction, Neighbour, Step};
pub use set::{Backlink, Lookup, NoteSet};
pub use vocabulary::{Drift, Format, Kind, Severity, Status};

/// The date in the user's time zone.
pub fn today() -> jiff::civil::Date {
    jiff::ZonedDateTime::now().date()
}
