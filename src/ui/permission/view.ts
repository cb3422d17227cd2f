import { createStore, type StoreApi } from "zustand/vanilla";
import { type PermissionAnswer, type PermissionRequest, REFUSAL_REASON_PROMPT } from "../../core/permission.ts";
import type { Label } from "../../core/report/labels.ts";
import type { RenderContext, View } from "../base/view.ts";
import { type Clock, KeyGuard } from "../components/key-guard.ts";
import { defineKeyTable, isKey } from "../components/keys.ts";
import { TextPromptController } from "../components/text-input/text-prompts.ts";
import { isScrollAction, SCROLL_KEYS } from "../pager/scroll-keys.ts";
import { getPermissionKeys } from "./keys.ts";
import { layOutPermission, type PermissionState, resizePager } from "./layout.ts";

export interface PermissionOptions extends RenderContext {
  readonly request: PermissionRequest;
  readonly clock: Clock;
  readonly answer: (answer: PermissionAnswer) => void;
}

const ENTER_KEYS = defineKeyTable({ action: "explain", kind: "move", keys: ["enter"], help: "Show a hint" });
const ENTER_NOTE: Label = { text: "Press y to allow or n to refuse.", tone: "muted" };

export class PermissionView implements View<PermissionState> {
  readonly store: StoreApi<PermissionState>;
  readonly #answer: PermissionOptions["answer"];
  readonly #keyGuard: KeyGuard;
  readonly #prompts = new TextPromptController((textInput) => {
    if (!textInput) this.#keyGuard.restartDelay();
    this.#setState({ textInput });
  });

  constructor({ request, clock, answer, ...renderContext }: PermissionOptions) {
    this.#answer = answer;
    this.#keyGuard = new KeyGuard(clock, (note) => this.#setState({ note }));
    this.store = createStore(() => layOutPermission(request, renderContext));
  }

  get isTextInputOpen(): boolean {
    return this.store.getState().textInput !== undefined;
  }

  setRenderContext(renderContext: RenderContext): void {
    this.store.setState((state) => layOutPermission(state.request, renderContext, state));
  }

  handleRendered(): void {
    this.#keyGuard.handleRendered();
  }

  handleWheel(lines: number): void {
    this.store.setState(({ viewport }) => ({ viewport: viewport.scrollBy(lines) }));
  }

  handleKey(data: string): void {
    const { request, textInput } = this.store.getState();
    if (textInput && isKey(data, "ctrl+c")) {
      this.#answer({ choice: "stop", reason: textInput.draft.text.trim() || undefined });
      return;
    }
    if (this.#prompts.handleKey(data)) return;
    this.#keyGuard.handleKey([...getPermissionKeys(request), ...SCROLL_KEYS, ...ENTER_KEYS], data, (action) => {
      const { viewport, note = ENTER_NOTE } = this.store.getState();
      if (isScrollAction(action)) this.store.setState({ viewport: viewport.scroll(action) });
      else if (action === "explain") this.#setState({ note });
      else if (action === "refuseWithReason") this.#openReasonPrompt();
      else this.#answer({ choice: action });
    });
  }

  dispose(): void {
    this.#keyGuard.dispose();
  }

  #openReasonPrompt(): void {
    this.#prompts.openPrompt({
      draftKey: "reason",
      caption: REFUSAL_REASON_PROMPT,
      submitHint: "refuse",
      onSubmit: (reason) => this.#answer({ choice: "refuse", reason: reason || undefined }),
    });
  }

  #setState(change: Pick<PermissionState, "note" | "textInput">): void {
    this.store.setState((state) => resizePager({ ...state, ...change }));
  }
}
