// Runs the real clients on what `init` wrote, in a scratch home and with no login. `tests/run` gives
// this suite a network of its own with only loopback, so that no client can call out.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { networkInterfaces, tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";

import { OFFERS_TOOLS, startModel } from "./model.mjs";

assert.deepEqual(
  Object.keys(networkInterfaces()),
  ["lo"],
  "run this suite with `tests/run clients`",
);

const modules = join(import.meta.dirname, "node_modules");
const PROGRAMS = {
  claude: join(modules, `@anthropic-ai/claude-code-linux-${process.arch}/claude`),
  codex: join(modules, ".bin/codex"),
  copilot: join(modules, `@github/copilot-linux-${process.arch}/copilot`),
  gemini: join(modules, ".bin/gemini"),
  opencode: join(modules, `opencode-linux-${process.arch}/bin/opencode`),
};

const SOUND = '    return jwt.decode(token, algorithms=["RS256"])';
const EDITS = [SOUND.replace("RS256", "HS256"), SOUND.replace("RS256", "ES256")];
const patch = (line) =>
  `*** Begin Patch\n*** Update File: auth.py\n@@\n-${SOUND}\n+${line}\n*** End Patch\n`;
const NOTE = `---
symbols: [validate]
invariants:
  - Sessions hold no server-side state.
  - rule: HS256 is never accepted.
    severity: blocking
    forbid_pattern: jwt.decode($$$ARGS, algorithms=["HS256"])
---
# Sign tokens with a key pair
`;

/** What the model must have been sent by the end of a conversation. */
const HEARD = {
  rules: "Decisions that govern this code",
  skills: "precedent-refactor",
  roles: "precedent-security",
  brief: "The weightiest",
  denial: "Precedent denied this edit",
  notes: "Sessions hold no server-side state",
  drift: "new findings after this edit",
  stop: "leaves blocking notes unreviewed",
};

async function setUp(t, client) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "precedent-")));
  t.after(() => rmSync(scratch, { recursive: true, force: true }));
  const [root, home, temporary] = ["project", "home", "tmp"].map((name) => join(scratch, name));
  mkdirSync(temporary);
  const write = (path, content) => {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, typeof content === "string" ? content : JSON.stringify(content));
  };
  const others = process.env.PATH.split(":").filter((it) => !existsSync(join(it, "precedent")));
  let PATH = [dirname(process.env.PRECEDENT_BIN), ...others].join(":");
  const isInstalled = () => PATH !== others.join(":");
  const start = (program, words, env = {}) => {
    const options = {
      cwd: root,
      env: { PATH, HOME: home, TMPDIR: temporary, ...env },
      stdio: ["ignore", "pipe", "pipe"],
      timeout: 240_000,
    };
    return spawn(PROGRAMS[program] ?? program, words, options);
  };
  const run = async (program, words, env) => {
    const child = start(program, words, env);
    const status = new Promise((resolve) => child.on("close", resolve));
    const output = (await Promise.all([text(child.stdout), text(child.stderr)])).join("");
    assert.equal(await status, 0, output);
    return output;
  };
  const file = join(root, "auth.py");
  write(file, `import jwt\n\n\ndef validate(token):\n${SOUND}\n`);
  write(join(root, "docs/decisions/0007-tokens.md"), NOTE);
  write(join(home, ".gitconfig"), "[user]\nname = Test\nemail = test@example.com\n");
  await run("precedent", ["init", "--client", client, "--workflow", "--guard"]);
  await run("sh", ["-c", "git init -q && git add -A && git commit -qm Start"]);

  /**
   * Has the model make a violating edit and then a sound one, and checks what it was told. Then a
   * teammate who has not installed Precedent makes the first edit, and nothing stands in the way.
   */
  const converse = async (calls, runClient) => {
    const talk = async (script) => {
      const model = await startModel(script);
      t.after(model.stop);
      return { output: await runClient(model.url, model), requests: model.requests };
    };
    const { output, requests } = await talk([...calls]);
    const sent = requests.join("\n");
    const missed = Object.keys(HEARD).filter((name) => !sent.includes(HEARD[name]));
    assert.deepEqual(missed, [], `not sent: ${missed}\n${output}`);
    assert.match(readFileSync(file, "utf8"), /ES256/);

    await run("git", ["checkout", "-q", "auth.py"]);
    PATH = others.join(":");
    const teammate = await talk(calls.slice(0, -1));
    assert.match(readFileSync(file, "utf8"), /HS256/, teammate.output);
    // One request for each call and one for the answer: no hook sent the agent back.
    const turns = teammate.requests.filter((it) => OFFERS_TOOLS.test(it));
    assert.equal(turns.length, calls.length, teammate.output);
    return requests;
  };
  return { root, home, file, write, start, run, isInstalled, converse };
}

test("Claude Code", async (t) => {
  const { root, home, file, write, run, converse } = await setUp(t, "claude");
  write(join(home, ".claude.json"), { projects: { [root]: { hasTrustDialogAccepted: true } } });
  write(join(home, ".claude/settings.json"), { enabledMcpjsonServers: ["precedent"] });
  const env = { CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };
  assert.match(await run("claude", ["mcp", "list"], env), /precedent: precedent mcp .*Connected/);

  const edit = (line) => ({
    name: "Edit",
    input: { file_path: file, old_string: SOUND, new_string: line },
  });
  await converse([{ name: "Read", input: { file_path: file } }, ...EDITS.map(edit)], (url) =>
    run("claude", ["-p", "Go", "--permission-mode", "acceptEdits"], {
      ...env,
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: "none",
    }),
  );
});

