// Distinguishes paths from identifiers, product names and URL routes without accessing the file system.

const createWordSet = (words: string): ReadonlySet<string> => new Set(words.trim().split(/\s+/));

const EXTENSIONS = createWordSet(`
  ts tsx mts cts js jsx mjs cjs vue svelte astro html htm css scss sass less ejs hbs erb twig j2 njk
  py pyi ipynb rb rake gemspec php go rs java kt kts scala groovy gradle swift mm c h cc cpp cxx hpp cs csproj sln fs
  dart ex exs erl hs ml clj lua pl r jl zig nix sol sh bash zsh fish ps1 bat mk cmake bzl
  json jsonc json5 jsonl yaml yml toml ini cfg conf properties plist xml lock mod sum tf tfvars hcl env
  sql prisma graphql gql proto csv tsv md mdx rst adoc tex txt log po snap patch pdf svg png jpg jpeg gif webp ico`);

const FILE_NAMES =
  /^(?:(?:Make|Docker|Container|Gem|Rake|Proc|Just|Jenkins|Vagrant|Pip|Pod|Caddy)file|LICEN[CS]E|README|CHANGELOG|CODEOWNERS)(?:\.\w+)?$/;
const DOTFILES =
  /^\.(?:\w+(?:rc|ignore|config)|git\w+|env|[a-z]+-versions?|htaccess|clang-\w+|flake8|vscode|husky)(?:\.[\w.]+)?$/;

/** Directory names that identify a path even outside a code span. */
const SOURCE_DIRECTORIES = createWordSet("src lib packages apps pkg cmd crates internal");
const COMMON_DIRECTORIES = createWordSet(`
  app test tests spec docs doc scripts bin config public static assets components pages utils services
  migrations db server client backend frontend tools examples templates modules`);

const PRODUCT_NAME =
  /^(?:[Nn]ode|[Nn]ext|[Vv]ue|Nuxt|React|Angular|Express|Nest|Ember|Three|D3|Chart|Moment|Day|Alpine|Solid|Passport|Auth)\.js$/;
const MEMBER_EXPRESSION =
  /^(?:(?:this|self|console|process|import\.meta|Math|os|np)\.(?:\w+\.)*(?:json|log|env|lock|sum|mod|sql|html|properties|conf|cfg|[chr])|(?:r|res|resp|response|req|request|ctx|express|logger)\.(?:json|log|html|env)|(?:d|u|z)\.h)$/i;
const DOMAIN = /^(?:www\.|localhost\b|[\w.-]+\.(?:com|org|net|io|dev|app|ai|co|edu|gov)(?:\/|$))/;
const PACKAGE_EMAIL_OR_SUBSTITUTION = /^(?:@|[\w.+-]+@[a-z]|s\/)/;
const SYSTEM_PATH = /^(?:[A-Za-z]:|~|\/(?:home|Users|root|tmp|var|etc|opt|srv|mnt|usr|work|workspaces?))\/./;
const ROUTE = /^\/(?:api|v\d+|\.well-known)\//;

/** `code` is text in backticks, which is more likely to be a path than `prose`. */
export type Markup = "code" | "prose";

/** Returns whether `name` looks like a file path, a directory path or a glob. */
export function isPath(name: string, markup: Markup): boolean {
  if (!/\p{L}/u.test(name) || DOMAIN.test(name) || PACKAGE_EMAIL_OR_SUBSTITUTION.test(name)) return false;
  if (SYSTEM_PATH.test(name)) return true;
  const segments = name.split("/");
  const [first = "", last = ""] = [segments[0], segments.at(-1)];
  if (segments.length === 1) return isFileName(name) && !PRODUCT_NAME.test(name) && !MEMBER_EXPRESSION.test(name);
  if (markup === "prose" && /^[A-Z]/.test(first) && PRODUCT_NAME.test(last)) return false;

  const isFile = isFileName(last) || /[^.]\.[a-z][a-z\d]{1,9}$/.test(last);
  if (first === "") return isFile && segments.length > 2 && !ROUTE.test(name);
  if (isFile || last === "" || last === "**" || /^\.[.\w]*$/.test(first) || SOURCE_DIRECTORIES.has(first)) return true;
  return (
    markup === "code" && (COMMON_DIRECTORIES.has(first) || (last === "*" && !/^(?:image|text|audio)$/.test(first)))
  );
}

function isFileName(name: string): boolean {
  const dot = name.lastIndexOf(".");
  return (dot > 0 && EXTENSIONS.has(name.slice(dot + 1))) || FILE_NAMES.test(name) || DOTFILES.test(name);
}
