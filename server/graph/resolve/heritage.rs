//! What a type is made of: its parts, its extensions and its ancestors.

use std::rc::Rc;

use smallvec::SmallVec;

use super::value::{Symbols, Value, Values};
use super::{Question, Resolver, Want};
use crate::files::paths;
use crate::graph::table::{Entry, Table};
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Key, Kind, Name, Scope, TermId};

/// A longer line of ancestors is cut short.
const MOST_ANCESTORS: usize = 48;

impl Resolver<'_> {
    /// The definitions that make up a type: several for a partial or reopened class.
    pub(crate) fn parts(&mut self, class: SymbolId) -> Symbols {
        self.parts_in(class, Key::qualified)
    }

    /// The class, and those of its other [`Self::parts`] that may have a member.
    pub(super) fn parts_with(&mut self, class: SymbolId, member: Name) -> Symbols {
        self.parts_in(class, |qualified| Key::part_with(qualified, member))
    }

    fn parts_in(&mut self, class: SymbolId, key: impl Fn(Name) -> Key) -> Symbols {
        let mut parts = Symbols::from_slice(&[class]);
        let Some(qualified) = self.shared_name(class) else {
            return parts;
        };
        let mut files = self.files_defining(key(qualified));
        if self.graph.source_file(class.file).summary.is_none() {
            files.push(class.file);
        }
        if !files.is_empty() {
            let name = self.name_of(class);
            let others = self.in_namespace(&files, qualified, name, class.file);
            parts.extend(
                others
                    .into_iter()
                    .filter(|&it| it != class && !self.definition(it).kind.is_function()),
            );
        }
        parts
    }

    /// The qualified name that a type's parts share, if it can have several.
    fn shared_name(&mut self, class: SymbolId) -> Option<Name> {
        let facts = self.facts(class.file);
        let has_parts = facts.has_parts(facts.definition(class.index));
        has_parts.then(|| self.table(class.file).namespace(Scope::of(class.index)))
    }

    /// The `impl` blocks, extensions and receivers that add to a type.
    pub(crate) fn extensions(&mut self, class: SymbolId) -> Vec<(FileId, u32)> {
        let mut found = self.namesake_extensions(class).to_vec();
        found.retain(|&it| self.extends(it, class));
        found
    }

    /// Those of a type's [`Self::extensions`] that have a member.
    pub(super) fn extensions_with(
        &mut self,
        class: SymbolId,
        member: Name,
    ) -> SmallVec<[(FileId, u32); 2]> {
        let mut found = SmallVec::new();
        for in_file in self.namesake_extensions(class).chunk_by(|a, b| a.0 == b.0) {
            let file = in_file[0].0;
            let holders = self
                .table(file)
                .extensions_with(member)
                .map(|index| (file, index));
            found.extend(
                holders.filter(|it| in_file.binary_search(it).is_ok() && self.extends(*it, class)),
            );
        }
        found
    }

    /// The extensions of every type with this one's name or that of an alias of it, in order.
    fn namesake_extensions(&mut self, class: SymbolId) -> Rc<[(FileId, u32)]> {
        if let Some(known) = self.extensions.get(&class) {
            return known.clone();
        }
        let name = self.name_of(class);
        let mut found = self.extensions_named(name, Some(class.file), None);
        for file in self.files_defining(Key::alias(name)) {
            let facts = self.facts(file);
            for alias in facts
                .definitions
                .iter()
                .filter(|it| facts.aliased_name(it) == Some(name))
            {
                found.extend(self.extensions_named(facts.name(alias.name), None, None));
            }
        }
        found.sort_unstable();
        found.dedup();
        let found: Rc<[_]> = found.into();
        self.extensions.insert(class, found.clone());
        found
    }

    fn extends(&mut self, (file, index): (FileId, u32), class: SymbolId) -> bool {
        let target = self.extension_target(file, index);
        (target.choices().iter()).any(|it| self.is_instance_of(it, class))
    }

    fn is_instance_of(&mut self, value: &Value, class: SymbolId) -> bool {
        class_of(value).is_some_and(|other| {
            other == class
                || self
                    .shared_name(class)
                    .is_some_and(|name| self.shared_name(other) == Some(name))
        })
    }

    /// The extensions of any type called `name`; with `member`, only in files that may have one so.
    pub(super) fn extensions_named(
        &mut self,
        name: Name,
        home: Option<FileId>,
        member: Option<Name>,
    ) -> Vec<(FileId, u32)> {
        let (graph, key) = (self.graph, Key::extension(name));
        let mut files = match home.filter(|_| self.dialect.members.structural) {
            Some(home) => self.files_defining_in(key, paths::parent(graph.path(home))),
            None => self.files_defining(key),
        };
        files.extend(home.filter(|&it| self.graph.source_file(it).summary.is_none()));
        files
            .retain(|file| member.is_none_or(|member| self.may_define(*file, Key::method(member))));
        let mut found = Vec::new();
        for file in files {
            for entry in self.table(file).get(Table::EXTENSIONS, name) {
                if let Entry::Extension(index) = entry {
                    found.push((file, index));
                }
            }
        }
        found
    }

    pub(super) fn extension_target(&mut self, file: FileId, index: u32) -> Value {
        let target = self.facts(file).extensions[index as usize].target;
        self.extended(file, target)
    }

    /// The type that a definition is a member of.
    pub(crate) fn owner(&mut self, member: SymbolId) -> Option<SymbolId> {
        let (facts, definition) = (self.facts(member.file), self.definition(member));
        if let Some(extension) = definition.extension {
            return self
                .extension_target(member.file, extension)
                .choices()
                .iter()
                .find_map(class_of);
        }
        let parent = definition.parent.definition()?;
        let kind = facts.definition(parent).kind;
        (kind.is_type()
            || kind == Kind::Variant
            || (kind == Kind::Module && self.dialect.members.open_classes))
            .then_some(SymbolId {
                index: parent,
                ..member
            })
    }

    /// Instances of the direct bases, in terms of the type's own parameters.
    fn bases(&mut self, class: SymbolId) -> Vec<Value> {
        let mut written: Vec<(FileId, TermId)> = Vec::new();
        for part in self.parts_with(class, Name::BASES) {
            let bases = self.facts(part.file).list(self.definition(part).bases);
            written.extend(bases.iter().map(|&base| (part.file, base)));
        }
        for &(file, index) in self.namesake_extensions(class).iter() {
            let facts = self.facts(file);
            let bases = facts.list(facts.extensions[index as usize].bases);
            if !bases.is_empty() && self.extends((file, index), class) {
                written.extend(bases.iter().map(|&base| (file, base)));
            }
        }
        let mut bases = Vec::new();
        let definition = self.definition(class);
        if definition.kind == Kind::Variant {
            bases.extend(
                self.owner(class)
                    .map(|owner| Value::Instance(owner, Values::default())),
            );
        }
        for (file, base) in written {
            let base = self.instance(file, base);
            let parts = if let Value::All(parts) = &base {
                &**parts
            } else {
                base.choices()
            };
            bases.extend(
                parts
                    .iter()
                    .filter(|it| class_of(it) != Some(class))
                    .cloned(),
            );
        }
        bases
    }

    /// Instances of all ancestors, in the order in which they are searched for a member: depth
    /// first, but a shared ancestor after all that derive from it.
    pub(super) fn lineage(&mut self, class: SymbolId) -> Values {
        let answer = self.answer(Question::Lineage(class), |this| {
            if this.dialect.members.open_classes && class.file != this.file {
                return Value::Tuple(this.shared_lineage(class));
            }
            let mut lineage: Vec<Value> = Vec::new();
            for base in this.bases(class) {
                let above = class_of(&base)
                    .map(|it| (this.lineage(it), this.bind_parameters(it, base.inner())));
                let above = above.iter().flat_map(|(above, bindings)| {
                    above.iter().map(|it| it.substitute(bindings).bounded())
                });
                for ancestor in std::iter::once(base.clone()).chain(above) {
                    lineage.retain(|known| {
                        class_of(known).is_none() || class_of(known) != class_of(&ancestor)
                    });
                    lineage.push(ancestor);
                }
                lineage.truncate(MOST_ANCESTORS);
            }
            Value::Tuple(lineage.into_iter().collect())
        });
        if let Value::Tuple(lineage) = answer {
            lineage
        } else {
            Values::default()
        }
    }

    /// An instance as one of its ancestors, with the type arguments that it gives it.
    pub(super) fn seen_as(&mut self, instance: &Value, ancestor: SymbolId) -> Option<Value> {
        let Value::Instance(class, arguments) = self.concrete(instance) else {
            return None;
        };
        if class == ancestor {
            return Some(Value::Instance(class, arguments));
        }
        let bindings = self.bind_parameters(class, &arguments);
        self.lineage(class)
            .iter()
            .find(|it| class_of(it) == Some(ancestor))
            .map(|it| it.substitute(&bindings))
    }

    pub(crate) fn supertypes(&mut self, class: SymbolId) -> Vec<SymbolId> {
        let is_variant = self.definition(class).kind == Kind::Variant;
        self.bases(class)
            .iter()
            .filter_map(class_of)
            .filter(|_| !is_variant)
            .collect()
    }

    pub(crate) fn ancestors(&mut self, class: SymbolId) -> Vec<SymbolId> {
        self.lineage(class).iter().filter_map(class_of).collect()
    }

    /// Each base that this resolver's file calls `name`, with a type that it derives from that.
    pub(crate) fn derivations(&mut self, name: Name) -> Vec<(SymbolId, SymbolId)> {
        let (file, facts) = (self.file, self.facts(self.file));
        let classes =
            |value: Value| -> Symbols { value.choices().iter().filter_map(class_of).collect() };
        let named = |this: &mut Self, bases| -> Symbols {
            let written = facts.list(bases).iter();
            let written = written.filter(|&&it| facts.last_name(facts.called(it)) == Some(name));
            written
                .flat_map(|&it| classes(this.instance(file, it)))
                .collect()
        };
        let mut found = Vec::new();
        for (index, definition) in (0..).zip(&facts.definitions) {
            if facts.is_named(index) {
                let bases = named(self, definition.bases).into_iter();
                found.extend(bases.map(|base| (base, SymbolId { file, index })));
            }
        }
        for (index, extension) in (0..).zip(&facts.extensions) {
            for base in named(self, extension.bases) {
                let heirs = classes(self.extension_target(file, index));
                found.extend(heirs.into_iter().map(|heir| (base, heir)));
            }
        }
        found
    }

    /// The methods of the same name and shape in the ancestors of a method's type.
    pub(crate) fn overridden(&mut self, method: SymbolId) -> Vec<SymbolId> {
        let (facts, definition) = (self.facts(method.file), self.definition(method));
        let ancestors = match facts.extension(definition).map(|it| facts.list(it.bases)) {
            // A Rust method implements only the trait of its own block.
            Some(traits) if !self.dialect.members.implicit_this => self
                .each(method.file, traits, Self::instance)
                .iter()
                .filter_map(class_of)
                .collect(),
            _ => self
                .owner(method)
                .map(|owner| self.ancestors(owner))
                .unwrap_or_default(),
        };
        let name = facts.name(definition.name);
        let mut found = Vec::new();
        for ancestor in ancestors {
            let namesakes = self
                .own_members(
                    &Value::Instance(ancestor, Values::default()),
                    name,
                    Want::Callable,
                )
                .0;
            found.extend(namesakes.into_iter().filter(|&it| {
                self.definition(it).kind.is_function()
                    && (!self.dialect.members.overloads || self.has_same_parameters(it, method))
            }));
        }
        found
    }

    /// Whether a type has a method with the name and number of parameters of `wanted`.
    pub(crate) fn has_method_like(&mut self, class: SymbolId, wanted: SymbolId) -> bool {
        let arity = |this: &mut Self, method: SymbolId| {
            this.facts(method.file)
                .parameters(this.definition(method))
                .len()
        };
        let name = self.name_of(wanted);
        match self.find_member(
            &Value::Instance(class, Values::default()),
            name,
            Want::Callable,
        ) {
            Some(Value::Named(named)) => arity(self, named.symbols[0]) == arity(self, wanted),
            // An embedded type from outside may well have it.
            _ => self.lineage(class).iter().any(|it| class_of(it).is_none()),
        }
    }
}

pub(super) fn class_of(value: &Value) -> Option<SymbolId> {
    match value {
        Value::Instance(class, _) => Some(*class),
        _ => None,
    }
}
