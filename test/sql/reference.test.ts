import { expect, test } from 'vitest';
import { column, rowsOf, TYPES, timestamp } from '../support/index.ts';

const table = {
  s: column(TYPES.string, ['Hé, wörld']),
  n: column(TYPES.int16, [null]),
  t: column(TYPES.timestampNs, [1_704_635_130_123_456_789n]),
  paris: column(timestamp('s', 'Europe/Paris'), [1_704_635_130n]),
};

/** What docs/sql.md says of each function, as `expression → text`. `t` is Sunday, 2024-01-07 13:45:30.123456789. */
const CLAIMS = {
  casts: `2.5e0::int → 2 ; 2.5::int → 3 ; ' 1_000 '::int → 1000 ; try_cast(s AS int) → null ; 0.1e0 + 0.2e0 → 0.30000000000000004
    paris → 2024-01-07 14:45:30+01 ; '2024-01-31T10:20:30+05'::timestamp → 2024-01-31 10:20:30 ; t::timestamp → 2024-01-07 13:45:30.123457
    '2024-01-31 10:20:30 Asia/Tokyo'::timestamptz → 2024-01-31 01:20:30+00 ; paris::time → 14:45:30`,
  operators: `-2 ** 2 → 4.0 ; 2 ^ 3 ^ 2 → 64.0 ; 1 / 0 → inf ; 7.5 // 2 → 3.75 ; s.lower() → hé, wörld ; s || n → null ; s ~ 'wö' → true
    s SIMILAR TO 'wö' → false ; 'nan'::double > 'inf'::double → true ; DATE '2024-01-31' + INTERVAL 1 MONTH → 2024-02-29 00:00:00
    DATE '2024-03-01' - DATE '2024-02-01' → 29 ; '5%' LIKE '_!%' ESCAPE '!' → true`,
  choosing:
    'ifnull(n, 1) → 1 ; nullif(1, 1) → null ; if(n > 0, 1, 2) → 2 ; greatest(n, 1, 3) → 3 ; least(n, n) → null',
  numbers: `sign(-0.5) → -1 ; round(-2.5) → -3 ; round(2.5e0) → 3.0 ; trunc(-2.57, 1) → -2.5 ; round(1250, -2) → 1300 ; ceiling(-1.5) → -1
    floor(-1.5) → -2 ; mod(-7, 3) → -1 ; power(2, 10) → 1024.0 ; cbrt(27) → 3.0 ; log(100) → 2.0 ; log(2, 8) → 3.0 ; degrees(pi()) → 180.0
    atan2(1, 0) = radians(90) → true ; isfinite(1 / 0) → false ; round(n::decimal(4, 4), -3) → null`,
  strings: `len(s) → 9 ; char_length(s) → 9 ; strlen(s) → 11 ; octet_length(s.left(1)::blob) → 1 ; ucase(s) → HÉ, WÖRLD ; substr(s, -5, 2) → wö
    substring(s FROM 2 FOR 1) → é ; left(s, -7) → Hé ; right(s, 4) → örld ; trim(LEADING 'H' FROM s) → é, wörld ; rtrim(s, 'dl') → Hé, wör
    concat(1, n, 'a') → 1a ; prefix(s, 'Hé') → true ; suffix(s, 'x') → false ; position('w' IN s) → 5 ; instr(s, 'x') → 0
    replace('aba', 'a', 'c') → cbc ; split_part(s, ', ', -1) → wörld ; length(split_part(s, ',', 3)) → 0`,
  'regular expressions': String.raw`regexp_matches(s, 'WÖ', 'i') → true ; regexp_matches(s, 'WÖ', 'ic') → false ; regexp_full_match(s, 'H.*d') → true
    regexp_matches(s, '.*', 'l') → false ; regexp_replace('aba', '(a)', '\1\1') → aaba ; regexp_replace('aba', 'a', '', 'g') → b
    regexp_extract(s, '(.), (.)', 2) → w ; length(regexp_extract(s, 'x')) → 0`,
  times: `datetrunc('week', t) → 2024-01-01 00:00:00 ; date_trunc('decade', t::date) → 2020-01-01 ; date_trunc('day', paris) → 2024-01-07 00:00:00+01
    date_trunc('century', t::date) → 2000-01-01 ; time_bucket(INTERVAL 1 DAY, t, INTERVAL 14 HOUR) → 2024-01-06 14:00:00
    time_bucket(INTERVAL 1 WEEK, t, DATE '2024-01-03') → 2024-01-03 00:00:00 ; time_bucket(INTERVAL 1 DAY, paris, 'UTC') → 2024-01-07 01:00:00+01
    datediff('year', DATE '2023-12-31', t::date) → 1 ; date_diff('week', DATE '2024-01-07', DATE '2024-01-08') → 0 ; date(t) → 2024-01-07
    timezone('Asia/Tokyo', paris) → 2024-01-07 22:45:30 ; TIMESTAMP '2024-01-07' AT TIME ZONE 'Asia/Tokyo' → 2024-01-07 00:00:00+09
    epoch_ms(t) → 1704635130123 ; epoch_ns(t) → 1704635130123456789 ; epoch_ms(1500) → 1970-01-01 00:00:01.5 ; to_timestamp(1.5) → 1970-01-01 00:00:01.5+00`,
  parts: `datepart('dow', t) → 0 ; isodow(t) → 7 ; weekday(t) → 0 ; dayofyear(t) → 7 ; weekofyear(t) → 1 ; yearweek(t) → 202401 ; hour(paris) → 14
    century(t) → 21 ; millennium(t) → 3 ; decade(t) → 202 ; millisecond(t) → 30123 ; nanosecond(t) → 30123456789 ; epoch(paris) → 1704635130.0
    strftime(t, '%-d %h %y %I%p %g %n %%') → 7 Jan 24 01PM 123 123456789 % ; strftime(paris, '%x %X %T %z') → 2024-01-07 14:45:30 14:45:30 +01
    dayname(t) → Sunday ; monthname(t) → January`,
};

test.each(Object.entries(CLAIMS))('%s are as the reference says', async (_, text) => {
  const claims = text.split(/\s*\n\s*| ; /);
  const expressions = claims.map((claim) => claim.split(' → ')[0]);
  const [row] = await rowsOf(table, `SELECT ${expressions.map((sql) => `first((${sql})::varchar)`)}`);
  expect(expressions.map((sql, at) => `${sql} → ${row![at]}`)).toEqual(claims);
});
