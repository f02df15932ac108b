// A scratch copy of the example project, for tests that open it in a real editor.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  cpSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const repository = path.resolve(import.meta.dirname, "../..");
export const binary = process.env.PRECEDENT_BIN ?? path.join(repository, "target/debug/precedent");

export class Example {
  scratch = realpathSync(mkdtempSync(path.join(tmpdir(), "precedent-editor-")));
  root = path.join(this.scratch, "storefront");
  /** The editor keeps its settings and state in the scratch folder, and looks there for programs. */
  env = {
    ...process.env,
    // With this, a `node --test` that an editor starts would take itself for part of ours, and run nothing.
    NODE_TEST_CONTEXT: undefined,
    HOME: this.scratch,
    XDG_CONFIG_HOME: path.join(this.scratch, "config"),
    XDG_DATA_HOME: path.join(this.scratch, "data"),
    XDG_CACHE_HOME: path.join(this.scratch, "cache"),
    PRECEDENT_CACHE_DIR: path.join(this.scratch, "cache/precedent"),
    PATH: [path.join(this.scratch, "bin"), process.env.PATH].join(path.delimiter),
  };

  started = [];

  constructor() {
    for (const signal of ["SIGINT", "SIGTERM"]) {
      process.once(signal, () => this.remove().finally(() => process.exit(1)));
    }
    const filter = (file) => path.basename(file) !== "node_modules";
    cpSync(path.join(repository, "examples/storefront"), this.root, { recursive: true, filter });
    this.run("git", "init", "--quiet", "--initial-branch=main");
    this.commit("Open the shop");
  }

  commit(message) {
    const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
    this.run("git", "add", "--all");
    this.run("git", ...identity, "commit", "--quiet", "--allow-empty", `--message=${message}`);
  }

  /** Reads a file of the project. */
  read(file) {
    return readFileSync(path.join(this.root, file), "utf8");
  }

  run(program, ...args) {
    return execFileSync(program, args, { cwd: this.root, env: this.env, encoding: "utf8" });
  }

  /** Starts a program in a process group of its own, so that remove() ends its children too. */
  start(program, ...args) {
    const child = spawn(program, args, { cwd: this.root, env: this.env, detached: true });
    child.stdout.resume();
    child.stderr.resume();
    this.started.push(child);
    return child;
  }

  /** Puts the binary under test on the PATH of whatever is started. */
  installBinary() {
    this.write("bin/precedent", `#!/bin/sh\nexec "${binary}" "$@"\n`, { mode: 0o755 });
  }

  /** Writes a file under the scratch folder, and returns its path. */
  write(file, content, options) {
    const target = path.join(this.scratch, file);
    mkdirSync(path.dirname(target), { recursive: true });
    writeFileSync(target, content, options);
    return target;
  }

  async remove() {
    for (const child of this.started.splice(0).filter(({ exitCode }) => exitCode === null)) {
      process.kill(-child.pid);
      await once(child, "exit");
    }
    rmSync(this.scratch, { recursive: true, force: true, maxRetries: 10 });
  }
}

/** Runs the check until it stops throwing, and throws its last error if it never does. */
export async function eventually(check, timeout = 60_000) {
  const deadline = Date.now() + timeout;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
      await sleep(200);
    }
  }
}
