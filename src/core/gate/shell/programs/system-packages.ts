import type { ProgramRule, ProgramSpec } from "../rules/rule.ts";

const INSTALLS: ProgramRule = { changes: "installs or removes packages" };

export const SYSTEM_PACKAGE_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "apt apt-get apt-cache",
    options: "-y -q -qq",
    subcommands: {
      "list show search policy depends rdepends madison showpkg": {
        options: "-a --installed --upgradable --names-only",
      },
      "install remove purge update upgrade dist-upgrade autoremove": INSTALLS,
    },
    accepts: ["apt list --installed", "apt-cache policy git"],
    refuses: ["apt-get install a", "apt list -o a=b"],
  },
  {
    names: "dpkg dpkg-query",
    options: "-f= --showformat=",
    unknownEffect: "may change packages",
    unless: "-l -L -s -S -W --list --listfiles --status --search --show --get-selections --print-architecture",
    optionsFirst: true,
    accepts: ["dpkg -l 'libssl*'", "dpkg -S /bin/ls"],
    refuses: ["dpkg -i a.deb", "dpkg --pre-invoke=./a -l"],
  },
  {
    names: "rpm",
    options: "-a -f -i -l -R --all --info --list --requires",
    unknownEffect: "may change packages",
    unless: "-q --query",
    // rpm expands macros in its operands, and `%(…)` runs a command.
    operandPattern: /^[\w./*+-]+$/,
    check: ({ name, args }, { effects }) => {
      if (!/^(-q|--query)/.test(args[0]?.text ?? ""))
        effects.addUnknown(name, "is read-only only if -q is its first argument");
    },
    accepts: ["rpm -qa", "rpm -qi git"],
    refuses: ["rpm -i a.rpm", "rpm -q --pipe ./a b"],
  },
  {
    names: "apk dnf yum",
    subcommands: { "add del install remove update upgrade": INSTALLS },
    accepts: ["apk --version"],
    refuses: ["dnf install a"],
  },
  {
    names: "brew",
    infoOptions: "--version --help --prefix --cellar --repository",
    subcommands: {
      "list ls leaves config": { options: "-1 --versions --formula --cask" },
      // Excludes formula paths, which brew would execute as Ruby.
      "info search deps": {
        options: "--json --tree --installed",
        operandPattern: /^(?!.*\.rb$)\w[\w@+.-]*$/,
        external: true,
      },
      "install uninstall reinstall upgrade update link unlink tap cleanup": INSTALLS,
    },
    accepts: ["brew list --versions", "brew info node@22"],
    refuses: ["brew install a", "brew info ./a.rb"],
  },
];
