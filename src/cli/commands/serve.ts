import { once } from 'node:events';
import { readSettings, SETTINGS, type SettingName } from '../../server/settings.ts';
import { type Command, settingFlags, UsageError } from '../command.ts';
import { withEngine } from '../local.ts';

/** Node's own default of 511 would make a burst of connections wait for a retransmission. */
const BACKLOG = 4096;

export const command: Command = {
  operands: '',
  flags: settingFlags(Object.keys(SETTINGS) as SettingName[]),
  examples: ['swissagg serve --port 9000 --memory 2GiB', 'SWISSAGG_TOKEN=… swissagg serve --host 0.0.0.0'],

  async run(values) {
    const settings = readSettings(values, process.env);
    const [{ buildApp }, { createLogger }] = await Promise.all([
      import('../../server/app.ts'),
      import('../../server/logger.ts'),
    ]);
    const logger = createLogger(settings.logLevel);

    await withEngine(values, async (engine) => {
      void engine.startThreads();
      const app = await buildApp(engine, settings, logger);
      const stop = Promise.race([once(process, 'SIGTERM'), once(process, 'SIGINT')]);
      const { host, port } = settings;
      await app.listen({ host, port, backlog: BACKLOG }).catch((error: NodeJS.ErrnoException) => {
        if (!error.syscall) throw error;
        throw new UsageError(
          `Cannot listen on ${host}, port ${port} (${error.code}). Choose another --host or --port.`,
        );
      });

      const [signal] = await stop;
      // npm passes a terminal's Ctrl-C on, so one key press can arrive twice.
      process.on(signal, () => {});
      logger.info({ signal }, 'Finishing the requests that are running');
      await app.close();
    });
  },
};
