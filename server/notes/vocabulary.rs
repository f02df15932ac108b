//! The closed vocabularies of a note, and other tools' words for them.

use std::fmt;

use serde::Serialize;

/// Declares an enum with the word that we write for each variant, and the others that we read.
macro_rules! words {
    ($(#[$doc:meta])* $name:ident, $singular:literal, $plural:literal {
        $($(#[$attribute:meta])* $variant:ident = $word:literal $(| $synonym:literal)*,)+
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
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
            | "implemented" | "decided" | "stale" | "akzeptiert" | "angenommen" | "accepté"
            | "acceptée" | "aceptado" | "aceptada" | "aceito" | "承認" | "採用",
        Proposed = "proposed" | "draft" | "pending" | "proposal" | "review" | "in-review"
            | "under-review" | "wip" | "tbd" | "vorgeschlagen" | "entwurf" | "proposé" | "proposée"
            | "propuesto" | "propuesta" | "proposto" | "提案",
        Superseded = "superseded" | "superceded" | "replaced" | "ersetzt" | "abgelöst"
            | "remplacé" | "remplacée" | "reemplazado" | "reemplazada" | "sustituido"
            | "substituído",
        Deprecated = "deprecated" | "obsolete" | "retired" | "archived" | "veraltet" | "obsolète"
            | "déprécié" | "obsoleto" | "obsoleta" | "廃止",
        Rejected = "rejected" | "withdrawn" | "declined" | "abandoned" | "abgelehnt" | "rejeté"
            | "rejetée" | "rechazado" | "rechazada" | "rejeitado" | "却下",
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
        "supercedes" | "replaces" | "superseeds" => SUPERSEDES.to_owned(),
        "superceded_by" | "replaced_by" | "superseeded_by" => SUPERSEDED_BY.to_owned(),
        "caused_incident" => "causes".to_owned(),
        "related" | "related_to" | "see_also" => "relates_to".to_owned(),
        _ => name,
    }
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
