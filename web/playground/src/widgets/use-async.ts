import { useEffect, useMemo, useState } from "preact/hooks";
import { getErrorMessage } from "../format";

export interface AsyncState<Value> {
  value?: Value;
  error?: string;
}

/**
 * Calls `load` whenever `dependencies` change, and returns `{}` while it is pending. `signal` aborts a superseded call.
 */
export function useAsync<Value>(
  load: (signal: AbortSignal) => Promise<Value>,
  dependencies: unknown[],
): AsyncState<Value> {
  const request = useMemo(() => new AbortController(), dependencies);
  const [state, setState] = useState<AsyncState<Value> & { request?: AbortController }>({});
  useEffect(() => {
    const storeResult = (result: AsyncState<Value>) => request.signal.aborted || setState({ ...result, request });
    load(request.signal).then(
      (value) => storeResult({ value }),
      (error: unknown) => storeResult({ error: getErrorMessage(error) }),
    );
    return () => request.abort();
  }, [request]);
  return state.request === request ? state : {};
}
