import { structuredPatch } from "diff";
import { getFirstChangedLine, revertHunk } from "../src/core/operations/hunks.ts";
import { createRevertedNotice, NO_REVERT_NOTICE } from "../src/core/report/revert-notices.ts";
import type { DiffScreenOptions, DiffSection } from "../src/core/screens/diff.ts";
import type { Diff, FileDiff } from "../src/core/state/changes.ts";
import type { Operation } from "../src/core/state/operation.ts";

/** Creates the diff from `before` to `after`. An empty string represents a missing file. */
export function createFileDiff(path: string, before: string, after: string): FileDiff {
  const { hunks } = structuredPatch(path, path, before, after, "", "", { context: 3 });
  const countLines = (sign: string): number =>
    hunks.flatMap(({ lines }) => lines).filter((line) => line.startsWith(sign)).length;
  const kind = before === "" ? "added" : after === "" ? "deleted" : "modified";
  return {
    path,
    kind,
    hunks,
    diffHash: `${path} ${after}`,
    lines: { added: countLines("+"), removed: countLines("-") },
  };
}

export function createSection(
  files: readonly FileDiff[],
  overrides: Partial<DiffSection> = {},
  coverageWarnings: string[] = [],
): DiffSection {
  const edit = async (): Promise<undefined> => undefined;
  return { label: "Whole build", load: async () => ({ files, coverageWarnings }), edit, ...overrides };
}

/** Creates a section with in-memory reverts. `texts` maps each path to its content before and after the build. */
export function createEditableDiff(
  texts: Record<string, readonly [before: string, after: string]>,
): Pick<DiffScreenOptions, "sections" | "canUndoRevert"> {
  const currentTexts = new Map(Object.entries(texts));
  const reverts: { path: string; previousTexts: readonly [string, string]; revert: Operation }[] = [];
  const load = async (): Promise<Diff> => ({
    files: [...currentTexts].flatMap(([path, [before, after]]) =>
      before === after ? [] : createFileDiff(path, before, after),
    ),
    coverageWarnings: [],
  });
  const edit: DiffSection["edit"] = async (request, isIntentional) => {
    if (!(await isIntentional)) return undefined;
    if (request.kind === "take-back") {
      const last = reverts.pop();
      if (!last) return { note: NO_REVERT_NOTICE };
      const { path, previousTexts, revert } = last;
      currentTexts.set(path, previousTexts);
      return {
        note: createRevertedNotice(revert, path, true),
        diff: await load(),
        restored: { path, line: revert.line ?? 0 },
      };
    }
    const { file, hunk } = request;
    const [before, after] = currentTexts.get(file.path) ?? ["", ""];
    const revert = { id: "", kind: "revert", changes: [], line: hunk && getFirstChangedLine(hunk) } as const;
    reverts.push({ path: file.path, previousTexts: [before, after], revert });
    currentTexts.set(file.path, [before, hunk ? revertHunk(before, after, hunk) : before]);
    return { note: createRevertedNotice(revert, file.path, false), diff: await load() };
  };
  return { sections: [createSection([], { load, edit })], canUndoRevert: () => reverts.length > 0 };
}

const OLD_CONFIG = `import { env } from "node:process";

export const config = {
  port: Number(env.PORT ?? 3000),
  sessionHours: 720,
  cookieName: "sid",
  secureCookies: env.NODE_ENV === "production",
};

export function describeConfig(): string {
  const { port, sessionHours } = config;
  const parts = [\`port \${port}\`];
  parts.push(\`sessions last \${sessionHours} hours\`);
  return parts.join(", ");
}
`;

const NEW_CONFIG = OLD_CONFIG.replace("720,", '12,\n  redisUrl: env.REDIS_URL ?? "redis://localhost:6379",').replace(
  '", "',
  '"; "',
);

const REDIS_STORE = `export class RedisSessionStore implements SessionStore {
  constructor(private readonly redis: Redis) {}

  async get(token: string): Promise<Session | undefined> {
    const stored = await this.redis.getEx(keyFor(token), { EX: config.sessionHours * SECONDS_IN_AN_HOUR });
    return stored === null ? undefined : JSON.parse(stored);
  }
}
`;

const store = createFileDiff("src/auth/redis-store.ts", "", REDIS_STORE);
const config = createFileDiff("src/config.ts", OLD_CONFIG, NEW_CONFIG);
const memory = createFileDiff("src/auth/memory-store.ts", "export const sessions = new Map<string, Session>();\n", "");
const notes = createFileDiff("notes.txt", "", "Ask about eviction.\n");

export const FILE_TEXTS = { [config.path]: [OLD_CONFIG, NEW_CONFIG], [store.path]: ["", REDIS_STORE] } as const;

export const UNPLANNED_FILE = notes.path;

export const BUILD_SECTIONS: readonly DiffSection[] = [
  createSection([config, store, memory, notes]),
  createSection([store, memory], { step: 1, label: "Add RedisSessionStore, keyed by a hash of the token" }),
  createSection([config, notes], { step: 2, label: "Keep sessions for 12 hours" }),
  createSection([], { step: 3, label: "Run the contract tests" }),
];

export const NO_HUNKS_SECTION = createSection(
  [
    { path: "assets/logo.png", kind: "modified", hunks: [], note: "A binary file, now 14 KB." },
    { path: "data/sessions.json", kind: "added", hunks: [], note: "Too large to show: 48 MB." },
    { path: "src/auth/store.ts", kind: "renamed", from: "src/store.ts", hunks: [], lines: { added: 0, removed: 0 } },
  ],
  {},
  ["vendor/engine is a repository of its own, and was not recorded."],
);

export const CONTROL_CHARACTER_SECTION = createSection([
  createFileDiff("run\x1b[8m\n\u202egnp.sh", "", "echo \x1b[2Jsafe\rrm -rf ~\nadmin\u200b = true\u{e0041}\n"),
  createFileDiff(
    "Makefile",
    "all:\n\tcc main.c\nclean:\n\trm a.out\n# 终端里的宽字符",
    "all:\n    cc main.c\nclean:  \n\trm a.out\r\n# 终端里的宽字符\n",
  ),
]);
