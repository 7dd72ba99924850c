// Builds apps that use published frameworks and dependencies with the packed package.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  buildApp,
  FETCH_ANSWER_SOURCE,
  readFiles,
  readScripts,
  rebuildApp,
  runApp,
  sortModules,
} from "../support/apps.mjs";
import { createDirectory, project } from "../support/installed.mjs";
import { createAnswerModule, instantiateExports } from "../support/modules.mjs";

const packages = join(import.meta.dirname, "node_modules");
const [one, two, three] = await Promise.all([1, 2, 3].map((value) => createAnswerModule(value, 15_000)));

/** Copies the packages, because Turbopack does not follow links out of the project. */
function createAppWithPackages(files) {
  const root = createDirectory({ "package.json": '{ "private": true, "type": "module" }', ...files });
  for (const from of [join(project, "node_modules"), packages])
    fs.cpSync(from, join(root, "node_modules"), { recursive: true, verbatimSymlinks: true, filter: linkFiles });
  return root;
}

/** Uses hard links where the file system allows them, to avoid copying 500 MB. */
function linkFiles(from, to) {
  if (!fs.lstatSync(from).isFile()) return true;
  try {
    fs.mkdirSync(dirname(to), { recursive: true });
    fs.rmSync(to, { force: true });
    fs.linkSync(from, to);
    return false;
  } catch {
    return true;
  }
}

function runBuild(tool, cwd) {
  const env = { ...process.env, NEXT_TELEMETRY_DISABLED: "1", NO_COLOR: "1" };
  const { status, stdout, stderr } = spawnSync(join(cwd, "node_modules/.bin", tool), ["build"], {
    cwd,
    env,
    encoding: "utf8",
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout + stderr;
}

function summarizeModules(directory) {
  const modules = sortModules(readFiles(directory, ".wasm"));
  return modules.map((bytes) => [instantiateExports(bytes).answer(), bytes.length < one.length]).sort();
}

test("Next.js with Turbopack emits the modules that the loader optimized", () => {
  const root = createAppWithPackages({
    "next.config.mjs": `export default {
      output: "export",
      turbopack: {
        root: import.meta.dirname,
        rules: { "*.wasm": { loaders: [{ loader: "wasm-whittle/loader", options: { policy: { level: "Oz" } } }] } },
      },
    };`,
    "app/one.wasm": one,
    "app/two.wasm": two,
    "node_modules/library/three.wasm": three,
    "node_modules/library/index.js": 'export default () => fetch(new URL("./three.wasm", import.meta.url));',
    "node_modules/library/package.json": '{ "name": "library", "type": "module", "main": "index.js" }',
    "app/layout.js": "export default ({ children }) => <html><body>{children}</body></html>;",
    "app/page.js": `"use client";
      import { answer } from "./two.wasm";
      import fetchModuleThree from "library";
      const fetchModuleOne = () => WebAssembly.instantiateStreaming(fetch(new URL("./one.wasm", import.meta.url)));
      export default () => <button onClick={fetchModuleOne} onBlur={fetchModuleThree}>{"answer " + answer()}</button>;`,
  });
  const log = runBuild("next", root);
  assert.deepEqual(summarizeModules(join(root, "out")), [
    [1, true],
    [2, true],
    [3, true],
  ]);
  assert.match(fs.readFileSync(join(root, "out/index.html"), "utf8"), /answer 2/);
  assert.match(log, /whittle: app\/one\.wasm: 15,\d+ → /);
});

test("SvelteKit emits the modules that the Vite plugin optimized, including those in static/", () => {
  const root = createAppWithPackages({
    "vite.config.js": `import adapter from "@sveltejs/adapter-static";
      import { sveltekit } from "@sveltejs/kit/vite";
      import whittle from "wasm-whittle/vite";
      export default { plugins: [whittle(), sveltekit({ adapter: adapter() })] };`,
    "src/app.html": "<html><head>%sveltekit.head%</head><body><div>%sveltekit.body%</div></body></html>",
    "src/routes/+layout.js": "export const prerender = true;",
    "src/routes/one.wasm": one,
    "src/routes/two.wasm": two,
    "static/three.wasm": three,
    "src/routes/+page.svelte": `<script>
        import two from "./two.wasm?url";
        ${FETCH_ANSWER_SOURCE.replace("export ", "")}
        const fetchAnswers = () => [new URL("./one.wasm", import.meta.url), two, "/three.wasm"].map(fetchAnswer);
      </script>
      <button onclick={fetchAnswers}>{two}</button>`,
  });
  const log = runBuild("vite", root);
  assert.deepEqual(summarizeModules(join(root, "build")), [
    [1, true],
    [2, true],
    [3, true],
  ]);
  const [, url] = /<button>(.*?)</.exec(fs.readFileSync(join(root, "build/index.html"), "utf8"));
  assert.equal(instantiateExports(fs.readFileSync(join(root, "build", url))).answer(), 2);
  assert.match(log, /whittle: src\/routes\/one\.wasm: 15,\d+ → /);
  assert.doesNotMatch(log, /outside the bundler/);
});

const entryScripts = {
  "@dimforge/rapier2d-compat": `import rapier from "@dimforge/rapier2d-compat";
    await rapier.init();
    const world = new rapier.World({ x: 0, y: -9.81 });
    const body = world.createRigidBody(rapier.RigidBodyDesc.dynamic().setTranslation(0, 5));
    world.createCollider(rapier.ColliderDesc.ball(0.5), body);
    world.createCollider(rapier.ColliderDesc.cuboid(10, 0.1));
    for (let step = 0; step < 200; step++) world.step();
    console.log(body.translation().y);`,
  "hash-wasm": `import { blake3, md5, sha256 } from "hash-wasm";
    console.log(await blake3("a"), await md5("b"), await sha256("c"));`,
};
for (const [name, main] of Object.entries(entryScripts)) {
  test(`the base64 in ${name} is optimized, and returns the same results`, async () => {
    const root = createDirectory({ "main.js": main });
    fs.cpSync(join(packages, name), join(root, "node_modules", name), { recursive: true });
    await buildApp("vite", root, { enabled: false });
    const [expected, size] = [runApp(root), readScripts(root).length];
    let { lines } = await rebuildApp("vite", root);
    // hash-wasm includes each module's hash in its saved states.
    if (name === "hash-wasm") {
      assert.match(
        lines.join(),
        /^\S+, each of \d+ modules: left as it is: the script holds a hash of it[^,]*, [^,]*$/,
      );
      ({ lines } = await rebuildApp("vite", root, { include: ["**/*.wasm", "**/hash-wasm/**"] }));
    }
    assert.match(lines.join(), /→/);
    assert.ok(readScripts(root).length < size);
    assert.equal(runApp(root), expected);
  });
}
