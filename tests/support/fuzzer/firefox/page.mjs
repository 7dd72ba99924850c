// Posts each result to engine.mjs, whose response is the next request. A worker that exceeds the timeout is replaced.
let worker;

function runInWorker(request) {
  worker ??= new Worker("/worker.mjs");
  return new Promise((resolve) => {
    const timer = setTimeout(() => {
      worker.terminate();
      worker = undefined;
      resolve({ events: [], hasTimedOut: true });
    }, request.timeout);
    worker.onmessage = ({ data }) => {
      clearTimeout(timer);
      resolve(data);
    };
    worker.postMessage(request);
  });
}

for (let result = null; ;) {
  const response = await fetch("/exchange", { method: "POST", body: JSON.stringify(result) });
  result = await runInWorker(await response.json());
}
