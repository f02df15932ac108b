//! What the workflow reads in a Markdown document. Comments and code blocks say nothing.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Options, Parser, Tag};

use crate::notes::one_line;

#[derive(Default)]
pub(crate) struct Outline {
    pub headings: Vec<Heading>,
    /// Each code span, by where it starts.
    pub code: Vec<(usize, String)>,
    pub boxes: Vec<Checkbox>,
    /// Comments, code blocks and code spans.
    opaque: Vec<Range<usize>>,
}

pub(crate) struct Heading {
    pub level: HeadingLevel,
    pub text: String,
    /// All that stands under it, subsections included.
    pub body: Range<usize>,
    pub start: usize,
}

pub(crate) struct Checkbox {
    pub is_ticked: bool,
    pub text: String,
    pub start: usize,
}

impl Outline {
    pub(crate) fn of(text: &str) -> Self {
        let mut outline = Self::default();
        let mut item = 0..0;
        let options = Options::ENABLE_TASKLISTS | Options::ENABLE_YAML_STYLE_METADATA_BLOCKS;
        for (event, range) in Parser::new_ext(text, options).into_offset_iter() {
            match event {
                Event::Start(Tag::Heading { level, .. }) => outline.add_heading(level, text, range),
                Event::Start(Tag::Item) => item = range,
                Event::TaskListMarker(is_ticked) => outline.boxes.push(Checkbox {
                    is_ticked,
                    text: one_line(text.get(range.end..item.end).unwrap_or_default()),
                    start: range.start,
                }),
                Event::Code(code) => {
                    outline.code.push((range.start, code.into_string()));
                    outline.opaque.push(range);
                }
                Event::Start(Tag::CodeBlock(_) | Tag::HtmlBlock) | Event::InlineHtml(_) => {
                    outline.opaque.push(range)
                }
                _ => {}
            }
        }
        outline
    }

    pub(crate) fn is_prose(&self, offset: usize) -> bool {
        let next = self.opaque.partition_point(|range| range.end <= offset);
        self.opaque
            .get(next)
            .is_none_or(|range| offset < range.start)
    }

    pub(crate) fn code_in(&self, range: Range<usize>) -> impl Iterator<Item = &str> {
        self.code
            .iter()
            .filter(move |(start, _)| range.contains(start))
            .map(|(_, code)| code.as_str())
    }

    fn add_heading(&mut self, level: HeadingLevel, text: &str, range: Range<usize>) {
        for earlier in self.headings.iter_mut().rev() {
            if earlier.level < level {
                break;
            }
            earlier.body.end = earlier.body.end.min(range.start);
            if earlier.level == level {
                break;
            }
        }
        let line = text[range.clone()].lines().next().unwrap_or_default();
        let title = line.trim_start_matches('#').trim().to_owned();
        self.headings.push(Heading {
            level,
            text: title,
            start: range.start,
            body: range.end..text.len(),
        });
    }
}
