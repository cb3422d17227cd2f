import { NON_OPTION } from "../abstract-string.ts";
import type { ProgramRule, ProgramSpec } from "../rules/rule.ts";

const CHANGES_DEPENDENCIES: ProgramRule = { changes: "changes dependencies or installs a program" };
const RUNS_CODE = "runs code with unknown effects";
const CARGO_SELECTION = `-q -p= -F= --quiet --offline --workspace --all-features --no-default-features --package=
  --features= --manifest-path=`;

/** `options` must omit `-toolexec` and `-exec`, which run programs, and `-mod=mod`, which rewrites go.mod. */
const createGoRule = (options: string): ProgramRule => ({ options, wholeOptions: true });

export const TOOLCHAIN_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "go",
    subcommands: {
      "version help": createGoRule("-m -v"),
      env: { ...createGoRule("-json -changed"), changingOptions: { "-w -u": "changes a setting" } },
      list: createGoRule("-m -e -json? -deps -test -find -f= -tags="),
      doc: createGoRule("-all -c -cmd -short -src -u"),
      mod: {
        subcommands: { "graph why verify": createGoRule("-m"), "tidy init vendor download": CHANGES_DEPENDENCIES },
      },
      "get install": CHANGES_DEPENDENCIES,
      "fmt fix generate": { changes: "rewrites source files" },
    },
    accepts: ["go version", "go list -m -json all", "go env GOPATH", "go doc -all fmt"],
    refuses: ["go env -w A=b", "go list -toolexec ./a", "go list -mod=mod", "go mod tidy", "go test ./..."],
  },
  {
    names: "gofmt",
    ...createGoRule("-d -e -l -s"),
    changingOptions: { "-w": "rewrites source files" },
    accepts: ["gofmt -l ."],
    refuses: ["gofmt -w .", "gofmt -cpuprofile a ."],
  },
  {
    names: "cargo",
    infoOptions: "--version --help -V -vV --list",
    helpDepth: 1,
    subcommands: {
      version: { options: "-v --verbose" },
      "locate-project pkgid read-manifest verify-project": { options: `${CARGO_SELECTION} --message-format=` },
      metadata: {
        options: `${CARGO_SELECTION} --format-version= --filter-platform=`,
        unknownEffect: "may write Cargo.lock unless called with --locked or --no-deps",
        unless: "--locked --frozen --no-deps",
      },
      tree: {
        options: `${CARGO_SELECTION} -d -e= -i= --duplicates --no-dedupe --depth= --edges= --invert= --prefix=`,
        unknownEffect: "may write Cargo.lock unless called with --locked",
        unless: "--locked --frozen",
      },
      search: { options: "--limit=", external: true },
      "add remove install uninstall update new init publish clean fix": CHANGES_DEPENDENCIES,
    },
    accepts: ["cargo tree --locked -i serde", "cargo metadata --no-deps --format-version 1"],
    refuses: ["cargo tree", "cargo check", "cargo add a", "cargo --config a=b metadata --locked"],
  },
  {
    names: "rustc",
    infoOptions: "--version --help -V -vV -Vv",
    options: "-v -V --version --verbose --explain=",
    valuePatterns: { "--print=": /^(sysroot|cfg|target-list|host-tuple)$/ },
    maxOperands: 0,
    accepts: ["rustc --version --verbose", "rustc --print sysroot"],
    refuses: ["rustc a.rs", "rustc --print cfg=a"],
  },
  {
    names: "rustup",
    subcommands: {
      "toolchain target component": { subcommands: { list: { options: "--installed" } } },
      "show which": {},
    },
    accepts: ["rustup toolchain list"],
    refuses: ["rustup update"],
  },
  {
    names: "java javac kotlin kotlinc scala ant",
    infoOptions: "-version --version -help --help",
    unknownEffect: RUNS_CODE,
    accepts: ["java -version"],
    refuses: ["java -jar a.jar"],
  },
  {
    names: "javap",
    options: "-c -l -p -s -v -public -private -constants -cp= -classpath=",
    wholeOptions: true,
    accepts: ["javap -p -cp a.jar a.B"],
    refuses: ["javap -J-javaagent:a.jar a.B"],
  },
  {
    names: "mvn gradle ruby perl lua bundle bundler composer elixir",
    infoOptions: "--version -v",
    unknownEffect: RUNS_CODE,
    accepts: ["mvn -v", "ruby --version"],
    refuses: ["mvn dependency:tree", "perl -pi -e 1 a", "bundle exec rake"],
  },
  {
    names: "php",
    infoOptions: "--version -v -m -i --ini",
    unknownEffect: RUNS_CODE,
    unless: "-l",
    optionsFirst: true,
    operandPattern: NON_OPTION,
    accepts: ["php -m", "php -l a.php"],
    refuses: ["php a.php -l", "php -l -r 1"],
  },
  {
    names: "gem",
    infoOptions: "--version --help -v",
    subcommands: {
      "list info which contents env environment dependency": {
        options: "-a -d -e -i -l --all --local --details --exact",
      },
      "search outdated": { options: "-e -r --exact --remote", external: true },
      "install uninstall update cleanup push": CHANGES_DEPENDENCIES,
    },
    accepts: ["gem list rails", "gem env"],
    refuses: ["gem install a"],
  },
  {
    names: "dotnet",
    infoOptions: "--version --help --info --list-sdks --list-runtimes",
    subcommands: {
      "sln tool workload": { subcommands: { list: { options: "-g --global --local", maxOperands: 0 } } },
      "add remove restore new": CHANGES_DEPENDENCIES,
    },
    accepts: ["dotnet --info", "dotnet sln list"],
    refuses: ["dotnet build", "dotnet sln add a"],
  },
  {
    names: "make gmake",
    infoOptions: "--version --help -v",
    unknownEffect: "runs a makefile, which can write even under -n",
    accepts: ["make -v"],
    refuses: ["make -n"],
  },
  {
    names: `cmake ninja meson bazel just gcc g++ cc c++ clang clang++ ld gdb ldd swift dart flutter ghc mix R
      Rscript julia protoc zsh fish rustfmt shellcheck pandoc ansible vim nano tmux rsync`,
    infoOptions: "--version",
    unknownEffect: RUNS_CODE,
    accepts: ["gcc --version"],
    refuses: ["gcc a.c", "zsh -c ls"],
  },
  {
    names: "pyenv rbenv nodenv asdf",
    subcommands: { "version versions which root prefix current list where": { options: "--bare" } },
    accepts: ["pyenv versions", "asdf current"],
    refuses: ["pyenv local 3.12"],
  },
  {
    names: "mise",
    infoOptions: "--version --help -V -v",
    subcommands: {
      "ls list current which where version": { options: "-c -g -i -J --current --global --installed --json" },
    },
    accepts: ["mise ls --current", "mise which node"],
    refuses: ["mise run test", "mise use node@24", "mise exec -- ls"],
  },
  {
    names: "pkg-config pkgconf",
    options: "--cflags --libs --modversion --exists --list-all --static --print-requires --variable=",
    accepts: ["pkg-config --modversion openssl"],
    refuses: ["pkgconf --log-file=a b"],
  },
];
