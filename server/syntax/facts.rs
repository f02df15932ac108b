//! What one file says, apart from every other file.

use serde::{Deserialize, Serialize};

use super::{Fingerprint, Language, List, Name, NameId, Names, Scope, Span, Term, TermId, Wiring};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct FileFacts {
    pub language: Language,
    /// In source order, each before those nested in it.
    pub definitions: Vec<Definition>,
    pub imports: Vec<Import>,
    /// In source order.
    pub references: Vec<Reference>,
    pub remarks: Vec<Remark>,
    /// Of the whole file.
    pub fingerprint: Fingerprint,
    /// Of the code outside every definition.
    pub top_level_fingerprint: Fingerprint,
    /// Each statement there that alters a variable, with the variable's index among the definitions.
    pub alterations: Vec<(u32, Fingerprint)>,
    pub syntax_errors: u32,
    /// The code that the parser skipped, in source order.
    pub unparsed: Vec<Span>,
    /// The words in that code which it could fit into nothing, each with its offset.
    pub skipped_words: Vec<(NameId, u32)>,
    /// The declared package or file-wide namespace, with `.` between its parts.
    pub package: NameId,
    pub names: Names,
    pub extensions: Vec<Extension>,
    pub fields: Vec<Field>,
    pub wirings: Vec<Wiring>,
    pub(super) parameters: Vec<Parameter>,
    pub(super) terms: Vec<Term>,
    /// Runs of terms, each led by its length.
    pub(super) lists: Vec<TermId>,
    pub(super) line_starts: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Definition {
    pub name: NameId,
    pub kind: Kind,
    pub modifiers: Modifiers,
    /// The definition that this one is written inside.
    pub parent: Scope,
    /// The `impl` block, extension or receiver that makes this a member of a type.
    pub extension: Option<u32>,
    /// The whole definition, from its first decorator or attribute.
    pub span: Span,
    pub name_span: Span,
    /// From after the decorators to the start of the body.
    pub signature: Span,
    /// The written type of a variable, or of a function's result; empty if there is none.
    pub type_span: Span,
    /// The doc comment or docstring; empty if there is none.
    pub doc: Span,
    pub fingerprint: Fingerprint,
    /// The fingerprint without the name, which survives a rename.
    pub shape: Fingerprint,
    /// The fingerprint of the decorators and the signature alone.
    pub header: Fingerprint,
    /// What a function returns or a variable holds, or the type that an alias stands for.
    pub value: TermId,
    pub bases: List,
    pub type_parameters: List,
    pub(super) parameters: (u32, u32),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    #[default]
    Function,
    Method,
    Constructor,
    /// A getter or setter: reading it runs code.
    Property,
    Class,
    Struct,
    Enum,
    /// An interface, trait or protocol.
    Interface,
    /// A type alias.
    Type,
    /// A namespace or inline module.
    Module,
    Variable,
    Field,
    Variant,
    Macro,
    /// A test named by a string, as in `it("adds", ...)`.
    Test,
    /// A group of tests named by a string, as in `describe("cart", ...)`.
    Suite,
    /// A key, table, resource or message in a data file.
    Key,
}

impl Kind {
    pub(crate) const ALL: [Kind; 17] = [
        Self::Function,
        Self::Method,
        Self::Constructor,
        Self::Property,
        Self::Class,
        Self::Struct,
        Self::Enum,
        Self::Interface,
        Self::Type,
        Self::Module,
        Self::Variable,
        Self::Field,
        Self::Variant,
        Self::Macro,
        Self::Test,
        Self::Suite,
        Self::Key,
    ];

    pub(crate) fn is_function(self) -> bool {
        matches!(
            self,
            Self::Function | Self::Method | Self::Constructor | Self::Property | Self::Test
        )
    }

    pub(crate) fn is_type(self) -> bool {
        matches!(
            self,
            Self::Class | Self::Struct | Self::Enum | Self::Interface | Self::Type
        )
    }

    pub(crate) fn label(self) -> &'static str {
        match self {
            Self::Function => "function",
            Self::Method => "method",
            Self::Constructor => "constructor",
            Self::Property => "property",
            Self::Class => "class",
            Self::Struct => "struct",
            Self::Enum => "enum",
            Self::Interface => "interface",
            Self::Type => "type",
            Self::Module => "module",
            Self::Variable => "variable",
            Self::Field => "field",
            Self::Variant => "variant",
            Self::Macro => "macro",
            Self::Test => "test",
            Self::Suite => "suite",
            Self::Key => "key",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Modifiers(u32);

impl Modifiers {
    pub(crate) const NONE: Self = Self(0);
    /// Called on its type, with no receiver.
    pub(crate) const STATIC: Self = Self(1);
    /// Hidden from other files.
    pub(crate) const PRIVATE: Self = Self(1 << 1);
    /// Has no body: a prototype, an overload's signature or an abstract method.
    pub(crate) const DECLARATION: Self = Self(1 << 2);
    /// Written inside a function, so that only the function can name it.
    pub(crate) const LOCAL: Self = Self(1 << 3);
    /// Marked as a test by an attribute or a framework's call.
    pub(crate) const TEST: Self = Self(1 << 4);
    /// Named like a test, which makes it one only in a test file.
    pub(crate) const TEST_NAME: Self = Self(1 << 5);
    /// Run by a test framework before tests.
    pub(crate) const FIXTURE: Self = Self(1 << 6);
    /// A fixture that runs for every test in its scope without being asked for.
    pub(crate) const AUTOMATIC: Self = Self(1 << 7);
    /// Compiled only for tests.
    pub(crate) const TEST_ONLY: Self = Self(1 << 8);
    /// Called from outside the program: `main`, a route, a command.
    pub(crate) const ENTRY: Self = Self(1 << 9);
    /// A type whose name also stands for its one instance, or whose members its parent shares.
    pub(crate) const SINGLETON: Self = Self(1 << 10);
    /// A method whose receiver is its class.
    pub(crate) const CLASS_METHOD: Self = Self(1 << 11);
    /// One of several definitions that make up one type.
    pub(crate) const PARTIAL: Self = Self(1 << 12);
    /// A method that must be read as a property.
    pub(super) const PROPERTY: Self = Self(1 << 13);
    /// A variable or field with a written type.
    pub(crate) const ANNOTATED: Self = Self(1 << 14);
    /// Stands in for another definition when an optional feature is off.
    pub(crate) const FALLBACK: Self = Self(1 << 15);
    /// A local function that is put in an object, through which other files can call it.
    pub(crate) const HANDED_OUT: Self = Self(1 << 24);
    /// A method that may be called on an object that is read-only.
    pub(crate) const READ_ONLY: Self = Self(1 << 25);
    /// A member that can be named only through the interface which it implements.
    pub(crate) const EXPLICIT: Self = Self(1 << 26);

    pub(crate) fn has(self, any: Self) -> bool {
        self.0 & any.0 != 0
    }

    pub(crate) fn set(&mut self, other: Self) {
        self.0 |= other.0;
    }

    pub(crate) const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Parameter {
    /// The name or label by which a caller can pass it.
    pub name: NameId,
    pub annotation: TermId,
    pub is_optional: bool,
    pub is_variadic: bool,
    pub passing: Passing,
    /// C++'s `T&&`.
    pub takes_temporary: bool,
    /// Its type as written; empty if it has none.
    pub type_span: Span,
}

impl Parameter {
    pub(crate) fn is_required(&self) -> bool {
        !self.is_optional && !self.is_variadic
    }
}

/// How a caller gives a parameter its argument.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Passing {
    /// By position, or by name where the language allows that.
    #[default]
    Either,
    ByPosition,
    ByName,
    /// As Ruby's block.
    Block,
}

/// Members and bases given to a type from outside its definition.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Extension {
    /// The last part of the type's name, as written.
    pub name: NameId,
    pub target: TermId,
    pub bases: List,
}

/// An attribute that a method gives its object by assigning to it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Field {
    pub owner: u32,
    pub name: NameId,
    pub value: TermId,
    /// Its type is written, which outranks whatever is assigned above.
    pub is_annotated: bool,
}

/// A name that stands for something defined elsewhere, or a dependency on a module.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Import {
    pub kind: ImportKind,
    /// The name that it binds, if it binds one.
    pub alias: NameId,
    pub target: TermId,
    pub scope: Scope,
    pub span: Span,
    pub is_type_only: bool,
    /// Whether other files can import this name in turn.
    pub is_exported: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ImportKind {
    Named,
    /// Brings in every name of its target.
    Wildcard,
    /// Binds a name for a dependency that another import states.
    Package,
    /// Binds a child module, as Rust's `mod a;` does, which is no dependency.
    Submodule,
    /// Binds nothing.
    Dependency,
    /// Publishes something of this file under another name, and depends on nothing.
    Alias,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Reference {
    pub usage: Usage,
    pub name: NameId,
    /// The name alone, without its receiver.
    pub span: Span,
    /// In a branch, loop or closure, so that its function can run without reaching it.
    pub is_conditional: bool,
    /// A call of a local variable that was taken from the member of its name.
    pub is_destructured: bool,
    /// The name or member; for a call, the call.
    pub term: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum Usage {
    Call,
    Value,
    Type,
    Base,
    Import,
}

/// A comment, docstring or annotation that may cite a note or waive a rule: one that holds `ADR`
/// before a number, or `precedent:`. Comments on adjacent lines are one remark.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Remark {
    pub span: Span,
    pub text: String,
}

impl FileFacts {
    /// The facts of a file with nothing in it.
    pub(crate) fn empty(language: Language) -> Self {
        Self {
            language,
            definitions: Vec::new(),
            imports: Vec::new(),
            references: Vec::new(),
            remarks: Vec::new(),
            fingerprint: Fingerprint::default(),
            top_level_fingerprint: Fingerprint::default(),
            alterations: Vec::new(),
            syntax_errors: 0,
            unparsed: Vec::new(),
            skipped_words: Vec::new(),
            package: NameId::EMPTY,
            names: Names::default(),
            extensions: Vec::new(),
            fields: Vec::new(),
            wirings: Vec::new(),
            parameters: Vec::new(),
            terms: vec![Term::Unknown],
            lists: vec![TermId(0)],
            line_starts: vec![0],
        }
    }

    pub(crate) fn text(&self, name: NameId) -> &str {
        self.names.text(name)
    }

    pub(crate) fn name(&self, name: NameId) -> Name {
        self.names.name(name)
    }

    pub(crate) fn definition(&self, index: u32) -> &Definition {
        &self.definitions[index as usize]
    }

    pub(super) fn set_lines(&mut self, text: &str) {
        let starts = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        self.line_starts = std::iter::once(0).chain(starts).collect();
    }

    /// The 1-based line of a byte offset.
    pub(crate) fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The first and last line of a definition together with the doc comment above it.
    pub(crate) fn lines_with_doc(&self, definition: &Definition) -> (u32, u32) {
        let Definition { span, doc, .. } = definition;
        let start = if doc.range().is_empty() {
            span.start
        } else {
            span.start.min(doc.start)
        };
        (
            self.line(start),
            self.line(span.end.saturating_sub(1).max(start)),
        )
    }

    /// The offset at which a 1-based line starts.
    pub(crate) fn line_start(&self, line: u32) -> Option<u32> {
        self.line_starts.get(line.checked_sub(1)? as usize).copied()
    }

    pub(crate) fn line_count(&self) -> u32 {
        self.line_starts.len() as u32
    }

    /// A definition and those around it, innermost first.
    pub(crate) fn ancestry(&self, scope: Scope) -> impl Iterator<Item = u32> + '_ {
        std::iter::successors(scope.definition(), |&inner| {
            self.definition(inner).parent.definition()
        })
    }

    /// The innermost definition that holds the offset.
    pub(crate) fn definition_at(&self, offset: u32) -> Option<u32> {
        let started = self
            .definitions
            .partition_point(|it| it.span.start <= offset) as u32;
        self.ancestry(Scope::of(started.checked_sub(1)?))
            .find(|&index| offset < self.definition(index).span.end)
    }

    /// The first reference whose name lies within a span.
    pub(crate) fn first_reference_in(&self, span: Span) -> Option<&Reference> {
        let at = (self.references).partition_point(|it| it.span.start < span.start);
        self.references.get(at).filter(|it| span.contains(it.span))
    }

    /// Anonymous classes are definitions, but not symbols.
    pub(crate) fn is_named(&self, index: u32) -> bool {
        self.definition(index).name != NameId::EMPTY
    }

    pub(crate) fn named_definition_at(&self, offset: u32) -> Option<u32> {
        self.ancestry(Scope::of(self.definition_at(offset)?))
            .find(|&index| self.is_named(index))
    }

    /// `Class.method`: the names of the definitions around this one, and its own.
    pub(crate) fn qualified_name(&self, index: u32) -> String {
        let mut parts = Vec::new();
        for definition in self
            .ancestry(Scope::of(index))
            .map(|it| self.definition(it))
        {
            parts.push(self.text(definition.name));
            if !self.is_in_type(definition) {
                parts.extend(self.extension(definition).map(|it| self.text(it.name)));
            }
        }
        parts.retain(|part| !part.is_empty());
        parts.reverse();
        parts.join(".")
    }

    pub(crate) fn extension(&self, definition: &Definition) -> Option<&Extension> {
        definition
            .extension
            .map(|index| &self.extensions[index as usize])
    }

    /// Whether a definition is written directly inside a type.
    pub(crate) fn is_in_type(&self, definition: &Definition) -> bool {
        definition
            .parent
            .definition()
            .is_some_and(|parent| self.definition(parent).kind.is_type())
    }

    /// Whether other definitions can add to this type, as to a partial or reopened class.
    pub(crate) fn has_parts(&self, definition: &Definition) -> bool {
        definition.modifiers.has(Modifiers::PARTIAL)
            || (self.language.dialect().members.open_classes && !definition.kind.is_function())
    }

    /// The qualified name of the namespace, module or type that a scope is.
    pub(crate) fn namespace(&self, scope: Scope) -> Name {
        let Some(definition) = scope.definition().map(|index| self.definition(index)) else {
            return Name::ROOT.join_path(self.text(self.package));
        };
        self.namespace(definition.parent)
            .join_path(self.text(definition.name))
    }

    pub(crate) fn parameters(&self, definition: &Definition) -> &[Parameter] {
        let (start, count) = definition.parameters;
        &self.parameters[start as usize..][..count as usize]
    }

    /// The fewest arguments that a call must give.
    pub(crate) fn required_count(&self, definition: &Definition) -> usize {
        let parameters = self.parameters(definition).iter();
        parameters.filter(|it| it.is_required()).count()
    }

    pub(crate) fn term(&self, id: TermId) -> Term {
        self.terms[id.0 as usize]
    }

    /// The few terms that were made just after one, among which is any that holds it directly.
    pub(crate) fn terms_after(&self, id: TermId) -> impl Iterator<Item = Term> + '_ {
        const NEAR: usize = 64;
        self.terms[id.0 as usize..].iter().copied().take(NEAR)
    }

    /// Each row of the table whose first row has these entries.
    pub(crate) fn rows_from(&self, entries: List) -> &[TermId] {
        let rows = self.terms.iter().find_map(|it| match *it {
            Term::Joined { parts, value } if self.term(value) == Term::Record(entries) => {
                Some(parts)
            }
            _ => None,
        });
        self.list(rows.unwrap_or_default())
    }

    pub(crate) fn list(&self, list: List) -> &[TermId] {
        let start = list.0 as usize;
        &self.lists[start + 1..][..self.lists[start].0 as usize]
    }
}
