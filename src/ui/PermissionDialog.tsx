import type { ReactElement } from "react";
import { useStore } from "zustand";
import { createLabel, type Label } from "../core/report/labels.ts";
import type { ReadonlyStore } from "../core/state/store.ts";
import { formatSingleLine } from "../core/text.ts";
import { DefinitionList } from "./components/definition-list/DefinitionList.tsx";
import { InlineFrame } from "./components/Frame.tsx";
import { Hints } from "./components/Hints.tsx";
import { getHints } from "./components/keys.ts";
import { Note } from "./components/Note.tsx";
import { Rule } from "./components/Rule.tsx";
import { TextInput } from "./components/text-input/TextInput.tsx";
import { getTextInputHints } from "./components/text-input/text-prompts.ts";
import { Pager } from "./pager/Pager.tsx";
import type { Viewport } from "./pager/viewport.ts";
import { getPermissionKeys } from "./permission/keys.ts";
import type { PermissionState } from "./permission/layout.ts";

export function PermissionDialog({ store }: { readonly store: ReadonlyStore<PermissionState> }): ReactElement {
  const state = useStore(store);
  const { request, viewport, details, note, textInput } = state;
  return (
    <InlineFrame renderContext={state}>
      <Rule left={[{ text: `Allow ${formatSingleLine(request.tool)} while planning?`, tone: "accent" }]} />
      <Pager viewport={viewport} />
      {textInput ? (
        <>
          <Rule left={[{ text: textInput.caption, tone: "accent" }]} />
          <TextInput draft={textInput.draft} />
          <Hints hints={getTextInputHints(textInput)} />
        </>
      ) : (
        <>
          <Rule right={getOverflowLabels(viewport)} />
          <DefinitionList layout={details} />
          <Note note={note} />
          <Hints hints={getHints(getPermissionKeys(request))} />
        </>
      )}
    </InlineFrame>
  );
}

/** Indicates that the call has lines outside the viewport, which the user should read before allowing it. */
function getOverflowLabels({ scrollIndicator }: Viewport): Label[] {
  if (scrollIndicator === "all") return [];
  return [scrollIndicator === "end" ? createLabel("↑ more above", "muted") : createLabel("↓ more below", "warning")];
}
