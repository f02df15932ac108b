//! Code actions and the commands of lenses, each in the best form that the client has declared.

use std::collections::HashMap;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use super::capabilities::ON_REQUEST;
use super::protocol::{LocationsParams, SymbolParams, command};
use super::view::{ClientView, SOURCE};
use crate::api::editor::{self, Action, Edit, Offer, Prominence, Query, Suggestion};
use crate::syntax::Span;

pub(super) fn code_actions(
    view: &ClientView,
    path: &str,
    range: Range,
    context: &CodeActionContext,
) -> Option<CodeActionResponse> {
    let start = (view.offset(path, range.start)).filter(|_| view.settings.code_actions())?;
    let end = view.offset(path, range.end)?;
    let selection = Span {
        start: start.min(end),
        end: start.max(end),
    };
    let suggestions = editor::actions(&view.snapshot, path, selection).into_iter();
    Some(
        suggestions
            .filter_map(|it| code_action(view, path, it, context))
            .collect(),
    )
}

fn code_action(
    view: &ClientView,
    path: &str,
    Suggestion { offer, prominence }: Suggestion,
    context: &CodeActionContext,
) -> Option<CodeActionOrCommand> {
    let (kind, diagnostics) = match prominence {
        Prominence::Fix(code, span) => {
            let code = Some(NumberOrString::String(code.to_string()));
            let range = view.range(path, span);
            let mut answered = context.diagnostics.clone();
            answered.retain(|it| {
                it.source.as_deref() == Some(SOURCE) && it.code == code && it.range == range
            });
            (CodeActionKind::QUICKFIX, Some(answered))
        }
        Prominence::Invited => (CodeActionKind::REFACTOR, None),
        Prominence::OnRequest => (ON_REQUEST, None),
    };
    let covers = |asked: &CodeActionKind| {
        asked.as_str().is_empty()
            || format!("{}.", kind.as_str()).starts_with(&format!("{}.", asked.as_str()))
    };
    if (context.only.as_ref()).is_some_and(|only| !only.iter().any(covers)) {
        return None;
    }
    if !view.abilities.takes_action_literals() {
        return view.command(path, offer).map(Into::into);
    }
    let title = offer.title.clone();
    let (edit, command) = match &offer.action {
        Action::Edit(edits) => (Some(view.workspace_edit(edits)), None),
        _ => (None, Some(view.command(path, offer)?)),
    };
    let action = CodeAction {
        title,
        kind: Some(kind),
        diagnostics,
        edit,
        command,
        ..CodeAction::default()
    };
    Some(action.into())
}

impl ClientView {
    /// The command for an offer made in the file `path`: the client's own where it has one.
    /// `None` if the client cannot take the offer, or has no use for it.
    pub(super) fn command(&self, path: &str, Offer { title, action }: Offer) -> Option<Command> {
        let has = |name| self.abilities.has_command(name);
        let either = |on_client, on_server| if has(on_client) { on_client } else { on_server };
        let uri = self.uri(path);
        let position = |offset: u32| {
            self.range(
                path,
                Span {
                    start: offset,
                    end: offset,
                },
            )
            .start
        };
        let (name, argument) = match action {
            Action::Show { query, offset } => {
                let position = position(offset);
                let name = match query {
                    Query::Tests if has(command::SHOW_TESTS) => command::SHOW_TESTS,
                    _ => either(command::SHOW_LOCATIONS, command::OPEN),
                };
                if name == command::OPEN
                    && let Some(locations) = self.references(path, offset, &query)
                {
                    let arguments = vec![json!(uri), json!(position), locations];
                    return Some(Command::new(
                        title,
                        command::SHOW_REFERENCES.into(),
                        Some(arguments),
                    ));
                }
                let title = title.clone();
                (
                    name,
                    json!(LocationsParams {
                        uri,
                        position,
                        title,
                        query
                    }),
                )
            }
            // Its list of tests already offers to run them.
            Action::TestCommands(_) if has(command::SHOW_TESTS) => return None,
            Action::TestCommands(offset) => {
                let position = position(offset);
                (
                    command::SHOW_TEST_COMMANDS,
                    json!(SymbolParams { uri, position }),
                )
            }
            Action::Confirm { note, anchor } => (
                either(command::CONFIRM_WITH_REASON, command::CONFIRM),
                json!({"uri": uri, "note": note, "anchor": anchor}),
            ),
            Action::SuggestAnchors(note) => {
                (command::SUGGEST_ANCHORS, json!({"uri": uri, "note": note}))
            }
            Action::Diff(at) => (
                either(command::SHOW_DIFF, command::OPEN_DIFF),
                json!(self.target(at)),
            ),
            Action::NewDecision { symbol } => (
                either(command::NEW_DECISION, command::CREATE_NOTE),
                json!({"uri": uri, "symbol": symbol}),
            ),
            Action::Edit(_) if !self.abilities.applies_edits() => return None,
            Action::Edit(edits) => (command::APPLY_EDIT, json!(self.workspace_edit(&edits))),
        };
        Some(Command::new(title, name.to_owned(), Some(vec![argument])))
    }

    /// The locations themselves, for a client whose only list is the built-in one.
    fn references(&self, path: &str, offset: u32, query: &Query) -> Option<Value> {
        let has_list = self.abilities.has_command(command::SHOW_REFERENCES);
        let places = has_list.then(|| editor::places(&self.snapshot, path, offset, query))?;
        (!places.is_empty()).then(|| json!(self.locations(&places)))
    }

    fn workspace_edit(&self, edits: &[Edit]) -> WorkspaceEdit {
        let mut changes: HashMap<_, Vec<_>> = HashMap::new();
        for Edit { path, span, text } in edits {
            let edit = TextEdit::new(self.range(path, *span), text.clone());
            changes.entry(self.uri(path)).or_default().push(edit);
        }
        WorkspaceEdit::new(changes)
    }
}
