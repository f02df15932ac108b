//! The fingerprint of anchored code: a file, or all that one file says under one qualified name.

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{AnchorKind, Governance, Target};
use crate::files::{ReadError, SOURCE_LIMIT, Text};
use crate::syntax::{FileFacts, Fingerprint, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Print {
    /// Of what must not change: for the mention of a type, its header alone.
    pub fingerprint: Fingerprint,
    /// Of all of it but its name.
    pub shape: Fingerprint,
}

/// The definitions of one file that share a qualified name, and the members that the file gives a
/// type of that name from outside its definition.
#[derive(Debug, Default)]
pub(super) struct Unit {
    pub definitions: Vec<u32>,
    pub members: Vec<u32>,
}

impl Print {
    pub(crate) fn of_file(fingerprint: Fingerprint) -> Self {
        let shape = fingerprint;
        Self { fingerprint, shape }
    }

    /// For a file with no grammar.
    pub(crate) fn of_bytes(bytes: &[u8]) -> Self {
        Self::of_file(match Text::decode(bytes) {
            Ok(Text { text, lossy: false }) => Fingerprint::of_plain_text(&text),
            // Decoding would make different bytes alike, so each byte stands for itself.
            _ => Fingerprint::of_plain_text(&encoding_rs::mem::decode_latin1(bytes)),
        })
    }

    /// Of the symbol `name`, or with no name of the file.
    pub(crate) fn of(facts: &FileFacts, name: Option<&str>, kind: AnchorKind) -> Option<Self> {
        match name {
            Some(name) => Some(Unit::named(facts, name)?.print(facts, kind)),
            None => Some(Self::of_file(facts.fingerprint)),
        }
    }
}

impl Unit {
    pub(crate) fn named(facts: &FileFacts, name: &str) -> Option<Self> {
        let mut unit = Self::default();
        for (index, definition) in (0..).zip(&facts.definitions) {
            let extended = definition
                .extension
                .map(|at| facts.extensions[at as usize].name);
            if name.ends_with(facts.text(definition.name))
                && facts.is_named(index)
                && facts.qualified_name(index) == name
            {
                unit.definitions.push(index);
            } else if extended.is_some_and(|it| name.ends_with(facts.text(it)))
                && owner_name(facts, index) == name
            {
                unit.members.push(index);
            }
        }
        (!unit.definitions.is_empty() || !unit.members.is_empty()).then_some(unit)
    }

    /// Every unit that the file defines, in source order.
    pub(crate) fn all(facts: &FileFacts) -> Vec<(String, Self)> {
        let mut units: FxHashMap<String, Self> = FxHashMap::default();
        for (index, definition) in (0..).zip(&facts.definitions) {
            if facts.is_named(index) {
                units
                    .entry(facts.qualified_name(index))
                    .or_default()
                    .definitions
                    .push(index);
            }
            if definition.extension.is_some() {
                units
                    .entry(owner_name(facts, index))
                    .or_default()
                    .members
                    .push(index);
            }
        }
        let mut units: Vec<_> = units
            .into_iter()
            .filter(|(_, it)| !it.definitions.is_empty())
            .collect();
        units.sort_unstable_by_key(|(_, unit)| unit.definitions[0]);
        units
    }

    pub(crate) fn print(&self, facts: &FileFacts, kind: AnchorKind) -> Print {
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
        let with_members =
            |own: Vec<Fingerprint>| Fingerprint::combine(&[own, members.clone()].concat());
        let is_header_only =
            kind == AnchorKind::Mention && definitions().any(|it| it.kind.is_type());
        Print {
            fingerprint: match is_header_only {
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

impl Governance {
    /// The print of the code that is at `path` now.
    pub(super) fn print(
        &self,
        path: &str,
        name: Option<&str>,
        kind: AnchorKind,
    ) -> Result<Print, ReadError> {
        match self.graph().file(path) {
            Some(file) => {
                Print::of(self.graph().facts(file), name, kind).ok_or(ReadError::NotFound)
            }
            None if name.is_some() || !self.source().contains(path) => Err(ReadError::NotFound),
            None => Ok(Print::of_bytes(&self.source().bytes(path, SOURCE_LIMIT)?)),
        }
    }

    pub(super) fn print_of(&self, target: &Target, kind: AnchorKind) -> Result<Print, ReadError> {
        self.print(&target.path, target.name.as_deref(), kind)
    }

    pub(super) fn exists(&self, path: &str, name: Option<&str>) -> bool {
        match (name, self.graph().file(path)) {
            (Some(name), Some(file)) => Unit::named(self.graph().facts(file), name).is_some(),
            (Some(_), None) => false,
            (None, _) => self.source().contains(path),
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
