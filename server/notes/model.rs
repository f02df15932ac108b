//! The one model that every note format is read into.
//!
//! Invariant: a `Note` is a pure function of its file's path and text. Whatever needs other notes
//! (links, effective status) is asked of the `NoteSet`.
//!
//! Spans are byte offsets into `Note::text`, the whole file; lines start at 1.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::names::Handles;
use super::paths::collection_of;
use super::read::markup::{Markup, plain};
use super::read::text::{is_same_key, squash};
use super::read::topic::Topic;
use super::shared::SharedSource;
use super::vocabulary::{Drift, Format, Kind, Severity, Status};
use crate::files::paths::file_name;
use crate::syntax::{Name, Span};
use crate::text::is_in_any_case;

/// A value with the place where it is written: the text itself, without quotes or brackets.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Located<T = String> {
    pub value: T,
    pub span: Span,
    pub line: u32,
}

/// A decision, incident, pattern or other record.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Note {
    /// Unique in a set, unlike the id: the path, or `path#ID` where a file holds many notes.
    pub key: String,
    /// Relative to the workspace root with `/`; absolute for a note outside the workspace.
    pub path: String,
    pub id: String,
    /// Other names that links and citations may use, such as `ADR-7` for `0007-x.md`.
    pub aliases: Vec<String>,
    /// The record number, for a decision that code may cite as `ADR-7`.
    pub number: Option<u32>,
    pub format: Format,
    /// The text of the whole file.
    pub text: Arc<str>,
    /// The part of the file that is this note.
    pub span: Span,
    /// Where the prose starts, after any frontmatter.
    pub body_start: u32,
    /// Where the title is written: the place to open the note, and for findings about all of it.
    pub title: Located,
    pub kind: Kind,
    /// The status that the note states. `NoteSet::status` also knows who supersedes it.
    pub status: Status,
    /// The decision in a sentence or two, as inline Markdown on one line.
    pub summary: String,
    /// `YYYY-MM-DD`: the latest date that the note gives for itself.
    pub date: Option<String>,
    pub tags: Vec<String>,
    /// How many times an incident has come back.
    pub recurrences: u32,
    pub drift: Option<Drift>,
    /// The severity of invariants that state none.
    pub enforcement: Severity,
    /// Files, folders and globs from the workspace root; a leading `!` excludes.
    pub applies_to: Vec<Located>,
    /// `name`, `Class.name` or `path#Class.name`.
    pub symbols: Vec<Located>,
    /// Outside packages, as code imports them.
    pub packages: Vec<Located>,
    /// Names and paths that it does not govern, whatever the evidence.
    pub not_anchors: Vec<Located>,
    /// Globs of the repositories that a shared note is for; a leading `!` excludes. Empty for all.
    pub repositories: Vec<Located>,
    pub mentions: Vec<Mention>,
    pub invariants: Vec<Invariant>,
    /// Every link as written, so one relation may appear twice; `edges` has each once.
    pub relations: Vec<Relation>,
    pub sections: Vec<Section>,
    /// All that the note says, in order, without its metadata and comments. None overlap.
    pub passages: Vec<Passage>,
    /// Every top-level key of the frontmatter or metadata list, known or not.
    pub fields: Vec<Field>,
    /// The contents of `bash:verify` blocks.
    pub verify_blocks: Vec<Located>,
    /// Each is an `invalid_note` error.
    pub problems: Vec<Problem>,
    /// In a shared folder, or holding bytes that are not text: never rewritten.
    pub read_only: bool,
    pub shared: Option<SharedSource>,
    /// Its `repositories` leave this one out, so a set does not list it.
    pub(super) is_for_others: bool,
    pub(super) has_broken_header: bool,
    pub(super) handles: Handles,
}

/// A heading, a paragraph or list item, a block of code, or a row of a table.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Passage {
    pub span: Span,
    pub form: Form,
    pub role: Role,
    pub(super) topic: Topic,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Form {
    Heading,
    Prose,
    Code,
    Row,
}

/// The part that a passage plays in its note.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Role {
    Title,
    /// The decision or the summary, and what is said of the chosen option.
    Decision,
    /// The problem and the reasons.
    Context,
    Consequence,
    /// An option that was not chosen, or what is out of scope.
    Rejected,
    Example,
    Other,
}

/// Something in the prose that may name code. One that resolves to nothing is only prose.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mention {
    pub kind: MentionKind,
    /// A symbol without its arguments, or a path without its fragment.
    pub target: Located,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum MentionKind {
    /// A code span that looks like code: `validate()`, `AuthService`, `max_size`, `a.py#f`.
    Symbol,
    /// A path in a code span, as written, or a link's target, resolved from the note's folder.
    File,
}

/// A sentence that must stay true, with any rules that let the engine check it.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invariant {
    pub text: Located,
    /// It stands in the note's body, and not in its header.
    pub is_markdown: bool,
    pub severity: Severity,
    pub rules: Vec<Rule>,
    pub modifiers: RuleModifiers,
    /// In place of the note's, when not empty.
    pub applies_to: Vec<Located>,
    /// In place of the note's, when not empty.
    pub symbols: Vec<Located>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rule {
    pub kind: RuleKind,
    /// Where the rule's key is written.
    pub key: Located,
    /// Globs, packages, symbols or patterns. Only `only_called_by` may have none: nothing may call.
    pub values: Vec<Located>,
    /// A pattern rule's rule objects, as JSON.
    pub objects: Vec<Located>,
}

