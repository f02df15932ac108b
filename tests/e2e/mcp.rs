//! What all tools have in common: schemas, arguments, budgets, workspaces and freshness.

use serde_json::{Value, json};

use crate::support::{CHARGE_ONCE, McpClient, Project};

fn assert_plain(schema: &Value) {
    for (keyword, value) in schema.as_object().unwrap() {
        match keyword.as_str() {
            "type" | "description" => assert!(value.is_string(), "{schema}"),
            "enum" | "required" => assert!(
                value.as_array().unwrap().iter().all(Value::is_string),
                "{schema}"
            ),
            "items" => assert_plain(value),
            "properties" => value.as_object().unwrap().values().for_each(assert_plain),
            _ => panic!("`{keyword}` in {schema}"),
        }
    }
    match schema["type"].as_str().unwrap() {
        "array" => assert!(schema["items"].is_object(), "{schema}"),
        "object" => assert!(
            schema["properties"]
                .as_object()
                .is_some_and(|known| !known.is_empty()),
            "{schema}"
        ),
        _ => {}
    }
}

#[test]
fn the_tool_list_is_short_and_plain() {
    let project = Project::new("");
    let mut agent = project.mcp();
    let tools = agent.request("tools/list", json!({}))["result"]["tools"].take();
    let size = tools.to_string().len() + agent.greeting["instructions"].as_str().unwrap().len();
    assert!(size <= 8_000, "{size} characters");
    let mut writers = Vec::new();
    for tool in tools.as_array().unwrap() {
        assert_plain(&tool["inputSchema"]);
        assert_ne!(tool["description"], "");
        assert_eq!(tool["annotations"]["openWorldHint"], false);
        if !tool["annotations"]["readOnlyHint"].as_bool().unwrap() {
            assert_eq!(tool["annotations"]["destructiveHint"], true);
            writers.push(tool["name"].as_str().unwrap());
        }
    }
    writers.sort_unstable();
    assert_eq!(writers, ["checkpoint", "confirm", "record"]);
}

#[test]
fn plain_slips_in_arguments_are_forgiven() {
    let project = Project::committed(CHARGE_ONCE);
    let mut agent = project.mcp();
    let expected = agent.call("review", json!({"targets": ["charge"], "budget": 500}));
    assert!(expected.contains("Charge once"), "{expected}");
    for arguments in [
        json!({"targets": "charge", "budget": "500"}),
        json!({"targets": "[\"charge\"]", "budget": 500.0, "base": null}),
        json!({"Target": "charge", "budget": [500], "staged": "False", "workspace": ""}),
    ] {
        assert_eq!(agent.call("review", arguments), expected);
    }
}

