/** Defines an error class that, like the built-in ones, can be called without `new`. */
function defineError(name: string): ErrorConstructor {
  function constructError(this: unknown, ...args: unknown[]): Error {
    return Reflect.construct(Error, args, new.target ?? constructError);
  }
  Object.defineProperties(constructError, { name: { value: name }, length: { value: 1 } });
  const createNonEnumerableDescriptor = (value: unknown): PropertyDescriptor => ({
    value,
    writable: true,
    configurable: true,
  });
  constructError.prototype = Object.create(Error.prototype, {
    constructor: createNonEnumerableDescriptor(constructError),
    name: createNonEnumerableDescriptor(name),
    message: createNonEnumerableDescriptor(""),
  });
  return Object.setPrototypeOf(constructError, Error);
}

export const CompileError: ErrorConstructor = defineError("CompileError");
export const LinkError: ErrorConstructor = defineError("LinkError");
export const RuntimeError: ErrorConstructor = defineError("RuntimeError");

/** The errors that are traps. A module's exception handlers never catch them, even if JavaScript rethrows them. */
const traps = new WeakSet<object>();
/** Errors that JavaScript has thrown into a module, as opposed to errors that the module's code has caused. */
const hostErrors = new WeakSet<object>();

export function trap(message: string): Error {
  const error = new RuntimeError(message);
  traps.add(error);
  return error;
}

export function checkRange(start: number, length: number, size: number, kind: string): void {
  if ((start >>> 0) + (length >>> 0) > size) throw trap(`${kind} access out of bounds`);
}

export function recordHostError(thrown: unknown): unknown {
  if (thrown instanceof Error) hostErrors.add(thrown);
  return thrown;
}

const isModuleError = (thrown: unknown): thrown is Error => thrown instanceof Error && !hostErrors.has(thrown);

/** Converts an exception that propagates from a module to JavaScript. A `DataView` range error becomes a trap. */
export function toHostError(thrown: unknown): unknown {
  if (!isModuleError(thrown)) return thrown;
  if (thrown instanceof RangeError && !/stack|recursion/i.test(thrown.message))
    return trap("memory access out of bounds");
  // A stack overflow keeps the engine's error, as it does in WebAssembly.
  traps.add(thrown);
  return thrown;
}

export const isCatchable = (thrown: unknown): boolean => !isModuleError(thrown) && !traps.has(thrown as object);
