// The minimum engine versions that support the input and the output.
import type { JSX } from "preact";
import type { EngineFloors, EngineName } from "wasm-whittle";
import type { RunResult } from "../state/run";

const engineTitles: Record<EngineName, string> = {
  chrome: "Chrome",
  edge: "Edge",
  firefox: "Firefox",
  safari: "Safari",
  ios: "iOS",
  opera: "Opera",
  node: "Node",
  deno: "Deno",
};

function MinimumVersion({ versions, engine }: { versions: EngineFloors; engine: EngineName }): JSX.Element {
  return (
    <td>
      {versions.engines[engine] ?? "None"} <span class="hint">{versions.engineFeatures[engine]}</span>
    </td>
  );
}

export function Engines({ runResult: { inspections, component } }: { runResult: RunResult }): JSX.Element {
  return (
    <section class="card">
      <table>
        <caption>
          The oldest engines that load {component ? "this core module" : "the module"}
          <span class="hint">
            Beside each version is the feature that needs it. The data is MDN's, with corrections.
          </span>
        </caption>
        <thead>
          <tr>
            <th>Engine</th>
            <th>Input</th>
            <th>Output</th>
          </tr>
        </thead>
        <tbody>
          {(Object.keys(engineTitles) as EngineName[]).map((engine) => (
            <tr key={engine}>
              <td>{engineTitles[engine]}</td>
              <MinimumVersion versions={inspections.input} engine={engine} />
              <MinimumVersion versions={inspections.output} engine={engine} />
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
