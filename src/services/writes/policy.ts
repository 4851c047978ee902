// The site's own rules for PV writes: the `write_policy` section of the site file.
import * as z from 'zod';
import type { Caller } from '../../core/call.js';
import { listed } from '../../core/text.js';
import { SECOND } from '../../core/time.js';
import type { Rate } from '../../providers/store/types.js';
import { indexByPattern } from './pattern-index.js';
import { Rejection } from './rejection.js';

const pattern = z
  .string()
  .min(1)
  .refine((text) => !/:\/\/|\.[A-Z]+$/.test(text), 'must match a record name: no protocol prefix, no field')
  // Each of these would match no record, and so leave its guard open.
  .refine(
    (text) => !/\s|,(?![^{]*\})/.test(text),
    'must be one pattern, without spaces. Write several as [a, b]',
  )
  .refine((text) => !/^[!^]|\.[*+]|\$$/.test(text), 'must be a glob such as SR:*, with no !, ^, .* or $')
  .refine((text) => !/(?<!\\)\{[^{}]*$/.test(text), 'has a { that is never closed. Write ? in its place')
  .refine(
    (text) => !/[^!-~\p{L}]/u.test(text),
    'holds a curly quote, a long dash or an invisible character. Type it again',
  );
const patterns = z.preprocess((given) => (typeof given === 'string' ? [given] : given), z.array(pattern));

const ruleSchema = z
  .strictObject({
    match: patterns,
    min: z.number().optional(),
    max: z.number().optional(),
    max_step: z.number().positive().optional(),
    rate: z.strictObject({ writes: z.int().min(1), seconds: z.number().positive() }).optional(),
    roles: z.array(z.string()).optional(),
    allow_fields: z.array(z.string().toUpperCase()).default([]),
  })
  .refine(({ min = -Infinity, max = Infinity }) => min <= max, 'min must not be above max');

export const writePolicySchema = z
  .strictObject({
    allow: patterns.optional(),
    deny: patterns.default([]),
    rules: z.array(ruleSchema).default([]),
  })
  .optional();

type PolicyFile = NonNullable<z.output<typeof writePolicySchema>>;
type Rule = z.output<typeof ruleSchema>;

/** Fields that leave a record's value alone. */
const NEUTRAL_FIELDS = new Set([
  'PROC',
  'DESC',
  'EGU',
  'PREC',
  'STOP',
  'SPMG',
  'TWV',
  'VELO',
  'JVEL',
  'ACCL',
]);
/** A motor's other ways to move, and a calculation's inputs. They would get around bounds on `VAL`. */
const INDIRECT_FIELDS = /^(DVAL|RLV|TW[FR]|JOG[FR]|HOM[FR]|CNEN|[A-L])$/;

interface PolicySubject {
  /** The record's real name. */
  record: string;
  /** The name that the caller used for it. */
  alias: string;
  field: string;
  numbers: readonly number[];
  /** The largest change of any element. NaN when the present value is not a number. */
  step: number;
}

/** Returns the rate limits that the write counts against, or throws a `Rejection`. */
export type WritePolicy = (subject: PolicySubject, caller: Caller) => Rate[];

export async function compilePolicy(file: PolicyFile = { deny: [], rules: [] }): Promise<WritePolicy> {
  const allowing = await indexByPattern(file.allow ?? [], (glob) => [glob]);
  const denying = await indexByPattern(file.deny, (glob) => [glob]);
  const rulesFor = await indexByPattern(file.rules, (rule) => rule.match);

  return (subject, caller) => {
    const { record, alias } = subject;
    if (denying(record, alias).length > 0) {
      throw new Rejection(`the site's policy denies writes to ${record}. Denied: ${listed(file.deny)}.`);
    }
    if (file.allow && allowing(record).length === 0) {
      throw new Rejection(`the site's policy allows writes only to: ${listed(file.allow) || 'nothing'}.`);
    }
    const applying = rulesFor(record, alias);
    checkField(subject.field, applying);
    for (const rule of applying) checkRule(rule, subject, caller);
    return applying.flatMap(({ rate }) => (rate ? [rateOf(record, rate)] : []));
  };
}

function rateOf(record: string, { writes, seconds }: NonNullable<Rule['rate']>): Rate {
  return { key: `${record}: at most ${writes} per ${seconds} s`, limit: writes, windowMs: seconds * SECOND };
}

/** Record types have too many guard and link fields to list, so the harmless ones are listed instead. */
function checkField(field: string, rules: readonly Rule[]): void {
  if (field === 'VAL' || NEUTRAL_FIELDS.has(field)) return;
  if (rules.some((rule) => rule.allow_fields.includes(field))) return;
  if (!INDIRECT_FIELDS.test(field)) {
    throw new Rejection(
      `the field ${field} may change the record's guards or wiring, and the site file does not allow it. ` +
        `Allowed: VAL, ${[...NEUTRAL_FIELDS].join(', ')} and a motor's move fields.`,
    );
  }
  if (rules.some(({ min, max, max_step }) => (min ?? max ?? max_step) !== undefined)) {
    throw new Rejection(`the field ${field} would get around the site's bounds on this record. Write VAL.`);
  }
}

function checkRule(rule: Rule, { field, numbers, step }: PolicySubject, caller: Caller): void {
  if (rule.roles && !rule.roles.some((role) => caller.roles.includes(role))) {
    const held = listed(caller.roles) || 'none';
    throw new Rejection(`the site allows it only for the roles ${listed(rule.roles)}. Your roles: ${held}.`);
  }
  if (field !== 'VAL') return;
  const { min = -Infinity, max = Infinity, max_step: maxStep } = rule;
  const outside = numbers.find((number) => !(number >= min && number <= max));
  if (outside !== undefined && (rule.min ?? rule.max) !== undefined) {
    throw new Rejection(`${outside} is outside the site's bounds, ${min} to ${max}.`);
  }
  // The margin forgives binary rounding: 0.8 - 0.7 is a little more than 0.1.
  if (maxStep !== undefined && !(step <= maxStep * (1 + 1e-9))) {
    const size = Number.isNaN(step)
      ? 'cannot be measured from the present value'
      : `is ${Number(step.toPrecision(12))}`;
    throw new Rejection(`the site's largest step is ${maxStep}, and this one ${size}.`);
  }
}
