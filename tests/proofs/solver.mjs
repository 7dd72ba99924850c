// Runs queries in Z3.
import { execFile } from "node:child_process";
import { promisify } from "node:util";

/** The limit per query in Z3 resource units. Unlike a timeout, it does not depend on the machine's speed or load. */
const resourceLimit = 150_000_000;

async function runSolver(script) {
  const running = promisify(execFile)(process.env.Z3 ?? "z3", ["-in"]);
  running.child.stdin.end(script);
  const { stdout } = await running.catch((failure) => {
    throw new Error(`Z3 failed: ${failure.stdout || failure.message}`);
  });
  return stdout.trim().split("\n");
}

/**
 * Searches for values of `variables` that satisfy any of `conditions`. Each condition is a separate query.
 * The `status` is `"unsat"` if there are none, `"sat"` with such `values`, or `"unknown"` if the limit was reached.
 * @param {Map<string, number>} variables Maps each variable name to its bit width.
 * @param {string[]} conditions
 */
export async function solveAnyCondition(variables, conditions, limit = resourceLimit) {
  const declarations = [...variables].map(([name, width]) => `(declare-const ${name} (_ BitVec ${width}))`).join("");
  const formatQuery = (condition) =>
    `(reset)(set-option :rlimit ${limit})${declarations}(assert ${condition})(check-sat)`;
  const statuses = await runSolver(conditions.map(formatQuery).join("\n"));
  const satisfied = conditions[statuses.indexOf("sat")];
  if (!satisfied) return { status: conditions.every((_, index) => statuses[index] === "unsat") ? "unsat" : "unknown" };

  const names = [...variables.keys()];
  const [, ...values] = await runSolver(
    formatQuery(satisfied) + names.map((name) => `(eval ${name} :completion true)`).join(""),
  );
  return {
    status: "sat",
    values: Object.fromEntries(names.map((name, index) => [name, values[index].replace("#", "0")])),
  };
}
