import { join } from "node:path";
import { CONFIG_DIR_NAME, getAgentDir } from "@earendil-works/pi-coding-agent";
import { ALLOW_WITH_NETWORK, blockNonMutatingCall, type PolicyDecision } from "../../core/gate/decision.ts";
import { type Grant, isAllowChoice, type PermissionAnswer, type PermissionRequest } from "../../core/permission.ts";
import { getErrorMessage } from "../../core/text.ts";

export interface PermissionDependencies {
  getCwd(): string;
  notify(text: string, level: "warning"): void;
  getGrants(): readonly Grant[];
  /** Asks the user and records the answer. Resolves to `undefined` if requests are unavailable or disabled. */
  requestPermission(request: PermissionRequest, signal?: AbortSignal): Promise<PermissionAnswer | undefined>;
}

export interface PermissionOutcome {
  /** Remains an `ask` decision if the user could not be asked. */
  readonly decision: PolicyDecision;
  readonly userRefusal?: PermissionAnswer;
  /** The grants that the approval covers. Applied if another extension then rewrites the command. */
  readonly grants?: readonly Grant[];
}

export class PermissionManager {
  readonly #deps: PermissionDependencies;
  /** Cached because Pi does not reload settings.json when it changes. */
  readonly #savedGrants: Grant[] = [];
  #queue: Promise<unknown> = Promise.resolve();

  constructor(dependencies: PermissionDependencies) {
    this.#deps = dependencies;
  }

  get grants(): readonly Grant[] {
    return [...this.#savedGrants, ...this.#deps.getGrants()];
  }

  /** Serializes concurrent requests. Calls `evaluate` on dequeue, since an earlier answer may have granted the call. */
  resolveDecision(evaluate: () => PolicyDecision, signal?: AbortSignal): Promise<PermissionOutcome> {
    const outcome = this.#queue.then(async (): Promise<PermissionOutcome> => {
      const decision = evaluate();
      if (decision.kind !== "ask" || signal?.aborted) return { decision };
      const { grants } = decision.request;
      const answer = await this.#deps.requestPermission(decision.request, signal);
      if (answer === undefined) return { decision };
      if (answer.choice === "always" && grants.length > 0) await this.#saveGrants(grants);
      if (isAllowChoice(answer.choice)) return { decision: ALLOW_WITH_NETWORK, grants };
      return { decision: blockNonMutatingCall(decision.refusal), userRefusal: answer };
    });
    this.#queue = outcome.catch(() => {});
    return outcome;
  }

  async #saveGrants(grants: readonly Grant[]): Promise<void> {
    this.#savedGrants.push(...grants);
    const file = join(getAgentDir(), "settings.json");
    try {
      const { findProjectOverrides, saveGrants } = await import("./saved-grants.ts");
      await saveGrants(file, grants);
      const projectFile = join(CONFIG_DIR_NAME, "settings.json");
      for (const key of findProjectOverrides(join(this.#deps.getCwd(), projectFile), grants))
        this.#deps.notify(
          `Permission saved, but plan.${key} of ${projectFile} overrides it in this project. Add it there too.`,
          "warning",
        );
    } catch (error) {
      const cause = getErrorMessage(error);
      this.#deps.notify(`Allowed for this session only: could not update ${file} (${cause}).`, "warning");
    }
  }
}