/// The keys that alter every rule of an invariant.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct RuleModifiers {
    /// Empty if all count.
    pub imports: Vec<ImportStyle>,
    pub indirect: bool,
    pub unless_annotated: Vec<Located>,
    pub unless_text: Vec<Located>,
    /// Each is written `importer -> imported`.
    pub ignore_imports: Vec<Located>,
    pub bad_examples: Vec<Located>,
    pub good_examples: Vec<Located>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImportStyle {
    Static,
    /// Made by a call, or inside a function.
    Dynamic,
    Type,
    /// A manifest's dependency that only development needs.
    Dev,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RuleKind {
    ForbidImport,
    OnlyCalledBy,
    MustCall,
    ForbidPattern,
    OnlyImport,
    Layers,
    NoCycles,
    RequirePattern,
    ForbidText,
    RequireText,
    Names,
    RequireFile,
    SameValue,
    ChangesWith,
}

/// A typed link to another note.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Relation {
    /// In lower snake case; a plain link is `mentions`.
    pub name: String,
    /// An id, alias or title, or the path of a note from the workspace root.
    pub target: Located,
    pub(super) handles: Handles,
}

/// A heading with all that stands under it, subsections included.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub heading: Located,
    pub level: u8,
    /// From the start of the heading's line.
    pub span: Span,
    /// From the line after the heading.
    pub body: Span,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub key: Located,
    #[serde(with = "super::cache::json_text")]
    pub value: serde_json::Value,
    pub value_span: Span,
}

/// Why a note, or a part of it, cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    pub span: Span,
    pub line: u32,
    pub message: String,
    /// Text that mends the problem when put in place of the span.
    pub replacement: Option<String>,
}

impl Note {
    /// The short name for lenses and headings: `ADR-0007` for a numbered record, else the id. That of a
    /// shared note starts with its source, as in `company/ADR-0007`.
    pub fn label(&self) -> String {
        let prefix = if self.is_rfc() { "RFC" } else { "ADR" };
        match (self.number, self.source_name()) {
            (Some(number), Some(source)) => format!("{source}/{prefix}-{number:04}"),
            (Some(number), None) => format!("{prefix}-{number:04}"),
            (None, _) => self.id.clone(),
        }
    }

    fn is_rfc(&self) -> bool {
        is_in_any_case("rfc rfcs", file_name(collection_of(&self.path)))
    }

    /// The hash of `key`.
    pub fn handle(&self) -> Name {
        self.handles.key
    }

    /// The text at a span of this note's file.
    pub fn slice(&self, span: Span) -> &str {
        span.slice(&self.text)
    }

    /// The prose, without frontmatter.
    pub fn body(&self) -> &str {
        &self.text[self.body_start as usize..self.span.end as usize]
    }

    pub(crate) fn markup(&self) -> Markup {
        Markup::of(&self.path).unwrap_or(Markup::Markdown)
    }

    pub fn passage_at(&self, offset: u32) -> Option<&Passage> {
        let after = self.passages.partition_point(|it| it.span.start <= offset);
        self.passages[..after]
            .last()
            .filter(|it| offset < it.span.end)
    }

    /// The nearest heading above a passage.
    pub fn heading_of(&self, passage: &Passage) -> Option<&str> {
        let after = self
            .sections
            .partition_point(|it| it.span.start <= passage.span.start);
        self.sections[..after]
            .last()
            .map(|it| it.heading.value.as_str())
    }

    /// A passage as inline Markdown on one line, with links reduced to their words. Code is as written.
    pub fn words(&self, passage: &Passage) -> String {
        match passage.form {
            Form::Code => self.slice(passage.span).to_owned(),
            Form::Heading | Form::Prose | Form::Row => {
                plain(self.markup(), self.slice(passage.span))
            }
        }
    }

    /// The field with this key, however it is cased or hyphenated.
    pub fn field(&self, key: &str) -> Option<&Field> {
        self.fields
            .iter()
            .find(|field| is_same_key(&field.key.value, key))
    }

    /// The first section whose heading is, or else starts or ends with, these words.
    pub fn section(&self, heading: &str) -> Option<&Section> {
        let wanted = squash(heading);
        let find = |test: &dyn Fn(&Section, &str) -> bool| {
            let mut sections = self.sections.iter();
            sections.find(|it| !wanted.is_empty() && test(it, &squash(&it.heading.value)))
        };
        // The title's section is the whole note, which is never what a few of its words mean.
        find(&|section, words| section.level > 1 && words == wanted)
            .or_else(|| find(&|_, words| words == wanted))
            .or_else(|| find(&|section, words| section.level > 1 && words.starts_with(&wanted)))
            .or_else(|| find(&|section, words| section.level > 1 && words.ends_with(&wanted)))
    }

