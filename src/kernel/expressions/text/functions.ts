import { integerOf, textOf } from '../../../sql/typing/literals.ts';
import {
  block,
  choose,
  I32,
  I64,
  i32,
  i64,
  increment,
  loop,
  loopWhile,
  repeat,
  uint8,
  variable,
  when,
} from '../../../wasm/index.ts';
import { constantBytes } from '../../runtime/constants.ts';
import { bytesEqual } from '../../values/bytes.ts';
import { type Bytes, SqlValue } from '../../values/value.ts';
import { clamp } from '../numbers/integers.ts';
import { branchless, guarded, type Operation, type Operations, type Site } from '../operation.ts';
import { bytesVariable, chooseBytes, concatenate, EMPTY, StringBuilder, slice } from './build.ts';
import { changeCase } from './case.ts';
import { like } from './like.ts';
import { endsWithText, find, startsWithText } from './search.ts';
import {
  charactersBetween,
  characterWidth,
  countCharacters,
  isContinuation,
  skipCharacters,
} from './utf8.ts';

/** An operation that gives a string. */
export function yieldingText(compute: (site: Site, ...args: SqlValue[]) => Bytes): Operation {
  return guarded((site, ...args) => {
    const { address, length } = compute(site, ...args);
    return [address, length];
  });
}

/** Positions beyond any string are all alike, and these can be added without overflow. */
function position({ integer }: SqlValue): I64 {
  return clamp(integer, -(2n ** 61n), 2n ** 61n);
}

function lengthOf(text: Bytes): I64 {
  return countCharacters(text).toI64U();
}

/** A count that is taken from the text's length if it is negative. */
function fromEitherEnd(text: Bytes, count: I64, otherwise: I64): I64 {
  return choose(
    I64,
    count.lt(0),
    () => lengthOf(text).add(count),
    () => otherwise,
  );
}

const substr = yieldingText(({ args }, { bytes: text }, start, count) => {
  const isForward = (integerOf(args[1]) ?? 0n) > 0n;
  const first = isForward
    ? position(start).sub(1)
    : fromEitherEnd(text, position(start), position(start).sub(1));
  const last = first.add(position(count));
  return charactersBetween(text, first.min(last), first.max(last));
});

function trim(sides: { left?: true; right?: true }): Operation {
  return yieldingText(({ args }, { bytes: text }, { bytes: unwanted }) => {
    const known = textOf(args[1]);
    // For each byte: whether the set has it, or has a character that starts or ends with it.
    const mayMatch = new Uint8Array(256).fill(Number(known === undefined));
    for (const byte of Buffer.from(known ?? '')) mayMatch[byte] = 1;
    const [start, end] = [variable(text.address), variable(text.address.add(text.length))];
    const strip = (edge: () => I32, character: () => Bytes, remove: (width: I32) => void): void =>
      loopWhile(
        () => start.get().ltU(end.get()),
        (exit) => {
          exit(uint8.element(constantBytes(mayMatch), uint8.load(edge())).get().not());
          const candidate = character();
          exit(find(unwanted, candidate).lt(0));
          remove(candidate.length);
        },
      );
    const first = (): Bytes => ({ address: start.get(), length: characterWidth(start.get(), end.get()) });
    const last = (): Bytes => {
      const at = variable(end.get());
      repeat((again) => {
        increment(at, -1);
        again(
          at
            .get()
            .gtU(start.get())
            .and(isContinuation(uint8.load(at.get()))),
        );
      });
      return { address: at.get(), length: end.get().sub(at.get()) };
    };
    if (sides.left)
      strip(
        () => start.get(),
        first,
        (width) => increment(start, width),
      );
    if (sides.right)
      strip(
        () => end.get().sub(1),
        last,
        (width) => increment(end, width.neg()),
      );
    return { address: start.get(), length: end.get().sub(start.get()) };
  });
}

function affix(ofConstant: (text: Bytes, affix: string) => I32, start: (spare: I32) => I32): Operation {
  return branchless(({ args }, { bytes: text }, { bytes: other }) => {
    const known = textOf(args[1]);
    if (known !== undefined) return ofConstant(text, known);
    const spare = text.length.sub(other.length);
    const compare = (): I32 =>
      bytesEqual({ address: text.address.add(start(spare)), length: other.length }, other);
    return choose(I32, spare.ge(0), compare, () => i32(0));
  });
}

