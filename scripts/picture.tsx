// npm run picture: renders the README's screenshots from stories.
import { writeFileSync } from "node:fs";
import { highlightCode, initTheme } from "@earendil-works/pi-coding-agent";
import { setCapabilities } from "@earendil-works/pi-tui";
import { renderToString } from "ink";
import { STORIES } from "../stories/stories.tsx";
import { theme } from "../stories/theme.ts";
import { renderSvg } from "./svg.ts";

const PICTURES = [
  { file: "review", story: "review/conversation panel", title: "The review of a revised plan", rows: 32 },
  { file: "finish", story: "transcript/verified", title: "A verified finish", rows: 32 },
  { file: "findings", story: "findings/two findings and a manual check", title: "The findings of a build", rows: 26 },
  { file: "diff", story: "diff/whole build", title: "What a build changed", rows: 26 },
];
const COLORS = { foreground: "#dfe2e7", background: "#1b1d23" };

// Uses Pi's highlighter, because the stories' theme renders all code in one colour.
setCapabilities({ trueColor: true, images: null, hyperlinks: false });
initTheme("dark");

for (const { file, story, title, rows } of PICTURES) {
  const renderStory = STORIES[story];
  if (!renderStory) throw new Error(`Cannot render docs/${file}.svg: the story "${story}" does not exist.`);
  const size = { columns: 104, rows };
  const frame = renderToString(await renderStory({ size, theme: { ...theme, highlight: highlightCode } }), size);
  writeFileSync(
    `docs/${file}.svg`,
    await renderSvg(frame, { ...size, ...COLORS, title, rows: frame.split("\n").length }),
  );
}
