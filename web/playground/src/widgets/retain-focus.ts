// When the focused element is removed, a browser moves the focus to the body, and a screen reader loses its position.

function focusContainer(container: HTMLElement): void {
  if (!container.hasAttribute("tabindex") && container.tabIndex < 0) {
    container.tabIndex = -1;
    container.addEventListener("blur", () => container.removeAttribute("tabindex"), { once: true });
  }
  container.focus({ preventScroll: true });
}

/** Whenever the focused element in `root` is removed, moves the focus to its nearest remaining ancestor. */
export function retainFocus(root: HTMLElement): void {
  /** The focused element, followed by its ancestors. */
  let focusPath: HTMLElement[] = [];
  const isFocusLost = () => document.activeElement === document.body;
  root.addEventListener("focusin", (event) => {
    focusPath = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  // Chromium also fires `focusout` just before a removal. An element that is still connected was left by the user.
  root.addEventListener("focusout", () =>
    queueMicrotask(() => {
      if (focusPath[0]?.isConnected && isFocusLost()) focusPath = [];
    }),
  );
  new MutationObserver(() => {
    if (focusPath[0]?.isConnected !== false || !isFocusLost()) return;
    const container = focusPath.find(({ isConnected }) => isConnected);
    focusPath = [];
    if (container) focusContainer(container);
  }).observe(root, { childList: true, subtree: true });
}
