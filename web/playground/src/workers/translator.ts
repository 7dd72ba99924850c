// Translates a run's output to JavaScript.
import { initialize, type Policy, translate, WhittleError } from "wasm-whittle";
import { exposeApi } from "./connect";
import { extractFunctionSources } from "./printed-functions";

export interface PrintedFunction {
  /** Identifier in the generated JavaScript. */
  name: string;
  source: string;
  label: string;
  /** Function index in the translator's input. Absent if the translator generated the function. */
  origin?: number;
}

export interface Translation {
  file: Blob;
  /** The generated functions. Empty unless `policy.report` is "full". */
  functions: PrintedFunction[];
}

export interface UnsupportedModule {
  unsupportedReason: string;
}

const translator = {
  async translate(
    wasmModule: WebAssembly.Module,
    module: Blob,
    policy: Policy,
  ): Promise<Translation | UnsupportedModule> {
    await initialize({ wasmModule });
    try {
      const { code, report } = await translate(module, policy);
      const sources = extractFunctionSources(code);
      const functions = (report.functions ?? []).flatMap(({ outputIndex = -1, label, fate }, index) => {
        const source = sources.get(outputIndex);
        return source ? { name: `f${outputIndex}`, source, label, origin: fate === "added" ? undefined : index } : [];
      });
      return { file: new Blob([code], { type: "text/javascript" }), functions };
    } catch (error) {
      if (error instanceof WhittleError && error.code === "unsupported") return { unsupportedReason: error.message };
      throw error;
    }
  },
};

export type Translator = typeof translator;
exposeApi(translator);
