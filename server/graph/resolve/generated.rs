//! Members that a framework generates, as `[generated]` in `frameworks.toml` describes them.

use super::calls::Call;
use super::heritage::class_of;
use super::value::{COLLECTION, Value, Values};
use super::{Resolver, Want};
use crate::graph::{Symbol, SymbolId};
use crate::syntax::{FileFacts, Generated, Key, Kind, Name, Scope, Term, TermId};

impl Resolver<'_> {
    /// A model's manager, which stands for a collection of that model.
    pub(super) fn manager(&mut self, object: &Value, name: Name) -> Option<Value> {
        let Value::Type(model, _) = object else {
            return None;
        };
        let instance = || Value::Instance(*model, Values::default());
        (self.generated().managers.has(name)).then(|| Value::holding(COLLECTION, instance()))
    }

    /// The field that a generated getter or setter stands for.
    pub(super) fn accessed_field(&mut self, call: Call) -> Option<Value> {
        let (facts, generated) = (self.facts(call.file), self.generated());
        let method = facts.text(facts.last_name_id(call.callee)?);
        let rest = (generated.accessors.iter()).find_map(|it| method.strip_prefix(it))?;
        let first = rest.chars().next().filter(char::is_ascii_uppercase)?;
        let name = Name::of(&format!("{}{}", first.to_ascii_lowercase(), &rest[1..]));
        let object = match facts.term(call.callee) {
            Term::Member { object, .. } => self.value(call.file, object),
            Term::Name { scope, .. } => self.this(call.file, scope),
            _ => return None,
        };
        class_of(&self.concrete(&object))?;
        let field = self.find_member(&object, name, Want::Value)?;
        let Value::Named(named) = &field else {
            return None;
        };
        let id = named.symbols[0];
        let is_generated =
            self.definition(id).kind == Kind::Field && uses(self.facts(id.file), generated);
        is_generated.then_some(field)
    }

    /// What a call of a generated method gives: a field, or the object at the end of a builder.
    pub(super) fn generated_result(&mut self, call: Call) -> Option<Value> {
        if let Some(field) = self.accessed_field(call) {
            return Some(self.load(field));
        }
        let (facts, generated) = (self.facts(call.file), self.generated());
        let [start, end] = generated.builder.as_ref()?;
        let is_named =
            |term: TermId, name: &str| facts.last_name(facts.called(term)) == Some(Name::of(name));
        let chain = std::iter::successors(Some(call.callee), |&it| facts.receiver(it));
        let mut chain = chain.take_while(|_| is_named(call.callee, end));
        let class = facts.receiver(chain.find(|&it| is_named(it, start))?)?;
        match self.value(call.file, class) {
            Value::Type(class, _) if uses(self.facts(class.file), generated) => {
                Some(Value::Instance(class, Values::default()))
            }
            _ => None,
        }
    }

    /// The model that `"app.Model"` names.
    pub(super) fn model_named(&mut self, term: TermId) -> Option<SymbolId> {
        let (facts, folder) = (self.facts(self.file), &self.generated().models);
        let Term::Member { object, name } = facts.term(term) else {
            return None;
        };
        let Term::Name { name: app, .. } = facts.term(object) else {
            return None;
        };
        let place = (!folder.is_empty()).then(|| format!("/{}/{folder}", facts.text(app)))?;
        let (name, graph) = (facts.name(name), self.graph);
        let mut files = self.files_defining(Key::name(name)).into_iter();
        let file = files.find(|&it| format!("/{}", graph.path(it)).contains(&place))?;
        let other = self.facts(file);
        let mut definitions = other.definitions.iter();
        let index = definitions.position(|it| {
            it.kind == Kind::Class && it.parent == Scope::FILE && other.name(it.name) == name
        })?;
        Some(SymbolId {
            file,
            index: index as u32,
        })
    }

    fn generated(&self) -> &'static Generated {
        &self.language.frameworks().generated
    }
}

impl Symbol<'_> {
    /// The names of a field's generated getters and setter.
    pub(in crate::graph) fn accessor_names(self) -> Vec<Name> {
        let generated = &self.facts.language.frameworks().generated;
        let (first, rest) = self.name().split_at_checked(1).unwrap_or_default();
        let name = |start: &String| Name::of(&format!("{start}{}{rest}", first.to_uppercase()));
        let has_them = |_: &&String| self.kind() == Kind::Field && uses(self.facts, generated);
        generated
            .accessors
            .iter()
            .filter(has_them)
            .map(name)
            .collect()
    }
}

/// Whether a file imports the library that generates members.
fn uses(facts: &FileFacts, generated: &Generated) -> bool {
    let mut imports = facts.imports.iter();
    imports.any(|it| {
        facts
            .written_path(it.target)
            .starts_with(&generated.library)
    })
}
