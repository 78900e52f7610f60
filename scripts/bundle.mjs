// Loading hundreds of modules one by one would cost the process, and then each of its threads, about 100 ms.
import { chmod } from 'node:fs/promises';
import { build } from 'rolldown';

await build({
  input: {
    cli: './src/cli/main.ts',
    client: './src/client/index.ts',
    index: './src/index.ts',
    lane: './workers/lane.ts',
  },
  platform: 'node',
  external: /^[^./]/,
  output: { dir: 'dist/bundle', cleanDir: true },
});
// npm does this only when it links the command, which may have been before this build.
await chmod('dist/bundle/cli.js', 0o755);
