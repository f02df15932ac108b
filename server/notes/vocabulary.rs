//! The closed vocabularies of a note, and other tools' words for them.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::text::is_in_any_case;

/// Declares an enum with the word that we write for each variant, and the others that we read.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $singular:literal, $plural:literal {
        $($(#[$attribute:meta])* $variant:ident = $word:literal $(| $synonym:literal)*,)+
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub enum $name {
            $($(#[$attribute])* #[serde(rename = $word)] $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn as_str(self) -> &'static str {
                match self {
                    $(Self::$variant => $word,)+
                }
            }

            /// Reads our word or another tool's, in any letter case.
            pub fn parse(word: &str) -> Option<Self> {
                match word.trim().to_lowercase().replace(['_', ' '], "-").as_str() {
                    $($word $(| $synonym)* => Some(Self::$variant),)+
                    _ => None,
                }
            }
        }

        /// Like `parse`, with an error for the user.
        impl std::str::FromStr for $name {
            type Err = anyhow::Error;

            fn from_str(word: &str) -> anyhow::Result<Self> {
                Self::parse(word).ok_or_else(|| {
                    let all = [$($word),+].join(", ");
                    anyhow::anyhow!("no {} `{word}`\n  help: the {} are {all}", $singular, $plural)
                })
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
                formatter.pad(self.as_str())
            }
        }
    };
}

words! {
    Kind, "kind", "kinds" {
        #[default]
        Decision = "decision" | "decisions" | "adr" | "adrs" | "rfc",
        Incident = "incident" | "incidents" | "regression" | "regressions" | "postmortem"
            | "postmortems" | "post-mortem" | "bug",
        Pattern = "pattern" | "patterns" | "convention" | "conventions" | "antipattern"
            | "anti-pattern" | "anti-patterns",
        Entity = "entity" | "entities" | "component" | "components" | "project" | "service"
            | "system" | "agent" | "config" | "script" | "reference" | "daily" | "moc" | "note"
            | "function" | "class" | "module" | "method",
        Architecture = "architecture",
        Invariant = "invariant" | "invariants" | "rule",
        Watchlist = "watchlist" | "watchlists",
    }
}

words! {
    Status, "status", "statuses" {
        #[default]
        Accepted = "accepted" | "active" | "approved" | "adopted" | "live" | "stable" | "final"
            | "implemented" | "implementable" | "decided" | "agreed" | "done" | "completed"
            | "stale" | "akzeptiert" | "angenommen" | "entschieden" | "accepté" | "acceptée"
            | "adopté" | "validé" | "aceptado" | "aceptada" | "aprobado" | "aceito" | "aceita"
            | "aprovado" | "accettato" | "geaccepteerd" | "godkjent" | "принято" | "承認" | "採用"
            | "已接受" | "已采纳" | "승인" | "채택",
        Proposed = "proposed" | "draft" | "pending" | "proposal" | "review" | "in-review"
            | "under-review" | "to-be-reviewed" | "wip" | "work-in-progress" | "in-progress"
            | "provisional" | "in-discussion" | "under-discussion" | "deferred" | "postponed"
            | "on-hold" | "tbd" | "vorgeschlagen" | "vorschlag" | "entwurf" | "proposé"
            | "proposée" | "brouillon" | "en-cours" | "propuesto" | "propuesta" | "borrador"
            | "proposto" | "proposta" | "rascunho" | "bozza" | "voorgesteld" | "foreslått"
            | "utkast" | "предложено" | "черновик" | "提案" | "検討中" | "承認待ち" | "下書き" | "提议"
            | "草案" | "草稿" | "제안" | "초안",
        Superseded = "superseded" | "superceded" | "superseeded" | "replaced" | "ersetzt"
            | "abgelöst" | "remplacé" | "remplacée" | "reemplazado" | "reemplazada" | "sustituido"
            | "sustituida" | "substituído" | "substituída" | "sostituito" | "vervangen"
            | "erstattet" | "ersatt" | "заменено" | "置換" | "置き換え" | "已取代" | "已被取代"
            | "已替代" | "대체",
        Deprecated = "deprecated" | "obsolete" | "obsoleted" | "outdated" | "retired" | "archived"
            | "moot" | "reverted" | "revoked" | "no-longer" | "veraltet" | "überholt" | "obsolète"
            | "déprécié" | "dépréciée" | "obsoleto" | "obsoleta" | "deprecado" | "deprecato"
            | "verouderd" | "utdatert" | "устарело" | "廃止" | "非推奨" | "已废弃" | "已弃用" | "废弃"
            | "폐기",
        Rejected = "rejected" | "withdrawn" | "declined" | "abandoned" | "cancelled" | "canceled"
            | "dropped" | "not-accepted" | "not-adopted" | "abgelehnt" | "verworfen" | "rejeté"
            | "rejetée" | "refusé" | "abandonné" | "rechazado" | "rechazada" | "rejeitado"
            | "rejeitada" | "rifiutato" | "afgewezen" | "avvist" | "отклонено" | "却下" | "不採用"
            | "已拒绝" | "거부" | "기각",
        Resolved = "resolved" | "fixed" | "closed",
    }
}

words! {
    /// How much a broken invariant matters, least first.
    Severity, "severity", "severities" {
        Advisory = "advisory" | "low" | "info" | "hint",
        #[default]
        Warning = "warning" | "medium" | "warn",
        Blocking = "blocking" | "high" | "error",
    }
}

words! {
    /// A note's own choice of what a change in its code raises.
    Drift, "drift level", "levels" {
        Off = "off" | "false" | "none" | "no",
        #[default]
        Info = "info",
        Warning = "warning" | "warn",
    }
}

words! {
    /// Whose conventions a note is written in; an edit keeps to them.
    Format, "format", "formats" {
        /// Frontmatter, or no metadata at all: ours, MADR 3 and 4, and archgate.
        #[default]
        Native = "native",
        /// A `Status` section, as adr-tools writes.
        Nygard = "nygard",
        /// Metadata as a list or table under the title, as in MADR 2.
        Madr = "madr",
        Log4brains = "log4brains",
        Bathynaut = "bathynaut",
        Simplegraph = "simplegraph",
        Akatsuki = "akatsuki",
        Okf = "okf",
    }
}

impl Kind {
    /// How the id of a new note starts.
    pub fn id_prefix(self) -> &'static str {
        match self {
            Self::Decision => "adr",
            Self::Incident => "inc",
            Self::Pattern => "pat",
            Self::Entity => "ent",
            Self::Architecture => "arch",
            Self::Invariant => "inv",
            Self::Watchlist => "watch",
        }
    }

    /// In lower case only: `ARCH-001` is one of archgate's decisions.
    pub(super) fn from_id_prefix(prefix: &str) -> Option<Self> {
        Self::ALL
            .iter()
            .copied()
            .find(|kind| kind.id_prefix() == prefix)
    }
}

