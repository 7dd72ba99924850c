// Stubs for a module's imports. A function stub returns default values.
import type { ImportDescription, Limits } from "wasm-whittle";

type FunctionImport = Extract<ImportDescription, { results: string[] }>;
type FunctionFactory = (entry: FunctionImport) => (...args: unknown[]) => unknown;

/** Default value for non-nullable reference types. */
const placeholder = Object.freeze({});

/** Converts a WAT type name to its name in the WebAssembly JS API. */
const toApiType = (type: string) => (type === "funcref" ? "anyfunc" : type);

function getDefaultValue(type: string): unknown {
  if (type === "i64") return 0n;
  if (/^[if](32|64)$/.test(type)) return 0;
  return /^\(ref (extern|any)\)$/.test(type) ? placeholder : null;
}

function createDescriptor({ address, minimum, maximum }: Limits): object {
  const toAddressValue = (count: number | undefined) =>
    address === "i64" && count !== undefined ? BigInt(count) : count;
  return { address, initial: toAddressValue(minimum), maximum: toAddressValue(maximum) };
}

export const createStubFunction: FunctionFactory =
  ({ results }) =>
  () =>
    results.length > 1 ? results.map(getDefaultValue) : getDefaultValue(results[0] ?? "");

function createStub(entry: ImportDescription, createFunction: FunctionFactory): unknown {
  switch (entry.kind) {
    case "function":
      return createFunction(entry);
    case "memory":
      return new WebAssembly.Memory({
        ...createDescriptor(entry),
        shared: entry.shared,
      } as WebAssembly.MemoryDescriptor);
    case "table":
      return new WebAssembly.Table({
        ...createDescriptor(entry),
        element: toApiType(entry.type),
      } as WebAssembly.TableDescriptor);
    case "global": {
      if (!entry.mutable) return getDefaultValue(entry.type);
      return new WebAssembly.Global(
        { value: toApiType(entry.type), mutable: true } as WebAssembly.GlobalDescriptor,
        getDefaultValue(entry.type) as never,
      );
    }
    case "tag":
      return Reflect.construct(Reflect.get(WebAssembly, "Tag"), [{ parameters: entry.params.map(toApiType) }]);
  }
}

/** Returns an import object for `imports`. It has null prototypes, because an import may be named `__proto__`. */
export function createStubs(imports: ImportDescription[], createFunction: FunctionFactory): WebAssembly.Imports {
  const stubs: Record<string, Record<string, unknown>> = Object.create(null);
  for (const entry of imports) {
    stubs[entry.module] ??= Object.create(null);
    (stubs[entry.module] as Record<string, unknown>)[entry.name] ??= createStub(entry, createFunction);
  }
  return stubs as WebAssembly.Imports;
}
