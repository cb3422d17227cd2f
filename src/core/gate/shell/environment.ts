import { type AbstractString, ANY_STRING, DIGITS, SCRATCH, SYSTEM_PATH } from "./abstract-string.ts";

/** `exported` variables are inherited by child processes; `shell` variables are not. */
export type VariableScope = "shell" | "exported";

/** Variables that may be exported, with a pattern for their safe values. `undefined` accepts any value. */
const SAFE_VARIABLES: readonly (readonly [names: RegExp, values: RegExp | undefined])[] = [
  // In some multibyte encodings the backslash byte can be part of a character, which changes how later lines parse.
  [/^(LANG|LC_[A-Z]+)$/, /^(C|POSIX|en_[A-Z]+|\w+\.utf-?8)?$/i],
  [/^(LANGUAGE|TZ|TERM|COLUMNS|LINES|MANWIDTH|TIME_STYLE|QUOTING_STYLE|BLOCK_?SIZE)$/, undefined],
  [/^(NO_COLOR|FORCE_COLOR|CLICOLOR|CLICOLOR_FORCE|GREP_COLORS?|LS_COLORS|JQ_COLORS|CARGO_TERM_COLOR)$/, undefined],
  [/^(CI|NODE_ENV|NODE_NO_WARNINGS|PYTHONUNBUFFERED|PYTHONDONTWRITEBYTECODE|PYTHONUTF8|GOOS|GOARCH)$/, undefined],
  [/^GIT_(OPTIONAL_LOCKS|TERMINAL_PROMPT|CONFIG_NOSYSTEM|NO_REPLACE_OBJECTS|(LITERAL|ICASE)_PATHSPECS)$/, undefined],
  [/^(GH_REPO|GH_PROMPT_DISABLED|GH_NO_UPDATE_NOTIFIER|AWS_PROFILE|AWS_(DEFAULT_)?REGION)$/, undefined],
  [/^(HOMEBREW_NO_AUTO_UPDATE|PIP_DISABLE_PIP_VERSION_CHECK|CTX7_TELEMETRY_DISABLED)$/, undefined],
  [/^(GIT_|GH_|MAN|SYSTEMD_|AWS_|BAT_)?PAGER$/, /^(cat)?$/],
  [/^GIT_CONFIG_(GLOBAL|SYSTEM)$/, /^\/dev\/null$/],
  // A subset of the default separators produces no fields that the classifier has not modelled.
  [/^IFS$/, /^[\t\n ]*$/],
];

/** Uppercase names are reserved for the shell and for programs, except those composed of these common words. */
const COMMON_UPPERCASE_NAME = new RegExp(
  `^(?:(?:[A-Z]|${[
    "API APP BASE BRANCH COMMIT COUNT CSV DATA DEST DIR DOC DST END ENTRY EXT FILE FIRST FOLDER FOUND FROM HASH HEAD",
    "ID INDEX INPUT ITEM JSON KEY LAST LATEST LIB LIMIT LINE LIST LOG MAIN MATCH MAX MIN MOD MODULE NAME NEW NUM OLD",
    "OUT OUTPUT PACKAGE PAT PATTERN PKG PR PREV PROJ PROJECT QUERY RANGE REF REPO RESULT REV ROOT SEARCH SHA SIZE",
    "SOURCE SRC START STATUS SUM TAG TARGET TEST TEXT TO TOP TOTAL URL VALUE VER VERSION WORD",
  ]
    .join(" ")
    .replaceAll(" ", "S?|")}S?)\\d*(?:_(?!$)|$))+$`,
);
const LOWERCASE_NAME = /^(?!npm_|pnpm_|yarn_|.*_proxy$)(_|_?[a-z]\w*)$/;

const SYSTEM_VARIABLES: ReadonlyMap<string, AbstractString> = new Map([
  ["HOME", SYSTEM_PATH],
  ["TMPDIR", SCRATCH],
  ["PWD", `/${ANY_STRING}`],
  ...["?", "$", "#", "RANDOM", "SECONDS", "LINENO", "UID", "EUID", "PPID"].map((name) => [name, DIGITS] as const),
]);
/** Variables whose values the shell derives from the command line. */
const COMMAND_DERIVED_VARIABLE = /^(\W|\d+|_|BASH.*|REPLY|OPTARG|MAPFILE|FUNCNAME|OLDPWD|DIRSTACK|IFS|SHELLOPTS)$/;

/** Returns whether neither the shell nor a listed program interprets the variable `name`. */
export function isUnreservedVariable(name: string): boolean {
  return LOWERCASE_NAME.test(name) || COMMON_UPPERCASE_NAME.test(name);
}

export function isSafeAssignment(name: string, value: AbstractString): boolean {
  return SAFE_VARIABLES.some(([names, values]) => names.test(name) && (values?.test(value) ?? true));
}

/** Returns the abstract value of a variable that the system or the shell sets, or `undefined` for any other `name`. */
export function getBuiltinValue(name: string): AbstractString | undefined {
  return SYSTEM_VARIABLES.get(name) ?? (COMMAND_DERIVED_VARIABLE.test(name) ? ANY_STRING : undefined);
}
