//! The ways in which one file may write what a pattern forbids.

use std::sync::LazyLock;

use regex::Regex;

use super::cues::{Cue, places_of};
use super::imports::IMPORT_WORDS;
use super::matcher::Document;
use crate::syntax::{FileFacts, Import, ImportKind, Language, ModuleSystem, Span, Term, words};

/// The pattern as written, through each import and in full, each in every style of call and quote.
pub(super) fn spellings(pattern: &str, facts: &FileFacts, text: &str) -> Vec<String> {
    let mut all = vec![pattern.to_owned()];
    let imports = facts.imports.iter();
    all.extend(imports.filter_map(|import| through_import(pattern, import, facts)));
    all.extend(qualified(pattern, facts, text));
    in_every_style(all, facts.language, text)
}

/// False only if no import can give a free name among `cues` another spelling: each is first
/// written after the last statement that may import, and never with a prefix.
pub(super) fn may_be_imported(cues: &[Cue], document: &Document) -> bool {
    let names: Vec<_> = cues
        .iter()
        .filter(|it| it.is_free)
        .map(|it| &it.word)
        .collect();
    let text = document.source();
    let places = IMPORT_WORDS.iter().filter(|_| !names.is_empty());
    let Some(last) = places.filter_map(|it| places_of(text, it).last()).max() else {
        return false;
    };
    let root = document.root();
    let statement = root.children().find(|it| it.range().end > last);
    let end = statement.map_or(text.len(), |it| it.range().end);
    (names.iter().flat_map(|it| places_of(text, it)))
        .any(|at| at < end || text[..at].ends_with(['.', ':', '\\']))
}

/// The pattern with `alias` for what has the full name `path`, in every style of call and quote.
pub(super) fn spellings_with(
    pattern: &str,
    path: &[&str],
    alias: &str,
    language: Language,
    text: &str,
) -> Vec<String> {
    let aliased = with_alias(pattern, path, Some(alias));
    in_every_style(aliased.into_iter().collect(), language, text)
}

fn in_every_style(mut all: Vec<String>, language: Language, text: &str) -> Vec<String> {
    if language.dialect().imports.modules == ModuleSystem::Node {
        let members: Vec<_> = all.iter().flat_map(|it| other_accesses(it, text)).collect();
        all.extend(members);
    }
    let references: Vec<_> = all
        .iter()
        .filter_map(|it| method_reference(it, text))
        .collect();
    all.extend(references);
    let annotations = all
        .iter()
        .filter(|it| it.starts_with('@') && !it.contains(['(', ' ', '\n']));
    let with_arguments: Vec<_> = annotations.map(|it| format!("{it}($$$)")).collect();
    all.extend(with_arguments);
    let calls: Vec<_> = (all.iter())
        .filter_map(|it| restyled_call(it, language, text))
        .collect();
    // TypeScript's grammar takes the `await` of `await f<T>()` for a part of what is called.
    let is_awaited =
        language.dialect().imports.modules == ModuleSystem::Node && text.contains("await ");
    let awaited = calls.iter().filter(|_| is_awaited);
    all.extend(awaited.map(|it| format!("await {it}")));
    let indirect: Vec<_> = all
        .iter()
        .flat_map(|it| indirect_calls(it, language, text))
        .collect();
    all.extend(calls.into_iter().chain(indirect));
    let optional: Vec<_> = all
        .iter()
        .flat_map(|it| optional_accesses(it, text))
        .collect();
    all.extend(optional);
    if language.dialect().patterns.quotes_are_alike {
        let requoted = all
            .iter()
            .flat_map(|it| [it.replace('"', "'"), it.replace('\'', "\"")]);
        all = [requoted.collect(), all].concat();
    }
    all.sort_unstable();
    all.dedup();
    all
}

