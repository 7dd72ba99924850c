// Reads the engine's compiled rules from the output of print_rules.cpp.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

const printer = join(import.meta.dirname, "../../build/native/tests/native/proofs/print_rules");
const runPrinter = (...args) => JSON.parse(execFileSync(printer, args, { encoding: "utf8" }));

/** Returns the table's rules, once for each width. */
export const readTableRules = () => runPrinter();

/** Compiles a rule that is not in the table, once for each width. */
export const compileRule = (pattern, result, guard = "") => runPrinter(pattern, result, guard);

/** Returns `term` and all its subterms, or an empty list for a missing guard. */
export const getSubterms = (term) => (term ? [term, ...(term.operands ?? []).flatMap(getSubterms)] : []);
