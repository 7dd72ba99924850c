import type { JSX } from "preact";
import { useEffect, useMemo } from "preact/hooks";

interface Props {
  file: Blob;
  name: string;
  children: string;
  primary?: boolean;
}

export function Download({ file, name, children, primary }: Props): JSX.Element {
  const url = useMemo(() => URL.createObjectURL(file), [file]);
  useEffect(() => () => URL.revokeObjectURL(url), [url]);
  return (
    <a class={primary ? "button primary" : "button"} href={url} download={name}>
      {children}
    </a>
  );
}
