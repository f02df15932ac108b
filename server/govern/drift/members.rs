//! Tells members that moved between the files of one type from members that changed.
//!
//! A baseline has one fingerprint for each file, so this needs the old text from git. Without it,
//! the files count as changed.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::DriftCheck;
use crate::govern::{Anchor, Target};
use crate::revision::SymbolParts;
use crate::revision::{CodeVersion, Location};
use crate::syntax::{
    Definition, FileFacts, Fingerprint, Modifiers, Scope, Span, Visibility, extract,
};

/// What one file says of a type.
struct Part {
    name: String,
    facts: Arc<FileFacts>,
    text: Arc<str>,
    parts: SymbolParts,
}

/// A member's code, and the visibility that its place gives it.
type Member = (Fingerprint, Option<Visibility>);

impl DriftCheck {
    /// Whether one file of a type, which was `old` and is `new`, differs only by members that went
    /// to its other files or came from them.
    pub(super) fn only_members_moved(
        &self,
        anchor: &Anchor,
        old: Option<&CodeVersion>,
        new: Option<&Target>,
    ) -> bool {
        self.lead(anchor).is_some_and(|it| it.kind().is_type())
            && self.check_moves(anchor, old, new).is_some()
    }

    /// Whether the type still has some member of a part that is gone.
    pub(super) fn shares_a_member(&self, anchor: &Anchor, old: &CodeVersion) -> bool {
        let shares = |old: Part| {
            let (old, parts) = (
                old.members(),
                anchor.targets.iter().filter_map(|it| self.part(it)),
            );
            parts
                .flat_map(|it| it.members())
                .any(|it| old.contains(&it))
        };
        !self.current.has(&old.location) && self.old_part(old).is_some_and(shares)
    }

    /// `None` unless members only moved. The cheap tests come first, since most changes fail them.
    fn check_moves(
        &self,
        anchor: &Anchor,
        old: Option<&CodeVersion>,
        new: Option<&Target>,
    ) -> Option<()> {
        let former = self.former_parts(anchor);
        (former.len() > 1 || (!former.is_empty() && anchor.targets.len() > 1)).then_some(())?;
        let is_kept = |old: &CodeVersion, new: &Target| {
            old.location.path == new.path && self.baselines().is_unchanged(old, new, anchor.kind)
        };
        let went = former
            .iter()
            .filter(|old| !anchor.targets.iter().any(|new| is_kept(old, new)));
        let came = anchor
            .targets
            .iter()
            .filter(|new| !former.iter().any(|old| is_kept(old, new)));
        let (went, came): (Vec<_>, Vec<_>) = (went.collect(), came.collect());
        (went.len() > 1 || came.len() > 1).then_some(())?;

        let mut surplus: FxHashMap<Member, i32> = FxHashMap::default();
        let went = went.into_iter().map(|it| (self.old_part(it), -1));
        for (part, count) in went.chain(came.into_iter().map(|it| (self.part(it), 1))) {
            for member in part?.members() {
                *surplus.entry(member).or_default() += count;
            }
        }
        let (then, now) = (
            old.and_then(|it| self.old_part(it)),
            new.and_then(|it| self.part(it)),
        );
        let members = [&then, &now].map(|part| part.as_ref().map(Part::members));
        let is_even = |it: &Member| surplus.get(it).is_none_or(|&count| count == 0);
        members
            .iter()
            .flatten()
            .flatten()
            .all(is_even)
            .then_some(())?;
        // With the same members and definitions, what changed is something else, such as their order.
        let definitions =
            [&then, &now].map(|part| part.as_ref().map(|it| it.parts.definitions.len()));
        (members[0] != members[1] || definitions[0] != definitions[1]).then_some(())?;

        let all_then: Vec<_> = former.iter().filter_map(|it| self.old_part(it)).collect();
        let all_now: Vec<_> = anchor
            .targets
            .iter()
            .filter_map(|it| self.part(it))
            .collect();
        (then.is_none_or(|it| it.has_frame_of(&all_now))
            && now.is_none_or(|it| it.has_frame_of(&all_then)))
        .then_some(())
    }

