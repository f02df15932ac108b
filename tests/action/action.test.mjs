// The scripts of action.yml, run as a runner would, against a mock of GitHub's API on loopback.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import path from "node:path";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { Example, binary, repository } from "../support/example.mjs";

const BOT = { login: "github-actions[bot]", type: "Bot" };
const PERSON = { login: "someone", type: "User" };
const MARKER = "<!-- precedent . -->";
const VIOLATION = 'import { chargeCard } from "../payments/charge";\nexport { chargeCard };\n';

/** The comments of pull request 7. It notes each request that writes. */
class GitHub {
  comments = [];
  writes = [];
  /** The owner of the token. */
  user = BOT;
  /** The status that every write gets, if it fails. */
  refusal;

  server = createServer(async (request, response) => {
    const [status, body] = this.answer(request, await text(request));
    response.writeHead(status).end(JSON.stringify(body));
  });

  add(user, body) {
    this.comments.push({ id: 2 ** 32 + this.comments.length, user, body });
    return this.comments.at(-1);
  }

  answer({ method, url, headers }, sent) {
    const { pathname, searchParams } = new URL(url, "http://mock");
    if (headers.authorization !== "Bearer token") return [401, {}];
    if (pathname === "/user") return this.user === BOT ? [403, {}] : [200, this.user];
    if (method !== "GET") this.writes.push(method);
    if (method !== "GET" && this.refusal) return [this.refusal, {}];
    if (pathname === "/repos/co/shop/issues/7/comments") {
      if (method === "POST") return [201, this.add(this.user, JSON.parse(sent).body)];
      const [page, size] = ["page", "per_page"].map((name) => Number(searchParams.get(name)));
      return [200, this.comments.slice((page - 1) * size, page * size)];
    }
    const comment = this.comments.find((it) => url === `/repos/co/shop/issues/comments/${it.id}`);
    if (!comment) return [404, {}];
    if (method === "PATCH") return [200, Object.assign(comment, JSON.parse(sent))];
    this.comments.splice(this.comments.indexOf(comment), 1);
    return [204];
  }
}

/** A pull request from the branch `topic` to `main`. */
class PullRequest extends Example {
  github = new GitHub();

  static async open(context) {
    const pull = new PullRequest();
    await once(pull.github.server.listen(0, "127.0.0.1"), "listening");
    context.after(() => {
      pull.github.server.close();
      return pull.remove();
    });
    pull.openedAt = pull.git("rev-parse", "main");
    pull.git("branch", "topic");
    return pull;
  }

  git(...args) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    return this.run("git", ...identity, ...args).trim();
  }

  push(branch, file, added) {
    this.git("checkout", "--quiet", branch);
    appendFileSync(path.join(this.root, file), added);
    this.git("add", "--all");
    this.git("commit", "--quiet", "--message=Work");
  }

  /** Runs the job on the commit that GitHub makes, or on `ref`. */
  async job({ ref, ...variables } = {}) {
    this.git("update-ref", "refs/remotes/origin/main", "main");
    this.git("checkout", "--quiet", "--detach", "main");
    this.git("merge", "--quiet", "--no-ff", "--message=Merge topic into main", "topic");
    const output = this.write("runner/output", "");
    const env = {
      ...this.env,
      no_proxy: "127.0.0.1",
      GITHUB_API_URL: `http://127.0.0.1:${this.github.server.address().port}`,
      GITHUB_SERVER_URL: "https://github.example",
      GITHUB_REPOSITORY: "co/shop",
      GITHUB_EVENT_NAME: "pull_request",
      GITHUB_BASE_REF: "main",
      GITHUB_SHA: this.git("rev-parse", "HEAD"),
      GITHUB_OUTPUT: output,
      GITHUB_STEP_SUMMARY: this.write("runner/summary", ""),
      RUNNER_TEMP: path.dirname(output),
      PRECEDENT: binary,
      BASE: "auto",
      EVENT_BASE: this.openedAt,
      PULL_REQUEST_HEAD: this.git("rev-parse", "topic"),
      STRICT: "false",
      WORKSPACE: ".",
      SARIF_FILE: "",
      TOKEN: "token",
      PULL_REQUEST: "7",
      ...variables,
    };
    if (ref) this.git("checkout", "--quiet", "--detach", ref);
    const check = await this.step("check.sh", env);
    const file = /^comment-file=(.*)$/m.exec(readFileSync(output, "utf8"))?.[1];
    const comment = file && (await this.step("comment.sh", { ...env, COMMENT_FILE: file }));
    return { check, comment };
  }

  step(script, env) {
    const file = path.join(repository, ".github/action", script);
    return new Promise((resolve) => {
      execFile("bash", [file], { cwd: this.root, env }, (error, stdout, stderr) =>
        resolve({ status: error?.code ?? 0, log: stdout + stderr }),
      );
    });
  }
}

