// Formats JavaScript off the main thread. Prettier overflows a worker's stack on the nested blocks of a large `switch`.
import { parse } from "acorn";
import { generate } from "astring";
import { exposeApi } from "./connect";

const formatter = {
  formatSource(source: string): string[] {
    return generate(parse(source, { ecmaVersion: "latest" }))
      .trimEnd()
      .split("\n");
  },
};

export type Formatter = typeof formatter;
exposeApi(formatter);
