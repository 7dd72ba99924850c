// Runs in the playground's page, and goes through its main flows. A script does so because Firefox runs without a driver.
import { configure, fireEvent, screen, waitFor, within } from "@testing-library/dom";

// The timeout only terminates a flow that hangs. Checking each element's visibility would make queries by role slow.
configure({ asyncUtilTimeout: 90_000, defaultHidden: true, getElementError: (message) => new Error(message) });

const pageErrors = [];
addEventListener("error", ({ message }) => pageErrors.push(message));
addEventListener("unhandledrejection", ({ reason }) => pageErrors.push(String(reason)));

const getResultBar = () => screen.getByRole("region", { name: "Result" });
const getView = () => screen.getByRole("tabpanel");

function assertText(element, pattern) {
  if (!pattern.test(element.textContent)) throw new Error(`expected ${pattern}; found "${element.textContent}"`);
}

const waitForText = (getElement, pattern) => waitFor(() => assertText(getElement(), pattern));

async function showView(name) {
  screen.getByRole("tab", { name: new RegExp(`^${name}`) }).click();
  await screen.findByRole("tabpanel", { name: new RegExp(`^${name}`) });
}

async function openFile(name) {
  const transfer = new DataTransfer();
  transfer.items.add(new File([await (await fetch(name)).blob()], name));
  const picker = screen.getByLabelText("Open a file");
  picker.files = transfer.files;
  fireEvent.change(picker);
  await waitForText(getResultBar, new RegExp(`${name}.*Optimized in`));
}

/** Returns the text of the marked lines of the input and of the output, once the first matches `inputPattern`. */
async function readRewriteMarks(rule, inputPattern) {
  await showView("Rewrites");
  fireEvent.change(await screen.findByLabelText("Rule"), { target: { value: rule } });
  await waitForText(
    () => within(within(getView()).getByRole("listbox")).getByRole("option", { selected: true }),
    new RegExp(rule),
  );
  return waitFor(() => {
    const panes = within(getView()).getAllByRole("textbox");
    const lines = panes.map((pane) => [...pane.querySelectorAll("[data-mark]")].map((line) => line.textContent.trim()));
    if (lines.length !== 2 || lines.some(({ length }) => length === 0))
      throw new Error(`expected 2 marked panes; found [${lines}]`);
    assertText(panes[0].querySelector("[data-mark]"), inputPattern);
    return lines;
  });
}

async function callExport(argument) {
  await showView("Run");
  fireEvent.input(await screen.findByLabelText(/Argument 1/), { target: { value: argument } });
  screen.getByRole("button", { name: "Run both" }).click();
  const readResult = (label) => {
    const row = within(getView()).getByRole("row", { name: new RegExp(`^${label} Returned`) });
    return row.querySelector("code").textContent;
  };
  return waitFor(() => ["Input", "Output"].map(readResult));
}

async function downloadModule() {
  const { href } = await screen.findByRole("link", { name: "Download module" });
  return [...new Uint8Array(await (await fetch(href)).arrayBuffer())];
}

function replaceText(text) {
  const editor = within(getView()).getByRole("textbox");
  editor.focus();
  fireEvent.keyDown(editor, { key: "a", [/Mac/.test(navigator.platform) ? "metaKey" : "ctrlKey"]: true });
  document.execCommand("insertText", false, text);
}

async function editText() {
  screen.getByRole("button", { name: "Write text" }).click();
  await waitForText(getView, /\$answer/);
  replaceText("(module (memory 2 1))");
  const { textContent: error } = await within(getResultBar()).findByRole("alert");
  await waitFor(() => {
    if (!getView().querySelector(".cm-lintRange-error")) throw new Error("expected an underlined error");
  });
  replaceText('(module (func (export "f") (result i32) (i32.mul (i32.const 5) (i32.const 9))))');
  return { error, editedOutput: await downloadModule() };
}

async function runFlows() {
  await waitForText(getResultBar, /Optimized in/);
  await openFile("scale.wasm");
  const marks = await readRewriteMarks("inline-cheap", /^call /);
  const results = await callExport("3");
  const output = await downloadModule();
  return { marks, results, output, ...(await editText()), pageErrors };
}

globalThis.flowResult = runFlows().catch((error) => ({ failure: `${error}\n${error.stack}`, pageErrors }));
globalThis.flowResult.then((result) => globalThis.dump?.(`\nresult: ${JSON.stringify(result)}\n`));
