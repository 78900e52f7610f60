import { type ChildProcess, fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { type Agent, type ClientRequest, type IncomingMessage, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import type { Order, Reading } from './inside.ts';

export const MIB = 2 ** 20;

/** `swissagg serve` in a process of its own, on a free loopback port. */
export class Server {
  private readonly process: ChildProcess;
  private readonly origin: string;

  static async start(threads: number, memory: string): Promise<Server> {
    const directory = mkdtempSync(join(tmpdir(), 'swissagg-bench-'));
    const flags = ['--host', '127.0.0.1', '--port', '0', '--threads', String(threads), '--memory', memory];
    const child = fork('dist/bundle/cli.js', ['serve', ...flags], {
      execArgv: ['--import', new URL('inside.js', import.meta.url).href],
      env: { TMPDIR: tmpdir(), SWISSAGG_DATA_DIR: directory },
      stdio: ['ignore', 'pipe', 'inherit', 'ipc'],
    });
    process.on('exit', () => {
      child.kill('SIGKILL');
      rmSync(directory, { recursive: true });
    });
    const [line] = await once(createInterface(child.stdout!), 'line');
    return new Server(child, /http:[^"]+/.exec(line)![0]);
  }

  private constructor(child: ChildProcess, origin: string) {
    this.process = child;
    this.origin = origin;
  }

  /** A request whose body is still to be written. */
  open(sql: string, agent: Agent | false = false): ClientRequest {
    return request(`${this.origin}/v1/aggregate?${new URLSearchParams({ sql })}`, { method: 'POST', agent });
  }

  async post(sql: string, body: Uint8Array | Iterable<Uint8Array>, agent?: Agent): Promise<IncomingMessage> {
    const sending = this.open(sql, agent);
    if (body instanceof Uint8Array) sending.end(body);
    else Readable.from(body, { highWaterMark: 1 }).pipe(sending);
    // After an early answer the rest of the upload may fail, which tells nothing.
    const [response] = await once(
      sending.on('error', () => {}),
      'response',
    );
    return response;
  }

  async metric(name: string): Promise<number> {
    const metrics = await (await fetch(`${this.origin}/metrics`)).text();
    return Number(new RegExp(`^swissagg_${name} (.+)`, 'm').exec(metrics)![1]);
  }

  async order(order: Order): Promise<Reading> {
    this.process.send(order);
    return (await once(this.process, 'message'))[0];
  }

  /** Returns the exit code. */
  async stop(): Promise<number | null> {
    this.process.kill();
    return (await once(this.process, 'exit'))[0];
  }
}
