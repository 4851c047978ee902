// A name as it is typed or heard, reduced to what all its spellings share.
const UNITS = `zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen
  sixteen seventeen eighteen nineteen`.split(/\s+/);
const TENS = 'twenty thirty forty fifty sixty seventy eighty ninety'.split(' ');
const NUMBERS = new Map<string, number>([
  ...UNITS.map((word, value) => [word, value] as const),
  ...TENS.map((word, index) => [word, 20 + 10 * index] as const),
  ['oh', 0],
]);
const SCALES = new Map([
  ['hundred', 100],
  ['thousand', 1000],
]);
const SPOKEN_PUNCTUATION = /\b(?:dash|hyphen|minus|colon|underscore|dot|slash|number)\b|^the /gi;

/** Runs of letters and runs of digits, in lower case. */
export function tokensOf(text: string): string[] {
  return (
    text
      .normalize('NFKC')
      .toLowerCase()
      .match(/\p{L}+|\d+/gu) ?? []
  );
}

export function isNumber(token: string): boolean {
  return /^\d/.test(token);
}

export function withoutLeadingZeros(token: string): string {
  return token.replace(/^0+(?=\d)/, '');
}

/** Like `tokensOf`, with number words as digits: "twenty one" is 21, and "one oh two" is 1, 0, 2. */
export function spokenTokensOf(text: string): string[] {
  const words = tokensOf(text.replace(/\bdouble (\w+)/gi, '$1 $1').replace(SPOKEN_PUNCTUATION, ' '));
  const tokens: (string | number)[] = [];
  /** The next number word adds to the last if it is below this, as "one" does after "twenty". */
  let room = 0;
  for (const word of words) {
    const last = tokens.at(-1);
    const value = NUMBERS.get(word);
    const scale = SCALES.get(word);
    if (word === 'and' && room >= 100) continue;
    if (scale && typeof last === 'number') {
      tokens[tokens.length - 1] = last - (last % 1000) + (last % 1000) * scale;
    } else if (value && value < room && typeof last === 'number') {
      tokens[tokens.length - 1] = last + value;
    } else {
      tokens.push(value ?? scale ?? word);
    }
    room = scale ?? (value && value >= 20 ? 10 : 0);
  }
  return tokens.map(String);
}

/** "one two" may well be 12. */
export function withNumbersJoined(tokens: readonly string[]): string[] {
  return tokens
    .join(' ')
    .replace(/(?<=\d) (?=\d)/g, '')
    .split(' ')
    .filter(Boolean);
}

/** The same for QF03 and "qf 3", but not for Q1-2 and Q12. */
export function numericKey(tokens: readonly string[]): string {
  return tokens.map((token) => (isNumber(token) ? `${withoutLeadingZeros(token)}.` : token)).join('');
}