test("one comment is posted, left alone, updated and deleted", async (context) => {
  const pull = await PullRequest.open(context);
  const { github } = pull;
  for (let count = 0; count < 130; count++) github.add(PERSON, `${MARKER}\nnot the action's`);
  const ours = () => github.comments.filter((it) => it.user === BOT).map((it) => it.body);

  pull.push("topic", "README.md", "More words.\n");
  assert.deepEqual((await pull.job()).comment, { status: 0, log: "" });
  assert.deepEqual(github.writes, []);

  pull.push("topic", "src/api/first.ts", VIOLATION);
  const { check } = await pull.job();
  assert.equal(check.status, 1);
  assert.match(check.log, /^::error file=src\/api\/first.ts.*::src\/api\/first.ts:1: /m);
  const merge = pull.git("rev-parse", "HEAD");
  const link = `(https://github.example/co/shop/blob/${merge}/src/api/first.ts#L1)`;
  assert.ok(ours()[0].includes(link), ours()[0]);

  await pull.job({ ref: merge });
  assert.deepEqual(github.writes, ["POST"]);

  pull.push("topic", "src/api/second.ts", VIOLATION);
  await pull.job();
  assert.match(ours().join(), /second.ts/);

  pull.git("branch", "--force", "topic", "topic~2");
  assert.equal((await pull.job()).check.status, 0);
  assert.deepEqual(github.writes, ["POST", "PATCH", "DELETE"]);
  assert.deepEqual([ours(), github.comments.length], [[], 130]);
});

test("a person's token updates that person's comment", async (context) => {
  const pull = await PullRequest.open(context);
  pull.github.user = PERSON;
  const [others, own] = [BOT, PERSON].map((user) => pull.github.add(user, MARKER));
  pull.push("topic", "src/api/first.ts", VIOLATION);
  await pull.job();
  assert.equal(others.body, MARKER);
  assert.match(own.body, /first.ts/);
});

test("a token that may only read is a warning, and any other failure an error", async (context) => {
  const pull = await PullRequest.open(context);
  pull.push("topic", "src/api/first.ts", VIOLATION);
  for (const [refusal, status, log] of [
    [403, 0, /^::warning .*pull-requests: write/],
    [500, 1, /^::error .*500/],
  ]) {
    pull.github.refusal = refusal;
    const { comment } = await pull.job();
    assert.equal(comment.status, status);
    assert.match(comment.log, log);
  }
});

test("a pull request is not blamed for what main has gained", async (context) => {
  const pull = await PullRequest.open(context);
  pull.push("topic", "README.md", "More words.\n");
  pull.push("main", "src/api/theirs.ts", VIOLATION);
  const status = async (options) => (await pull.job(options)).check.status;
  assert.equal(await status(), 0);
  assert.equal(await status({ BASE: pull.openedAt }), 1);

  // The head of the branch is checked out, and is itself a merge.
  pull.git("checkout", "--quiet", "topic");
  pull.git("merge", "--quiet", "--no-edit", "main");
  assert.equal(await status({ ref: "topic" }), 0);
});

test("other events have their own base, or none", async (context) => {
  const pull = await PullRequest.open(context);
  pull.push("topic", "src/api/first.ts", VIOLATION);
  const push = { GITHUB_EVENT_NAME: "push", PULL_REQUEST_HEAD: "", EVENT_BASE: "" };
  const everything = await pull.job(push);
  assert.deepEqual([everything.check.status, everything.comment], [1, undefined]);

  const queued = { ...push, GITHUB_EVENT_NAME: "merge_group" };
  const { check } = await pull.job({ ...queued, EVENT_BASE: pull.git("rev-parse", "topic") });
  assert.equal(check.status, 0);

  const target = { GITHUB_EVENT_NAME: "pull_request_target", GITHUB_SHA: pull.openedAt };
  assert.equal((await pull.job({ ...target, ref: "main" })).check.status, 2);
});

test("action.yml gives each script the variables that it reads", () => {
  const action = readFileSync(path.join(repository, "action.yml"), "utf8");
  for (const script of ["check.sh", "comment.sh"]) {
    const step = action.split(/^ {4}- /m).find((it) => it.includes(`action/${script}`));
    const source = readFileSync(path.join(repository, ".github/action", script), "utf8");
    for (const [, name] of source.matchAll(/\$(?!GITHUB_|RUNNER_)([A-Z_]+)/g)) {
      assert.ok(step.includes(` ${name}: `) || source.includes(`\n${name}=`), `${script}: ${name}`);
    }
  }
});
