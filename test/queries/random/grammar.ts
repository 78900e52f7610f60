import { SORTS, type Sort } from './sorts.ts';

/**
 * Productions stand on lines, or with ` ; ` between them. `{name}` is a hole. After ` => ` comes DuckDB's
 * spelling of a rule of ours that differs from its own, in which `$1` is what filled the first hole.
 */
export function productions(text: string): string[] {
  return text.trim().split(/\s*\n\s*| ; /);
}

/**
 * DuckDB leaves open the order of DISTINCT values, which here is that of the input. And it rounds away places
 * when it chooses among decimals that need more than 38 digits together.
 */
export const MACROS = `
  CREATE TEMP MACRO without_repeats(items) AS list_filter(items, lambda item, i: list_position(items, item) = i);
  CREATE TEMP MACRO beside(a, b) AS cast_to_type(a, a + b)`;

/** Holes that take one of a few words. */
export const WORDS: Readonly<Record<string, readonly string[]>> = {
  compare: ['=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'],
  direction: ['', '', 'ASC', 'DESC', 'DESC', 'NULLS FIRST', 'DESC NULLS FIRST', 'DESC NULLS LAST'],
  not: ['', 'NOT'],
  sign: ['+', '-'],
  few: ['-3', '-1', '0', '1', '2', '3', '5', '17'],
  count: ['1', '2', '3', '7', '60', '1000'],
  fraction: ['0', '0.1', '0.25', '0.5', '0.9', '1'],
  unit: productions("'year' ; 'quarter' ; 'month' ; 'week' ; 'day' ; 'hour' ; 'minute' ; 'second'"),
  days: 'year quarter month week day'.split(' '),
  part: 'century decade year quarter month week day dow isodow doy isoyear yearweek'.split(' '),
  clock: 'hour minute second millisecond microsecond'.split(' '),
  step: 'YEAR MONTH WEEK DAY HOUR MINUTE SECOND MILLISECOND'.split(' '),
  tick: 'HOUR MINUTE SECOND'.split(' '),
  width: productions('15 MINUTE ; 7 SECOND ; 5 HOUR ; 1 DAY ; 2 WEEK ; 1 MONTH ; 5 MONTH ; 1 YEAR'),
  like: productions("'%a%' ; 'a%' ; '%é' ; '_' ; '%a_b%' ; '%x%y' ; '' ; '%' ; '__%🚀%' ; 'X%'"),
  regex: productions(String.raw`'(a+)' ; '^(.)b' ; '(\d|é)$' ; '([^a-c]*)a' ; '(x{3,})' ; '(\w+) '`),
  format: productions("'%Y-%m' ; '%d %b %y, %H:%M:%S' ; '%j %a %V' ; '%I%p %f'"),
  integer: 'tinyint smallint integer bigint utinyint usmallint uinteger'.split(' '),
  digits: productions('decimal(4,1) ; decimal(9,0) ; decimal(18,6) ; decimal(30,2) ; decimal(38,10)'),
  zone: productions("'UTC' ; 'Asia/Tokyo' ; 'America/Los_Angeles'"),
};

/** Holes that take an expression of one of several sorts. */
export const UNIONS: Readonly<Record<string, readonly Sort[]>> = {
  any: [...SORTS, 'int', 'int', 'int', 'text', 'text', 'text', 'double', 'decimal'],
  number: ['int', 'int', 'uint64', 'single', 'double', 'decimal'],
  exact: ['int', 'decimal'],
  float: ['single', 'double'],
  dated: ['date', 'stamp', 'zoned'],
  instant: ['stamp', 'zoned'],
  printable: ['bool', 'int', 'uint64', 'double', 'decimal', 'text', 'date', 'time', 'stamp', 'stampNs'],
};

