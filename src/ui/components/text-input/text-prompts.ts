import type { KeyHint } from "../keys.ts";
import { TextBox, type TextBoxState } from "./text-box.ts";

export interface TextPrompt {
  /** Text from a cancelled prompt is restored when a prompt with the same `draftKey` opens. */
  readonly draftKey?: string;
  readonly caption: string;
  readonly submitHint: string;
  /** If true, the hint for inserting a line break is omitted. */
  readonly isSingleLine?: boolean;
  readonly text?: string;
  /** If true, the caret starts at the end of the first line of `text`. */
  readonly startsAtFirstLine?: boolean;
  readonly onSubmit: (text: string) => void;
}

export interface TextInputState extends Pick<TextPrompt, "caption" | "submitHint" | "isSingleLine"> {
  readonly draft: TextBoxState;
}

export function getTextInputHints({ submitHint, isSingleLine }: TextInputState): KeyHint[] {
  return [["Enter", submitHint], ...(isSingleLine ? [] : [["Ctrl+J", "new line"] as const]), ["Esc", "back"]];
}

export class TextPromptController {
  readonly #onChange: (textInput: TextInputState | undefined) => void;
  readonly #unsentDrafts = new Map<string, string>();
  #activePrompt?: TextPrompt & { readonly textBox: TextBox };

  /** `onChange` receives the state of the open prompt after each key, and `undefined` when the prompt closes. */
  constructor(onChange: (textInput: TextInputState | undefined) => void) {
    this.#onChange = onChange;
  }

  openPrompt(prompt: TextPrompt): void {
    const { draftKey = "", caption, submitHint, isSingleLine, text } = prompt;
    const textBox = new TextBox(this.#unsentDrafts.get(draftKey) || text);
    if (prompt.startsAtFirstLine) textBox.moveToFirstLineEnd();
    this.#unsentDrafts.delete(draftKey);
    this.#activePrompt = { ...prompt, textBox };
    this.#onChange({ caption, submitHint, isSingleLine, draft: textBox.draft });
  }

  /** Passes `data` to the open prompt. Returns false if no prompt is open. */
  handleKey(data: string): boolean {
    if (!this.#activePrompt) return false;
    const { draftKey, caption, submitHint, isSingleLine, onSubmit, textBox } = this.#activePrompt;
    const result = textBox.handleKey(data);
    if (result) this.#activePrompt = undefined;
    this.#onChange(result ? undefined : { caption, submitHint, isSingleLine, draft: textBox.draft });
    if (result === "submit") onSubmit(textBox.value);
    if (result === "cancel" && draftKey) this.#unsentDrafts.set(draftKey, textBox.value);
    return true;
  }
}
