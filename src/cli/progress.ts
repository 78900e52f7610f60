const DELAY_MILLISECONDS = 500;
const REFRESH_MILLISECONDS = 200;
const CLEAR_LINE = '\r\x1b[K';

/** One line on standard error, if that is a terminal and the work is long. */
export class Progress {
  private readonly bytes = { read: 0, written: 0 };
  private readonly start = performance.now();
  private readonly timer = process.stderr.isTTY
    ? setInterval(() => this.draw(), REFRESH_MILLISECONDS).unref()
    : undefined;
  private visible = false;

  constructor() {
    process.once('exit', () => this.stop());
  }

  async *count(
    what: 'read' | 'written',
    chunks: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  ): AsyncGenerator<Uint8Array, void> {
    for await (const chunk of chunks) {
      this.bytes[what] += chunk.length;
      yield chunk;
    }
  }

  stop(): void {
    clearInterval(this.timer);
    if (this.visible) process.stderr.write(CLEAR_LINE);
    this.visible = false;
  }

  private draw(): void {
    const elapsed = performance.now() - this.start;
    if (elapsed < DELAY_MILLISECONDS) return;
    const counts = Object.entries(this.bytes).flatMap(([what, bytes]) =>
      bytes > 0 ? [`${(bytes / 2 ** 20).toFixed(1)} MiB ${what}`] : [],
    );
    process.stderr.write(CLEAR_LINE + [`Working for ${(elapsed / 1000).toFixed(1)} s`, ...counts].join(', '));
    this.visible = true;
  }
}
