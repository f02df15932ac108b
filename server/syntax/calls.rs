//! What a language demands of a call, from the `[calls]` table of its `dialect.toml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::Words;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Calls {
    /// A list of parameters has marks that say which are passed by position or by name.
    pub separators: bool,
    /// Named arguments that no parameter takes become one hash, and a block is no argument.
    pub hashes_and_blocks: bool,
    /// The languages of this dialect in which an argument too many is harmless.
    pub extra_arguments_in: Words,
    /// Words in a type that make no difference to a caller.
    pub neutral: Words,
    /// Generic types that accept their argument or null.
    pub optionals: Words,
    /// For some types, those that can be passed in their place, beyond the library's `subtypes`.
    pub accepts: BTreeMap<String, Words>,
    /// Keywords of a function whose result must be awaited.
    pub asynchronous: Words,
    /// Types of results that must be awaited.
    pub futures: Words,
    /// An asynchronous function calls another with no `await`.
    pub implicit_await: bool,
    /// It is an error to await what is no future.
    pub strict_await: bool,
    /// An override may take fewer parameters than its base.
    pub shorter_overrides: bool,
    /// The keyword after which a signature says what its callers must catch.
    pub throws: Words,
    /// Exceptions that no caller must catch.
    pub unchecked: Words,
    /// A static member cannot be reached through an instance.
    pub strict_static: bool,
    /// What each keyword lets see a definition. The empty keyword is a member's default.
    pub visibility: BTreeMap<String, Visibility>,
    /// How a name makes its definition private: a prefix, or `lower_case`.
    pub private_names: String,
    /// A namespace with no name keeps what it holds to its file.
    pub anonymous_namespaces: bool,
    /// A keyword on a line of its own holds for the members below it.
    pub visibility_sections: bool,
    /// Endings of the manifests that make a folder one unit of compilation.
    pub units: Vec<String>,
}

/// Who can see a definition, fewest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Visibility {
    /// The outermost type around it, or else its file.
    Type,
    File,
    /// The module that its file is, and the modules below that.
    Module,
    /// Likewise, from the parent module down.
    ParentModule,
    Package,
    Subtypes,
    PackageAndSubtypes,
    /// Its crate, assembly or Gradle module.
    Unit,
    Public,
}
