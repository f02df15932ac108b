//! Lexical scopes inside functions. Names that none of them binds are left to the resolver.

use super::Lowering;
use crate::syntax::tree::NodeId;
use crate::syntax::{NameId, Span, Term, TermId};

#[derive(Default)]
pub(crate) struct Scopes {
    frames: Vec<Frame>,
    locals: Vec<Local>,
    /// For each name, its innermost local.
    innermost: Vec<Option<u32>>,
    /// Free names that a local further down may still claim.
    unbound: Vec<TermId>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum FrameKind {
    /// The body of a type or module, whose bindings are definitions.
    Members,
    Function,
    Closure,
    Block,
}

struct Frame {
    kind: FrameKind,
    first_local: usize,
    first_unbound: usize,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum LocalKind {
    /// Takes the type of each value assigned to it.
    Inferred,
    /// Keeps its declared type.
    Declared,
    Definition,
    TypeParameter,
}

pub(crate) struct Local {
    pub term: TermId,
    pub kind: LocalKind,
    /// The branch in which it was last assigned.
    pub branch: NodeId,
    name: NameId,
    shadowed: Option<u32>,
}

impl Local {
    pub(crate) fn is_variable(&self) -> bool {
        matches!(self.kind, LocalKind::Inferred | LocalKind::Declared)
    }
}

impl Scopes {
    /// Whether a binding here defines a member of a file, module or type.
    pub(crate) fn holds_members(&self) -> bool {
        self.frames
            .last()
            .is_none_or(|frame| frame.kind == FrameKind::Members)
    }

    /// Whether no function, closure or block lies around this place.
    pub(crate) fn holds_only_members(&self) -> bool {
        self.frames.iter().all(|it| it.kind == FrameKind::Members)
    }

    fn lookup(&self, name: NameId, skips_variables: bool) -> Option<u32> {
        let innermost = self.innermost.get(name.0 as usize).copied().flatten();
        std::iter::successors(innermost, |&index| self.locals[index as usize].shadowed)
            .find(|&index| !skips_variables || !self.locals[index as usize].is_variable())
    }

    pub(crate) fn local(&mut self, name: NameId) -> Option<&mut Local> {
        self.lookup(name, false)
            .map(|index| &mut self.locals[index as usize])
    }

    /// The local of this name, unless it belongs to a function around the current one.
    pub(crate) fn own_local(&mut self, name: NameId) -> Option<&mut Local> {
        let function = self
            .frames
            .iter()
            .rfind(|it| matches!(it.kind, FrameKind::Function | FrameKind::Members));
        let first = function.map_or(0, |frame| frame.first_local);
        let index = self
            .lookup(name, false)
            .filter(|&index| index as usize >= first)?;
        Some(&mut self.locals[index as usize])
    }

    /// Keeps the names used so far, such as default values, from binding to this frame's locals.
    pub(crate) fn start_body(&mut self) {
        if let Some(frame) = self.frames.last_mut() {
            frame.first_unbound = self.unbound.len();
        }
    }
}

impl Lowering<'_> {
    pub(super) fn open_frame(&mut self, kind: FrameKind) {
        let scopes = &mut self.scopes;
        scopes.frames.push(Frame {
            kind,
            first_local: scopes.locals.len(),
            first_unbound: scopes.unbound.len(),
        });
    }

    pub(super) fn close_frame(&mut self) {
        let Some(frame) = self.scopes.frames.pop() else {
            return;
        };
        self.hoist(&frame);
        let scopes = &mut self.scopes;
        for local in scopes.locals.drain(frame.first_local..).rev() {
            scopes.innermost[local.name.0 as usize] = local.shadowed;
        }
        if scopes.holds_only_members() {
            scopes.unbound.clear();
            scopes.frames.iter_mut().for_each(|it| it.first_unbound = 0);
        }
    }

    /// Binds the names that were used above their binding in a frame.
    fn hoist(&mut self, frame: &Frame) {
        let skips_variables = !self.dialect.scoping.hoists;
        let locals = &self.scopes.locals[frame.first_local..];
        if locals
            .iter()
            .all(|local| skips_variables && local.is_variable())
        {
            return;
        }
        for &used in &self.scopes.unbound[frame.first_unbound..] {
            let term = &mut self.facts.terms[used.0 as usize];
            if let Term::Name { name, .. } = *term
                && let Some(index) = self.scopes.lookup(name, skips_variables)
                && index as usize >= frame.first_local
            {
                let local = &self.scopes.locals[index as usize];
                *term = Term::Variable(local.term);
                if !local.is_variable() {
                    self.facts.terms[used.0 as usize] = self.facts.term(local.term);
                }
            }
        }
    }

    pub(super) fn declare(&mut self, name: NameId, term: TermId, kind: LocalKind) {
        let scopes = &mut self.scopes;
        let slot = name.0 as usize;
        if scopes.innermost.len() <= slot {
            scopes.innermost.resize(slot + 64, None);
        }
        let shadowed = scopes.innermost[slot].replace(scopes.locals.len() as u32);
        scopes.locals.push(Local {
            term,
            kind,
            branch: self.context.branch,
            name,
            shadowed,
        });
    }

    /// A second definition of one name in a function is for another platform, or another branch.
    pub(super) fn declare_definition(&mut self, name: NameId, term: TermId) {
        let first_local = self
            .scopes
            .frames
            .last()
            .map_or(0, |frame| frame.first_local);
        let earlier = self
            .scopes
            .lookup(name, false)
            .map(|index| index as usize)
            .filter(|&index| index >= first_local)
            .map(|index| &self.scopes.locals[index]);
        let mut versions = match earlier
            .filter(|it| it.kind == LocalKind::Definition)
            .map(|it| (it.term, self.facts.term(it.term)))
        {
            Some((_, Term::Union(versions))) => self.facts.list(versions).to_vec(),
            Some((only, _)) => vec![only],
            None => Vec::new(),
        };
        versions.push(term);
        let term = self.join(&versions, Term::Union);
        self.declare(name, term, LocalKind::Definition);
    }

    /// The value of a name, noting a reference unless it is a local variable.
    pub(super) fn use_name(&mut self, name: NameId, span: Span, skips_variables: bool) -> TermId {
        if let Some(index) = self.scopes.lookup(name, skips_variables) {
            let Local { term, kind, .. } = self.scopes.locals[index as usize];
            if kind == LocalKind::Definition {
                self.refer(name, span, term);
            }
            return term;
        }
        let scope = self.context.scope;
        if self.dialect.library.self_types.has(self.facts.name(name)) {
            return self.push(Term::SelfType(scope));
        }
        if self
            .dialect
            .scoping
            .path_keywords
            .has(self.facts.name(name))
        {
            return self.push(Term::Module {
                specifier: name,
                scope,
            });
        }
        let term = self.push(Term::Name { name, scope });
        if !self.scopes.frames.is_empty() {
            self.scopes.unbound.push(term);
        }
        self.refer(name, span, term);
        term
    }
}
