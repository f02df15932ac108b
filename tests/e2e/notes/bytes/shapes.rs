//! A note in each format, drawn at random from the ways that people write its parts.

use fastrand::Rng;

/// A piece of a file, and the name by which an edit claims it. It is empty if the note lacks it.
pub type Part = (&'static str, String);
type Ways = &'static [(&'static str, &'static [&'static str])];

pub struct Shape {
    pub path: &'static str,
    pub id: &'static str,
    pub draw: fn(&mut Rng) -> Vec<Part>,
}

pub const SHAPES: &[Shape] = &[
    shape("docs/notes/a.md", "a", frontmatter),
    shape("docs/notes/flow.md", "flow", flow_frontmatter),
    shape(
        ".bathynaut/memory/wiki/decisions/deep.md",
        "deep",
        frontmatter,
    ),
    shape("akatsuki/40-Systems/feed.md", "feed", akatsuki),
    shape("doc/adr/0001-nygard.md", "0001-nygard", adr_tools),
    shape("docs/adr/0002-list.md", "0002-list", |rng| {
        madr(rng, "* {}: {}\n")
    }),
    shape("docs/adr/0003-bold.md", "0003-bold", |rng| {
        madr(rng, "- **{}:** {}\n")
    }),
    shape("docs/adr/0004-table.md", "0004-table", |rng| {
        madr(rng, "| {} | {} |\n")
    }),
    shape(
        "docs/adr/0005-header.md",
        "0005-header",
        madr_with_frontmatter,
    ),
    shape("records/20240101-a.md", "20240101-a", |rng| {
        madr(rng, "- {}: {}\n")
    }),
    shape("docs/adr/0006-mdx.mdx", "0006-mdx", frontmatter),
    shape("docs/adr/0007-rst.rst", "0007-rst", |rng| {
        other_markup(rng, RST)
    }),
    shape("docs/adr/0008-adoc.adoc", "0008-adoc", |rng| {
        other_markup(rng, ASCIIDOC)
    }),
    shape("core/decisions.md", "DEC_A", simplegraph),
];

/// The files that mark those folders, and what the edits refer to.
pub const PROJECT: &str = "
//- /code.py
def f(): ...
def g(): ...
def h(): ...
//- /docs/notes/b.md
---
id: B
---
//- /docs/notes/c.md
# C
//- /.log4brains.yml
project: {adrFolder: records}
//- /akatsuki/.akatsuki/config
//- /core/graph_index.md
";

const fn shape(path: &'static str, id: &'static str, draw: fn(&mut Rng) -> Vec<Part>) -> Shape {
    Shape { path, id, draw }
}

