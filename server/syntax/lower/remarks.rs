//! Finds the comments, docstrings and annotations that may cite a note or waive a rule.

use std::sync::LazyLock;

use regex::Regex;

use super::Lowering;
use super::tags::Role;
use crate::syntax::tree::NodeId;
use crate::syntax::{Remark, Span};

static CUE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)adrs?[-_ (#:/"]*\d|precedent:"#).expect("a valid pattern")
});

/// False only if the text's facts would have no remark.
pub(crate) fn may_have_remarks(text: &str) -> bool {
    CUE.is_match(text)
}

impl Lowering<'_> {
    pub(super) fn remarks(&self) -> Vec<Remark> {
        let mut remarks: Vec<Remark> = Vec::new();
        for cue in CUE.find_iter(self.tree.source).map(|it| it.start() as u32) {
            if remarks.last().is_none_or(|last| cue >= last.span.end)
                && let Some(span) = self.remark_around(cue)
            {
                remarks.push(Remark {
                    span,
                    text: span.slice(self.tree.source).to_owned(),
                });
            }
        }
        remarks
    }

    fn remark_around(&self, offset: u32) -> Option<Span> {
        let tree = self.tree;
        let node = tree.at(offset)?;
        if tree.node(node).is_comment {
            return Some(self.comment_run(node));
        }
        let is_attribute = |&it: &NodeId| self.role(it) == Role::Attribute;
        let is_bare_string = |&it: &NodeId| {
            let parent = tree.node(it).parent;
            self.dialect.members.explicit_self
                && matches!(self.role(it), Role::Literal(_))
                && tree.span(parent) == tree.span(it)
                && tree.starts_line(it)
        };
        tree.ancestry(node)
            .find(|it| is_attribute(it) || is_bare_string(it))
            .map(|it| tree.span(it))
    }

    /// A comment together with those on the lines next to it.
    fn comment_run(&self, comment: NodeId) -> Span {
        let tree = self.tree;
        let continues = |upper: NodeId| {
            let lower = upper + 1;
            lower < tree.len()
                && tree.node(upper).is_comment
                && tree.node(lower).is_comment
                && tree.starts_line(upper)
                && tree.adjoins(upper, lower)
        };
        let first = (0..comment)
            .rev()
            .take_while(|&it| continues(it))
            .last()
            .unwrap_or(comment);
        let last = (comment..).find(|&it| !continues(it)).unwrap_or(comment);
        let span = Span {
            start: tree.span(first).start,
            end: tree.span(last).end,
        };
        Span {
            end: span.start + span.slice(tree.source).trim_end().len() as u32,
            ..span
        }
    }
}
