//! A file's tokens and their nesting, without what a formatter changes.
//!
//! The stream is postfix: a node with several parts is its parts, then their count. Node kinds
//! never appear, and a node with one part is that part, so a new grammar that renames or wraps
//! nodes gives the same stream. Since nesting is explicit, parentheses that only group can go.
//! `queries/<language>/format.scm` marks what else can.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::fingerprint::without_ident;
use super::literals;
use super::query::{Capture, Query};
use super::tree::{NodeId, Tree};
use super::{Span, with_stack};

/// These bytes never occur in UTF-8.
const END_OF_TOKEN: u8 = 0xFF;
const END_OF_GROUP: u8 = 0xFE;
const STRING: u8 = 0xFD;
const TUPLE: u8 = 0xFC;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Mark {
    Ignore,
    /// Counts even though it is a comment, or though another rule ignores it or its brackets.
    Keep,
    /// Its brackets change nothing.
    Bare,
    /// Its brackets change nothing, but its being a tuple does.
    Tuple,
    /// Its trailing comma counts.
    Comma,
    /// Does not count when it comes first, as `|` can in a union.
    Leading,
    /// Letters in any order.
    Anagram,
    /// Its parts count as its parent's.
    Splice,
    /// Its place among the marked siblings next to it does not count.
    Unordered,
    /// A string literal, or several that the language joins.
    String,
    /// A string literal without escapes.
    Raw,
    /// Code inside a string.
    Code,
    /// A string that means the same as the bare word.
    Unquoted,
    /// Text that counts exactly as it is written.
    Verbatim,
    /// Text whose white space does not count.
    Words,
    /// Lines whose shared indentation does not count.
    Lines,
    /// A string whose white space does not count.
    Docstring,
    /// Text whose white space does not even part words.
    Letters,
    Number,
    /// A number in a language where `1` and `1.0` are the same.
    Double,
    /// Only there for a predicate to test.
    Test,
}

impl Capture for Mark {
    fn from_name(name: &str) -> Option<Self> {
        Some(match name {
            "ignore" => Self::Ignore,
            "keep" => Self::Keep,
            "bare" => Self::Bare,
            "tuple" => Self::Tuple,
            "comma" => Self::Comma,
            "leading" => Self::Leading,
            "anagram" => Self::Anagram,
            "splice" => Self::Splice,
            "unordered" => Self::Unordered,
            "string" => Self::String,
            "raw" => Self::Raw,
            "code" => Self::Code,
            "unquoted" => Self::Unquoted,
            "words" => Self::Words,
            "lines" => Self::Lines,
            "verbatim" => Self::Verbatim,
            "docstring" => Self::Docstring,
            "letters" => Self::Letters,
            "number" => Self::Number,
            "double" => Self::Double,
            "_" => Self::Test,
            _ => return None,
        })
    }
}

/// Stands among a node's marks for its tokens being copied.
const COPIED: u32 = 1 << 31;

#[derive(Clone)]
pub(crate) struct Tokens {
    pub stream: Vec<u8>,
    /// Where each node lies in the stream.
    places: Vec<Span>,
    /// The nodes that add more than one part to their parent.
    several: FxHashMap<NodeId, u32>,
}

/// What one node adds to a stream.
#[derive(Clone, Copy)]
pub(crate) struct Written<'a> {
    stream: &'a [u8],
    parts: u32,
}

impl Tokens {
    /// The nodes that are `known` are copied, and their descendants get no place.
    pub(crate) fn of<'a>(
        tree: &'a Tree,
        format: &Query<Mark>,
        known: impl Iterator<Item = (NodeId, Written<'a>)>,
    ) -> Self {
        let known: FxHashMap<_, _> = known.collect();
        let mut marks = vec![0; tree.len() as usize];
        known.keys().for_each(|&node| marks[node as usize] = COPIED);
        let mut node = Tree::ROOT;
        while node < tree.len() {
            format.each_capture(tree, node, |mark, marked| {
                marks[marked as usize] |= 1 << mark as u32;
            });
            node = match marks[node as usize] & COPIED {
                0 => node + 1,
                _ => tree.node(node).after,
            };
        }
        let tokens = Self {
            stream: Vec::with_capacity(tree.source.len() * 3 / 2),
            places: vec![Span::default(); marks.len()],
            several: FxHashMap::default(),
        };
        let mut writer = Writer {
            tree,
            has_carriage_returns: memchr::memchr(b'\r', tree.source.as_bytes()).is_some(),
            marks,
            known,
            tokens,
        };
        writer.parts(Tree::ROOT, 0);
        writer.tokens.places[0] = Span::new(0, writer.tokens.stream.len());
        writer.tokens
    }