export const LITERALS: Readonly<Partial<Record<Sort, readonly string[]>>> = {
  bool: productions('TRUE ; FALSE ; NULL::boolean'),
  int: productions('0 ; 1 ; 2 ; -1 ; 7 ; 100 ; -128 ; 255 ; 1000 ; 86400 ; 4294967296 ; NULL::integer'),
  uint64: productions('3::ubigint ; 18446744073709551615::ubigint'),
  single: productions('0.1::float ; 2::float'),
  double: productions("0e0 ; 1e0 ; -2.5e0 ; 1e-3 ; 1e2 ; 'nan'::double ; 'inf'::double"),
  decimal: productions('0.5 ; 1.00 ; -12.25 ; 0.001 ; 100.0'),
  text: productions("'' ; 'a' ; 'b' ; 'é' ; ' ' ; 'aa' ; 'X1' ; '12' ; 'a rather long constant'"),
  bytes: productions(String.raw`''::blob ; 'a\x00'::blob`),
  date: productions("DATE '1970-01-01' ; DATE '1969-03-31' ; DATE '2000-02-29'"),
  time: productions("TIME '00:00:00' ; TIME '12:30:00.5'"),
  stamp: productions("TIMESTAMP '1970-01-01 00:00:00' ; TIMESTAMP '1999-12-31 23:59:59.999'"),
};

/** What every sort can do, though decimals need spellings of their own. `T` stands for the sort. */
export const CHOICES = productions(`
  coalesce({T}, {T}) ; nullif({T}, {T}) ; CASE WHEN {bool} THEN {T} END ; if({bool}, {T}, {T})
  CASE WHEN {bool} THEN {T} WHEN {bool} THEN NULL ELSE {T} END ; greatest({T}, {T}) ; least({T}, {T}, {T})
  CASE {int} % 3 WHEN 0 THEN {T} WHEN 1 THEN {T} END`);

export const COMPARISONS = productions(`
  {T} {compare} {T} ; {T} {compare} {T} ; {T} IS {not} NULL ; {T} {not} BETWEEN {T} AND {T}
  {T} {not} IN ({T}, {T}) ; {T} {not} IN ({T}, NULL)`);

