//! Finds what SQL statements create or alter, from their tokens alone, so that every dialect is read.

use std::sync::LazyLock;

use regex::Regex;

use super::{Definition, FileFacts, Fingerprint, Kind, Language, Name, Scope, Span};

const OBJECTS: &str =
    "table view function procedure trigger index type sequence domain policy schema";
/// These stand between the kind of an object and its name.
const FILLERS: &str = "if not exists only concurrently";
/// These start an item of a table that is no column.
const CONSTRAINTS: &str = "constraint primary foreign unique check key index exclude like fulltext";

struct Token {
    /// In lower case, unless it is quoted.
    text: String,
    span: Span,
}

pub(super) fn extract(language: Language, text: &str) -> FileFacts {
    let tokens = tokens(text);
    let mut facts = FileFacts::empty(language);
    facts.set_lines(text);
    facts.fingerprint = fingerprint(&tokens);
    let mut others = Vec::new();
    for statement in statements(&tokens) {
        if define_object(&mut facts, statement, text).is_none() {
            others.push(fingerprint(statement));
        }
    }
    facts.top_level_fingerprint = Fingerprint::combine(&others);
    facts
}

fn tokens(text: &str) -> Vec<Token> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"--[^\n]*|/\*(?s:.*?)\*/|'[^']*'|"[^"]*"|`[^`]*`|\$[A-Za-z_]*\$|[[:word:][^\x00-\x7F]]+|[[:graph:]]"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    let token = |found: regex::Match| {
        let text = match found.as_str() {
            // MySQL runs what is in `/*! ... */`.
            it if it.starts_with("--") || (it.starts_with("/*") && !it.starts_with("/*!")) => {
                return None;
            }
            it if it.starts_with(['\'', '"', '`']) => it.replace('\r', ""),
            it => it.to_lowercase(),
        };
        Some(Token {
            text,
            span: found.range().into(),
        })
    };
    TOKEN.find_iter(text).filter_map(token).collect()
}

/// A `;` ends a statement, but not inside `$$ ... $$` or the `BEGIN ... END` of a routine.
fn statements(tokens: &[Token]) -> Vec<&[Token]> {
    let (mut statements, mut start) = (Vec::new(), 0);
    let (mut quote, mut depth) = (None, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        let word = |at: usize| tokens.get(at).map_or("", |it| it.text.as_str());
        match token.text.as_str() {
            tag if quote.is_some() => quote = quote.filter(|it| *it != tag),
            tag if tag.len() > 1
                && tag.starts_with('$')
                && is_one_of("as do", &tokens[at.saturating_sub(1)]) =>
            {
                quote = Some(tag)
            }
            "begin" if word(start) == "create" => depth += 1,
            "case" if depth > 0 && word(at - 1) != "end" => depth += 1,
            "end" if !["if", "loop", "while", "repeat"].contains(&word(at + 1)) => {
                depth = depth.saturating_sub(1)
            }
            "create" | "alter" if depth == 0 && at > start && word(at - 1) == "go" => {
                statements.push(&tokens[std::mem::replace(&mut start, at)..at]);
            }
            ";" if depth == 0 => {
                statements.push(&tokens[std::mem::replace(&mut start, at + 1)..at])
            }
            _ => {}
        }
    }
    statements.push(&tokens[start..]);
    statements
}

fn define_object(facts: &mut FileFacts, statement: &[Token], text: &str) -> Option<()> {
    // What comes before `CREATE` is a word to the client, such as `DELIMITER //`.
    let start = statement
        .iter()
        .take(4)
        .position(|it| is_one_of("create alter", it))?;
    let statement = &statement[start..];
    let kind = statement
        .iter()
        .take(12)
        .position(|it| is_one_of(OBJECTS, it))?;
    let mut at = (kind + 1..statement.len()).find(|&it| !is_one_of(FILLERS, &statement[it]))?;
    let mut scope = Scope::FILE;
    loop {
        // SQL Server quotes a name with square brackets.
        let brackets = usize::from(statement.get(at)?.text == "[");
        scope = define(facts, scope, statement, at + brackets, text)?;
        at += 2 + 2 * brackets;
        if statement.get(at - 1).is_none_or(|it| it.text != ".") {
            break;
        }
    }
    if statement[kind].text == "table" && statement.get(at - 1).is_some_and(|it| it.text == "(") {
        for column in items(&statement[at..]) {
            if column.first().is_some_and(|it| !is_one_of(CONSTRAINTS, it)) {
                define(
                    facts,
                    scope,
                    column,
                    usize::from(column[0].text == "["),
                    text,
                );
            }
        }
    }
    Some(())
}

/// The parts of a list, up to its closing bracket.
fn items(tokens: &[Token]) -> impl Iterator<Item = &[Token]> {
    let step = |depth: &mut i32, token: &Token| {
        *depth += i32::from(token.text == "(") - i32::from(token.text == ")");
        *depth
    };
    let (mut outer, mut inner) = (0, 0);
    let end = tokens
        .iter()
        .position(|it| step(&mut outer, it) < 0)
        .unwrap_or(tokens.len());
    tokens[..end].split(move |it| step(&mut inner, it) == 0 && it.text == ",")
}

fn define(
    facts: &mut FileFacts,
    parent: Scope,
    tokens: &[Token],
    name: usize,
    text: &str,
) -> Option<Scope> {
    let token = tokens.get(name)?;
    let written = token.span.slice(text).trim_matches(['"', '`']);
    let span = Span {
        end: tokens.last()?.span.end,
        ..tokens[0].span
    };
    let shape = Fingerprint::combine(&[
        fingerprint(&tokens[..name]),
        fingerprint(&tokens[name + 1..]),
    ]);
    facts.definitions.push(Definition {
        name: facts.names.push(written, Name::of(written)),
        kind: Kind::Key,
        parent,
        span,
        name_span: token.span,
        signature: Span {
            end: token.span.end,
            ..span
        },
        fingerprint: shape.named(token.text.as_bytes()),
        shape,
        ..Definition::default()
    });
    Some(Scope::of(facts.definitions.len() as u32 - 1))
}

fn is_one_of(words: &str, token: &Token) -> bool {
    words.split(' ').any(|it| it == token.text)
}

fn fingerprint(tokens: &[Token]) -> Fingerprint {
    Fingerprint::of(tokens.iter().flat_map(|it| [it.text.as_bytes(), &[0xFF]]))
}
