//! Answers take the form that the client has declared.

use expect_test::expect;

use super::*;

fn declaring(features: Value) -> Value {
    json!({"capabilities": {"textDocument": features, "workspace": {"applyEdit": true}}})
}

#[test]
fn a_hover_is_plain_text_unless_the_client_prefers_markdown() {
    let project = shop();
    let contents = |hover: Value| {
        let mut editor = project.editor_with(declaring(json!({"hover": hover})));
        editor.open(PAY);
        editor.request("textDocument/hover", editor.at(PAY, "def cha$0rge"))["contents"].take()
    };
    let plain = contents(json!({"contentFormat": ["plaintext", "markdown"]}));
    assert_eq!(plain["kind"], "plaintext");
    expect![[r#"
        ADR-0007: Never retry a charge · accepted

        A timeout may hide a debit, so we do not try again.

        - A card is debited once."#]]
    .assert_eq(plain["value"].as_str().unwrap());
    assert_eq!(contents(json!({"dynamicRegistration": false})), plain);
    assert_eq!(
        contents(json!({"contentFormat": ["markdown"]}))["kind"],
        "markdown"
    );
}

#[test]
fn a_client_without_action_literals_gets_commands_even_for_an_edit() {
    let project = shop();
    let features = json!({"codeAction": {"dynamicRegistration": false}});
    let mut editor = project.editor_with(declaring(features.clone()));
    editor
        .replies
        .insert("workspace/applyEdit", json!({"applied": true}));
    editor.open(NOTE);
    editor.replace(NOTE, "#charge", "#chrage");
    let actions = editor.actions(NOTE, "#chr$0age");
    assert!(
        actions.iter().all(|it| it["command"].is_string()),
        "{actions:?}"
    );
    let fix = editor.action(NOTE, "#chr$0age", "Change the anchor");
    editor.request("workspace/executeCommand", fix);
    let asked = editor.wait_for("workspace/applyEdit", |_| true);
    let edit = &asked["edit"]["changes"][editor.uri(NOTE)][0];
    editor.apply(NOTE, edit);
    assert_eq!(editor.text(NOTE), project.read(NOTE));

    let mut editor = project.editor_with(json!({"capabilities": {"textDocument": features}}));
    editor.open(NOTE);
    editor.replace(NOTE, "#charge", "#chrage");
    let actions = json!(editor.actions(NOTE, "#chr$0age")).to_string();
    assert!(
        !actions.contains("Change the anchor"),
        "it cannot apply an edit"
    );
}

#[test]
fn related_places_and_label_details_go_only_to_a_client_that_lists_them() {
    let project = shop();
    for is_listed in [true, false] {
        let features = json!({
            "publishDiagnostics": {"relatedInformation": is_listed},
            "completion": {"completionItem": {"labelDetailsSupport": is_listed}},
        });
        let mut editor = drifted(&project, declaring(features));
        assert_eq!(
            editor.diagnostics(PAY)[0]["relatedInformation"].is_array(),
            is_listed
        );
        editor.open(NOTE);
        let found = editor.request("textDocument/completion", editor.at(NOTE, "#cha$0rge"));
        assert_eq!(found["items"][0]["labelDetails"].is_object(), is_listed);
    }
}
