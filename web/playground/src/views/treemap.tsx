// A treemap of file size by section. The code section is subdivided by crate or namespace, then by function.
import { type HierarchyRectangularNode, hierarchy, treemap } from "d3-hierarchy";
import type { JSX } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { formatCount, formatSize } from "../format";
import { showFunction, showFunctions } from "../state/navigation";
import type { RunResult } from "../state/run";
import type { FunctionEntry, Side } from "../workers/functions";
import { getFunctionSize, groupFunctions } from "./groups";

interface TreemapNode {
  label: string;
  /** Abbreviated `label` to display on the tile. */
  caption?: string;
  size: number;
  /** CSS class, which determines the colour. */
  kind: string;
  onOpen?(): void;
  children?: TreemapNode[];
}

/** Minimum tile area in square pixels, enough for a short label. Smaller nodes are merged into one tile. */
const minTileArea = 800;
const headingHeight = 18;

/** Returns the unqualified name in `title`, without parameters. The parent tile displays the crate or namespace. */
const getCaption = (title: string): string =>
  /([^\s:.<>()]+)(?:<.*>)?(?:\(.*)?$/.exec(title.slice(0, 400))?.[1] ?? title;

function mergeSmallNodes(nodes: TreemapNode[], minSize: number, noun: string, onOpen: () => void): TreemapNode[] {
  const [large, small] = [
    nodes.filter(({ size }) => size >= minSize),
    nodes.filter(({ size }) => size > 0 && size < minSize),
  ];
  if (small.length < 2) return [...large, ...small];
  const size = small.reduce((sum, node) => sum + node.size, 0);
  return [
    ...large,
    {
      label: formatCount(small.length, `${large.length > 0 ? "smaller" : "small"} ${noun}`),
      kind: "rest",
      size,
      onOpen,
    },
  ];
}

function createCodeNodes(functions: FunctionEntry[], side: Side, minSize: number): TreemapNode[] {
  const createFunctionNode = (entry: FunctionEntry): TreemapNode => ({
    label: entry.title,
    caption: getCaption(entry.title).replace(/^func(?=\d+$)/, "#"),
    kind: entry.fate,
    size: getFunctionSize(side, entry),
    onOpen: () => showFunction(entry.label),
  });
  const groups = groupFunctions(functions).map(({ name, members, sizes }): TreemapNode => {
    const onOpen = () => showFunctions({ group: name });
    const children = mergeSmallNodes(members.map(createFunctionNode), minSize, "function", onOpen);
    // A small group is a leaf, because a heading and child tiles would not fit.
    return {
      label: name,
      kind: "rest group",
      size: sizes[side],
      onOpen,
      children: sizes[side] < 4 * minSize ? undefined : children,
    };
  });
  if (groups.length > 1) return mergeSmallNodes(groups, minSize, "group", () => showFunctions({}));
  return mergeSmallNodes(functions.map(createFunctionNode), minSize, "function", () => showFunctions({}));
}

function createRootNode(runResult: RunResult, side: Side, area: number): TreemapNode {
  const { size: fileSize, sections } = runResult.inspections[side];
  const minSize = (fileSize * minTileArea) / area;
  const children = sections.map(({ name, custom, size }): TreemapNode => {
    const functions = name === "code" && !custom ? createCodeNodes(runResult.functions ?? [], side, minSize) : [];
    const label = custom ? `“${name}” section` : `${name} section`;
    return { label, size, kind: "section", children: functions.length > 0 ? functions : undefined };
  });
  return { label: "", size: fileSize, kind: "file", children };
}

function Tile({
  node: { data, children, x0, y0, x1, y1 },
}: {
  node: HierarchyRectangularNode<TreemapNode>;
}): JSX.Element {
  const { label, caption = label, size, kind, onOpen } = data;
  const [width, height] = [x1 - x0, y1 - y0];
  // Rotate the label of a tall, narrow tile.
  const isVertical = !children && width < 60 && height > width;
  const [length, depth] = isVertical ? [height, width] : [width, height];
  return (
    // biome-ignore lint/a11y: a mouse shortcut; the Functions view provides keyboard access
    <div
      class={`tile ${children ? "heading" : kind} ${onOpen ? "clickable" : ""} ${isVertical ? "vertical" : ""}`}
      title={`${label}\n${formatSize(size)}`}
      style={{ left: `${x0}px`, top: `${y0}px`, width: `${width}px`, height: `${height}px` }}
      onClick={onOpen}
    >
      {length > 20 && depth > 14 && <span class="name">{caption}</span>}
      {length > (children ? 150 : 56) && depth > 34 && <span>{formatSize(size)}</span>}
    </div>
  );
}

export function Treemap({ runResult, side }: { runResult: RunResult; side: Side }): JSX.Element {
  const container = useRef<HTMLDivElement>(null);
  const [[width, height], setSize] = useState<[number, number]>([0, 0]);
  useLayoutEffect(() => {
    const element = container.current as HTMLElement;
    const observer = new ResizeObserver(() => setSize([element.clientWidth, element.clientHeight]));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);

  const tiles = useMemo(() => {
    const root = hierarchy(createRootNode(runResult, side, width * height))
      .sum(({ size, children }) => (children ? 0 : size))
      .sort((a, b) => Number(a.data.kind === "rest") - Number(b.data.kind === "rest") || b.data.size - a.data.size);
    const layout = treemap<TreemapNode>()
      .size([width, height])
      .round(true)
      .paddingInner(({ depth }) => (depth === 0 ? 3 : 1))
      .paddingTop(({ depth, y0, y1 }) => (depth > 0 && y1 - y0 > 2 * headingHeight ? headingHeight : 0));
    return layout(root).descendants().slice(1);
  }, [runResult, side, width, height]);

  const summary = tiles
    .filter(({ depth }) => depth === 1)
    .slice(0, 8)
    .map(({ data }) => `${data.label}, ${formatSize(data.size)}`);
  return (
    <div ref={container} class="treemap" role="img" aria-label={`The ${side}'s largest parts: ${summary.join("; ")}`}>
      {tiles.map((tile, index) => (
        <Tile key={index} node={tile} />
      ))}
    </div>
  );
}