/** Expressions whose value is the same to the last bit in any correct engine. */
export const EXPRESSIONS: Readonly<Partial<Record<Sort, readonly string[]>>> = {
  bool: productions(`
    {bool} AND {bool} ; {bool} OR {bool} ; {bool} OR {bool} AND NOT {bool} ; NOT {bool} ; {bool} IS {not} TRUE
    {number} {compare} {number} ; {int} {not} IN (0, 1, 2, 3, 5, 8, 13, -21, 34, 55, 89, 144) ; {number}::boolean
    {text} {not} IN ('', 'a', 'b', 'aa', 'é', 'xxxxxxxxxxxxx') ; {text} {not} LIKE {like} ; {text} ILIKE {like}
    {text} LIKE {text} ; starts_with({text}, {text}) ; ends_with({text}, {text}) ; contains({text}, {text})
    regexp_matches({text}, {regex}) ; {text} SIMILAR TO {regex} ; isnan({float}) ; isfinite({float})
    {date} {compare} {stamp} ; {instant} {compare} '1970-01-01 00:00:01' ; {date} {compare} '1970-03-01'
    {span} {compare} INTERVAL ({few}) {tick}`),
  int: productions(`
    {int} {sign} {int} => $1::bigint $2 $3::bigint ; {int} * {int} => $1::bigint * $2::bigint
    {int} // {count} => $1::bigint // $2 ; {int} % {count} => $1::bigint % $2
    {int} // nullif({int}, 0) => $1::bigint // nullif($2, 0) ; {int} % nullif({int}, 0) => $1::bigint % nullif($2, 0)
    - {int} => - $1::bigint ; abs({int}) => abs($1::bigint) ; sign({number}) ; round({int}, {few}) => round($1::bigint, $2)
    try_cast({number} AS {integer}) ; try_cast({text} AS {integer}) ; {bool}::{integer} ; {number}::bigint
    length({text}) ; strlen({text}) ; octet_length({bytes}) ; strpos({text}, {text}) ; {date} - {date}
    extract({part} FROM {dated}) ; {clock}({instant}) ; {clock}({time}) ; date_diff({unit}, {stamp}, {stamp})
    date_diff('day', {date}, {date}) ; epoch_us({instant}) ; epoch_ns({stampNs}) 
    year({stampNs}) => year(make_timestamp(floor(epoch_ns($1) * 0.001)::bigint))`),
  uint64: productions(`
    {uint64} // {count} ; {uint64} % {count} ; {uint64} + {uint64} ; try_cast({number} AS ubigint)`),
  single: productions(`
    {single} {sign} {single} ; {single} * {single} ; - {single} ; abs({single}) ; floor({single}) ; {int}::float
    try_cast({double} AS float)`),
  double: productions(`
    {double} {sign} {number} ; {number} * {double} ; {double} / {number} ; {int} / {int} ; {exact} / {decimal}
    {double} % {count} ; - {double} ; abs({double}) ; floor({double}) ; ceil({double}) ; trunc({double})
    round({double}) ; round({double}, {few}) ; sqrt(abs({double})) ; {number}::double ; try_cast({text} AS double)
    epoch({stamp})`),
  decimal: productions(`
    {decimal} {sign} {exact} ; {exact} * {decimal} ; {decimal} % {count} ; - {decimal} ; abs({decimal})
    round({decimal}, {few}) => CASE WHEN $1 IS NOT NULL THEN round($1, $2) END
    round({decimal}) ; trunc({decimal}) ; floor({decimal}) ; ceil({decimal})
    try_cast({number} AS {digits}) ; try_cast({text} AS {digits}) ; coalesce({decimal}, {int})
    coalesce({decimal}, {decimal}) => coalesce(beside($1, $2), beside($2, $1)) ; nullif({decimal}, {decimal})
    greatest({decimal}, {decimal}) => greatest(beside($1, $2), beside($2, $1)) ; CASE WHEN {bool} THEN {decimal} END
    if({bool}, {decimal}, {decimal}) => if($1, beside($2, $3), beside($3, $2))`),
  text: productions(String.raw`
    {text} || {text} ; {text} || {int} ; concat({printable}, '-', {printable}) ; {printable}::varchar
    lower({text}) ; upper({text}) ; substr({text}, {few}) ; substr({text}, {few}, {few}) ; substr({text}, {int} % 9, 2)
    left({text}, {few}) ; right({text}, {few}) ; trim({text}) ; ltrim({text}, {text}) ; rtrim({text}, 'ax')
    replace({text}, {text}, {text}) ; split_part({text}, {text}, {few}) ; regexp_extract({text}, {regex}, 1)
    regexp_replace({text}, {regex}, '<\1>') ; regexp_replace({text}, {regex}, '', 'g') ; strftime({dated}, {format})
    dayname({dated}) ; monthname({dated})`),
  bytes: productions('{bytes} || {bytes}'),
  date: productions(`
    {dated}::date ; {date} {sign} ({int} % 1000)::integer ; date_trunc('month', {date}) => date_trunc('month', $1)::date
    time_bucket(INTERVAL {count} DAY, {date}) ; try_cast({date}::varchar AS date)`),
  time: productions('{stamp}::timestamp::time ; {time} {sign} INTERVAL {count} {tick}'),
  stamp: productions(`
    date_trunc({unit}, {stamp}) ; time_bucket(INTERVAL {width}, {stamp}) ; {stamp} {sign} INTERVAL {count} {step}
    {date} {sign} INTERVAL {count} {step} ; {stamp} + INTERVAL ({int} % 100) {tick} ; {stamp} {sign} {span} ; {date} + {time}
    {dated}::timestamp ; {stamp}::timestamp_s ; {zoned} AT TIME ZONE {zone} ; epoch_ms({int} % 10000000000)`),
  zoned: productions(`
    date_trunc('{days}', {zoned}) => date_trunc('$1', $2::timestamp)::timestamptz
    date_trunc('{tick}', {zoned}) ; {zoned} {sign} INTERVAL {count} {step}`),
  // DuckDB's greatest can pick the lesser of two negative intervals if only one of them counts days.
  span: productions(`
    {stamp} - {stamp} => to_microseconds(epoch_us($1 - $2)) ; {span} {sign} {span} ; - {span} ; {span} * {few}`),
};

/** Aggregates that pick among their values, so that they have the sort `T` of their argument. */
export const PICKS = productions(`
  min({T}) ; max({T}) ; first({T}) ; last({T}) ; any_value({T}) ; arg_min({T}, {any}) ; arg_max({T}, {any})
  mode({T}) ; quantile_disc({T}, {fraction})`);

