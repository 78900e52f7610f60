import { type Logger, pino } from 'pino';

/** Past this much unwritten log, lines are dropped: a stuck collector must not stop the service or fill its memory. */
const MAX_UNWRITTEN_BYTES = 16 * 2 ** 20;

/** JSON lines on standard output, written a few kilobytes at a time or after a tenth of a second. */
export function createLogger(level: string): Logger {
  return pino(
    { level },
    pino.destination({ sync: false, minLength: 8192, periodicFlush: 100, maxLength: MAX_UNWRITTEN_BYTES }),
  );
}
