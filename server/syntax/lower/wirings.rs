//! Notes the calls and annotations that a framework's rules give a meaning.

use super::definitions::Outline;
use super::tags::{Match, Role, Slot};
use super::{Lowering, Terms};
use crate::syntax::tree::NodeId;
use crate::syntax::{
    Kind, List, Literal, Methods, Modifiers, Name, NameId, Purpose, Rule, Span, Term, TermId,
    Wiring,
};

/// A call or an annotation, with the rule that fits it.
struct Site<'a> {
    rule: &'static Rule,
    position: u16,
    found: &'a Match,
    name: Span,
}

/// One argument, or one entry of an object that is an argument.
#[derive(Clone, Copy)]
struct Argument {
    node: NodeId,
    term: TermId,
}

impl<'a> Lowering<'a> {
    /// Lowers a call's arguments, and notes what it means to a framework. `name` is the called name.
    pub(super) fn wired_arguments(
        &mut self,
        found: &Match,
        name: Option<Span>,
        callee: TermId,
        call: TermId,
    ) -> List {
        let Some(site) = name.and_then(|name| self.wiring_site(found, name)) else {
            return self.arguments(found, call);
        };
        let handler = self.inline_handler(&site);
        let outer = std::mem::replace(&mut self.handler, handler);
        let arguments = self.arguments(found, call);
        self.handler = outer;
        let terms = Terms::from_slice(self.facts.list(arguments));
        self.wire(&site, callee, call, &terms);
        arguments
    }

    /// An annotation that is no call, given the values of its arguments.
    pub(super) fn wire_annotation(&mut self, found: &Match, arguments: &[TermId]) {
        let word = found
            .get(Slot::Type)
            .and_then(|it| self.tree.words(it).next_back());
        if let Some(site) = word.and_then(|it| self.wiring_site(found, self.tree.span(it))) {
            self.wire(&site, TermId::UNKNOWN, TermId::UNKNOWN, arguments);
        }
    }

    /// A closure that handles a route is a symbol, named after the route.
    pub(super) fn lambda_or_handler(&mut self, found: &Match, expected: TermId) -> TermId {
        let Some((_, name)) = self.handler.filter(|it| it.0 == found.node) else {
            return self.lambda(found, expected);
        };
        let index = self.facts.definitions.len();
        let outline = Outline {
            name: None,
            ..Outline::of(found)
        };
        let term = self.define_literal(outline, found, Kind::Function, expected, false);
        let definition = &mut self.facts.definitions[index];
        definition.name = name;
        definition.modifiers.set(Modifiers::ENTRY);
        term
    }

