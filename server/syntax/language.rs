//! The supported languages. Each is one row here, and one folder of `queries/`.
//!
//! Code elsewhere cannot name a language. It asks the language's [`Dialect`](super::Dialect).

use serde::{Deserialize, Serialize};
use tree_sitter_language::LanguageFn;

/// The programs that a `#!` line may name, without a version, and an extension of their language.
const INTERPRETERS: [(&str, &str); 6] = [
    ("python pypy uv", "py"),
    ("node nodejs", "js"),
    ("deno bun tsx ts-node", "ts"),
    ("ruby", "rb"),
    ("php", "php"),
    ("sh bash dash ash ksh", "sh"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Language(Row);

impl Language {
    /// Its position in [`Self::ALL`].
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }

    /// The language of a file. `text` counts only for a name without an extension, and may end
    /// after the first line.
    pub(crate) fn of_file(path: &str, text: &str) -> Option<Self> {
        if !Self::may_be_script(path) {
            return Self::of_path(path);
        }
        let words = text.strip_prefix("#!")?.lines().next()?.split_whitespace();
        let mut programs = words.map(|it| it.rsplit('/').next().unwrap_or(it));
        let program =
            programs.find(|it| *it != "env" && !it.starts_with('-') && !it.contains('='))?;
        let program = program.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let mut known = INTERPRETERS.iter();
        Self::of_extension(
            known
                .find(|it| it.0.split(' ').any(|name| name == program))?
                .1,
        )
    }

    /// The language of a source file.
    pub fn of_path(path: &str) -> Option<Self> {
        Self::of_ending(path).filter(|it| !it.is_data())
    }

    pub(crate) fn of_data(path: &str) -> Option<Self> {
        Self::of_ending(path).filter(|it| it.is_data())
    }

    pub(crate) fn is_data(self) -> bool {
        self.family().0 == Row::Json
    }

    pub fn grammar(self) -> tree_sitter::Language {
        self.try_grammar().expect("only data can lack a grammar")
    }

    fn of_ending(path: &str) -> Option<Self> {
        let (stem, extension) = path.rsplit_once('.')?;
        Self::of_extension(extension).or_else(|| Self::of_extension(&path[stem.rfind('.')? + 1..]))
    }

    /// Whether a file's text could make [`Self::of_file`] give it a language.
    pub(crate) fn may_claim(path: &str) -> bool {
        Self::of_path(path).is_some() || Self::may_be_script(path)
    }

    fn may_be_script(path: &str) -> bool {
        !path.rsplit('/').next().unwrap_or(path).contains('.')
    }
}

/// The texts in a language's folders of `queries/`.
pub(super) struct Sources {
    pub facts: &'static str,
    pub format: &'static str,
    pub dialect: &'static str,
    /// Empty where there are none.
    pub frameworks: &'static str,
}

macro_rules! query {
    ($file:literal, $($folder:literal),*) => {
        concat!($(include_str!(concat!(env!("OUT_DIR"), "/queries/", $folder, "/", $file))),*)
    };
}

macro_rules! languages {
    ($($variant:ident: $name:literal, $extensions:pat, $family:ident, $grammar:expr,
        $folder:literal $(after $first:literal)? $(with $frameworks:literal)?;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "lowercase")]
        enum Row { $($variant),* }

        impl Language {
            pub(crate) const ALL: &[Language] = &[$(Self(Row::$variant)),*];

            fn of_extension(extension: &str) -> Option<Self> {
                match extension {
                    $($extensions => Some(Self(Row::$variant)),)*
                    _ => None,
                }
            }

            /// The language's usual name in lower case, which is also its tag on a Markdown fence.
            pub fn name(self) -> &'static str {
                match self.0 { $(Row::$variant => $name),* }
            }

            /// Languages of one family call each other directly.
            pub(crate) fn family(self) -> Language {
                match self.0 { $(Row::$variant => Self(Row::$family)),* }
            }

            /// `None` for SQL, whose dialects no one grammar reads.
            pub(crate) fn try_grammar(self) -> Option<tree_sitter::Language> {
                let grammar: Option<LanguageFn> = match self.0 { $(Row::$variant => $grammar.into()),* };
                grammar.map(Into::into)
            }

            pub(super) fn sources(self) -> Sources {
                match self.0 { $(Row::$variant => Sources {
                    facts: query!("facts.scm", $($first,)? $folder),
                    format: query!("format.scm", $($first,)? $folder),
                    dialect: query!("dialect.toml", $($first,)? $folder),
                    frameworks: concat!("" $(, include_str!(concat!("../../queries/", $folder, "/", $frameworks)))?),
                }),* }
            }
        }
    };
}

