//! Hides valid code that a grammar rejects or is slow to read.
//!
//! Every repair keeps the text's length. Only the parser sees it: names and fingerprints
//! are read from the real text.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::Regex;
use serde::Deserialize;

use super::Language;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Repair {
    LastAnnotation,
    ModernTypes,
    LineComments,
    OneLineTypes,
    Preprocessor,
}

pub(crate) fn repair(language: Language, text: &str) -> Cow<'_, [u8]> {
    let mut seen = Cow::Borrowed(text.as_bytes());
    for repair in &language.dialect().parsing.repairs {
        match repair {
            // A grammar without types would read these as other code.
            Repair::ModernTypes if language.grammar().id_for_node_kind("type", false) == 0 => {}
            Repair::ModernTypes => {
                hide_modern_keywords(text, &mut seen);
                separate_call_signatures(text, &mut seen);
                hide_escaped_backticks(text, &mut seen);
            }
            Repair::LastAnnotation => hide_last_annotation(text, &mut seen),
            Repair::LineComments => join_line_comments(text, &mut seen),
            Repair::OneLineTypes => end_last_members(text, &mut seen),
            Repair::Preprocessor => {
                hide_attribute_macros(text, &mut seen);
                hide_conditionals(text, &mut seen);
            }
        }
    }
    seen
}

/// Makes one line of each run of `//`, `///` or `//!` lines, since the grammar builds a tree for each.
/// Inside a string or a block comment that changes nothing, unless the line break is escaped.
fn join_line_comments(text: &str, seen: &mut Cow<[u8]>) {
    let (mut start, mut above) = (0, None);
    for end in memchr::memchr_iter(b'\n', text.as_bytes()) {
        let line = text.as_bytes()[start..end].trim_ascii();
        let style = line
            .strip_prefix(b"//")
            .map(|rest| rest.first().filter(|it| b"/!".contains(it)));
        if style.is_some() && style == above {
            seen.to_mut()[start - 1] = b' ';
        }
        (start, above) = (end + 1, style.filter(|_| !line.ends_with(b"\\")));
    }
}

/// Blanks the `@` of an annotation that runs to the very end of the text, as one does while it is
/// typed. Kotlin's scanner would look for its end for ever.
fn hide_last_annotation(text: &str, seen: &mut Cow<[u8]>) {
    static UNENDED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u:^|[\s/])(@)(?:[^ \t\r\x0b\x0c(]|\([^)]*\))*(?:\([^)]*)?$")
            .expect("a valid pattern")
    });
    let start = text.rfind('\n').map_or(0, |at| at + 1);
    if let Some(sign) = UNENDED.captures(&text[start..]).and_then(|it| it.get(1)) {
        let rest = &mut seen.to_mut()[start + sign.start()..];
        rest.iter_mut()
            .filter(|it| **it == b'@')
            .for_each(|it| *it = b' ');
    }
}

/// Puts a `;` before the `}` of `interface A { fun b() }`, where the grammar wants a line break.
fn end_last_members(text: &str, seen: &mut Cow<[u8]>) {
    static ONE_LINE_TYPE: LazyLock<Regex> = LazyLock::new(|| {
        let pattern = r#"(?m)^[ \t]*(?:@?[a-zA-Z]+ )*(?:class|interface) [^{"\n]*\{[^\n]*(?:fun|val|var) [^\n]*[^;{ \n] \}[ \t\r]*(?://[^\n]*)?$"#;
        Regex::new(pattern).expect("a valid pattern")
    });
    for found in ONE_LINE_TYPE.find_iter(text) {
        if let Some(end) = found.as_str().rfind(" }") {
            seen.to_mut()[found.start() + end] = b';';
        }
    }
}

/// Blanks `in` and `out` before a type parameter, and `type` in `export type *`.
fn hide_modern_keywords(text: &str, seen: &mut Cow<[u8]>) {
    static KEYWORD: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?-u)(?:in out|in|out) [A-Z_]\w*(?:[,>]| extends | = |\r?\n)|type \* ")
            .expect("a valid pattern")
    });
    for found in KEYWORD.find_iter(text) {
        let before = text[..found.start()].trim_end();
        let (length, is_keyword) = match found.as_str() {
            words if words.starts_with("type") => (4, before.ends_with("export")),
            words if words.starts_with("in out") => (6, before.ends_with(['<', ',', '/'])),
            words => (
                words.find(' ').unwrap_or(0),
                before.ends_with(['<', ',', '/']),
            ),
        };
        if is_keyword {
            seen.to_mut()[found.start()..][..length].fill(b' ');
        }
    }
}

/// Blanks each escaped backtick, which would end a template literal type.
fn hide_escaped_backticks(text: &str, seen: &mut Cow<[u8]>) {
    for escape in memchr::memmem::find_iter(text.as_bytes(), "\\`") {
        let backslashes_before = escape - text[..escape].trim_end_matches('\\').len();
        if backslashes_before.is_multiple_of(2) {
            blank(&mut seen.to_mut()[escape..escape + 2]);
        }
    }
}

