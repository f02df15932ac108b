//! Says why one site may not fit the new header of a definition.

use super::arguments::{Arguments, Binding, Reading, label};
use super::header::Header;
use super::sites::UseSite;
use super::types::{Types, bare, derives, derives_from};
use crate::graph::{EdgeKind, SymbolId};
use crate::impact::versions::Versions;
use crate::syntax::{Kind, Modifiers, Passing, Scope, Term, TermId};

pub(super) struct Judge<'a> {
    pub old: Header<'a>,
    pub new: Header<'a>,
    versions: &'a Versions<'a>,
    types: Types<'a>,
}

impl<'a> Judge<'a> {
    pub(super) fn new(versions: &'a Versions<'a>, old: Header<'a>, new: Header<'a>) -> Self {
        let facts = new.symbol.facts;
        let around = facts.ancestry(Scope::of(new.symbol.id.index));
        let generics = around.flat_map(|it| facts.list(facts.definition(it).type_parameters));
        let name = |&term: &TermId| match facts.term(term) {
            Term::TypeParameter { name, .. } => Some(facts.text(name)),
            _ => None,
        };
        let types = Types {
            versions,
            language: facts.language,
            generics: generics.filter_map(name).collect(),
        };
        Self {
            old,
            new,
            versions,
            types,
        }
    }

    /// Whether every use of the old header fits the new, so that no site need be read.
    pub(super) fn is_harmless(&self) -> bool {
        let count = self.old.parameters().len();
        self.parameter_problem().is_none()
            && count == self.new.parameters().len()
            && (0..count).all(|at| {
                self.old.name_of(at) == self.new.name_of(at)
                    && self.old.parameters()[at].passing == self.new.parameters()[at].passing
            })
            && self.result_problem().is_none()
            && self.is_async(self.old) == self.is_async(self.new)
            && self.newly_thrown().is_none()
            && self.new.visibility() >= self.old.visibility()
            && is_static(self.old) == is_static(self.new)
            && is_property(self.old) == is_property(self.new)
    }

    pub(super) fn problem(&self, site: &UseSite<'_>) -> Option<String> {
        if self.new.visibility() < self.old.visibility()
            && !self.new.is_visible(self.versions, &site.edge)
        {
            // Where the name now leads nowhere, it is reported as one that has gone.
            let is_private = self.new.symbol.definition.modifiers.has(Modifiers::PRIVATE);
            let edges = self
                .versions
                .after
                .edges_at(site.edge.file, site.edge.span.start);
            return (!is_private || !edges.is_empty())
                .then(|| "it is no longer visible there".to_owned());
        }
        if site.is_same_call && is_property(self.old) != is_property(self.new) {
            return Some(format!("it is now a {}", self.new.symbol.kind().label()));
        }
        let members = &self.new.symbol.facts.language.dialect().members;
        let unless_changed = |problem: Option<String>| problem.filter(|_| site.is_same_caller);
        match (site.edge.kind, site.arguments) {
            (EdgeKind::Calls, Some(arguments)) => (self.argument_problem(site, arguments))
                .or_else(|| self.receiver_problem(site))
                .or_else(|| self.await_problem(site))
                .or_else(|| unless_changed(self.newly_thrown()))
                .or_else(|| {
                    let has_values = arguments
                        .facts
                        .language
                        .dialect()
                        .scoping
                        .blocks_have_values;
                    unless_changed(self.result_problem())
                        .filter(|_| !site.written().is_statement(has_values))
                }),
            _ if is_property(self.new) => unless_changed(self.result_problem()),
            // Where types are not checked, a function is handed to frameworks that fill any parameters.
            (EdgeKind::References, _)
                if self.new.symbol.kind().is_function() && !members.assignment_adds_fields =>
            {
                unless_changed(self.parameter_problem())
            }
            _ => None,
        }
    }

