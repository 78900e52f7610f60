// Polars' native packages ask for Node 22, so npm skips them on Node 20 unless they are named, and a named
// one cannot go in a lock file that must install on every platform. They run well on Node 20.
import { execFileSync } from 'node:child_process';

const VERSION = '0.26.1';
const abi = { linux: '-gnu', win32: '-msvc' }[process.platform] ?? '';
const packages = ['nodejs-polars', `nodejs-polars-${process.platform}-${process.arch}${abi}`];

execFileSync(
  'npm',
  ['install', '--no-save', '--ignore-scripts', ...packages.map((name) => `${name}@${VERSION}`)],
  {
    stdio: 'inherit',
  },
);
