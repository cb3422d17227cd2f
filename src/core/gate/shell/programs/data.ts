import { ANY_ARGUMENTS, type ProgramSpec } from "../rules/rule.ts";

export const DATA_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "jq gojq",
    options: ANY_ARGUMENTS,
    accepts: ["jq -r --arg k \"$1\" '.[$k] | select(. > 1)' *.json"],
    refuses: ["jq . a > a"],
  },
  {
    // Two different programs are named yq. `-s` is omitted because in one program it writes a file per document.
    names: "yq tomlq xq",
    options: `-c -C -e -j -M -n -N -P -r -S -y -Y -t --compact-output --raw-output --yaml-output --yaml-roundtrip
      --exit-status --no-colors --no-doc --null-input --prettyPrint --sort-keys --unwrapScalar --arg --argjson`,
    valuePatterns: {
      "-o= -p= -I= --output-format= --input-format= --indent=": /^=?(\d+|[jypctx]|json|yaml|props|[ct]sv|xml|toml)$/,
    },
    changingOptions: { "-i --inplace --in-place": "edits files in place" },
    accepts: ["yq -r '.jobs | keys' a.yml", "yq eval -o=json . a.yml"],
    refuses: ["yq -i .a=1 a.yml", "yq -s .name a.yml", "yq -yi . a.yml"],
  },
  {
    names: "xmllint",
    options: "--format --noout --nonet --html --noblanks --recover --xpath=",
    outputOptions: "-o= --output=",
    wholeOptions: true,
    accepts: ["xmllint --xpath //version pom.xml"],
    refuses: ["xmllint --output a b", "xmllint --shell a"],
  },
  { names: "pdfinfo", accepts: ["pdfinfo a.pdf"], refuses: ["pdfinfo a.pdf > b"] },
  {
    names: "pdftotext",
    options: "-layout -raw -q -f= -l=",
    wholeOptions: true,
    maxOperands: 2,
    check: ({ name, operands }, { effects }) => {
      if (operands[1]?.text !== "-")
        effects.addLocalChange(name, "writes a file unless its last operand is -", operands);
    },
    accepts: ["pdftotext -layout a.pdf -"],
    refuses: ["pdftotext a.pdf"],
  },
  {
    names: "openssl",
    subcommands: {
      version: { options: "-a -d", maxOperands: 0 },
      x509: {
        options:
          "-noout -text -subject -issuer -dates -startdate -enddate -serial -fingerprint -sha256 -in= -inform= -ext=",
        wholeOptions: true,
        maxOperands: 0,
      },
      base64: { options: "-A -d -in=", wholeOptions: true, maxOperands: 0 },
      "dgst md5 sha1 sha256 sha512": { options: "-md5 -sha1 -sha256 -sha512 -hex -binary -r", wholeOptions: true },
    },
    accepts: ["openssl version", "openssl x509 -in a.pem -noout -dates", "openssl dgst -sha256 a"],
    refuses: ["openssl x509 -in a -out b", "openssl genrsa"],
  },
];
