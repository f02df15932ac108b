//! Turns a file's text into [`FileFacts`]: definitions, imports, references and fingerprints.
//!
//! Facts are a pure function of the text, the language and [`EXTRACTOR_VERSION`]. Nothing here
//! knows a path or another file. Positions are byte offsets into the decoded text.

mod calls;
mod conventions;
mod dialect;
mod facts;
mod fingerprint;
mod flatten;
mod frameworks;
mod grammar;
mod interface;
mod language;
mod literals;
mod lower;
mod macros;
mod markup;
mod names;
mod parse;
mod parsed;
mod paths;
mod query;
mod repair;
mod span;
mod sql;
mod summary;
mod term;
mod tokens;
mod tree;
mod visibility;

pub(crate) use calls::{Calls, Visibility};
pub(crate) use conventions::{ModuleSystem, TestRunner, UnwrittenConstructor};
pub(crate) use dialect::{Dialect, Words};
pub(crate) use facts::{
    Definition, Extension, Field, FileFacts, Import, ImportKind, Kind, Modifiers, Parameter,
    Passing, Reference, Remark, Usage,
};
pub(crate) use fingerprint::{FINGERPRINT_SCHEME, Fingerprint};
pub(crate) use frameworks::{Generated, Methods, Purpose, Rule, Wiring};
pub use language::Language;
pub(crate) use lower::may_have_remarks;
pub(crate) use macros::MAX_NESTING as MAX_MACRO_NESTING;
pub(crate) use markup::{TEMPLATE, TemplateContext};
pub(crate) use names::{Key, Name, NameId, Names, words};
pub(crate) use parse::{MAX_DEPTH, SyntaxError, extract};
pub(crate) use parsed::Parsed;
pub(crate) use span::Span;
pub(crate) use summary::{Keys, Summary};
pub(crate) use term::{List, Literal, Scope, Term, TermId};

/// A hash of this folder and `queries/`, so it changes whenever the same text could give other facts.
pub(crate) const EXTRACTOR_VERSION: &str = env!("EXTRACTOR_VERSION");

/// Runs one step of a recursion over syntax, on a new stack if this thread's is running out.
pub(crate) fn with_stack<T>(depth: usize, step: impl FnOnce() -> T) -> T {
    match depth % 16 {
        15 => stacker::maybe_grow(512 << 10, 4 << 20, step),
        _ => step(),
    }
}
