// OpenAI's Responses API, which Codex also uses.
import { callTool, getContentText } from "../model-server.ts";
import { type Item, type Protocol, signature, splitArguments, type Wire } from "./protocol.ts";

const parseTool = ({ name, description, parameters }: Wire) => ({ name, description, parameters });

function parseItems(item: Wire): Item[] {
  switch (item.type ?? "message") {
    case "message": {
      const role = item.role === "developer" ? "system" : item.role;
      return [{ role, kind: "text", id: item.id, text: getContentText(item.content) }];
    }
    case "reasoning":
      return [{ role: "assistant", kind: "reasoning", id: item.id, signature: item.encrypted_content }];
    case "function_call":
      return [
        { role: "assistant", kind: "call", id: item.call_id, call: callTool(item.name, JSON.parse(item.arguments)) },
      ];
    case "function_call_output":
      return [{ role: "user", kind: "result", id: item.call_id, text: getContentText(item.output) }];
    case "additional_tools":
      return [{ role: "system", kind: "tools", tools: item.tools.map(parseTool) }];
    case "configuration_update":
      return [];
    default:
      throw new Error(`The OpenAI mock does not support the item ${JSON.stringify(item)}`);
  }
}

/** A strict schema is closed, and requires all of its properties, at every depth. */
function isStrict(schema: Wire): boolean {
  const properties = Object.entries(schema.properties ?? {});
  const isClosed = schema.additionalProperties === false && properties.every(([key]) => schema.required?.includes(key));
  const nested = [
    ...properties.map(([, each]) => each),
    ...(schema.anyOf ?? []),
    ...(schema.items ? [schema.items] : []),
  ];
  return (schema.type !== "object" || isClosed) && nested.every(isStrict);
}

export const responses: Protocol = {
  parseRequest({ instructions = "", tools = [], input }) {
    const items: Item[] = input.flatMap(parseItems);
    const leading = items.splice(
      0,
      items.findIndex(({ role }) => role !== "system"),
    );
    const head = {
      prompt: instructions + leading.map(({ text }) => text ?? "").join(""),
      tools: [...tools.map(parseTool), ...leading.flatMap((item) => item.tools ?? [])],
    };
    return { head, items };
  },

  createResponse(reply, requestNumber) {
    const status = "completed";
    const output: Wire[] = [
      { type: "reasoning", id: `rs_${requestNumber}`, summary: [], encrypted_content: signature(requestNumber) },
      ...reply.map((part, index) => {
        const id = `${requestNumber}_${index}`;
        if (typeof part === "string")
          return {
            type: "message",
            id: `msg_${id}`,
            role: "assistant",
            content: [{ type: "output_text", text: part }],
          };
        const { tool: name, input } = part;
        return { type: "function_call", id: `fc_${id}`, call_id: `call_${id}`, name, arguments: JSON.stringify(input) };
      }),
    ];
    const id = `resp_${requestNumber}`;
    const usage = { input_tokens: 50, output_tokens: 5, total_tokens: 55 };
    const events = [
      { type: "response.created", response: { id } },
      ...output.flatMap((item, output_index) => {
        const deltas = item.arguments ? splitArguments(JSON.parse(item.arguments)) : [];
        return [
          {
            type: "response.output_item.added",
            output_index,
            item: item.arguments ? { ...item, arguments: "" } : item,
          },
          ...deltas.map((delta) => ({ type: "response.function_call_arguments.delta", output_index, delta })),
          { type: "response.output_item.done", output_index, item: { ...item, status } },
        ];
      }),
      { type: "response.completed", response: { id, status, output, usage } },
    ];
    return { events, items: output.flatMap(parseItems) };
  },

  findViolations({ tools = [], input }) {
    const orphans = input.filter(
      ({ type, id }: Wire, index: number) =>
        type === "reasoning" && !input[index + 1]?.id?.endsWith(`${id.slice("rs".length)}_0`),
    );
    const declared = [...tools, ...input.flatMap((item: Wire) => item.tools ?? [])];
    const nonStrictTools = declared.filter(({ strict, parameters }) => strict && !isStrict(parameters));
    return [
      ...orphans.map(({ id }: Wire) => `${id} lacks the item that followed it`),
      ...nonStrictTools.map(({ name }) => `the schema of ${name} is declared strict, but is not`),
    ];
  },
};
