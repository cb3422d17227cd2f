import { visibleWidth } from "@earendil-works/pi-tui";
import { Text } from "ink";
import { Fragment, type ReactElement } from "react";
import { joinLabels, type Label } from "../../core/report/labels.ts";
import { takeFittingItems } from "../base/text-layout.ts";
import { Styled } from "./Styled.tsx";

interface LabelsProps {
  /** Sorted by descending priority. */
  readonly labels: readonly Label[];
  readonly width?: number;
}

export function Labels({ labels, width = Number.POSITIVE_INFINITY }: LabelsProps): ReactElement {
  const visibleLabels = takeFittingItems(labels, width, (subset) => visibleWidth(joinLabels(subset)));
  return (
    <Text wrap="truncate">
      {visibleLabels.map(({ text, tone }, index) => (
        <Fragment key={text}>
          {index > 0 && <Styled color="dim"> · </Styled>}
          <Styled color={tone}>{text}</Styled>
        </Fragment>
      ))}
    </Text>
  );
}
