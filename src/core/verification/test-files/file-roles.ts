// The conventions by which a file is a test or configuration. Every other file is implementation.
import { type FilePart, selectAllExcept, selectJsonKeys, selectTomlKeys } from "./file-parts.ts";
import { RUST_TEST_MODULES } from "./rust-test-modules.ts";

export type FileRole = "test" | "configuration";

export interface RoleRule {
  readonly role: FileRole;
  /** Matched against the path from the repository root, with a leading slash. */
  readonly path: RegExp;
  /** Only this part of the file has the role. */
  readonly part?: FilePart;
  readonly examples: readonly string[];
}

const JS_TOOLS =
  "jest|vitest|vite|mocha|ava|tap|jasmine|karma|playwright|cypress|c8|nyc|eslint|oxlint|prettier|stylelint|xo|standard";
const PYTHON_TOOLS =
  "pytest coverage tox mypy pyright basedpyright ty ruff pylint flake8 black isort poe taskipy hatch.envs pdm.scripts";

const CODE_EXTENSIONS = "[cm]?[jt]sx?|py|go|rs|rb|sh|c|cc|cpp|cxx|exs?|dart|lua|php|pl|swift|zig|R|jl|hs|ml|clj";

const FIXTURE_DIRECTORY = /\/(?:test[_-]?data|fixtures|__fixtures__|__snapshots__|goldens?)\//;

export const isFixtureFile = (path: string): boolean => FIXTURE_DIRECTORY.test(`/${path}`);

