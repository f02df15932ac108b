//! Who can see a definition, read from the keywords before its name and from its language's habits.

use super::{Definition, FileFacts, Kind, Modifiers, Span, Visibility};

impl FileFacts {
    /// As its keywords or its name say. `text` is the file's.
    pub(crate) fn visibility(&self, index: u32, text: &str) -> Visibility {
        let (definition, calls) = (self.definition(index), &self.language.dialect().calls);
        let is_member = self.is_in_type(definition);
        let head = Span {
            start: definition.span.start.min(definition.name_span.start),
            end: definition.name_span.start,
        };
        // On a member, `static` says nothing of who sees it.
        let keywords = head
            .slice(text)
            .split_whitespace()
            .filter(|it| !(is_member && *it == "static"));
        let written = keywords
            .filter_map(|it| calls.visibility.get(it).copied())
            .max();
        let name = self.text(definition.name);
        let is_hidden_by_name = match calls.private_names.as_str() {
            "" => false,
            "lower_case" => !name.starts_with(char::is_uppercase),
            prefix => name.starts_with(prefix) && !name.ends_with("__"),
        };
        let parent = definition.parent.definition().map(|it| self.definition(it));
        let is_in_anonymous_namespace = calls.anonymous_namespaces
            && !is_member
            && has_open_namespace(Span::new(0, definition.span.start as usize).slice(text));
        // What an interface declares or a type implements is as visible as that interface.
        let is_of_interface = parent.is_some_and(|it| it.kind == Kind::Interface)
            || self
                .extension(definition)
                .is_some_and(|it| !self.list(it.bases).is_empty());
        match written.or_else(|| self.section_of(definition, text)) {
            Some(visibility) => visibility,
            None if is_hidden_by_name => Visibility::Module,
            None if definition.modifiers.has(Modifiers::PRIVATE) || is_in_anonymous_namespace => {
                Visibility::File
            }
            None if is_of_interface => Visibility::Public,
            None => match calls.visibility.get("") {
                Some(Visibility::Type) if !is_member => Visibility::Unit,
                default => default.copied().unwrap_or(Visibility::Public),
            },
        }
    }

    /// In Ruby and C++, the last keyword above a member that stands on a line of its own.
    pub(crate) fn section_of(&self, member: &Definition, text: &str) -> Option<Visibility> {
        let calls = &self.language.dialect().calls;
        let owner = member
            .parent
            .definition()
            .filter(|_| calls.visibility_sections)?;
        let above = Span {
            start: self.definition(owner).span.start,
            end: member.span.start,
        };
        let lines = above.slice(text).split_inclusive('\n').rev();
        let mut end = above.end;
        lines.into_iter().find_map(|line| {
            end -= line.len() as u32;
            let keyword = line.split([':', '#']).next()?.trim();
            let visibility = calls
                .visibility
                .get(keyword)
                .filter(|_| !keyword.is_empty())?;
            let at = end + (line.len() - line.trim_start().len()) as u32;
            (self.definition_at(at) == Some(owner)).then_some(*visibility)
        })
    }
}

/// Whether some code leaves a `namespace {` with no name open.
fn has_open_namespace(code: &str) -> bool {
    let bodies = code.split_inclusive("namespace").scan(0, |end, piece| {
        *end += piece.len();
        Some(code[*end..].trim_start().strip_prefix('{'))
    });
    bodies.flatten().last().is_some_and(|body| {
        let mut depths = body.chars().scan(1, |depth, it| {
            *depth += i32::from(it == '{') - i32::from(it == '}');
            Some(*depth)
        });
        depths.all(|depth| depth > 0)
    })
}
