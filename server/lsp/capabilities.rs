//! What the client can do, and what we offer it.
//!
//! In code we never offer definition, references or completion where the client lets us limit them
//! to the markups of notes, since they belong to the language's own server.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::*;

use super::protocol::command;

/// The kind of the code actions that wait to be asked for. Editors show no light bulb for `source`.
pub(super) const ON_REQUEST: CodeActionKind = CodeActionKind::new("source.precedent");
const COMPLETION_TRIGGERS: &str = "[`#/(";
/// Editors do not suggest as one types in Markdown. These would be too many to ask for in code.
const NOTE_TRIGGERS: &str = " abcdefghijklmnopqrstuvwxyz";
const NOTE_FEATURES: [&str; 3] = ["completion", "definition", "references"];

#[derive(Debug, Default)]
pub(super) struct Abilities {
    /// As JSON, because the typed form is a deep tree of options.
    declared: Value,
    options: Value,
}

impl Abilities {
    pub(crate) fn of(params: &InitializeParams) -> Self {
        Self {
            declared: json!(params.capabilities),
            options: params.initialization_options.clone().unwrap_or_default(),
        }
    }

    pub(crate) fn has_command(&self, name: &str) -> bool {
        self.options["clientCommands"]
            .as_array()
            .is_some_and(|names| names.iter().any(|it| it == name))
    }

    pub(crate) fn wants_status(&self) -> bool {
        self.options["statusNotifications"] == true
    }

    pub(crate) fn wants_hover_links(&self) -> bool {
        self.options["hoverLinks"] != false
    }

    pub(crate) fn shows_progress(&self) -> bool {
        self.declared["window"]["workDoneProgress"] == true
    }

    pub(crate) fn shows_documents(&self) -> bool {
        self.declared["window"]["showDocument"]["support"] == true
    }

    pub(crate) fn refreshes_lenses(&self) -> bool {
        self.declared["workspace"]["codeLens"]["refreshSupport"] == true
    }

    pub(crate) fn gives_configuration(&self) -> bool {
        self.declared["workspace"]["configuration"] == true
    }

    pub(crate) fn takes_links(&self) -> bool {
        self.declared["textDocument"]["definition"]["linkSupport"] == true
    }

    pub(crate) fn applies_edits(&self) -> bool {
        self.declared["workspace"]["applyEdit"] == true
    }

    /// Formats are listed in the order in which the client likes them.
    pub(crate) fn prefers_markdown(&self) -> bool {
        self.takes("hover", |it| it["contentFormat"][0] == "markdown")
    }

    /// Whether a code action may be more than a command.
    pub(crate) fn takes_action_literals(&self) -> bool {
        self.takes("codeAction", |it| {
            it["codeActionLiteralSupport"].is_object()
        })
    }

    pub(crate) fn takes_related_information(&self) -> bool {
        self.takes("publishDiagnostics", |it| it["relatedInformation"] == true)
    }

    pub(crate) fn takes_label_details(&self) -> bool {
        self.takes("completion", |it| {
            it["completionItem"]["labelDetailsSupport"] == true
        })
    }

    /// A client that describes a feature gets only what it lists. One that leaves the feature out, as
    /// a script does, has said nothing of it and gets the whole answer.
    fn takes(&self, feature: &str, lists: impl Fn(&Value) -> bool) -> bool {
        let described = &self.declared["textDocument"][feature];
        described.is_null() || lists(described)
    }

    fn registers(&self, feature: &str) -> bool {
        self.declared["textDocument"][feature]["dynamicRegistration"] == true
    }

    /// What we announce in the answer to `initialize`.
    pub(crate) fn offered(&self) -> ServerCapabilities {
        let sync = TextDocumentSyncOptions {
            open_close: Some(true),
            change: Some(TextDocumentSyncKind::INCREMENTAL),
            save: Some(true.into()),
            ..Default::default()
        };
        let actions = CodeActionOptions {
            code_action_kinds: Some(vec![
                CodeActionKind::QUICKFIX,
                CodeActionKind::REFACTOR,
                ON_REQUEST,
            ]),
            ..Default::default()
        };
        let folders = WorkspaceFoldersServerCapabilities {
            supported: Some(true),
            change_notifications: Some(OneOf::Left(true)),
        };
        let completion = CompletionOptions {
            trigger_characters: Some(COMPLETION_TRIGGERS.chars().map(String::from).collect()),
            ..Default::default()
        };
        ServerCapabilities {
            position_encoding: Some(PositionEncodingKind::UTF16),
            text_document_sync: Some(sync.into()),
            hover_provider: Some(true.into()),
            code_lens_provider: Some(CodeLensOptions {
                resolve_provider: Some(true),
            }),
            code_action_provider: Some(actions.into()),
            execute_command_provider: Some(ExecuteCommandOptions {
                commands: command::ON_SERVER.map(String::from).into(),
                ..Default::default()
            }),
            workspace: Some(WorkspaceServerCapabilities {
                workspace_folders: Some(folders),
                ..Default::default()
            }),
            completion_provider: (!self.registers("completion")).then_some(completion),
            definition_provider: (!self.registers("definition")).then_some(OneOf::Left(true)),
            references_provider: (!self.registers("references")).then_some(OneOf::Left(true)),
            ..Default::default()
        }
    }

    /// The features that are announced later, for the markups of notes alone.
    pub(crate) fn registrations(&self) -> Vec<Registration> {
        let register = |feature: &str| {
            // No scheme is named: LSP4IJ takes a file that fits any one field of a filter.
            let mut options = json!({"documentSelector": [
                {"language": "markdown"},
                // An editor may know no language for these.
                {"pattern": "**/*.{mdx,rst,adoc,asciidoc}"},
            ]});
            if feature == "completion" {
                let triggers = COMPLETION_TRIGGERS.chars().chain(NOTE_TRIGGERS.chars());
                options["triggerCharacters"] = triggers.map(String::from).collect();
            }
            Registration {
                id: format!("precedent.{feature}"),
                method: format!("textDocument/{feature}"),
                register_options: Some(options),
            }
        };
        NOTE_FEATURES
            .into_iter()
            .filter(|feature| self.registers(feature))
            .map(register)
            .collect()
    }
}
