// Steps through a list of sites inside the page, and checks the marks of each against its text.

/**
 * Runs in the page. Selects up to `maxCount` evenly spaced sites of the list, and returns what is displayed for each.
 */
async function readSites(panel, maxCount) {
  const waitForFrame = () => new Promise(requestAnimationFrame);
  const waitUntil = async (predicate) => {
    for (const deadline = Date.now() + 30_000; !predicate(); await waitForFrame())
      if (Date.now() > deadline)
        throw new Error(`timeout in ${predicate}: ${panel.querySelector(".detail")?.textContent}`);
  };
  const getText = (selector) => panel.querySelector(selector)?.textContent ?? "";
  // A hit test also detects clipping by any scroll container.
  const isVisible = (element, x, { top, bottom }) =>
    [top + 2, bottom - 2].every((y) => element.contains(document.elementFromPoint(x, y)));
  const readLine = (line) => {
    const box = line.getBoundingClientRect();
    const item = line.querySelector("mark");
    const itemBox = item?.getBoundingClientRect();
    return {
      text: line.textContent,
      mark: line.dataset.mark,
      top: box.top,
      isVisible: item
        ? isVisible(item, itemBox.left + 2, itemBox)
        : isVisible(line, box.left + Number.parseFloat(getComputedStyle(line).paddingLeft) + 4, box),
      item: item?.textContent,
    };
  };

  await waitUntil(() => panel.querySelector("[role=listbox] [role=option]"));
  const list = panel.querySelector("[role=listbox]");
  const count = Number(list.querySelector("[role=option]").ariaSetSize);
  const stride = Math.max(1, Math.min(100, Math.floor(count / maxCount)));
  const sites = [];
  for (let index = 0; index < count && sites.length < maxCount; index += stride) {
    for (let remaining = index > 0 ? stride : 0; remaining > 0; remaining -= remaining >= 10 ? 10 : 1) {
      list.dispatchEvent(new KeyboardEvent("keydown", { key: remaining >= 10 ? "PageDown" : "ArrowDown" }));
      // Preact renders in a microtask or a task.
      await new Promise((resolve) => setTimeout(resolve));
    }
    await waitUntil(() => panel.querySelector(".aligned-panes") || panel.querySelector(".detail > .empty"));
    // The editors render the lines at their scroll position in the next frame.
    await waitForFrame();
    await waitForFrame();
    if (!panel.querySelector(".viewer")) continue;
    const [input, output] = [".cm-merge-a", ".cm-merge-b"].map((pane) => panel.querySelector(`${pane} [aria-current]`));
    sites.push({
      rule: getText(".site strong"),
      function: getText(".viewer h3"),
      before: getText(".change dd:nth-of-type(1)"),
      after: getText(".change dd:nth-of-type(2)"),
      explanation: getText(".site-explanation"),
      titles: [...panel.querySelectorAll(".pane-titles span")].map(({ textContent }) => textContent),
      input: input && readLine(input),
      output: output && readLine(output),
    });
  }
  return sites;
}

/** Returns the part of an instruction that a text must contain to name it: the opcode, and any callee. */
const getKeyText = (line) => /^(return_)?call \$.{1,60}|^\S+/.exec(line)[0];

const containsInstruction = (text, line) =>
  text.split(getKeyText(line)).some((rest, index) => index > 0 && (line.length > 60 || !/^[\w.]/.test(rest)));

function isInputNamed({ before, explanation, input, function: name, titles }) {
  if (/^\((param|result) /.test(before))
    return input.item !== undefined && (before.includes(` ${input.item})`) || input.item.includes("ref"));
  if (/^(\(func|\(local |;; )/.test(input.text)) return titles[0].endsWith(name);
  // A description, such as "field 2", contains no instruction.
  return !/^\(|^\w+\.\w/.test(before) || containsInstruction(`${before} ${explanation}`, input.text);
}

function isOutputNamed({ before, after, explanation, output, function: name, titles }) {
  if (output.mark.startsWith("gap")) return explanation.includes("former position");
  if (output.mark === "inlined" && !output.text.startsWith("call $outlined"))
    return after.startsWith("the code of") || explanation.includes("inlined");
  if (output.text.startsWith(";; ")) return explanation.includes("does not contain") || output.text === ";; imported";
  if (/^\((func|local )/.test(output.text)) {
    const target = titles[1].replace(/^[^:]*: /, "");
    return target === name || `${after} ${explanation}`.includes(target.slice(0, 20)) || /^function /.test(after);
  }
  const isDescription = !/^\(|^\w+\.\w|^call |^br_on/.test(after);
  return containsInstruction(`${after} ${explanation} ${isDescription ? before : ""}`, output.text);
}

/** Returns why the marks of `site` are wrong, or `undefined`. */
export function findMarkError(site) {
  const { input, output } = site;
  if (!input?.mark || !output?.mark) return "a mark is not rendered";
  if (!input.isVisible || !output.isVisible) return "a mark is outside the viewport";
  if (Math.abs(input.top - output.top) > 1) return "the marks are not aligned";
  if (!isInputNamed(site)) return "the text does not name the input's mark";
  return isOutputNamed(site) ? undefined : "the text does not name the output's mark";
}

/** Returns up to `maxCount` sites of the list that `playground` displays. Omits sites outside of functions. */
export const walkList = (playground, maxCount) => playground.view.evaluate(readSites, maxCount);

/** Returns up to `getMaxCount(pass)` sites of each pass that applied, each with its `pass`. */
export async function walkPasses(playground, getMaxCount) {
  const sites = [];
  await playground.showView("Rewrites");
  for (const kind of ["Rewrites", "Bookkeeping"]) {
    await playground.view.getByRole("radio", { name: kind }).check();
    const filter = playground.view.getByLabel("Pass", { exact: true });
    for (const pass of await filter.evaluate(({ options }) => [...options].slice(1).map(({ value }) => value))) {
      await filter.selectOption(pass);
      sites.push(...(await walkList(playground, getMaxCount(pass))).map((site) => ({ ...site, pass })));
    }
  }
  return sites;
}
