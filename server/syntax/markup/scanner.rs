//! Walks tags, attributes and text as tolerantly as a browser, and hands each region to the writer.

use std::ops::Range;

use super::writer::Writer;
use super::{Html, Markup, Regions, Rewrite};

const VOID_ELEMENTS: &str = "area base br col embed hr img input link meta source track wbr";

pub(super) fn scan(markup: &Markup, text: &str) -> Regions {
    let mut scanner = Scanner {
        markup,
        text,
        at: 0,
        out: Writer::new(text),
        elements: Vec::new(),
        depth: 0,
        template_end: 0,
        is_balanced: markup.html.is_some(),
    };
    scanner.document();
    let (code, [rest, template]) = scanner.out.finish();
    Regions {
        code,
        template,
        rest,
    }
}

struct Scanner<'a> {
    markup: &'a Markup,
    text: &'a str,
    at: usize,
    out: Writer<'a>,
    /// The open elements, each with the number of blocks that its attributes opened.
    elements: Vec<(&'a str, usize)>,
    /// How many blocks are open inside the template.
    depth: usize,
    /// The end of the last tag or region of the template.
    template_end: usize,
    /// False once a region's brackets did not match, so that no more time goes into matching them.
    is_balanced: bool,
}

impl<'a> Scanner<'a> {
    fn document(&mut self) {
        let html = self.markup.html.as_ref();
        if let Some(fence) = html.and_then(|it| it.front_matter.as_deref())
            && self.text.trim_start().starts_with(fence)
        {
            self.at = self.find(fence) + fence.len();
            self.script(self.find(&format!("\n{fence}")));
        }
        while let Some(&next) = self.text.as_bytes().get(self.at) {
            let regions = &self.markup.regions;
            if let Some(region) = regions.iter().find(|it| self.sees(&it[0])) {
                self.open_template(self.at);
                self.region(region);
                self.template_end = self.at;
            } else if let Some(html) = html.filter(|_| next == b'<') {
                self.tag(html);
            } else {
                self.at += 1;
            }
        }
        self.close_template();
    }

    fn tag(&mut self, html: &Html) {
        let start = self.at;
        if self.sees("<!--") {
            return self.comment();
        }
        let is_end = self.sees("</");
        self.at += 1 + usize::from(is_end);
        if !self.text[self.at..].starts_with(|it: char| it.is_ascii_alphabetic()) {
            return;
        }
        let range = self.take_until(b"/>");
        let name = &self.text[range.clone()];
        if is_end {
            self.at = (self.find(">") + 1).min(self.text.len());
            self.close_element(name);
        } else if matches!(name, "script" | "style") {
            return self.raw_element(name, start);
        } else {
            self.open_template(start);
            self.rewrite(&html.tags, range, to_pascal_case);
            let outer = self.depth;
            let is_closed = self.attributes(Some(html));
            self.elements.push((name, self.depth.saturating_sub(outer)));
            if is_closed || VOID_ELEMENTS.split(' ').any(|it| it == name) {
                self.close_element(name);
            }
        }
        if self.out.is_in_template {
            self.template_end = self.at;
        }
    }

    /// A comment stays one, since it may cite a note or waive a rule.
    fn comment(&mut self) {
        let (start, end) = (self.at, self.find("-->"));
        self.at = (end + 3).min(self.text.len());
        self.out.leave_out(start..self.at);
        let words = start + 4..end;
        if self.at > end
            && self
                .text
                .get(words.clone())
                .is_some_and(|it| !it.contains("*/"))
        {
            self.out.advance(start);
            self.out.add("/*");
            self.out.keep(words);
            self.out.add("*/");
        }
    }

    fn raw_element(&mut self, name: &str, start: usize) {
        if self.elements.is_empty() && self.depth == 0 {
            self.close_template();
        }
        if self.attributes(None) {
            return;
        }
        let tag = &self.text[start..self.at];
        let kind = tag.split_once(" type=").map(|it| it.1);
        let is_code = kind.is_none_or(|it| it.contains("module") || it.contains("script"));
        let end = self.find(&format!("</{name}"));
        match name == "script" && is_code {
            true => self.script(end),
            false => self.at = end,
        }
        self.at = (self.find(">") + 1).min(self.text.len());
    }