    /// The section that a user named, or which there are.
    pub fn section_named(&self, heading: &str) -> anyhow::Result<&Section> {
        self.section(heading).ok_or_else(|| {
            let all: Vec<&str> = self
                .sections
                .iter()
                .map(|it| it.heading.value.as_str())
                .collect();
            let all = if all.is_empty() {
                "none".to_owned()
            } else {
                all.join(", ")
            };
            anyhow::anyhow!(
                "{}: has no section `{heading}`\n  help: its sections: {all}",
                self.path
            )
        })
    }

    /// The relations, each once.
    pub fn edges(&self) -> impl Iterator<Item = &Relation> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.relations
            .iter()
            .filter(move |relation| seen.insert((&relation.name, &relation.target.value)))
    }

    /// Whether it has a blocking invariant or, having none, is itself marked as blocking.
    pub fn is_blocking(&self) -> bool {
        let severities = self.invariants.iter().map(|invariant| invariant.severity);
        severities.max().unwrap_or(self.enforcement) == Severity::Blocking
    }

    /// The first time and every recurrence.
    pub fn times_happened(&self) -> u32 {
        match self.format {
            // It counts the first time too.
            Format::Simplegraph => self.recurrences.max(1),
            _ => self.recurrences.saturating_add(1),
        }
    }

    /// An incident that has happened more than once. These rank first wherever notes are shown.
    pub fn is_recurring(&self) -> bool {
        self.times_happened() > 1
    }

    /// `happened 3 times`, if it is recurring.
    pub fn recurrence_mark(&self) -> Option<String> {
        (self.is_recurring()).then(|| format!("happened {} times", self.times_happened()))
    }

    /// Whether it is in the user's own vault outside the workspace, and so has no review record there.
    pub fn is_personal(&self) -> bool {
        self.is_external() && self.shared.is_none()
    }

    /// Whether it is written for many repositories, each of which has only some of its code.
    pub fn may_be_idle(&self) -> bool {
        self.is_external() || self.shared.is_some()
    }

    /// Whether the note lies outside the workspace.
    pub fn is_external(&self) -> bool {
        super::paths::is_external(&self.path)
    }

    /// Whether it says itself where it applies, and so is not placed by its words.
    pub fn declares_anchors(&self) -> bool {
        let paths = self
            .all_applies_to()
            .filter(|it| !it.value.starts_with('!'));
        let mut anchors = paths.chain(self.all_symbols()).chain(&self.packages);
        anchors.next().is_some()
    }

    /// Every symbol anchor: the note's own, then those of its invariants.
    pub fn all_symbols(&self) -> impl Iterator<Item = &Located> {
        let of_invariants = self.invariants.iter().flat_map(|it| &it.symbols);
        self.symbols.iter().chain(of_invariants)
    }

    /// Every path anchor: the note's own, then those of its invariants.
    pub fn all_applies_to(&self) -> impl Iterator<Item = &Located> {
        let of_invariants = self.invariants.iter().flat_map(|it| &it.applies_to);
        self.applies_to.iter().chain(of_invariants)
    }
}

impl RuleKind {
    pub const ALL: [Self; 14] = [
        Self::ForbidImport,
        Self::OnlyCalledBy,
        Self::MustCall,
        Self::ForbidPattern,
        Self::OnlyImport,
        Self::Layers,
        Self::NoCycles,
        Self::RequirePattern,
        Self::ForbidText,
        Self::RequireText,
        Self::Names,
        Self::RequireFile,
        Self::SameValue,
        Self::ChangesWith,
    ];

    /// The key that a note writes.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::ForbidImport => "forbid_import",
            Self::OnlyCalledBy => "only_called_by",
            Self::MustCall => "must_call",
            Self::ForbidPattern => "forbid_pattern",
            Self::OnlyImport => "only_import",
            Self::Layers => "layers",
            Self::NoCycles => "no_cycles",
            Self::RequirePattern => "require_pattern",
            Self::ForbidText => "forbid_text",
            Self::RequireText => "require_text",
            Self::Names => "names",
            Self::RequireFile => "require_file",
            Self::SameValue => "same_value",
            Self::ChangesWith => "changes_with",
        }
    }

    pub fn takes_examples(self) -> bool {
        matches!(
            self,
            Self::ForbidPattern | Self::RequirePattern | Self::ForbidText | Self::RequireText
        )
    }
}

impl RuleModifiers {
    pub fn counts(&self, style: ImportStyle) -> bool {
        self.imports.is_empty() || self.imports.contains(&style)
    }
}

/// A field's value as a list of texts, whether it is one value or many.
pub(super) fn strings(value: &serde_json::Value) -> Vec<String> {
    match value {
        serde_json::Value::String(text) => vec![text.clone()],
        serde_json::Value::Number(number) => vec![number.to_string()],
        serde_json::Value::Array(items) => items.iter().flat_map(strings).collect(),
        serde_json::Value::Null | serde_json::Value::Bool(_) | serde_json::Value::Object(_) => {
            Vec::new()
        }
    }
}
