import { createStore, type StoreApi } from "zustand/vanilla";
import type { Label } from "../src/core/report/labels.ts";
import type { ReviewMetadata } from "../src/core/report/review-metadata.ts";
import type { ReviewDecision } from "../src/core/screens/review.ts";
import type { RenderContext } from "../src/ui/base/view.ts";
import { Bookmark } from "../src/ui/review/bookmark.ts";
import { SeenBlockTracker } from "../src/ui/review/read-progress.ts";
import { type ReviewOptions, ReviewView } from "../src/ui/review/view.ts";
import type { SessionBuilder } from "./session-builder.ts";
import { ViewDriver } from "./view-driver.ts";

/** Drives a `ReviewView` and records its decisions. */
export class ReviewDriver extends ViewDriver<ReviewView> {
  readonly decisions: ReviewDecision[] = [];
  readonly metadata: StoreApi<ReviewMetadata>;
  canSave = true;
  /** Stub for the `edit` and `save` actions. */
  runExternalAction: () => Label = () => ({ text: "Saved as .pi/plans/move-sessions.md", tone: "success" });

  constructor(
    session: SessionBuilder,
    options: RenderContext & Partial<ReviewOptions>,
    overrides: Partial<ReviewMetadata> = {},
  ) {
    const { checks, files: planned } = session.version.document;
    const files = planned.flatMap(({ path, mentioned }) => (mentioned ? [] : { path }));
    const metadata = createStore<ReviewMetadata>(() => ({ checks, files, unreadMessages: [], ...overrides }));
    super(
      (clock) =>
        new ReviewView({
          plans: session.plans,
          metadata,
          clock,
          seenBlockTracker: new SeenBlockTracker(),
          bookmark: new Bookmark(),
          canApproveStepwise: true,
          actions: {
            decide: (decision) => this.decisions.push(decision),
            comment: (version, comment) =>
              this.canSave && Boolean(session.add({ type: "commented", version, comment })),
            edit: async () => this.runExternalAction(),
            save: async () => this.runExternalAction(),
            copy: async () => ({ text: "Copied the plan.", tone: "success" }),
          },
          ...options,
        }),
    );
    this.metadata = metadata;
  }
}
