import type { ProgramSpec } from "../rules/rule.ts";
import { ARCHIVE_PROGRAMS } from "./archives.ts";
import { SHELL_BUILTIN_PROGRAMS } from "./builtins.ts";
import { CLOUD_PROGRAMS } from "./cloud.ts";
import { CONTAINER_PROGRAMS } from "./containers.ts";
import { DATA_PROGRAMS } from "./data.ts";
import { DATABASE_PROGRAMS } from "./databases.ts";
import { FILE_WRITING_PROGRAMS } from "./file-changes.ts";
import { FILE_READING_PROGRAMS } from "./files.ts";
import { GIT_PROGRAMS } from "./git/index.ts";
import { GITHUB_PROGRAMS } from "./github.ts";
import { JAVASCRIPT_PROGRAMS } from "./javascript.ts";
import { NETWORK_PROGRAMS } from "./network.ts";
import { PYTHON_PROGRAMS } from "./python.ts";
import { SEARCH_PROGRAMS } from "./search.ts";
import { SYSTEM_PROGRAMS } from "./system.ts";
import { SYSTEM_PACKAGE_PROGRAMS } from "./system-packages.ts";
import { TEXT_PROGRAMS } from "./text-tools.ts";
import { TOOLCHAIN_PROGRAMS } from "./toolchains.ts";
import { WRAPPER_PROGRAMS } from "./wrappers.ts";

/** Programs that load no configuration from their working directory. */
const SELF_CONTAINED = [
  SHELL_BUILTIN_PROGRAMS,
  WRAPPER_PROGRAMS,
  FILE_READING_PROGRAMS,
  FILE_WRITING_PROGRAMS,
  TEXT_PROGRAMS,
  SEARCH_PROGRAMS,
  DATA_PROGRAMS,
  ARCHIVE_PROGRAMS,
  SYSTEM_PROGRAMS,
  NETWORK_PROGRAMS,
].flat();
/** Programs that may load configuration, plugins or code from their working directory. */
const CONFIGURABLE = [
  GIT_PROGRAMS,
  GITHUB_PROGRAMS,
  JAVASCRIPT_PROGRAMS,
  PYTHON_PROGRAMS,
  TOOLCHAIN_PROGRAMS,
  SYSTEM_PACKAGE_PROGRAMS,
  CONTAINER_PROGRAMS,
  CLOUD_PROGRAMS,
  DATABASE_PROGRAMS,
].flat();

export const PROGRAM_SPECS: readonly ProgramSpec[] = [...SELF_CONTAINED, ...CONFIGURABLE];

export const PROGRAMS_BY_NAME = new Map(
  PROGRAM_SPECS.flatMap((spec) => spec.names.split(/\s+/).map((name) => [name, spec] as const)),
);

export const loadsLocalConfig = (spec: ProgramSpec): boolean => CONFIGURABLE.includes(spec);
