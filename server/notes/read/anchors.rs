//! What a note says of code: the paths and symbols that it lists, and those that its prose names.

use std::ops::Range;

use super::Reader;
use super::yaml::{Entry, Value};
use crate::notes::{Format, Located, Mention, MentionKind};
use crate::syntax::Span;
use crate::text::is_in;

/// Endings that make `name.ending` a file, rather than a member of something.
const FILE_ENDINGS: &str = "py pyi js jsx mjs cjs ts tsx mts cts rs go java kt kts cs swift c h cc \
    cpp hpp rb php sh sql proto json jsonc yaml yml toml xml ini cfg conf lock gradle properties \
    md mdx rst adoc txt html css scss vue svelte tf lua mod";

impl Reader<'_> {
    pub(super) fn paths(&mut self, entry: &Entry) -> Vec<Located> {
        let mut paths = self.list(entry);
        for Located { value, .. } in &mut paths {
            let (negation, path) = value.split_at(usize::from(value.starts_with('!')));
            // A backslash in a glob escapes what follows; in a plain path it is Windows's slash.
            let escapes = path.contains("\\[") || path.contains("\\{");
            let path = if escapes {
                path.to_owned()
            } else {
                path.replace('\\', "/")
            };
            *value = format!("{negation}{}", path.trim_start_matches("./"));
        }
        paths
    }

    pub(super) fn symbols(&mut self, entry: &Entry) -> Vec<Located> {
        let symbols = self.list(entry).into_iter().map(|written| {
            let mut symbol = self
                .text
                .narrow(&written, without_arguments(&written.value));
            symbol.value = with_hash(&symbol.value);
            symbol
        });
        symbols.collect()
    }

    /// The items of a list, which may also be written as one string with commas.
    pub(super) fn list(&mut self, entry: &Entry) -> Vec<Located> {
        let mut values = Vec::new();
        for item in entry.node.items() {
            match &item.value {
                Value::Null => {}
                Value::Text(text) => {
                    values.extend(items_of(&text.value).map(|it| self.text.narrow(text, it)));
                }
                Value::List(_) | Value::Map(_) => {
                    let key = &entry.key.value;
                    let message =
                        format!("`{key}` takes a list of strings; put this one in quotes");
                    self.complain(Span::from(item.range.clone()), message);
                }
            }
        }
        values
    }

    pub(super) fn read_mentions(&mut self, range: Range<usize>) {
        for code in self.outline.code_spans_in(range) {
            if let Some((kind, name)) = mention(&code.value, self.note.format) {
                let mut target = self.text.narrow(code, name);
                target.value = with_hash(name.trim_start_matches("./"));
                self.note.mentions.push(Mention { kind, target });
            }
        }
        self.note
            .mentions
            .sort_by_key(|mention| mention.target.span.start);
    }
}

/// The items of a list that is written as text. Beside a code span, other words are only remarks.
pub(in crate::notes) fn items_of<'a>(text: &'a str) -> impl Iterator<Item = &'a str> {
    let items = split_commas(text).flat_map(|part| {
        let has_spans = part.matches('`').count() > 1;
        let mark = if part.contains("``") { "``" } else { "`" };
        part.split(mark)
            .skip(has_spans.into())
            .step_by(1 + usize::from(has_spans))
    });
    // AsciiDoc's `+literal+`.
    let literal = |item: &'a str| {
        item.strip_prefix('+')
            .and_then(|it| it.strip_suffix('+'))
            .unwrap_or(item)
    };
    items
        .map(str::trim)
        .map(literal)
        .filter(|item| !item.is_empty())
}

/// Splits on the commas and line ends that are not inside `{a,b}`, `(a, b)` or `<A, B>`.
fn split_commas(text: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0_usize;
    text.split(move |character| {
        match character {
            '{' | '(' | '[' | '<' => depth += 1,
            '}' | ')' | ']' | '>' => depth = depth.saturating_sub(1),
            _ => {}
        }
        matches!(character, ',' | '\n') && depth == 0
    })
}

/// `f(x)` is `f`, but the parentheses of `app/(shop)/page.tsx#f` stay.
fn without_arguments(symbol: &str) -> &str {
    let name_start = symbol.find('#').unwrap_or(0);
    // The first brackets of C++'s `operator()` are part of its name.
    let name_start = symbol
        .find("operator()")
        .map_or(name_start, |at| at + "operator()".len());
    match symbol[name_start..].find('(') {
        Some(at) if at > 0 && symbol.ends_with(')') => &symbol[..name_start + at],
        _ => symbol,
    }
}

/// Other tools write `path:name` and `path::name` for our `path#name`.
fn with_hash(symbol: &str) -> String {
    match symbol.split_once(':') {
        Some((path, name)) if has_file_ending(path) && !name.starts_with(char::is_numeric) => {
            format!("{path}#{}", name.trim_start_matches(':'))
        }
        _ => symbol.to_owned(),
    }
}

fn has_file_ending(path: &str) -> bool {
    let ending = path.rsplit_once('.').filter(|(name, _)| !name.is_empty());
    ending.is_some_and(|(_, ending)| is_in(FILE_ENDINGS, ending))
}

/// What a code span names, if it looks like code rather than like a word or a command.
fn mention(code: &str, format: Format) -> Option<(MentionKind, &str)> {
    let name = without_arguments(code.trim_end_matches(';'));
    let is_call = name.len() < code.trim_end_matches(';').len();
    if let Some((path, member)) = name.split_once(['#', ':'])
        && has_file_ending(path)
        && is_path(path)
    {
        let member = member.trim_start_matches(':');
        let is_line = member.trim_start_matches('L').starts_with(char::is_numeric);
        let is_symbol = is_qualified_name(member) && !is_line;
        return Some(if is_symbol {
            (MentionKind::Symbol, name)
        } else {
            (MentionKind::File, path)
        });
    }
    if !is_call && is_path(name) && (name.contains('/') || has_file_ending(name)) {
        return Some((MentionKind::File, name));
    }
    let name = name
        .trim_start_matches(['@', '.'])
        .trim_start_matches("new ");
    let name = name
        .split_once('<')
        .filter(|_| name.ends_with('>'))
        .map_or(name, |it| it.0);
    let has_mixed_case = name.contains(char::is_uppercase) && name.contains(char::is_lowercase);
    let looks_like_code = is_call || has_mixed_case || name.contains(['_', '.', ':', '#']);
    let is_enough = looks_like_code || (format == Format::Bathynaut && name.len() >= 3);
    (is_enough && is_qualified_name(name)).then_some((MentionKind::Symbol, name))
}

fn is_path(text: &str) -> bool {
    let allowed = |it: char| it.is_alphanumeric() || "/._-@+[]()".contains(it);
    text.contains(char::is_alphabetic)
        && !text.starts_with(['/', '-', '@'])
        && text.chars().all(allowed)
}

fn is_qualified_name(text: &str) -> bool {
    text.split("::")
        .flat_map(|part| part.split(['.', '#']))
        .all(|part| {
            let part = part.trim_end_matches(['?', '!']);
            part.starts_with(|it: char| it.is_alphabetic() || matches!(it, '_' | '$'))
                && part
                    .chars()
                    .all(|it| it.is_alphanumeric() || matches!(it, '_' | '$'))
        })
}
