// Written by `precedent init`: passes OpenCode's events to `precedent hook`.
import { execFile } from "node:child_process";

const GUARD = false;
const EDIT_TOOLS = ["edit", "write", "multiedit", "patch", "apply_patch"];

/**
 * @typedef {{ decision?: string, reason?: string, context?: string, systemMessage?: string }} Reply
 * @typedef {{ tool: string, sessionID: string, args?: unknown, wasSentBack?: boolean }} Call
 */

/** @param {{ directory: string, client: any }} project */
export const Precedent = async ({ directory, client }) => {
  /** The warnings so far. A teammate without the program is told so once. */
  const shown = new Set();

  /**
   * Never rejects: a hook that fails lets the agent go on.
   * @param {string} event
   * @param {Partial<Call>} call
   * @returns {Promise<Reply>}
   */
  const hook = async (event, { sessionID, tool, args, wasSentBack }) => {
    /** @type {Reply} */
    const reply = await new Promise((resolve, reject) => {
      const words = ["hook", event, "--client", "opencode"];
      const child = execFile(
        "precedent",
        words,
        { cwd: directory, timeout: 60_000 },
        (error, stdout) => (error ? reject(error) : resolve(stdout)),
      );
      child.stdin?.on("error", reject);
      child.stdin?.end(
        JSON.stringify({
          cwd: directory,
          session_id: sessionID,
          tool_name: tool,
          tool_input: args,
          stop_hook_active: wasSentBack,
        }),
      );
    })
      .then(JSON.parse)
      .catch((error) => ({ systemMessage: `precedent checked nothing: ${error.message}` }));
    if (reply.systemMessage && !shown.has(reply.systemMessage)) {
      shown.add(reply.systemMessage);
      client.tui
        .showToast({ body: { message: reply.systemMessage, variant: "warning" } })
        .catch(() => {});
    }
    return reply;
  };

  /** @type {Map<string | undefined, Promise<Reply>>} */
  const briefs = new Map();
  /** The agent and model of each session, which a message from `stop` must not change. */
  const speakers = new Map();
  /** The sessions that the user or an error has stopped, and those that `stop` has sent back. */
  const [interrupted, sentBack] = [new Set(), new Set()];

  return {
    /** @type {(input: { sessionID?: string }, output: { system: string[] }) => Promise<void>} */
    "experimental.chat.system.transform": async ({ sessionID }, output) => {
      const brief = briefs.get(sessionID) ?? hook("start", { sessionID });
      briefs.set(sessionID, brief);
      const { context } = await brief;
      if (context) output.system.push(context);
    },

    /** @type {(call: Call, output: { args: unknown }) => Promise<void>} */
    "tool.execute.before": async (call, { args }) => {
      const event = EDIT_TOOLS.includes(call.tool)
        ? "pre-edit"
        : GUARD && call.tool === "bash" && "pre-shell";
      const reply = event ? await hook(event, { ...call, args }) : {};
      if (reply.decision === "deny") throw new Error(reply.reason);
    },

    /** @type {(call: Call, result: { output: string }) => Promise<void>} */
    "tool.execute.after": async (call, result) => {
      const { context } = EDIT_TOOLS.includes(call.tool) ? await hook("post-edit", call) : {};
      if (context) result.output += `\n\n${context}`;
    },

    /** @type {(input: { event: { type: string, properties: { sessionID: string } } }) => Promise<void>} */
    event: async ({ event: { type, properties } }) => {
      const { sessionID } = properties;
      if (type === "session.compacted") briefs.delete(sessionID);
      if (type === "session.error") interrupted.add(sessionID);
      if (type !== "session.idle" || interrupted.delete(sessionID)) return;
      // A subagent's work is judged with its parent's.
      const path = { id: sessionID };
      if ((await client.session.get({ path })).data?.parentID) return;
      const { reason } = await hook("stop", { sessionID, wasSentBack: sentBack.delete(sessionID) });
      if (!reason) return;
      sentBack.add(sessionID);
      const parts = [{ type: "text", text: reason }];
      await client.session.promptAsync({ path, body: { ...speakers.get(sessionID), parts } });
    },

    /** @type {(input: { sessionID: string, agent?: string, model?: unknown }) => Promise<void>} */
    "chat.message": async ({ sessionID, agent, model }) => {
      speakers.set(sessionID, { agent, model });
      interrupted.delete(sessionID);
    },
  };
};
