import xterm, { type IBufferCell } from "@xterm/headless";

const CELL = { width: 8.4, height: 18 };
const PADDING = 14;

export interface Canvas {
  readonly title: string;
  readonly columns: number;
  readonly rows: number;
  readonly foreground: string;
  readonly background: string;
}

const escapeXml = (text: string): string => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;");
const formatHexColor = (color: number): string => `#${color.toString(16).padStart(6, "0")}`;
const formatX = (column: number): string => (PADDING + column * CELL.width).toFixed(1);

/** Converts a true-colour terminal `frame` to SVG. Each character has an x coordinate, so any monospace font works. */
export async function renderSvg(frame: string, canvas: Canvas): Promise<string> {
  const { title, columns, rows, foreground, background } = canvas;
  const terminal = new xterm.Terminal({ cols: columns, rows, convertEol: true, allowProposedApi: true });
  await new Promise<void>((resolve) => terminal.write(frame, resolve));

  const getForeground = (cell: IBufferCell): string =>
    cell.isFgRGB() ? formatHexColor(cell.getFgColor()) : foreground;
  const getBackground = (cell: IBufferCell | undefined): string | undefined =>
    cell?.isInverse() ? getForeground(cell) : cell?.isBgRGB() ? formatHexColor(cell.getBgColor()) : undefined;
  const formatStyle = (cell: IBufferCell): string =>
    `fill="${cell.isInverse() ? background : getForeground(cell)}"${cell.isBold() ? ' font-weight="bold"' : ""}${cell.isItalic() ? ' font-style="italic"' : ""}`;

  const shapes: string[] = [];
  for (let row = 0; row < rows; row++) {
    const top = PADDING + row * CELL.height;
    const line = terminal.buffer.active.getLine(row);
    const cells = Array.from({ length: columns }, (_, column) => ({
      column,
      cell: line?.getCell(column) as IBufferCell,
    }));
    for (const [column, { cell }] of cells.entries()) {
      const fill = getBackground(cell);
      if (!fill || (column > 0 && getBackground(cells[column - 1]?.cell) === fill)) continue;
      const end = cells.findIndex((later) => later.column > column && getBackground(later.cell) !== fill);
      const width = (((end < 0 ? columns : end) - column) * CELL.width).toFixed(1);
      shapes.push(`<rect x="${formatX(column)}" y="${top}" width="${width}" height="${CELL.height}" fill="${fill}"/>`);
    }
    const nonEmptyCells = cells.filter(({ cell }) => cell.getChars().trim());
    for (const [style, run] of Map.groupBy(nonEmptyCells, ({ cell }) => formatStyle(cell))) {
      const letters = run.map(
        ({ column, cell }) => `<tspan x="${formatX(column)}">${escapeXml(cell.getChars())}</tspan>`,
      );
      shapes.push(`<text y="${top + 13}" ${style}>${letters.join("")}</text>`);
    }
  }
  const [width, height] = [columns * CELL.width + 2 * PADDING, rows * CELL.height + 2 * PADDING];
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" font-family="Menlo, Consolas, DejaVu Sans Mono, monospace" font-size="14">`,
    `<title>${escapeXml(title)}</title>`,
    `<rect width="100%" height="100%" rx="8" fill="${background}"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
