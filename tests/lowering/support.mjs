// Helpers for testing the lowerings of whole features.
import assert from "node:assert/strict";
import { test } from "node:test";
import { inspect, optimize } from "../../npm/dist/index.js";
import { assembleFields, instantiateWithHost } from "../support/harness.mjs";

/**
 * Calls `check({ start, report, input })` for the output at O0 and at Oz. The features in `lower` must be absent from
 * it, unless `remains` is set, in which case a warning must report them.
 */
export function testLowering(name, lower, fields, check, { remains = false } = {}) {
  test(name, async (context) => {
    const input = await assembleFields(fields);
    for (const level of ["O0", "Oz"])
      await context.test(level, async () => {
        const { bytes, report } = await optimize(input, { level, lower, disable: ["size-guard"] });
        await check({ start: (host) => instantiateWithHost(bytes, host), report, input });
        const { features } = await inspect(bytes);
        const warnings = report.warnings.filter((warning) => warning.includes(" stays in "));
        assert.equal(warnings.length > 0, remains, warnings.join("\n"));
        if (!remains)
          assert.deepEqual(
            features.filter((feature) => lower.includes(feature)),
            [],
          );
      });
  });
}
