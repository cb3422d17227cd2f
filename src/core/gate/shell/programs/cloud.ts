import type { CommandInspector, ParsedCall, ProgramRule, ProgramSpec } from "../rules/rule.ts";

const CHANGES: ProgramRule = { changes: "changes infrastructure or its state", external: true };

const createTerraformRule = (options: string): ProgramRule => ({ options: `-no-color ${options}`, wholeOptions: true });

/** AWS `describe-*` and `list-*` calls are read-only. Many `get-*` calls write files or create credentials. */
function checkAws({ name, operands: [service, operation] }: ParsedCall, { effects }: CommandInspector): void {
  const called = `${service?.text} ${operation?.text}`;
  if (!/^([a-z\d-]+ (describe|list)-[a-z\d-]+|s3 ls|sts get-caller-identity|configure list|logs tail)$/.test(called)) {
    effects.addUnknown(`${name} ${service?.source ?? ""} ${operation?.source ?? ""}`, "is not known to be read-only");
  }
}

export const CLOUD_PROGRAMS: readonly ProgramSpec[] = [
  {
    names: "terraform tofu",
    infoOptions: "--version -version -v --help -help",
    directoryOptions: "-chdir?",
    wholeOptions: true,
    subcommands: {
      version: createTerraformRule("-json"),
      providers: { maxOperands: 0 },
      fmt: {
        ...createTerraformRule("-diff -recursive"),
        changes: "rewrites files",
        unless: "-check",
        optionsFirst: true,
      },
      "output show": { ...createTerraformRule("-json -raw"), external: true },
      state: { subcommands: { "list show": { external: true }, "mv rm push replace-provider": CHANGES } },
      workspace: { subcommands: { "list show": { external: true }, "new select delete": CHANGES } },
      "init apply destroy import taint untaint refresh": CHANGES,
    },
    accepts: ["terraform -chdir=infra state list", "terraform fmt -check -diff"],
    refuses: ["terraform fmt", "terraform fmt -check=false", "terraform plan", "terraform providers lock"],
  },
  {
    names: "aws",
    external: true,
    options: `--recursive --human-readable --summarize --no-cli-pager --no-paginate --profile= --region= --output= --query=
      --max-items= --filters= --bucket= --prefix= --cluster= --stack-name= --table-name= --instance-ids= --since=`,
    check: checkAws,
    accepts: ["aws s3 ls s3://a --recursive", "aws ec2 describe-instances --region eu-west-1"],
    refuses: ["aws s3 rm s3://a/b", "aws s3api get-object --bucket a b"],
  },
  {
    names: "gcloud az",
    external: true,
    options: "-o= --format= --output= --project=",
    sharesOptions: true,
    subcommands: {
      "version info": {},
      "config auth projects account group": { subcommands: { "list show describe get-value": {} } },
    },
    accepts: ["gcloud config list", "az account show -o json"],
    refuses: ["gcloud projects delete a"],
  },
];