    /// Today's overrides of a method that kept their parameters while it did not. `old` is in the old graph.
    pub(super) fn stale_overrides(&self, old: SymbolId) -> Vec<SymbolId> {
        let (before, after) = (self.versions.before(), self.versions.after);
        let dialect = self.new.symbol.facts.language.dialect();
        let count = self.new.parameters().len();
        let is_stale = |&id: &SymbolId| {
            let symbol = after.symbol(id);
            let parameters = symbol.facts.parameters(symbol.definition);
            let has_other_type = || {
                let text = self.versions.new_text(symbol.path).unwrap_or_default();
                let own = Header {
                    symbol,
                    text: &text,
                };
                let plain = |header: Header<'_>, at| self.types.plain(header.type_of(at));
                (0..count.min(self.old.parameters().len())).any(|at| {
                    plain(own, at) == plain(self.old, at)
                        && !self.types.accepts(&plain(own, at), &plain(self.new, at))
                })
            };
            match dialect.members.assignment_adds_fields {
                _ if dialect.members.overloads => after.overridden(id).is_empty(),
                true => {
                    parameters.len() < count
                        && !dialect.calls.shorter_overrides
                        && !parameters.iter().any(|it| it.is_variadic)
                }
                false => parameters.len() != count || has_other_type(),
            }
        };
        let today = |id: SymbolId| {
            let (was, file) = (before.symbol(id), self.versions.file_today(id.file)?);
            let mut same = after
                .symbols(file)
                .filter(|it| it.definition.header == was.definition.header);
            Some(
                same.find(|it| it.qualified_name() == was.qualified_name())?
                    .id,
            )
            .filter(|_| !self.versions.is_added(was.path))
        };
        let is_reshaped =
            count != self.old.parameters().len() || self.parameter_problem().is_some();
        if !is_reshaped {
            return Vec::new();
        }
        (before.overriders(old).into_iter())
            .filter_map(today)
            .filter(is_stale)
            .collect()
    }

    fn argument_problem(&self, site: &UseSite<'_>, arguments: Arguments<'_>) -> Option<String> {
        let written = site.written();
        if written.is_element() {
            return self.element_problem().filter(|_| site.is_same_caller);
        }
        // Where the old call did not fit either, a decorator or a macro stands between the two.
        let is_read = !arguments.terms.is_empty()
            || !written.arguments().contains(char::is_alphanumeric)
            || written.arguments().ends_with("()");
        let old = site
            .old_arguments
            .filter(|_| is_read)
            .and_then(|it| it.reading_for(self.old.symbol));
        let Some((reading, old_binding)) = old else {
            return self
                .parameter_problem()
                .filter(|_| site.is_same_caller && !self.has_rival(site));
        };
        let bound = arguments.bind(self.new.symbol, reading);
        let binding = match bound.or_else(|error| {
            arguments
                .bind(self.new.symbol, Reading::Plain)
                .map_err(|_| error)
        }) {
            Ok(binding) => binding,
            Err(_) if self.has_rival(site) => return None,
            Err(error) => return Some(error),
        };
        if arguments.has_spread() {
            return self.parameter_problem().filter(|_| site.is_same_caller);
        }
        self.binding_problem(site, arguments, &old_binding, &binding)
            .filter(|_| !self.has_rival(site))
    }

    /// A call of a class counts for each of its constructors, so it may have meant another.
    fn has_rival(&self, site: &UseSite<'_>) -> bool {
        let (graph, symbol) = (self.versions.after, self.new.symbol);
        let class = graph
            .owner(symbol.id)
            .filter(|_| symbol.kind() == Kind::Constructor);
        let class = class.map(|it| graph.symbol(it));
        let has_primary = class.filter(|it| !it.facts.parameters(it.definition).is_empty());
        (has_primary.zip(site.arguments))
            .is_some_and(|(class, it)| it.bind(class, Reading::TrailingClosure).is_ok())
    }

