// The interface between the review controller and its UI (the overlay or a built-in confirm dialog).
import type { Comment } from "../document/comments.ts";
import type { Label } from "../report/labels.ts";
import type { EventOf } from "../state/events.ts";

/** The reviewer's decision. `version` is the displayed version, so the decision cannot apply to a newer one. */
export type ReviewDecision = { readonly version: number } & (
  | ({ readonly type: "approved"; readonly stepwise?: boolean } & Pick<EventOf<"approved">, "by" | "fresh">)
  | ({ readonly type: "rejected" } & Pick<EventOf<"rejected">, "how" | "reason">)
  | ({ readonly type: "asked" } & Pick<EventOf<"asked">, "question">)
);

/** The callbacks through which the review screen causes side effects. */
export interface ReviewActions {
  decide(decision: ReviewDecision): void;
  /** Saves `comment` on `version`. Returns `false` if saving failed. */
  comment(version: number, comment: Comment): boolean;
  /** `edit`, `save` and `copy` resolve to a status message and never reject. `edit` adds a version to the store. */
  edit(): Promise<Label>;
  save(): Promise<Label>;
  copy(): Promise<Label>;
}
