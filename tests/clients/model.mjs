// A scripted model on loopback. It speaks just enough of the Anthropic, OpenAI and Gemini streaming
// APIs to make the given tool calls in turn, and keeps every request, which shows what a client
// passed on from its hooks.
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

function anthropic(call, id) {
  const block = call
    ? { type: "tool_use", id, name: call.name, input: {} }
    : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "Done." };
  const usage = { input_tokens: 1, output_tokens: 1 };
  return [
    {
      type: "message_start",
      message: { id, type: "message", role: "assistant", model: "x", content: [], usage },
    },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

function openai(call, id) {
  const item = call
    ? { type: "custom_tool_call", call_id: id, ...call }
    : { type: "message", role: "assistant", id, content: [{ type: "output_text", text: "Done." }] };
  return [
    { type: "response.created", response: { id } },
    { type: "response.output_item.done", item },
    { type: "response.completed", response: { id, status: "completed", output: [item] } },
  ];
}

function chat(call, id) {
  const input = call && { name: call.name, arguments: JSON.stringify(call.input) };
  const delta = call
    ? { role: "assistant", tool_calls: [{ index: 0, id, type: "function", function: input }] }
    : { role: "assistant", content: "Done." };
  const choices = [{ index: 0, delta, finish_reason: call ? "tool_calls" : "stop" }];
  return [{ id, object: "chat.completion.chunk", model: "x", choices }];
}

function gemini(call) {
  const part = call ? { functionCall: { name: call.name, args: call.input } } : { text: "Done." };
  return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
}

const DIALECTS = [
  [/\/messages(\?|$)/, anthropic],
  [/\/responses$/, openai],
  [/\/chat\/completions$/, chat],
  [/:streamGenerateContent/, gemini],
];

/** Side requests, such as for a title, offer no tools. */
export const OFFERS_TOOLS = /"tools":\[\{/;

export async function startModel(calls) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = await text(request);
    const events = DIALECTS.find(([path]) => path.test(request.url))?.[1];
    if (!events || request.method !== "POST") return response.writeHead(404).end("{}");
    const call = OFFERS_TOOLS.test(body) ? calls.shift() : undefined;
    requests.push(body);
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of events(call, `call_${requests.length}`)) {
      response.write(
        `${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`,
      );
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    requests,
    stop: () => server.close().closeAllConnections(),
  };
}
