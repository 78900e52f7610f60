// Posts sample.arrow over and over: `node load.mjs URL SECONDS`. It fails if any request does.
import { readFileSync } from 'node:fs';
import autocannon from 'autocannon';

const [service, seconds] = process.argv.slice(2);
const result = await autocannon({
  url: `${service}/v1/aggregate?by=origin&agg=avg(delay)`,
  method: 'POST',
  headers: { authorization: `Bearer ${process.env.SWISSAGG_TOKEN}` },
  body: readFileSync('sample.arrow'),
  connections: 16,
  duration: Number(seconds),
});

console.log(autocannon.printResult(result));
if (result['2xx'] === 0 || result.non2xx + result.errors > 0) process.exitCode = 1;