/// The ways to write each part of a note.
const HEADER: Ways = &[
    (
        "status",
        &[
            "",
            "status: accepted\n",
            "status:   \"accepted\"   # since May\n",
            "Status: 'accepted'\n",
            "status:\n",
        ],
    ),
    (
        "owner",
        &[
            "",
            "owner: ann # who to ask\n",
            "owner: >-\n  ann and\n  bob\n",
            "owner: |\n  ann\n\n",
            "owner:\n  - ann\n  - bob\n",
        ],
    ),
    (
        "symbols",
        &[
            "",
            "symbols: f\n",
            "symbols: [ f ]\n",
            "symbols: []\n",
            "symbols:\n- f   # first\n",
            "symbols:\n    - 'f'\n",
            "symbols: [\n  f,\n]\n",
            "symbols:\n",
        ],
    ),
    (
        "edges",
        &[
            "",
            "edges: {}\n",
            "edges: { amends: [b] }\n",
            "edges:\n   amends: b\n",
            "edges:\n  mitigates:\n    - c\n  amends: [b]\n",
            "edges:\n",
        ],
    ),
    (
        "invariants",
        &[
            "",
            "invariants:\n  - rule: Never 🙂.\n    severity: advisory\n",
            "invariants: Always.\n",
        ],
    ),
    (
        "kept",
        &[
            "# a comment\n",
            "\n",
            "odd:   { a: 1,b: [2] }\n",
            "summary: Cause: a race\n",
            "nested:\n  status: inner\n",
        ],
    ),
];
const BODY: Ways = &[
    (
        "Context",
        &[
            "## Context\n\nWhy.  \n\n",
            "## Context ##\n\n- one\n- two\n",
            "Context\n-------\nWhy.\n\n\n",
            "## Context\n",
        ],
    ),
    (
        "kept",
        &[
            "## Kept\n\n```\n## Context\nstatus: no\n```\n\n",
            "## Kept <!-- x -->\n\n\ttabbed é \n",
        ],
    ),
];
const FLOW_HEADER: Ways = &[
    (
        "status",
        &["", "status: accepted", "'status' : \"accepted\"", "status"],
    ),
    ("owner", &["", "owner: ann", "owner: [ann, bob]", "owner: "]),
    (
        "symbols",
        &["", "symbols: f", "symbols: [ f ]", "symbols: []"],
    ),
    ("edges", &["", "edges: {}", "edges: {amends: [b]}"]),
    ("invariants", &["", "invariants: [{rule: Never.}]"]),
    ("kept", &["odd: { a: 1,b: [2] }"]),
];
const LISTED_INVARIANTS: &[&str] = &[
    "",
    "## Invariants\n\n- Always.\n\n",
    "## Invariants\n* Never 🙂.  \n",
];
const NODE: Ways = &[
    ("status", &[""]),
    ("owner", &["", "**Owner:** ann\n", "**Owner:** _(none)_\n"]),
    (
        "symbols",
        &[
            "",
            "**Symbols:** `f`\n",
            "**Symbols**: f  \n",
            "**Symbols:** _(none)_\n",
            "**Symbols:**\n",
        ],
    ),
    (
        "edges",
        &[
            "",
            "**Edges:**\n- CAUSES → B: it did\n",
            "**Edges:** _(none)_\n",
            "**Edges:**\n",
        ],
    ),
    ("Context", &["**Context:** Why.\n"]),
    (
        "kept",
        &["**Summary:** One.\n\nTwo é.  \n", "**Type:**   decision\n"],
    ),
];

fn kept(text: &str) -> Vec<Part> {
    vec![("kept", text.to_owned())]
}

fn one(rng: &mut Rng, name: &'static str, ways: &[&str]) -> Vec<Part> {
    vec![(name, ways[rng.usize(..ways.len())].to_owned())]
}

fn shuffled(rng: &mut Rng, all: Ways) -> Vec<Part> {
    let mut parts: Vec<_> = all
        .iter()
        .flat_map(|(name, ways)| one(rng, name, ways))
        .collect();
    rng.shuffle(&mut parts);
    parts
}

fn frontmatter(rng: &mut Rng) -> Vec<Part> {
    [
        kept("---\n"),
        shuffled(rng, HEADER),
        kept("---\n# A\n\n"),
        shuffled(rng, BODY),
    ]
    .concat()
}

fn flow_frontmatter(rng: &mut Rng) -> Vec<Part> {
    let separator = [", ", ",\n  "][rng.usize(..2)];
    let mut pairs = shuffled(rng, FLOW_HEADER);
    pairs.retain(|(_, text)| !text.is_empty());
    let pairs: Vec<_> = pairs.into_iter().map(|pair| vec![pair]).collect();
    let closing = one(rng, "kept", &["}\n---\n", ",\n} # all\n---\n"]);
    [
        kept("---\n{"),
        pairs.join(&kept(separator)[..]),
        closing,
        shuffled(rng, BODY),
    ]
    .concat()
}

fn akatsuki(rng: &mut Rng) -> Vec<Part> {
    let respell = |(name, text): Part| (name, text.replace("edges", "relations"));
    frontmatter(rng).into_iter().map(respell).collect()
}

fn madr_with_frontmatter(rng: &mut Rng) -> Vec<Part> {
    [
        frontmatter(rng),
        kept("## Decision Outcome\n\nChosen option: this.\n"),
    ]
    .concat()
}

