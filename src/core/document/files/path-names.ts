// Distinguishes paths from identifiers, product names and URL routes without accessing the file system.
import { getBaseName } from "../../text.ts";
import { LETTERS } from "../numbering.ts";

const createWordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

const EXTENSIONS = createWordSet(`
  ts tsx mts cts js jsx mjs cjs vue svelte astro html htm css scss sass less ejs hbs erb twig j2 njk
  py pyi ipynb rb rake gemspec php go rs java kt kts scala groovy gradle swift mm c h cc cpp cxx hpp cs csproj sln fs
  dart elm ex exs erl hs ml clj lua pl r jl zig nix sol sh bash zsh fish ps1 bat mk cmake bzl
  json jsonc json5 jsonl yaml yml toml ini cfg conf properties plist xml lock mod sum tf tfvars hcl env
  sql prisma graphql gql proto csv tsv md mdx rst adoc tex txt log po snap patch pdf svg png jpg jpeg gif webp ico`);

const FILE_NAMES =
  /^(?:(?:Make|Docker|Container|Gem|Rake|Proc|[Jj]ust|make|Jenkins|Vagrant|Pip|Pod|Caddy)file|LICEN[CS]E|README|CHANGELOG|CODEOWNERS)(?:\.\w+)?$/;
const DOTFILES =
  /^\.(?:\w+(?:rc|ignore|config)|git\w+|env|[a-z]+-versions?|htaccess|clang-\w+|flake8|vscode|husky)(?:\.[\w.]+)?$/;

/** Distinguishes an extensionless path such as `src/utils` from a name such as `origin/main`. */
const TOP_LEVEL_DIRECTORIES = createWordSet(`
  src lib packages apps pkg cmd crates internal app test tests spec docs scripts config public assets components`);

const PRODUCT_NAME =
  /^(?:[Nn]ode|[Nn]ext|[Vv]ue|Nuxt|React|Angular|Express|Nest|Ember|Three|D3|Chart|Moment|Day|Alpine|Solid|Passport|Auth)\.js$/;
const MEMBER_EXPRESSION =
  /^(?:(?:this|self|console|process|import\.meta|Math|os|np)\.(?:\w+\.)*(?:json|log|env|lock|sum|mod|sql|html|properties|conf|cfg|[chr])|(?:r|res|resp|response|req|request|ctx|express|logger)\.(?:json|log|html|env)|(?:d|u|z)\.h)$/i;
const DOMAIN = /^(?:www\.|localhost\b|[\w.-]+\.(?:com|org|net|io|dev|app|ai|co|edu|gov)(?:\/|$))/;
const PACKAGE_EMAIL_OR_SUBSTITUTION = /^(?:@|[\w.+-]+@[a-z]|s\/)/;
/** Installed dependencies are never planned files. */
const DEPENDENCY_DIRECTORY = /(?:^|\/)(?:\.?venv|node_modules|site-packages)\//;
const PATH_CHARACTERS = new RegExp(String.raw`^(?:[A-Za-z]:/)?(?![$-])(?!.*//)[${LETTERS}\d _.@+~$*?/()[\]-]+$`);
const LETTER = new RegExp(`[${LETTERS}]`);
const ROUTE = /^\/(?:api|v\d+|\.well-known)\//;

/** Matches `:12`, `:12-20`, `::test_name`, `:login()`, `#L12` or `(12,3)` after a file name. */
const LOCATION_SUFFIX = /(?:[:#][\w:,.–-]*(?:\(\))?|\(\d[\d,]*\))$/;
/** Matches the prefix of Pi's `@src/a.ts` and of the import alias `@/a.ts`, but not of `@scope/package`. */
const FILE_REFERENCE = /^@\/?(?=.*\.\w+$)/;
const SPECIAL_SYNTAX = /[\\:#(@<{…]|\.\//;
const BRACE_ALTERNATIVES = /\{([^{},]*,[^{}]*)\}/;
/** Bounds the time that the regular expressions spend on one name. */
const MAX_LENGTH = 300;

/** Returns whether `name` looks like a file path, a directory path or a glob. */
export function isPath(name: string): boolean {
  if (!LETTER.test(name) || !PATH_CHARACTERS.test(name)) return false;
  if (DOMAIN.test(name) || PACKAGE_EMAIL_OR_SUBSTITUTION.test(name) || DEPENDENCY_DIRECTORY.test(name)) return false;
  const first = name.slice(0, name.indexOf("/"));
  const last = getBaseName(name);
  if (last === name) return isFileName(name) && !PRODUCT_NAME.test(name) && !MEMBER_EXPRESSION.test(name);
  if (/^[A-Z]/.test(first) && PRODUCT_NAME.test(last)) return false;

  const isFile = isFileName(last) || /[^.]\.[a-z][a-z\d]{1,9}$/.test(last);
  if (first === "") return isFile && name.lastIndexOf("/") > 0 && !ROUTE.test(name);
  return isFile || last === "" || last === "**" || /^\.[.\w]*$/.test(first) || TOP_LEVEL_DIRECTORIES.has(first);
}

function isFileName(name: string): boolean {
  const dot = name.lastIndexOf(".");
  return (dot > 0 && EXTENSIONS.has(name.slice(dot + 1))) || FILE_NAMES.test(name) || DOTFILES.test(name);
}

/** Expands braces in `name` (`src/{a,b}.ts`), converts placeholders to globs and strips location suffixes. */
export function expandPathNotation(name: string): string[] {
  if (name.length > MAX_LENGTH) return [];
  if (!SPECIAL_SYNTAX.test(name)) return [name];
  const alternatives = BRACE_ALTERNATIVES.exec(name)?.[1]?.split(/, ?/) ?? [""];
  return alternatives.map((alternative) =>
    stripLocationSuffix(name.replace(BRACE_ALTERNATIVES, () => alternative).replaceAll("\\", "/"))
      .replace(FILE_REFERENCE, "")
      .replace(/<[\w-]+>|\{[^{}]+\}/g, "*")
      .replace(/(?<=^|\/)(?:\.\.\.|…)(?=\/|$)/g, "**")
      .replace(/^\.\/(?=[^*])/, ""),
  );
}

/** Keeps the suffix if removing it would not leave a file name, as in `issue#12.md`. */
function stripLocationSuffix(name: string): string {
  const stripped = name.replace(LOCATION_SUFFIX, "");
  const endsWithFileName = (path: string): boolean => isFileName(getBaseName(path));
  return endsWithFileName(name) && !endsWithFileName(stripped) ? name : stripped;
}
