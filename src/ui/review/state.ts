import type { Label } from "../../core/report/labels.ts";
import type { RenderContext } from "../base/view.ts";
import type { TextInputState } from "../components/text-input/text-prompts.ts";
import type { Page } from "../pager/page.ts";
import type { Search } from "../pager/search.ts";
import type { Viewport } from "../pager/viewport.ts";
import type { ReviewContent } from "./content.ts";
import type { ConversationLayout } from "./panels/conversation.ts";
import type { MetadataLayout } from "./panels/metadata.ts";
import type { ReadProgress } from "./read-progress.ts";

export type ReviewMode =
  | { readonly kind: "reading" }
  | { readonly kind: "confirmingFresh" }
  | { readonly kind: "editing" }
  | ({ readonly kind: "page" } & Page)
  | ({ readonly kind: "textInput" } & TextInputState);

export const READING_MODE: ReviewMode = { kind: "reading" };

export interface ReviewInputs extends RenderContext {
  readonly content: ReviewContent;
  readonly readProgress: ReadProgress;
  readonly canApproveStepwise: boolean;
  readonly mode: ReviewMode;
  readonly showChanges: boolean;
  readonly search?: Search;
  /** Feedback for the last key. The next key clears it. */
  readonly note?: Label;
  readonly warning?: Label;
  readonly secondsLeft?: number;
  readonly viewport?: Viewport;
}

export interface ReviewState extends ReviewInputs {
  readonly viewport: Viewport;
  readonly outlineWidth: number;
  readonly conversation: ConversationLayout;
  readonly metadata: MetadataLayout;
  /** `note` or `warning`. Rendered inside the footer rule if `fitsInRule`, otherwise below it. */
  readonly message?: Label & { readonly fitsInRule: boolean };
  readonly unseenPercent: number;
}

export type ReviewUpdate = Partial<ReviewInputs>;
