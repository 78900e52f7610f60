import { chmodSync, cpSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { CHECKOUT, scratchFolder, shell } from './processes.ts';

/** A stage of the Dockerfile, with a scratch folder for its root and this process's Node for its base image. */
export interface Stage {
  base: string;
  root: string;
  workdir: string;
  env: Record<string, string>;
  uid: number;
  gid: number;
  entrypoint: string[];
  cmd: string[];
  healthcheck: string[];
}

const read = (name: string) => readFileSync(join(CHECKOUT, name), 'utf8');

/** Carries out each instruction without a container. One that it does not know is an error. */
export async function replayDockerfile() {
  const context = buildContext();
  const stages: Record<string, Stage> = {};
  let stage!: Stage;
  const inImage = (word: string) => (word.startsWith('/') ? join(stage.root, word) : word);
  const command = (json: string) => JSON.parse(json).map(inImage);

  const instructions: Record<string, (words: string[], text: string) => unknown> = {
    async FROM([base, , name]) {
      const root = scratchFolder();
      chmodSync(root, 0o755);
      const parent = stages[base!];
      if (parent) await shell(`cp -al ${parent.root}/. ${root}`);
      else cpSync(process.execPath, join(root, 'usr/local/bin/node'));
      const blank = {
        base: base!,
        workdir: '/',
        env: {},
        uid: 0,
        gid: 0,
        entrypoint: [],
        cmd: [],
        healthcheck: [],
      };
      stage = { ...structuredClone(parent ?? blank), root };
      stages[name!] = stage;
    },
    WORKDIR([path]) {
      stage.workdir = path!;
      mkdirSync(inImage(path!), { recursive: true });
    },
    COPY(words) {
      const from = words[0]!.startsWith('--from=') ? stages[words.shift()!.split('=')[1]!]!.root : context;
      const target = words.pop()!;
      for (const source of words.map((word) => join(from, word))) {
        const name = target.endsWith('/') && statSync(source).isFile() ? basename(source) : '';
        cpSync(source, join(inImage(stage.workdir), target, name), {
          recursive: true,
          verbatimSymlinks: true,
        });
      }
    },
    RUN(_, script) {
      if (/\s\//.test(script)) throw new Error(`An absolute path would leave the scratch folder: ${script}`);
      const PATH = `${inImage('/usr/local/bin')}:${process.env.PATH}`;
      return shell(script, { cwd: inImage(stage.workdir), env: { ...process.env, ...stage.env, PATH } });
    },
    ENV(pairs) {
      for (const [name, value] of pairs.map((pair) => pair.split('='))) stage.env[name!] = inImage(value!);
    },
    USER([user]) {
      [stage.uid, stage.gid] = user!.split(':').map(Number) as [number, number];
    },
    EXPOSE() {},
    HEALTHCHECK: (_, text) => (stage.healthcheck = command(text.split('CMD')[1]!)),
    ENTRYPOINT: (_, text) => (stage.entrypoint = command(text)),
    CMD: (_, text) => (stage.cmd = command(text)),
  };

  for (const line of read('Dockerfile').replaceAll('\\\n', '').split('\n')) {
    const [, name, text] = /^([A-Z]+) (.*)/.exec(line) ?? [];
    if (name) await instructions[name]!(text!.trim().split(/\s+/), text!);
  }
  return stages;
}

/** How a container of this stage would start a process. */
export function container({ root, workdir, env, uid, gid }: Stage, variables: Record<string, string>) {
  return {
    cwd: join(root, workdir),
    uid,
    gid,
    env: { PATH: join(root, 'usr/local/bin'), ...env, ...variables },
  };
}

/** .dockerignore leaves out everything, and then lets some paths back in. */
function buildContext() {
  const context = scratchFolder();
  for (const [, path] of read('.dockerignore').matchAll(/^!(.*)/gm)) {
    cpSync(join(CHECKOUT, path!), join(context, path!), { recursive: true });
  }
  return context;
}
