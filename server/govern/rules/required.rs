//! The names that JavaScript gives a module by `require` or `import()`, wherever that is written.
//!
//! Facts keep no local variables, so these are read from the tree.

use tree_sitter::{Node, Tree};

use super::spellings::imported_path;
use crate::syntax::{FileFacts, Import, ImportKind, ModuleSystem, Span};

/// A way to write a module, or a member of it, within one block or function.
pub(super) struct Alias<'a> {
    /// The parts of its full name.
    pub path: Vec<&'a str>,
    /// A variable, or the very expression that loads the module.
    pub written: &'a str,
    scope: Node<'a>,
}

/// The calls that load a module, and the imports that bind nothing.
fn loads(facts: &FileFacts) -> impl Iterator<Item = &Import> {
    let is_script = facts.language.dialect().imports.modules == ModuleSystem::Node;
    facts
        .imports
        .iter()
        .filter(move |it| is_script && it.kind == ImportKind::Dependency)
}

/// Each alias, with the call that loads its module.
pub(super) fn aliases<'a>(
    facts: &'a FileFacts,
    text: &'a str,
    tree: &'a Tree,
) -> Vec<(&'a Import, Alias<'a>)> {
    let of_import = |import: &'a Import| {
        let call = node_at(tree, import.span).filter(|it| it.kind() == "call_expression");
        let aliases =
            call.map(|it| aliases_of(it, imported_path(import, facts), tree.root_node(), text));
        aliases.into_iter().flatten().map(move |it| (import, it))
    };
    loads(facts).flat_map(of_import).collect()
}

/// Follows a value outward, through `await` and members, to the names that it is given.
fn aliases_of<'a>(
    mut value: Node<'a>,
    mut path: Vec<&'a str>,
    root: Node<'a>,
    text: &'a str,
) -> Vec<Alias<'a>> {
    let mut found = Vec::new();
    while let Some(outer) = value.parent() {
        let field = |name| outer.child_by_field_name(name);
        let property = field("property").map(|it| &text[it.byte_range()]);
        found.push(Alias {
            path: path.clone(),
            written: &text[value.byte_range()],
            scope: root,
        });
        value = outer;
        let binding = match outer.kind() {
            "await_expression"
            | "parenthesized_expression"
            | "as_expression"
            | "non_null_expression" => continue,
            "member_expression" if property == Some("then") => parameter_of_callback(outer),
            "member_expression" => {
                path.extend(property.filter(|it| *it != "default"));
                continue;
            }
            "variable_declarator" => {
                field("name").zip(Some(outward_to(outer, |it| it.kind() == "statement_block")))
            }
            "assignment_expression" => field("left").map(|name| {
                (
                    name,
                    outward_to(outer, |it| declares(it, &text[name.byte_range()], text)),
                )
            }),
            _ => None,
        };
        found.extend(
            binding
                .into_iter()
                .flat_map(|(it, scope)| bound(it, &path, scope, text)),
        );
        break;
    }
    found
}

impl Alias<'_> {
    /// Whether the name means the module at `span`: in its scope, and hidden by no other variable.
    pub(crate) fn holds_at(&self, span: Span, text: &str, tree: &Tree) -> bool {
        let mut outward = std::iter::successors(node_at(tree, span), Node::parent);
        outward.find(|&it| it == self.scope || declares(it, self.written, text)) == Some(self.scope)
    }
}

/// The aliases that a name or a destructuring pattern makes of the value at `path`.
fn bound<'a>(
    pattern: Node<'a>,
    path: &[&'a str],
    scope: Node<'a>,
    text: &'a str,
) -> Vec<Alias<'a>> {
    let written = &text[pattern.byte_range()];
    let member = |name: &'a str| [path, &[name][..usize::from(name != "default")]].concat();
    let within = |field, path: &[&'a str]| {
        pattern
            .child_by_field_name(field)
            .map(|it| bound(it, path, scope, text))
            .unwrap_or_default()
    };
    match pattern.kind() {
        "identifier" => vec![Alias {
            path: path.to_vec(),
            written,
            scope,
        }],
        "shorthand_property_identifier_pattern" => vec![Alias {
            path: member(written),
            written,
            scope,
        }],
        "pair_pattern" => within(
            "value",
            &member(
                pattern
                    .child_by_field_name("key")
                    .map_or("", |it| &text[it.byte_range()]),
            ),
        ),
        "required_parameter" | "optional_parameter" => within("pattern", path),
        "assignment_pattern" | "object_assignment_pattern" => within("left", path),
        "object_pattern" | "array_pattern" | "formal_parameters" | "rest_pattern" => {
            children(pattern)
                .flat_map(|it| bound(it, path, scope, text))
                .collect()
        }
        _ => Vec::new(),
    }
}

/// Whether a function has a parameter, or a block a variable, of this name.
fn declares(node: Node<'_>, name: &str, text: &str) -> bool {
    let parameters = ["parameters", "parameter"]
        .into_iter()
        .filter_map(|it| node.child_by_field_name(it));
    let declarations = children(node)
        .filter(|it| matches!(it.kind(), "lexical_declaration" | "variable_declaration"));
    let variables = declarations
        .flat_map(children)
        .filter_map(|it| it.child_by_field_name("name"));
    parameters
        .chain(variables)
        .flat_map(|it| bound(it, &[], node, text))
        .any(|it| it.written == name)
}

/// The first parameter of the function in `then(function)`, and that function.
fn parameter_of_callback(then: Node<'_>) -> Option<(Node<'_>, Node<'_>)> {
    let callback = then
        .parent()?
        .child_by_field_name("arguments")?
        .named_child(0)?;
    let first = || callback.child_by_field_name("parameters")?.named_child(0);
    Some((
        callback.child_by_field_name("parameter").or_else(first)?,
        callback,
    ))
}

/// The root, if nothing on the way is wanted.
fn outward_to<'a>(mut node: Node<'a>, is_wanted: impl Fn(Node<'a>) -> bool) -> Node<'a> {
    while let Some(outer) = node.parent().filter(|_| !is_wanted(node)) {
        node = outer;
    }
    node
}

fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.named_children(&mut node.walk())
        .collect::<Vec<_>>()
        .into_iter()
}

fn node_at(tree: &Tree, span: Span) -> Option<Node<'_>> {
    tree.root_node()
        .named_descendant_for_byte_range(span.range().start, span.range().end)
}
