//! Parsing, within the stated limits.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser};

use super::flatten::flatten;
use super::grammar::Grammar;
use super::markup::Regions;
use super::tree::Tree;
use super::{FileFacts, Fingerprint, Language, lower, repair, sql};

pub(crate) const MAX_SOURCE_BYTES: usize = 4 << 20;
pub(crate) const MAX_DEPTH: usize = 2_000;
const MAX_PARSE_TIME: Duration = Duration::from_secs(5);
/// A grammar can recover from an error in a circle, and get no further. A step is 100 operations.
const STEPS_IN_PLACE: usize = 200;

/// Why a file has no facts. Syntax errors are no reason: such a file is still indexed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum SyntaxError {
    TooLarge,
    TooDeep,
    TooSlow,
    Stuck,
    NoGrammar,
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::TooLarge => "larger than the limit of 4 MiB",
            Self::TooDeep => "syntax is nested deeper than the limit of 2,000",
            Self::Stuck => "the parser cannot get past a syntax error",
            Self::NoGrammar => "its language has no syntax tree",
            Self::TooSlow => "parsing took longer than the limit of 5 s",
        })
    }
}

impl std::error::Error for SyntaxError {}

pub(crate) fn extract(language: Language, text: &str) -> Result<FileFacts, SyntaxError> {
    if language.try_grammar().is_none() {
        return Ok(sql::extract(language, text));
    }
    let regions = Regions::of(language, text);
    let code = regions.as_ref().map_or(text, |it| &it.code);
    let tree = parse(language, &repaired(language, code)?, None)?;
    let flat = flatten(Grammar::of(language), &tree, code, None)?;
    drop(tree);
    let mut facts = lower::lower(language, &Tree::new(&flat, code));
    regions.inspect(|it| it.complete(&mut facts, text));
    // What a parser skips, such as a template's syntax, may depend on its layout.
    if language.is_data() && facts.syntax_errors > 0 {
        facts.fingerprint = Fingerprint::of_plain_text(text);
    }
    Ok(facts)
}

pub(super) fn repaired(language: Language, text: &str) -> Result<Cow<'_, [u8]>, SyntaxError> {
    if text.len() > MAX_SOURCE_BYTES {
        return Err(SyntaxError::TooLarge);
    }
    Ok(repair::repair(language, text))
}

pub(super) fn parse(
    language: Language,
    text: &[u8],
    old: Option<&tree_sitter::Tree>,
) -> Result<tree_sitter::Tree, SyntaxError> {
    parse_until(language, text, old, |_| false)
}

/// Gives up at the first syntax error.
pub(super) fn parse_well_formed(language: Language, text: &[u8]) -> Option<tree_sitter::Tree> {
    let tree = parse_until(language, text, None, ParseState::has_error).ok();
    tree.filter(|tree| !tree.root_node().has_error())
}

fn parse_until(
    language: Language,
    text: &[u8],
    old: Option<&tree_sitter::Tree>,
    gives_up: impl Fn(&ParseState) -> bool,
) -> Result<tree_sitter::Tree, SyntaxError> {
    let grammar = language.try_grammar().ok_or(SyntaxError::NoGrammar)?;
    let deadline = Instant::now() + MAX_PARSE_TIME;
    // The finished tree is balanced in one place too, in steps that grow with the text.
    let most_in_place = STEPS_IN_PLACE + text.len() / 16;
    let (mut steps, mut place, mut arrival) = (0_usize, 0, 0);
    let mut cause = SyntaxError::Stuck;
    let mut watch = |state: &ParseState| {
        steps += 1;
        if state.current_byte_offset() > place {
            (place, arrival) = (state.current_byte_offset(), steps);
        }
        if steps.is_multiple_of(16) && Instant::now() > deadline {
            cause = SyntaxError::TooSlow;
        } else if steps - arrival <= most_in_place && !gives_up(state) {
            return ControlFlow::Continue(());
        }
        ControlFlow::Break(())
    };
    // A parser keeps its buffers between files.
    thread_local!(static PARSER: RefCell<Parser> = RefCell::new(Parser::new()));
    let tree = PARSER.with_borrow_mut(|parser| {
        // This also resets a parse that was cut short.
        parser
            .set_language(&grammar)
            .expect("grammars are built for this tree-sitter");
        let options = ParseOptions::new().progress_callback(&mut watch);
        let mut read = |offset: usize, _| text.get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, old, Some(options))
    });
    tree.ok_or(cause)
}
