// Workloads that run public modules through their glue code. Each returns a string that must be equal on all engines.
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);
/** @param {string} file */
const importPackageFile = (file) => import(new URL(`../node_modules/${file}`, import.meta.url).href);
/** @param {number} count @param {(index: number) => string} generateLine */
const generateLines = (count, generateLine) =>
  Array.from({ length: count }, (_, index) => generateLine(index)).join("\n");

/** @param {Uint8Array} bytes */
async function runSqlQueries(bytes) {
  const database = new (await require("sql.js")({ wasmBinary: bytes })).Database();
  const rows = database.exec(`
    create table orders(id integer primary key, customer text, total real);
    with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)
      insert into orders select i, 'customer ' || (i * 7919 % 5003), i * 31 % 997 / 4.0 from n;
    create index by_customer on orders(customer);
    select customer, sum(total) from orders where customer like '%7%' group by customer order by 2 desc, 1 limit 20;
    select count(*) from orders a join orders b on a.customer = b.customer where a.id % 10 = 0 and a.total < b.total;`);
  return JSON.stringify(rows);
}

/** @param {Uint8Array} bytes */
async function scanLogLines(bytes) {
  const { loadWASM, OnigScanner, OnigString } = require("vscode-oniguruma");
  await loadWASM(bytes);
  const scanner = new OnigScanner([
    "\\b(GET|POST) (/[\\w/.-]*)",
    "(\\d{1,3}\\.){3}\\d{1,3}",
    '"[^"]*"',
    "(?i)\\berror\\b",
  ]);
  let sum = 0;
  for (let i = 0; i < 100_000; i++) {
    const line = new OnigString(
      `10.0.${i % 256}.7 - GET /items/${i}/page-${i % 9}.html ${i % 5 ? "ok" : "Error"} "agent ${i}"`,
    );
    for (let match = scanner.findNextMatchSync(line, 0); match;) {
      sum += match.index + match.captureIndices[0].end;
      match = scanner.findNextMatchSync(line, match.captureIndices[0].end);
    }
    line.dispose();
  }
  return `${sum}`;
}

async function formatGo() {
  const { format } = await importPackageFile("@wasm-fmt/gofmt/gofmt_node.js");
  const generateMethod = (/** @type {number} */ i) =>
    `func (s *Stack${i}) Sum(m map[string][]int)(t int){for k,v:=range m{if len(k)>${i}{t+=v[0]*2}else{s.n--}};return}`;
  return generateLines(200, (file) => format(`package p${file}\n${generateLines(100, generateMethod)}`));
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
async function parseRuby(bytes) {
  const { parsePrism } = await importPackageFile("@ruby/prism/src/parsePrism.js");
  const { instance } = await WebAssembly.instantiate(bytes, {
    wasi_snapshot_preview1: new Proxy({}, { get: () => () => 0 }),
  });
  const source = generateLines(
    200,
    (i) => `def total_${i}(xs, by: ${i}) = xs.select { |x| x.size > by }.sum { "#{_1}!".length }`,
  );
  return generateLines(500, () => `${parsePrism(instance.exports, Buffer.from(source)).value.statements.body.length}`);
}

/** @param {Uint8Array} bytes */
async function encodeWebp(bytes) {
  const encoder = await (await importPackageFile("@jsquash/webp/codec/enc/webp_enc.js")).default({ wasmBinary: bytes });
  const { defaultOptions } = await importPackageFile("@jsquash/webp/meta.js");
  const sideLength = 1536;
  const pixels = Uint8Array.from({ length: 4 * sideLength * sideLength }, (_, offset) =>
    offset % 4 === 3 ? 255 : (offset >> 5) ^ (offset >> 13),
  );
  return encoder.encode(pixels, sideLength, sideLength, defaultOptions).join();
}

/** @type {{ name: string, file: string, runWorkload(bytes: Uint8Array<ArrayBuffer>): Promise<string> }[]} */
export const WORKLOADS = [
  { name: "sql.js", file: "sql.js/dist/sql-wasm.wasm", runWorkload: runSqlQueries },
  { name: "oniguruma", file: "vscode-oniguruma/release/onig.wasm", runWorkload: scanLogLines },
  { name: "gofmt", file: "@wasm-fmt/gofmt/gofmt.wasm", runWorkload: formatGo },
  { name: "prism", file: "@ruby/prism/src/prism.wasm", runWorkload: parseRuby },
  { name: "webp", file: "@jsquash/webp/codec/enc/webp_enc.wasm", runWorkload: encodeWebp },
];
