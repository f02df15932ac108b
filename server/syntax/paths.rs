//! Reads terms back as the paths that were written.

use super::{
    Definition, FileFacts, Import, ImportKind, Kind, List, Literal, ModuleSystem, Name, NameId,
    Scope, Term, TermId,
};

impl FileFacts {
    /// The name that a path or type ends in: `C` for `a.b.C<T>`.
    pub(crate) fn last_name_id(&self, mut term: TermId) -> Option<NameId> {
        loop {
            term = match self.term(term) {
                Term::Name { name, .. } | Term::Member { name, .. } => return Some(name),
                Term::Definition(index) => return Some(self.definition(index).name),
                Term::Generic { base, .. } | Term::Index { object: base, .. } => base,
                Term::Instance(inner)
                | Term::Qualifier(inner)
                | Term::Joined { value: inner, .. } => inner,
                Term::Union(versions) if self.versions(versions).is_some() => {
                    self.list(versions)[0]
                }
                _ => return None,
            };
        }
    }

    /// The definitions in a union that holds nothing else.
    pub(crate) fn versions(&self, union: List) -> Option<Vec<u32>> {
        let index = |&term: &TermId| {
            if let Term::Definition(index) = self.term(term) {
                Some(index)
            } else {
                None
            }
        };
        self.list(union).iter().map(index).collect()
    }

    pub(crate) fn last_name(&self, term: TermId) -> Option<Name> {
        self.last_name_id(term).map(|name| self.name(name))
    }

    /// The name that an import gives another name to, if it does.
    pub(crate) fn renamed_name(&self, import: &Import) -> Option<Name> {
        let is_required = import.kind == ImportKind::Package
            && self.language.dialect().imports.modules == ModuleSystem::Node;
        let original = self
            .last_name(import.target)
            .or(is_required.then_some(Name::DEFAULT))?;
        (import.alias != NameId::EMPTY && original != self.name(import.alias)).then_some(original)
    }

    /// Whether a term is by itself the value of an export.
    pub(crate) fn is_exported_as_is(&self, term: TermId) -> bool {
        let mut imports = self.imports.iter();
        imports.any(|it| it.kind == ImportKind::Alias && it.target == term)
    }

    /// The name of the type that an alias stands for, where members can be added through the alias.
    pub(crate) fn aliased_name(&self, alias: &Definition) -> Option<Name> {
        let dialect = self.language.dialect();
        let can_extend =
            alias.kind == Kind::Type && dialect.types.span_files && !dialect.members.structural;
        can_extend.then(|| self.last_name(alias.value))?
    }

    /// What a call calls, without type arguments; any other term is itself.
    pub(crate) fn called(&self, mut term: TermId) -> TermId {
        if let Term::Call { callee, .. } | Term::New { class: callee, .. } = self.term(term) {
            term = callee;
        }
        while let Term::Generic { base, .. } = self.term(term) {
            term = base;
        }
        term
    }

    /// The arguments of a call; `None` for any other term.
    pub(crate) fn arguments(&self, term: TermId) -> Option<&[TermId]> {
        match self.term(term) {
            Term::Call { arguments, .. } | Term::New { arguments, .. } => {
                Some(self.list(arguments))
            }
            _ => None,
        }
    }

    pub(crate) fn is_spread(&self, term: TermId) -> bool {
        matches!(self.term(term), Term::Spread(_))
    }

    /// The function and position of the parameter that a term stands for. A parameter with a written
    /// type is that type's term; of several that share one, the last is taken.
    pub(crate) fn parameter_of(&self, term: TermId) -> Option<(Scope, u32)> {
        if let Term::Argument { scope, position } = self.term(term) {
            return Some((scope, position));
        }
        (0..).zip(&self.definitions).find_map(|(index, it)| {
            let position = self
                .parameters(it)
                .iter()
                .rposition(|it| it.annotation == term)?;
            Some((Scope::of(index), position as u32))
        })
    }

    /// The kind of literal that a term is.
    pub(crate) fn literal(&self, term: TermId) -> Option<Literal> {
        match self.term(term) {
            Term::Literal(literal) => Some(literal),
            Term::Text(_) => Some(Literal::String),
            Term::Joined { value, .. } => self.literal(value),
            _ => None,
        }
    }

    /// What a member, or the member that a call calls, belongs to.
    pub(crate) fn receiver(&self, term: TermId) -> Option<TermId> {
        match self.term(self.called(term)) {
            Term::Member { object, .. } => Some(object),
            _ => None,
        }
    }

    /// The path before a `::`; any other term is itself.
    pub(crate) fn unqualified(&self, term: TermId) -> TermId {
        match self.term(term) {
            Term::Qualifier(path) => path,
            _ => term,
        }
    }

    /// What a path starts from: `a` for `a.b.c`.
    pub(crate) fn root(&self, mut term: TermId) -> TermId {
        while let Term::Member { object, .. } | Term::Qualifier(object) = self.term(term) {
            term = object;
        }
        term
    }

    /// An import's path in the language's own spelling. A quoted specifier stands alone.
    pub(crate) fn written_path(&self, mut term: TermId) -> String {
        let separator =
            Some(&*self.language.dialect().imports.separator).filter(|it| !it.is_empty());
        let mut parts = Vec::new();
        while let Term::Member { object, name } = self.term(term) {
            parts.extend(separator.map(|_| self.text(name)));
            term = self.unqualified(object);
        }
        let mut path = match self.term(term) {
            Term::Name { name, .. }
            | Term::Module {
                specifier: name, ..
            } => self.text(name).to_owned(),
            _ => String::new(),
        };
        for part in parts.iter().rev() {
            if !path.is_empty() && !path.ends_with('.') {
                path.extend(separator);
            }
            path.push_str(part);
        }
        path
    }
}
