//! YAML as a tree in which every node knows where it is written.

use std::ops::Range;

use rustc_hash::FxHashMap;
use serde_saphyr::granit_parser::{self as yaml, Event, Parser, ScalarStyle, StructureStyle};

use super::text::{Text, is_same_key, one_line};
use super::unquoted::mask_unquoted;
use crate::notes::{Located, Problem};
use crate::syntax::Span;

const MAX_DEPTH: usize = 32;
/// Aliases can multiply a few lines into gigabytes.
const MAX_ALIASED_BYTES: usize = 1 << 20;

#[derive(Debug, Clone)]
pub(in crate::notes) struct Node {
    /// All that is written for the node, quotes and brackets included.
    pub range: Range<usize>,
    pub value: Value,
    /// Written in brackets or quotes.
    pub delimited: bool,
}

#[derive(Debug, Clone)]
pub(in crate::notes) enum Value {
    Null,
    Text(Located),
    List(Vec<Node>),
    Map(Vec<Entry>),
}

#[derive(Debug, Clone)]
pub(in crate::notes) struct Entry {
    pub key: Located,
    pub node: Node,
}

impl Node {
    pub(crate) fn plain(text: Located) -> Self {
        Self {
            range: text.span.range(),
            value: if text.value.is_empty() {
                Value::Null
            } else {
                Value::Text(text)
            },
            delimited: false,
        }
    }

    pub(crate) fn text(&self) -> Option<&Located> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The items of a list. One value stands for a list of one, and no value for an empty list.
    pub(crate) fn items(&self) -> &[Node] {
        match &self.value {
            Value::Null => &[],
            Value::List(items) => items,
            _ => std::slice::from_ref(self),
        }
    }

    pub(crate) fn entries(&self) -> &[Entry] {
        match &self.value {
            Value::Map(entries) => entries,
            _ => &[],
        }
    }

    pub(crate) fn into_entries(self) -> Vec<Entry> {
        match self.value {
            Value::Map(entries) => entries,
            _ => Vec::new(),
        }
    }

    /// Every text below this node. An unquoted `[[id]]` is, to YAML, a list in a list.
    pub(crate) fn leaves(&self) -> Vec<&Located> {
        match &self.value {
            Value::Text(text) => vec![text],
            Value::List(items) => items.iter().flat_map(Node::leaves).collect(),
            Value::Null | Value::Map(_) => Vec::new(),
        }
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match &self.value {
            Value::Null => serde_json::Value::Null,
            Value::Text(text) => serde_json::from_str::<serde_json::Value>(&text.value)
                .ok()
                .filter(|parsed| !self.delimited && (parsed.is_i64() || parsed.is_boolean()))
                .unwrap_or_else(|| text.value.clone().into()),
            Value::List(items) => items.iter().map(Node::to_json).collect(),
            Value::Map(entries) => entries
                .iter()
                .map(|entry| (entry.key.value.clone(), entry.node.to_json()))
                .collect(),
        }
    }
}

/// The entry with this key, however it is cased or hyphenated.
pub(in crate::notes) fn find<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Entry> {
    entries
        .iter()
        .find(|entry| is_same_key(&entry.key.value, key))
}

/// Reads a range of the text as one YAML document.
pub(in crate::notes) fn parse(text: &Text, range: Range<usize>) -> Result<Node, Problem> {
    let written = &text.all[range.clone()];
    Builder::new(text, range.start, written)
        .document()
        .or_else(|_| Builder::new(text, range.start, &mask_unquoted(written)).document())
}

/// A value's opening bracket that has no partner. The parser trips only on some later line.
fn unclosed_bracket(written: &str) -> Option<usize> {
    let mut open = Vec::new();
    for (at, bracket) in written.match_indices(['[', '{', ']', '}']) {
        match bracket {
            "[" | "{" => open.push(at),
            _ => drop(open.pop()),
        }
    }
    open.into_iter()
        .find(|&at| written[..at].trim_end().ends_with([':', '-']))
}

struct Builder<'a> {
    text: &'a Text<'a>,
    offset: usize,
    source: &'a str,
    events: Parser<'a, yaml::StrInput<'a>>,
    anchors: FxHashMap<usize, (Node, usize)>,
    aliased_bytes: usize,
}

impl<'a> Builder<'a> {
    fn new(text: &'a Text<'a>, offset: usize, source: &'a str) -> Self {
        Self {
            text,
            offset,
            source,
            events: Parser::new_from_str(source),
            anchors: FxHashMap::default(),
            aliased_bytes: 0,
        }
    }

    fn document(mut self) -> Result<Node, Problem> {
        let empty = Node::plain(self.text.at(self.offset..self.offset, ""));
        let root = self.node(0)?.unwrap_or(empty);
        match self.node(0)? {
            Some(second) => Err(self.error(second.range.start, "a second document")),
            None => Ok(root),
        }
    }

    /// The next node, or `None` at the end of the enclosing list, map or text.
    fn node(&mut self, depth: usize) -> Result<Option<Node>, Problem> {
        Ok(self.next(depth)?.ok())
    }

