//! The little that must be in memory for every file, so that the rest can load on demand.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{
    Definition, FileFacts, Import, ImportKind, Key, Kind, List, Modifiers, Name, Purpose, Scope,
    Span, TermId, Usage,
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Summary {
    pub definitions: u32,
    pub lines: u32,
    pub has_remarks: bool,
    pub has_unparsed: bool,
    /// What the file defines.
    pub defines: Keys,
    /// What the file uses.
    pub uses: Keys,
}

/// Sorted and distinct, and stored as plain bytes so that loading is one copy.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Keys(Box<[u8]>);

impl Summary {
    pub(crate) fn of(facts: &FileFacts) -> Self {
        Self {
            definitions: facts
                .definitions
                .iter()
                .filter(|it| !facts.text(it.name).is_empty())
                .count() as u32,
            lines: facts.line_count(),
            has_remarks: !facts.remarks.is_empty(),
            has_unparsed: !facts.unparsed.is_empty(),
            defines: Keys::new(defined_keys(facts)),
            uses: Keys::new(used_keys(facts)),
        }
    }
}

fn defined_keys(facts: &FileFacts) -> Vec<Key> {
    let mut keys = Vec::with_capacity(facts.definitions.len() * 2);
    // A key is found only through its file, so that it never rivals a name in code.
    if facts.language.is_data() {
        return keys;
    }
    let has_namespaces = facts.language.dialect().scoping.namespaces;
    if has_namespaces {
        declare_namespaces(Name::ROOT, facts.text(facts.package), &mut keys);
    }
    for (index, definition) in facts.definitions.iter().enumerate() {
        let name = facts.name(definition.name);
        keys.push(Key::name(name));
        if facts.is_in_type(definition)
            || definition.extension.is_some()
            || definition.kind == Kind::Method
        {
            keys.push(Key::method(name));
        }
        keys.extend(facts.aliased_name(definition).map(Key::alias));
        if definition.kind == Kind::Property {
            keys.push(Key::property(name));
        }
        if has_namespaces && is_in_namespace(facts, definition) {
            if definition.kind == Kind::Module {
                let outer = facts.namespace(definition.parent);
                declare_namespaces(outer, facts.text(definition.name), &mut keys);
            }
            if definition.kind != Kind::Module || facts.has_parts(definition) {
                keys.push(Key::qualified(facts.namespace(Scope::of(index as u32))));
            }
        }
        keys.extend(part_key(facts, definition.parent, name));
        if definition.bases != List::EMPTY {
            keys.extend(part_key(facts, Scope::of(index as u32), Name::BASES));
        }
    }
    for field in &facts.fields {
        let name = facts.name(field.name);
        keys.extend([Key::method(name), Key::field(name)]);
        keys.extend(part_key(facts, Scope::of(field.owner), name));
    }
    keys.extend(
        facts
            .extensions
            .iter()
            .map(|it| Key::extension(facts.name(it.name))),
    );
    let is_shared = |import: &&Import| import.is_exported && import.kind == ImportKind::Wildcard;
    if has_namespaces && facts.imports.iter().any(|import| is_shared(&import)) {
        keys.push(Key::GLOBAL_IMPORTS);
    }
    keys
}

fn part_key(facts: &FileFacts, owner: Scope, member: Name) -> Option<Key> {
    let has_parts = facts.has_parts(facts.definition(owner.definition()?));
    has_parts.then(|| Key::part_with(facts.namespace(owner), member))
}

/// Whether other files can reach a definition by its qualified name.
fn is_in_namespace(facts: &FileFacts, definition: &Definition) -> bool {
    let holds_types = definition.kind.is_type() || definition.kind == Kind::Module;
    let is_nameless = |index: u32| facts.text(facts.definition(index).name).is_empty();
    !definition.modifiers.has(Modifiers::LOCAL)
        && (holds_types
            || !facts.is_in_type(definition)
            || definition.parent.definition().is_some_and(is_nameless))
}

fn declare_namespaces(mut outer: Name, path: &str, keys: &mut Vec<Key>) {
    for part in Name::parts(path) {
        outer = outer.join(Name::of(part));
        keys.push(Key::namespace(outer));
    }
}

fn used_keys(facts: &FileFacts) -> Vec<Key> {
    let mut is_used = vec![false; facts.names.count()];
    let mut keys = Vec::new();
    for reference in &facts.references {
        let name = facts.name(reference.name);
        if !std::mem::replace(&mut is_used[reference.name.0 as usize], true) {
            keys.push(Key::name(name));
        }
        if reference.usage == Usage::Base {
            keys.push(Key::derives(name));
        }
    }
    keys.extend(
        facts
            .skipped_words
            .iter()
            .map(|it| Key::skipped(facts.name(it.0))),
    );
    for import in &facts.imports {
        keys.extend(facts.renamed_name(import).map(Key::renamed));
        if import.kind != ImportKind::Alias {
            import_keys(facts, import.target, &mut keys);
        }
    }
    for wiring in &facts.wirings {
        if facts.rule_of(wiring).role.declares() {
            let arguments = Span {
                start: wiring.span.end,
                end: wiring.end,
            };
            let first = (facts.references).partition_point(|it| it.span.start < arguments.start);
            let named = facts.references[first..]
                .iter()
                .take_while(|it| arguments.contains(it.span));
            let has_handler =
                wiring.target.is_known() && facts.rule_of(wiring).role != Purpose::Mount;
            keys.extend(
                named
                    .take(if has_handler { 8 } else { 0 })
                    .map(|it| Key::handler(facts.name(it.name))),
            );
            keys.push(Key::DECLARES_HANDLERS);
        } else {
            keys.push(Key::SENDS);
            let is_message = matches!(
                facts.rule_of(wiring).role,
                Purpose::Publish | Purpose::Enqueue
            );
            keys.extend(is_message.then_some(Key::SENDS_MESSAGES));
        }
    }
    keys
}

/// A key for each part of an import's path; a path such as `..` has only the empty one.
fn import_keys(facts: &FileFacts, target: TermId, keys: &mut Vec<Key>) {
    let path = facts.written_path(target);
    let before = keys.len();
    keys.extend(Key::path_parts(&path));
    if keys.len() == before
        || path.starts_with('.') && !path.contains('/')
        || path.starts_with("super")
        || path.starts_with("crate")
    {
        keys.push(Key::imported(Name::EMPTY));
    }
}

impl Keys {
    fn new(mut keys: Vec<Key>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        Self(keys.iter().flat_map(|key| key.0.to_be_bytes()).collect())
    }

    pub(crate) fn iter(&self) -> impl ExactSizeIterator<Item = Key> + '_ {
        self.0
            .as_chunks()
            .0
            .iter()
            .map(|&bytes| Key(u32::from_be_bytes(bytes)))
    }

    pub(crate) fn has(&self, key: Key) -> bool {
        self.0
            .as_chunks()
            .0
            .binary_search_by_key(&key.0, |&bytes| u32::from_be_bytes(bytes))
            .is_ok()
    }
}

impl Serialize for Keys {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(&self.0)
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&[u8]>::deserialize(deserializer).map(|bytes| Self(bytes.into()))
    }
}
