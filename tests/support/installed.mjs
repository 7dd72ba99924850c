// Packs the package and installs it outside the checkout. All test files share one installation.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";

export const root = join(import.meta.dirname, "../..");

function computeHash(parts) {
  return parts
    .reduce((hash, part) => hash.update(part), createHash("sha256"))
    .digest("hex")
    .slice(0, 12);
}

function listPackedFiles() {
  const entries = fs.readdirSync(join(root, "npm/dist"), { recursive: true, withFileTypes: true });
  const files = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
  return [join(root, "package.json"), ...files.sort()];
}

function installPackage() {
  const cacheDirectory = join(fs.realpathSync(tmpdir()), `whittle-tests-${computeHash([root])}`);
  const contentHash = computeHash(listPackedFiles().map((file) => fs.readFileSync(file)));
  const project = join(cacheDirectory, contentHash);
  if (fs.existsSync(project)) return project;

  fs.mkdirSync(cacheDirectory, { recursive: true });
  for (const old of fs.readdirSync(cacheDirectory).filter((name) => !name.startsWith(contentHash)))
    fs.rmSync(join(cacheDirectory, old), { recursive: true, force: true });
  const temporaryDirectory = fs.mkdtempSync(`${project}-`);
  const runNpm = (cwd, ...args) =>
    execFileSync("npm", [...args, "--ignore-scripts", "--silent"], { cwd, encoding: "utf8" });
  fs.renameSync(
    join(temporaryDirectory, runNpm(root, "pack", "--pack-destination", temporaryDirectory).trim()),
    join(temporaryDirectory, "package.tgz"),
  );
  fs.writeFileSync(join(temporaryDirectory, "package.json"), '{ "private": true, "type": "module" }');
  fs.writeFileSync(join(temporaryDirectory, "load.js"), "export const load = (name) => import(name);");
  // Without hoisting, the package resolves only the dependencies that it declares.
  runNpm(temporaryDirectory, "install", "--prefer-offline", "--install-strategy=nested", "./package.tgz");
  try {
    fs.renameSync(temporaryDirectory, project);
  } catch (error) {
    // Another test file finished the installation first.
    if (!fs.existsSync(project)) throw error;
    fs.rmSync(temporaryDirectory, { recursive: true });
  }
  return project;
}

export const project = installPackage();
export const tarball = join(project, "package.tgz");
export const dist = join(project, "node_modules/wasm-whittle/npm/dist");
export const command = join(project, "node_modules/.bin/whittle");

/** Imports `name` as resolved from the installed project. */
export async function importInstalled(name) {
  return (await import(pathToFileURL(join(project, "load.js")))).load(name);
}

const directories = [];
process.on("exit", () => {
  for (const directory of directories) fs.rmSync(directory, { recursive: true, force: true });
});

/** Creates a temporary directory in the project with `files`. Its name contains a space, to test quoting. */
export function createDirectory(files = {}) {
  const directory = fs.mkdtempSync(join(project, "my app "));
  directories.push(directory);
  for (const [name, contents] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(directory, name)), { recursive: true });
    fs.writeFileSync(join(directory, name), contents);
  }
  return directory;
}