/// Whether a match starts with a local variable that hides an import of the same name, and that the
/// pattern itself does not start with.
pub(super) fn is_shadowed(pattern: &str, facts: &FileFacts, text: &str, span: Span) -> bool {
    let name = first_name(span.slice(text));
    let is_imported = || facts.imports.iter().any(|it| facts.text(it.alias) == name);
    if pattern.starts_with('$') || name == first_name(pattern) || !is_imported() {
        return false;
    }
    let is_imported_here = facts.imports.iter().any(|it| {
        let function = it.scope.definition().map(|index| facts.definition(index));
        facts.text(it.alias) == name && function.is_some_and(|it| it.span.contains(span))
    });
    if is_imported_here {
        return false;
    }
    // A call of a local variable is no reference, so the first one is then among its arguments.
    let mut head = span.slice(text).split(['(', '[', '{', ',']);
    let head = Span::new(
        span.range().start,
        span.range().start + head.next().map_or(0, str::len),
    );
    facts.first_reference_in(head).is_none_or(|it| {
        let root = match facts.term(facts.root(facts.called(it.term))) {
            Term::Variable(value) => facts.term(facts.root(value)),
            root => root,
        };
        matches!(
            root,
            Term::Unknown | Term::Instance(_) | Term::Fixture { .. }
        )
    })
}

/// What the pattern's first name stands for in a match, if an import gives that name to something
/// else. `loaded` is the call that binds it there, if one does, with the path of what it binds.
pub(super) fn other_meaning<'a>(
    pattern: &str,
    facts: &'a FileFacts,
    text: &str,
    span: Span,
    loaded: Option<(&'a Import, Vec<&'a str>)>,
) -> Option<String> {
    let name = leading_name(pattern);
    (name.starts_with(char::is_alphabetic) && leading_name(span.slice(text)) == name)
        .then_some(())?;
    let is_in_force = |it: &&Import| {
        matches!(it.kind, ImportKind::Named | ImportKind::Package)
            && facts.text(it.alias) == name
            && it
                .scope
                .definition()
                .is_none_or(|at| facts.definition(at).span.contains(span))
    };
    let imports = facts.imports.iter().filter(is_in_force);
    let innermost = imports.clone().map(|it| it.scope).max();
    let imports = imports.filter(|it| Some(it.scope) == innermost);
    let bindings = loaded.map_or_else(
        || imports.map(|it| (it, imported_path(it, facts))).collect(),
        |it| vec![it],
    );
    let is_other = |(import, path): &(&Import, Vec<&str>)| {
        let module = facts.written_path(import.target);
        // What one of the project's scripts exports as a whole has no name but the one it is given.
        let is_nameless = facts.language.dialect().imports.modules == ModuleSystem::Node
            && (module.starts_with(['.', '~', '#', '/']) || module.starts_with("@/"))
            && path.last().is_none_or(|it| module.ends_with(it));
        // An abbreviation, such as `np`, is how people write the module, and so may the pattern.
        !is_nameless && !(0..path.len()).any(|from| abbreviates(name, &path[from..].concat()))
    };
    bindings
        .first()
        .filter(|_| bindings.iter().all(is_other))
        .map(|it| it.1.join("."))
}

/// The name that a pattern or its match starts with.
pub(super) fn leading_name(code: &str) -> &str {
    first_name(code.strip_prefix("new ").unwrap_or(code))
}

/// Whether `short` has the first letter of `full`, and then some of the others in order.
fn abbreviates(short: &str, full: &str) -> bool {
    let [mut short, mut full] = [short, full].map(|it| {
        it.chars()
            .filter(|it| it.is_alphanumeric())
            .map(|it| it.to_ascii_lowercase())
    });
    short.next() == full.next() && short.all(|letter| full.any(|it| it == letter))
}

/// With `using System;`, the pattern `DateTime.Now` is also `System.DateTime.Now`.
fn qualified(pattern: &str, facts: &FileFacts, text: &str) -> Vec<String> {
    let (keyword, rest) = pattern.split_at(if pattern.starts_with("new ") { 4 } else { 0 });
    let name = first_name(rest);
    if name.is_empty() || name.starts_with('$') {
        return Vec::new();
    }
    let implicit = &facts.language.dialect().patterns.prefixes;
    let imported = facts.imports.iter().filter_map(|import| {
        let path = facts.written_path(import.target);
        match import.kind {
            ImportKind::Wildcard => Some(path + "."),
            // A module that is named after what it holds, as `datetime` is.
            _ if path == name => Some(match facts.text(import.alias) {
                "" => path + ".",
                alias => format!("{alias}."),
            }),
            _ => path.strip_suffix(name).map(str::to_owned),
        }
    });
    // A type can be written in full with no import, after packages in lower case.
    let is_type =
        facts.language.dialect().scoping.namespaces && name.starts_with(char::is_uppercase);
    let in_full = places_of(text, name).filter(|_| is_type).filter_map(|at| {
        let before = text[..at].rsplit(|it| !is_name(it) && it != '.').next()?;
        (before.matches('.').count() > 1 && !before.contains(char::is_uppercase))
            .then(|| before.to_owned())
    });
    (implicit.iter().cloned().chain(imported).chain(in_full))
        .filter(|prefix| prefix.ends_with(['.', ':', '\\']))
        .filter(|prefix| text.contains(&format!("{prefix}{name}")))
        .map(|prefix| format!("{keyword}{prefix}{rest}"))
        .collect()
}

