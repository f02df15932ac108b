//! A language's compiled queries, built on first use.

use std::sync::OnceLock;

use super::Language;
use super::lower::Tag;
use super::query::Query;
use super::tokens::Mark;

pub(crate) struct Grammar {
    pub(crate) language: Language,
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
    pub is_skipped_branch: bool,
}

impl Grammar {
    pub(crate) fn of(language: Language) -> &'static Grammar {
        static GRAMMARS: [OnceLock<Grammar>; Language::ALL.len()] =
            [const { OnceLock::new() }; Language::ALL.len()];
        GRAMMARS[language.index()]
            .get_or_init(|| Self::compile(language).expect("a test compiles every query"))
    }

    fn compile(language: Language) -> Result<Self, String> {
        let (grammar, sources) = (language.grammar(), language.sources());
        let macros = language.dialect().parsing.macros.as_ref();
        let traits = |id: u16| {
            let (name, is_named) = (
                grammar.node_kind_for_id(id).unwrap_or_default(),
                grammar.node_kind_is_named(id),
            );
            KindTraits {
                // `_` takes up a position in a pattern, as a name does.
                is_named: is_named || name == "_",
                is_comment: is_named && name.ends_with("comment"),
                is_skipped_branch: language.dialect().parsing.skipped_branch.as_deref()
                    == Some(name),
                is_macro_call: macros.is_some_and(|[call, _]| call == name),
                is_macro_input: macros.is_some_and(|[_, input]| input == name),
            }
        };
        Ok(Self {
            language,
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
    use crate::syntax::Dialect;

    /// A rule that languages share may name nodes that only one of their grammars has.
    #[test]
    fn tree_sitter_accepts_every_query() {
        for &language in Language::ALL.iter().filter(|it| it.try_grammar().is_some()) {
            assert_eq!(Grammar::compile(language).err(), None, "{language:?}");
            let Dialect {
                imports,
                types,
                tests,
                ..
            } = language.dialect();
            let others = [&imports.with_effect, &types.called_implicitly];
            for pattern in [&tests.paths, &tests.shared_set_up, &tests.not_run]
                .iter()
                .chain(&others)
            {
                pattern.matches("");
            }
        }
        let root = concat!(env!("CARGO_MANIFEST_DIR"), "/queries");
        for folder in std::fs::read_dir(root)
            .unwrap()
            .map(|it| it.unwrap().path())
        {
            for name in ["facts.scm", "format.scm"] {
                let Ok(text) = std::fs::read_to_string(folder.join(name)) else {
                    continue;
                };
                let users = Language::ALL.iter().filter(|it| {
                    it.sources().facts.contains(&text) || it.sources().format.contains(&text)
                });
                let errors: Vec<_> = users
                    .map(|it| tree_sitter::Query::new(&it.grammar(), &text).err())
                    .collect();
                assert!(errors.contains(&None), "{folder:?}/{name}: {errors:?}");
            }
        }
    }
}
