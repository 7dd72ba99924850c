// Preloaded into a measured Node process. On exit, writes the peak RSS in KiB and the user and system CPU seconds to
// stderr.
const { writeSync } = require("node:fs");
const { isMainThread } = require("node:worker_threads");

if (isMainThread) {
  process.on("exit", () => {
    const { maxRSS, userCPUTime, systemCPUTime } = process.resourceUsage();
    writeSync(2, `\n${maxRSS} ${userCPUTime / 1e6} ${systemCPUTime / 1e6}\n`);
  });
}