/** The first matching rule applies. */
export const ROLE_RULES: readonly RoleRule[] = [
  // This rule is first, so that a manifest inside a fixture directory is a fixture.
  {
    role: "test",
    path: FIXTURE_DIRECTORY,
    examples: [
      "parser/testdata/go.mod",
      "src/__snapshots__/a.ts.snap",
      "test/fixtures/app/package.json",
      "fixtures/total.json",
    ],
  },
  {
    role: "configuration",
    path: /\/package\.json$/,
    part: selectJsonKeys(["scripts", "eslintConfig", "eslintIgnore", ...JS_TOOLS.split("|")]),
    examples: ["package.json", "packages/api/package.json"],
  },
  {
    role: "configuration",
    path: /\/pyproject\.toml$/,
    part: selectTomlKeys(PYTHON_TOOLS.split(" ").map((tool) => `tool.${tool}`)),
    examples: ["pyproject.toml"],
  },
  {
    role: "configuration",
    path: /\/Cargo\.toml$/,
    part: selectTomlKeys(
      "test lints profile.test package.autotests lib.test lib.doctest lib.harness workspace.lints workspace.default-members".split(
        " ",
      ),
    ),
    examples: ["Cargo.toml"],
  },
  {
    role: "configuration",
    path: /\/(?:pom\.xml|build\.gradle(?:\.kts)?|[^/]+\.csproj|Directory\.Build\.props)$/,
    part: selectAllExcept(
      /<dependency>.*?<\/dependency>|<(?:Package|Project)Reference [^>]*>|^\s*(?:api|\w*(?:[iI]mplementation|Only))[ (][^\n]*/gms,
    ),
    examples: ["pom.xml", "app/build.gradle.kts", "Shop.Tests/Shop.Tests.csproj"],
  },
  {
    role: "configuration",
    path: /\/(?:conftest\.py|(?:spec|rails|test)_helper\.rb|(?:jest|vitest)\.setup\.\w+|setupTests\.\w+|junit-platform\.properties|xunit\.runner\.json)$|\/__mocks__\//,
    examples: ["tests/conftest.py", "spec/spec_helper.rb", "src/setupTests.ts", "src/__mocks__/fs.js"],
  },
  {
    role: "configuration",
    path: new RegExp(
      String.raw`/(?:(?:${JS_TOOLS}|babel)\.(?:[\w.-]+\.)?(?:conf|config|workspace)\.\w+|\.(?:${JS_TOOLS}|babel)(?:rc|ignore)[\w.]*|(?:[tj]sconfig[\w.-]*|biome|deno|jasmine|turbo|nx)\.jsonc?|\.npmrc|bunfig\.toml)$`,
    ),
    examples: [
      "vitest.config.ts",
      "jest.e2e.config.js",
      ".mocharc.yml",
      ".eslintignore",
      "tsconfig.build.json",
      "biome.json",
    ],
  },
  {
    role: "configuration",
    path: /\/(?:\.?(?:pytest|tox|mypy|ruff)\.(?:ini|toml)|setup\.cfg|noxfile\.py|pyrightconfig\.json|\.(?:flake8|pylintrc|coveragerc))$/,
    examples: ["pytest.ini", "setup.cfg", ".ruff.toml", ".coveragerc"],
  },
  {
    role: "configuration",
    path: /\/(?:\.golangci\.\w+|\.?(?:clippy|rustfmt|nextest)\.toml|\.cargo\/config\.toml|(?:checkstyle|testng)\.xml|\.rspec|\.rubocop[\w.-]*|[^/]*\.runsettings|(?:GNUm|[Mm])akefile|[^/]+\.mk|CMakeLists\.txt|meson\.build|BUILD(?:\.bazel)?|phpunit\.xml(?:\.dist)?|Taskfile\.ya?ml|Rakefile|[Jj]ustfile)$/,
    examples: [
      ".golangci.yml",
      ".config/nextest.toml",
      "testng.xml",
      ".rspec",
      ".rubocop_todo.yml",
      "ci.runsettings",
      "Makefile",
      "GNUmakefile",
      "CMakeLists.txt",
    ],
  },
  {
    role: "test",
    path: /\/(?:[Tt]ests?|[\w-]+[_-]tests|spec|__tests__|e2e|cypress|step_definitions|src\/\w+Test|[\w.]+\.\w*Tests?)\//,
    examples: [
      "test/helper.js",
      "tests/cli.rs",
      "integration-tests/checkout.mjs",
      "spec/models/user.rb",
      "src/test/java/Data.java",
      "Shop.UnitTests/Cart.cs",
    ],
  },
  {
    role: "test",
    path: new RegExp(
      String.raw`(?:(?:[._-](?:tests?|tst|unittest|spec|cy)(?:-d)?|/(?:tests?|test[_-][^/]+))\.(?:${CODE_EXTENSIONS})|(?:Tests?|IT|Spec)\.(?:java|kt|cs|php|swift|scala|groovy)|\.(?:snap|snapshot|golden|feature|bats))$`,
    ),
    examples: [
      "src/a.test.tsx",
      "a.test-d.ts",
      "types/index.tst.ts",
      "test.js",
      "app/tests.py",
      "test_a.py",
      "a_test.go",
      "a_spec.rb",
      "sum_test.c",
      "cart_test.exs",
      "CartTest.php",
      "src/tests.rs",
      "CartTest.java",
      "CartTests.cs",
    ],
  },
  { role: "test", path: /\.rs$/, part: RUST_TEST_MODULES, examples: ["src/lib.rs"] },
];

/** Tests inside source code that no `FilePart` can separate from it: doctests, and Rust's and vitest's inline tests. */
const INLINE_TESTS: readonly { readonly path: RegExp; readonly test: RegExp }[] = [
  { path: /\.py$/, test: /^[ \t]*>>> .*(?:\n(?![ \t]*(?:>>> |"""|'''|$)).*)*/gm },
  {
    path: /\.rs$/,
    test: /^[ \t]*\/\/[/!] ?```[\s\S]*?```|^([ \t]*)(?:#\[.*\]\s*)*#\[(?:\w+::)?test\b[\s\S]*?(?:^\1\}|\{.*\}$(?=\n\n|\n?(?![\s\S])))/gm,
  },
  { path: /\.[cm]?[jt]sx?$/, test: /^if \(import\.meta\.vitest\)[\s\S]*?^\}/gm },
];

const TEST_PROGRAM = /\.(?:[cm]?[jt]sx?|py|go|rb|sh|bats|java|kt|cs)$/;

/** Cache files that runners rewrite in the test directories on every run. */
const TOOL_CACHE = /\/(?:__pycache__|\.[\w-]*cache|\.hypothesis|\.nyc_output)\/|\.(?:py[co]|tsbuildinfo)$/;

export function findRoleRule(path: string): RoleRule | undefined {
  if (TOOL_CACHE.test(`/${path}`)) return undefined;
  return ROLE_RULES.find((rule) => rule.path.test(`/${path}`));
}

/** Returns false for a source file that contains tests. */
export function isTestFile(path: string): boolean {
  const rule = findRoleRule(path);
  return rule?.role === "test" && !rule.part;
}

export function isTestProgram(path: string): boolean {
  return isTestFile(path) && TEST_PROGRAM.test(path);
}

/** Returns the text of the inline tests in `path`. `readText` is called only for a language that has them. */
export function findInlineTests(path: string, readText: () => string): string {
  const pattern = INLINE_TESTS.find((rule) => rule.path.test(path))?.test;
  return (pattern ? (readText().match(pattern) ?? []) : []).join("\n");
}
