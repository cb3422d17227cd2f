import { ANY_ARGUMENTS, type ProgramSpec } from "../rules/rule.ts";

export const FILE_READING_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "ls dir vdir stat du df realpath readlink basename dirname pathchk namei lsattr getfacl which whereis",
    options: ANY_ARGUMENTS,
    accepts: ["ls -la *", "stat -c %s $(git ls-files)", "du -sh -- *", "which -a node"],
    refuses: ["ls > a", "./ls"],
  },
  {
    names: `cksum sum md5 md5sum b2sum shasum sha1sum sha224sum sha256sum sha384sum sha512sum cmp od hexdump hd
      readelf size strings basenc b3sum crc32 hexyl`,
    options: ANY_ARGUMENTS,
    accepts: ["sha256sum -c sums", "od -c a | head", "cmp -s a b", "readelf -d a.so"],
    refuses: ["md5sum a > a.md5"],
  },
  {
    names: "file",
    options: `-b -i -I -L -h -k -z -s -N -r -0 -E -e= -f= -F= --brief --mime --mime-type --mime-encoding --extension
      --dereference --no-dereference --keep-going --uncompress --special-files --no-pad --separator= --files-from=`,
    accepts: ["file -b --mime-type src/*"],
    refuses: ["file -C -m magic", "file *"],
  },
  {
    names: "tree",
    options: `-a -d -f -i -l -x -p -u -g -s -h -D -F -q -N -Q -r -t -c -v -U -C -n -A -S -J -X -L= -P= -I= --gitignore
      --prune --dirsfirst --filesfirst --noreport --du --si --inodes --matchdirs --ignore-case --charset= --filelimit=
      --sort= --timefmt=`,
    outputOptions: "-o=",
    // tree takes an option's value from the next argument even in the middle of a cluster, as in `-Lo 2 file`.
    check: ({ name, args }, { effects }) => {
      const cluster = args.find(({ text }) => /^-[a-zA-Z]*[LPI](?!\d*$)/.test(text));
      if (cluster) effects.addUnknown(`${name} ${cluster.source}`, "may hide another option");
    },
    accepts: ["tree -aL 2 -I 'node_modules|.git' --dirsfirst"],
    refuses: ["tree -o a", "tree -R -H . -L 1", "tree -Lo 2 a"],
  },
  {
    names: "eza exa lsd",
    options: `-1 -a -A -l -d -D -f -F -g -h -i -R -r -T -L= -I= -s= --all --long --tree --recurse --reverse --oneline
      --git --git-ignore --icons --color --header --only-dirs --group-directories-first --level= --depth= --sort=
      --ignore-glob=`,
    accepts: ["eza --tree -L 2 --git-ignore"],
    refuses: ["lsd --config-file a"],
  },
  {
    names: "bat batcat",
    options: `-A -n -p -P -u -l= -r= -H= --plain --number --show-all --no-pager --style= --color= --theme= --wrap=
      --language= --line-range= --highlight-line= --decorations= --tabs=`,
    valuePatterns: { "--paging=": /^never$/ },
    check: ({ name, operands }, { effects }) => {
      if (operands[0]?.text === "cache") effects.addChange(`${name} cache`, "rebuilds its cache");
    },
    accepts: ["bat -pp --paging=never -r 1:20 a.ts"],
    refuses: ["bat --pager ./a b", "bat cache --build"],
  },
  {
    names: "less more zless zmore",
    options: "-E -F -N -R -S -X -f -i -n -r -s",
    // less executes an operand that starts with `+` as a command.
    operandPattern: /^[^+]/,
    accepts: ["less -N a"],
    refuses: ["less -o log a", "less '+!rm a' b"],
  },
  {
    names: "xxd",
    options: "-a -b -e -E -i -p -ps -r -u -plain -c= -g= -l= -s= -o= -len= -cols= -seek= -l# -c# -g# -s#",
    wholeOptions: true,
    optionsFirst: true,
    maxOperands: 1,
    accepts: ["xxd -l 64 a", "xxd -p a", "xxd -l64 -g1 a"],
    refuses: ["xxd a b", "xxd -r a b", "xxd a -p", "xxd src/*"],
  },
  {
    names: "base64 base32",
    options: "-d -D -i -w= --decode --ignore-garbage --wrap=",
    outputOptions: "-o= --output=",
    maxOperands: 1,
    accepts: ["base64 -w0 a", "base64 -d"],
    refuses: ["base64 -o b a", "base64 a b"],
  },
  {
    names: "nm objdump otool",
    options: `-a -A -C -d -D -f -g -h -l -L -n -p -r -R -s -S -t -T -u -U -x --demangle --dynamic --defined-only
      --undefined-only --extern-only --disassemble --syms --headers --size-sort`,
    // An `@file` operand supplies more options, including `--plugin`, which loads code.
    operandPattern: /^[\w./]/,
    accepts: ["nm -DC lib.so", "objdump -d a.out", "otool -L a.out"],
    refuses: ["nm --plugin ./a.so b", "nm @options"],
  },
  {
    names: "tokei scc",
    options: "-f -e= -t= -s= --files --hidden --by-file --no-cocomo --exclude= --exclude-dir= --sort=",
    accepts: ["tokei -e vendor src"],
    refuses: ["scc -o a"],
  },
  {
    names: "cloc",
    options: "--by-file --quiet --json --csv --md --exclude-dir= --exclude-ext= --include-lang= --include-ext=",
    valuePatterns: { "--vcs=": /^git$/ },
    accepts: ["cloc --exclude-dir=node_modules ."],
    refuses: ["cloc --out=a .", "cloc --vcs='rm a'"],
  },
  {
    names: "man apropos whatis",
    options: "-a -f -k -w --where --path",
    valuePatterns: { "-P= --pager=": /^cat$/ },
    accepts: ["man 1 sort", "man -P cat ls"],
    refuses: ["man -P ./a ls", "man -H ls"],
  },
];