impl Format {
    /// Bathynaut gives a word that it does not know the default meaning.
    pub(super) fn forgives_unknown_words(self) -> bool {
        self == Self::Bathynaut
    }
}

impl Status {
    /// Superseded, deprecated and rejected notes govern nothing.
    pub fn is_retired(self) -> bool {
        matches!(self, Self::Superseded | Self::Deprecated | Self::Rejected)
    }

    /// A proposal, or one that was turned down, retires nothing.
    pub fn can_supersede(self) -> bool {
        !matches!(self, Self::Proposed | Self::Rejected)
    }
}

/// The relation of a plain link.
pub(crate) const MENTIONS: &str = "mentions";
pub(crate) const SUPERSEDES: &str = "supersedes";
pub(crate) const SUPERSEDED_BY: &str = "superseded_by";

/// The relations that have a name for each direction. Any other name is allowed too.
pub(crate) const RELATIONS: &[(&str, &str)] = &[
    (SUPERSEDES, SUPERSEDED_BY),
    ("mitigates", "mitigated_by"),
    ("caused_by", "causes"),
    ("depends_on", "required_by"),
    ("implements", "implemented_by"),
    ("verified_by", "verifies"),
    ("governed_by", "governs"),
    ("fixed_by", "fixes"),
    ("violated_by", "violates"),
    ("contains", "part_of"),
    ("amends", "amended_by"),
    ("refines", "refined_by"),
    ("tensions_with", "tensions_with"),
    ("relates_to", "relates_to"),
    ("shares_scope_with", "shares_scope_with"),
    (MENTIONS, "mentioned_in"),
];

/// The keys of a native note, each with a line of help.
pub(crate) const NOTE_KEYS: &[(&str, &str)] = &[
    ("id", "The name that links use; by default the file's stem"),
    ("title", "By default the first heading"),
    ("summary", "The decision in a sentence or two, for hovers"),
    ("kind", "What sort of note this is"),
    ("status", "A note with no status is in force"),
    ("date", "YYYY-MM-DD"),
    ("reviewed", "When it was last found to hold, as YYYY-MM-DD"),
    ("tags", "Words to filter by"),
    ("aliases", "Other names that links may use"),
    ("applies_to", "Files, folders and globs that it governs"),
    ("symbols", "Functions, methods and types that it governs"),
    ("packages", "Outside packages whose use it governs"),
    ("not_anchors", "Names and paths that it does not govern"),
    ("repositories", "The repositories that a shared note is for"),
    ("enforcement", "The severity of invariants that state none"),
    ("invariants", "Sentences that must stay true, with rules"),
    ("edges", "Typed links to other notes"),
    ("drift", "What a change in the governed code raises"),
    ("recurrences", "How many times the incident has come back"),
];

