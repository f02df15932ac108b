//! Scores the words of a comment as a rule: how firmly it lays one down, whether it gives the
//! reason and the harm, and whether it can be read away from its file.

use super::prose::{
    CAUSE, CONSEQUENCE, CONTINUATION, DISASTER, DOUBT, NAME, Sign, harm, haste, sentences,
    unwrapped,
};
use super::{GOOD, MAX_SUMMARY, MAX_TITLE, WEAK};
use crate::notes::shorten;

const MIN_WORDS: usize = 10;

/// Forbids something, fixes an order, or says that the code is odd on purpose.
static FIRM: Sign = Sign::new(
    r"(^|[.:;,] |\b(so|we|you) )(do not|don't|never|can't|cannot|can not|avoid|must)\b|\b(must|we should)( not|n't| always)\b|\b(must|should) never\b|\b(must|ha(s|ve) to|needs? to|make sure|ensure)\b[^.;]*\b(before|after|first|last|until|even)\b|\b(is|it's) (\w+ )?(important|critical|crucial|essential)|\b(deliberate(ly)?|intentional(ly)?|on purpose|in sync)\b",
);
/// Tells of a need or a choice.
static MILD: Sign = Sign::new(
    r"\b(must|ha(s|ve) to|needs? to|make sure|careful|work(s|ing)? ?around|instead of|rather than|before|prevents?|avoids?|should( not|n't) [ac-z]\w+)\b|(^|[.:;,] |\b(so|we) )(always|ensure|keep)\b",
);
/// A clause in which "don't" or "must" commands nothing: a condition, a reason, or a state.
static ASIDE: Sign = Sign::new(
    r"\b(if|when|because|since|unless|so that|so we do(n't| not)|which|(al)?though|where|whether)\b[^,.;:]*|\b(don't|do not|never|not|can't|cannot|shouldn't|no|must) (\w+ly )?(need|care|have|bother|worry|know|expect|happens?|see|get|support|tell|be (possible|able|necessary|either|an?|sure)|overflow|panic|fail)\b",
);
static SHOUT: Sign = Sign::new(r"(?-i)\b(MUST|NEVER|ALWAYS|DO NOT|INVARIANT|IMPORTANT|WARNING)\b");
/// What only those who edit the code need to be told, and is its own reason.
static TO_MAINTAINERS: Sign = Sign::new(
    r"(^|[.:;,] |\b(must|should|please|sure to|needs? to|ha(s|ve) to) )(keep|be kept|stay|remain)\b[^.]*\bin sync|\b(lock order\w*|(do not|don't|never) (reorder|inline|rename|(remove|change) this))\b",
);
/// Argues that nothing can go wrong, so there is nothing to keep to.
static REASSURANCE: Sign = Sign::new(
    r"\b((don't|do not|doesn't|does not|never|no|not) (\w+ )?(need|care|have to|bother|worry|matter)|(is|it's|are|be) (\w+ )?(safe|fine|ok|okay|harmless|impossible)|(never|not|n't|cannot) (\w+ )?(happens?|overflow|panic|fail|possible|reached)|we (know|can safely|just \w+ed))\b|^safety\b",
);
/// Points at more of the file than the one line that a draft quotes.
static POINTER: Sign = Sign::new(
    r"\b(above|below|see (the )?(comment|note)|same (as|for|reason)|likewise|similarly|ditto|here too|at this point|in (this|that) case|the (following|former|latter))\b|:$|^(if|we've|we're|we are|this (is|can|could|means))\b",
);
/// Speaks to a tool, of tests, or in someone else's words.
static OFF_TOPIC: Sign = Sign::new(
    r"\b(copyright|license|noqa|noinspection|nolint|pragma|eslint|mypy|pyright|lint\w*|clippy|coverage|deprecated|warnings|docstring|tests?|testing)\b|[@:]param|\b(rfc|spec\w*|section).*(?-i:MUST|SHOULD)|(?-i:MUST|SHOULD).*\brfc",
);
/// Code, a list or a table, none of which reads as a sentence.
static LAYOUT: Sign = Sign::new(r"(?m)[{};]$|^([-*+|]|\d[.)]) |```|---|===");
static LABEL: Sign = Sign::new(r"^(note|nb|n\.b\.|important|warning|caution|tip)( that|:|,| -)+ ");
/// Where a long sentence leaves its main clause.
static CLAUSE_END: Sign = Sign::new(
    r",? \(?(because|since|or else|so (that|we|it)|in order to|to (avoid|prevent|ensure)|as (it|this|that|they))\b|, (so|as|which|but|and|otherwise|e\.g|i\.e)\b|[;:] |\. | --? | — ",
);

