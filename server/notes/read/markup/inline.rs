//! The code spans and links inside a run of prose.

use std::sync::LazyLock;

use regex::Regex;

use super::Markup;
use super::lines::after_bullet;
use crate::notes::read::text::one_line;

#[derive(Debug, Clone, Copy)]
pub(in crate::notes) enum Inline<'a> {
    Code(&'a str),
    Link {
        words: &'a str,
        destination: &'a str,
    },
    /// Marked up, but only words to us.
    Words(&'a str),
    /// A comment, picture, tag or footnote mark.
    Hidden,
}

/// Teams write Markdown's links in every markup.
const MARKDOWN_LINK: &str = r"!?\[(?:[^\[\]]|\[[^\[\]]*\])*\]\((?:[^()\n]|\([^()\n]*\))*\)";
const CODE: &str = r"``(?s:.)+?``|`[^`]+`";

static MARKDOWN: LazyLock<Regex> = LazyLock::new(|| {
    let comment = r"<!--(?s:.)*?-->|\{/\*(?s:.)*?\*/\}";
    let wikilink = r"[A-Za-z_-]+::(?:[ ,]*\[\[[^\]]*\]\])+|\[\[[^\]]*\]\]";
    any_of(&[
        CODE,
        comment,
        MARKDOWN_LINK,
        wikilink,
        r"\[\^[^\]]+\]|\[[^\[\]]+\]\[[^\[\]]*\]",
    ])
});
static JSX_TAG: LazyLock<Regex> = LazyLock::new(|| any_of(&[CODE, r"</?[A-Za-z][^<>]*>"]));
static RST: LazyLock<Regex> = LazyLock::new(|| {
    let interpreted = r"(?::[A-Za-z][A-Za-z0-9:+_.-]*:)?`[^`]+`_?_?";
    any_of(&[
        r"``(?s:.)+?``",
        interpreted,
        MARKDOWN_LINK,
        r" ?\[[#*0-9][A-Za-z0-9_-]*\]_",
    ])
});
static ASCIIDOC: LazyLock<Regex> = LazyLock::new(|| {
    let macros = r"(?:link|xref|image|footnote|https?):[^ \t\r\n\[]*\[[^\]]*\]";
    any_of(&[
        CODE,
        macros,
        MARKDOWN_LINK,
        r"<<[^<>]+>>|\[\[[^\]]*\]\]|(?m:^[ \t]*//.*$)",
    ])
});

fn any_of(patterns: &[&str]) -> Regex {
    Regex::new(&patterns.join("|")).expect("a valid pattern")
}

/// Each marked-up piece of the prose, as a slice of it, with what it is.
pub(in crate::notes) fn pieces(
    markup: Markup,
    prose: &str,
) -> impl Iterator<Item = (&str, Inline<'_>)> {
    let pattern = match markup {
        Markup::Markdown | Markup::Mdx => &MARKDOWN,
        Markup::Rst => &RST,
        Markup::AsciiDoc => &ASCIIDOC,
    };
    // Most prose has none, and building a pattern takes longer than reading a note.
    let found = prose
        .contains(['`', '[', '<', '/'])
        .then(|| pattern.find_iter(prose));
    (found.into_iter().flatten()).map(move |it| (it.as_str(), classify(markup, it.as_str())))
}

/// Prose of any markup as inline Markdown on one line, without links, pictures or comments.
pub(in crate::notes) fn plain(markup: Markup, prose: &str) -> String {
    let (mut markdown, mut from) = (String::new(), 0);
    for (piece, inline) in pieces(markup, prose) {
        let start = piece.as_ptr() as usize - prose.as_ptr() as usize;
        markdown.push_str(&prose[from..start]);
        from = start + piece.len();
        match inline {
            Inline::Code(code) if code.contains('`') => markdown.extend(["`` ", code, " ``"]),
            Inline::Code(code) => markdown.extend(["`", code, "`"]),
            Inline::Link { words, .. } | Inline::Words(words) => markdown.push_str(words),
            Inline::Hidden => {}
        }
    }
    markdown.push_str(&prose[from..]);
    let joined = joined_lines(&markdown);
    match markup {
        Markup::Mdx if joined.contains('<') => {
            let code_only = |it: &regex::Captures| {
                if it[0].starts_with('`') {
                    it[0].to_owned()
                } else {
                    String::new()
                }
            };
            one_line(&JSX_TAG.replace_all(&joined, code_only))
        }
        Markup::Rst if joined.ends_with("::") => {
            format!("{}:", joined.trim_end_matches([':', ' ']))
        }
        _ => joined,
    }
}

/// Lines as one, without the marks of a quotation, and with `;` between the items of an inner list.
fn joined_lines(markdown: &str) -> String {
    let mut joined = String::with_capacity(markdown.len());
    for (number, line) in markdown.lines().enumerate() {
        let line = if number > 0 {
            line.trim_start_matches(['>', ' ', '\t'])
        } else {
            line
        };
        let item = after_bullet(line).filter(|_| number > 0);
        if item.is_some() && !joined.ends_with([':', '.', ';', ',']) {
            joined.push(';');
        }
        if !line.trim().is_empty() {
            joined.extend([" ", item.unwrap_or(line).trim_end()]);
        }
    }
    one_line(&joined)
}

fn classify(markup: Markup, piece: &str) -> Inline<'_> {
    if let Some((words, rest)) = piece.strip_prefix('[').and_then(|it| it.rsplit_once("]("))
        && let Some(destination) = rest.strip_suffix(')')
    {
        let destination = destination.trim_matches(['<', '>']);
        return Inline::Link { words, destination };
    }
    match markup {
        Markup::Rst if !piece.starts_with("``") => classify_rst(piece),
        Markup::AsciiDoc if piece.starts_with('`') => {
            let code = piece.trim_matches('`');
            let literal = code.strip_prefix('+').and_then(|it| it.strip_suffix('+'));
            Inline::Code(literal.unwrap_or(code).trim())
        }
        _ if piece.starts_with('`') => Inline::Code(piece.trim_matches('`').trim()),
        Markup::AsciiDoc => classify_asciidoc(piece),
        _ if piece.starts_with("[[") => {
            let inner = piece.trim_matches(['[', ']']);
            Inline::Words(inner.rsplit('|').next().unwrap_or(inner))
        }
        _ => match piece.strip_prefix('[').and_then(|it| it.split_once("][")) {
            Some((words, _)) => Inline::Words(words),
            None => Inline::Hidden,
        },
    }
}

