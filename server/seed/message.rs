//! What a commit's message says: whether it mends a defect, and how well it tells what went wrong.

use super::prose::{
    CAUSE, CONSEQUENCE, CONTINUATION, DISASTER, DOUBT, NAME, Sign, capitalised, harm, haste,
    sentences, topics, unwrapped,
};
use super::{GOOD, MAX_SUMMARY, MAX_TITLE, WEAK};
use crate::notes::one_line;

static FIX: Sign = Sign::new(
    r"\b(fix(e[sd])?|bug(fix)?|hotfix|regression|avoid|prevent|don't|do not|never|ensure|guard|work ?around)\b",
);
/// Work that mends no behaviour, even where it is labelled a fix.
static CHORE: Sign = Sign::new(
    r"^\W?(feat|docs?|chore|style|test|ci|build|refactor|perf)\b|^\S*!:|(^|: |-- )(add(ed|s)?|allow|support|implement|introduce|refactor|rename|move|simplify|improve|optimi[sz]e|update|bump|remove|show)(e?d)?\b|\b(typos?|spelling|docs?|javadoc|docstrings?|comments?|lint\w*|clippy|mypy|typing|annotations?|warnings?|formatting|style|tests?|test_\w+|ci|builds?|compil\w+|deprecat\w+|logs?|logging|wording|hints?|suggest\w*|diagnostics?|nits?|rewrite|flak\w+|(error|help) messages?|clean ?up|tidy\w*)\b",
);
/// Oversights that any code can have, and that teach nothing about this code.
static SLIP: Sign = Sign::new(
    r"\b((null|nil)( pointer)? (check|guard|deref)\w*|(error|failure) (paths?|handling)|assert\w*|off[ -]by[ -]one|uninitiali[sz]ed|unused|unnecessary|misleading|memory leaks?|fix\w* (\w+ )?leak\w*|unlikely|minor|trivial|unimportant|typos?|forg[eo]t\w*|oversight|copy.?paste\w*|coverity|static analy\w+|compiler|breaking change|harmless|theoretical\w*)\b",
);
static POSTPONEMENT: Sign = Sign::new(
    r"\b(temporar\w+|for now|until|more time|re-?land\w*|re-?appl\w+|by (mistake|accident))\b",
);
/// The circumstances in which a failure shows.
static TRIGGER: Sign = Sign::new(r"\b(when(ever)?|if|while|after|before|during|unless|due to)\b");
static PAST: Sign = Sign::new(r"\b(was|were|did|had|could|previously|used to)\b");
/// Sends the reader to another commit or a ticket.
static REFERENCE: Sign = Sign::new(
    r"\b[0-9a-f]{7,40}\b|#\d+|https?:|:ticket:|\b(previous|preceding|earlier|last|prior|that|original|same) (commit|fix|change|patch|pr)\b|\bfollow.?up\b|\b(in|as) the (issue|ticket)\b|\bthe following\b",
);
/// Opens with what was done, not with what was wrong.
static CHANGE: Sign = Sign::new(
    r"^(this (commit|change|patch|pr|cl|also|adds|makes|updates|removes|ensures|allows)|add|use|make|remove|change|update|move|replace|switch|refactor|verify|we now|with this)(e?[ds])?\b",
);
/// About the work rather than the code.
static SHOP_TALK: Sign = Sign::new(
    r"\b(tests?|my|changelog|benchmarks?|ci|thanks|courtesy)\b|(^| )i[ ']|^fixes:|^(this (should )?)?(fix|close|address)e?s? (\w+ )?(issue )?#?\d",
);
/// `Signed-off-by: ...` and the like.
static TRAILER: Sign = Sign::new(
    r"^\s*(\w+(-\w+)+:|(fix(e[sd])?|closes?|resolves?|refs?|see( also)?|for|addresses|updates|related( to)?|issue|bug):? +\S*(#|https?:|gh-)\S+[\s.]*$|(\[\w+\]:? )?https?:\S+$|this (pr )?reverts commit|revert \x22|reopens |/?cc:? @|#+ |changes made to [0-9a-f]{7}|\(cherry picked|-{3,}\s*$)",
);
/// A line of a list, of code or of output.
static LAYOUT: Sign = Sign::new(r"^(\s*([-*+]|\d[.)]) |\s*```|    |\t|[>|$<])");
/// A subject's `fix(scope):`, `Fixed #12 --` or `(#12)`.
static LABEL: Sign = Sign::new(
    r"^(bug)?fix(\([^)]*\))?: *|^\[fix(ed)?\] *|[.,]? +(fix|close)(e?[sd])? #\d+\.?$|^fix\w* #[#\d, ]+-- *|( *\((\w+ )?#\d+\))+\.?$|\.$",
);
static REVERT: Sign = Sign::new(r#"^revert\w*:? *(?:"(.*)".*|(.*))"#);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Fix,
    Revert,
    Other,
}

#[derive(Debug)]
pub(super) struct Message {
    pub subject: String,
    /// The body, without trailers.
    pub body: String,
    /// The sentences with which the body opens, as far as they read on without a gap.
    pub story: String,
    pub purpose: Purpose,
}

