//! The one resolver: works out what a term stands for, as a compiler would begin to.
//!
//! A resolver serves one file, and notes every other file and every key that it reads, so that its
//! answers can be kept until one of those changes. Its answers never depend on the order in which
//! they are asked for.

mod calls;
mod collections;
mod components;
mod denoted;
mod extensions;
mod fit;
mod generated;
mod generics;
mod heritage;
mod imported;
mod library;
mod members;
mod modules;
mod names;
mod namespaces;
mod open_classes;
mod overloads;
mod pointers;
mod rust;
mod sites;
mod terms;
mod types;
mod value;

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use self::denoted::Denoted;
pub(crate) use self::open_classes::Ancestry;
pub(crate) use self::sites::{Outcome, Referent};
use self::value::{Value, Values};
use super::index::FileIds;
use super::table::Table;
use super::{FileId, Graph, SymbolId};
use crate::files::paths;
use crate::syntax::{Definition, Dialect, FileFacts, Key, Language, Name, TermId, with_stack};

/// How many times one site may run into a cycle before its remaining questions go unanswered.
const MOST_CYCLES: u32 = 64;

pub(crate) struct Resolver<'g> {
    graph: &'g Graph,
    file: FileId,
    language: Language,
    dialect: &'static Dialect,
    /// `None` while the answer is being worked out.
    answers: FxHashMap<Question, Option<Value>>,
    extensions: FxHashMap<SymbolId, Rc<[(FileId, u32)]>>,
    /// The members of a class or, with `true`, of the type itself.
    members: FxHashMap<(SymbolId, bool, Name, Want), Option<Value>>,
    /// The open classes whose ancestors other resolvers wait for.
    waiting: Vec<SymbolId>,
    /// How often the current site has run into a cycle.
    cycles: u32,
    depth: usize,
    read_files: FxHashSet<FileId>,
    last_read: FileId,
    read_keys: FxHashSet<Key>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Question {
    Place(FileId, TermId, Want),
    Type(FileId, TermId),
    /// What a variable or property holds.
    Held(SymbolId),
    /// What one part of a class assigns to a field.
    Assigned(SymbolId, Name),
    /// A member of what a CommonJS module exports as a whole.
    Exported(FileId, Name, Want),
    Lineage(SymbolId),
    /// A name at the top of a file, seen from inside it.
    Global(FileId, Name, Want),
    Parent(FileId),
    Guess(Name),
}

/// What the position of a name asks for, where several things can share it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Want {
    Value,
    Callable,
    Type,
}

impl<'g> Resolver<'g> {
    pub(crate) fn new(graph: &'g Graph, file: FileId) -> Self {
        let language = graph.source_file(file).language;
        let (answers, extensions, members, read_files, read_keys) = Default::default();
        Self {
            graph,
            file,
            language,
            dialect: language.dialect(),
            answers,
            extensions,
            members,
            waiting: Vec::new(),
            cycles: 0,
            depth: 0,
            read_files,
            last_read: file,
            read_keys,
        }
    }

    /// Makes room for the answers that this many sites usually need.
    pub(crate) fn expect_sites(&mut self, count: usize) {
        self.answers.reserve(count.min(4096) * 2);
    }

    pub(crate) fn into_reads(self) -> (FxHashSet<FileId>, FxHashSet<Key>) {
        (self.read_files, self.read_keys)
    }

    /// Answers a question once. An answer that rests on a cycle is not kept, since it depends on
    /// where the cycle was entered.
    fn answer(&mut self, question: Question, work: impl FnOnce(&mut Self) -> Value) -> Value {
        if self.has_given_up() {
            return Value::Unknown;
        }
        match self.answers.get(&question) {
            Some(Some(known)) => return known.clone(),
            Some(None) => {
                self.cycles += 1;
                return Value::Unknown;
            }

            None => self.answers.insert(question, None),
        };
        let cycles = self.cycles;
        self.depth += 1;
        let value = with_stack(self.depth, || work(self));
        self.depth -= 1;
        match self.is_settled(cycles) {
            true => self.answers.insert(question, Some(value.clone())),
            false => self.answers.remove(&question),
        };
        value
    }

    /// Whether work that began with this many `cycles` met none, so that its result can be kept.
    fn is_settled(&self, cycles: u32) -> bool {
        self.cycles == cycles && !self.has_given_up()
    }

    /// From then on even known answers are withheld, since which are known depends on what was asked.
    fn has_given_up(&self) -> bool {
        self.cycles > MOST_CYCLES
    }

    fn facts(&mut self, file: FileId) -> &'g FileFacts {
        if file != self.file && file != self.last_read {
            self.read_files.insert(file);
            self.last_read = file;
        }
        self.graph.facts(file)
    }

    fn table(&mut self, file: FileId) -> &'g Table {
        self.facts(file);
        self.graph.table(file)
    }

    fn definition(&mut self, symbol: SymbolId) -> &'g Definition {
        self.facts(symbol.file).definition(symbol.index)
    }

    fn name_of(&mut self, symbol: SymbolId) -> Name {
        let facts = self.facts(symbol.file);
        facts.name(facts.definition(symbol.index).name)
    }

    /// The files of this family of languages that may define a key.
    fn files_defining(&mut self, key: Key) -> FileIds {
        self.read_keys.insert(key);
        let mut files = self.graph.files_defining(key);
        files.retain(|file| {
            self.graph.source_file(*file).language.family() == self.language.family()
        });
        files
    }

    /// Those of [`Self::files_defining`] that lie directly in a folder.
    fn files_defining_in(&mut self, key: Key, folder: &str) -> FileIds {
        /// Thousands of packages may define one name, so a small folder is quicker to ask.
        const SMALL: usize = 32;
        let graph = self.graph;
        let mut files: FileIds = graph.layout().files_under(folder).take(SMALL + 1).collect();
        if files.len() > SMALL {
            files = self.files_defining(key);
        } else {
            self.read_keys.insert(key);
            files.retain(|it| {
                let file = graph.source_file(*it);
                file.language.family() == self.language.family()
                    && file.summary.as_ref().is_some_and(|it| it.defines.has(key))
            });
        }
        files.retain(|it| paths::parent(graph.path(*it)) == folder);
        files
    }

    /// Whether there are any [`Self::files_defining`] a key.
    fn is_defined(&mut self, key: Key) -> bool {
        self.read_keys.insert(key);
        let mut languages = self.graph.languages_defining(key);
        languages.any(|it| it.family() == self.language.family())
    }

    /// Whether a file may define a key, without loading it.
    fn may_define(&mut self, file: FileId, key: Key) -> bool {
        self.read_keys.insert(key);
        self.graph
            .source_file(file)
            .summary
            .as_ref()
            .is_none_or(|summary| summary.defines.has(key))
    }

    /// Whether types are worked out as the program runs, so that any value can serve as one.
    fn is_dynamic(&self) -> bool {
        self.dialect.members.assignment_adds_fields
    }

    fn each(
        &mut self,
        file: FileId,
        terms: &[TermId],
        evaluate: fn(&mut Self, FileId, TermId) -> Value,
    ) -> Values {
        terms
            .iter()
            .map(|&term| evaluate(self, file, term))
            .collect()
    }
}
