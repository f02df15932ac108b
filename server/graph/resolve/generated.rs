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

    /// What a field holds. A manager of the project's own is also a collection of the field's class.
    pub(super) fn or_manager(&mut self, field: SymbolId, held: Value) -> Value {
        let (types, definition) = (&self.generated().manager_types, self.definition(field));
        if types.is_empty() || definition.kind != Kind::Field {
            return held;
        }
        let facts = self.facts(field.file);
        let is_manager = facts
            .last_name(facts.called(definition.value))
            .is_some_and(|it| types.has(it))
            || class_of(&held).is_some_and(|it| self.is_manager(it));
        match self.owner(field).filter(|_| is_manager) {
            Some(model) => Value::all([
                held,
                Value::holding(COLLECTION, Value::Instance(model, Values::default())),
            ]),
            None => held,
        }
    }

    fn is_manager(&mut self, class: SymbolId) -> bool {
        let types = &self.generated().manager_types;
        let lineage = self.lineage(class);
        lineage
            .iter()
            .any(|it| matches!(it, Value::Outside(name, _) if types.has(*name)))
    }

    /// What a manager's own method gives. If nothing tells, it has narrowed the same collection.
    pub(super) fn or_narrowed(&mut self, call: Call, result: Value) -> Value {
        let is_untold = matches!(result, Value::Unknown | Value::Outside(Name::EMPTY, _));
        if !is_untold || self.generated().manager_types.is_empty() {
            return result;
        }
        let receiver = self.facts(call.file).receiver(call.callee);
        match receiver.map(|it| self.value(call.file, it)) {
            Some(Value::All(parts))
                if class_of(&parts[0]).is_some_and(|it| self.is_manager(it)) =>
            {
                Value::All(parts)
            }
            _ => result,
        }
    }

    /// What a relation's field holds, or the manager that a class makes of itself.
    pub(super) fn model_member(&mut self, call: Call) -> Option<Value> {
        let (facts, generated) = (self.facts(call.file), self.generated());
        let name = facts.last_name(call.callee)?;
        if generated.manager_makers.has(name) {
            let class = self.value(call.file, facts.receiver(call.callee)?);
            return Some(self.instantiate(&class, &Values::default()))
                .filter(|it| class_of(it).is_some());
        }
        if !generated.to_one.has(name) && !generated.to_many.has(name) {
            return None;
        }
        let mut written = *call.arguments.first()?;
        if let Term::Named { value, .. } = facts.term(written) {
            written = value;
        }
        let model = match facts.term(written) {
            Term::Text(text) => match facts.text(text).split_once('.') {
                Some((app, name)) => self.model_in(&format!("/{app}/"), Name::of(name))?,
                None if facts.text(text) == "self" => match facts.term(facts.root(call.callee)) {
                    Term::Name { scope, .. } => class_of(&self.this(call.file, scope))?,
                    _ => return None,
                },
                None => {
                    let path = format!("/{}", self.graph.path(call.file));
                    self.model_in(&path[..path.rfind(&generated.models)?], facts.name(text))?
                }
            },
            _ => match self.value(call.file, written) {
                Value::Type(class, _) => class,
                _ => return None,
            },
        };
        let instance = Value::Instance(model, Values::default());
        Some(if generated.to_many.has(name) {
            Value::holding(COLLECTION, instance)
        } else {
            instance
        })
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
        let facts = self.facts(self.file);
        let Term::Member { object, name } = facts.term(term) else {
            return None;
        };
        let Term::Name { name: app, .. } = facts.term(object) else {
            return None;
        };
        self.model_in(&format!("/{}/", facts.text(app)), facts.name(name))
    }

    /// A model of the application whose folder ends in `app`.
    fn model_in(&mut self, app: &str, name: Name) -> Option<SymbolId> {
        let (graph, module) = (self.graph, &self.generated().models);
        let place = (!module.is_empty()).then(|| format!("{app}{module}"))?;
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
