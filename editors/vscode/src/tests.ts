// What the tests lens opens: a choice between running the tests and going to one.

import * as vscode from "vscode";
import { count, startOf } from "./editor";
import { locationsRequest, testRunsRequest } from "./protocol";
import type { ShowLocations, TestRun } from "./protocol";
import type { Server } from "./server";

interface Choice extends vscode.QuickPickItem {
  act: () => Thenable<unknown>;
}

/** False if there is no test to show. */
export async function showTests(server: Server, lens: ShowLocations): Promise<boolean> {
  const [places, runs] = await Promise.all([
    server.client.sendRequest(locationsRequest, lens),
    server.client.sendRequest(testRunsRequest, lens),
  ]);
  if (!places.length) return false;
  const runAll: Choice = {
    label: "$(play) Run the tests",
    detail: runs.map(({ line }) => line).join("; "),
    act: () => Promise.all(runs.map(run)),
  };
  const tests = places.map(({ label, uri, range }): Choice => {
    const file = vscode.Uri.parse(uri);
    return {
      label: `$(beaker) ${label}`,
      description: `${vscode.workspace.asRelativePath(file)}:${range.start.line + 1}`,
      act: () => vscode.window.showTextDocument(file, { selection: startOf(range) }),
    };
  });
  const choices = runs.length ? [runAll, ...tests] : tests;
  const options = { title: count(places.length, "test"), matchOnDescription: true };
  await (await vscode.window.showQuickPick(choices, options))?.act();
  return true;
}

/** As a task, which saves the files first. No shell is involved, so nothing needs quoting. */
function run({ folder, arguments: [program, ...args] }: TestRun): Thenable<unknown> {
  const cwd = vscode.Uri.parse(folder);
  const scope = vscode.workspace.getWorkspaceFolder(cwd) ?? vscode.TaskScope.Workspace;
  const execution = new vscode.ProcessExecution(program, args, { cwd: cwd.fsPath });
  const task = new vscode.Task({ type: "process" }, scope, "tests", "Precedent", execution, []);
  return vscode.tasks.executeTask(task);
}