    fn script(&mut self, end: usize) {
        self.out.keep(self.at..end);
        self.out.add("\n;");
        self.at = end;
    }

    /// Reads to the end of a tag, and says whether that closes its element too.
    fn attributes(&mut self, html: Option<&Html>) -> bool {
        while self.at < self.text.len() {
            if self.sees(">") || self.sees("/>") {
                let is_closed = self.sees("/");
                self.at += 1 + usize::from(is_closed);
                return is_closed;
            }
            let region = &self.markup.regions[0];
            match self.text.as_bytes()[self.at] {
                _ if html.is_some() && self.sees(&region[0]) => self.region(region),
                b'/' | b'=' | ..=b' ' => self.at += 1,
                _ => self.attribute(html),
            }
        }
        false
    }

    fn attribute(&mut self, html: Option<&Html>) {
        let name = self.take_until(b"=/>");
        let quote = ["=\"", "='", "=`"]
            .into_iter()
            .find(|it| self.sees(it))
            .map(|it| &it[1..]);
        if let Some(quote) = quote {
            self.at += 2;
            self.at = (self.find(quote) + 1).min(self.text.len());
        }
        let Some(html) = html else {
            return;
        };
        let adjust = if html.pipes {
            hide_pipes
        } else {
            |_: &mut [u8]| {}
        };
        if !self.rewrite(&html.attributes, name.start..self.at, adjust)
            && let Some(quote) = quote.filter(|_| html.regions_in_quotes)
        {
            // A region can hold the quote, so the value's end is found again.
            let region = &self.markup.regions[0];
            self.at = name.end + 2;
            while self.at < self.text.len() && !self.sees(quote) {
                match self.sees(&region[0]) {
                    true => self.region(region),
                    false => self.at += 1,
                }
            }
            self.at = (self.at + 1).min(self.text.len());
        }
    }

    fn region(&mut self, [open, close]: &[String; 2]) {
        let start = self.at;
        self.at += open.len();
        let balanced = self
            .is_balanced
            .then(|| balanced_end(&self.text.as_bytes()[self.at..], close.as_bytes()));
        self.is_balanced = balanced.flatten().is_some();
        let end = balanced
            .flatten()
            .map_or_else(|| self.find(close), |length| self.at + length);
        self.at = (end + close.len()).min(self.text.len());
        let has_pipes = self.markup.html.as_ref().is_some_and(|it| it.pipes);
        self.rewrite(
            &self.markup.code,
            start..self.at,
            if has_pipes { hide_pipes } else { |_| {} },
        );
    }

    /// Writes the code of the first rule that matches, and says whether one did.
    fn rewrite(&mut self, rules: &[Rewrite], range: Range<usize>, adjust: fn(&mut [u8])) -> bool {
        let text = &self.text[range.clone()];
        let Some(rule) = rules.iter().find(|it| it.regex().is_match(text)) else {
            return false;
        };
        // A stray closing bracket would end the template.
        if rule.code.starts_with('}') && self.depth == 0 {
            return true;
        }
        let groups = rule.regex().captures(text);
        for (index, mut piece) in rule.code.split('$').enumerate() {
            if index > 0 {
                piece = &piece[1..];
                if let Some(group) = groups.as_ref().and_then(|it| it.get(index)) {
                    adjust(
                        self.out
                            .keep(range.start + group.start()..range.start + group.end()),
                    );
                }
            }
            self.out.add(piece);
            self.depth = self.depth + piece.matches('{').count() - piece.matches('}').count();
        }
        true
    }

    fn close_element(&mut self, name: &str) {
        /// Elements whose end tags are left out never nest deeper than this.
        const REACH: usize = 32;
        let mut open = self.elements.iter().rev().take(REACH);
        let inner = open.position(|it| it.0 == name).map_or(0, |it| it + 1);
        let blocks = self
            .elements
            .drain(self.elements.len() - inner..)
            .map(|it| it.1)
            .sum();
        self.close_blocks(blocks);
    }

