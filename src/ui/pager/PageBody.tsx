import type { ReactElement } from "react";
import { createLabel } from "../../core/report/labels.ts";
import { Rule } from "../components/Rule.tsx";
import { Pager } from "./Pager.tsx";
import type { Page } from "./page.ts";
import { getScrollLabels } from "./scroll-labels.ts";

export function PageBody({ caption, viewport }: Page): ReactElement {
  return (
    <>
      <Rule left={[createLabel(caption, "muted")]} right={getScrollLabels(viewport)} />
      <Pager viewport={viewport} />
    </>
  );
}
