import { parseSimpleCommands } from "../../document/checks/scripts.ts";

const LINTER =
  /^(?:\S*\/)?(?:(?:\w+[:-])?(?:lint|fmt|format)(?:[:-]\S+)?|(?:es|ox|py|style|markdown|golangci-)lint|prettier|biome|xo|standard|knip|ruff|black|isort|flake8|gofmt|vet|staticcheck|clippy|rustfmt|rubocop|shellcheck|clang-format)$/;

/** Returns whether `check` runs a linter or a formatter, which may reject a workspace for mixing old and new files. */
export function isLintCheck(check: string): boolean {
  return parseSimpleCommands(check).some((words) => words.some((word) => LINTER.test(word)));
}