    fn close_blocks(&mut self, count: usize) {
        for _ in 0..count.min(self.depth) {
            self.out.add("}");
            self.depth -= 1;
        }
    }

    fn open_template(&mut self, start: usize) {
        if !self.out.is_in_template {
            self.out.advance(start);
            self.out.leave_out(start..start);
            self.out.add(&self.markup.block[0]);
            self.out.is_in_template = true;
        }
    }

    fn close_template(&mut self) {
        if self.out.is_in_template {
            self.close_blocks(self.depth);
            self.out.advance(self.template_end.saturating_sub(1));
            self.out.leave_out(self.template_end..self.template_end);
            self.out.close(&self.markup.block[1]);
            self.out.is_in_template = false;
        }
    }

    fn sees(&self, text: &str) -> bool {
        self.text.as_bytes()[self.at..].starts_with(text.as_bytes())
    }

    /// The next offset of a text, or else the end.
    fn find(&self, text: &str) -> usize {
        let found = memchr::memmem::find(&self.text.as_bytes()[self.at..], text.as_bytes());
        found.map_or(self.text.len(), |it| self.at + it)
    }

    /// Takes a name, which white space also ends.
    fn take_until(&mut self, ends: &[u8]) -> Range<usize> {
        let (start, rest) = (self.at, self.text.as_bytes()[self.at..].iter());
        self.at += rest
            .take_while(|it| **it > b' ' && !ends.contains(it))
            .count();
        start..self.at
    }
}

/// The offset of the first `close` outside brackets and strings.
fn balanced_end(code: &[u8], close: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0_usize);
    while depth > 0 || !code.get(at..)?.starts_with(close) {
        match *code.get(at)? {
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            // After a letter it is an apostrophe, in the text of some tag or comment.
            b'\'' if at > 0 && code[at - 1].is_ascii_alphabetic() => {}
            quote @ (b'"' | b'\'' | b'`') => at += string_length(&code[at + 1..], quote),
            _ => {}
        }
        at += 1;
    }
    Some(at)
}

/// Up to and with the closing quote; nothing if there is none.
fn string_length(rest: &[u8], quote: u8) -> usize {
    let mut at = 0;
    while let Some(&byte) = rest.get(at).filter(|&&it| it != b'\n' || quote == b'`') {
        at += 1 + usize::from(byte == b'\\');
        if byte == quote {
            return at;
        }
    }
    0
}

/// `my-card` is the component `MyCard`.
fn to_pascal_case(name: &mut [u8]) {
    if name.contains(&b'-') {
        let words = name.split(|&it| it == b'-').filter_map(<[u8]>::split_first);
        let mut joined: Vec<u8> = words
            .flat_map(|(first, rest)| [&[first.to_ascii_uppercase()], rest].concat())
            .collect();
        joined.resize(name.len(), b' ');
        name.copy_from_slice(&joined);
    }
}

/// Blanks the name of each pipe, and joins its arguments to the value.
fn hide_pipes(code: &mut [u8]) {
    let (mut at, mut is_piped) = (0, false);
    while at < code.len() {
        match code[at] {
            quote @ (b'"' | b'\'' | b'`') => at += string_length(&code[at + 1..], quote),
            b'|' if code.get(at + 1) == Some(&b'|') => at += 1,
            b'|' => {
                let rest = &code[at + 1..];
                let name = rest
                    .trim_ascii_start()
                    .iter()
                    .take_while(|it| it.is_ascii_alphanumeric() || **it == b'_');
                let length = 1 + rest.len() - rest.trim_ascii_start().len() + name.count();
                code[at..at + length].fill(b' ');
                is_piped = true;
            }
            b':' if is_piped => code[at] = b'+',
            b'?' if code.get(at + 1) == Some(&b'.') => {}
            b',' | b')' | b'{' | b'}' | b'?' => is_piped = false,
            _ => {}
        }
        at += 1;
    }
}
