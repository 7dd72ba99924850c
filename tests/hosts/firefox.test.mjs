// Tests Firefox under the documented content security policies. tests/api/origins.spec.mjs covers Chromium.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { launchFirefox } from "../support/firefox.mjs";
import { createHeaders } from "../support/headers.mjs";
import { createHostApp, expectedOutcomes, serveDirectory, servePackage } from "../support/hosts.mjs";
import { dist } from "../support/installed.mjs";

/** Opens a page in a new Firefox, and returns the JSON that the page prints after "result: ". */
async function readPageResult(url) {
  await using firefox = await launchFirefox(url);
  return JSON.parse(await firefox.waitForLineOutput(/^result: (.*)$/));
}

/** Returns a script that runs the jobs with the package at `url`, and prints their outcomes. */
const formatScript = (url) => `import "./page.js";
const result = await run(${JSON.stringify(url)}, 3).catch(String);
dump("\\nresult: " + JSON.stringify(result) + "\\n");`;

const pages = {
  "from the page's origin": {},
  "from the page's origin, with Trusted Types and threads": { trustedTypes: true, isolated: true },
  "from another origin": { fromCDN: true },
  "from another origin, with Trusted Types and threads": { fromCDN: true, trustedTypes: true, isolated: true },
};

for (const [name, { fromCDN, ...features }] of Object.entries(pages)) {
  test(`Firefox runs every kind of job ${name}`, async (context) => {
    const cdn = fromCDN ? await servePackage(context) : undefined;
    const app = createHostApp({
      "index.html": '<!doctype html><script type="module" src="/main.js"></script>',
      "main.js": formatScript(`${cdn ?? "/whittle"}/index.js`),
    });
    if (!cdn) cpSync(dist, join(app, "whittle"), { recursive: true });
    const result = await readPageResult(await serveDirectory(context, app, createHeaders({ cdn, ...features })));
    assert.deepEqual(result, { outcomes: expectedOutcomes, workerThreadCount: features.isolated ? 2 : 0 });
  });
}
