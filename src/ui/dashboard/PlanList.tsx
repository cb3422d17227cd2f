import { Box, Text } from "ink";
import { memo, type ReactElement } from "react";
import { NO_PLANS_MESSAGE } from "../../core/report/dashboard.ts";
import { createLabel, getPlanTitle, getTotalLabels, type Label } from "../../core/report/labels.ts";
import {
  type CatalogEntry,
  formatEntryDate,
  getEntryLabels,
  getEntryTitle,
  getPlanLabels,
  isSavedPlan,
} from "../../core/report/plan-catalog.ts";
import type { Plan } from "../../core/state/state.ts";
import { formatCount } from "../../core/text.ts";
import { Hints } from "../components/Hints.tsx";
import { getHints, type KeyHint, omitActions } from "../components/keys.ts";
import { Labels } from "../components/Labels.tsx";
import { List } from "../components/List.tsx";
import { Rule } from "../components/Rule.tsx";
import { useTerminalSize } from "../components/render-context.tsx";
import { Styled } from "../components/Styled.tsx";
import { Title } from "../components/Title.tsx";
import { Pager } from "../pager/Pager.tsx";
import { DASHBOARD_KEYS } from "./keys.ts";
import { type DashboardState, getSelectedCatalogEntry } from "./view.ts";

/** Lists the session's plans, other sessions' builds and saved plans, above a preview of the selected item. */
export function PlanList({ state }: { readonly state: DashboardState }): ReactElement {
  const { plans, catalog, selectedIndex, listHeight, viewport, note } = state;
  const hints = getHints(omitActions(DASHBOARD_KEYS, "nextPage", "changes", "back", "open"));
  return (
    <>
      <Title title="Plans" labels={getCountLabels(state)} />
      <Rule />
      {plans.length + catalog.length === 0 ? (
        <Box flexGrow={1} paddingLeft={3} paddingRight={1}>
          <Text>{NO_PLANS_MESSAGE}</Text>
        </Box>
      ) : (
        <>
          <List items={[...plans, ...catalog]} selected={selectedIndex} height={listHeight}>
            {(item, isSelected, index) => <PlanRow item={item} number={plans.length - index} isSelected={isSelected} />}
          </List>
          <Rule />
          <Pager viewport={viewport} />
        </>
      )}
      <Rule left={note && [note]} />
      <Hints hints={[["↑↓", "select"], ...getCatalogEntryHints(getSelectedCatalogEntry(state)), ...hints]} />
    </>
  );
}

function getCountLabels({ plans, catalog }: DashboardState): Label[] {
  const savedCount = catalog.filter(isSavedPlan).length;
  const buildCount = catalog.length - savedCount;
  return [
    ...(plans.length > 0 || catalog.length === 0 ? getTotalLabels(plans) : []),
    ...(buildCount > 0 ? [createLabel(formatCount(buildCount, "earlier build"), "muted")] : []),
    ...(savedCount > 0 ? [createLabel(`${savedCount} saved`, "muted")] : []),
  ];
}

function getCatalogEntryHints(item: CatalogEntry | undefined): KeyHint[] {
  if (!item) return [["Enter", "open"]];
  if (isSavedPlan(item)) return [["Enter", "review"]];
  if (!item.plan) return [];
  const viewHint: KeyHint = ["→", "view"];
  return item.ownerPid ? [viewHint] : [["Enter", item.plan.phase === "closed" ? "adopt" : "resume"], viewHint];
}

const MIN_COLUMNS_FOR_TIME = 100;
const MIN_COLUMNS_FOR_DATE = 60;

interface PlanRowProps {
  readonly item: Plan | CatalogEntry;
  readonly number: number;
  readonly isSelected: boolean;
}

const PlanRow = memo(function PlanRow({ item, number, isSelected }: PlanRowProps): ReactElement {
  const { columns } = useTerminalSize();
  const getDateLabels = (catalogEntry: CatalogEntry): Label[] =>
    columns < MIN_COLUMNS_FOR_DATE
      ? []
      : [createLabel(formatEntryDate(catalogEntry).slice(0, columns < MIN_COLUMNS_FOR_TIME ? 10 : undefined), "muted")];
  const [title, labels] =
    "id" in item
      ? [`${number}. ${getPlanTitle(item)}`, getPlanLabels(item)]
      : [getEntryTitle(item), [...getEntryLabels(item), ...getDateLabels(item)]];
  return (
    <Box width={columns} paddingRight={1} columnGap={2} justifyContent="space-between">
      <Styled color={isSelected ? "accent" : undefined} bold={isSelected}>
        {`${isSelected ? "❯" : " "}   ${title}`}
      </Styled>
      <Box flexShrink={0}>
        <Labels labels={labels} width={Math.floor(columns * 0.55)} />
      </Box>
    </Box>
  );
});
