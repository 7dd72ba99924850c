import { getErrorMessage, WhittleError } from "./errors.js";

/** A module or a component. */
export type Input = ArrayBufferView | ArrayBufferLike | Blob;

/** The engine's input limit in bytes, duplicated here to reject a larger file before it is read or copied. */
const maxInputSize = 2 ** 30;

export function checkInputSize(size: number): void {
  if (size > maxInputSize)
    throw new WhittleError({ code: "limit", message: `the file has ${size} bytes; the limit is ${maxInputSize}` });
}

/** Returns the `toString` tag of `value`. Unlike `instanceof`, it works across frames and `vm` contexts. */
function getTypeTag(value: unknown): string {
  return Object.prototype.toString.call(value).slice("[object ".length, -1);
}

export function isBlob(input: unknown): input is Blob {
  // In workerd with an older compatibility date, the tag of a Blob is "Object".
  return ["Blob", "File"].includes(getTypeTag(input)) || (typeof Blob === "function" && input instanceof Blob);
}

function createView(input: Input): Uint8Array | Blob {
  if (isBlob(input)) return input;
  const isView = ArrayBuffer.isView(input);
  if (!isView && !getTypeTag(input).endsWith("ArrayBuffer")) {
    const message = `the input must be a Uint8Array, another view, an ArrayBuffer or a Blob; got ${getTypeTag(input)}`;
    throw new WhittleError({ code: "usage", message });
  }
  try {
    return isView ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength) : new Uint8Array(input);
  } catch (cause) {
    throw new WhittleError(
      { code: "usage", message: "the input's buffer is detached; it has been transferred" },
      { cause },
    );
  }
}

/** Validates the type and size of `input`, and returns a view of it without copying. */
export function checkInput(input: Input): Uint8Array | Blob {
  const view = createView(input);
  checkInputSize(isBlob(view) ? view.size : view.length);
  return view;
}

export async function readInput(input: Input): Promise<Uint8Array> {
  const view = checkInput(input);
  if (!isBlob(view)) return view;
  try {
    return new Uint8Array(await view.arrayBuffer());
  } catch (cause) {
    throw new WhittleError({ code: "usage", message: `the file cannot be read: ${getErrorMessage(cause)}` }, { cause });
  }
}
