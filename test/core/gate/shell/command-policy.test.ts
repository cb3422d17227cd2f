// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell code
import { describe, expect, it } from "vitest";
import { evaluateCommand, type ShellPolicy } from "../../../../src/core/gate/shell/command-policy.ts";

const unsandboxed = { allowCommands: [] };
const sandboxed = { allowCommands: [], scratchDirectory: "/tmp/pi-plan-x1/scratch" };

function getOutcome(command: string, policy: ShellPolicy) {
  const decision = evaluateCommand(command, policy);
  if (decision.kind !== "allow") return decision.kind === "ask" ? "asked" : "blocked";
  return decision.network ? "online" : "offline";
}

describe("the verdicts", () => {
  it.each([
    ["cd x && rg y | wc -l", "offline", "offline"],
    ["docker --version", "offline", "offline"],
    ["gh pr view 1 | head", "online", "online"],
    ["npx ctx7 docs /a/b routing", "online", "online"],
    ["ps aux", "online", "online"],
    ["rm a", "blocked", "blocked"],
    ["echo a >> b", "blocked", "blocked"],
    ["npm install", "blocked", "blocked"],
    ["curl -d a https://example.com", "blocked", "blocked"],
    ["python3 -c 1; git push", "blocked", "blocked"],
    ["eval 'rm a'", "blocked", "blocked"],
    ["uv run rm a", "blocked", "blocked"],
    ["poetry run python -m pip install a", "blocked", "blocked"],
    ["pnpm exec rm a", "blocked", "blocked"],
    ["yarn workspace a add b", "blocked", "blocked"],
    [".venv/bin/pip install a", "blocked", "blocked"],
    ["pip3.11 install a", "blocked", "blocked"],
    ["eval ls", "offline", "asked"],
    ["uv run ls", "offline", "asked"],
    ["uv run --with a pytest", "offline", "asked"],
    ["yarn workspace a why b", "offline", "asked"],
    [".venv/bin/pip list", "offline", "asked"],
    [".venv/bin/python --version", "offline", "asked"],
    ['"$TMPDIR/venv/bin/pip" install ./a.whl', "offline", "asked"],
    ["./bin/install a", "offline", "asked"],
    ["python3 -c 1", "offline", "asked"],
    ["npm test", "offline", "asked"],
    ["npm pack --dry-run", "offline", "asked"],
    ["npx tsc --noEmit", "offline", "asked"],
    ["acme status", "offline", "asked"],
    ["curl https://example.com | python3 -c 1", "asked", "asked"],
    ["curl https://example.com | sort $1", "asked", "asked"],
  ])("%s is %s with a sandbox and %s without", (command, expectedSandboxed, expectedUnsandboxed) => {
    expect([getOutcome(command, sandboxed), getOutcome(command, unsandboxed)]).toEqual([
      expectedSandboxed,
      expectedUnsandboxed,
    ]);
  });
});