// The name, the file extensions, the family, the grammar and the folder of queries. With `after`, the
// files of a second folder come first. `with` names a family's frameworks.
languages! {
    Python: "python", "py" | "pyi", Python, tree_sitter_python::LANGUAGE, "python" with "frameworks.toml";
    JavaScript: "javascript", "js" | "jsx" | "mjs" | "cjs", JavaScript, tree_sitter_javascript::LANGUAGE, "typescript" after "javascript" with "frameworks.toml";
    TypeScript: "typescript", "ts" | "mts" | "cts", JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript";
    Tsx: "tsx", "tsx", JavaScript, tree_sitter_typescript::LANGUAGE_TSX, "typescript";
    Rust: "rust", "rs", Rust, tree_sitter_rust::LANGUAGE, "rust" with "frameworks.toml";
    Go: "go", "go", Go, tree_sitter_go::LANGUAGE, "go" with "frameworks.toml";
    Java: "java", "java", Java, tree_sitter_java::LANGUAGE, "java" with "frameworks.toml";
    Kotlin: "kotlin", "kt" | "kts", Java, tree_sitter_kotlin_ng::LANGUAGE, "kotlin";
    CSharp: "csharp", "cs", CSharp, tree_sitter_c_sharp::LANGUAGE, "csharp" with "frameworks.toml";
    Swift: "swift", "swift", Swift, tree_sitter_swift::LANGUAGE, "swift";
    C: "c", "c", C, tree_sitter_c::LANGUAGE, "cpp" after "c";
    // A `.h` file may be either, and the C++ grammar reads both.
    Cpp: "cpp", "h" | "cc" | "cpp" | "cxx" | "hh" | "hpp" | "hxx", C, tree_sitter_cpp::LANGUAGE, "cpp";
    Ruby: "ruby", "rb" | "rake", Ruby, tree_sitter_ruby::LANGUAGE, "ruby" with "frameworks.toml";
    Php: "php", "php", Php, tree_sitter_php::LANGUAGE_PHP, "php" with "frameworks.toml";
    Shell: "shell", "sh" | "bash", Shell, tree_sitter_bash::LANGUAGE, "shell";
    Vue: "vue", "vue", JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript" after "vue";
    Svelte: "svelte", "svelte", JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript" after "svelte";
    Astro: "astro", "astro", JavaScript, tree_sitter_typescript::LANGUAGE_TSX, "typescript" after "astro";
    Angular: "angular", "component.html", JavaScript, tree_sitter_typescript::LANGUAGE_TYPESCRIPT, "typescript" after "angular";
    Erb: "erb", "erb", Ruby, tree_sitter_ruby::LANGUAGE, "ruby" after "erb";
    Dart: "dart", "dart", Dart, tree_sitter_dart::LANGUAGE, "dart";
    Scala: "scala", "scala" | "sc", Java, tree_sitter_scala::LANGUAGE, "scala";
    // Data has definitions but no calls, and is read only when it is needed.
    Json: "json", "json" | "jsonc", Json, tree_sitter_json::LANGUAGE, "data" after "json";
    Yaml: "yaml", "yaml" | "yml", Json, tree_sitter_yaml::LANGUAGE, "data" after "yaml";
    Toml: "toml", "toml", Json, tree_sitter_toml_ng::LANGUAGE, "data" after "toml";
    Terraform: "terraform", "tf" | "tfvars" | "hcl", Json, tree_sitter_hcl::LANGUAGE, "data" after "terraform";
    Protobuf: "protobuf", "proto", Json, tree_sitter_proto::LANGUAGE, "data" after "protobuf";
    Sql: "sql", "sql", Json, None, "data";
}