/// `` :role:`words <target>` ``, `` `words <url>`_ `` or `` `words` ``.
fn classify_rst(piece: &str) -> Inline<'_> {
    let Some((role, rest)) = piece.split_once('`').filter(|_| !piece.starts_with('!')) else {
        return Inline::Hidden;
    };
    let (inner, suffix) = rest.split_once('`').unwrap_or((rest, ""));
    let titled = inner.strip_suffix('>').and_then(|it| it.rsplit_once('<'));
    let (words, destination) = titled.map_or((inner, inner), |(words, it)| (words.trim(), it));
    match role
        .trim_matches(':')
        .rsplit(':')
        .next()
        .unwrap_or_default()
    {
        // Not code by the specification, but that is what writers mean by it.
        "" if suffix.is_empty() => Inline::Code(inner.trim()),
        "" | "doc" | "ref" | "any" | "download" => Inline::Link { words, destination },
        "class" | "func" | "meth" | "mod" | "attr" | "obj" | "exc" | "data" | "const" | "type"
        | "member" | "struct" | "macro" | "code" | "literal" | "file" | "samp" | "envvar" => {
            Inline::Code(destination.trim_start_matches(['~', '!', '.']))
        }
        _ => Inline::Words(words),
    }
}

/// `link:target[words]`, `https://target[words]` or `<<target,words>>`.
fn classify_asciidoc(piece: &str) -> Inline<'_> {
    let parts = match piece.strip_prefix("<<") {
        Some(rest) => {
            let inner = rest.trim_end_matches('>');
            Some(inner.split_once(',').unwrap_or((inner, "")))
        }
        None => {
            let link = piece.strip_prefix("link:").or(piece.strip_prefix("xref:"));
            let link = link.or(piece.starts_with("http").then_some(piece));
            link.and_then(|it| it.trim_end_matches([']', '^']).split_once('['))
        }
    };
    parts.map_or(Inline::Hidden, |(destination, words)| Inline::Link {
        words: if words.trim().is_empty() {
            destination
        } else {
            words.trim()
        },
        destination,
    })
}