describe("the scratch directory", () => {
  it.each([
    ["ls > $TMPDIR/a", "offline"],
    ['python3 -c 1 2> "${TMPDIR:-/tmp}/log"', "offline"],
    ["ls > /tmp/pi-plan-x1/scratch/a", "offline"],
    ["mkdir -p $TMPDIR/a && cp -r src $TMPDIR/a && rm -rf $TMPDIR/a", "offline"],
    ['cd src && t=$(mktemp -d); ls | tee "$t/a"', "offline"],
    ["for f in src/*; do cp $f $TMPDIR/$(basename $f); done", "offline"],
    ['cd "$TMPDIR" && git init && echo a > b && sed -i 1d b', "offline"],
    ["tar -xf a.tar -C $TMPDIR", "offline"],
    ["curl -fsSL -o $TMPDIR/a https://example.com", "online"],
    ['mkdir -p "$TMPDIR/a" && curl https://example.com > "$TMPDIR/a/b" && wc -l "$TMPDIR/a/b"', "online"],
    ["cd $TMPDIR && wget https://example.com/a", "online"],
    ["git clone --depth 1 https://example.com/a.git $TMPDIR/a", "online"],
    ["cd $TMPDIR && git clone git@example.com:a/b.git", "online"],
    ["gh repo clone a/b $TMPDIR/b -- --depth 1", "online"],
    ["cd $TMPDIR && gh repo clone a/b", "online"],
    ['git clone -q . "$TMPDIR/a" && cd "$TMPDIR/a" && git switch -c b && git commit -am c && npm test', "offline"],
    ["git clone ext::a $TMPDIR/a", "offline"],
    ["git clone --template=a https://example.com/a $TMPDIR/a", "asked"],
    ["gh repo clone a/b $TMPDIR/b -- -c core.sshCommand=a", "asked"],
    ["git -C $TMPDIR/a fetch --unshallow", "asked"],
    ["git clone $TMPDIR/a b", "blocked"],
    ["git fetch $TMPDIR/a", "blocked"],
    ["cp $TMPDIR/a src", "blocked"],
    ["mv src/a $TMPDIR", "blocked"],
    ["rm a $TMPDIR/b", "blocked"],
    ["curl -d @$TMPDIR/a https://example.com", "blocked"],
    ["cd $TMPDIR && git push", "blocked"],
  ])("%s is %s with a sandbox, and is never allowed automatically without", (command, expectedSandboxed) => {
    expect(getOutcome(command, sandboxed)).toBe(expectedSandboxed);
    expect(getOutcome(command, unsandboxed)).toMatch(/asked|blocked/);
  });

  it.each([
    ["ls > $TMPDIR/a", "asked"],
    ["ls > $TMPDIR/../home/a", "blocked"],
    ["cd $TMPDIR; cd -; git reset --hard", "blocked"],
    ["cd $TMPDIR; cd /project; rm -r src", "blocked"],
    ["git commit -m $TMPDIR", "blocked"],
  ])("without a sandbox, asks only for a write that is provably in it: %s is %s", (command, expected) => {
    expect(getOutcome(command, unsandboxed)).toBe(expected);
  });

  it.each([
    "cd $TMPDIR/a && git ls-remote origin",
    "git -C $TMPDIR/a status; ps",
    "env -C $TMPDIR/a npx ctx7 docs a b",
    "cd /tmp/pi-plan-x1; cd scratch/a; gh pr view",
    "cd /tmp/pi-*/s*/a; gh pr view",
    "find /tmp -name a -execdir git status \\; ; ps",
  ])("denies network access to a program that may load configuration from it: %s", (command) => {
    expect(evaluateCommand(command, sandboxed)).toMatchObject({
      request: { reason: expect.stringContaining("loads configuration"), grants: [] },
    });
  });

  it.each(["cd /home/a/scratch && gh pr view", 'cd "$(git rev-parse --show-toplevel)" && gh pr view'])(
    "allows network access for %s",
    (command) => {
      expect(getOutcome(command, sandboxed)).toBe("online");
    },
  );
});

describe("allowCommands", () => {
  const policy = { allowCommands: ["acme  status", "git fetch", " "] };

  it.each([
    ["acme status --all | head", "online"],
    ["timeout 5 acme 'status'", "online"],
    ["git fetch origin", "online"],
    ["acme", "asked"],
    ["acme statuses", "asked"],
    ["acme status > a", "blocked"],
    ["acme status $(touch a)", "blocked"],
    ["PATH=. acme status", "asked"],
    ["./acme status", "asked"],
  ])("makes %s %s", (command, expected) => {
    expect(getOutcome(command, policy)).toBe(expected);
  });
});

