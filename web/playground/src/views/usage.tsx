// The Use it view: the policy as an API call, a plugin configuration and a command, with the files that they read.
import type { ComponentChildren, JSX } from "preact";
import { useMemo } from "preact/hooks";
import { getFileStem } from "../input";
import { effectivePolicy, example, input } from "../state/input";
import { runResult, status } from "../state/run";
import { CopyButton } from "../widgets/controls";
import { Download } from "../widgets/download";
import { formatApiCall, formatCommandLine, formatPluginConfig } from "./snippets";

function Snippet(props: { title: string; text: string; children?: ComponentChildren }): JSX.Element {
  return (
    <section class="card" aria-label={props.title}>
      <div class="card-header">
        <h3>{props.title}</h3>
        <CopyButton label="Copy" text={props.text} />
      </div>
      <pre class="snippet">{props.text}</pre>
      {props.children}
    </section>
  );
}

function InputDownload({
  file,
  name,
  label,
  hint,
}: {
  file: Blob;
  name: string;
  label: string;
  hint: string;
}): JSX.Element {
  return (
    <div class="buttons">
      <Download file={file} name={name}>
        {label}
      </Download>
      <p class="hint">{hint}</p>
    </div>
  );
}

export function UsageView(): JSX.Element {
  const policy = effectivePolicy.value;
  const source = input.value;
  const name = source.name || "app.wasm";
  const binaryName = `${getFileStem(name)}.wasm`;
  const textFile = useMemo(() => (source.kind === "text" ? new Blob([source.text]) : undefined), [source]);
  // While a run is in progress, `runResult` has the binary of the text before the last edit.
  const binaryFile = status.value.kind === "done" ? runResult.value?.files.input : undefined;
  // The user already has any other binary.
  const commandFile = textFile ?? (example.value && binaryFile);
  return (
    <div class="page">
      <p class="hint">Each of these has the policy that is set here. The same input and policy give the same bytes.</p>
      <Snippet title="API" text={formatApiCall(policy)}>
        {textFile && binaryFile && (
          <InputDownload
            file={binaryFile}
            name={binaryName}
            label="Download the binary"
            hint={`The API and the plugins take a binary. ${binaryName} is the assembled text.`}
          />
        )}
      </Snippet>
      {policy.sourceMap === undefined ? (
        <Snippet title="Bundler plugin" text={formatPluginConfig(policy)} />
      ) : (
        <p class="hint">A bundler plugin's policy cannot hold a source map, so there is no snippet for one.</p>
      )}
      <Snippet title="Command line" text={formatCommandLine(policy, name)}>
        {commandFile && (
          <InputDownload
            file={commandFile}
            name={name}
            label={textFile ? "Download the text" : "Download the example"}
            hint={`${name} is ${textFile ? "the text as it is in the editor" : "this example's module"}.`}
          />
        )}
        {policy.sourceMap !== undefined && <p class="hint">The command reads your source map from {name}.map.</p>}
      </Snippet>
    </div>
  );
}
