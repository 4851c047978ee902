// What a confused model, or text pasted from somewhere else, may put into an argument.
import * as fc from 'fast-check';

/** A backend that sees this as a parameter, a header or the start of a path has been given more than text. */
export const ESCAPED = 'escaped';

const ODD_TEXTS = [
  '',
  ' \t ',
  'a\u0000b',
  '\ud83d',
  '\ufeff\u202eＱＦ１２\u200b e\u0301 İß 磁石 👩‍🔬',
  '\u200b',
  '磁'.repeat(500),
  'x '.repeat(499),
  '__proto__',
  'constructor',
  '1e999',
  '-99999999d',
  '+275760-09-13T00:00:00Z',
  '0000-01-01',
];

const METACHARACTERS = [
  '*',
  '..',
  '/',
  '\\',
  '%',
  '"',
  '[(+',
  '{a,b',
  ',;|',
  '$& $1 $` {{x}} %s',
  `\${magnet}`,
  `x&${ESCAPED}=1#?`,
  `x\r\n${ESCAPED}: 1`,
  `${'../'.repeat(8)}${ESCAPED}`,
  '"} or {a=~".*\' OR 1=1 -- <b>=1+1',
  'SR:QF12:CURRENT_SP.{"a":',
  'pva://',
  `${'*?'.repeat(40)}!`,
  `${'{a,b}'.repeat(60)}`,
  `${'('.repeat(240)}a+${')+'.repeat(120)}`,
];

const HUGE_TEXTS = ['x'.repeat(1_000_000), '(* \n'.repeat(15_000)];

const ODD_NUMBERS = [0, -1, 0.5, 1e-320, 2 ** 31, 2 ** 53, 1e308, -1e308];

const NESTED = Array.from({ length: 500 }).reduce((inner) => [inner], []);

const OF_EACH_TYPE = { boolean: true, number: 1.5, array: [[{}]], object: { a: {} }, string: 'text' };

const pieces = fc.oneof(
  fc.constantFrom('SR:QF12', 'Ring', ...'*?.:/\\{}[]()"$%,- '),
  fc.string({ unit: 'grapheme', maxLength: 2 }),
);
const mixtures = fc.array(pieces, { minLength: 1, maxLength: 6 }).map((parts) => parts.join(''));

/** A few in an ordinary run, and hundreds under `npm run fuzz`. */
export function randomTexts(salt: string) {
  const { seed, numRuns } = fc.readConfigureGlobal();
  const saltedSeed = [...salt].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) | 0, seed);
  return fc.sample(mixtures, { seed: saltedSeed, numRuns: Math.ceil(numRuns / 50) });
}

/** Values that cannot be read as the schema's type. */
export function wrongTypesFor({ type }) {
  if (!type) return [NESTED];
  const readable = { string: ['string', 'number'], integer: [] }[type] ?? [type];
  const wrong = Object.entries(OF_EACH_TYPE).filter(([name]) => !readable.includes(name));
  return [NESTED, ...wrong.map(([, value]) => value)];
}

/** Values of the schema's type, or near it. `usual` is the argument's ordinary value, if it has one. */
export function oddValuesFor(schema, usual, moreTexts: string[]) {
  const texts = [...ODD_TEXTS, ...METACHARACTERS, ...HUGE_TEXTS, ...moreTexts];
  const anything = [...texts, ...ODD_NUMBERS, [], {}, true, [1, 'a', null]];
  const inEachKey = (keys: string[], base, values) =>
    keys.flatMap((key) => values.map((value) => ({ ...base, [key]: value })));
  switch (schema.type) {
    case 'string':
      return schema.enum ? ['', '__proto__', ...schema.enum] : texts;
    case 'integer':
    case 'number':
      return [...ODD_NUMBERS, schema.minimum ?? null, schema.maximum ?? null, '', 'NaN', '1,5', '٣'];
    case 'boolean':
      return [true, false, '', 'TRUE'];
    case 'array': {
      const items = oddValuesFor(schema.items, usual?.[0], moreTexts);
      const item = usual?.[0] ?? 'x';
      return [[], [null], [item, item], Array(50_000).fill(item), ...items.map((one) => [one])];
    }
    case 'object':
      return schema.properties
        ? inEachKey(Object.keys(schema.properties), usual, texts)
        : [{}, ...inEachKey(Object.keys(usual ?? {}), usual, anything), ...inEachKey(texts, usual, [1])];
    default:
      return anything;
  }
}
