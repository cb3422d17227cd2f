import { memo, type ReactElement } from "react";
import { createLabel } from "../../../core/report/labels.ts";
import { DefinitionList } from "../../components/definition-list/DefinitionList.tsx";
import { Rule } from "../../components/Rule.tsx";
import type { ConversationLayout } from "./conversation.ts";

const VIEW_ALL_HINT = createLabel("g show all", "muted");

export const ConversationPanel = memo(function ConversationPanel(layout: ConversationLayout): ReactElement | null {
  const { sections, entries, height } = layout;
  if (height === 0) return null;
  return (
    <>
      <Rule
        left={sections.map(({ title }) => createLabel(title, "muted"))}
        right={entries.isTruncated ? [VIEW_ALL_HINT, ...sections.flatMap(({ highlights = [] }) => highlights)] : []}
      />
      <DefinitionList layout={entries} />
    </>
  );
});
