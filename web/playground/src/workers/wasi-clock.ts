// A virtual clock for WASI, so that every version of a module reads the same times and no sleep blocks.
import { wasi } from "@bjorn3/browser_wasi_shim";

/** 2025-01-01T00:00:00Z in nanoseconds. */
const realtimeOrigin = BigInt(Date.UTC(2025, 0)) * 1_000_000n;
/** Nanoseconds that each read adds, so that a loop that waits for a deadline terminates. */
const tickDuration = 1_000_000n;

// The layout of `subscription` and `event` in WASI preview 1. The shim's `Subscription` misreads `flags`.
const subscriptionSize = 48;
const subscriptionOffsets = { userdata: 0, type: 8, clockId: 16, timeout: 24, flags: 40 };
const eventSize = 32;

export function createClockImports(getView: () => DataView) {
  let elapsed = 0n;
  const getTime = (clockId: number) => elapsed + (clockId === wasi.CLOCKID_REALTIME ? realtimeOrigin : 0n);

  /** Returns the subscription at `address`, with its `delay` in nanoseconds. A file descriptor is always ready. */
  function readSubscription(view: DataView, address: number) {
    const userdata = view.getBigUint64(address + subscriptionOffsets.userdata, true);
    const type = view.getUint8(address + subscriptionOffsets.type);
    if (type !== wasi.EVENTTYPE_CLOCK) return { userdata, type, delay: 0n };
    let delay = view.getBigUint64(address + subscriptionOffsets.timeout, true);
    if (view.getUint16(address + subscriptionOffsets.flags, true) & wasi.SUBCLOCKFLAGS_SUBSCRIPTION_CLOCK_ABSTIME)
      delay -= getTime(view.getUint32(address + subscriptionOffsets.clockId, true));
    return { userdata, type, delay: delay > 0n ? delay : 0n };
  }

  return {
    clock_res_get(_clockId: number, resultAddress: number): number {
      getView().setBigUint64(resultAddress, tickDuration, true);
      return wasi.ERRNO_SUCCESS;
    },

    clock_time_get(clockId: number, _precision: bigint, resultAddress: number): number {
      elapsed += tickDuration;
      getView().setBigUint64(resultAddress, getTime(clockId), true);
      return wasi.ERRNO_SUCCESS;
    },

    /** Advances the clock to the earliest subscription, and reports those that are then due. */
    poll_oneoff(inputAddress: number, outputAddress: number, count: number, resultAddress: number): number {
      if (count === 0) return wasi.ERRNO_INVAL;
      const view = getView();
      const subscriptions = Array.from({ length: count }, (_, index) =>
        readSubscription(view, inputAddress + index * subscriptionSize),
      );
      const minDelay = subscriptions.reduce((earliest, next) => (next.delay < earliest.delay ? next : earliest)).delay;
      elapsed += minDelay;
      const dueSubscriptions = subscriptions.filter(({ delay }) => delay === minDelay);
      for (const [index, { userdata, type }] of dueSubscriptions.entries()) {
        const address = outputAddress + index * eventSize;
        new Uint8Array(view.buffer, address, eventSize).fill(0);
        new wasi.Event(userdata, wasi.ERRNO_SUCCESS, type).write_bytes(view, address);
      }
      view.setUint32(resultAddress, dueSubscriptions.length, true);
      return wasi.ERRNO_SUCCESS;
    },
  };
}
