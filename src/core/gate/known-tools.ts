import { QUESTION_TOOLS } from "../tools.ts";

export type ToolInput = Readonly<Record<string, unknown>>;

/** The policy for one or more tools of Pi or of other extensions. */
export interface KnownTool {
  readonly names: readonly string[];
  /** Returns whether a call with `input` only reads or prompts the user. If undefined, no call is read-only. */
  readonly isReadOnly?: (input: ToolInput) => boolean;
  /** Calls that are not read-only delegate to an agent, server or interpreter that the gate cannot inspect. */
  readonly delegates?: true;
  /** If set, calls that are not read-only are blocked with this reason. */
  readonly changeReason?: string;
  /** The tool manages the conversation and reads no project data, so research subagents do not receive it. */
  readonly isConversational?: true;
  /** Lists the allowed calls in a refusal message. */
  readonly hint?: string;
  /** Example inputs that must be allowed. The unit tests run `accepts` and `refuses`. */
  readonly accepts?: readonly ToolInput[];
  readonly refuses: readonly ToolInput[];
}

/** Treats empty values as absent: a provider that requires every parameter makes the model send them. */
const isProvided = (value: unknown): boolean =>
  value !== undefined && value !== null && value !== "" && value !== false;

const hasOnlyKeys = (input: ToolInput, keys: readonly string[]): boolean =>
  Object.entries(input).every(([key, value]) => keys.includes(key) || !isProvided(value));

const isOneOf = (value: unknown, candidates: readonly string[]): boolean => candidates.some((word) => word === value);

const defineReadOnlyTools = (...names: string[]): KnownTool => ({
  names,
  isReadOnly: () => true,
  accepts: [{}],
  refuses: [],
});

const allowActions = (...actions: string[]): Pick<KnownTool, "isReadOnly" | "hint"> => ({
  isReadOnly: ({ action }) => isOneOf(action, actions),
  hint: `Allowed actions: ${actions.join(", ")}.`,
});

/** `allowTools` does not apply to this tool, so its other actions are always blocked. */
export const WORKFLOW_TOOL: KnownTool = {
  names: ["dynamic_workflow"],
  ...allowActions("list", "scaffold", "read", "graph", "runs", "view"),
  changeReason: "may run or change a workflow",
  accepts: [{ action: "list" }, { action: "view", name: "audit" }],
  refuses: [{}, { action: "run" }, { action: "report" }, { action: "LIST" }, { action: ["list"] }],
};

const MCP_LOOKUPS = ["search", "describe", "instructions", "server"];
const MCP_LOOKUP_KEYS = [...MCP_LOOKUPS, "searchMode", "regex", "includeSchemas", "limit", "offset"];
const SUBAGENT_QUERIES = ["list", "get", "status", "models", "guide"];
const LSP_QUERIES = [
  ...["definition", "typeDefinition", "declaration", "implementation", "references", "hover", "signatureHelp"],
  ...["documentSymbol", "findSymbol", "workspaceSymbol", "prepareCallHierarchy", "incomingCalls", "outgoingCalls"],
];