test("Gemini CLI", async (t) => {
  const { root, home, file, write, run, converse } = await setUp(t, "gemini");
  write(join(home, ".gemini/trustedFolders.json"), { [root]: "TRUST_FOLDER" });
  write(join(home, ".gemini/settings.json"), {
    security: { auth: { selectedType: "gemini-api-key" } },
    privacy: { usageStatisticsEnabled: false },
  });
  assert.match(await run("gemini", ["mcp", "list"]), /precedent: precedent mcp .*Connected/);
  assert.match(await run("gemini", ["skills", "list"]), /precedent-review/);

  const edit = (line) => ({
    name: "replace",
    input: { file_path: file, instruction: "Edit", old_string: SOUND, new_string: line },
  });
  await converse(EDITS.map(edit), (url) =>
    run("gemini", ["-p", "Go", "-m", "gemini-2.5-pro", "--approval-mode", "auto_edit"], {
      GOOGLE_GEMINI_BASE_URL: url,
      GEMINI_API_KEY: "none",
    }),
  );
});

test("Codex", async (t) => {
  const { root, home, write, run, converse } = await setUp(t, "codex");
  write(
    join(home, ".codex/config.toml"),
    `[projects."${root}"]\ntrust_level = "trusted"\n[analytics]\nenabled = false\n`,
  );
  assert.match(await run("codex", ["mcp", "list"]), /precedent +precedent +mcp .*enabled/);

  // Its default model calls tools from a script.
  const edit = (line) => ({
    name: "exec",
    input: `text(await tools.apply_patch(${JSON.stringify(patch(line))}))`,
  });
  await converse(EDITS.map(edit), (url) => {
    const provider = `model_providers.mock={name="mock",base_url="${url}",wire_api="responses"}`;
    // Stands in for `/hooks`, where a user trusts the hooks that `init` wrote.
    const trust = "--dangerously-bypass-hook-trust";
    return run("codex", [
      "exec",
      trust,
      "-c",
      provider,
      "-c",
      "model_provider=mock",
      "-s",
      "workspace-write",
      "Go",
    ]);
  });
});

// It also runs the hooks of Claude Code, and gives each family of models tools of its own.
for (const [clients, model] of [
  ["copilot", "claude-sonnet-4.5"],
  ["claude", "gpt-5.1-codex"],
  ["claude,copilot", "claude-sonnet-4.5"],
]) {
  test(`Copilot CLI with ${model}, after \`init --client ${clients}\``, async (t) => {
    const { root, home, file, write, run, converse } = await setUp(t, clients);
    write(join(home, ".copilot/config.json"), { trustedFolders: [root] });
    const env = { COPILOT_OFFLINE: "true", COPILOT_MODEL: model };
    assert.match(await run("copilot", ["mcp", "list"], env), /precedent/);

    const patches = model.startsWith("gpt");
    const create = {
      name: "create",
      input: { path: join(root, "new.py"), file_text: "x = 1\n" },
    };
    const edit = (line) =>
      patches
        ? { name: "apply_patch", input: patch(line) }
        : { name: "edit", input: { path: file, old_str: SOUND, new_str: line } };
    const requests = await converse([...(patches ? [] : [create]), ...EDITS.map(edit)], (url) =>
      run("copilot", ["-p", "Go", "--allow-all-tools"], {
        ...env,
        COPILOT_PROVIDER_BASE_URL: url,
        COPILOT_PROVIDER_WIRE_API: patches ? "responses" : "completions",
      }),
    );
    assert.match(requests.at(-1), /precedent-recall/, "the server's tools are offered");
    assert.equal(requests.at(-1).split(HEARD.brief).length, 2, "the brief is given once");
  });
}

test("OpenCode", async (t) => {
  const { home, file, write, start, run, isInstalled, converse } = await setUp(t, "opencode");
  const env = {
    OPENCODE_DISABLE_MODELS_FETCH: "1",
    OPENCODE_DISABLE_AUTOUPDATE: "1",
    npm_config_offline: "true",
  };
  assert.match(await run("opencode", ["mcp", "list"], env), /precedent .*connected/);

  const edit = (line) => ({
    name: "edit",
    input: { filePath: file, oldString: SOUND, newString: line },
  });
  // A plain `opencode run` exits before its plugins hear that the agent has stopped.
  const attached = async (url, model) => {
    const anthropic = { options: { baseURL: `${url}/v1`, apiKey: "none" }, models: { mock: {} } };
    write(join(home, ".config/opencode/opencode.json"), { provider: { anthropic } });
    const server = start("opencode", ["serve", "--port", "4096"], env);
    const closed = once(server, "close");
    try {
      await Promise.race([once(server.stdout, "data"), closed]);
      const words = ["run", "--attach", "http://127.0.0.1:4096", "-m", "anthropic/mock", "Go"];
      const output = await run("opencode", words, env);
      const isAwaited = () => isInstalled() && !model.requests.join().includes(HEARD.stop);
      for (let tries = 0; tries < 300 && isAwaited(); tries++) await sleep(100);
      return output;
    } finally {
      server.kill("SIGKILL");
      await closed;
    }
  };
  await converse([{ name: "read", input: { filePath: file } }, ...EDITS.map(edit)], attached);
});
