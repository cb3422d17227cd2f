import { ANY_STRING, CURRENT_DIRECTORY, PLACEHOLDERS, type ShellArgument, WORDS } from "../abstract-string.ts";
import { getOptionValues, hasOption, isListed } from "../rules/lists.ts";
import type { CommandInspector, ParsedCall, ProgramSpec } from "../rules/rule.ts";

/** Excludes line breaks, which would allow HTTP request smuggling through a header value. */
const ONE_LINE = new RegExp(`^[^\\r\\n${ANY_STRING}${WORDS}]*$`);
export const SAFE_HEADER = new RegExp(`^(?![\\w-]*method)(?=[\\w-]+:)${ONE_LINE.source}`, "i");
/** Schemes such as gopher and dict send arbitrary bytes to any port. curl infers a missing scheme from the host. */
const HTTP_URL = /^(https?:\/\/|(?!(dict|ftp|imap|ldap|pop3|smtp)\.)[a-z\d][a-z\d.-]*(:\d+)?(\/|$))/i;

const CURL_DATA = "-d= --data= --data-raw= --data-binary= --data-ascii= --data-urlencode=";

function checkUrls({ name }: ParsedCall, urls: readonly ShellArgument[], { effects }: CommandInspector): void {
  const invalid = urls.find(({ text }) => !HTTP_URL.test(text));
  if (invalid)
    effects.addUnknown(`${name} ${invalid.source}`, "may not be an HTTP URL", "Start the URL with https://.");
}

function checkCurl(call: ParsedCall, inspector: CommandInspector): void {
  const { effects } = inspector;
  checkUrls(call, [...call.operands, ...getOptionValues(call, "--url")], inspector);
  for (const { name, value } of call.options) {
    const part = `${call.name} ${name}`;
    if (isListed("-X --request", name) && !/^(GET|HEAD|OPTIONS)$/.test(value?.text ?? "")) {
      effects.addChange(`${part} ${value?.source ?? ""}`, "sends a request other than GET");
    }
    if (isListed("-o --output -D --dump-header", name) && value && value.text !== "-") effects.addOutput(part, value);
  }
  const [directory = CURRENT_DIRECTORY] = getOptionValues(call, "--output-dir");
  if (hasOption(call, "-O --remote-name --output-dir"))
    effects.addWrite(`${call.name} -O`, "writes to a file", directory);
  if (hasOption(call, CURL_DATA) && !hasOption(call, "-G --get")) effects.addChange(`${call.name} -d`, "sends data");
}

function checkWget(call: ParsedCall, inspector: CommandInspector): void {
  checkUrls(call, call.operands, inspector);
  const documents = getOptionValues(call, "-O --output-document");
  const [directory = CURRENT_DIRECTORY] = getOptionValues(call, "-P --directory-prefix");
  for (const file of documents) if (file.text !== "-") inspector.effects.addOutput(`${call.name} -O`, file);
  if (documents.length === 0 && !hasOption(call, "--spider")) {
    inspector.effects.addWrite(call.name, "writes a file unless called with -O-", directory);
  }
}

export const NETWORK_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "curl",
    infoOptions: "--version --help -V -h",
    external: true,
    options: `-4 -6 -f -g -G -i -I -k -L -N -O -q -s -S -v -m= -o= -D= -X= --silent --show-error --fail --fail-with-body
      --location --include --head --get --globoff --insecure --verbose --compressed --no-buffer --no-progress-meter
      --progress-bar --http1.1 --http2 --ipv4 --ipv6 --remote-name --create-dirs --retry-connrefused --retry-all-errors
      --max-time= --connect-timeout= --max-redirs= --max-filesize= --retry= --retry-delay= --limit-rate= --url= --output=
      --output-dir= --dump-header= --request= ${CURL_DATA}`,
    valuePatterns: {
      "-H= --header=": SAFE_HEADER,
      "-A= -e= -r= -u= --user-agent= --referer= --range= --user=": ONE_LINE,
      // `%output{…}` writes a file, and an `@file` format may contain that directive.
      "-w= --write-out=": new RegExp(`^(?!@|.*%output)[^${PLACEHOLDERS}]*$`, "s"),
    },
    changingOptions: { "-F= -T= --form= --form-string= --json= --upload-file=": "sends data" },
    check: checkCurl,
    accepts: [
      'curl -fsSL -H "Authorization: Bearer $TOKEN" https://example.com/a',
      "curl -s -o /dev/null -w '%{http_code}' localhost:3000/health",
      "curl -G --data-urlencode 'q=a b' https://example.com",
    ],
    refuses: [
      "curl -O https://example.com/a",
      "curl -so a https://example.com",
      "curl -XDELETE https://example.com",
      "curl -d a https://example.com",
      "curl -K options",
      "curl -c jar https://example.com",
      "curl -w '%output{a}' https://example.com",
      "curl -H 'X-HTTP-Method-Override: PUT' https://example.com",
      "curl --unix-socket a.sock http://example.com",
      "curl gopher://example.com",
      'curl "$1"',
    ],
  },
  {
    names: "wget",
    external: true,
    options: `-4 -6 -q -S -O= -P= -t= -T= --quiet --no-verbose --server-response --no-check-certificate
      --output-document= --directory-prefix= --tries= --timeout= --max-redirect=`,
    valuePatterns: { "--header=": SAFE_HEADER, "-U= --user-agent=": ONE_LINE, "-n=": /^v$/, "--spider?": /^on$/ },
    changingOptions: { "--post-data= --post-file= --body-data= --body-file=": "sends data" },
    check: checkWget,
    accepts: ["wget -qO- https://example.com", "wget --spider -nv https://example.com"],
    refuses: [
      "wget https://example.com",
      "wget --spider=off https://example.com",
      "wget -O- -o log https://example.com",
      "wget -O- -e a=b https://example.com",
    ],
  },
  {
    names: "dig host nslookup whois",
    external: true,
    options: "-4 -6 -t= -x=",
    accepts: ["dig +short example.com MX"],
    refuses: ["dig -f queries"],
  },
  {
    names: "ping",
    external: true,
    options: "-4 -6 -n -q -c= -t= -w= -W=",
    accepts: ["ping -c 1 example.com"],
    refuses: ["ping -f example.com"],
  },
];
