//! Finds the regions of code in a component or a template.
//!
//! The result is a text of the same length that the code's own grammar can read. Each region stays
//! at its offset. The markup between them is blanked, apart from the punctuation that the
//! dialect's rules write there to make statements and scopes of the regions.

mod scanner;
mod writer;

use std::sync::OnceLock;

use regex::Regex;
use serde::Deserialize;

use super::{FileFacts, Fingerprint, Language};

/// The name of the function that a file's markup is read as.
pub(crate) const TEMPLATE: &str = "<template>";

/// The `[markup]` table of a dialect.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Markup {
    /// Where a template finds the names that its own file does not define.
    pub context: TemplateContext,
    /// The brackets of a block, which the whole template is put in.
    block: [String; 2],
    /// What opens and closes a region of code in text.
    regions: Vec<[String; 2]>,
    /// How to read such a region, with its delimiters.
    code: Vec<Rewrite>,
    /// Absent if the text around the regions is not read as HTML.
    html: Option<Html>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum TemplateContext {
    None,
    /// The members of the file's default export, and what its `setup` and `data` return.
    Options,
    /// The class in the script of the same name.
    SiblingClass,
    /// The modules in `helpers` folders.
    Helpers,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Html {
    /// The line before and after the code at the top of a file.
    front_matter: Option<String>,
    /// The first kind of region can be in a quoted attribute.
    regions_in_quotes: bool,
    /// `value | pipe:argument` is no code of the script's language.
    pipes: bool,
    /// How to read a tag's name.
    tags: Vec<Rewrite>,
    /// How to read an attribute, with its value if that is in quotes.
    attributes: Vec<Rewrite>,
}

/// Text that matches a pattern is read as some code, in which `$1` keeps the first group in place.
/// A `{` that an attribute leaves open is closed with its element.
#[derive(Deserialize)]
#[serde(from = "(String, String)")]
struct Rewrite {
    pattern: String,
    code: String,
    compiled: OnceLock<Regex>,
}

impl From<(String, String)> for Rewrite {
    fn from((pattern, code): (String, String)) -> Self {
        Self {
            pattern,
            code,
            compiled: OnceLock::new(),
        }
    }
}

impl Rewrite {
    fn regex(&self) -> &Regex {
        let compile = || {
            Regex::new(&format!("(?s)^(?:{})$", self.pattern)).expect("the cases use every rule")
        };
        self.compiled.get_or_init(compile)
    }
}

pub(super) struct Regions {
    /// The file as code.
    pub code: String,
    /// Of the template's tags and text.
    template: Fingerprint,
    /// Of the rest that is no code, such as styles.
    rest: Fingerprint,
}

impl Regions {
    /// `None` for a language whose files are all code.
    pub(super) fn of(language: Language, text: &str) -> Option<Self> {
        Some(scanner::scan(language.dialect().markup.as_ref()?, text))
    }

    /// Adds to the facts of the code what only the whole text can tell.
    pub(super) fn complete(&self, facts: &mut FileFacts, text: &str) {
        facts.set_lines(text);
        let add = |code: &mut Fingerprint, markup| *code = Fingerprint::combine(&[*code, markup]);
        add(
            &mut facts.fingerprint,
            Fingerprint::combine(&[self.template, self.rest]),
        );
        add(&mut facts.top_level_fingerprint, self.rest);
        for definition in &mut facts.definitions {
            if facts.names.text(definition.name) == TEMPLATE {
                add(&mut definition.fingerprint, self.template);
                add(&mut definition.shape, self.template);
            }
        }
    }
}
