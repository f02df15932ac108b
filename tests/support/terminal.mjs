// A program in a terminal of its own, typed at and read through tmux.

import assert from "node:assert/strict";
import path from "node:path";
import { eventually } from "./example.mjs";

export class Terminal {
  constructor(example, columns = 220) {
    this.columns = columns;
    this.tmux = (...args) => example.run("tmux", "-S", path.join(example.scratch, "tmux"), ...args);
  }

  start(...command) {
    this.tmux("new-session", "-d", "-x", String(this.columns), "-y", "50", ...command);
  }

  stop() {
    this.tmux("kill-server");
  }

  type(text) {
    this.tmux("send-keys", "-l", "--", text);
  }

  press(key) {
    this.tmux("send-keys", key);
  }

  shows(text) {
    return eventually(() => assert.match(this.tmux("capture-pane", "-p"), text));
  }

  hides(text) {
    return eventually(() => assert.doesNotMatch(this.tmux("capture-pane", "-p"), text));
  }
}
