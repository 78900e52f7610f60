import { SwissaggError } from '../../../core/errors.ts';
import { type DataType, typeName } from '../../../core/types.ts';
import { isDated, SECOND } from '../../../sql/typing/clock.ts';
import {
  decimal,
  isExact,
  isNumeric,
  powerOfTen,
  scaleOf,
  WORD_PRECISION,
} from '../../../sql/typing/numbers.ts';
import { parseText } from '../../../sql/typing/parse.ts';
import {
  block,
  forRange,
  I32,
  I64,
  i32,
  i64,
  increment,
  type Jump,
  leave,
  routine,
  uint8,
  type Value,
  variable,
  when,
} from '../../../wasm/index.ts';
import { resource } from '../../runtime/constants.ts';
import { hostFunction } from '../../runtime/host.ts';
import { allocateScratch } from '../../runtime/region.ts';
import { Int128 } from '../../values/int128.ts';
import { loadSlot } from '../../values/slots.ts';
import { anyOf, type Bytes, holdsBytes, SqlValue, SqlVariable } from '../../values/value.ts';
import { laneMemory } from '../lane-memory.ts';
import { roundedTo } from '../numbers/arithmetic.ts';
import { floatOfDigits, MOST_PLACES } from '../numbers/digits.ts';
import { rescale } from '../numbers/exact.ts';
import { checkedAdd } from '../numbers/integers.ts';
import { monthNumber, monthStart } from '../time/calendar.ts';
import { Timeline } from '../time/convert.ts';
import { wholePowerOfTen } from './printer.ts';

/** Casts text to `type`. The usual spellings are read here, and the host reads or refuses the rest. */
export function parseValue(text: Bytes, type: DataType, orNull: boolean): SqlValue {
  const result = new SqlVariable(SqlValue.zero(type));
  block((done) => {
    block((unusual) => {
      const parts = parseUsual(text, type, unusual);
      if (parts === undefined) return;
      result.set(new SqlValue(type, parts));
      done();
    });
    if (orNull && (isNumeric(type) || isDated(type))) {
      result.set(SqlValue.null(type));
      done(isPlainWord(text));
    }
    result.set(parseOnHost(text, type, orNull));
  });
  return result.get();
}

/** Empty, or starting with a letter and not ending as nan, inf and infinity do. */
function isPlainWord({ address, length }: Bytes): I32 {
  const lowered = (at: I32): I32 => uint8.load(at).or(0x20);
  const last = lowered(address.add(length.max(1)).sub(1));
  const mayBeFloat = anyOf([...'nfy'].map((letter) => last.eq(letter.charCodeAt(0))))!;
  return length.isZero().or(lowered(address).sub('a'.charCodeAt(0)).ltU(26).and(mayBeFloat.not()));
}

function parseUsual(text: Bytes, type: DataType, unusual: Jump): readonly Value[] | undefined {
  if (isDated(type)) return [parseIsoMoment(text, type, unusual)];
  if (type.kind !== 'float' && !isExact(type)) return undefined;
  const [digits, places] = scanNumber(text.address, text.length);
  unusual(places.lt(0));
  if (type.kind === 'float') {
    // A zero would lose its sign.
    unusual(digits.isZero().and(isByte(text.address, 0, '-')));
    return [roundedTo(type, floatOfDigits(digits, places, unusual))];
  }
  const scale = scaleOf(type);
  if (scale < 0 || scale > WORD_PRECISION || type.bits === 256) return undefined;
  unusual(places.gt(scale));
  const scaled =
    scale === 0 ? Int128.signed(digits) : Int128.product(digits, wholePowerOfTen(i32(scale).sub(places)));
  const [value, misfit] = rescale(new SqlValue(decimal(2 * WORD_PRECISION + 2, scale), scaled.words), type);
  unusual(misfit);
  return value.words;
}

function isByte(address: I32, offset: number, character: string): I32 {
  return uint8.load(address, offset).eq(character.charCodeAt(0));
}

function digitAt(address: I32, offset = 0): I32 {
  return uint8.load(address, offset).sub('0'.charCodeAt(0));
}

/** Reads `-12.5` as -125 with one decimal place. The places are -1 for any other shape, or past 18 digits. */
const scanNumber = routine('scanNumber', [I32, I32], [I64, I32], (address, length): [I64, I32] => {
  const refuseIf = (condition: I32): void => when(condition, () => leave(i64(0), i32(-1)));
  const isNegative = isByte(address, 0, '-');
  const [first, end] = [address.add(isNegative), address.add(length)];
  refuseIf(length.sub(isNegative).sub(1).gtU(MOST_PLACES));
  const [digits, places] = [variable(i64(0)), variable(i32(0))];
  forRange(first, end, 1, (at, next) => {
    const digit = digitAt(at);
    when(digit.gtU(9), () => {
      const after = end.sub(at).sub(1);
      refuseIf(isByte(at, 0, '.').not().or(places.get().ne(0)).or(after.isZero()));
      places.set(after);
      next();
    });
    refuseIf(digits.get().geU(powerOfTen(WORD_PRECISION - 1)));
    digits.set(digits.get().mul(10).add(digit.toI64U()));
  });
  return [isNegative.select(digits.get().neg(), digits.get()), places.get()];
});

