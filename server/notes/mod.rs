//! The note model, the readers of each format, and edits.

mod anti_patterns;
mod cache;
mod discover;
pub(crate) mod edit;
mod folders;
mod half_typed;
pub(crate) mod layout;
mod lint;
mod load;
mod loose;
mod model;
mod names;
mod paths;
mod read;
mod related;
mod series;
mod services;
mod set;
mod shape;
mod shared;
mod unread;
pub(crate) mod vocabulary;

pub(crate) use anti_patterns::AntiPattern;
pub(crate) use discover::{folder_of_entry, unread_folders};
pub(crate) use lint::{Lint, lint_note};
pub(crate) use load::KEPT_FOLDERS;
pub(crate) use loose::names_match_loosely;
pub(crate) use model::{
    Field, Form, ImportStyle, Invariant, Located, Mention, MentionKind, Passage, Problem, Relation,
    Role, Rule, RuleKind, RuleModifiers, Section,
};
pub(crate) use names::closest;
pub(crate) use paths::link_between;
pub(crate) use read::frontmatter::open_header;
pub(crate) use read::is_known_key;
pub(crate) use read::markup::{Markup, Piece, Referent, is_page};
pub(crate) use read::summary::{sentence_ends, shorten};
pub(crate) use read::text::one_line;
pub(crate) use related::{Direction, Neighbour, Step};
pub(crate) use set::Lookup;
pub(crate) use unread::Unread;
pub(crate) use vocabulary::{Drift, Format, Kind, Severity, Status};

/// The date in the user's time zone.
pub fn today() -> jiff::civil::Date {
    jiff::ZonedDateTime::now().date()
}
pub use discover::Settings;
pub use lint::lint;
pub use model::Note;
pub use set::NoteSet;
