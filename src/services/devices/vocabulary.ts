// The words that people use for equipment and signals, and the codes that stand for them in names.
import { addUnder } from '../../core/collections.js';

const MAGNETS = {
  quadrupole: 'q[a-z]?|q[fdhvm][a-z]|qua.*|qsk.*',
  dipole: 'dip.*|dpl.*|dh[prsy].*|bend.*|bm|bnd|bd',
  corrector: '[hv]?cor.*|[hv]c[mrv]?|c[hv]|chh.*|cvv.*|steer.*|[hv]str|[xy]cor',
  sextupole: 'sex.*|sx[a-z]?|s[fd]',
  solenoid: 'sol.*',
};

/** Each row: the words of a question, and the tokens of a name, type or description that answer to them. */
const CONCEPTS = Object.entries({
  'quadrupole quad': MAGNETS.quadrupole,
  'dipole bend bending': MAGNETS.dipole,
  'corrector steerer steering': MAGNETS.corrector,
  'sextupole sext': MAGNETS.sextupole,
  solenoid: MAGNETS.solenoid,
  'magnet supply psu power': `mag|magnets?|ps|psu|supply|${Object.values(MAGNETS).join('|')}`,
  focusing: 'qf[a-z]?|sf',
  defocusing: 'qd[a-z]?|sd',
  horizontal: 'h|x|hor.*|hc.*|ch|chh.*|xcor|hstr|hmot',
  vertical: 'v|y|ver.*|vc.*|cv|cvv.*|ycor|vstr|vmot',
  'bpm beam position monitor': 'bpm.*',
  'camera cam': 'cam.*|ccd|adcamera',
  'screen flag': 'scr.*|scn|flg.*|yag|otr|flag',
  'motor axis stage': 'mot|motors?|[hv]mot|mtr',
  'slit scraper': 'slt.*|slits?',
  mirror: 'mir.*',
  vacuum: 'vac.*|va|sip.*|ionp|ip|vpi.?|vg[a-z]?|ccg|img|pirg',
  'pump ion': 'sip.*|ionp?|ip|vip|vpi.?|pump|pmp',
  gauge: 'vg[a-z]?|ccg|img|pirg|gauge',
  valve: 'vlv|valve|[gv]v',
  'cooling chiller': 'cool.*|chl.*|chiller',
  'cavity rf': 'cav.*|rf',
  klystron: 'kly.*',
  modulator: 'mod',
  kicker: 'kick.*|kck.*|kic',
  undulator: 'und.*|id',
  linac: 'li|lin|linac',
  booster: 'bo|br|bst|booster',
  'storage ring': 'sr|si|ring',
  'transfer line': 'tl|ltb|bts',
  'sector cell section': 's|sr|sec|sector|c|cell|section',
  current: 'i|cur|curr|current',
  voltage: 'v|volt|voltage|hv',
  pressure: 'p|pres|press|pressure',
  temperature: 't|temp|temperature',
  position: 'pos|position|x|y|motor',
  'state status off': 'state|status|stat|sts',
  'readback reading measured actual': 'readback',
  'setpoint setting set point demand': 'setpoint',
  'interlock fault trip': 'interlock',
}).map(([words, codes], index) => ({ term: `#${index}#`, words: words.split(' '), codes }));

interface Vocabulary {
  /** The concepts that a word of a question can mean. */
  meanings: ReadonlyMap<string, readonly string[]>;
  /** The concepts that a token of a name or description stands for. */
  conceptsOf(token: string): string[];
}

export function createVocabulary(): Vocabulary {
  const meanings = new Map<string, string[]>();
  for (const { term, words } of CONCEPTS) addUnder(meanings, words, term);
  const patterns = CONCEPTS.map(({ term, codes }) => ({ term, pattern: new RegExp(`^(?:${codes})$`) }));
  const termsFor = (code: string): string[] =>
    patterns.filter(({ pattern }) => pattern.test(code)).map(({ term }) => term);
  return {
    meanings,
    conceptsOf(token): string[] {
      // Many sites put a letter before the code: its plane as in VSTEER, or its discipline as in MQUA and DBPM.
      const [, letter = '', code = ''] = /^(.)(.{3,})$/.exec(token) ?? [];
      const whole = termsFor(token);
      if (whole.length > 0 || termsFor(code).length === 0) return whole;
      return [...termsFor(code), ...(/[hvxy]/.test(letter) ? termsFor(letter) : [])];
    },
  };
}
