//! Compact text that keeps to a budget of tokens.
//!
//! Plain lines and the headings of lists are placed first. Then each list gets its first few
//! items, so that a long one cannot crowd out those after it, and the rest goes to the lists in
//! order. Whatever is cut is counted, and the text says how to get it.

use std::borrow::Cow;
use std::fmt::Display;

use super::{printable, tokens};

/// Every list gets this many items, round by round, before any list gets more.
const ROUNDS: [usize; 4] = [3, 10, 30, usize::MAX];
/// Set aside for each list's line about what was cut.
const CUT_TOKENS: usize = 6;
const CUT_NOTICE: &str = "[cut to fit; raise budget to see more]";

pub(crate) struct Page {
    budget: usize,
    parts: Vec<Part>,
}

enum Part {
    Line(String),
    List {
        heading: Option<String>,
        items: Vec<String>,
        total: usize,
        unit: &'static str,
    },
}

impl Page {
    pub(crate) fn new(budget: usize) -> Self {
        Self {
            budget,
            parts: Vec::new(),
        }
    }

    /// The tokens left if all that was added so far is shown whole.
    pub(crate) fn remaining(&self) -> usize {
        let used = self.parts.iter().map(|part| {
            part.fixed_tokens()
                + part
                    .items()
                    .iter()
                    .map(|item| line_tokens(item))
                    .sum::<usize>()
        });
        self.budget
            .saturating_sub(used.sum::<usize>() + line_tokens(CUT_NOTICE))
    }

    /// Text that is kept before any item of any list.
    pub(crate) fn line(&mut self, text: impl Display) {
        self.parts.push(Part::Line(text.to_string()));
    }

    /// `title (total):` and as many items as fit, indented. An item may have several lines. An
    /// empty list adds nothing.
    pub(crate) fn list(
        &mut self,
        title: impl Display,
        items: impl IntoIterator<Item = impl Display>,
    ) {
        self.list_first(title, items, usize::MAX);
    }

    /// As [`Self::list`], with no more than `limit` of the items.
    pub(crate) fn list_first(
        &mut self,
        title: impl Display,
        items: impl IntoIterator<Item = impl Display>,
        limit: usize,
    ) {
        let (mut items, total) = self.fitting(items, |item| {
            format!("  {}", item.to_string().trim_end().replace('\n', "\n  "))
        });
        items.truncate(limit);
        if total > 0 {
            self.parts.push(Part::List {
                heading: Some(format!("{title} ({total}):")),
                items,
                total,
                unit: "more",
            });
        }
    }

    /// Items with no heading or indent, as many as fit.
    pub(crate) fn items(&mut self, items: impl IntoIterator<Item = impl Display>) {
        let (items, total) = self.fitting(items, |item| item.to_string());
        self.parts.push(Part::List {
            heading: None,
            items,
            total,
            unit: "more",
        });
    }

    /// Source or prose, as many of its lines as fit.
    pub(crate) fn text(&mut self, text: &str) {
        let (items, total) = self.fitting(text.lines(), str::to_owned);
        self.parts.push(Part::List {
            heading: None,
            items,
            total,
            unit: "more lines",
        });
    }

    pub(crate) fn finish(self) -> String {
        let whole: usize = self.parts.iter().map(Part::whole_tokens).sum();
        let is_whole = whole <= self.budget;
        let mut left = if is_whole {
            usize::MAX
        } else {
            self.budget.saturating_sub(line_tokens(CUT_NOTICE))
        };
        let kept = self
            .parts
            .iter()
            .take_while(|part| spend(&mut left, part.fixed_tokens()))
            .count();
        let mut shown = vec![0; kept];
        for limit in ROUNDS {
            for (part, shown) in self.parts.iter().zip(&mut shown) {
                let candidates = part.items().iter().take(limit).skip(*shown);
                *shown += candidates
                    .take_while(|item| spend(&mut left, line_tokens(item)))
                    .count();
            }
        }
        let mut lines: Vec<_> = self
            .parts
            .iter()
            .zip(shown)
            .flat_map(|(part, shown)| part.lines(shown))
            .collect();
        if let Some(Part::Line(text)) = self.parts.get(kept).filter(|_| left > 2) {
            lines.push(format!("{}…", prefix_within(text, left - 2)).into());
        }
        lines.extend((!is_whole).then_some(CUT_NOTICE.into()));
        lines
            .iter()
            .flat_map(|line| [printable(line), "\n".into()])
            .collect()
    }

    /// Formats only as many items as could ever be shown, and counts them all.
    fn fitting<T>(
        &self,
        items: impl IntoIterator<Item = T>,
        format: impl Fn(T) -> String,
    ) -> (Vec<String>, usize) {
        let (mut kept, mut used, mut total) = (Vec::new(), 0, 0);
        for item in items {
            total += 1;
            if used <= self.budget {
                let item = format(item);
                used += line_tokens(&item);
                kept.push(item);
            }
        }
        (kept, total)
    }
}

impl Part {
    fn items(&self) -> &[String] {
        match self {
            Self::Line(_) => &[],
            Self::List { items, .. } => items,
        }
    }

    fn fixed_tokens(&self) -> usize {
        match self {
            Self::Line(text) => line_tokens(text),
            Self::List { heading, .. } => heading.as_deref().map_or(0, line_tokens) + CUT_TOKENS,
        }
    }

    fn whole_tokens(&self) -> usize {
        self.lines(self.items().len())
            .iter()
            .map(|line| line_tokens(line))
            .sum()
    }

    fn lines(&self, shown: usize) -> Vec<Cow<'_, str>> {
        match self {
            Self::Line(text) => vec![text.into()],
            Self::List {
                heading,
                items,
                total,
                unit,
            } => {
                let cut = (shown < *total).then(|| format!("  … {} {unit}", total - shown).into());
                heading
                    .iter()
                    .chain(&items[..shown])
                    .map(Cow::from)
                    .chain(cut)
                    .collect()
            }
        }
    }
}

fn spend(left: &mut usize, cost: usize) -> bool {
    left.checked_sub(cost).map(|rest| *left = rest).is_some()
}

fn line_tokens(line: &str) -> usize {
    tokens(line) + 1
}

fn prefix_within(text: &str, budget: usize) -> &str {
    let ends: Vec<_> = text
        .char_indices()
        .map(|(end, _)| end)
        .take(budget * 4)
        .collect();
    let fitting = ends.partition_point(|&end| tokens(&text[..end]) <= budget);
    &text[..ends[..fitting].last().copied().unwrap_or_default()]
}
