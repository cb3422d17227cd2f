import type { DisplayBlock } from "../../core/document/block-diff.ts";
import { formatNoteItem, type ReviewNote } from "../../core/report/review-metadata.ts";
import type { TerminalSize } from "../base/text-layout.ts";
import { layOutDefinitions } from "../components/definition-list/layout.ts";
import {
  createCodeBlocks,
  createDefinitionBlocks,
  createHeadingBlock,
  createVerbatimBlocks,
  RULE_BLOCK,
} from "../pager/display-blocks.ts";
import type { ReviewContent } from "./content.ts";
import type { ConversationLayout, ConversationSection } from "./panels/conversation.ts";
import { layOutMetadata, type MetadataLayout } from "./panels/metadata.ts";

/** Returns the combined height limit of both panels, which reserves most of the rows for the plan. */
const getMaxPanelRows = ({ rows }: TerminalSize): number => Math.floor(rows * 0.31);

export function layOutConversation(
  content: ReviewContent,
  showChanges: boolean,
  size: TerminalSize,
): ConversationLayout {
  const { conversation, analysis } = content;
  const sections = conversation.filter(({ isAboutChanges }) => showChanges || !isAboutChanges);
  // If the revision changed no text, the conversation is the only new content, so it gets more rows.
  const isTextUnchanged = analysis.revision !== undefined && analysis.changeCount === 0;
  const maxRows = isTextUnchanged ? Math.floor(size.rows / 2) - 3 : Math.round(getMaxPanelRows(size) * 0.63);
  const groups = sections.map(({ entries }) => entries);
  const entries = layOutDefinitions(groups, size.columns, Math.max(2, maxRows));
  return {
    sections,
    entries,
    height: entries.rows.length > 0 ? entries.rows.length + 1 : 0,
    preface: entries.isTruncated ? [...sections.flatMap(createSectionBlocks), RULE_BLOCK] : [],
  };
}

export function layOutMetadataPanel(
  conversation: ConversationLayout,
  notes: readonly ReviewNote[],
  size: TerminalSize,
): MetadataLayout {
  const maxRows = Math.max(1, Math.floor(size.rows / 5));
  const height = Math.min(maxRows, Math.max(1, getMaxPanelRows(size) - conversation.height));
  return layOutMetadata(notes, size.columns, height, maxRows);
}

/** Returns the untruncated content of both panels, for the details page. */
export function createDetailsBlocks({ metadataNotes, conversation }: ReviewContent): DisplayBlock[] {
  return [...metadataNotes.flatMap(createNoteBlocks), ...conversation.flatMap(createSectionBlocks)];
}

function createSectionBlocks({ title, entries }: ConversationSection): DisplayBlock[] {
  return [createHeadingBlock(title), ...createDefinitionBlocks(entries)];
}

function createNoteBlocks({ topic, heading, items }: ReviewNote): DisplayBlock[] {
  const areCommands = topic === "checks" || topic === "removedChecks";
  return [
    createHeadingBlock(heading),
    ...items.flatMap((item) =>
      areCommands ? createCodeBlocks(item.text) : createVerbatimBlocks(formatNoteItem(item)),
    ),
  ];
}