/// A call as Ruby writes it with no parentheses, or as others do with type arguments.
fn restyled_call(pattern: &str, language: Language, text: &str) -> Option<String> {
    let (callee, arguments) = pattern.strip_suffix(')')?.split_once('(')?;
    if language.dialect().scoping.bare_calls {
        return Some(format!("{callee} {arguments}"));
    }
    let name = callee.rsplit(|it| !is_name(it)).next()?;
    let opening = &language.dialect().patterns.type_arguments;
    (!name.is_empty() && text.contains(&format!("{name}{opening}")))
        .then(|| format!("{callee}{opening}$$$>({arguments})"))
}

/// In JavaScript, `a.b` is also `a["b"]`, and `b` after `const { b } = a`.
fn other_accesses(pattern: &str, text: &str) -> Vec<String> {
    let mut all = Vec::new();
    for (at, _) in pattern.match_indices('.') {
        let (object, name) = (&pattern[..at], first_name(&pattern[at + 1..]));
        let rest = &pattern[at + 1 + name.len()..];
        if name.is_empty() || name.starts_with('$') {
            continue;
        }
        if ['"', '\'']
            .iter()
            .any(|it| text.contains(&format!("[{it}{name}{it}]")))
        {
            all.push(format!("{object}[\"{name}\"]{rest}"));
        }
        // What a call of `require` gives is followed with its scope, as an alias.
        let assignment = format!("}} = {object}");
        for (end, _) in text
            .match_indices(&assignment)
            .filter(|_| !object.contains('('))
        {
            let is_whole = text[end + assignment.len()..].starts_with([';', '\r', '\n']);
            let members = text[..end]
                .rsplit('{')
                .next()
                .unwrap_or_default()
                .split(',');
            let renamed = members.map(|it| it.split_once(':').unwrap_or((it, it)));
            let bound = renamed.filter(|it| is_whole && first_name(it.0.trim()) == name);
            all.extend(bound.map(|it| format!("{}{rest}", first_name(it.1.trim()))));
        }
    }
    all
}

/// `URI::create`, as Java passes on a method, for a call of it with any arguments.
fn method_reference(pattern: &str, text: &str) -> Option<String> {
    let (callee, arguments) = pattern.strip_suffix(')')?.rsplit_once('(')?;
    let (object, name) = callee.rsplit_once('.')?;
    let is_open = |it: &str| it.is_empty() || (it.starts_with('$') && first_name(it) == it);
    (arguments.split(',').map(str::trim).all(is_open) && text.contains(&format!("::{name}")))
        .then(|| format!("{object}::{name}"))
}

/// The spellings of a pattern that need no file: with each `$$$` standing for nothing, with type
/// arguments, with `?.` and in other quotes.
pub(super) fn plain_spellings(pattern: &str, language: Language) -> Vec<String> {
    const MOST: usize = 16;
    static ELLIPSIS: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\$\$\$\w*\s*,|,\s*\$\$\$\w*").expect("valid"));
    let (mut all, mut next) = (vec![pattern.to_owned()], 0);
    while let Some(longer) = all.get(next).filter(|_| all.len() < MOST).cloned() {
        for found in ELLIPSIS.find_iter(&longer) {
            let shorter = [&longer[..found.start()], &longer[found.end()..]].concat();
            all.extend((!all.contains(&shorter)).then_some(shorter));
        }
        next += 1;
    }
    // A text in which every style occurs.
    let opening = &language.dialect().patterns.type_arguments;
    let styles = words(pattern).map(|(_, name)| format!("await ?.{name}{opening} "));
    in_every_style(all, language, &styles.collect::<String>())
}

