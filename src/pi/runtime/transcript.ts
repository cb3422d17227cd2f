import type { AgentToolResult, Theme, ToolDefinition } from "@earendil-works/pi-coding-agent";
import { type Component, Text, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@earendil-works/pi-tui";
import { escapeInvisibleCharacters } from "../../core/text.ts";
import { getContentText } from "./conversation/messages.ts";

export type ToolCallRenderer = NonNullable<ToolDefinition["renderCall"]>;
export type ToolResultRenderer = NonNullable<ToolDefinition["renderResult"]>;
/** Renders a stored `event`, which may have any format version or be damaged. */
export type EventRenderer = (event: Readonly<Record<string, unknown>>, expanded: boolean, theme: Theme) => Component;

type LineRenderer = (width: number) => readonly string[];

/** Creates a component that calls `renderLines` on every frame and truncates each line to the width. */
export function createLinesComponent(renderLines: LineRenderer, indent: string = " "): Component {
  return {
    render: (width) => renderLines(width - indent.length).map((line) => truncateToWidth(indent + line, width, "…")),
    invalidate() {},
  };
}

/** Like `createLinesComponent`, but caches the lines until the width changes or Pi invalidates the component. */
export function createCachedLinesComponent(renderLines: LineRenderer): Component {
  const component = createLinesComponent(renderLines);
  let cache: { readonly width: number; readonly cachedLines: readonly string[] } | undefined;
  return {
    render(width) {
      if (cache?.width !== width) cache = { width, cachedLines: component.render(width) };
      return cache.cachedLines;
    },
    invalidate() {
      cache = undefined;
    },
  };
}

export function createEmptyComponent(): Component {
  return createLinesComponent(() => []);
}

/** Returns `prefix` plus `text`, wrapped to `width` with a hanging indent if `shouldWrap`, otherwise as one line. */
export function wrapWithPrefix(prefix: string, text: string, width: number, shouldWrap: boolean): string[] {
  if (!shouldWrap) return [prefix + text];
  const indent = visibleWidth(prefix);
  const [first = "", ...later] = wrapTextWithAnsi(text, Math.max(2, width - indent));
  return [prefix + first, ...later.map((line) => " ".repeat(indent) + line)];
}

/** Renders nothing until `find` returns a value, because Pi can build the transcript before the state is restored. */
export function createLazyComponent<Found>(
  find: () => Found | undefined,
  create: (found: Found) => Component,
): Component {
  let component: Component | undefined;
  return {
    render(width) {
      const found = component ? undefined : find();
      if (found) component = create(found);
      return component?.render(width) ?? [];
    },
    invalidate() {
      component = undefined;
    },
  };
}

/** Like `createLazyComponent`, but calls `create` immediately if possible, so that Pi catches its errors. */
export function createComponentWhenReady<Found>(
  find: () => Found | undefined,
  create: (found: Found) => Component,
): Component {
  const found = find();
  return found ? create(found) : createLazyComponent(find, create);
}

export function renderResultAsWarning({ content }: AgentToolResult<unknown>, theme: Theme): Component {
  return new Text(theme.fg("warning", escapeInvisibleCharacters(getContentText(content))), 1, 0);
}

export const renderErrorResult: ToolResultRenderer = (result, _options, theme, { isError }) =>
  isError ? renderResultAsWarning(result, theme) : createEmptyComponent();

/** Reads argument `name` without assuming a shape, because calls are rendered while `args` is still streaming. */
export const getArgument = (args: unknown, name: string): unknown => Object(args)[name];
