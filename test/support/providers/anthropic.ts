// Anthropic's Messages API.
import { callTool, getContentText } from "../model-server.ts";
import { type Item, type Protocol, signature, splitArguments, type Wire } from "./protocol.ts";

const parseTool = ({ name, description, input_schema }: Wire) => ({ name, description, parameters: input_schema });

const getBlocks = ({ content }: Wire): Wire[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

function parseItem(role: Item["role"], block: Wire): Item {
  switch (block.type) {
    case "text":
      return { role, kind: "text", text: block.text };
    case "thinking":
      return { role, kind: "reasoning", text: block.thinking, signature: block.signature };
    case "tool_use":
      return { role, kind: "call", id: block.id, call: callTool(block.name, block.input) };
    case "tool_result":
      return { role, kind: "result", id: block.tool_use_id, text: getContentText(block.content) };
    case "tool_addition":
      return { role, kind: "tools", tools: [parseTool(block.tool.definition ?? block.tool)] };
    default:
      throw new Error(`The Anthropic mock does not support the block ${JSON.stringify(block)}`);
  }
}

/** Returns the empty start block and the deltas that stream `block`. */
function splitBlock(block: Wire): [start: Wire, deltas: Wire[]] {
  if (block.type === "text") return [{ ...block, text: "" }, [{ type: "text_delta", text: block.text }]];
  if (block.type === "tool_use")
    return [
      { ...block, input: {} },
      splitArguments(block.input).map((partial_json) => ({ type: "input_json_delta", partial_json })),
    ];
  const deltas = [
    { type: "thinking_delta", thinking: block.thinking },
    { type: "signature_delta", signature: block.signature },
  ];
  return [{ type: "thinking", thinking: "" }, deltas];
}

export const anthropic: Protocol = {
  parseRequest: ({ system, tools = [], messages }) => ({
    head: { prompt: getContentText(system), tools: tools.filter((tool: Wire) => !tool.defer_loading).map(parseTool) },
    items: messages.flatMap((message: Wire) => getBlocks(message).map((block) => parseItem(message.role, block))),
  }),

  createResponse(reply, requestNumber) {
    const blocks = [
      { type: "thinking", thinking: "Let me see.", signature: signature(requestNumber) },
      ...reply.map((part, index) =>
        typeof part === "string"
          ? { type: "text", text: part }
          : { type: "tool_use", id: `toolu_${requestNumber}_${index}`, name: part.tool, input: part.input },
      ),
    ];
    const stop_reason = blocks.some(({ type }) => type === "tool_use") ? "tool_use" : "end_turn";
    const events = [
      { type: "message_start", message: { id: `msg_${requestNumber}`, usage: { input_tokens: 50, output_tokens: 0 } } },
      ...blocks
        .map(splitBlock)
        .flatMap(([content_block, deltas], index) => [
          { type: "content_block_start", index, content_block },
          ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
          { type: "content_block_stop", index },
        ]),
      { type: "message_delta", delta: { stop_reason }, usage: { output_tokens: 5 } },
      { type: "message_stop" },
    ];
    return { events, items: blocks.map((block) => parseItem("assistant", block)) };
  },

  findViolations({ tools = [], messages }) {
    const blocks: Wire[] = messages.flatMap(getBlocks);
    const badIds = blocks.filter(({ type, id }) => type === "tool_use" && !/^[\w-]{1,64}$/.test(id));
    const unions = tools.filter(({ input_schema: schema }: Wire) => schema.anyOf ?? schema.oneOf ?? schema.allOf);
    return [
      ...badIds.map(({ id }) => `the id ${id} is not allowed`),
      ...unions.map(({ name }: Wire) => `the schema of ${name} is a union`),
    ];
  },
};
