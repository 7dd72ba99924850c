// A list box that renders only the visible rows.
import { elementScroll, observeElementOffset, observeElementRect, Virtualizer } from "@tanstack/virtual-core";
import type { ComponentChildren, JSX } from "preact";
import { useEffect, useId, useLayoutEffect, useRef, useState } from "preact/hooks";

interface Props {
  label: string;
  count: number;
  /** The row height in rem. */
  rowHeight: number;
  selectedIndex: number | undefined;
  onSelect(index: number): void;
  renderRow(index: number): ComponentChildren;
}

function getTargetIndex(key: string, currentIndex: number, count: number): number | undefined {
  const pageRowCount = 10;
  const targets: Record<string, number> = {
    ArrowDown: currentIndex + 1,
    ArrowUp: currentIndex - 1,
    PageDown: currentIndex + pageRowCount,
    PageUp: currentIndex - pageRowCount,
    Home: 0,
    End: count - 1,
  };
  const target = targets[key];
  return target === undefined ? undefined : Math.max(0, Math.min(count - 1, target));
}

export function VirtualList({ label, count, rowHeight, selectedIndex, onSelect, renderRow }: Props): JSX.Element {
  const id = useId();
  const scroller = useRef<HTMLDivElement>(null);
  const [, forceRender] = useState({});
  const options = {
    count,
    overscan: 6,
    estimateSize: () => rowPixels,
    getScrollElement: () => scroller.current,
    onChange: () => forceRender({}),
    scrollToFn: elementScroll,
    observeElementRect,
    observeElementOffset,
  };
  const [rowPixels] = useState(
    () => rowHeight * Number.parseFloat(getComputedStyle(document.documentElement).fontSize),
  );
  const [virtualizer] = useState(() => new Virtualizer<HTMLDivElement, Element>(options));
  virtualizer.setOptions(options);
  useLayoutEffect(() => virtualizer._didMount(), [virtualizer]);
  useLayoutEffect(() => virtualizer._willUpdate());
  useEffect(() => {
    if (selectedIndex !== undefined) virtualizer.scrollToIndex(selectedIndex);
  }, [virtualizer, selectedIndex]);

  function onKeyDown(event: KeyboardEvent): void {
    const target = getTargetIndex(event.key, selectedIndex ?? -1, count);
    if (target === undefined) return;
    event.preventDefault();
    onSelect(target);
  }

  /** In the single-column layout, also scrolls to the detail pane, which would otherwise update off screen. */
  function onClick(index: number): void {
    onSelect(index);
    const listColumn = scroller.current?.parentElement;
    const revealDetail = () => listColumn?.nextElementSibling?.scrollIntoView({ block: "start" });
    if (listColumn && listColumn.offsetWidth === listColumn.parentElement?.offsetWidth)
      requestAnimationFrame(revealDetail);
  }

  const rows = virtualizer.getVirtualItems();
  return (
    <div
      ref={scroller}
      class="list"
      role="listbox"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={rows.some(({ index }) => index === selectedIndex) ? `${id}-${selectedIndex}` : undefined}
      onKeyDown={onKeyDown}
    >
      <div style={{ height: `${virtualizer.getTotalSize()}px` }} />
      {rows.map(({ index, start, size }) => (
        // biome-ignore lint/a11y: the list box has the focus and handles keyboard events
        <div
          key={index}
          id={`${id}-${index}`}
          class="row"
          role="option"
          aria-selected={index === selectedIndex}
          aria-posinset={index + 1}
          aria-setsize={count}
          style={{ top: `${start}px`, height: `${size}px` }}
          onClick={() => onClick(index)}
        >
          {renderRow(index)}
        </div>
      ))}
    </div>
  );
}