impl Message {
    pub(crate) fn read(message: &str) -> Self {
        let message = message.replace('\r', "");
        let (subject, body) = (message.split_once("\n\n"))
            .or_else(|| message.split_once('\n'))
            .unwrap_or((&message, ""));
        let subject = one_line(subject);
        let lines = body
            .lines()
            .take_while(|line| {
                !line.starts_with("Conflicts:") && !line.starts_with("RELEASE NOTES")
            })
            .filter(|line| !TRAILER.is_in(line));
        let body = lines.collect::<Vec<_>>().join("\n").trim().to_owned();
        let story = story(&body);
        let mut opening = sentences(&story).into_iter().take(3);
        let is_mending = FIX.is_in(&subject)
            || harm(&subject.to_lowercase()) > 0
            || opening.any(|it| harm(it) > 0);
        let purpose = if REVERT.is_in(&subject) {
            Purpose::Revert
        } else if is_mending && !CHORE.is_in(&subject) {
            Purpose::Fix
        } else {
            Purpose::Other
        };
        Self {
            subject,
            body,
            story,
            purpose,
        }
    }

    /// The subject without labels; of a revert, that of the change which it took back.
    pub(crate) fn title(&self) -> String {
        let undone = REVERT.regex().replace(&self.subject, "$1$2");
        capitalised(&LABEL.regex().replace_all(&undone, ""))
    }

    /// Whether a draft could come of it.
    pub(crate) fn is_telling(&self) -> bool {
        match self.purpose {
            Purpose::Revert => self.score_as_revert() >= GOOD,
            _ => self.names_failure() || self.score_as_fix().is_some_and(|it| it + 1 >= GOOD),
        }
    }

    /// Whether the subject alone tells a reader which failure was mended.
    pub(crate) fn names_failure(&self) -> bool {
        let title = self.title();
        self.purpose == Purpose::Fix
            && harm(&title.to_lowercase().replace("bug", "")) > 0
            && !SLIP.is_in(&title)
            && !REFERENCE.is_in(&title)
            && title.split(' ').count() >= 5
    }

    /// How well the story of a fix tells the failure, its circumstances and its cause.
    pub(crate) fn score_as_fix(&self) -> Option<i32> {
        let (subject, story) = (&self.subject, &self.story);
        let whole = format!("{} {story}", subject.to_lowercase());
        let opening = sentences(story)[0];
        let cause = CONSEQUENCE.worth(2, story).max(CAUSE.worth(2, story));
        let has_symptom = CONSEQUENCE.is_in(story)
            || DISASTER.is_in(story)
            || (harm(story) > 0 && (TRIGGER.is_in(story) || PAST.is_in(story)));
        let title = self.title();
        let merits = harm(&whole)
            + cause
            + TRIGGER.worth(1, story)
            + NAME.worth(1, story)
            + FIX.worth(2, subject).max(DISASTER.worth(2, subject));
        let flaws = SLIP.worth(3, &whole)
            + DOUBT.worth(2, story)
            + REFERENCE.worth(2, opening)
            + REFERENCE.worth(1, story)
            + CHANGE.worth(2, opening)
            + CONTINUATION.worth(3, opening)
            // A lesser fault is seldom worth a warning once it is mended.
 + i32::from(!DISASTER.is_in(&whole))
 + 2 * i32::from(story.len() < 160)
            + 2 * i32::from(title.len() > MAX_TITLE)
            + 3 * i32::from(topics(&title).is_disjoint(&topics(story)))
            + haste(story);
        (self.purpose == Purpose::Fix && has_symptom && story.len() >= 100)
            .then_some(merits - flaws)
    }

    /// A revert warns of little unless it says what went wrong, and is meant to stay.
    pub(crate) fn score_as_revert(&self) -> i32 {
        let story = &self.story;
        if harm(story) == 0 || POSTPONEMENT.is_in(&self.body) {
            return WEAK;
        }
        let merits = (CONSEQUENCE.worth(1, story)).max(CAUSE.worth(1, story))
            + TRIGGER.worth(1, story)
            + NAME.worth(1, story);
        let flaws = DOUBT.worth(2, story)
            + REFERENCE.worth(2, story)
            + CHORE.worth(3, story)
            + 2 * i32::from(story.len() < 60);
        (GOOD + merits - flaws).max(WEAK)
    }
}

fn story(body: &str) -> String {
    // A squashed pull request opens with the subjects of its commits.
    let paragraphs = body.split("\n\n").map(|it| it.trim_start_matches('\n'));
    let prose = paragraphs.skip_while(|it| it.is_empty() || it.starts_with("* "));
    let lines = prose
        .flat_map(|it| it.lines().chain([""]))
        .take_while(|line| !LAYOUT.is_in(line));
    let lines = lines.collect::<Vec<_>>().join("\n");
    // A colon at the end of a line brings in an example.
    let text = unwrapped(lines.split_inclusive(":\n").next().unwrap_or_default());
    let mut length = 0;
    let told = sentences(&text).into_iter().take_while(|sentence| {
        length += sentence.len() + 1;
        length <= MAX_SUMMARY && !sentence.ends_with([':', ',']) && !SHOP_TALK.is_in(sentence)
    });
    told.collect::<Vec<_>>().join(" ")
}
