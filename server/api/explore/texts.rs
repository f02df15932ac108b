//! Each note's whole text, with its links and mentions led to their places in the page.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use rayon::prelude::*;
use serde::Serialize;

use super::code::Code;
use super::notes::Notes;
use crate::files::paths;
use crate::govern::{Anchor, Resolution, Target};
use crate::notes::{Markup, Mention, Note, Piece, Referent, is_known_key};
use crate::workspace::Snapshot;

/// The largest picture that the page holds, in bytes.
const PICTURE_LIMIT: u64 = 2 << 20;
const PICTURE_TYPES: [(&str, &str); 6] = [
    ("png", "png"),
    ("jpg", "jpeg"),
    ("jpeg", "jpeg"),
    ("gif", "gif"),
    ("webp", "webp"),
    ("svg", "svg+xml"),
];

#[derive(Default)]
pub(super) struct Texts {
    pub pages: Vec<Text>,
    /// The `data:` address of each picture, by its file's number.
    pub pictures: BTreeMap<usize, String>,
    linked: BTreeSet<Arc<str>>,
}

#[derive(Serialize)]
pub(super) struct Text {
    pieces: Vec<Piece>,
    /// The frontmatter that is the team's own, such as who decided.
    fields: Vec<(String, serde_json::Value)>,
    /// For a markup whose rendering may leave out a directive or a diagram.
    written: Option<String>,
}

/// Finds the places that one note points at, and remembers which they were.
struct Locator<'a> {
    snapshot: &'a Snapshot,
    code: &'a Code<'a>,
    notes: &'a Notes<'a>,
    note: &'a Note,
    anchors: Vec<Arc<Anchor>>,
    found: Texts,
}

impl Texts {
    pub(super) fn new(snapshot: &Snapshot, code: &Code, notes: &Notes) -> Self {
        let render = |note: &Arc<Note>| {
            let mut locator = Locator {
                snapshot,
                code,
                notes,
                note,
                anchors: snapshot.governance().anchors.of_note(note),
                found: Self::default(),
            };
            let fields = (note.fields.iter())
                .filter(|it| it.key.span.start < note.body_start && !is_known_key(&it.key.value));
            let is_outlined = matches!(note.markup(), Markup::Rst | Markup::AsciiDoc);
            let text = Text {
                pieces: note.render(&mut |it| locator.locate(it)),
                fields: fields
                    .map(|it| (it.key.value.clone(), it.value.clone()))
                    .collect(),
                written: is_outlined.then(|| note.body().to_owned()),
            };
            (text, locator.found)
        };
        let all: Vec<_> = snapshot.notes().iter().collect();
        let mut texts = Self::default();
        for (text, found) in all.into_par_iter().map(render).collect::<Vec<_>>() {
            texts.pages.push(text);
            texts.pictures.extend(found.pictures);
            texts.linked.extend(found.linked);
        }
        texts
    }

    /// The files that some note's text leads to.
    pub(super) fn paths(&self) -> impl Iterator<Item = &str> {
        self.linked.iter().map(|it| &**it)
    }
}

impl Locator<'_> {
    fn locate(&mut self, referent: Referent) -> Option<String> {
        match referent {
            Referent::Mention(mention) => self.mention(mention),
            Referent::Path(path) => self.path(path.trim_end_matches('/')),
            Referent::Picture(path) => self.picture(path),
            Referent::Name(name) => self.named_note(name),
        }
    }

    /// A mention of several things leads to a search for them.
    fn mention(&mut self, mention: &Mention) -> Option<String> {
        let written = &mention.target.value;
        let anchor = self.anchors.iter().find(|it| it.key() == written)?.clone();
        let first = anchor.targets.first()?;
        let is_split = first.name.is_some() && anchor.resolution == Resolution::Found;
        match anchor.targets.len() == 1 || is_split {
            true => self.target(first),
            false => Some(format!("search:{written}")),
        }
    }

    fn target(&mut self, target: &Target) -> Option<String> {
        let file = self.path(&target.path)?;
        Some(match target.name {
            Some(_) => format!("symbol:{}", target.address()),
            None => file,
        })
    }

    fn path(&mut self, path: &str) -> Option<String> {
        if let Some(note) = self.snapshot.notes().in_file(path).first() {
            return Some(self.notes.address(note).to_owned());
        }
        if self.code.file_index(path).is_some() {
            self.found.linked.insert(path.into());
            return Some(format!("file:{path}"));
        }
        let (listed, folder) = (self.snapshot.source().list(), format!("{path}/"));
        let next = listed.get(listed.partition_point(|it| **it < *folder));
        let is_folder = next.is_some_and(|it| paths::is_under(it, path)) && !path.is_empty();
        self.named_note(path)
            .or(is_folder.then(|| format!("search:{folder}")))
    }

    fn named_note(&self, name: &str) -> Option<String> {
        let note = self
            .snapshot
            .notes()
            .resolve(name, &self.note.path)
            .found()?;
        (note.key != self.note.key).then(|| self.notes.address(note).to_owned())
    }

    fn picture(&mut self, path: &str) -> Option<String> {
        let (file, (_, ending)) = (self.code.file_index(path)?, path.rsplit_once('.')?);
        let (_, subtype) = PICTURE_TYPES
            .iter()
            .find(|it| it.0.eq_ignore_ascii_case(ending))?;
        let bytes = self.snapshot.source().bytes(path, PICTURE_LIMIT).ok()?;
        let address = format!(
            "data:image/{subtype};base64,{}",
            BASE64_STANDARD.encode(bytes)
        );
        self.found.pictures.insert(file, address);
        Some(file.to_string())
    }
}
