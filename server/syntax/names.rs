//! Names as hashes, so that files compare them without sharing an interner.

use serde::{Deserialize, Serialize};
use xxhash_rust::const_xxh3::xxh3_64 as const_hash;
use xxhash_rust::xxh3::xxh3_64;

/// An identifier or a qualified namespace, as a 64-bit hash.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Name(u64);

impl Name {
    /// The namespace that holds all others.
    pub const ROOT: Name = Name(0);
    pub const DEFAULT: Name = Name::known("default");
    pub const EMPTY: Name = Name::known("");
    /// Stands for a type's bases, among its members.
    pub const BASES: Name = Name::known("<:");

    /// Stands for any route, among the names of symbols.
    pub(crate) const ROUTE: Name = Name::known("/");

    pub(crate) fn of(text: &str) -> Self {
        Self(xxh3_64(text.as_bytes()))
    }

    pub const fn known(text: &str) -> Self {
        Self(const_hash(text.as_bytes()))
    }

    /// The qualified name of `inner` within this namespace.
    pub fn join(self, inner: Name) -> Self {
        Self((self.0.rotate_left(23) ^ inner.0).wrapping_mul(0x9E37_79B9_7F4A_7C15))
    }

    /// [`Self::join`] for each part of `a.b`, `a::b` or `a\b`.
    pub fn join_path(self, path: &str) -> Self {
        Self::parts(path).fold(self, |outer, part| outer.join(Name::of(part)))
    }

    pub fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
        path.split(['.', ':', '\\']).filter(|part| !part.is_empty())
    }

    pub fn bits(self) -> u64 {
        self.0
    }
}

/// What a [`Summary`](super::Summary) is searched by. Keys can collide, so a hit only says which
/// file to look in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Key(pub u32);

impl Key {
    /// Imports that hold for every file of a project, such as C#'s `global using`.
    pub(crate) const GLOBAL_IMPORTS: Key = Key(1);

    /// A route, a prefix or a listener.
    pub(crate) const DECLARES_HANDLERS: Key = Key(2);
    /// A request or a message.
    pub(crate) const SENDS: Key = Key(3);
    pub(crate) const SENDS_MESSAGES: Key = Key(4);

    /// A route whose handler is written with this name.
    pub(crate) fn handler(name: Name) -> Self {
        Self::salted(40, name)
    }

    /// The [`Self::imported`] key of each part of a path or specifier.
    pub(crate) fn path_parts(path: &str) -> impl Iterator<Item = Key> + '_ {
        path.split('/')
            .flat_map(Name::parts)
            .map(|part| Self::imported(Name::of(part)))
    }

    /// A definition, or a mention, of this name.
    pub(crate) fn name(name: Name) -> Self {
        Self::salted(1, name)
    }

    /// A member of this name, on any type.
    pub(crate) fn method(name: Name) -> Self {
        Self::salted(2, name)
    }

    /// A field of this name, that a method declares by assigning to it.
    pub(crate) fn field(name: Name) -> Self {
        Self::salted(11, name)
    }

    /// A property of this name, which is called by being read.
    pub(crate) fn property(name: Name) -> Self {
        Self::salted(9, name)
    }

    /// A definition with this qualified name.
    pub(crate) fn qualified(name: Name) -> Self {
        Self::salted(3, name)
    }

    /// A part of the type with this qualified name, among several, that has this member.
    pub(crate) fn part_with(owner: Name, member: Name) -> Self {
        Self::salted(10, owner.join(member))
    }

    /// A namespace with this qualified name.
    pub(crate) fn namespace(name: Name) -> Self {
        Self::salted(4, name)
    }

    /// Members or traits added to a type of this name from outside its definition.
    pub(crate) fn extension(name: Name) -> Self {
        Self::salted(5, name)
    }

    /// An alias of a type of this name.
    pub(crate) fn alias(name: Name) -> Self {
        Self::salted(33, name)
    }

    /// An import whose path has this segment.
    pub(crate) fn imported(name: Name) -> Self {
        Self::salted(6, name)
    }

    /// A type that derives from one of this name.
    pub(crate) fn derives(name: Name) -> Self {
        Self::salted(7, name)
    }

    /// An import or export that gives this name another.
    pub(crate) fn renamed(name: Name) -> Self {
        Self::salted(8, name)
    }

    /// This word, in code that did not parse.
    pub(crate) fn skipped(name: Name) -> Self {
        Self::salted(12, name)
    }

    fn salted(salt: u64, name: Name) -> Self {
        Self((Name(salt).join(name).0 >> 32) as u32)
    }
}

/// An index into one file's [`Names`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameId(pub u32);

impl NameId {
    pub const EMPTY: NameId = NameId(0);
}

/// The distinct names of one file.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub struct Names {
    /// Each name followed by a NUL.
    text: String,
    entries: Vec<(Name, u32)>,
}

impl Names {
    pub fn text(&self, id: NameId) -> &str {
        let index = id.0 as usize;
        let start = index
            .checked_sub(1)
            .map_or(0, |before| self.entries[before].1 + 1);
        &self.text[start as usize..self.entries[index].1 as usize]
    }

    pub fn name(&self, id: NameId) -> Name {
        self.entries[id.0 as usize].0
    }

    pub fn find(&self, name: Name) -> Option<NameId> {
        self.entries
            .iter()
            .position(|entry| entry.0 == name)
            .map(|index| NameId(index as u32))
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn push(&mut self, text: &str, name: Name) -> NameId {
        self.text.extend(text.split('\0'));
        self.entries.push((name, self.text.len() as u32));
        self.text.push('\0');
        NameId(self.entries.len() as u32 - 1)
    }
}

impl Default for Names {
    fn default() -> Self {
        Self::from("\0".to_owned())
    }
}

impl From<String> for Names {
    fn from(text: String) -> Self {
        let mut start = 0;
        let entry = |name: &str| {
            let end = start + name.len() as u32;
            start = end + 1;
            (Name::of(name), end)
        };
        let entries = text.split_terminator('\0').map(entry).collect();
        Self { text, entries }
    }
}

impl From<Names> for String {
    fn from(names: Names) -> Self {
        names.text
    }
}

/// Whatever could be a name in a text, each with its offset.
pub(crate) fn words(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let parts = text.split(|it: char| !it.is_alphanumeric() && it != '_');
    let words = parts.filter(|it| it.starts_with(|first: char| !first.is_numeric()));
    words.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
}