    fn part(&self, target: &Target) -> Option<Part> {
        let facts = self.current.graph.facts(target.symbol?.file).clone();
        Part::new(
            target.name.as_deref()?,
            facts,
            self.current.source.read(&target.path).ok()?,
        )
    }

    fn old_part(&self, old: &CodeVersion) -> Option<Part> {
        let revision = self.current.revision().of_blob(old.blob.as_ref()?);
        let Location { path, name } = &old.location;
        let facts = revision.file(path).ok()??.facts.clone()?;
        Part::new(name.as_deref()?, facts, revision.text(path).ok()??)
    }
}

impl Part {
    fn new(name: &str, facts: Arc<FileFacts>, text: Arc<str>) -> Option<Self> {
        let (name, parts) = (name.to_owned(), SymbolParts::named(&facts, name)?);
        Some(Self {
            name,
            facts,
            text,
            parts,
        })
    }

    /// Sorted.
    fn members(&self) -> Vec<Member> {
        let apart = self
            .parts
            .members
            .iter()
            .map(|&it| (self.facts.definition(it).fingerprint, None));
        let mut members: Vec<_> = apart.collect();
        for &owner in &self.parts.definitions {
            let member = |it: &Definition| (it.fingerprint, self.facts.section_of(it, &self.text));
            members.extend(self.movable(owner).map(member));
        }
        members.sort_unstable();
        members
    }

    /// The members inside a definition that another file could hold as well.
    fn movable(&self, owner: u32) -> impl Iterator<Item = &Definition> {
        let is_partial = self
            .facts
            .definition(owner)
            .modifiers
            .has(Modifiers::PARTIAL);
        let inside = self
            .facts
            .definitions
            .iter()
            .filter(move |it| it.parent == Scope::of(owner));
        inside.filter(move |it| is_partial || it.kind.is_function())
    }

    /// Whether each definition, less its members, says nothing that `others` do not.
    fn has_frame_of(&self, others: &[Self]) -> bool {
        let headers = others.iter().flat_map(|part| {
            let definitions = part.parts.definitions.iter();
            definitions.map(|&it| part.facts.definition(it).signature.slice(&part.text))
        });
        let known: FxHashSet<_> = headers.flat_map(words).chain(["end"]).collect();
        self.parts.definitions.iter().all(|&index| {
            let definition = self.facts.definition(index);
            let only_reopens = || {
                words(&self.without_members(index, definition.span)).all(|it| known.contains(it))
            };
            let has_same_frame = |frame| {
                others.iter().any(|part| {
                    part.parts
                        .definitions
                        .iter()
                        .any(|&it| part.frame(it) == Some(frame))
                })
            };
            (self.facts.has_parts(definition) && only_reopens())
                || self.frame(index).is_some_and(has_same_frame)
        })
    }

    /// The fingerprint of a definition less its members.
    fn frame(&self, index: u32) -> Option<Fingerprint> {
        if self.movable(index).next().is_none() {
            return Some(self.facts.definition(index).fingerprint);
        }
        let text = self.without_members(index, Span::new(0, self.text.len()));
        let facts = extract(self.facts.language, &text).ok()?;
        let position = self.parts.definitions.iter().position(|&it| it == index)?;
        let index = *SymbolParts::named(&facts, &self.name)?
            .definitions
            .get(position)?;
        Some(facts.definition(index).fingerprint)
    }

    fn without_members(&self, owner: u32, mut rest: Span) -> String {
        let mut text = String::new();
        for member in self.movable(owner) {
            text += Span {
                end: member.span.start.max(rest.start),
                ..rest
            }
            .slice(&self.text);
            rest.start = member.span.end;
        }
        text + rest.slice(&self.text)
    }
}

/// The words of some code, without the lines that are comments.
fn words(code: &str) -> impl Iterator<Item = &str> {
    let lines = code
        .lines()
        .filter(|line| !line.trim_start().starts_with(['/', '*', '#']));
    let words = lines.flat_map(|line| line.split(|it: char| !it.is_alphanumeric() && it != '_'));
    words.filter(|word| !word.is_empty())
}