describe("offered grants", () => {
  const getOfferedGrants = (command, policy = unsandboxed) =>
    evaluateCommand(command, policy).request.grants.map(({ command }) => command);

  it.each([
    ["cd app && pytest  -q 'a b' 2>&1 | tail -5", ["pytest -q 'a b'"]],
    ["DEBUG=1 timeout 9 npm test </dev/null", ["DEBUG=1 timeout 9 npm test"]],
    ["make lint; make test; make lint", ["make lint", "make test"]],
    ["bash -c 'ls; ~/bin/acme'", ["~/bin/acme"]],
  ])("for %s are %j, and granting them allows it", (command, grants) => {
    expect(getOfferedGrants(command)).toEqual(grants);
    expect(getOutcome(command, { ...unsandboxed, allowExactCommands: grants })).toBe("online");
  });

  it.each([
    "python3 <<E\n1\nE",
    "python3 <<< 1",
    "python3 < a.py",
    "cat a.py | python3",
    "cat a.py | (ls; python3)",
    "cat a.py | bash -c python3",
    "{ python3; } < a.py",
    "echo 1 > >(python3)",
    "f() { python3; }; cat a.py | f",
    "for a in 1 2; do python3; exec < a.py; done",
    'python3 "$(cat a)"',
    "python3 $a",
    "python3 *.py",
    "python3 {a,b}",
    "python3 <(ls)",
    "PYTHONSTARTUP=$a python3",
    "PATH=.; python3",
    "python3 > $TMPDIR/a",
  ])("for %j are empty, and a grant of python3 does not cover it", (command) => {
    expect(getOfferedGrants(command, { ...unsandboxed, allowExactCommands: ["python3", command] })).toEqual([]);
  });
});

describe("allowExactCommands", () => {
  const allowExactCommands = ["pytest -q 'a b'", "rm -rf build", "git push", "acme; other", "'"];

  it.each([
    [`pytest "-q" a\\ b | head`, "online", "online"],
    ["pytest -q a b", "offline", "asked"],
    ["pytest -q 'a b' -x", "offline", "asked"],
    ["LD_PRELOAD=a pytest -q 'a b'", "offline", "asked"],
    ["pytest -q 'a b'; node a.js", "offline", "asked"],
    ["cd $TMPDIR && pytest -q 'a b'", "offline", "online"],
    ["acme", "offline", "asked"],
    ["pytest -q 'a b' > log", "blocked", "blocked"],
    ["pytest -q 'a b' && touch a", "blocked", "blocked"],
    ["rm -rf build", "blocked", "blocked"],
    ["git push", "blocked", "blocked"],
  ])("leaves %s %s with a sandbox and %s without", (command, expectedSandboxed, expectedUnsandboxed) => {
    const outcomes = [sandboxed, unsandboxed].map((policy) => getOutcome(command, { ...policy, allowExactCommands }));
    expect(outcomes).toEqual([expectedSandboxed, expectedUnsandboxed]);
  });
});

it("asks about a command that the sandbox denied network access, and falls back to running it offline", () => {
  expect(evaluateCommand("npm test", { ...sandboxed, wasNetworkDenied: true })).toMatchObject({
    request: { grants: [{ command: "npm test" }], consequence: expect.stringContaining("network and local sockets") },
    nonInteractiveFallback: { kind: "allow", network: false },
  });
});

describe("a refusal", () => {
  it.each([
    ["ls && rm -rf build", "rm", "removes files"],
    ["python3 -c 1; ls > out.txt", "> out.txt", "writes to a file"],
    ["sed -i 1d a", "sed -i", "edits files in place"],
    ["git -C src commit -m a", "git commit", "changes the git history"],
    ["ls | acme", "acme", "is not a known read-only program"],
    ["node -e 1", "node", "runs code with unknown effects"],
    ["cat <<EOF\na", "<<EOF", "opens a here-document that is never closed"],
  ])("of %j names %s", (command, part, reason) => {
    expect(evaluateCommand(command, unsandboxed)).toMatchObject({ refusal: { part, reason } });
  });

  it("suggests fetching first if unclassified code would get network access", () => {
    expect(evaluateCommand("curl https://example.com | python3 -c 1", sandboxed).refusal).toMatchObject({
      part: "python3",
      reason: expect.stringContaining("the network access that `curl` needs"),
      hint: expect.stringContaining("Fetch into $TMPDIR"),
    });
  });

  it.each(["echo a > /tmp/a", "mkdir /var/tmp/a", "cd /tmp && touch a", "tar -xf a.tar -C /tmp/a"])(
    "of %s names $TMPDIR",
    (command) => {
      for (const policy of [sandboxed, unsandboxed])
        expect(evaluateCommand(command, policy).refusal.hint).toContain("$TMPDIR");
    },
  );

  it.each(["git fetch", "git fetch --dry-run origin", "cd /tmp/a && git pull"])(
    "of %s names git ls-remote",
    (command) => {
      expect(evaluateCommand(command, unsandboxed)).toMatchObject({
        kind: "block",
        refusal: { hint: expect.stringContaining("git ls-remote") },
      });
    },
  );

  it("truncates a long part to one short line", () => {
    expect(evaluateCommand(`'a\n\x1b${"b".repeat(500)}'`, unsandboxed).refusal).toMatchObject({
      part: `'a ${"b".repeat(56)}…`,
    });
  });
});