/** Visits each piece that a separator follows, and returns the last piece, which none does. */
function forEachPiece(text: Bytes, separator: Bytes, visit: (piece: Bytes) => void): Bytes {
  const rest = bytesVariable(text);
  loop((exit) => {
    const at = find(rest.get(), separator);
    exit(at.lt(0));
    visit(slice(rest.get(), i32(0), at));
    rest.set(slice(rest.get(), at.add(separator.length)));
  });
  return rest.get();
}

const replace = yieldingText((_, { bytes: text }, { bytes: needle }, { bytes: replacement }) => {
  const replaced = (): Bytes => {
    const result = new StringBuilder(text.length.add(replacement.length));
    const last = forEachPiece(text, needle, (piece) => {
      result.append(piece);
      result.append(replacement);
    });
    result.append(last);
    return result.get();
  };
  return chooseBytes(needle.length.isZero(), () => text, replaced);
});

function nthPiece(text: Bytes, separator: Bytes, index: I64): Bytes {
  const before = variable(index.sub(1));
  when(index.lt(0), () => {
    before.set(index.add(1));
    forEachPiece(text, separator, () => increment(before));
  });
  const result = bytesVariable(EMPTY);
  block((found) => {
    const visit = (piece: Bytes): void => {
      when(before.get().isZero(), () => {
        result.set(piece);
        found();
      });
      increment(before, -1);
    };
    visit(forEachPiece(text, separator, visit));
  });
  return result.get();
}

const splitPart = yieldingText((_, { bytes: text }, { bytes: separator }, nth) => {
  const index = position(nth);
  const nthCharacter = (): Bytes => {
    const at = fromEitherEnd(text, index, index.sub(1));
    return charactersBetween(text, at, at.add(1));
  };
  return chooseBytes(separator.length.isZero(), nthCharacter, () => nthPiece(text, separator, index));
});

export const TEXT: Operations = {
  '||': yieldingText((_, ...pieces) => concatenate(pieces.map(({ bytes }) => bytes))),
  concat: ({ type, args }, evaluate) => {
    const orEmpty = ({ bytes, isNull }: SqlValue): Bytes => ({
      ...bytes,
      length: isNull?.select(i32(0), bytes.length) ?? bytes.length,
    });
    return SqlValue.ofBytes(type, concatenate(args.map(evaluate).map(orEmpty)));
  },
  strlen: branchless((_, text) => text.bytes.length.toI64U()),
  length: branchless((_, text) => lengthOf(text.bytes)),
  lower: yieldingText((_, text) => changeCase(text.bytes, 'lower')),
  upper: yieldingText((_, text) => changeCase(text.bytes, 'upper')),
  substr,
  left: yieldingText((_, { bytes: text }, count) =>
    slice(text, i32(0), skipCharacters(text, fromEitherEnd(text, position(count), position(count)))),
  ),
  right: yieldingText((_, { bytes: text }, count) => {
    const skipped = position(count).neg();
    return slice(
      text,
      skipCharacters(
        text,
        choose(
          I64,
          skipped.gt(0),
          () => skipped,
          () => lengthOf(text).add(skipped),
        ),
      ),
    );
  }),
  trim: trim({ left: true, right: true }),
  ltrim: trim({ left: true }),
  rtrim: trim({ right: true }),
  starts_with: affix(startsWithText, () => i32(0)),
  ends_with: affix(endsWithText, (spare) => spare),
  contains: guarded((_, text, needle) => find(text.bytes, needle.bytes).ge(0)),
  strpos: guarded((_, { bytes: text }, needle) => {
    const at = find(text, needle.bytes);
    return choose(
      I64,
      at.lt(0),
      () => i64(0),
      () => lengthOf(slice(text, i32(0), at)).add(1),
    );
  }),
  replace,
  split_part: splitPart,
  like: like(false),
  ilike: like(true),
};
