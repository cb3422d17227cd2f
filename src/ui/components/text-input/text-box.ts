import { Editor, type EditorTheme, isKeyRelease, isKeyRepeat, type TUI } from "@earendil-works/pi-tui";
import { decodePaste, defineKeyTable, findAction, isLineBreak } from "../keys.ts";

export interface TextBoxState {
  readonly text: string;
  /** UTF-16 offset into `text`. */
  readonly caret: number;
}

const TEXT_BOX_KEYS = defineKeyTable(
  { action: "submit", keys: ["enter"], help: "Submit the text" },
  { action: "newLine", keys: ["ctrl+j", "shift+enter"], help: "Start a new line" },
  { action: "cancel", keys: ["escape", "ctrl+c"], help: "Cancel the input" },
);

// The editor is never rendered, so stubs replace its terminal and theme.
const STUB_TUI = { terminal: { rows: 24 }, requestRender() {} } as unknown as TUI;
const STUB_THEME = { borderColor: (text: string) => text } as EditorTheme;

/** Editable text, rendered by `TextInput`. Wraps Pi's `Editor`, so the editing keys match those of Pi's prompt. */
export class TextBox {
  readonly #editor = new Editor(STUB_TUI, STUB_THEME);

  constructor(text = "") {
    this.#editor.setText(text);
  }

  get draft(): TextBoxState {
    const lines = this.#editor.getLines();
    const { line, col } = this.#editor.getCursor();
    return { text: lines.join("\n"), caret: lines.slice(0, line).reduce((sum, { length }) => sum + length + 1, col) };
  }

  /** The trimmed text. Multi-line text keeps the indentation of its first line. */
  get value(): string {
    const text = this.draft.text.replace(/^\s*\n/, "").trimEnd();
    return text.includes("\n") ? text : text.trimStart();
  }

  moveToFirstLineEnd(): void {
    // The editor has no cursor setter, so send Left until the cursor is on the first line.
    for (let count = this.draft.caret; count > 0 && this.#editor.getCursor().line > 0; count--)
      this.#editor.handleInput("\x1b[D");
  }

  /** Applies the key `data` to the text, or returns `submit` or `cancel`. A key repeat never submits or cancels. */
  handleKey(data: string): "submit" | "cancel" | undefined {
    if (isKeyRelease(data)) return undefined;
    const action = isLineBreak(data) ? "newLine" : findAction(TEXT_BOX_KEYS, data);
    if (action === "submit" || action === "cancel") return isKeyRepeat(data) ? undefined : action;
    // Insert pasted text directly, because `handleInput` replaces a long paste with a placeholder.
    const text = action === "newLine" ? "\n" : decodePaste(data);
    if (text === undefined) this.#editor.handleInput(data);
    else this.#editor.insertTextAtCursor(text);
    return undefined;
  }
}