/// Puts a `;` before `<A>(a: A): B` where only a line break parts it from the member above.
fn separate_call_signatures(text: &str, seen: &mut Cow<[u8]>) {
    static GENERIC_SIGNATURE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^<(?-u:\s*(?:const )?[A-Z]\w*\s*(?:,|>\(|extends\s|=\s))")
            .expect("a valid pattern")
    });
    for open in memchr::memmem::find_iter(text.as_bytes(), " <").map(|at| at + 1) {
        let before = text[..open].trim_end_matches([' ', '\t']);
        if before.ends_with('\n')
            && ends_a_type(before)
            && GENERIC_SIGNATURE.is_match(&text[open..])
        {
            seen.to_mut()[open - 1] = b';';
        }
    }
}

/// Whether the last thing in `code`, comments aside, can end a type.
fn ends_a_type(mut code: &str) -> bool {
    loop {
        code = code.trim_end();
        let line = &code[code.rfind('\n').map_or(0, |at| at + 1)..];
        if code.ends_with("*/") {
            code = &code[..code.rfind("/*").unwrap_or(0)];
        } else if let Some(comment) = line.find("//") {
            code = &code[..code.len() - line.len() + comment];
        } else {
            let ends_word =
                code.ends_with(|last: char| last.is_alphanumeric() || ">])}\"_".contains(last));
            return ends_word
                && !["=>", "extends", "new"]
                    .iter()
                    .any(|opener| code.ends_with(opener));
        }
    }
}

/// Blanks the macros that stand for an attribute, as in `class API Thing` or `int n GUARDED_BY(m);`.
fn hide_attribute_macros(text: &str, seen: &mut Cow<[u8]>) {
    static MACRO: LazyLock<Regex> = LazyLock::new(|| {
        let before_a_type = r"[A-Z0-9_]*(?:API|EXPORT|EXTERN|INLINE|PUBLIC|CONSTEXPR|NODISCARD|NORETURN|DEPRECATED|LOCKABLE)(?:_[A-Z]+)?\s+[A-Za-z_]";
        let after_a_name = r"[A-Z_]*(?:GUARDED_BY|LOCKS_REQUIRED|LOCKS_EXCLUDED|LOCK_FUNCTION|EXCLUSIVE_LOCK)\s*\([^()]*\)|[A-Z_]+_(?:NOEXCEPT|OVERRIDE|(?:BEGIN|END)_(?:DECLS|NAMESPACE))\b";
        Regex::new(&format!(
            r"(?-u:\b)(?:{before_a_type}|{})",
            after_a_name.replace(r"\b", r"(?-u:\b)")
        ))
        .expect("a valid pattern")
    });
    for found in MACRO.find_iter(text) {
        let line = &text[text[..found.start()].rfind('\n').map_or(0, |at| at + 1)..found.start()];
        let name = found
            .as_str()
            .split(char::is_whitespace)
            .next()
            .filter(|_| !found.as_str().ends_with(')'))
            .unwrap_or(found.as_str());
        if !line.trim_start().starts_with('#') {
            blank(&mut seen.to_mut()[found.start()..][..name.len()]);
        }
    }
}

/// Blanks `#if`, `#else` and `#endif`, which the grammar accepts only between whole statements.
/// Every branch stays, unless the one before it ends in the middle of a statement or block.
fn hide_conditionals(text: &str, seen: &mut Cow<[u8]>) {
    static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?m)^[ \t]*#[ \t]*(?:if|el(?:if|se)|endif)(?:\\\r?\n|/[^/*\n]|[^/\n])*")
            .expect("a valid pattern")
    });
    // For each open conditional: where its current branch starts, and whether that is hidden.
    let mut open: Vec<(usize, bool)> = Vec::new();
    for directive in DIRECTIVE.find_iter(text) {
        let word = directive.as_str().trim_start_matches([' ', '\t', '#']);
        let before = if word.starts_with("if") {
            None
        } else {
            open.pop()
        };
        let hides_next = before.is_some_and(|(start, is_hidden)| {
            is_hidden || !is_whole(&seen[start..directive.start()])
        });
        let hidden = before
            .filter(|&(_, is_hidden)| is_hidden)
            .map_or(directive.start(), |(start, _)| start);
        blank(&mut seen.to_mut()[hidden..directive.end()]);
        if !word.starts_with("endif") && open.len() < MOST_CONDITIONALS {
            open.push((directive.end(), hides_next));
        }
    }
}

/// C compilers need to support no more than this many nested conditionals.
const MOST_CONDITIONALS: usize = 63;

/// Whether some C code closes its brackets and ends its last statement.
fn is_whole(code: &[u8]) -> bool {
    static NOT_CODE: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
        let pattern = r#"(?m-u)//[^\n]*|/\*(?s:.*?)\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|^[ \t]*#(?:\\\r?\n|[^\n])*"#;
        regex::bytes::Regex::new(pattern).expect("a valid pattern")
    });
    let code = NOT_CODE.replace_all(code, b"");
    let count = |brackets: &[u8]| code.iter().filter(|byte| brackets.contains(byte)).count();
    count(b"({") == count(b")}")
        && code
            .trim_ascii_end()
            .last()
            .is_none_or(|last| b";}:,".contains(last))
}

fn blank(text: &mut [u8]) {
    text.iter_mut()
        .filter(|byte| **byte != b'\n')
        .for_each(|byte| *byte = b' ');
}