/// With `?.` for one `.`, which some grammars read as another kind of expression.
fn optional_accesses(pattern: &str, text: &str) -> Vec<String> {
    let dots = pattern
        .match_indices('.')
        .map(|(at, _)| pattern.split_at(at));
    dots.filter(|(_, rest)| text.contains(&format!("?.{}", first_name(&rest[1..]))))
        .map(|(before, rest)| format!("{before}?{rest}"))
        .collect()
}

/// A call through a variable that is given the function, or by JavaScript's `call` and `apply`.
fn indirect_calls(pattern: &str, language: Language, text: &str) -> Vec<String> {
    let Some((callee, arguments)) = pattern.strip_suffix(')').and_then(|it| it.split_once('('))
    else {
        return Vec::new();
    };
    let mut calls = Vec::new();
    for (at, _) in text.match_indices(callee).filter(|_| !callee.is_empty()) {
        let (before, after) = (&text[..at], &text[at + callee.len()..]);
        let is_script = language.dialect().imports.modules == ModuleSystem::Node;
        if is_script && after.starts_with(".call(") {
            calls.push(format!("{callee}.call($_, {arguments})"));
        } else if is_script
            && after.starts_with(".apply(")
            && first_name(arguments) == arguments
            && arguments.starts_with("$$$")
        {
            calls.push(format!("{callee}.apply($$$)"));
        } else if let Some(left) = before
            .strip_suffix(" = ")
            .filter(|_| after.starts_with([';', '\r', '\n']))
        {
            let name = left.rsplit([' ', '\t', '\n']).next().unwrap_or_default();
            let is_variable = !name.is_empty() && first_name(name) == name;
            calls.extend(is_variable.then(|| format!("{name}({arguments})")));
        }
    }
    calls
}

fn first_name(text: &str) -> &str {
    text.split(|it| !is_name(it)).next().unwrap_or_default()
}

fn is_name(char: char) -> bool {
    char.is_alphanumeric() || "_$".contains(char)
}

/// With `from jwt import decode as read`, the pattern `jwt.decode($A)` is `read($A)`.
fn through_import(pattern: &str, import: &Import, facts: &FileFacts) -> Option<String> {
    let alias = match import.kind {
        ImportKind::Named | ImportKind::Package => Some(facts.text(import.alias)),
        ImportKind::Wildcard => None,
        ImportKind::Dependency | ImportKind::Alias | ImportKind::Submodule => return None,
    };
    with_alias(pattern, &imported_path(import, facts), alias)
}

/// Puts `alias` in place of all or the end of `path`. With none, its members need no prefix.
fn with_alias(pattern: &str, path: &[&str], alias: Option<&str>) -> Option<String> {
    pattern.contains(path.last()?).then_some(())?;
    for separator in [".", "::", "\\"] {
        for written in (0..path.len()).map(|skipped| path[skipped..].join(separator)) {
            let (written, alias) = match alias {
                Some(alias) => (written, alias),
                None => (written + separator, ""),
            };
            let stands_alone = |&(at, _): &(usize, &str)| {
                let (before, after) = (&pattern[..at], &pattern[at + written.len()..]);
                !before.ends_with(is_name)
                    && !before.ends_with(['.', ':', '\\', '"', '\''])
                    && (alias.is_empty() || !after.starts_with(is_name))
            };
            if let Some((at, _)) = pattern.match_indices(&written).find(stands_alone) {
                return Some(format!(
                    "{}{alias}{}",
                    &pattern[..at],
                    &pattern[at + written.len()..]
                ));
            }
        }
    }
    None
}

/// The parts of the full name of what an import binds.
pub(super) fn imported_path<'a>(import: &Import, facts: &'a FileFacts) -> Vec<&'a str> {
    let (mut path, mut term) = (Vec::new(), facts.term(import.target));
    while let Term::Member { object, name } = term {
        path.push(facts.text(name));
        term = facts.term(object);
    }
    if let Term::Module {
        specifier: name, ..
    }
    | Term::Name { name, .. } = term
    {
        path.extend(facts.text(name).rsplit(['.', '/', ':', '\\']));
    }
    path.retain(|part| !matches!(*part, "" | "default"));
    path.reverse();
    path
}
