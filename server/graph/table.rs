//! What each scope of one file declares, by name.

use crate::syntax::{FileFacts, ImportKind, Modifiers, Name, Scope};

/// Where something is declared.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Holder {
    Scope(Scope),
    Extension(u32),
}

/// An index into the file's definitions, imports, fields or extensions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Entry {
    Definition(u32),
    Import(u32),
    Field(u32),
    Extension(u32),
}

pub(crate) struct Table {
    rows: Vec<(Name, Holder, Entry)>,
    /// The qualified name of the file and of each definition, in a language with namespaces.
    namespaces: Vec<Name>,
}

impl Table {
    /// The name under which a scope lists its wildcard imports.
    pub(crate) const WILDCARD: Name = Name::known("*");
    /// Lists the nested types whose members their parent shares, such as a companion object.
    pub(crate) const SHARED: Name = Name::known("&");
    /// Holds the file's extensions, by the name of the type that they extend.
    pub(crate) const EXTENSIONS: Holder = Holder::Extension(u32::MAX);

    pub(crate) fn of(facts: &FileFacts) -> Self {
        let mut rows =
            Vec::with_capacity(facts.definitions.len() + facts.imports.len() + facts.fields.len());
        for (index, definition) in (0..).zip(&facts.definitions) {
            let (name, entry) = (facts.name(definition.name), Entry::Definition(index));
            if definition.modifiers.has(Modifiers::SINGLETON) && facts.is_in_type(definition) {
                rows.push((Self::SHARED, Holder::Scope(definition.parent), entry));
            }
            match definition.extension {
                _ if definition.modifiers.has(Modifiers::LOCAL) => {}
                Some(extension) => rows.push((name, Holder::Extension(extension), entry)),
                None => rows.push((name, Holder::Scope(definition.parent), entry)),
            }
        }
        for (index, import) in (0..).zip(&facts.imports) {
            let name = if import.kind == ImportKind::Wildcard {
                Self::WILDCARD
            } else {
                facts.name(import.alias)
            };
            rows.push((name, Holder::Scope(import.scope), Entry::Import(index)));
        }
        for (index, field) in (0..).zip(&facts.fields) {
            rows.push((
                facts.name(field.name),
                Holder::Scope(Scope::of(field.owner)),
                Entry::Field(index),
            ));
        }
        for (index, extension) in (0..).zip(&facts.extensions) {
            rows.push((
                facts.name(extension.name),
                Self::EXTENSIONS,
                Entry::Extension(index),
            ));
        }
        rows.sort_unstable();
        let definitions = (0..facts.definitions.len() as u32).map(Scope::of);
        let scopes = [Scope::FILE].into_iter().chain(definitions);
        let namespaces = match facts.language.dialect().scoping.namespaces {
            true => scopes.map(|scope| facts.namespace(scope)).collect(),
            false => Vec::new(),
        };
        Self { rows, namespaces }
    }

    /// [`FileFacts::namespace`], worked out once.
    pub(crate) fn namespace(&self, scope: Scope) -> Name {
        let position = scope.definition().map_or(0, |index| index as usize + 1);
        self.namespaces.get(position).copied().unwrap_or_default()
    }

    /// The extensions that have a member of this name, in order.
    pub(crate) fn extensions_with(&self, name: Name) -> impl Iterator<Item = u32> + '_ {
        let first = self
            .rows
            .partition_point(|row| (row.0, row.1) < (name, Holder::Extension(0)));
        let holders = self.rows[first..].chunk_by(|a, b| (a.0, a.1) == (b.0, b.1));
        holders.map_while(move |rows| match rows[0] {
            (found, Holder::Extension(index), Entry::Definition(_)) if found == name => Some(index),
            _ => None,
        })
    }

    /// In source order, definitions first.
    pub(crate) fn get(&self, holder: Holder, name: Name) -> impl Iterator<Item = Entry> + '_ {
        let first = self
            .rows
            .partition_point(|row| (row.0, row.1) < (name, holder));
        self.rows[first..]
            .iter()
            .take_while(move |row| (row.0, row.1) == (name, holder))
            .map(|row| row.2)
    }

    /// The entries of this name in every scope.
    pub(crate) fn anywhere(&self, name: Name) -> impl Iterator<Item = Entry> + '_ {
        let first = self.rows.partition_point(|row| row.0 < name);
        self.rows[first..]
            .iter()
            .take_while(move |row| row.0 == name)
            .map(|row| row.2)
    }
}

impl Entry {
    pub(crate) fn definition(self) -> Option<u32> {
        if let Self::Definition(index) = self {
            Some(index)
        } else {
            None
        }
    }
}
