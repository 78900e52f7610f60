export { castTo, typeCast } from './casts.ts';
export { SCALAR_FUNCTIONS, typeCall } from './functions.ts';
export { intervalLiteral } from './intervals.ts';
export { numberLiteral, stringLiteral } from './literals.ts';
export { asCondition, typeCase } from './logic.ts';
export { namedType } from './names.ts';
