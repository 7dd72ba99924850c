// Attaches false facts, and occasionally corrupts their encoding.
import { print } from "@bytecodealliance/jco";
import { Random } from "../../random.mjs";
import { generateFacts } from "./random.mjs";
import { countImportedFunctions, listInstructions, loadPackage } from "./sites.mjs";

export async function attachFalseFacts(bytes, seed) {
  const random = new Random(seed);
  const first = countImportedFunctions(bytes);
  const defined = (await print(bytes)).match(/^ {2}\(func /gm)?.length ?? 0;
  const sites = [];
  for (let index = first; index < first + defined; index++)
    sites.push(...(await listInstructions(bytes, index)).map(({ site }) => site));

  const facts = generateFacts(seed, sites.length > 0 && random.nextBoolean(0.9) ? sites : undefined);
  const output = await (await loadPackage()).writeFacts(bytes, facts);
  const [{ byteLength }] = WebAssembly.Module.customSections(new WebAssembly.Module(output), "compiler.facts");
  if (random.nextBoolean(0.2))
    output[output.length - 1 - random.nextIntegerBelow(byteLength)] = random.nextIntegerBelow(256);
  return output;
}