    fn wiring_site<'m>(&self, found: &'m Match, name: Span) -> Option<Site<'m>> {
        let text = name.slice(self.tree.source);
        let mut rules = self
            .facts
            .language
            .frameworks()
            .rules_for(Name::of(text), text);
        rules.find_map(|(position, rule)| {
            let site = Site {
                rule,
                position,
                found,
                name,
            };
            self.fits(&site).then_some(site)
        })
    }

    fn fits(&self, site: &Site<'_>) -> bool {
        let (rule, node) = (site.rule, site.found.node);
        let is_annotation = site.found.role == Role::Attribute
            || self.role(self.tree.node(node).parent) == Role::Attribute;
        let is_rooted = || {
            let first = self
                .items(site.found)
                .first()
                .map_or("", |&it| self.tree.text(it));
            let quoted = first.strip_prefix(['"', '\'']);
            quoted.is_none_or(|it| Methods::split_off(it).1.starts_with(['/', '"', '\'', '*']))
        };
        rule.annotation == is_annotation
            && (rule.least_arguments == 0 || self.items(site.found).len() >= rule.least_arguments)
            && rule.receiver.allows(self.text_before(site))
            && rule.text.allows(self.text_after(site))
            && (!rule.rooted || is_rooted())
            && (!rule.in_group
                || self
                    .tree
                    .ancestry(node)
                    .skip(1)
                    .any(|it| self.is_group_around(it, node)))
    }

    fn is_group_around(&self, outer: NodeId, inner: NodeId) -> bool {
        let found = self.matched(outer);
        let called = found.get(Slot::Name).or(found.get(Slot::Callee));
        let word = called
            .filter(|_| found.role == Role::Call)
            .and_then(|it| self.tree.words(it).next_back());
        word.filter(|&it| it < inner).is_some_and(|word| {
            let text = self.tree.text(word);
            let mut rules = self
                .facts
                .language
                .frameworks()
                .rules_for(Name::of(text), text);
            rules.any(|(_, it)| matches!(it.role, Purpose::Group | Purpose::Resource))
        })
    }

    fn text_before(&self, site: &Site<'_>) -> &'a str {
        let start = self.tree.span(site.found.node).start;
        Span {
            start,
            end: site.name.start,
        }
        .slice(self.tree.source)
    }

    /// Up to a closure, whose text says nothing of this call.
    fn text_after(&self, site: &Site<'_>) -> &'a str {
        let closure = self
            .items(site.found)
            .into_iter()
            .find(|&it| self.role(it) == Role::Lambda);
        let end = closure.map_or(self.tree.span(site.found.node).end, |it| {
            self.tree.span(it).start
        });
        Span {
            start: site.name.end,
            end,
        }
        .slice(self.tree.source)
    }

    /// The closure that is a route's last argument, perhaps inside a wrapper, and a name for it.
    fn inline_handler(&mut self, site: &Site<'_>) -> Option<(NodeId, NameId)> {
        let is_test = |it| {
            let modifiers = self.facts.definition(it).modifiers;
            modifiers.has(Modifiers::TEST.with(Modifiers::TEST_NAME))
        };
        if site.rule.role != Purpose::Route
            || site.rule.target.is_empty()
            || self.facts.ancestry(self.context.scope).any(is_test)
        {
            return None;
        }
        let last_of =
            |found: &Match| Some(self.matched(self.value_node(*self.items(found).last()?)));
        let last = last_of(site.found)?;
        let closure = if last.role == Role::Call {
            last_of(&last)?
        } else {
            last
        };
        if closure.role != Role::Lambda {
            return None;
        }
        let of_group = || {
            let node = site.found.node;
            let group = self
                .tree
                .ancestry(node)
                .skip(1)
                .find(|&it| self.is_group_around(it, node))?;
            first_quoted(self.tree.text(*self.items(&self.matched(group)).first()?))
        };
        let written = first_quoted(self.text_after(site)).or(first_quoted(self.text_before(site)));
        let path = written.or_else(of_group);
        let (methods, path) = Methods::split_off(path.unwrap_or("/"));
        let methods = methods.or(Methods::in_text(site.name.slice(self.tree.source)));
        Some((
            closure.node,
            self.intern(&format!("{methods} /{}", path.trim_start_matches('/'))),
        ))
    }

    fn wire(&mut self, site: &Site<'_>, callee: TermId, call: TermId, terms: &[TermId]) {
        let rule = site.rule;
        let receiver = self.receiver_of(site, callee);
        let path = self.path_of(site, terms);
        let sends = rule.role == Purpose::Request;
        if (sends && !self.may_be_url(site, path))
            || (rule.role == Purpose::Mount && self.selected(site, terms, &rule.target).is_none())
        {
            return;
        }
        let written = rule.handler_text.groups(self.text_after(site));
        let mut word = |selectors: &str, group: &str| {
            let found = written
                .as_ref()
                .and_then(|it| Some(it.name(group)?.as_str()));
            let word = found.or_else(|| self.selected_word(site, terms, selectors));
            word.map_or(NameId::EMPTY, |it| self.intern(it))
        };
        let wiring = Wiring {
            name: word(&rule.name, "name"),
            class: word(&rule.class, "class"),
            action: word(&rule.action, "action"),
            rule: site.position,
            methods: self.methods_of(site, terms),
            span: site.name,
            end: self.tree.span(site.found.node).end,
            call,
            receiver,
            path,
            target: self
                .selected(site, terms, &rule.target)
                .map_or(TermId::UNKNOWN, |it| it.term),
        };
        if rule.role != Purpose::Detail {
            return self.facts.wirings.push(wiring);
        }
        let start = self.tree.span(site.found.node).start;
        if let Some(route) = self
            .facts
            .wirings
            .last_mut()
            .filter(|it| it.span.start >= start)
        {
            route.methods = wiring.methods.or(route.methods);
            if wiring.name != NameId::EMPTY {
                route.name = wiring.name;
            }
        }
    }

    fn receiver_of(&mut self, site: &Site<'_>, callee: TermId) -> TermId {
        let Some(object) = self.facts.receiver(callee) else {
            return TermId::UNKNOWN;
        };
        let written = site.found.get(Slot::Object).or_else(|| {
            let callee = self.matched(site.found.get(Slot::Callee)?);
            callee.get(Slot::Object)
        });
        written.map_or(object, |node| self.argument_or(node, object))
    }

    fn path_of(&mut self, site: &Site<'_>, terms: &[TermId]) -> TermId {
        let Some(Argument { node, term }) = self.selected(site, terms, &site.rule.path) else {
            let word = self.selected_word(site, terms, &site.rule.path);
            return word.and_then(|it| self.text_term(it)).unwrap_or_default();
        };
        let term = self.argument_or(node, term);
        let text = self.tree.text(node);
        let is_opaque = match self.facts.term(term) {
            Term::Sequence(first) => return first,
            Term::Call { callee, .. } => matches!(self.facts.term(callee), Term::Macro { .. }),
            term => matches!(term, Term::Unknown | Term::Literal(_)),
        };
        // A symbol, a pair, or the input of a macro such as `format!`.
        let spelt = text
            .strip_prefix(':')
            .or(first_quoted(text))
            .filter(|_| is_opaque);
        let spelt = spelt.and_then(|it| self.text_term(it)).unwrap_or(term);
        spelt.or(self.push(Term::Literal(Literal::String)))
    }

    /// Most calls of a `get` are on a map. Unless a rule knows the receiver, the path must show a `/`.
    fn may_be_url(&self, site: &Site<'_>, path: TermId) -> bool {
        match self.facts.term(path) {
            Term::Text(text) => self.facts.text(text).contains('/'),
            Term::Joined { parts, .. } if site.rule.receiver.is_empty() => self
                .facts
                .list(parts)
                .iter()
                .any(|&it| self.may_be_url(site, it)),
            Term::Unknown | Term::Literal(_) => false,
            _ => !site.rule.receiver.is_empty(),
        }
    }

    fn methods_of(&self, site: &Site<'_>, terms: &[TermId]) -> Methods {
        let rule = site.rule;
        match rule.methods.as_str() {
            "all" => return Methods::in_text(self.text_after(site)),
            "receiver" => {
                return Methods::in_text(
                    self.text_before(site)
                        .rsplit('.')
                        .nth(1)
                        .unwrap_or_default(),
                );
            }
            "chain" => {
                let calls = self
                    .tree
                    .ancestry(site.found.node)
                    .take_while(|&it| matches!(self.role(it), Role::Call | Role::Member));
                let given = calls
                    .last()
                    .and_then(|it| self.tree.text(it).split_once(".method("));
                return Methods::in_text(
                    given
                        .and_then(|it| it.1.split(')').next())
                        .unwrap_or(&rule.default_method),
                );
            }
            _ => {}
        }
        if let Some(given) = self.selected(site, terms, &rule.methods) {
            return Methods::in_text(self.tree.text(given.node));
        }
        // Options that are not written out may hold any method.
        let is_written =
            |it: &TermId| matches!(self.facts.term(*it), Term::Record(_) | Term::Named { .. });
        let has_options = rule.role == Purpose::Request
            && !rule.methods.is_empty()
            && !terms.iter().skip(1).all(is_written);
        let default = if has_options {
            ""
        } else {
            &rule.default_method
        };
        Methods::in_text(site.name.slice(self.tree.source)).or(Methods::in_text(default))
    }

    /// The first argument that one of the selectors finds: a name, a position, or `last`.
    fn selected(&self, site: &Site<'_>, terms: &[TermId], selectors: &str) -> Option<Argument> {
        let all = self.items(site.found).into_iter().zip(terms);
        let all: Vec<_> = all.map(|(node, &term)| Argument { node, term }).collect();
        let is_positional =
            |it: &&Argument| !matches!(self.facts.term(it.term), Term::Named { .. });
        let is_value = |it: &&Argument| !matches!(self.facts.term(it.term), Term::Record(_));
        let found = selectors
            .split_whitespace()
            .find_map(|selector| match selector.parse() {
                Ok(at) => all
                    .iter()
                    .filter(is_positional)
                    .nth(at)
                    .filter(is_value)
                    .copied(),
                Err(_) if selector == "last" => all.iter().rfind(is_positional).copied(),
                Err(_) => all.iter().find_map(|&it| self.entry_named(it, selector)),
            })?;
        let node = self.value_node(found.node);
        (self.role(node) != Role::Lambda || selectors == site.rule.target)
            .then_some(Argument { node, ..found })
    }

    fn entry_named(&self, argument: Argument, wanted: &str) -> Option<Argument> {
        match self.facts.term(argument.term) {
            Term::Named { name, value } => (self.facts.text(name) == wanted).then_some(Argument {
                term: value,
                ..argument
            }),
            Term::Record(entries) => {
                let record = self.matched(self.value_node(argument.node));
                let mut entries = self
                    .items(&record)
                    .into_iter()
                    .zip(self.facts.list(entries));
                entries.find_map(|(node, &term)| self.entry_named(Argument { node, term }, wanted))
            }
            _ => None,
        }
    }

    /// A selected argument without its quotes, also where it is written `'key' => 'value'`.
    fn selected_word(&self, site: &Site<'_>, terms: &[TermId], selectors: &str) -> Option<&'a str> {
        if let Some(found) = self.selected(site, terms, selectors) {
            let text = self.tree.text(found.node);
            return text.strip_prefix(':').or(first_quoted(text));
        }
        let text = self.text_after(site);
        selectors.split_whitespace().find_map(|key| {
            let after = [format!("'{key}'"), format!("\"{key}\""), format!(":{key} ")];
            let rest = after.iter().find_map(|it| text.split_once(it))?.1;
            first_quoted(rest.trim_start().strip_prefix("=>")?.split(',').next()?)
        })
    }

    /// What an argument or an entry holds.
    fn value_node(&self, node: NodeId) -> NodeId {
        let found = self.matched(node);
        let value = found
            .get(Slot::Value)
            .filter(|_| matches!(found.role, Role::Argument | Role::Entry));
        self.unwrapped(value.unwrap_or(node))
    }
}

fn first_quoted(text: &str) -> Option<&str> {
    text.split(['"', '\'', '`']).nth(1)
}
