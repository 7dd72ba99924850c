// Runs the installed command in a temporary directory.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { command, createDirectory } from "../support/installed.mjs";

/** Creates a directory with `files`, and with `links`, which maps each symbolic link's name to its target. */
export function createWorkspace(files, links = {}) {
  const cwd = createDirectory(files);
  const getPath = (name) => join(cwd, name);
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, getPath(name));
  return {
    cwd,
    getPath,
    readFile: (name) => fs.readFileSync(getPath(name)),
    /** Splits `commandLine` at spaces, and asserts the exit code. */
    runCommand(commandLine, expectedStatus = 0, options = {}) {
      const result = spawnSync(command, commandLine.split(" "), { cwd, encoding: "utf8", ...options });
      assert.equal(result.status, expectedStatus, `${commandLine}: ${result.stderr}`);
      return result;
    },
  };
}
