import { listPasses, type PassDescription } from "wasm-whittle";
import { loadEngine } from "./run";

export async function loadPasses(): Promise<PassDescription[]> {
  await loadEngine();
  return listPasses();
}
