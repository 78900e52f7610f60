import { expect, test } from 'vitest';
import { column, TYPES, timestamp } from '../support/index.ts';
import { type Case, cases, expectValues, randomTable, valuesOf } from './oracle.ts';

const UNITS = 'century decade year quarter month week day hour minute second millisecond microsecond'.split(
  ' ',
);
const PARTS = [...UNITS, ...'millennium dow isodow doy isoyear yearweek epoch'.split(' ')];
const at = (text: string) => BigInt(Date.parse(text));

test.each(['date32', 'date64', 'timestampS', 'timestampUs'])('the calendar on %s', async (name) => {
  await expectValues(randomTable({ t: TYPES[name], u: TYPES[name] }, { range: 'full', edges: 0.1 }), [
    ...PARTS.map((part) => `extract(${part} FROM t)`),
    ...UNITS.flatMap((unit) => [`date_trunc('${unit}', t)`, `date_diff('${unit}', t, u)`]),
    ...cases(`t - u ; t + INTERVAL 1 MONTH ; t - INTERVAL '1 year 2 days 03:04:05.5' ; epoch_ms(t) ; dayname(t) ; monthname(t)
      time_bucket(INTERVAL 5 MONTH, t) ; time_bucket(INTERVAL 2 WEEK, t) ; time_bucket(INTERVAL 36 HOUR, t) ; t < '1999-12-31'
      time_bucket(INTERVAL 3 DAY, t, INTERVAL 1 DAY) ; time_bucket(INTERVAL 1 YEAR, t, INTERVAL 9 DAY) ; time_bucket(INTERVAL 7 DAY, t, DATE '2021-02-03')
      strftime(t, '%Y-%m-%d %H:%M:%S.%f %y %j %U %W %V %G %w %u %I%p %a %b %-d %g %% %c')`),
  ]);
});

test('dates far from today', async () => {
  const days = [-(2 ** 31) + 999, -5_000_000, -719_529, -719_528, -719_163, -719_162, 2_932_897, 2 ** 31 - 9];
  await expectValues(
    { t: column(TYPES.date32, days) },
    cases('year(t) ; month(t) ; day(t) ; century(t) ; week(t) ; t::varchar ; t + 100 ; t::timestamp'),
  );
});

test('times, durations and epochs', async () => {
  await expectValues(
    randomTable({
      t: TYPES.timestampUs,
      u: TYPES.timestampUs,
      c: TYPES.timeUs,
      d: TYPES.date32,
      n: TYPES.int16,
    }),
    cases(`hour(c) ; millisecond(c) ; epoch(c) ; c + INTERVAL 90 MINUTE ; c > '12:00' ; d + c ; d + n ; d - n ; t + INTERVAL (n) MINUTE ; t + (t - u)
      t - u > INTERVAL 3 DAY ; epoch(t - u) ; day(t - u) ; minute(t - u) ; to_timestamp(n * 1.5) ; epoch_ms(n) ; epoch_us(t) ; epoch_ns(t)
      time_bucket(INTERVAL 15 MINUTE, t) ; time_bucket('1.5 seconds', t) ; d <= DATE '1998-12-01' - INTERVAL 90 DAY`),
  );
});