    pub(crate) fn written(&self, node: NodeId) -> Written<'_> {
        let stream = &self.stream[self.place(node)];
        let parts = self.several.get(&node).copied();
        Written {
            stream,
            parts: parts.unwrap_or(u32::from(!stream.is_empty())),
        }
    }

    /// Empty for a node that is written only as a part of another, such as a string's content.
    pub(crate) fn place(&self, node: NodeId) -> Range<usize> {
        self.places[node as usize].range()
    }
}

struct Writer<'a> {
    tree: &'a Tree<'a>,
    has_carriage_returns: bool,
    marks: Vec<u32>,
    known: FxHashMap<NodeId, Written<'a>>,
    tokens: Tokens,
}

impl Writer<'_> {
    fn has(&self, node: NodeId, mark: Mark) -> bool {
        self.marks[node as usize] & (1 << mark as u32) != 0
    }

    /// Writes a node, and says how many parts it adds to its parent.
    fn node(&mut self, node: NodeId, depth: usize) -> u32 {
        let start = self.tokens.stream.len();
        let parts = match self.marks[node as usize] {
            0 if self.tree.node(node).is_comment => 0,
            0 if self.tree.is_leaf(node) => self.token(self.tree.text(node)),
            0 => self.group(node, depth),
            marks if marks & COPIED != 0 => self.copy(self.known[&node]),
            _ => self.marked(node, depth),
        };
        if parts > 1 {
            self.tokens.several.insert(node, parts);
        }
        self.tokens.places[node as usize] = Span::new(start, self.tokens.stream.len());
        parts
    }

    fn copy(&mut self, written: Written) -> u32 {
        self.tokens.stream.extend_from_slice(written.stream);
        written.parts
    }

    fn marked(&mut self, node: NodeId, depth: usize) -> u32 {
        let text = self.tree.text(node);
        match () {
            () if self.has(node, Mark::Ignore) && !self.has(node, Mark::Keep) => 0,
            () if self.tree.node(node).is_comment => {
                if self.has(node, Mark::Keep) {
                    self.words(text)
                } else {
                    0
                }
            }
            () if self.has(node, Mark::Leading) && self.tree.node(node).parent + 1 == node => 0,
            () if self.has(node, Mark::Anagram) => self.token(&literals::anagram(text)),
            () if self.has(node, Mark::Docstring) => self.words(&literals::docstring(text)),
            () if self.has(node, Mark::Verbatim) => self.token(text),
            () if self.has(node, Mark::Words) => self.words(text),
            () if self.has(node, Mark::Lines) => self.token(&literals::dedented(text)),
            () if self.has(node, Mark::Letters) => self.token(&literals::letters(text)),
            () if self.has(node, Mark::Unquoted) => self.token(text.trim_matches(['"', '\''])),
            () if self.has(node, Mark::Number) => self.token(&literals::number(text, false)),
            () if self.has(node, Mark::Double) => self.token(&literals::number(text, true)),
            () if self.has(node, Mark::String) => self.string(node, depth),
            () if self.tree.is_leaf(node) => self.token(text),
            () if self.has(node, Mark::Splice) => self.parts(node, depth),
            () => self.group(node, depth),
        }
    }

    fn group(&mut self, node: NodeId, depth: usize) -> u32 {
        let mut parts = self.parts(node, depth);
        if self.has(node, Mark::Tuple) {
            self.tokens.stream.push(TUPLE);
            parts += 1;
        }
        if parts > 1 {
            self.tokens.stream.extend([END_OF_GROUP, parts as u8]);
        }
        parts.min(1)
    }

    fn parts(&mut self, parent: NodeId, depth: usize) -> u32 {
        with_stack(depth, || {
            let tree = self.tree;
            let (mut parts, mut written) = (0, tree.span(parent).start);
            let mut unordered = Vec::new();
            for child in tree.children_from(parent, parent + 1) {
                parts += self.gap(written, tree.span(child).start);
                written = tree.span(child).end;
                if self.is_layout(parent, child) {
                    let here = self.tokens.stream.len();
                    self.tokens.places[child as usize] = Span::new(here, here);
                    continue;
                }
                let added = self.node(child, depth + 1);
                if self.has(child, Mark::Unordered) {
                    unordered.push(self.tokens.place(child));
                } else if added > 0 && !unordered.is_empty() {
                    self.sort(&mut unordered);
                }
                parts += added;
            }
            if !unordered.is_empty() {
                self.sort(&mut unordered);
            }
            parts + self.gap(written, tree.span(parent).end)
        })
    }

    /// A trailing comma, or a bracket of a node that does not need them.
    fn is_layout(&self, parent: NodeId, child: NodeId) -> bool {
        let node = self.tree.node(child);
        if node.is_named || node.span.end != node.span.start + 1 {
            return false;
        }
        match self.tree.source.as_bytes()[node.span.start as usize] {
            b'(' | b')' | b'{' | b'}' => {
                (self.has(parent, Mark::Bare) || self.has(parent, Mark::Tuple))
                    && !self.has(parent, Mark::Keep)
            }
            b',' if !self.has(parent, Mark::Comma) => {
                let mut following = self.tree.children_from(parent, node.after);
                let next = following.find(|&it| !self.tree.node(it).is_comment);
                next.is_none_or(|it| {
                    matches!(self.tree.text(it), ")" | "]" | "}" | ">" | "|" | ";")
                })
            }
            _ => false,
        }
    }

    /// Text between nodes is white space, unless the grammar hides a token there.
    #[inline]
    fn gap(&mut self, start: u32, end: u32) -> u32 {
        let gap = self
            .tree
            .source
            .as_bytes()
            .get(start as usize..end as usize)
            .unwrap_or_default();
        if gap
            .iter()
            .all(|&byte| byte <= b' ' || b"\\;".contains(&byte))
        {
            return 0;
        }
        self.token(&literals::letters(
            Span { start, end }.slice(self.tree.source),
        ))
    }

    /// Sorts a run of parts that lie side by side in the stream.
    fn sort(&mut self, run: &mut Vec<Range<usize>>) {
        if let [first, .., last] = run.as_slice() {
            let stream = &mut self.tokens.stream;
            let mut parts: Vec<&[u8]> = run.iter().map(|place| &stream[place.clone()]).collect();
            parts.sort_unstable();
            let sorted = parts.concat();
            if sorted.len() == last.end - first.start {
                stream[first.start..last.end].copy_from_slice(&sorted);
            }
        }
        run.clear();
    }

    fn token(&mut self, text: &str) -> u32 {
        let (text, stream) = (without_ident(text), &mut self.tokens.stream);
        match text.len() {
            0 => return 0,
            // A string or a macro's body can span lines.
            _ if self.has_carriage_returns && text.contains('\r') => {
                stream.extend(text.bytes().filter(|&byte| byte != b'\r'))
            }
            _ => stream.extend_from_slice(text.as_bytes()),
        }
        stream.push(END_OF_TOKEN);
        1
    }

    fn words(&mut self, text: &str) -> u32 {
        let text = without_ident(text);
        text.split_whitespace().map(|word| self.token(word)).sum()
    }

    fn string(&mut self, node: NodeId, depth: usize) -> u32 {
        self.tokens.stream.push(STRING);
        let prefix = self.string_content(node, depth);
        self.tokens.stream.push(STRING);
        self.tokens.stream.extend(prefix.meaningful());
        self.tokens.stream.push(END_OF_TOKEN);
        1
    }

    /// Writes what lies between the quotes, or between those of each joined literal.
    fn string_content(&mut self, node: NodeId, depth: usize) -> literals::Prefix {
        let tree = self.tree;
        let mut prefix = literals::Prefix::default();
        if tree.children(node).any(|part| self.has(part, Mark::String)) {
            for part in tree.children(node) {
                match self.has(part, Mark::String) {
                    true => prefix = self.string_content(part, depth + 1),
                    false => _ = self.node(part, depth + 1),
                }
            }
            return prefix;
        }
        let content;
        (prefix, content) = literals::open(tree.text(node), self.has(node, Mark::Raw));
        let start = tree.span(node).start as usize;
        let (mut written, end) = (start + content.start, start + content.end);
        for part in tree.children(node) {
            if self.has(part, Mark::Code) {
                self.string_text(Span::new(written, tree.span(part).start as usize), prefix);
                self.tokens.stream.push(STRING);
                self.node(part, depth + 1);
                written = tree.span(part).end as usize;
            }
        }
        self.string_text(Span::new(written, end), prefix);
        prefix
    }

    fn string_text(&mut self, text: Span, prefix: literals::Prefix) {
        literals::write_content(
            &without_ident(text.slice(self.tree.source)),
            prefix,
            &mut self.tokens.stream,
        );
    }
}
