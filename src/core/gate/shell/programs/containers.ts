import type { ProgramRule, ProgramSpec } from "../rules/rule.ts";

const CHANGES: ProgramRule = { changes: "changes containers, images or their resources" };
const LIST: ProgramRule = {
  options: "-a -l -q -s -f= -n= --all --quiet --size --latest --no-trunc --digests --filter= --format=",
};
const INSPECT: ProgramRule = { options: "-s -v -f= --size --verbose --no-trunc --format= --type=" };
const LOGS: ProgramRule = {
  options: "-f -t -n= --follow --timestamps --details --no-color --no-log-prefix --tail= --since= --until=",
};
const STATS: ProgramRule = { options: "-a --all --no-stream --no-trunc --format=" };
const DOCKER_CHANGES = `run exec create start stop restart kill pause rm rmi remove prune build pull push tag cp commit
  load import save export login logout`;

const COMPOSE: ProgramRule = {
  options: "-f= -p= --file= --project-name= --profile= --env-file=",
  subcommands: {
    "ps ls images top version port": {
      options: "-a -q --all --quiet --services --short --filter= --format= --status=",
    },
    logs: LOGS,
    config: {
      options: "-q --quiet --services --volumes --images --profiles --no-interpolate --format=",
      outputOptions: "-o= --output=",
    },
    [`up down ${DOCKER_CHANGES}`]: CHANGES,
  },
};

const KUBECTL_SELECTION = "-A -l= -f= --all-namespaces --selector= --field-selector= --filename=";
const CHANGES_CLUSTER: ProgramRule = { changes: "changes the cluster" };

export const CONTAINER_PROGRAMS: readonly ProgramSpec[] = [
  {
    // `--host` and `--config` are omitted because they can specify a program to run.
    names: "docker podman",
    infoOptions: "--version --help -v",
    external: true,
    helpDepth: 2,
    subcommands: {
      "ps images search": LIST,
      "inspect history info version port diff": INSPECT,
      logs: LOGS,
      stats: STATS,
      top: { maxOperands: 1 },
      "container image network volume context system buildx manifest service node": {
        subcommands: {
          "ls list ps": LIST,
          "inspect history info df show version port diff": INSPECT,
          logs: LOGS,
          stats: STATS,
          [`use connect disconnect ${DOCKER_CHANGES}`]: CHANGES,
        },
      },
      compose: COMPOSE,
      [DOCKER_CHANGES]: CHANGES,
    },
    accepts: [
      "docker ps -a --format '{{.Names}}'",
      "docker image inspect a",
      "docker compose -f a.yml logs --tail 9 db",
    ],
    refuses: [
      "docker run a",
      "docker exec a ls",
      "docker system prune",
      "docker compose config -o a",
      "docker -H a ps",
    ],
  },
  {
    names: "docker-compose",
    ...COMPOSE,
    external: true,
    accepts: ["docker-compose config --services"],
    refuses: ["docker-compose up"],
  },
  {
    // Omits `--kubeconfig`, whose file can specify a program to run, and `--raw`, which can call any endpoint.
    names: "kubectl",
    options: "-n= -o= --namespace= --context= --output= --request-timeout=",
    external: true,
    sharesOptions: true,
    helpDepth: 2,
    subcommands: {
      "get describe events": {
        options: `${KUBECTL_SELECTION} -w -L= --watch --no-headers --show-labels --show-kind --show-events
          --ignore-not-found --sort-by= --label-columns= --template= --for= --types=`,
      },
      logs: {
        options: `-f -p -c= -l= --follow --previous --timestamps --prefix --all-containers --container= --selector= --tail=
          --since= --since-time=`,
      },
      top: { options: "-A -l= --all-namespaces --containers --no-headers --selector= --sort-by=" },
      "explain version api-resources api-versions": {
        options: "--client --short --recursive --namespaced --api-group=",
      },
      "cluster-info": { maxOperands: 0 },
      config: {
        subcommands: {
          "view current-context get-contexts get-clusters get-users": { options: "--minify" },
          "use-context set set-context set-cluster set-credentials unset delete-context": {
            changes: "changes a setting",
          },
        },
      },
      auth: { subcommands: { "can-i whoami": { options: "-A --list" } } },
      rollout: {
        subcommands: {
          "status history": { options: "--revision= --timeout=" },
          "restart undo pause resume": CHANGES_CLUSTER,
        },
      },
      "apply create delete edit patch replace scale set label annotate expose run exec cp drain cordon taint":
        CHANGES_CLUSTER,
    },
    accepts: ["kubectl -n a get pods -o wide", "kubectl logs deploy/a --tail=50", "kubectl config current-context"],
    refuses: [
      "kubectl delete pod a",
      "kubectl get pods --kubeconfig a",
      "kubectl cluster-info dump",
      "kubectl a-plugin",
    ],
  },
  {
    names: "helm",
    options: "-n= -o= --namespace= --kube-context= --output=",
    external: true,
    sharesOptions: true,
    subcommands: {
      "list ls status history version env": { options: "-a -A -q --all --all-namespaces --short --max= --revision=" },
      "get show search": { options: "-a -l --all --versions --revision= --version=" },
      "template lint": { options: "-f= -s= --values= --set= --show-only= --strict" },
      "repo dependency": { subcommands: { list: {} } },
      "install upgrade uninstall delete rollback": CHANGES_CLUSTER,
    },
    accepts: ["helm list -A", "helm template a ./chart -f values.yaml"],
    refuses: ["helm upgrade a b", "helm template a --post-renderer ./b", "helm template a --output-dir b"],
  },
];
