// Gemini's streamGenerateContent.
import { callTool, getContentText } from "../model-server.ts";
import { type Item, type Protocol, signature, type Wire } from "./protocol.ts";

function parseItem(role: string, { text, functionCall, functionResponse, thoughtSignature }: Wire): Item {
  const item = { role: role === "model" ? "assistant" : "user", signature: thoughtSignature } as const;
  if (functionCall)
    return { ...item, kind: "call", id: functionCall.id, call: callTool(functionCall.name, functionCall.args) };
  if (!functionResponse) return { ...item, kind: "text", text };
  const { output, error } = functionResponse.response;
  return { ...item, kind: "result", id: functionResponse.id, text: output ?? error };
}

export const gemini: Protocol = {
  declaresToolsAtHeadOnly: true,

  parseRequest: ({ systemInstruction, tools = [], contents }) => ({
    head: {
      prompt: getContentText(systemInstruction?.parts),
      tools: tools
        .flatMap(({ functionDeclarations }: Wire) => functionDeclarations)
        .map(({ name, description, parametersJsonSchema: parameters }: Wire) => ({ name, description, parameters })),
    },
    items: contents.flatMap(({ role, parts }: Wire) => parts.map((part: Wire) => parseItem(role, part))),
  }),

  createResponse(reply, requestNumber) {
    const parts: Wire[] = reply.map((replyPart, index) =>
      typeof replyPart === "string"
        ? { text: replyPart }
        : { functionCall: { id: `call-${requestNumber}-${index}`, name: replyPart.tool, args: replyPart.input } },
    );
    const signed = parts.find((part) => part.functionCall) ?? parts.at(-1);
    signed.thoughtSignature = signature(requestNumber);
    const chunk = {
      candidates: [{ content: { role: "model", parts }, finishReason: "STOP" }],
      usageMetadata: { promptTokenCount: 50, candidatesTokenCount: 5, totalTokenCount: 55 },
    };
    return { events: [chunk], items: parts.map((part) => parseItem("model", part)) };
  },

  // Since Gemini 3, each reply after the last user text must have a signature on its first call.
  findViolations({ contents }) {
    const lastUserTextIndex = contents.findLastIndex(
      ({ role, parts }: Wire) => role === "user" && parts.some((part: Wire) => part.text),
    );
    return contents
      .slice(lastUserTextIndex)
      .flatMap(({ parts }: Wire) => parts.find((part: Wire) => part.functionCall) ?? [])
      .filter(({ thoughtSignature }: Wire) => !thoughtSignature)
      .map(({ functionCall }: Wire) => `the call of ${functionCall.name} is not signed`);
  },
};