/// The keys of an invariant, each with a line of help.
pub(crate) const INVARIANT_KEYS: &[(&str, &str)] = &[
    ("rule", "The sentence that must stay true"),
    ("severity", "blocking, warning or advisory"),
    ("applies_to", "Files and globs, in place of the note's"),
    ("symbols", "Symbols, in place of the note's"),
    ("forbid_import", "Globs or packages never to be imported"),
    ("only_called_by", "The only globs or symbols that may call"),
    ("must_call", "A symbol that the note's symbols must reach"),
    ("forbid_pattern", "An ast-grep pattern that must not match"),
    (
        "require_pattern",
        "A pattern that each file or symbol must match",
    ),
    ("forbid_text", "A regular expression that must not match"),
    (
        "require_text",
        "A regular expression that each file must match",
    ),
    (
        "only_import",
        "The only globs or packages that may be imported",
    ),
    ("layers", "Folders from the top down; none imports upward"),
    ("no_cycles", "true, or folders: no imports in a circle"),
    ("names", "A regular expression for each kind of name"),
    (
        "require_file",
        "Each file's companion: tests/{dir}/{stem}.py",
    ),
    ("same_value", "Files or path#key values that must be equal"),
    (
        "changes_with",
        "A file that must change with the governed ones",
    ),
    ("imports", "Which imports count: static, dynamic, type, dev"),
    ("indirect", "true: an import through other files counts"),
    (
        "ignore_imports",
        "Imports that do not count, each as `importer -> imported`",
    ),
    (
        "unless_text",
        "A regular expression that exempts what it overlaps",
    ),
    (
        "unless_annotated",
        "An annotation that exempts the code under it",
    ),
    (
        "examples",
        "Code that the rule must reject (bad) and accept (good)",
    ),
];

/// A relation's name in lower snake case, with other tools' spellings mapped to ours.
pub(crate) fn relation_name(label: &str) -> String {
    let lower = label.to_lowercase();
    let words: Vec<&str> = lower
        .split(|it: char| !it.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .collect();
    let name = words.join("_");
    match name.as_str() {
        "supercedes" | "replaces" | "superseeds" | "obsoletes" | "ersetzt" | "remplace"
        | "reemplaza" | "reemplaza_a" | "sustituye_a" | "substitui" | "sostituisce"
        | "vervangt" | "erstatter" | "заменяет" | "取代" => SUPERSEDES.to_owned(),
        "superceded_by" | "replaced_by" | "superseeded_by" | "obsoleted_by" | "retired_by"
        | "deprecated_by" | "ersetzt_durch" | "abgelöst_durch" | "remplacé_par"
        | "remplacée_par" | "reemplazado_por" | "reemplazada_por" | "sustituido_por"
        | "sustituida_por" | "substituído_por" | "substituída_por" | "sostituito_da"
        | "vervangen_door" | "erstattet_av" | "ersatt_av" | "заменено" => {
            SUPERSEDED_BY.to_owned()
        }
        "caused_incident" => "causes".to_owned(),
        "related" | "related_to" | "see_also" => "relates_to".to_owned(),
        _ => name,
    }
}

/// A note that supersedes a part of another amends it: the rest stays in force.
pub(super) fn of_a_part(name: &str) -> &str {
    match name {
        SUPERSEDES => "amends",
        SUPERSEDED_BY => "amended_by",
        _ => name,
    }
}

/// Whether a name that we do not know reads as a relation, and not as a scrap of a sentence.
pub(super) fn is_relation_phrase(name: &str) -> bool {
    const VERBS: &str = "affects based_on blocks builds_on clarifies complements completes \
        conflicts_with constrains contradicts corrects deprecates derived_from enables extends \
        follows informs modifies narrows relies_on requires reverses reverts revises supplements \
        supports updates uses";
    let is_passive =
        |verb: &str| verb.ends_with("ed") && !verb.contains('_') && Status::parse(verb).is_none();
    is_in_any_case(VERBS, name) || name.strip_suffix("_by").is_some_and(is_passive)
}

/// What a relation is called from its target's side, if it is one that we know.
pub(crate) fn known_inverse(name: &str) -> Option<&'static str> {
    RELATIONS.iter().find_map(|&(forward, backward)| {
        (forward == name)
            .then_some(backward)
            .or((backward == name).then_some(forward))
    })
}

/// What a relation is called from its target's side; a free name `x` gives `inverse_of_x`.
pub(crate) fn inverse(name: &str) -> String {
    known_inverse(name).map_or_else(|| format!("inverse_of_{name}"), str::to_owned)
}
