//! The names that a framework provides: those of a template's context, and automatic imports.

use super::names::Lookup;
use super::value::{Bindings, Symbols, Value};
use super::{Resolver, Want};
use crate::graph::modules::shared_depth;
use crate::graph::table::Entry;
use crate::graph::{FileId, SymbolId};
use crate::syntax::{Key, Kind, Name, Scope, TemplateContext};

impl Resolver<'_> {
    pub(super) fn in_template_context(&mut self, file: FileId, lookup: Lookup) -> Option<Value> {
        let markup = self.facts(file).language.dialect().markup.as_ref()?;
        match markup.context {
            TemplateContext::None => None,
            TemplateContext::Options => self.in_options(file, lookup),
            TemplateContext::SiblingClass => {
                let stem = self.graph.path(file).rsplit_once('.')?.0;
                let script = self.graph.file(&format!("{stem}.ts"))?;
                let mut classes = self.classes_of(script).into_iter();
                classes.find_map(|it| self.find_member(&it, lookup.name, lookup.want))
            }
            TemplateContext::Helpers => self.helper(file, lookup),
        }
    }

    fn in_options(&mut self, file: FileId, Lookup { name, want, .. }: Lookup) -> Option<Value> {
        let options = self.classes_of(file).pop()?;
        let given = ["setup", "data"].into_iter().find_map(|method| {
            let method = self.find_member(&options, Name::of(method), Want::Callable)?;
            let state = self.result_of(&method);
            self.find_member(&state, name, want)
        });
        given.or_else(|| self.find_member(&options, name, want))
    }

    /// An instance of each class at the top of a file.
    fn classes_of(&mut self, file: FileId) -> Vec<Value> {
        let definitions = (0..).zip(&self.facts(file).definitions);
        let classes =
            definitions.filter(|(_, it)| it.kind == Kind::Class && it.parent == Scope::FILE);
        classes
            .map(|(index, _)| Value::Instance(SymbolId { file, index }, Default::default()))
            .collect()
    }

    fn helper(&mut self, template: FileId, lookup: Lookup) -> Option<Value> {
        let mut found = Symbols::new();
        for file in self.files_defining(Key::method(lookup.name)) {
            if self.graph.path(file).contains("helpers/") && !self.graph.is_test_file(file) {
                let indices = self
                    .table(file)
                    .anywhere(lookup.name)
                    .filter_map(Entry::definition);
                found.extend(indices.map(|index| SymbolId { file, index }));
            }
        }
        self.keep_nearest(&mut found, template);
        Value::named(found, Bindings::new())
    }

    pub(super) fn auto_imported(&mut self, from: FileId, name: Name, want: Want) -> Option<Value> {
        let (graph, layout) = (self.graph, self.graph.layout());
        if !graph.has_auto_imports(from) {
            return None;
        }
        let mut files = self.files_defining(Key::name(name));
        files.retain(|it| *it != from && layout.is_auto_imported(from, *it));
        files.sort_by_key(|&it| std::cmp::Reverse(shared_depth(graph.path(it), graph.path(from))));
        let mut exported =
            |file, name| self.declared(file, Scope::FILE, Lookup::from_outside(name, want));
        (files.into_iter().find_map(|file| exported(file, name)))
            .or_else(|| exported(layout.auto_imported_default(from, name)?, Name::DEFAULT))
    }
}
