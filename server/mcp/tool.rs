//! Turns a question into a tool.

use std::panic::{AssertUnwindSafe, catch_unwind};

use anyhow::{Context, Result, anyhow};
use rmcp::model::{self, JsonObject, ToolAnnotations};
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{arguments, schema, tools::TOOLS};
use crate::api::{self, Question};
use crate::workspace::{Snapshot, Workspace};

pub(super) struct Tool {
    pub name: &'static str,
    pub writes: bool,
    schema: fn() -> JsonObject,
    ask: fn(JsonObject, Option<usize>, &Snapshot) -> Result<String>,
}

pub(super) const fn tool<Q: Question + DeserializeOwned + JsonSchema>(name: &'static str) -> Tool {
    Tool {
        name,
        writes: Q::WRITES,
        schema: schema::of::<Q>,
        ask: ask::<Q>,
    }
}

fn ask<Q: Question + DeserializeOwned>(
    arguments: JsonObject,
    budget: Option<usize>,
    snapshot: &Snapshot,
) -> Result<String> {
    let request: Q = serde_json::from_value(arguments.into()).context("bad arguments")?;
    let _span = tracing::debug_span!("tool", question = std::any::type_name::<Q>()).entered();
    snapshot.config().require_valid()?;
    let answer = request.answer(snapshot)?;
    Ok(api::render(
        &answer,
        &api::caveats(snapshot),
        budget.unwrap_or(Q::BUDGET),
    ))
}

impl Tool {
    pub(crate) fn listing(&self) -> model::Tool {
        let mut schema = (self.schema)();
        let description = schema.shift_remove("description");
        let description = description
            .as_ref()
            .and_then(Value::as_str)
            .unwrap_or_default()
            .to_owned();
        let mut hints = ToolAnnotations::new()
            .read_only(!self.writes)
            .open_world(false);
        // Each tool that writes can replace text: a note's, the last checkpoint or the last review.
        hints.destructive_hint = self.writes.then_some(true);
        model::Tool::new(self.name, description, schema).with_annotations(hints)
    }
}

/// A call whose arguments fit its tool's schema.
#[derive(Clone)]
pub(super) struct Call {
    pub tool: &'static Tool,
    pub workspace: Option<String>,
    /// All but `workspace`.
    pub arguments: JsonObject,
}

impl Call {
    pub(crate) fn parse(name: &str, arguments: JsonObject) -> Result<Self> {
        let tool = TOOLS
            .iter()
            .find(|tool| tool.name == name)
            .with_context(|| {
                format!(
                    "no tool `{name}`; {}",
                    arguments::choices(name, TOOLS.iter().map(|tool| tool.name).collect())
                )
            })?;
        let mut arguments = arguments::fit_object(arguments, &(tool.schema)())?;
        let workspace = arguments.shift_remove("workspace");
        let workspace = workspace
            .as_ref()
            .and_then(Value::as_str)
            .filter(|path| !path.is_empty());
        Ok(Self {
            tool,
            workspace: workspace.map(str::to_owned),
            arguments,
        })
    }

    /// Blocks until the workspace is up to date. A panic costs this reply and nothing else.
    pub(crate) fn answer(mut self, workspace: &Workspace) -> Result<String> {
        let budget = self
            .arguments
            .shift_remove("budget")
            .and_then(|budget| budget.as_u64());
        let budget = budget
            .filter(|&budget| budget > 0)
            .map(|budget| budget as usize);
        let ask = || (self.tool.ask)(self.arguments, budget, &workspace.fresh_snapshot());
        catch_unwind(AssertUnwindSafe(ask)).unwrap_or_else(|_| {
            Err(anyhow!(
                "`{}` hit a bug in precedent; please report it",
                self.tool.name
            ))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_costs_one_reply() {
        const BROKEN: Tool = Tool {
            name: "broken",
            writes: false,
            schema: JsonObject::new,
            ask: |_, _, _| panic!("on purpose"),
        };
        let folder = tempfile::tempdir().unwrap();
        // SAFETY: these tests read the environment only through `std`, which locks it.
        unsafe { std::env::set_var("PRECEDENT_CACHE_DIR", folder.path().join("cache")) };
        let workspace = Workspace::open(folder.path()).unwrap();
        let call = Call {
            tool: &BROKEN,
            workspace: None,
            arguments: JsonObject::new(),
        };
        assert!(
            call.answer(&workspace)
                .unwrap_err()
                .to_string()
                .contains("`broken` hit a bug")
        );
        let status = Call::parse("status", JsonObject::new()).unwrap();
        assert!(status.answer(&workspace).unwrap().contains("0 files"));
    }
}
