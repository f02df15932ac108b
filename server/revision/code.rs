//! A file or a symbol as one revision has it, and the fingerprints by which versions are compared.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::files::{BlobId, Text};
use crate::syntax::{FileFacts, Fingerprint, Span};

/// Where a symbol or a whole file is.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Location {
    pub path: Arc<str>,
    /// The qualified name; `None` for a whole file.
    pub name: Option<String>,
}

/// A symbol or a file as it is in one revision.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct CodeVersion {
    pub location: Location,
    pub fingerprints: Fingerprints,
    /// The file's text, if it is known to be in git.
    pub blob: Option<BlobId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Fingerprints {
    /// Of the code within the [`Extent`] that was asked for.
    pub exact: Fingerprint,
    /// Of all the code but its name.
    pub shape: Fingerprint,
}

/// How much of a symbol counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Extent {
    Whole,
    /// The header of a type, and the whole of anything else.
    TypeHeader,
    /// The whole, and the statements at the top of its file that alter it.
    WithAlterations,
    /// Those statements alone.
    Alterations,
}

pub(crate) struct FileVersion {
    pub blob: Option<BlobId>,
    /// `None` for a file with no grammar.
    pub facts: Option<Arc<FileFacts>>,
    pub fingerprint: Fingerprint,
}

/// The definitions of one file that share a qualified name, and the members that the file gives a
/// type of that name from outside its definition.
#[derive(Debug, Default)]
pub(crate) struct SymbolParts {
    pub definitions: Vec<u32>,
    pub members: Vec<u32>,
}

impl Location {
    pub(crate) fn of_file(path: Arc<str>) -> Self {
        Self { path, name: None }
    }

    pub(crate) fn of_symbol(path: Arc<str>, name: String) -> Self {
        let name = Some(name);
        Self { path, name }
    }

    /// The symbol's name without those of the definitions around it.
    pub(crate) fn last_name(&self) -> Option<&str> {
        self.name.as_deref()?.rsplit('.').next()
    }
}

impl Fingerprints {
    pub(crate) fn of_file(fingerprint: Fingerprint) -> Self {
        Self {
            exact: fingerprint,
            shape: fingerprint,
        }
    }

    /// A new name alone is no change.
    pub(crate) fn matches(self, other: Self) -> bool {
        self.exact == other.exact || self.shape == other.shape
    }
}

impl FileVersion {
    pub(crate) fn of_facts(facts: Arc<FileFacts>) -> Self {
        Self {
            blob: None,
            fingerprint: facts.fingerprint,
            facts: Some(facts),
        }
    }

    /// For a file with no grammar.
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        let fingerprint = match Text::decode(bytes) {
            Ok(Text { text, lossy: false }) => Fingerprint::of_plain_text(&text),
            // Decoding would make different bytes alike, so each byte stands for itself.
            _ => Fingerprint::of_plain_text(&encoding_rs::mem::decode_latin1(bytes)),
        };
        Self {
            blob: None,
            facts: None,
            fingerprint,
        }
    }

    /// The symbol that `location` names in this file, or with no name the file itself.
    pub(crate) fn code(&self, location: &Location, extent: Extent) -> Option<CodeVersion> {
        let fingerprints = match &location.name {
            Some(name) => {
                let facts = self.facts.as_ref()?;
                SymbolParts::named(facts, name)?.fingerprints(facts, extent)
            }
            None => Fingerprints::of_file(self.fingerprint),
        };
        Some(CodeVersion {
            location: location.clone(),
            fingerprints,
            blob: self.blob.clone(),
        })
    }
}

impl SymbolParts {
    pub(crate) fn named(facts: &FileFacts, name: &str) -> Option<Self> {
        let mut parts = Self::default();
        for (index, definition) in (0..).zip(&facts.definitions) {
            let extended = definition
                .extension
                .map(|at| facts.extensions[at as usize].name);
            if name.ends_with(facts.text(definition.name))
                && facts.is_named(index)
                && facts.qualified_name(index) == name
            {
                parts.definitions.push(index);
            } else if extended.is_some_and(|it| name.ends_with(facts.text(it)))
                && owner_name(facts, index) == name
            {
                parts.members.push(index);
            }
        }
        (!parts.definitions.is_empty() || !parts.members.is_empty()).then_some(parts)
    }

    /// Every symbol that the file defines, in source order.
    pub(crate) fn all(facts: &FileFacts) -> Vec<(String, Self)> {
        let mut symbols: FxHashMap<String, Self> = FxHashMap::default();
        for (index, definition) in (0..).zip(&facts.definitions) {
            if facts.is_named(index) {
                symbols
                    .entry(facts.qualified_name(index))
                    .or_default()
                    .definitions
                    .push(index);
            }
            if definition.extension.is_some() {
                symbols
                    .entry(owner_name(facts, index))
                    .or_default()
                    .members
                    .push(index);
            }
        }
        let mut symbols: Vec<_> = symbols
            .into_iter()
            .filter(|(_, it)| !it.definitions.is_empty())
            .collect();
        symbols.sort_unstable_by_key(|(_, parts)| parts.definitions[0]);
        symbols
    }

    pub(crate) fn fingerprints(&self, facts: &FileFacts, extent: Extent) -> Fingerprints {
        let definitions = || {
            self.definitions
                .iter()
                .map(|&index| facts.definition(index))
        };
        let mut members: Vec<_> = self
            .members
            .iter()
            .map(|&it| facts.definition(it).fingerprint)
            .collect();
        members.sort_unstable();
        let altering = (facts.alterations.iter()).filter(|it| self.definitions.contains(&it.0));
        let alterations = altering.map(|it| it.1);
        match extent {
            Extent::Alterations => {
                return Fingerprints::of_file(Fingerprint::combine(&Vec::from_iter(alterations)));
            }
            Extent::WithAlterations => members.extend(alterations),
            Extent::Whole | Extent::TypeHeader => {}
        }
        let with_members =
            |own: Vec<Fingerprint>| Fingerprint::combine(&[own, members.clone()].concat());
        let is_header_only =
            extent == Extent::TypeHeader && definitions().any(|it| it.kind.is_type());
        Fingerprints {
            exact: match is_header_only {
                true => {
                    Fingerprint::combine(&definitions().map(|it| it.header).collect::<Vec<_>>())
                }
                false => with_members(definitions().map(|it| it.fingerprint).collect()),
            },
            shape: with_members(definitions().map(|it| it.shape).collect()),
        }
    }

    /// From the start of its first part to the end of its last.
    pub(crate) fn span(&self, facts: &FileFacts) -> Span {
        let parts = || {
            self.definitions
                .iter()
                .chain(&self.members)
                .map(|&it| facts.definition(it).span)
        };
        Span {
            start: parts().map(|it| it.start).min().unwrap_or_default(),
            end: parts().map(|it| it.end).max().unwrap_or_default(),
        }
    }
}

fn owner_name(facts: &FileFacts, member: u32) -> String {
    let mut name = facts.qualified_name(member);
    let own = facts.text(facts.definition(member).name);
    name.truncate(
        name.len()
            .saturating_sub(own.len() + usize::from(!own.is_empty())),
    );
    name
}
