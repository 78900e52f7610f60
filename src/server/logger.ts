import { type Logger, pino } from 'pino';

/** Past this much unwritten log, lines are dropped: a stuck collector must not stop the service or fill its memory. */
const MAX_UNWRITTEN_BYTES = 16 * 2 ** 20;

/** JSON lines on standard output. Those that come during one write share the next. */
export function createLogger(level: string): Logger {
  return pino({ level }, pino.destination({ sync: false, maxLength: MAX_UNWRITTEN_BYTES }));
}
