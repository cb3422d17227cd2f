// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are shell code
import * as fc from "fast-check";

const singleQuote = (text: string) => `'${text.replaceAll("'", "'\\''")}'`;

/** Each function embeds `script` in a construct that executes it. */
const WRAPPERS: ((script: string) => string)[] = [
  (script) => `ls; ${script}`,
  (script) => `${script}\nls`,
  (script) => `true && { ${script}\n}`,
  (script) => `false || ( ${script}\n)`,
  (script) => `echo a | { ${script}\n} | cat`,
  (script) => `if true; then ${script}\nfi`,
  (script) => `for i in 1 2; do ${script}\ndone`,
  (script) => `while true; do ${script}\nbreak; done`,
  (script) => `case a in a) ${script}\n;; esac`,
  (script) => `step() { ${script}\n}; step`,
  (script) => `echo "$( ${script}\n)"`,
  (script) => `value=$( ${script}\n)`,
  (script) => `echo \${unset:-$( ${script}\n)}`,
  (script) => `[[ -n $( ${script}\n) ]]`,
  (script) => `cat <( ${script}\n)`,
  (script) => `cat <<< "$( ${script}\n)"`,
  (script) => `cat <<END${script.length}\n$( ${script}\n)\nEND${script.length}\ntrue`,
  (script) => `echo \`${script.replace(/[\\`$]/g, "\\$&")}\n\``,
  (script) => `bash -c ${singleQuote(script)}`,
  (script) => `env LC_ALL=C timeout 5 nice bash -c ${singleQuote(script)}`,
  (script) => `echo a | xargs bash -c ${singleQuote(script)}`,
  (script) => `find . -maxdepth 0 -exec bash -c ${singleQuote(script)} \\;`,
];

export const createWrappedScripts = (scripts: fc.Arbitrary<string>) =>
  fc
    .tuple(scripts, fc.array(fc.constantFrom(...WRAPPERS), { maxLength: 3 }))
    .map(([script, layers]) => layers.reduce((inner, wrap) => wrap(inner), script));

/** Each function quotes `word` so that it expands to the same argument. */
const QUOTINGS: ((word: string) => string)[] = [
  singleQuote,
  singleQuote,
  (word) => `"${word.replace(/["\\$`]/g, "\\$&")}"`,
  (word) => word.replace(/[^\n]/g, "\\$&").replaceAll("\n", "'\n'"),
  (word) => `${singleQuote(word.slice(0, 1))}""\\\n${singleQuote(word.slice(1))}`,
  (word) => `$'${word.replace(/./gs, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, "0")}`)}'`,
  (word) => `"$(printf %s ${singleQuote(word)})"`,
  (word) => `\${unset}${singleQuote(word)}`,
];

export const createQuotedCommands = (commands: fc.Arbitrary<readonly string[]>, quotingCount = QUOTINGS.length) =>
  commands.chain((words) =>
    fc
      .tuple(...words.map((word) => fc.constantFrom(...QUOTINGS.slice(0, quotingCount)).map((quote) => quote(word))))
      .map((parts) => parts.join(" ")),
  );

/** The number of leading `QUOTINGS` whose value is statically known. */
export const LITERAL_QUOTING_COUNT = 6;

/** Random sequences of shell tokens, mostly invalid syntax. */
export const randomShellText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        ..."$( ) ${ } $(( )) (( [[ ]] [ ] ` ' \" \\ $' < > << <<- <<< <( >& | && ; ;; & ! { , .. * ? # = : - @ ~".split(
          " ",
        ),
        ..."if then fi for in do done case esac while function ls sed awk find xargs git bash -c -exec a 1".split(" "),
        " ",
        " ",
        "\n",
      ),
      fc.string({ unit: "binary", maxLength: 2 }),
    ),
    { maxLength: 40, size: "max" },
  )
  .map((pieces) => pieces.join(""));
