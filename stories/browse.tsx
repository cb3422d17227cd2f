// npm run stories [-- NAME]: browses the stories whose name contains NAME, or prints them if there is no TTY.
import { Box, render, renderToString, Text, useApp, useInput, useWindowSize } from "ink";
import { type ReactElement, useEffect, useState } from "react";
import { STORIES } from "./stories.tsx";
import { theme } from "./theme.ts";

const stories = Object.entries(STORIES).filter(([name]) => name.includes(process.argv[2] ?? ""));
const SIZES = [
  { columns: Number.POSITIVE_INFINITY, rows: Number.POSITIVE_INFINITY },
  { columns: 80, rows: 24 },
  { columns: 60, rows: 20 },
  { columns: 40, rows: 12 },
];

function Browser(): ReactElement {
  const { exit } = useApp();
  const window = useWindowSize();
  const [index, setIndex] = useState(0);
  const [sizeIndex, setSizeIndex] = useState(0);
  const [element, setElement] = useState<ReactElement>();
  const [name, story] = stories.at(index % stories.length) ?? [];
  const limit = SIZES[sizeIndex % SIZES.length] ?? window;
  const [columns, rows] = [Math.min(limit.columns, window.columns), Math.min(limit.rows, window.rows - 2)];

  useEffect(() => void story?.({ size: { columns, rows }, theme }).then(setElement), [story, columns, rows]);
  useInput((input, key) => {
    if (input === "q" || key.escape) exit();
    if (input === "s") setSizeIndex(sizeIndex + 1);
    if (key.rightArrow || key.downArrow) setIndex(index + 1);
    if (key.leftArrow || key.upArrow) setIndex(index - 1);
  });
  return (
    <Box flexDirection="column">
      <Text inverse wrap="truncate">{` ${name} · ${columns}x${rows} · ←→ story  s size  q quit `}</Text>
      <Box width={columns}>{element}</Box>
    </Box>
  );
}

if (stories.length === 0) {
  console.error(`No story name contains "${process.argv[2]}". Available stories:\n${Object.keys(STORIES).join("\n")}`);
  process.exitCode = 1;
} else if (process.stdin.isTTY && process.stdout.isTTY) {
  render(<Browser />, { alternateScreen: true });
} else {
  const size = { columns: 80, rows: 24 };
  for (const [name, story] of stories) console.log(`${name}\n${renderToString(await story({ size, theme }), size)}\n`);
}