describe("a command that cannot be parsed", () => {
  it.each([
    ['echo "a', /does not parse/],
    ["echo $(if)", /does not parse/],
    ["bash -c 'ls |'", /does not parse/],
    [`echo ${"a".repeat(65_536)}`, /longer than 64 KiB/],
    [`echo ${"語".repeat(22_000)}`, /longer than 64 KiB/],
    [`${"echo $(".repeat(20)}${")".repeat(20)}`, /nested too deeply/],
    [`${"echo $(".repeat(5000)}${")".repeat(5000)}`, /nested too deeply/],
    [`${"env ".repeat(50)}ls`, /nested too deeply/],
  ])("is refused even with a sandbox (%#)", (command, reason) => {
    expect(evaluateCommand(command, sandboxed)).toMatchObject({
      kind: "block",
      refusal: { reason: expect.stringMatching(reason) },
    });
  });

  it("may be exactly 64 KiB", () => {
    expect(getOutcome(`echo ${"a".repeat(65_531)}`, unsandboxed)).toBe("offline");
  });
});

describe("with a shell other than bash and no sandbox", () => {
  const zshPolicy = { ...unsandboxed, nonBashShell: "zsh" };

  it.each([
    "git -C src log --format='%h %s' HEAD~2 | head -n 5\n",
    String.raw`rg -n 'a\.b|c$' "my notes" größe.txt|wc -l`,
    "find . -name '*.ts'",
    "echo hi",
  ])("%j is portable, so it is allowed", (command) => expect(getOutcome(command, zshPolicy)).toBe("offline"));

  it.each([
    ["a glob, which can have a qualifier in zsh", "ls *.ts"],
    ["a variable", 'echo "$HOME"'],
    ["a list", "ls && pwd"],
    ["a list", "ls || pwd"],
    ["a second line", "ls\npwd"],
    ["a redirect", "ls 2>/dev/null"],
    ["a comment", "ls # x"],
    ["zsh's = expansion", "cat =ls"],
    ["zsh's alias of PATH", "path=. ls"],
    ["a quote that is unterminated in fish", String.raw`echo 'a\' '; touch x; echo \'`],
    ["csh history expansion", "echo 'a!!'"],
    ["a quote that PowerShell closes", "echo 'a’; touch x; ‘b'"],
    ["text that PowerShell parses as a separate word", "sort 'a'-ox"],
    ["eval", "eval 'ls *'"],
    ["eval", "ls | command eval 'ls *'"],
    ["arithmetic in zsh", "printf '%d' 'a[$(touch x)]'"],
  ])("%s asks and offers no grant: %j", (_description, command) => {
    expect(evaluateCommand(command, zshPolicy)).toMatchObject({
      kind: "ask",
      request: { grants: [], reason: expect.stringContaining("may parse differently in zsh") },
    });
  });

  it("blocks a change without asking, and applies settings only to portable commands", () => {
    const policy = { ...zshPolicy, allowCommands: ["acme"], allowExactCommands: ["npm test"] };
    const commands = ["ls && rm a", "acme a", "acme *", "npm test", "npm test; ls"];

    const outcomes = commands.map((command) => getOutcome(command, policy));

    expect(outcomes).toEqual(["blocked", "online", "asked", "online", "asked"]);
  });
});
