//! What the rules keep from one revision of a workspace to the next.

use std::sync::Arc;

use parking_lot::Mutex;
use regex::Regex;

use super::imports::KnownLinks;
use super::matcher::{Matcher, Refusal};
use super::objects::RuleObject;
use crate::graph::FileId;
use crate::store::MemoryCache;
use crate::syntax::{Language, Parsed};

pub(super) type TreeSlot = Arc<Mutex<Option<Parsed>>>;

type Compiled<T> = MemoryCache<(String, Language), Result<Arc<T>, Refusal>, 4096>;

#[derive(Default)]
pub(in crate::govern) struct RuleCache {
    pub(super) matchers: Compiled<Matcher>,
    pub(super) objects: Compiled<RuleObject>,
    pub(super) expressions: MemoryCache<String, Result<Arc<Regex>, String>, 4096>,
    /// By rule and file.
    pub(super) links: MemoryCache<(usize, FileId), KnownLinks, { 1 << 18 }>,
    /// The trees of files that are being edited, so that a key press costs no full parse.
    pub(super) trees: MemoryCache<Arc<str>, TreeSlot, 16>,
}