    fn binding_problem(
        &self,
        site: &UseSite<'_>,
        arguments: Arguments<'_>,
        old: &Binding,
        new: &Binding,
    ) -> Option<String> {
        let has = |header: Header<'_>, name: &str| {
            (0..header.parameters().len()).any(|at| header.name_of(at) == name)
        };
        (0..new.len()).find_map(|position| {
            let now = new[position]?;
            let was = old
                .get(position)
                .copied()
                .flatten()
                .filter(|_| site.is_same_call)?;
            let (old_name, new_name) = (self.old.name_of(was), self.new.name_of(now));
            let is_named = |name: &str| !matches!(name, "" | "_");
            if old_name != new_name
                && is_named(old_name)
                && is_named(new_name)
                && (has(self.new, old_name) || has(self.old, new_name))
            {
                let (was, now) = (label(self.old.symbol, was), label(self.new.symbol, now));
                return Some(format!("the argument for {was} now goes to {now}"));
            }
            let problem = self.type_problem(was, now)?;
            let fits = self.argument_fits(site, arguments.terms[position], was, now);
            (!fits.unwrap_or(!site.is_same_caller)).then_some(problem)
        })
    }

    /// `None` if the argument's type is not known.
    fn argument_fits(
        &self,
        site: &UseSite<'_>,
        mut argument: TermId,
        was: usize,
        now: usize,
    ) -> Option<bool> {
        let (graph, file) = (self.versions.after, site.edge.file);
        let (old, wanted) = (
            self.types.plain(self.old.type_of(was)),
            self.types.plain(self.new.type_of(now)),
        );
        if let Term::Named { value, .. } = graph.facts(file).term(argument) {
            argument = value;
        }
        if let Some(literal) = graph.facts(file).literal(argument) {
            return self.types.accepts_literal(&wanted, &old, literal);
        }
        let class = graph
            .class_of_term(file, argument)
            .filter(|_| bare(&old) != bare(&wanted))?;
        (derives(graph, class, bare(&wanted))
            || self.types.accepts(&wanted, graph.symbol(class).name()))
        .then_some(true)
    }

    /// A component gets its attributes as one object.
    fn element_problem(&self) -> Option<String> {
        let wanted = self
            .types
            .plain(self.new.parameters().first().map(|_| self.new.type_of(0))?);
        let given = self
            .old
            .parameters()
            .first()
            .map_or("{}".to_owned(), |_| self.types.plain(self.old.type_of(0)));
        let is_written_out = wanted.starts_with('{') && given.starts_with('{');
        (is_written_out && !self.types.accepts(&wanted, &given))
            .then(|| "it takes other attributes".to_owned())
    }

    fn type_problem(&self, was: usize, now: usize) -> Option<String> {
        let (old, new) = (
            self.types.plain(self.old.type_of(was)),
            self.types.plain(self.new.type_of(now)),
        );
        let is_listed =
            self.new.parameters()[now].is_variadic && !self.old.parameters()[was].is_variadic;
        let element = new
            .strip_suffix("[]")
            .or(new.strip_suffix("..."))
            .filter(|_| is_listed);
        let is_accepted = old.is_empty() || self.types.accepts(element.unwrap_or(&new), &old);
        (!is_accepted).then(|| {
            format!(
                "{} is now `{}`",
                label(self.new.symbol, now),
                self.types.shown(self.new.type_of(now))
            )
        })
    }

    /// Why some call of the old parameters would not fit the new.
    fn parameter_problem(&self) -> Option<String> {
        let (old, new) = (self.old.parameters(), self.new.parameters());
        let counterpart = |was: usize| match old[was].passing {
            Passing::ByName if !old[was].is_variadic => {
                (0..new.len()).find(|&at| self.new.name_of(at) == self.old.name_of(was))
            }
            _ if old[was].is_variadic => new
                .iter()
                .position(|it| it.is_variadic && it.passing == old[was].passing),
            passing => Some(was).filter(|&at| {
                new.get(at)
                    .is_some_and(|it| it.passing != Passing::ByName || passing == it.passing)
            }),
        };
        let counterparts: Vec<_> = (0..old.len()).map(counterpart).collect();
        let is_given = |now: usize| {
            (0..old.len()).any(|was| counterparts[was] == Some(now) && old[was].is_required())
        };
        if let Some(now) = (0..new.len()).find(|&at| new[at].is_required() && !is_given(at)) {
            return Some(format!("{} is now required", label(self.new.symbol, now)));
        }
        (0..old.len()).find_map(|was| match counterparts[was] {
            Some(now) => self.type_problem(was, now),
            None => Some(format!("{} is gone", label(self.old.symbol, was))),
        })
    }

    fn result_problem(&self) -> Option<String> {
        let given = |header: Header<'_>| {
            let plain = self.types.plain(header.result());
            self.types.awaited(&plain).unwrap_or(&plain).to_owned()
        };
        let (old, new) = (given(self.old), given(self.new));
        let is_nothing = |it: &str| matches!(it, "" | "void" | "None" | "Unit" | "Void" | "()");
        let is_value = is_property(self.new);
        if is_nothing(&old)
            || self.new.symbol.kind().is_type()
            || (new.is_empty() && (is_value || !self.new.writes_its_result()))
        {
            return None;
        }
        let what = if is_value { "its type" } else { "its result" };
        match is_nothing(&new) {
            true => Some("it no longer has a result".to_owned()),
            false if self.types.accepts(&old, &new) || self.types.takes_anything(&new) => None,
            false => Some(format!(
                "{what} is now `{}`",
                self.types.shown(self.new.result())
            )),
        }
    }

    fn receiver_problem(&self, site: &UseSite<'_>) -> Option<String> {
        let symbol = self.new.symbol;
        if !site.is_same_call
            || symbol.kind() != Kind::Method
            || is_static(self.old) == is_static(self.new)
        {
            return None;
        }
        let receiver = site.written().receiver();
        let last = receiver
            .trim_end_matches(['.', ':'])
            .rsplit(['.', ':', '\\'])
            .next()
            .unwrap_or_default();
        let is_on_type = (last.starts_with(char::is_uppercase) && !last.contains('('))
            || receiver.ends_with("::");
        match is_static(self.new) {
            true if self.new.calls().strict_static && !is_on_type && !receiver.is_empty() => {
                Some("it is now static".to_owned())
            }
            false if is_on_type => Some("it is no longer static".to_owned()),
            _ => None,
        }
    }

    fn await_problem(&self, site: &UseSite<'_>) -> Option<String> {
        let is_awaited = site.written().is_awaited();
        match (self.is_async(self.old), self.is_async(self.new)) {
            (false, true) if site.is_same_call && !is_awaited && !self.may_pass_future_on(site) => {
                Some("it is now asynchronous, and is not awaited".to_owned())
            }
            (true, false) if is_awaited && self.new.calls().strict_await => {
                Some("it can no longer be awaited".to_owned())
            }
            _ => None,
        }
    }

    /// A caller that changed may hand the future on, and where no `await` is written it suspends too.
    fn may_pass_future_on(&self, site: &UseSite<'_>) -> bool {
        let has_values = self
            .new
            .symbol
            .facts
            .language
            .dialect()
            .scoping
            .blocks_have_values;
        let suspends = || {
            let symbol = self.versions.after.symbol(site.edge.from?);
            Some(
                Header {
                    symbol,
                    text: &site.text,
                }
                .has_async_keyword(),
            )
        };
        match self.new.calls().implicit_await {
            true => !site.is_same_caller || suspends() == Some(true),
            false => !site.is_same_caller && !site.written().is_statement(has_values),
        }
    }

    fn is_async(&self, header: Header<'_>) -> bool {
        header.has_async_keyword()
            || self
                .types
                .awaited(&self.types.plain(header.result()))
                .is_some()
    }

    fn newly_thrown(&self) -> Option<String> {
        let (old, graph) = (self.old.thrown(), self.versions.after);
        let is_covered = |name: &&str| {
            let is_unchecked = |class| {
                self.new
                    .calls()
                    .unchecked
                    .iter()
                    .any(|it| derives_from(graph, class, it))
            };
            let is_known =
                |class| is_unchecked(class) || old.iter().any(|it| derives(graph, class, it));
            old.contains(name)
                || old.contains(&"Exception")
                || graph.named(name).into_iter().any(is_known)
        };
        let name = self.new.thrown().into_iter().find(|it| !is_covered(it))?;
        Some(if name.starts_with(char::is_uppercase) {
            format!("it now throws `{name}`")
        } else {
            "it now throws".to_owned()
        })
    }
}

fn is_static(header: Header<'_>) -> bool {
    header
        .symbol
        .definition
        .modifiers
        .has(Modifiers::STATIC.with(Modifiers::CLASS_METHOD))
}

/// Whether it is read, not called.
fn is_property(header: Header<'_>) -> bool {
    matches!(header.symbol.kind(), Kind::Property | Kind::Field)
        || (header.symbol.kind() == Kind::Variable && !header.result().is_empty())
}
