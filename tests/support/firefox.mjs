// Starts Firefox. No driver is attached: under a debugger, Firefox can deadlock when a worker starts another.
import { mkdtempDisposable } from "node:fs/promises";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";

// `npm test -- hosts` installs this package in tests/hosts.
const require = createRequire(new URL("../hosts/package.json", import.meta.url));
const { createProfile, launch } = require("@puppeteer/browsers");

/** Opens `url` in a new Firefox, and returns its process, which is disposable. */
export async function launchFirefox(url) {
  const profile = await mkdtempDisposable(join(tmpdir(), "whittle-firefox-"));
  // Puppeteer's profile turns off updates and telemetry. With DNS disabled, nothing else can connect out either.
  const preferences = { "network.dns.disabled": true, "browser.dom.window.dump.enabled": true };
  await createProfile("firefox", { path: profile.path, preferences });
  const firefox = launch({
    executablePath: process.env.FIREFOX,
    args: ["--headless", "--no-remote", "--profile", profile.path, url],
    env: { ...process.env, MOZ_CRASHREPORTER_DISABLE: "1" },
  });
  firefox[Symbol.asyncDispose] = async () => {
    await firefox.close();
    await profile.remove();
  };
  return firefox;
}
