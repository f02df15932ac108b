//! The vocabulary of `queries/<language>/facts.scm`.
//!
//! The first rule that matches a node gives it a role, and fills that role's slots. A node that no
//! rule matches is looked through. `docs/adding-a-language.md` lists the slots of each role.

use crate::syntax::query::{Capture, Captures};
use crate::syntax::tree::NodeId;
use crate::syntax::{Kind, Literal};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tag {
    Role(Role),
    Slot(Slot),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// No rule gave one: the children are visited in turn.
    Through,
    Ignore,
    Block,
    Branch,

    Definition(Kind),
    Extension,
    Wrapper,
    Attribute,
    Package,
    Base,
    Parameter,
    TypeParameter,
    CallSignature,

    Import,
    ImportDefault,
    ImportRoot,
    ImportWildcard,
    Require,
    Export,

    Declaration,
    Binding,
    Assignment,
    Iteration,
    Match,
    Arm,
    Narrow,
    Return,
    Yield,
    VariantPattern,
    FieldPattern,
    RecordPattern,

    Identifier,
    Constant,
    /// A word that can name a member, but is no use of a name.
    Label,
    Member,
    OwnField,
    ExpectedMember,
    SubjectMember,
    Qualified,
    Text,
    Accessor,
    Callbacks,
    /// A template's list of its variables.
    Locals,
    Counted,
    Initializer,
    /// C's `{ a, .b = c }`, whose type is the one that its place expects.
    Aggregate,
    Conditions,
    Call,
    New,
    MacroCall,
    Tokens,
    Argument,
    Spread,
    This,
    Super,
    SelfType,
    Lambda,
    Cast,
    Same,
    Unwrap,
    Element,
    Index,
    Either,
    All,
    Sum,
    /// `a + b`, whose type is not known.
    Concatenation,
    List,
    Map,
    Tuple,
    Record,
    Entry,
    Generic,
    FunctionType,
    TypeOf,
    Literal(Literal),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Slot {
    Name,
    Alias,
    Object,
    Callee,
    Owner,
    Pattern,
    Type,
    Value,
    Body,
    Doc,
    Source,
    Path,
    /// One argument, parameter, element or imported item.
    Item,
    /// A node whose children are items.
    Items,
    Parameters,
    TypeParameters,
    TypeArguments,
    Receiver,
    Supertype,
    /// Visited before the role's own work.
    Before,
    /// Visited after it.
    Visit,
    /// Visited after it, as a type.
    Annotation,

    // These only mark the match; which node they capture does not matter.
    /// The node's bindings end with it.
    Scope,
    Static,
    Singleton,
    /// A definition that is whole even without a body.
    Complete,
    /// A type that is a named function type.
    Delegate,
    /// A definition only at the top of a file, as `object.name = function () {}` is.
    TopLevel,
    /// A declaration whose names are types.
    Typedef,
    /// A type parameter that only adds bounds to one already declared.
    BoundsOnly,
    Optional,
    Variadic,
    /// A parameter that is passed only by name; on an ignored mark, those after it are.
    ByName,
    /// An ignored mark, before which parameters are passed only by position.
    ByPosition,
    /// A parameter that takes the block after a call.
    TakesBlock,
    /// A variadic parameter whose written type is that of the whole list.
    TypedAsList,
    /// A parameter that also declares a field.
    Field,
    /// The value is a list of the written type.
    Array,
    /// A binding to what its value gives on being entered, as in Python's `with`; an awaited call.
    Entered,
    /// A binding whose names take the parts of one value.
    Split,
    /// A literal whose two items may be strings that it joins.
    Joins,
    /// A tuple of one item is that item.
    Grouping,
    /// A qualified name that starts at the root.
    Rooted,
    /// An import that other files can import in turn.
    Exported,
    /// An import that declares a child module, or a package inside the one above it.
    Submodule,
    TypeOnly,
    /// A call of a member of the value around it, or a cascade of those, which gives that value.
    OnSubject,
    /// A module, or the result of a closure, that must be awaited.
    Promised,
    /// A method, parameter or variable that is `const`.
    ReadOnly,
    /// A member that can be named only through the interface which it implements.
    Explicit,
    /// Only there for a predicate to test.
    Test,
}

impl Role {
    pub(crate) fn is_word(self) -> bool {
        matches!(self, Self::Identifier | Self::Constant | Self::Label)
    }
}

impl Capture for Tag {
    fn from_name(name: &str) -> Option<Self> {
        role(name)
            .map(Self::Role)
            .or_else(|| slot(name).map(Self::Slot))
    }
}

fn role(name: &str) -> Option<Role> {
    if let Some(label) = name.strip_prefix("definition.") {
        return Kind::ALL
            .into_iter()
            .find(|kind| kind.label() == label)
            .map(Role::Definition);
    }
    Some(match name {
        "ignore" => Role::Ignore,
        "block" => Role::Block,
        "branch" => Role::Branch,
        "extension" => Role::Extension,
        "wrapper" => Role::Wrapper,
        "attribute" => Role::Attribute,
        "package" => Role::Package,
        "base" => Role::Base,
        "parameter" => Role::Parameter,
        "type_parameter" => Role::TypeParameter,
        "call_signature" => Role::CallSignature,
        "import" => Role::Import,
        "import.default" => Role::ImportDefault,
        "import.root" => Role::ImportRoot,
        "import.wildcard" => Role::ImportWildcard,
        "require" => Role::Require,
        "export" => Role::Export,
        "declaration" => Role::Declaration,
        "binding" => Role::Binding,
        "assignment" => Role::Assignment,
        "iteration" => Role::Iteration,
        "match" => Role::Match,
        "arm" => Role::Arm,
        "narrow" => Role::Narrow,
        "return" => Role::Return,
        "yield" => Role::Yield,
        "pattern.variant" => Role::VariantPattern,
        "pattern.field" => Role::FieldPattern,
        "pattern.record" => Role::RecordPattern,
        "identifier" => Role::Identifier,
        "constant" => Role::Constant,
        "label" => Role::Label,
        "callbacks" => Role::Callbacks,
        "locals" => Role::Locals,
        "aggregate" => Role::Aggregate,
        "counted" => Role::Counted,
        "initializer" => Role::Initializer,
        "member.subject" => Role::SubjectMember,
        "qualified" => Role::Qualified,
        "text" => Role::Text,
        "accessor" => Role::Accessor,
        "conditions" => Role::Conditions,
        "element" => Role::Element,
        "member" => Role::Member,
        "member.own" => Role::OwnField,
        "member.expected" => Role::ExpectedMember,
        "call" => Role::Call,
        "new" => Role::New,
        "macro_call" => Role::MacroCall,
        "tokens" => Role::Tokens,
        "argument" => Role::Argument,
        "spread" => Role::Spread,
        "this" => Role::This,
        "super" => Role::Super,
        "self_type" => Role::SelfType,
        "lambda" => Role::Lambda,
        "cast" => Role::Cast,
        "same" => Role::Same,
        "unwrap" => Role::Unwrap,
        "index" => Role::Index,
        "either" => Role::Either,
        "all" => Role::All,
        "sum" => Role::Sum,
        "concatenation" => Role::Concatenation,
        "list" => Role::List,
        "map" => Role::Map,
        "tuple" => Role::Tuple,
        "record" => Role::Record,
        "entry" => Role::Entry,
        "generic" => Role::Generic,
        "function_type" => Role::FunctionType,
        "type_of" => Role::TypeOf,
        "literal" => Role::Literal(Literal::Other),
        "literal.string" => Role::Literal(Literal::String),
        "literal.character" => Role::Literal(Literal::Character),
        "literal.integer" => Role::Literal(Literal::Integer),
        "literal.float" => Role::Literal(Literal::Float),
        "literal.boolean" => Role::Literal(Literal::Boolean),
        "literal.null" => Role::Literal(Literal::Null),
        _ => return None,
    })
}

fn slot(name: &str) -> Option<Slot> {
    Some(match name {
        "name" => Slot::Name,
        "alias" => Slot::Alias,
        "object" => Slot::Object,
        "callee" => Slot::Callee,
        "owner" => Slot::Owner,
        "pattern" => Slot::Pattern,
        "type" => Slot::Type,
        "value" => Slot::Value,
        "body" => Slot::Body,
        "doc" => Slot::Doc,
        "source" => Slot::Source,
        "path" => Slot::Path,
        "item" => Slot::Item,
        "items" => Slot::Items,
        "parameters" => Slot::Parameters,
        "type_parameters" => Slot::TypeParameters,
        "type_arguments" => Slot::TypeArguments,
        "receiver" => Slot::Receiver,
        "supertype" => Slot::Supertype,
        "before" => Slot::Before,
        "visit" => Slot::Visit,
        "annotation" => Slot::Annotation,
        "array" => Slot::Array,
        "entered" => Slot::Entered,
        "scope" => Slot::Scope,
        "static" => Slot::Static,
        "singleton" => Slot::Singleton,
        "optional" => Slot::Optional,
        "variadic" => Slot::Variadic,
        "by_name" => Slot::ByName,
        "by_position" => Slot::ByPosition,
        "takes_block" => Slot::TakesBlock,
        "field" => Slot::Field,
        "complete" => Slot::Complete,
        "delegate" => Slot::Delegate,
        "top_level" => Slot::TopLevel,
        "typedef" => Slot::Typedef,
        "bounds_only" => Slot::BoundsOnly,
        "typed_as_list" => Slot::TypedAsList,
        "split" => Slot::Split,
        "joins" => Slot::Joins,
        "grouping" => Slot::Grouping,
        "rooted" => Slot::Rooted,
        "exported" => Slot::Exported,
        "submodule" => Slot::Submodule,
        "on_subject" => Slot::OnSubject,
        "promised" => Slot::Promised,
        "read_only" => Slot::ReadOnly,
        "explicit" => Slot::Explicit,
        "type_only" => Slot::TypeOnly,
        "_" => Slot::Test,
        _ => return None,
    })
}

/// A node with its role and slots.
pub(crate) struct Match {
    pub node: NodeId,
    pub role: Role,
    captures: Captures<Tag>,
    /// A bit for each slot that has a node.
    filled: u64,
}

impl Match {
    pub(crate) fn new(node: NodeId, captures: Captures<Tag>) -> Self {
        let role = match captures.first() {
            Some(&(Tag::Role(role), _)) => role,
            _ => Role::Through,
        };
        let bit = |&(tag, _): &(Tag, NodeId)| match tag {
            Tag::Slot(slot) => 1 << slot as u32,
            Tag::Role(_) => 0,
        };
        let filled = captures.iter().map(bit).fold(0, |all, bit| all | bit);
        Self {
            node,
            role,
            captures,
            filled,
        }
    }

    /// This match with some of another's slots.
    pub(crate) fn with(&self, other: &Match, slots: &[Slot]) -> Match {
        let borrowed = other
            .slots()
            .filter(|(slot, _)| slots.contains(slot))
            .map(|(slot, node)| (Tag::Slot(slot), node));
        Match::new(
            self.node,
            self.captures.iter().copied().chain(borrowed).collect(),
        )
    }

    pub(crate) fn all(&self, slot: Slot) -> impl Iterator<Item = NodeId> + '_ {
        let captures = if self.has(slot) {
            &self.captures[..]
        } else {
            &[]
        };
        captures
            .iter()
            .filter(move |(tag, _)| *tag == Tag::Slot(slot))
            .map(|&(_, node)| node)
    }

    pub(crate) fn get(&self, slot: Slot) -> Option<NodeId> {
        self.all(slot).next()
    }

    pub(crate) fn has(&self, slot: Slot) -> bool {
        self.filled & (1 << slot as u32) != 0
    }

    /// The nodes in slots, and the slots.
    pub(crate) fn slots(&self) -> impl Iterator<Item = (Slot, NodeId)> + '_ {
        self.captures.iter().filter_map(|&(tag, node)| match tag {
            Tag::Slot(slot) => Some((slot, node)),
            Tag::Role(_) => None,
        })
    }
}
