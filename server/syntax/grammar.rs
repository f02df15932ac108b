//! A language's compiled queries, built on first use.

use std::sync::OnceLock;

use super::Language;
use super::lower::Tag;
use super::query::Query;
use super::tokens::Mark;

pub(crate) struct Grammar {
    pub facts: Query<Tag>,
    pub format: Query<Mark>,
    kinds: Vec<KindTraits>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct KindTraits {
    pub is_named: bool,
    pub is_comment: bool,
    pub is_macro_call: bool,
    pub is_macro_input: bool,
}

/// The texts in one folder of `queries/`.
pub(crate) struct Sources {
    pub facts: &'static str,
    pub format: &'static str,
    pub dialect: &'static str,
}

macro_rules! sources {
    ($folder:literal $(, $first:literal)?) => {
        Sources {
            facts: concat!(
                $(include_str!(concat!("../../queries/", $first, "/facts.scm")),)?
                include_str!(concat!("../../queries/", $folder, "/facts.scm"))
            ),
            format: include_str!(concat!("../../queries/", $folder, "/format.scm")),
            dialect: include_str!(concat!("../../queries/", $folder, "/dialect.toml")),
        }
    };
}

impl Sources {
    pub(crate) const fn of(language: Language) -> Self {
        match language {
            Language::Python => sources!("python"),
            Language::JavaScript => sources!("typescript", "javascript"),
            Language::TypeScript | Language::Tsx => sources!("typescript"),
            Language::Rust => sources!("rust"),
            Language::Go => sources!("go"),
            Language::Java => sources!("java"),
            Language::Kotlin => sources!("kotlin"),
            Language::CSharp => sources!("csharp"),
            Language::Swift => sources!("swift"),
            Language::C => sources!("cpp", "c"),
            Language::Cpp => sources!("cpp"),
            Language::Ruby => sources!("ruby"),
            Language::Php => sources!("php"),
        }
    }
}

impl Grammar {
    pub(crate) fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        GRAMMARS[language as usize]
            .get_or_init(|| Self::compile(language).expect("a test compiles every query"))
    }

    fn compile(language: Language) -> Result<Self, String> {
        let (grammar, sources) = (language.grammar(), Sources::of(language));
        let traits = |id: u16| {
            let (name, is_named) = (
                grammar.node_kind_for_id(id).unwrap_or_default(),
                grammar.node_kind_is_named(id),
            );
            KindTraits {
                // `_` takes up a position in a pattern, as a name does.
                is_named: is_named || name == "_",
                is_comment: is_named && name.ends_with("comment"),
                is_macro_call: language == Language::Rust && name == "macro_invocation",
                is_macro_input: language == Language::Rust && name == "token_tree",
            }
        };
        Ok(Self {
            facts: Query::new(&grammar, sources.facts)?,
            format: Query::new(&grammar, sources.format)?,
            kinds: (0..grammar.node_kind_count() as u16).map(traits).collect(),
        })
    }

    pub(crate) fn kind(&self, kind: u16) -> KindTraits {
        // Only `ERROR` lies outside the table.
        let error = KindTraits {
            is_named: true,
            ..KindTraits::default()
        };
        self.kinds.get(kind as usize).copied().unwrap_or(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Shared queries are checked against the richest grammar that uses them.
    #[test]
    fn tree_sitter_accepts_every_query() {
        let mut complaints = Vec::new();
        for language in Language::ALL {
            complaints.extend(Grammar::compile(language).err());
            language.dialect();
            let Sources { facts, format, .. } = Sources::of(language);
            let own = match language {
                Language::TypeScript => continue,
                Language::C => include_str!("../../queries/c/facts.scm").to_owned(),
                Language::JavaScript => {
                    include_str!("../../queries/javascript/facts.scm").to_owned()
                }
                _ => [facts, format].concat(),
            };
            let error = tree_sitter::Query::new(&language.grammar(), &own).err();
            complaints.extend(error.map(|error| format!("{language:?}: {error}")));
        }
        assert!(complaints.is_empty(), "{}", complaints.join("\n"));
    }
}
