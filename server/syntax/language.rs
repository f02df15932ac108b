//! The supported languages. Each is one row here, and one folder of `queries/`.
//!
//! Code elsewhere never names a language. It asks the language's [`Dialect`](super::Dialect).

use serde::{Deserialize, Serialize};

/// The texts in a language's folders of `queries/`.
pub(super) struct Sources {
    pub facts: &'static str,
    pub format: &'static str,
    pub dialect: &'static str,
}

macro_rules! query {
    ($folder:literal, $file:literal) => {
        include_str!(concat!("../../queries/", $folder, "/", $file))
    };
}

macro_rules! languages {
    ($($variant:ident: $name:literal, $extensions:pat, $family:ident, $grammar:expr,
        $folder:literal $(after $first:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        pub enum Language { $($variant),* }

        impl Language {
            pub(crate) const ALL: &[Language] = &[$(Self::$variant),*];

            pub fn of_path(path: &str) -> Option<Self> {
                match path.rsplit_once('.')?.1 {
                    $($extensions => Some(Self::$variant),)*
                    _ => None,
                }
            }

            /// The language's usual name in lower case, which is also its tag on a Markdown fence.
            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            /// Languages of one family call each other directly.
            pub(crate) fn family(self) -> Language {
                match self { $(Self::$variant => Self::$family),* }
            }

            pub fn grammar(self) -> tree_sitter::Language {
                match self { $(Self::$variant => $grammar.into()),* }
            }

            pub(super) fn sources(self) -> Sources {
                match self { $(Self::$variant => Sources {
                    facts: concat!($(query!($first, "facts.scm"),)? query!($folder, "facts.scm")),
                    format: query!($folder, "format.scm"),
                    dialect: query!($folder, "dialect.toml"),
                }),* }
            }
        }
    };
}

// The name, the file extensions, the family, the grammar and the folder of queries. With `after`, the
// rules in a second folder's `facts.scm` come first.
languages! {
    Python: "python", "py" | "pyi", Python, tree_sitter_python::LANGUAGE, "python";
    JavaScript: "javascript", "js" | "jsx" | "mjs" | "cjs", JavaScript, tree_sitter_javascript::LANGUAGE, "typescript" after "javascript";
    TypeScript: "typescript", "ts" | "mts" | "cts", JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript";
    Tsx: "tsx", "tsx", JavaScript, tree_sitter_typescript::LANGUAGE_TSX, "typescript";
    Rust: "rust", "rs", Rust, tree_sitter_rust::LANGUAGE, "rust";
    Go: "go", "go", Go, tree_sitter_go::LANGUAGE, "go";
    Java: "java", "java", Java, tree_sitter_java::LANGUAGE, "java";
    Kotlin: "kotlin", "kt" | "kts", Java, tree_sitter_kotlin_ng::LANGUAGE, "kotlin";
    CSharp: "csharp", "cs", CSharp, tree_sitter_c_sharp::LANGUAGE, "csharp";
    Swift: "swift", "swift", Swift, tree_sitter_swift::LANGUAGE, "swift";
    C: "c", "c", C, tree_sitter_c::LANGUAGE, "cpp" after "c";
    // A `.h` file may be either, and the C++ grammar reads both.
    Cpp: "cpp", "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx", C, tree_sitter_cpp::LANGUAGE, "cpp";
    Ruby: "ruby", "rb" | "rake", Ruby, tree_sitter_ruby::LANGUAGE, "ruby";
    Php: "php", "php", Php, tree_sitter_php::LANGUAGE_PHP, "php";
}
