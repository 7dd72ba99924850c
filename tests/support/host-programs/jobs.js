// The jobs that each host with workers runs. Uses only APIs that browsers, Deno and Bun share.

async function describeResult({ bytes }) {
  const { instance } = await WebAssembly.instantiate(bytes);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return { answer: instance.exports.answer(), digest: digest.join() };
}

const getOutcome = (job) => job.then(describeResult, (error) => (error.code === "engine" ? error.message : error.code));

/** Returns the outcome of each kind of job. The last optimizer is not disposed, and must not keep the process alive. */
export async function runJobs({ createOptimizer, initialize, optimize }, input, threads) {
  await initialize({ threads });
  const direct = await getOutcome(optimize(input));

  const disposedOptimizer = createOptimizer();
  const disposed = await getOutcome(
    disposedOptimizer.optimize(input, {}, { onProgress: () => disposedOptimizer.dispose() }),
  );

  const optimizer = createOptimizer({ memoryLimit: 2 ** 26 });
  const runJob = (file, options) => getOutcome(optimizer.optimize(file, {}, options));
  const controller = new AbortController();
  return {
    direct,
    disposed,
    cancelled: await runJob(input, { signal: controller.signal, onProgress: () => controller.abort() }),
    rejected: await runJob(new Uint8Array()),
    timedOut: await runJob(input, { timeLimit: 1 }),
    tooLarge: await runJob(new Uint8Array(2 ** 26), { transfer: true }),
    fromBytes: await runJob(input),
    fromBlob: await runJob(new Blob([input])),
  };
}
