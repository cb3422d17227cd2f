import { Directory } from "./directory.ts";

export interface WorkspaceOptions {
  modelUrl: string;
  /** Model ids under the provider `scripted`. Pi starts with the first. */
  models: string[];
  /** Pi's global settings; the extension's are under `plan`. */
  settings?: Record<string, unknown>;
}

/** A temporary project and Pi configuration, isolated from the user's. */
export interface Workspace {
  /** The parent directory of `project` and `agent`. */
  root: Directory;
  project: Directory;
  /** Pi's settings, sessions and installed packages. */
  agent: Directory;
  /** Sets Pi's agent directory to `agent` and enables offline mode. */
  env: Record<string, string>;
}

export function createWorkspace({ modelUrl, models, settings }: WorkspaceOptions): Workspace {
  const root = Directory.createTemporary();
  const agent = root.createSubdirectory("agent");
  const scripted = {
    api: "openai-completions",
    baseUrl: modelUrl,
    apiKey: "none",
    // Large enough that Pi never compacts automatically, even after a plan of the maximum size.
    models: models.map((id) => ({ id, contextWindow: 4_000_000 })),
  };
  const defaults = {
    defaultProvider: "scripted",
    defaultModel: models[0],
    quietStartup: true,
    enableInstallTelemetry: false,
  };
  agent.write("models.json", JSON.stringify({ providers: { scripted } }));
  agent.write("settings.json", JSON.stringify({ ...defaults, ...settings }));
  return {
    root,
    project: root.createSubdirectory("project"),
    agent,
    env: { PI_CODING_AGENT_DIR: agent.path, PI_OFFLINE: "1", PI_SKIP_VERSION_CHECK: "1" },
  };
}