pub(super) struct Rule {
    pub title: String,
    pub text: String,
    points: i32,
    haste: i32,
    /// Whether it has all that a good draft takes.
    is_whole: bool,
}

impl Rule {
    pub(crate) fn read(comment: &str) -> Option<Self> {
        let written = unwrapped(comment);
        let text = unlabelled(&written).to_owned();
        if !(20..=MAX_SUMMARY).contains(&text.len()) {
            return None;
        }
        let sentences = sentences(&text);
        let rule = *sentences.iter().rev().max_by_key(|it| force(it))?;
        if force(rule) == 0 || DOUBT.is_in(&text) || OFF_TOPIC.is_in(&text) {
            return None;
        }
        let reason = (CONSEQUENCE.worth(3, &text))
            .max(CAUSE.worth(2, &text))
            .max(TO_MAINTAINERS.worth(2, &text));
        let title = main_clause(unlabelled(rule).trim_end_matches(['.', ',', ':']));
        let merits = force(rule)
            + reason
            + harm(&text)
            + SHOUT.worth(2, comment)
            + NAME.worth(1, &text)
            + i32::from(rule == sentences[0]);
        let is_vague =
            force(rule) < 4 && !NAME.is_in(&text) && !DISASTER.is_in(&text) && reason > 0;
        let flaws = REASSURANCE.worth(3, &text)
            + (CONTINUATION.worth(3, &text)).max(CONTINUATION.worth(3, rule))
            + POINTER.worth(2, &text)
            + LAYOUT.worth(4, comment)
            + 2 * i32::from(title.ends_with('…') || title.len() < 20)
            + 2 * i32::from(is_vague)
            + i32::from(text.len() < 50);
        // The sentence after a firm rule can give the harm with no word to join them.
        let is_explained = reason > 0 || (sentences.len() > 1 && force(rule) + harm(&text) > 5);
        // A few words only label the next line.
        let is_label = text.split(' ').count() < MIN_WORDS;
        Some(Self {
            title,
            text,
            points: merits - flaws,
            haste: haste(&written),
            is_whole: is_explained && !is_label,
        })
    }

    /// Documentation speaks to callers, who see it anyway.
    pub(crate) fn score(&self, is_documentation: bool) -> i32 {
        if is_documentation && !TO_MAINTAINERS.is_in(&self.text) {
            (self.points - 2).min(GOOD - 1)
        } else if self.is_whole {
            (self.points - self.haste).max(self.points.min(WEAK))
        } else {
            self.points.min(GOOD - 1)
        }
    }
}

fn force(sentence: &str) -> i32 {
    let main = ASIDE.regex().replace_all(sentence, "");
    let is_needed = MILD.is_in(&main) || sentence.contains("because otherwise");
    FIRM.worth(4, &main).max(2 * i32::from(is_needed))
}

fn unlabelled(text: &str) -> &str {
    &text[LABEL.regex().find(text).map_or(0, |label| label.end())..]
}

/// A sentence, or if it is too long for a title, its shortest start that still has the rule.
fn main_clause(sentence: &str) -> String {
    let starts = CLAUSE_END
        .regex()
        .find_iter(sentence)
        .map(|end| &sentence[..end.start()])
        .filter(|it| it.len() >= 25 && force(it) >= force(sentence))
        .filter(|it| it.matches('(').count() == it.matches(')').count());
    let mut fitting = std::iter::once(sentence).chain(starts);
    fitting
        .find(|it| it.len() <= MAX_TITLE)
        .map_or_else(|| shorten(sentence, MAX_TITLE), str::to_owned)
}
