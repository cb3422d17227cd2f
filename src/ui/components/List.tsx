import { Box } from "ink";
import { Fragment, type ReactElement, type ReactNode } from "react";

interface ListProps<Item> {
  readonly items: readonly Item[];
  readonly selected: number;
  readonly height: number;
  /** Renders `item` as an element of one row. */
  readonly children: (item: Item, isSelected: boolean, index: number) => ReactNode;
}

/** Virtualized list: renders only the `height` items around the index `selected`. */
export function List<Item>({ items, selected, height, children }: ListProps<Item>): ReactElement {
  const first = Math.max(0, Math.min(selected - Math.floor(height / 2), items.length - height));
  const visibleItems = items.slice(first, first + height).map((item, row) => ({ item, index: first + row }));
  return (
    <Box flexDirection="column" height={height} flexShrink={0}>
      {visibleItems.map(({ item, index }) => (
        <Fragment key={index}>{children(item, index === selected, index)}</Fragment>
      ))}
    </Box>
  );
}