fn adr_tools(rng: &mut Rng) -> Vec<Part> {
    [
        kept("# 1. A\n\nDate: 05/03/2026\n\n"),
        one(rng, "owner", &["", "Owner:  ann\n\n"]),
        one(
            rng,
            "symbols",
            &["", "Symbols: `f`\n\n", "Symbols: f\n\n", "Symbols:\n\n"],
        ),
        one(rng, "kept", &["## Status\n\n", "## Status\n"]),
        one(rng, "status", &["Accepted\n\n", "Accepted  \n\n\n"]),
        one(rng, "kept", &["", "Amends [C](../../docs/notes/c.md)\n\n"]),
        shuffled(rng, BODY),
        one(rng, "invariants", LISTED_INVARIANTS),
    ]
    .concat()
}

/// `line` has a place for a key and one for its value.
fn madr(rng: &mut Rng, line: &str) -> Vec<Part> {
    let written = |key, value| line.replacen("{}", key, 1).replacen("{}", value, 1);
    let mut metadata = [
        one(
            rng,
            "status",
            &[
                &written("Status", "accepted"),
                &written("status", "accepted <!-- optional -->"),
            ],
        ),
        one(rng, "owner", &["", &written("Owner", "ann")]),
        one(rng, "symbols", &["", &written("Symbols", "`f`")]),
        kept(&written("Deciders", "ann,  bob")),
    ];
    rng.shuffle(&mut metadata);
    [
        kept(if line.starts_with('|') {
            "# A\n\n| | |\n|-|-|\n"
        } else {
            "# A\n\n"
        }),
        metadata.concat(),
        kept("\n"),
        shuffled(rng, BODY),
        one(rng, "invariants", LISTED_INVARIANTS),
        one(
            rng,
            "edges",
            &["", "## Links <!-- optional -->\n\n* Refines [[c]]\n"],
        ),
    ]
    .concat()
}

/// How a markup opens and closes its header and indents a key there, and its title and headings.
struct Markup {
    header: [&'static str; 3],
    title: &'static [&'static str],
    heading: fn(&str) -> String,
}

const RST: Markup = Markup {
    header: [".. precedent:\n", "\n", "   "],
    title: &["A\n===\n\n", ".. _a:\n\n###\n A\n###\n\n"],
    heading: |words| format!("{words}\n-----------\n\n"),
};

const ASCIIDOC: Markup = Markup {
    header: ["////\n# precedent\n", "////\n", ""],
    title: &["= A\n\n", ":toc:\n\n= A\n"],
    heading: |words| format!("== {words}\n\n"),
};

fn other_markup(rng: &mut Rng, markup: Markup) -> Vec<Part> {
    let [opening, closing, indent] = markup.header;
    let key = |line: &str| format!("{indent}{line}\n");
    let header = [
        kept(opening),
        one(
            rng,
            "symbols",
            &["", &key("symbols: [f]"), &key("symbols: f # first")],
        ),
        one(rng, "edges", &["", &key("edges: {amends: [b]}")]),
        kept(closing),
    ];
    let has_header = rng.bool();
    let heading = markup.heading;
    [
        if has_header {
            header.concat()
        } else {
            Vec::new()
        },
        one(rng, "kept", markup.title),
        one(rng, "owner", &["", ":owner: ann\n", ":Owner:   ann\n"]),
        one(
            rng,
            "status",
            &[":status: accepted\n", ":Status: **Accepted**\n"],
        ),
        kept(&format!("\n{}", heading("Context"))),
        one(rng, "Context", &["Why.\n\n", "* Why.\n* ``f``\n\n\n"]),
        kept(&format!("{}This.\n", heading("Decision"))),
    ]
    .concat()
}

fn simplegraph(rng: &mut Rng) -> Vec<Part> {
    let other =
        |id| format!("## NODE: {id}\n**Owner:** bob\n**Symbols:** `f`\n**Edges:** _(none)_\n");
    [
        kept("# Decisions\n\n<!--\n## NODE: DEC_A\n-->\n\n"),
        one(
            rng,
            "kept",
            &["", &format!("{}\n---\n\n", other("DEC_BEFORE"))],
        ),
        kept("## NODE: DEC_A\n"),
        shuffled(rng, NODE),
        one(
            rng,
            "kept",
            &[
                "",
                &other("DEC_AFTER"),
                &format!("\n---\n\n{}", other("DEC_AFTER")),
            ],
        ),
    ]
    .concat()
}
