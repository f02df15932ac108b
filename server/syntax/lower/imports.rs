//! Lowers imports and exports. An import is a name for a path, and a path is a term.

use super::definitions::Outline;
use super::tags::{Match, Role, Slot};
use super::{Lowering, Nodes};
use crate::syntax::tree::NodeId;
use crate::syntax::{
    Import, ImportKind, Kind, Literal, NameId, Scope, Span, Term, TermId, Usage, with_stack,
};

/// What the items of one import statement share.
#[derive(Clone, Copy)]
struct Statement {
    /// The path so far; unknown at its start.
    base: TermId,
    span: Span,
    is_type_only: bool,
    is_exported: bool,
}

impl Lowering<'_> {
    pub(super) fn import(&mut self, found: &Match) {
        let scoping = &self.dialect.scoping;
        let is_exported =
            found.has(Slot::Exported) || scoping.assignment_declares && !scoping.namespaces;
        let span = self.tree.span(found.node);
        self.import_item(
            found,
            Statement {
                base: TermId::UNKNOWN,
                span,
                is_type_only: false,
                is_exported,
            },
        );
    }

    fn import_item(&mut self, found: &Match, mut statement: Statement) {
        statement.is_type_only |= found.has(Slot::TypeOnly);
        if let Some(source) = found.get(Slot::Source) {
            let specifier = self.specifier(found, source);
            statement.base = self.push(Term::Module {
                specifier,
                scope: self.context.scope,
            });
        }
        let is_rule = matches!(
            found.role,
            Role::Import | Role::ImportDefault | Role::ImportRoot | Role::ImportWildcard
        );
        let path: Nodes = match found.role {
            Role::Export => found.all(Slot::Name).collect(),
            _ if is_rule => found.all(Slot::Path).collect(),
            _ => Nodes::from_slice(&[found.node]),
        };
        let last_word = path
            .into_iter()
            .fold(None, |_, part| self.follow(part, &mut statement));

        let items = self.items(found);
        if found.role == Role::ImportRoot {
            return items
                .into_iter()
                .for_each(|item| self.import_module(item, statement));
        }
        if is_rule && !items.is_empty() {
            if found.has(Slot::Alias) {
                self.import_leaf(found, last_word, statement);
            }
            let is_alone = items.len() == 1;
            for item in items {
                let span = if is_alone {
                    statement.span
                } else {
                    self.tree.span(item)
                };
                self.depth += 1;
                with_stack(self.depth, || {
                    self.import_item(&self.matched(item), Statement { span, ..statement })
                });
                self.depth -= 1;
            }
            return;
        }
        self.import_leaf(found, last_word, statement);
    }

    /// A submodule's specifier is its file's path, relative to the folder of its siblings.
    fn specifier(&mut self, found: &Match, source: NodeId) -> NameId {
        if !found.has(Slot::Submodule) {
            return self.name_of(source);
        }
        let tree = self.tree;
        let attributes = tree
            .preceding(found.node)
            .take_while(|&it| tree.node(it).is_comment || self.role(it) == Role::Attribute);
        let path = attributes
            .filter_map(|it| tree.text(it).strip_prefix("#[path")?.split('"').nth(1))
            .next();
        self.intern(&format!("./{}", path.unwrap_or(tree.text(source))))
    }

    /// Adds a path's words to the statement's base, and gives the last one.
    fn follow(&mut self, path: NodeId, statement: &mut Statement) -> Option<NodeId> {
        let (tree, scope, scoping) = (self.tree, self.context.scope, &self.dialect.scoping);
        let mut last = None;
        let is_quoted = tree.text(path).starts_with(['"', '\'']);
        for word in tree
            .words(path)
            .map(|word| if is_quoted { path } else { word })
        {
            let name = self.name_of(word);
            let is_keyword = scoping.path_keywords.has(self.facts.name(name));
            statement.base = match statement.base.is_known() {
                true if tree.text(word) == "self" && is_keyword => continue,
                true => self.push(Term::Member {
                    object: statement.base,
                    name,
                }),
                false if is_keyword => self.push(Term::Module {
                    specifier: name,
                    scope,
                }),
                false if scoping.namespaces && !scoping.namespaces_nest => {
                    let object = self.root_namespace();
                    self.push(Term::Member { object, name })
                }
                false => self.push(Term::Name { name, scope }),
            };
            last = Some(word);
        }
        last
    }

    fn import_leaf(&mut self, found: &Match, last_word: Option<NodeId>, mut statement: Statement) {
        let alias_node = found.get(Slot::Alias);
        let mut alias = alias_node.map(|it| self.name_of(it));
        if let Some(word) = last_word {
            let name = self.name_of(word);
            self.refer_as(Usage::Import, name, self.tree.span(word), statement.base);
        }
        match (found.role, alias_node) {
            (Role::ImportWildcard, _) => {
                return self.push_import(ImportKind::Wildcard, NameId::EMPTY, statement);
            }
            (Role::ImportDefault, Some(node)) => {
                let name = self.intern("default");
                statement.base = self.push(Term::Member {
                    object: statement.base,
                    name,
                });
                self.refer_as(
                    Usage::Import,
                    alias.unwrap_or(name),
                    self.tree.span(node),
                    statement.base,
                );
            }
            _ => alias = alias.or(self.facts.last_name_id(statement.base)),
        }
        let kind = match alias {
            Some(_) if found.has(Slot::Submodule) => ImportKind::Submodule,
            Some(_) => ImportKind::Named,
            None => ImportKind::Dependency,
        };
        self.push_import(kind, alias.unwrap_or_default(), statement);
    }

    /// Python's `import a.b as c` binds `c` to `a.b`, but `import a.b` binds `a`.
    fn import_module(&mut self, item: NodeId, statement: Statement) {
        let (found, scope) = (self.matched(item), self.context.scope);
        let path = self.tree.text(found.get(Slot::Path).unwrap_or(item));
        let specifier = self.intern(path);
        let base = self.push(Term::Module { specifier, scope });
        if let Some(alias) = found.get(Slot::Alias).map(|it| self.name_of(it)) {
            return self.push_import(ImportKind::Named, alias, Statement { base, ..statement });
        }
        self.push_import(
            ImportKind::Dependency,
            NameId::EMPTY,
            Statement { base, ..statement },
        );
        let specifier = self.intern(path.split('.').next().unwrap_or_default());
        let base = self.push(Term::Module { specifier, scope });
        self.push_import(
            ImportKind::Package,
            specifier,
            Statement { base, ..statement },
        );
    }

    fn push_import(&mut self, kind: ImportKind, alias: NameId, statement: Statement) {
        let Statement {
            base: target,
            span,
            is_type_only,
            is_exported,
        } = statement;
        self.facts.imports.push(Import {
            kind,
            alias,
            target,
            scope: self.context.scope,
            span,
            is_type_only,
            is_exported,
        });
    }

    pub(super) fn root_namespace(&mut self) -> TermId {
        self.push(Term::Module {
            specifier: NameId::EMPTY,
            scope: Scope::FILE,
        })
    }

    /// `require("x")` or `import("x")`, anywhere in an expression.
    pub(super) fn require(&mut self, found: &Match) -> TermId {
        let Some(source) = found.get(Slot::Source) else {
            return TermId::UNKNOWN;
        };
        let specifier = self.name_of(source);
        let base = self.push(Term::Module {
            specifier,
            scope: self.context.scope,
        });
        let statement = Statement {
            base,
            span: self.tree.span(found.node),
            is_type_only: self.context.is_type,
            is_exported: false,
        };
        self.push_import(ImportKind::Dependency, NameId::EMPTY, statement);
        if !found.has(Slot::Promised) || self.context.is_type {
            return base;
        }
        // Whoever is handed `() => import("x")`, as `lazy` is, takes the default export.
        if self.tree.is_preceded_by(found.node, "=>") && !self.tree.is_followed_by(found.node, ".")
        {
            let name = self.intern("default");
            let default = self.push(Term::Member { object: base, name });
            self.refer(name, self.tree.span(source), default);
        }
        self.push(Term::Yielded(base))
    }

    /// Whether a value is `require("x")` or a member of it.
    pub(super) fn is_required(&self, mut value: Match) -> bool {
        while let (Role::Member, Some(object)) = (value.role, value.get(Slot::Object)) {
            value = self.matched(object);
        }
        value.role == Role::Require && !value.has(Slot::Promised)
    }

    pub(super) fn import_required(&mut self, name: NodeId, base: TermId) {
        let (alias, span) = (self.name_of(name), self.tree.span(name));
        if matches!(self.facts.term(base), Term::Module { .. }) {
            self.refer_as(Usage::Import, alias, span, base);
        }
        self.push_import(
            ImportKind::Package,
            alias,
            Statement {
                base,
                span,
                is_type_only: false,
                is_exported: false,
            },
        );
    }

    /// `export { a as b }`, `export default a`, `exports.b = a`.
    pub(super) fn export(&mut self, found: &Match) {
        let alias = found.get(Slot::Alias).or(found.get(Slot::Name));
        let target = match (found.get(Slot::Name), found.get(Slot::Value)) {
            (Some(name), _) => {
                let since = self.facts.references.len();
                let target = self.identifier(name, false);
                self.reuse_reference(since, target, Usage::Import);
                target
            }
            (None, Some(written)) => self.exported_value(found, written),
            (None, None) => return,
        };
        let alias = alias.map_or("default", |it| self.tree.text(it).trim_matches(['"', '\'']));
        let span = self.tree.span(found.node);
        if self.facts.term(target) != Term::Literal(Literal::Null) {
            self.export_as(alias, target, span);
        }
        // `module.exports = { a: b }` exports `b` as `a`.
        if let (Term::Record(entries), true) = (self.facts.term(target), found.has(Slot::Object)) {
            for entry in self.facts.list(entries).to_vec() {
                if let Term::Named { name, value: base } = self.facts.term(entry) {
                    let kind = if name == NameId::EMPTY {
                        ImportKind::Wildcard
                    } else {
                        ImportKind::Alias
                    };
                    self.push_import(
                        kind,
                        name,
                        Statement {
                            base,
                            span,
                            is_type_only: false,
                            is_exported: true,
                        },
                    );
                }
            }
        }
    }

    fn exported_value(&mut self, found: &Match, written: NodeId) -> TermId {
        let value = self.matched(self.unwrapped(written));
        let Some(kind) = self.literal_kind(&value) else {
            return self.visit(written);
        };
        let name = found
            .get(Slot::Alias)
            .or(value.get(Slot::Name))
            .or(found.get(Slot::Test));
        let outline = Outline {
            name,
            ..Outline::of(found)
        };
        self.define_literal(
            outline,
            &value,
            kind,
            TermId::UNKNOWN,
            kind == Kind::Class || value.has(Slot::Name),
        )
    }

    pub(super) fn export_as(&mut self, alias: &str, base: TermId, span: Span) {
        let alias = self.intern(alias);
        self.push_import(
            ImportKind::Alias,
            alias,
            Statement {
                base,
                span,
                is_type_only: false,
                is_exported: true,
            },
        );
    }
}
