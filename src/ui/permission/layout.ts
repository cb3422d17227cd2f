import type { DisplayBlock } from "../../core/document/block-diff.ts";
import type { PermissionRequest } from "../../core/permission.ts";
import type { Label } from "../../core/report/labels.ts";
import type { RenderContext } from "../base/view.ts";
import { type DefinitionListLayout, layOutDefinitions } from "../components/definition-list/layout.ts";
import { getMaxDialogRows } from "../components/Frame.tsx";
import { getNoteHeight } from "../components/Note.tsx";
import { getTextInputHeight } from "../components/text-input/TextInput.tsx";
import type { TextInputState } from "../components/text-input/text-prompts.ts";
import { createCodeBlocks, createDefinitionBlocks } from "../pager/display-blocks.ts";
import { LayoutCache } from "../pager/layout-cache.ts";
import { getPagerTextWidth } from "../pager/Pager.tsx";
import { Viewport } from "../pager/viewport.ts";
import { getPermissionDetails } from "./details.ts";

export interface PermissionState extends RenderContext {
  readonly request: PermissionRequest;
  readonly note?: Label;
  /** The input for a refusal reason, which replaces `details` while open. */
  readonly textInput?: TextInputState;
  /** Scrolls the call, the tool's claims and, if `details` is truncated, the full details. */
  readonly viewport: Viewport;
  readonly details: DefinitionListLayout;
}

/** Rows used by two rules and the hints. */
const FIXED_ROWS = 3;
const MIN_CALL_ROWS = 4;

/** Pins the details below the call if at least one row is available for each; otherwise they scroll with the call. */
export function layOutPermission(
  request: PermissionRequest,
  context: RenderContext,
  previous?: PermissionState,
): PermissionState {
  const { size, theme } = context;
  const { call, claims } = request;
  const createLayout = (displayBlocks: readonly DisplayBlock[]): LayoutCache =>
    new LayoutCache({ displayBlocks, theme, width: getPagerTextWidth(size.columns) });
  const claimBlocks = claims
    ? createDefinitionBlocks([{ label: { text: "The tool claims", tone: "muted" }, text: claims }])
    : [];
  const callBlocks = [...createCodeBlocks(call), ...claimBlocks];
  const definitions = getPermissionDetails(request);
  const maxRows =
    getMaxDialogRows(size) - FIXED_ROWS - new Viewport(createLayout(callBlocks), MIN_CALL_ROWS).rows.length;
  const details = layOutDefinitions([definitions], size.columns, maxRows < definitions.length ? 0 : maxRows);
  const layout = createLayout(
    details.isTruncated ? [...callBlocks, ...createDefinitionBlocks(definitions)] : callBlocks,
  );
  const top = { blockIndex: Math.min(previous?.viewport.top.blockIndex ?? 0, layout.displayBlocks.length - 1), row: 0 };
  return resizePager({ ...previous, size, theme, request, details, viewport: new Viewport(layout, 1, top) });
}

/** Sets the viewport height to the smaller of the available rows and the content height. */
export function resizePager(state: PermissionState): PermissionState {
  const { size, details, viewport, note, textInput } = state;
  const footerHeight = textInput
    ? getTextInputHeight(textInput.draft, size)
    : details.rows.length + getNoteHeight(note, size);
  const maxRows = Math.max(1, getMaxDialogRows(size) - FIXED_ROWS - footerHeight);
  const height = new Viewport(viewport.layout, maxRows).rows.length;
  return { ...state, viewport: new Viewport(viewport.layout, height, viewport.top) };
}