    /// The next node, or else where the enclosing one ends.
    fn next(&mut self, depth: usize) -> Result<Result<Node, usize>, Problem> {
        loop {
            let (event, at) = match self.events.next() {
                None => return Ok(Err(self.offset + self.source.len())),
                Some(Ok(found)) => found,
                Some(Err(error)) => {
                    let at = error.marker().byte_offset().unwrap_or(0);
                    return Err(
                        match unclosed_bracket(self.source).filter(|&open| open < at) {
                            Some(open) => {
                                self.error(self.offset + open, "a bracket is never closed")
                            }
                            None => self.error(self.offset + at, &error.info()),
                        },
                    );
                }
            };
            let at = at.byte_range().unwrap_or(0..0);
            let at = self.offset + at.start..self.offset + at.end.min(self.source.len());
            if depth > MAX_DEPTH {
                return Err(self.error(at.start, "lists and maps nest more than 32 deep"));
            }
            if event.tag().is_some_and(|tag| !tag.is_yaml_core_schema()) {
                return Err(self.error(at.start, "a value that starts with `!` needs quotes"));
            }
            let (anchor, aliased_before) = (event.anchor_id(), self.aliased_bytes);
            let node = match event {
                Event::Scalar { value, style, .. } => self.scalar(&value, style, at),
                Event::SequenceStart { style, .. } => self.collection(false, style, at, depth)?,
                Event::MappingStart { style, .. } => self.collection(true, style, at, depth)?,
                Event::Alias { anchor_id, .. } => self.alias(anchor_id, at)?,
                Event::SequenceEnd { .. } | Event::MappingEnd { .. } => return Ok(Err(at.end)),
                _ => continue,
            };
            if let Some(anchor) = anchor {
                let size = node.range.len() + self.aliased_bytes - aliased_before;
                self.anchors.insert(anchor, (node.clone(), size));
            }
            return Ok(Ok(node));
        }
    }

    fn scalar(&self, value: &str, style: ScalarStyle, at: Range<usize>) -> Node {
        let at = self.text.range_of(
            self.text
                .all
                .get(at.clone())
                .unwrap_or(&self.text.all[..0])
                .trim_end(),
        );
        let written = &self.text.all[at.clone()];
        let quoted = matches!(
            style,
            ScalarStyle::SingleQuoted { .. } | ScalarStyle::DoubleQuoted { .. }
        );
        let plain = matches!(style, ScalarStyle::Plain { .. });
        let value = if plain && matches!(value, "" | "~" | "null") {
            Value::Null
        } else if plain {
            let seen = self.source.get(at.start.saturating_sub(self.offset)..);
            let was_masked = !seen.is_some_and(|seen| seen.starts_with(written));
            let value = if was_masked {
                one_line(written)
            } else {
                value.to_owned()
            };
            Value::Text(self.text.at(at.clone(), value))
        } else {
            let inner = if quoted {
                written.get(1..written.len().saturating_sub(1))
            } else {
                None
            };
            let inner = self.text.range_of(inner.unwrap_or(written));
            Value::Text(self.text.at(inner, value))
        };
        Node {
            range: at,
            value,
            delimited: !plain,
        }
    }

    fn collection(
        &mut self,
        is_map: bool,
        style: StructureStyle,
        at: Range<usize>,
        depth: usize,
    ) -> Result<Node, Problem> {
        let mut nodes = Vec::new();
        let closing = loop {
            match self.next(depth + 1)? {
                Ok(node) => nodes.push(node),
                Err(end) => break end,
            }
        };
        let delimited =
            style == StructureStyle::Flow && self.text.all[at.start..].starts_with(['[', '{']);
        let written = nodes.iter().filter(|node| !node.range.is_empty());
        let last = written.map(|node| node.range.end).max().unwrap_or(at.end);
        let end = if delimited { closing } else { last };
        let start = nodes
            .first()
            .map_or(at.start, |first| first.range.start.min(at.start));
        let value = if is_map {
            Value::Map(self.pair(nodes)?)
        } else {
            Value::List(nodes)
        };
        Ok(Node {
            range: start..end.max(start),
            value,
            delimited,
        })
    }

    fn pair(&self, nodes: Vec<Node>) -> Result<Vec<Entry>, Problem> {
        let mut entries = Vec::with_capacity(nodes.len() / 2);
        let mut seen = rustc_hash::FxHashSet::default();
        let mut nodes = nodes.into_iter();
        while let (Some(key), Some(node)) = (nodes.next(), nodes.next()) {
            // A placeholder left from a template, such as `{{title}}`, is a map used as a key.
            let written = || self.text.locate(&self.text.all[key.range.clone()]);
            let key = key.text().cloned().unwrap_or_else(written);
            if !seen.insert(key.value.clone()) {
                let message = format!("`{}` is given twice; keep one", key.value);
                return Err(self.text.problem(key.span, message));
            }
            entries.push(Entry { key, node });
        }
        Ok(entries)
    }

    fn alias(&mut self, anchor: usize, at: Range<usize>) -> Result<Node, Problem> {
        let Some((node, size)) = self.anchors.get(&anchor) else {
            return Err(self.error(at.start, "an alias inside its own anchor"));
        };
        self.aliased_bytes += size;
        if self.aliased_bytes > MAX_ALIASED_BYTES {
            return Err(self.error(at.start, "aliases expand to more than 1 MiB"));
        }
        Ok(Node {
            range: at,
            ..node.clone()
        })
    }

    /// An error at the end of the text belongs to its last line, not to the closing `---`.
    fn error(&self, at: usize, cause: &str) -> Problem {
        let last = self.offset + self.source.trim_end().len();
        let start = self.text.line_start(at.min(last));
        let line = self.text.all[start..self.text.next_line(start)].trim();
        let message = format!("the frontmatter is not valid YAML: {cause}");
        self.text
            .problem(Span::from(self.text.range_of(line)), message)
    }
}
