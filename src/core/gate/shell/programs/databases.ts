import { isLiteral, PLACEHOLDERS } from "../abstract-string.ts";
import { hasOption } from "../rules/lists.ts";
import type { CommandInspector, ParsedCall, ProgramSpec } from "../rules/rule.ts";

const SQLITE_DOT_COMMAND = /^\.(tables|schema|fullschema|indexes|indices|databases|dump)( [\w%]+)?$/;
const SQLITE_STATEMENT = /^\s*((select|with|explain)\b|pragma\s+(table_x?info|index_list|foreign_key_list)\b|$)/i;
/** sqlite3 shell functions that write files or run code, and keywords that make a `with` statement modify data. */
const SQLITE_EFFECT = /\b(writefile|edit|load_extension|fts3_tokenizer|insert|update|delete|replace\s+into)\b/i;

/** Without `immutable=1`, even a read-only open of a WAL database creates -wal and -shm files. */
const SQLITE_IMMUTABLE = new RegExp(`^file:[^?#${PLACEHOLDERS}]+\\?(mode=ro&)?immutable=1(&mode=ro)?$`);

function isSqliteQuery(text: string): boolean {
  if (SQLITE_DOT_COMMAND.test(text)) return true;
  if (!isLiteral(text) || SQLITE_EFFECT.test(text) || /^[ \t]*\./m.test(text)) return false;
  return text.split(";").every((options) => SQLITE_STATEMENT.test(options));
}

function checkSqlite(call: ParsedCall, { effects }: CommandInspector): void {
  const [database, ...queries] = call.operands;
  const isImmutable = hasOption(call, "-readonly --readonly") && SQLITE_IMMUTABLE.test(database?.text ?? "");
  if (!isImmutable && database?.text !== ":memory:") {
    const hint = "Use `sqlite3 -readonly 'file:NAME.db?immutable=1'`, which ignores data in a -wal file.";
    effects.addUnknown(call.name, "may change the database or create -wal and -shm files", hint);
  }
  if (queries.length === 0 || !queries.every(({ text }) => isSqliteQuery(text))) {
    effects.addUnknown(call.name, "runs SQL that is not known to be read-only");
  }
}

/** Requires one of `options`: without a statement argument, a database client executes its stdin. */
const requireStatementOption =
  (options: string) =>
  (call: ParsedCall, { effects }: CommandInspector): void => {
    if (!hasOption(call, options))
      effects.addUnknown(call.name, "reads SQL from stdin, which plan mode cannot inspect");
  };

export const DATABASE_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "sqlite3",
    infoOptions: "--version -version",
    options: "-readonly --readonly -safe -batch -header -noheader -column -csv -json -line -list -table -box -markdown",
    wholeOptions: true,
    check: checkSqlite,
    accepts: [
      "sqlite3 -readonly 'file:a.db?immutable=1' .tables '.schema users'",
      "sqlite3 -readonly -json 'file:a.db?mode=ro&immutable=1' 'select * from a;'",
    ],
    refuses: [
      "sqlite3 a.db .tables",
      "sqlite3 -readonly a.db .tables",
      "sqlite3 -readonly 'file:a.db?mode=ro' .tables",
      "sqlite3 -readonly 'file:a.db#?immutable=1' .tables",
      "sqlite3 -readonly 'file:a.db?immutable=1&immutable=0' .tables",
      "sqlite3 'file:a.db?immutable=1' .tables",
      "sqlite3 -readonly 'file:a.db?immutable=1'",
      "sqlite3 -readonly 'file:a.db?immutable=1' '.output b'",
      "sqlite3 -readonly 'file:a.db?immutable=1' \"select writefile('a', 1)\"",
      "sqlite3 -readonly 'file:a.db?immutable=1' \"select 1; vacuum into 'b'\"",
    ],
  },
  {
    // A SELECT can call a function that writes, so only catalog meta-commands are allowed.
    names: "psql",
    infoOptions: "--version --help -V",
    external: true,
    options: "-A -l -q -t -w -x -X -d= -h= -p= -U= --list --csv --dbname= --host= --port= --username=",
    valuePatterns: { "-c= --command=": /^\\(d[a-zA-Z]{0,2}\+?|l\+?|conninfo)( [\w.*]+)?$/ },
    optionsFirst: true,
    maxOperands: 1,
    check: requireStatementOption("-c -l --command --list"),
    accepts: ["psql -h localhost -d app -c '\\d+ users'", "psql -l"],
    refuses: ["psql app", "psql -c 'select drop_all()'", "psql -l -o a"],
  },
  {
    names: "mysql mariadb",
    external: true,
    options: "-B -N -t -p? -D= -h= -P= -u= --batch --table --database= --host= --port= --user=",
    valuePatterns: {
      "-e= --execute=":
        /^(show (databases|tables|(create table|columns from|index from) [\w.]+)|desc(ribe)? [\w.]+);?$/i,
    },
    check: requireStatementOption("-e --execute"),
    accepts: ["mysql -u root app -e 'SHOW TABLES'"],
    refuses: ["mysql app < a.sql", "mysql -e 'show tables; drop table a'"],
  },
  {
    names: "redis-cli",
    external: true,
    options: "-h= -n= -p= -u= --raw",
    wholeOptions: true,
    optionsFirst: true,
    check: ({ name, operands: [command] }, { effects }) => {
      const readOnlyCommands =
        /^(ping|info|dbsize|keys|scan|type|ttl|exists|m?get|hget(all)?|hkeys|llen|lrange|smembers|zrange)$/i;
      if (!readOnlyCommands.test(command?.text ?? ""))
        effects.addUnknown(`${name} ${command?.source ?? ""}`, "is not known to be read-only");
    },
    accepts: ["redis-cli -n 1 KEYS 'user:*'"],
    refuses: ["redis-cli flushall", "redis-cli"],
  },
];