test.each(['America/New_York', 'Australia/Lord_Howe', 'Asia/Kolkata', 'America/Sao_Paulo'])(
  'the wall clock of %s',
  async (zone) => {
    const type = timestamp('ms', zone);
    const weekends = ['2018-02-17', '2018-03-10', '2018-03-31', '2018-10-06', '2018-11-03'];
    const near = weekends.flatMap((day) =>
      Array.from({ length: 100 }, (_, i) => at(day) + BigInt(i) * 1_500_000n),
    );
    const values = [...near, ...randomTable({ t: type }).t!.values];
    const local = (sql: string): Case => [sql, sql.replace(/\)$/, `, '${zone}')`)];
    await expectValues(
      { t: column(type, values) },
      [
        ...cases(`year(t) ; day(t) ; hour(t) ; minute(t) ; dayofweek(t) ; t::date ; t::timestamp ; t::timestamp::time ; t::varchar ; strftime(t, '%d %H:%M %z')
        date_trunc('day', t) ; date_trunc('week', t) ; date_trunc('month', t) ; date_trunc('minute', t) ; t + INTERVAL 1 DAY ; t - INTERVAL 1 DAY
        t + INTERVAL 1 MONTH ; t + INTERVAL 24 HOUR ; t - INTERVAL (id % 3 + 1) WEEK ; t >= '2018-03-11 03:00' ; t < TIMESTAMP '2018-11-04 01:30' ; t > DATE '2018-04-01'
        t < TIMESTAMPTZ '2018-10-07 02:00' ; t < '2018-10-07 02:00:00+03' ; t AT TIME ZONE 'Europe/Paris' ; t::timestamp AT TIME ZONE 'Europe/Paris'`),
        local('time_bucket(INTERVAL 3 MONTH, t)'),
      ],
      { zone },
    );
  },
);

test('buckets floor before 1970', async () => {
  const table = { t: column(TYPES.timestampMs, [-1, -60_000, -60_001, 0]) };
  for (const sql of ["date_trunc('minute', t)", 'time_bucket(INTERVAL 1 MINUTE, t)']) {
    expect(await valuesOf(table, sql)).toEqual([-60_000n, -60_000n, -120_000n, 0n]);
  }
});

test('the hour that is repeated is two buckets, and its day is one', async () => {
  const instants = (zone: string, ...texts: string[]) => ({
    t: column(timestamp('ms', zone), texts.map(at)),
  });
  const newYork = instants('America/New_York', '2024-11-03T05:30Z', '2024-11-03T06:30Z');
  expect(await valuesOf(newYork, "date_trunc('hour', t)")).toEqual([
    at('2024-11-03T05:00Z'),
    at('2024-11-03T06:00Z'),
  ]);
  expect(await valuesOf(newYork, 'time_bucket(INTERVAL 6 HOUR, t)')).toEqual([
    at('2024-11-03T04:00Z'),
    at('2024-11-03T04:00Z'),
  ]);
  const havana = instants('America/Havana', '2024-11-03T04:30Z', '2024-11-03T05:30Z');
  expect(await valuesOf(havana, "date_trunc('day', t)")).toEqual([
    at('2024-11-03T04:00Z'),
    at('2024-11-03T04:00Z'),
  ]);
  expect(await valuesOf(instants('+05:30', '2024-01-01T00:10Z'), "date_trunc('hour', t)")).toEqual([
    at('2023-12-31T23:30Z'),
  ]);
});

test('nanoseconds stay exact, and never wrap', async () => {
  const table = { t: column(TYPES.timestampNs, [1_700_000_000_000_000_001n]) };
  expect(await valuesOf(table, 't + INTERVAL 1 MONTH')).toEqual([1_702_592_000_000_000_001n]);
  expect(await valuesOf(table, "t = '2023-11-14 22:13:20.000000001'")).toEqual([true]);
  await expect(valuesOf(table, 't + INTERVAL 250 YEAR')).rejects.toMatchObject({ code: 'overflow' });
  const earliest = { t: column(TYPES.timestampNs, [-(2n ** 63n)]) };
  await expect(valuesOf(earliest, "date_trunc('day', t)")).rejects.toMatchObject({ code: 'overflow' });
});

test('a quarter starts at midnight, though one of its months does not', async () => {
  const table = { t: column(timestamp('ms', 'Asia/Kolkata'), [at('1942-09-05T12:00Z')]) };
  expect(await valuesOf(table, "date_trunc('quarter', t)")).toEqual([at('1942-07-01T00:00+05:30')]);
});

test('the greater of two negative durations is the shorter', async () => {
  const table = {
    t: column(TYPES.timestampMs, [-133_042_204_227]),
    d: column(TYPES.durationS, [-794_440_911]),
  };
  expect(await valuesOf(table, "epoch(greatest(d, t - TIMESTAMP '1970-01-01'))")).toEqual([-133_042_204.227]);
});