/** Reads `2024-01-31`, and then perhaps ` 10:20:30` and a fraction that the type can hold. */
function parseIsoMoment({ address, length }: Bytes, type: DataType, unusual: Jump): I64 {
  const number = (offset: number, width: number, limit: number): I64 => {
    const digits = Array.from({ length: width }, (_, i) => digitAt(address, offset + i));
    const value = digits.reduce((sum, digit) => sum.mul(10).add(digit));
    unusual(digits.reduce((isBad, digit) => isBad.or(digit.gtU(9)), value.gtU(limit)));
    return value.toI64U();
  };
  const timeline = new Timeline(type, unusual);
  unusual(
    length.ltU(10).or(
      isByte(address, 4, '-')
        .and(isByte(address, 7, '-'))
        .not(),
    ),
  );
  const [year, month, day] = [number(0, 4, 9999), number(5, 2, 12), number(8, 2, 31)];
  const months = monthNumber({ year, month });
  const days = monthStart(months).add(day).sub(1);
  unusual(
    month
      .isZero()
      .or(day.isZero())
      .or(days.ge(monthStart(months.add(1)))),
  );

  const time = variable(i64(0));
  when(length.gtU(10), () => {
    const hasColons = isByte(address, 13, ':').and(isByte(address, 16, ':'));
    unusual(
      length.ltU(19).or(
        isByte(address, 10, ' ')
          .or(isByte(address, 10, 'T'))
          .and(hasColons)
          .not(),
      ),
    );
    time.set(
      number(11, 2, 23)
        .mul(60)
        .add(number(14, 2, 59))
        .mul(60)
        .add(number(17, 2, 59))
        .mul(SECOND),
    );
    // A closing Z changes nothing unless the type has a zone of its own.
    const end = timeline.zone === undefined ? length.sub(isByte(address.add(length).sub(1), 0, 'Z')) : length;
    when(end.gtU(19), () => {
      const [digits, places] = scanNumber(address.add(19), end.sub(19));
      const exactPlaces = type.kind === 'date' ? 9 : String(SECOND / timeline.tick).length - 1;
      unusual(isByte(address, 19, '.').not().or(places.gtU(exactPlaces)));
      increment(time, digits.mul(wholePowerOfTen(i32(9).sub(places))));
    });
  });
  if (type.kind === 'date') return timeline.midnight(days);
  return timeline.instant(
    timeline.check(checkedAdd(timeline.midnight(days), time.get().divU(timeline.tick))),
    'later',
  );
}

interface Target {
  readonly type: DataType;
  readonly orNull: boolean;
}

const SHOWN_CHARACTERS = 60;
const LARGEST_SLOT = 32;

/** Writes the value's slot or bytes at `target`, and returns the number of bytes or -1. */
const hostParse = hostFunction(
  'parseText',
  [I32, I32, I32, I32],
  [I32],
  (host, index, address, length, target) => {
    const { type, orNull } = host.resource(index, (each: Target) => each);
    const { arena } = host.lease;
    const text = arena.bytes.toString('utf8', address >>> 0, (address >>> 0) + length);
    const value = parseText(text, type);
    if (value === undefined) {
      if (orNull) return -1;
      const shown = text.length > SHOWN_CHARACTERS ? `${text.slice(0, SHOWN_CHARACTERS)}…` : text;
      throw new SwissaggError(
        'invalid_value',
        `'${shown}' is not a valid ${typeName(type)}. For null instead, use try_cast.`,
      );
    }
    if (value instanceof Uint8Array) {
      arena.write(target >>> 0, value);
      return value.length;
    }
    if (typeof value === 'number') arena.view.setFloat64(target >>> 0, value, true);
    else
      for (let at = 0; at < LARGEST_SLOT; at += 8) {
        arena.view.setBigInt64(
          (target >>> 0) + at,
          BigInt(value as bigint | boolean) >> BigInt(8 * at),
          true,
        );
      }
    return LARGEST_SLOT;
  },
);

function parseOnHost({ address, length }: Bytes, type: DataType, orNull: boolean): SqlValue {
  const target = holdsBytes(type) ? allocateScratch(length) : laneMemory('parsed', LARGEST_SLOT);
  const written = hostParse(resource({ type, orNull } satisfies Target), address, length, target);
  const isNull = orNull ? written.lt(0) : undefined;
  if (holdsBytes(type)) return SqlValue.ofBytes(type, { address: target, length: written.max(0) }, isNull);
  return new SqlValue(
    type,
    loadSlot(type.kind === 'float' ? { ...type, bits: 64 } : type, target).parts,
    isNull,
  );
}
