// Starts WebKitGTK's MiniBrowser through its WebDriver server. It has no headless mode, so it gets a virtual display.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { mkdtempDisposable } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout } from "node:timers/promises";

const isOnPath = (program) =>
  process.env.PATH.split(delimiter).some((directory) => existsSync(join(directory, program)));

export const isWebKitInstalled = ["WebKitWebDriver", "Xvfb"].every(isOnPath);

async function findFreePort() {
  await using server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  return server.address().port;
}

/** Starts `program` in a new process group, which `resources` terminates on disposal. */
function startProcess(resources, program, args, options) {
  const child = spawn(program, args, { detached: true, ...options });
  const exit = once(child, "exit");
  resources.defer(async () => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid);
    await exit;
  });
  return child;
}

async function startDisplay(resources) {
  const args = ["-displayfd", "1", "-screen", "0", "1440x900x24", "-nolisten", "tcp"];
  const server = startProcess(resources, "Xvfb", args, { stdio: ["ignore", "pipe", "ignore"] });
  for await (const line of createInterface({ input: server.stdout })) return `:${line}`;
  throw new Error("Xvfb exited before it reported a display number");
}

/** Starts the WebDriver server, and returns a function that sends it a command. */
async function startDriver(resources) {
  const { path: home } = resources.use(await mkdtempDisposable(join(tmpdir(), "whittle-webkit-")));
  const env = {
    PATH: process.env.PATH,
    HOME: home,
    DISPLAY: await startDisplay(resources),
    // Software rendering is much faster than emulated OpenGL.
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  };
  const port = await findFreePort();
  const driver = startProcess(resources, "WebKitWebDriver", [`--port=${port}`], { env, stdio: "ignore" });
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/status`).catch(() => undefined))) {
    if (driver.exitCode !== null) throw new Error(`WebKitWebDriver exited with code ${driver.exitCode}`);
    await setTimeout(50);
  }
  return async (path, parameters) => {
    const response = await fetch(origin + path, { method: "POST", body: JSON.stringify(parameters) });
    const { value } = await response.json();
    if (!response.ok) throw new Error(`POST ${path} failed: ${value.error}: ${value.message}`);
    return value;
  };
}

/** Opens `url` in a new WebKit, and returns the awaited value of `expression` in that page. */
export async function evaluateInWebKit(url, expression) {
  await using resources = new AsyncDisposableStack();
  const sendCommand = await startDriver(resources);
  const { sessionId } = await sendCommand("/session", {
    capabilities: { alwaysMatch: { timeouts: { script: 280_000 } } },
  });
  await sendCommand(`/session/${sessionId}/url`, { url });
  const script = `Promise.resolve(${expression}).then(arguments[0]);`;
  return await sendCommand(`/session/${sessionId}/execute/async`, { script, args: [] });
}