export const ORDERED_PICKS = productions(`
  first({T} ORDER BY {any} {direction}, {any} {direction}) => first($1 ORDER BY $2 $3, $4 $5, rowid)
  mode(DISTINCT {T}) => any_value($1) ; arg_max(DISTINCT {T}, {any}) => arg_max($1, $2)
  first(DISTINCT {T}) => first($1) ; last(DISTINCT {T}) => without_repeats(list($1)@)[-1]
  first({T} ORDER BY {any} {direction}) => first($1 ORDER BY $2 $3, rowid)
  any_value({T} ORDER BY {any} {direction}) => any_value($1 ORDER BY $2 $3, rowid)
  last({T} ORDER BY {any} {direction}) => last($1 ORDER BY $2 $3, rowid)`);

/** `@` marks where FILTER goes in DuckDB's spelling. */
export const AGGREGATES: Readonly<Partial<Record<Sort, readonly string[]>>> = {
  bool: productions('bool_and({bool}) ; bool_or({bool})'),
  int: productions(`
    count(*) ; count({any}) ; count(DISTINCT {any}) ; count_if({bool}) => coalesce(count_if($1)@, 0)::bigint
    sum({int}::bigint) => (sum($1)@)::bigint ; sum({bool}) => (sum($1)@)::bigint ; bit_and({int}) ; bit_or({int}) ; bit_xor({int})`),
  uint64: productions('sum({uint64}) => (sum($1)@)::ubigint ; bit_xor({uint64})'),
  decimal: productions('sum({decimal})'),
  text: productions(`
    string_agg({printable}) ; string_agg({text}, ' | ') ; median({text})
    string_agg(DISTINCT {text}) => list_aggregate(without_repeats(list($1)@), 'string_agg')
    string_agg({printable}, '' ORDER BY {any} {direction}) => string_agg($1, '' ORDER BY $2 $3, rowid)`),
  time: productions('avg({time}::time) ; median({time}::time)'),
  // DuckDB averages the days and the rest of an interval apart, and so is off by some microseconds.
  span: productions(`
    avg({span} + ({stamp}::timestamp - {stamp})) => to_microseconds(epoch_us(avg(make_timestamp(epoch_us($1 + ($2::timestamp - $3))))@))`),
  stamp: productions('avg({date}) ; median({date}) ; avg({stamp}::timestamp) ; median({stamp}::timestamp)'),
};

/** Aggregates that can only be shown: lists, and floats whose last bits may differ. */
export const FINAL_AGGREGATES = productions(`
  list({any} ORDER BY {any} {direction}, {any} {direction}) => list($1 ORDER BY $2 $3, $4 $5, rowid)
  list(DISTINCT {any}) => without_repeats(list($1)@)
  list({any}) ; min({any}, {count}) ; max({any}, {count})
  sum({int} % 1000000) ; sum(try_cast({int} AS uinteger))
  sum({bounded}) ; avg({bounded}) ; avg({exact}) ; avg({uint64}) ; product(1 + {finite} / 1e7) ; max({rounded})
  median({finite}) => median($1::double) ; median({exact}) => median($1::double)
  quantile_cont({finite}, {fraction}) => quantile_cont($1::double, $2)
  var_samp({finite}) ; var_pop({finite}) ; stddev({finite}) ; stddev_pop({finite}) ; skewness({spread}) ; kurtosis({spread})
  covar_samp({finite}, {finite}) ; covar_pop({finite}, {finite}) ; corr({spread}, {spread})
  regr_slope({spread}, {spread}) ; regr_intercept({spread}, {spread}) ; regr_r2({spread}, {spread})`);

/** Arguments for which the order of a float sum changes only its last bits. */
export const MEASURES: Readonly<Record<string, readonly string[]>> = {
  bounded: productions(
    'least(greatest({number}::double, -1e4), 1e4) ; {double} % 1e4 ; {double} * 0 ; 1 / ({double} * 0)',
  ),
  finite: productions("nullif({number}::double % 1e3, 'nan') ; {exact} % 1000"),
  spread: productions("nullif(round({number}::double) % 10, 'nan') ; {int} % 10"),
  rounded: productions(`
    ln(1 + abs({double})) ; log10(1 + abs({double})) ; log2(1 + abs({double})) ; exp({double}) ; cbrt({number})
    pow({number}, {few}) ; pow(abs({double}), {fraction}) ; atan({number})`),
};