#[test]
fn a_wrong_call_is_told_what_would_be_right() {
    let project = Project::new(CHARGE_ONCE);
    let mut agent = project.mcp();
    for (tool, arguments, message) in [
        (
            "reveiw",
            json!({}),
            "no tool `reveiw`; did you mean `review`?",
        ),
        (
            "review",
            json!({"tragets": []}),
            "no argument `tragets`; did you mean `targets`?",
        ),
        ("symbol", json!({}), "the argument `symbol` is required"),
        (
            "status",
            json!({"budget": "many"}),
            "argument `budget`: must be of the type integer",
        ),
        (
            "status",
            json!({"budget": -1}),
            "argument `budget`: must be a whole number",
        ),
    ] {
        let error = agent.try_call(tool, arguments).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
    assert!(agent.call("status", json!({})).contains("2 symbols"));
}

#[test]
fn a_long_answer_keeps_to_its_budget_and_gives_the_true_total() {
    let project = Project::new(CHARGE_ONCE);
    let callers: String = (0..3_000)
        .map(|n| format!("def caller_{n}():\n    charge()\n"))
        .collect();
    project.write("many.py", format!("from pay import charge\n{callers}"));
    let mut agent = project.mcp();
    for budget in [200, 2_000] {
        let text = agent.call(
            "symbol",
            json!({"symbol": "charge", "show": "callers", "budget": budget}),
        );
        assert!(precedent::internals::tokens(&text) <= budget, "{text}");
        assert!(
            text.find("Charge once").unwrap() < text.find("3001").unwrap(),
            "{text}"
        );
        assert!(text.contains("raise budget"), "{text}");
    }
}

#[test]
fn a_call_sees_every_write_before_it() {
    let project = Project::committed(CHARGE_ONCE);
    let mut agent = project.mcp();
    for round in 0..60 {
        project.write(
            &format!("new{}/deep/use.py", round / 2),
            format!("from pay import charge\ndef use{round:02}():\n    charge()\n"),
        );
        let text = agent.call("symbol", json!({"symbol": "charge", "show": "callers"}));
        assert!(text.contains(&format!("use{round:02}")), "{text}");
        // Lets the watcher start, so that both ways of being fresh are tried.
        std::thread::sleep(std::time::Duration::from_millis(if round == 4 {
            400
        } else {
            0
        }));
    }
}

#[test]
fn notes_that_git_ignores_are_followed() {
    let project = Project::committed("//- /.gitignore\n/docs\n/private\n//- /docs/README.md\n");
    let mut agent = project.mcp();
    let mut notes = || {
        agent
            .call("status", json!({}))
            .lines()
            .find(|line| line.starts_with("notes:"))
            .unwrap()
            .to_owned()
    };
    assert!(notes().starts_with("notes: none"));
    std::thread::sleep(std::time::Duration::from_millis(400));
    project.write("docs/decisions/a.md", "# A\n");
    assert_eq!(notes(), "notes: 1, 1 in force");
    project.write_all(
        "//- /.precedent/config.toml\nnotes = 'private/notes'\n//- /private/notes/b.md\n# B\n",
    );
    assert_eq!(notes(), "notes: 2, 2 in force");
    project.write("private/notes/b.md", "---\nstatus: rejected\n---\n# B\n");
    assert_eq!(notes(), "notes: 2, 1 in force");
}

#[test]
fn a_running_server_notices_git_init_and_a_broken_config() {
    let project = Project::new(CHARGE_ONCE);
    let mut agent = project.mcp();
    assert!(agent.call("status", json!({})).contains("(no git)"));
    project.git("init -q");
    project.commit("Start");
    assert!(
        agent
            .call("status", json!({}))
            .contains(&project.git("rev-parse HEAD")[..8])
    );
    project.write(".precedent/config.toml", "notes = [");
    assert!(
        agent
            .try_call("status", json!({}))
            .unwrap_err()
            .starts_with(".precedent/config.toml:1: ")
    );
    project.remove(".precedent/config.toml");
    assert!(agent.call("status", json!({})).contains("2 symbols"));
}

#[test]
fn a_workspace_must_be_a_root_a_worktree_or_named_by_the_user() {
    let [project, named, root, stranger] = [CHARGE_ONCE; 4].map(Project::committed);
    project.git("worktree add -q ../branch");
    let mut command = project.command("mcp --workspace");
    command.arg(named.root());
    let mut agent = McpClient::start(
        command,
        Some(json!([{"uri": format!("file://{}", root.root().display())}])),
    );
    for folder in [named.root(), root.root(), &project.outside("branch")] {
        let status = agent.call("status", json!({"workspace": folder.join("docs")}));
        assert!(
            status.starts_with(&format!("workspace: {} ", folder.display())),
            "{status}"
        );
    }
    for folder in [
        stranger.root(),
        &project.path(".."),
        &project.outside("missing"),
    ] {
        let error = agent
            .try_call("status", json!({"workspace": folder}))
            .unwrap_err();
        assert!(error.contains("precedent mcp --workspace DIR"), "{error}");
    }
}

#[test]
fn started_in_the_home_folder_it_serves_the_clients_root() {
    let project = Project::committed(CHARGE_ONCE);
    let roots = json!([{"uri": format!("file://{}", project.root().display())}]);
    let status =
        McpClient::start(project.command("-C ../home mcp"), Some(roots)).call("status", json!({}));
    assert!(status.contains("2 symbols"), "{status}");
    let refusal =
        McpClient::start(project.command("-C ../home mcp"), None).try_call("status", json!({}));
    assert!(refusal.unwrap_err().contains("precedent -C DIR mcp"));
}

#[test]
fn the_server_exits_when_stdin_closes() {
    let project = Project::committed(CHARGE_ONCE);
    assert_eq!(project.text("mcp"), "");
    assert!(project.mcp().close().success());
}
