//! Reads the text of a query into rules.

use std::sync::OnceLock;

use tree_sitter::Language;

use super::{Capture, Condition, Pattern, Predicate, Rule, Test};

type Result<T> = std::result::Result<T, String>;

pub(super) fn rules<C: Capture>(language: &Language, source: &str) -> Result<Vec<Rule<C>>> {
    let mut reader = Reader {
        language,
        rest: source,
        predicates: Vec::new(),
    };
    let mut rules = Vec::new();
    while reader.peek().is_some() {
        let root = reader.pattern()?;
        rules.push(Rule {
            root,
            predicates: reader.predicates.drain(..).collect(),
        });
    }
    Ok(rules)
}

struct Reader<'a, C> {
    language: &'a Language,
    rest: &'a str,
    predicates: Vec<Predicate<C>>,
}

impl<'a, C: Capture> Reader<'a, C> {
    fn pattern(&mut self) -> Result<Pattern<C>> {
        let mut pattern = if self.take("(") {
            self.node()?
        } else if self.take("[") {
            let mut choices = Vec::new();
            while !self.take("]") {
                choices.push(self.pattern()?);
            }
            Pattern::new(Test::OneOf(choices))
        } else if self.peek() == Some('"') {
            let token = self.string()?;
            Pattern::new(self.kind(&token, false))
        } else {
            return self.field_or_wildcard();
        };
        self.suffixes(&mut pattern)?;
        Ok(pattern)
    }

    fn field_or_wildcard(&mut self) -> Result<Pattern<C>> {
        let word = self.word()?;
        if word == "_" {
            let mut pattern = Pattern::new(Test::Any);
            self.suffixes(&mut pattern)?;
            return Ok(pattern);
        }
        self.expect(":")?;
        let mut pattern = self.pattern()?;
        pattern.field = self.language.field_id_for_name(word).map(u16::from);
        if pattern.field.is_none() {
            pattern.test = Test::Never;
        }
        Ok(pattern)
    }

    /// What follows `(`: a node with its children, or a pattern grouped with its predicates.
    fn node(&mut self) -> Result<Pattern<C>> {
        let mut pattern = match self.peek() {
            Some('(' | '[' | '"') => self.pattern()?,
            _ => match self.word()? {
                "_" => Pattern::new(Test::Named),
                kind => Pattern::new(self.kind(kind, true)),
            },
        };
        let mut is_anchored = false;
        while !self.take(")") {
            if self.take("(#") {
                self.predicate()?;
            } else if self.take("!") {
                let field = self.word()?;
                pattern
                    .absent_fields
                    .extend(self.language.field_id_for_name(field).map(u16::from));
            } else if self.take(".") {
                is_anchored = true;
            } else {
                let is_next = std::mem::take(&mut is_anchored);
                pattern.children.push(Pattern {
                    is_next,
                    ..self.pattern()?
                });
            }
        }
        if let Some(last) = pattern.children.last_mut() {
            last.is_last = is_anchored;
        }
        Ok(pattern)
    }

    fn suffixes(&mut self, pattern: &mut Pattern<C>) -> Result<()> {
        (pattern.is_optional, pattern.repeats) = match () {
            () if self.take("?") => (true, false),
            () if self.take("*") => (true, true),
            () => (false, self.take("+")),
        };
        while self.take("@") {
            pattern.captures.push(self.capture()?);
        }
        Ok(())
    }

    fn predicate(&mut self) -> Result<()> {
        let name = self.word()?;
        self.expect("?")?;
        self.expect("@")?;
        let capture = self.capture()?;
        let mut arguments = Vec::new();
        while !self.take(")") {
            arguments.push(self.string()?);
        }
        let condition = match name.trim_start_matches("not-") {
            "eq" | "any-of" => Condition::AnyOf(arguments),
            "match" => Condition::Matches(arguments.concat(), OnceLock::new()),
            _ => return Err(format!("unknown predicate #{name}?")),
        };
        self.predicates.push(Predicate {
            capture,
            is_negated: name.starts_with("not-"),
            condition,
        });
        Ok(())
    }

    fn kind(&self, name: &str, is_named: bool) -> Test<C> {
        match self.language.id_for_node_kind(name, is_named) {
            0 => Test::Never,
            kind => Test::Kind(kind),
        }
    }

    fn capture(&mut self) -> Result<C> {
        let name = self.word()?;
        C::from_name(name).ok_or_else(|| format!("unknown capture @{name}"))
    }

    fn word(&mut self) -> Result<&'a str> {
        self.peek();
        let end = self
            .rest
            .find(|it: char| !it.is_alphanumeric() && !"_-.".contains(it));
        let (word, rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        self.rest = rest;
        if word.is_empty() {
            Err(self.complaint("a name"))
        } else {
            Ok(word)
        }
    }

    fn string(&mut self) -> Result<String> {
        self.expect("\"")?;
        let mut text = String::new();
        let mut characters = self.rest.chars();
        loop {
            match characters
                .next()
                .ok_or_else(|| self.complaint("a closing quote"))?
            {
                '"' => break,
                '\\' => text.extend(characters.next()),
                other => text.push(other),
            }
        }
        self.rest = characters.as_str();
        Ok(text)
    }

    /// Skips white space and comments.
    fn peek(&mut self) -> Option<char> {
        self.rest = self.rest.trim_start();
        while self.rest.starts_with(';') {
            self.rest = self
                .rest
                .split_once('\n')
                .map_or("", |(_, rest)| rest.trim_start());
        }
        self.rest.chars().next()
    }

    fn take(&mut self, token: &str) -> bool {
        self.peek();
        self.rest
            .strip_prefix(token)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    fn expect(&mut self, token: &str) -> Result<()> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.complaint(token))
        }
    }

    fn complaint(&self, expected: &str) -> String {
        format!(
            "expected {expected} before `{}`",
            self.rest.lines().next().unwrap_or_default()
        )
    }
}

impl<C> Pattern<C> {
    fn new(test: Test<C>) -> Self {
        Self {
            test,
            field: None,
            captures: Vec::new(),
            is_optional: false,
            repeats: false,
            is_next: false,
            is_last: false,
            children: Vec::new(),
            absent_fields: Vec::new(),
        }
    }
}