export const KNOWN_TOOLS: readonly KnownTool[] = [
  defineReadOnlyTools("read", "grep", "rg", "find", "glob", "ls"),
  { ...defineReadOnlyTools(...QUESTION_TOOLS), isConversational: true },
  WORKFLOW_TOOL,
  // pi-web-access, rpiv-web-tools and similar extensions
  defineReadOnlyTools("web_search", "websearch", "web_fetch", "webfetch", "web_enable"),
  defineReadOnlyTools("fetch_content", "get_search_content", "source_check"),
  // rpiv-todo stores its list in the session, not in a file.
  { ...defineReadOnlyTools("todo"), isConversational: true },
  // Pi's built-in MCP support
  defineReadOnlyTools("list_mcp_resources", "list_mcp_resource_templates", "read_mcp_resource"),
  // pi-mcp-adapter
  {
    names: ["mcp"],
    isReadOnly: (input) => hasOnlyKeys(input, MCP_LOOKUP_KEYS),
    delegates: true,
    hint: "Tool lookups with search, describe, instructions or server are allowed.",
    accepts: [{}, { search: "tickets", limit: 5 }, { describe: "tickets_get", tool: "" }, { server: "tickets" }],
    refuses: [{ tool: "tickets_get" }, { search: "a", tool: "b" }, { action: "auth-start" }, { connect: "tickets" }],
  },
  // pi-subagents: every agent, including `scout`, can write files.
  {
    names: ["subagent"],
    // Other packages' tools of this name ignore `action` and start an agent whenever a task is given.
    isReadOnly: ({ action, task, tasks, chain }) =>
      isOneOf(action, SUBAGENT_QUERIES) && ![task, tasks, chain].flat().some(isProvided),
    delegates: true,
    hint: `Allowed values of its action parameter, if it has one: ${SUBAGENT_QUERIES.join(", ")}.`,
    accepts: [{ action: "list" }, { action: "get", agent: "scout", task: "", tasks: [] }],
    refuses: [
      {},
      { agent: "scout", task: "look" },
      { tasks: [{ agent: "scout", task: "look" }] },
      { action: "list", agent: "worker", task: "edit" },
      { action: "create" },
    ],
  },
  // pi-subagents 0.91.0 and later have one tool per action.
  { ...defineReadOnlyTools("subagent_agents", "subagent_status", "subagent_wait"), isConversational: true },
  {
    // `findKnownTool` also returns this entry for every unlisted `subagent_*` tool.
    names: ["subagent_*"],
    delegates: true,
    refuses: [{}, { name: "review" }, { id: "1a2b3c4d", message: "continue" }, { action: "list" }],
  },
  {
    names: ["subagent_supervisor"],
    ...allowActions("list", "pending", "status"),
    delegates: true,
    accepts: [{ action: "pending" }],
    refuses: [{ action: "reply", message: "go on" }],
  },
  { ...defineReadOnlyTools("subagents_enable", "bg_wait", "get_subagent_result"), isConversational: true },
  // Both subagent packages, pi-mcp-adapter's scripts and gateways, and context-mode
  {
    names: [
      ...["Agent", "SubagentWorkflow", "steer_subagent", "mcpScript", "mcp__SERVER"],
      ...["ctx_execute", "ctx_execute_file", "ctx_batch_execute"],
    ],
    delegates: true,
    refuses: [{}, { action: "list" }],
  },
  defineReadOnlyTools("ctx_search", "ctx_stats"),
  // pi-lens
  defineReadOnlyTools("symbol_search", "read_symbol", "read_enclosing", "module_report", "ast_grep_search"),
  {
    names: ["lsp_navigation"],
    isReadOnly: ({ operation, apply, command }) =>
      isOneOf(operation, LSP_QUERIES) && !isProvided(apply) && !isProvided(command),
    changeReason: "may change files with this operation",
    hint: `Allowed operations: ${LSP_QUERIES.join(", ")}.`,
    accepts: [{ operation: "references", apply: false }],
    refuses: [{}, { operation: "rename" }, { operation: "executeCommand" }, { operation: "hover", apply: true }],
  },
  // pi-lens and pi-hashline-edit-pro
  { names: ["ast_grep_replace", "replace"], changeReason: "changes files", refuses: [{ path: "a.ts" }] },
  // pi-fff
  defineReadOnlyTools("ffgrep", "fffind", "fff-multi-grep", "multi_grep"),
  // pi-hermes-memory
  defineReadOnlyTools("memory_search", "session_search"),
  // pi-processes
  {
    names: ["process"],
    ...allowActions("list", "output"),
    delegates: true,
    accepts: [{ action: "output", id: "1" }],
    refuses: [{ action: "start", command: "npm run dev" }, { action: "kill" }],
  },
];

const TOOLS_BY_NAME = new Map(KNOWN_TOOLS.flatMap((tool) => tool.names.map((name) => [name, tool] as const)));

/**
 * Returns whether `name` is a pi-mcp-adapter gateway (`mcp__SERVER`), which can call any tool of its server. Tool names
 * and server names may both contain an underscore, so such a name counts as a gateway only if `input.tool` is set.
 */
function isServerGateway(name: string, input: ToolInput): boolean {
  return /^mcp__[^_]+$/.test(name) || (/^mcp__(?!.*__)/.test(name) && isProvided(input.tool));
}

export function findKnownTool(name: string, input: ToolInput = {}): KnownTool | undefined {
  if (isServerGateway(name, input)) return TOOLS_BY_NAME.get("mcp__SERVER");
  return TOOLS_BY_NAME.get(name) ?? (name.startsWith("subagent_") ? TOOLS_BY_NAME.get("subagent_*") : undefined);
}

/** Returns `partly` if the arguments determine whether a call of the tool `name` is read-only. */
export function getReadOnlyLevel(name: string): "always" | "partly" | "never" {
  const tool = findKnownTool(name);
  if (!tool?.isReadOnly) return "never";
  return tool.changeReason || tool.delegates ? "partly" : "always";
}

/** Returns whether the tool `name` is always read-only and not conversational. */
export function isResearchTool(name: string): boolean {
  return getReadOnlyLevel(name) === "always" && !findKnownTool(name)?.isConversational;
}
