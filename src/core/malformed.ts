import { SwissaggError } from './errors.ts';

/** The error for input that breaks Arrow's rules. `fault` is a sentence without its full stop. */
export function malformed(fault: string): SwissaggError {
  return new SwissaggError(
    'invalid_arrow',
    `${fault}. Check that the input is whole, and that it was written as Arrow IPC and sent as binary.`,
  );
}

export function malformedColumn(name: string, fault: string): SwissaggError {
  return malformed(`Column ${JSON.stringify(name.slice(0, 200))} ${fault}`);
}
