// The procedure file format. It is strict, because a misspelt key would silently drop a guard.
import * as z from 'zod';
import { messageOf } from '../../../core/errors.js';
import { COMPARISONS, type Condition, checkCondition } from '../../history/conditions.js';

const MAX_STEPS = 500;
const MAX_SECONDS = 86_400;

const text = z.string().trim().min(1).max(4000);
const identifier = z.string().regex(/^[a-z][a-z0-9_]*$/, 'must be lower-case letters, digits and _');
const scalar = z.union([z.number(), text], { error: 'must be a number or a text' });
const settable = z.union([scalar, z.boolean(), z.array(scalar)], {
  error: 'must be a number, a text or a list',
});
const seconds = z.number().min(0).max(MAX_SECONDS);

const numberParameter = z
  .strictObject({
    type: z.enum(['number', 'integer']),
    description: text.optional(),
    min: z.number(),
    max: z.number(),
    units: text.optional(),
    default: z.number().optional(),
  })
  .refine(({ min, max }) => min <= max, 'min must not be above max');

const parameterSchema = z.discriminatedUnion('type', [
  numberParameter,
  z.strictObject({
    type: z.literal('choice'),
    description: text.optional(),
    choices: z.array(text).min(1),
    default: text.optional(),
  }),
  z.strictObject({ type: z.literal('device'), description: text.optional(), default: text.optional() }),
]);

/** The steps are checked once their placeholders are filled in. */
export const headSchema = z.strictObject({
  version: z.literal(1, { error: 'must be 1, the only version that this release reads' }),
  description: text,
  parameters: z.record(identifier, parameterSchema).default({}),
  preconditions: z.unknown().optional(),
  steps: z.unknown().optional(),
  on_abort: z.unknown().optional(),
});

const conditionFields = {
  pv: text,
  equals: scalar.optional(),
  not_equals: scalar.optional(),
  above: z.number().optional(),
  below: z.number().optional(),
  tolerance: z.number().min(0).optional(),
  /** What to tell the operator when it does not hold. */
  message: text.optional(),
};
const conditionSchema = z.strictObject(conditionFields);
const validCondition = conditionSchema.superRefine(validateCondition);

export type PvCondition = z.output<typeof conditionSchema>;

export function conditionOf(fields: PvCondition): Condition {
  const [condition, other] = COMPARISONS.flatMap((comparison) => {
    const target = comparison === 'within' ? undefined : fields[comparison];
    return target === undefined ? [] : { comparison, target, tolerance: fields.tolerance };
  });
  if (!condition || other) throw new Error('needs exactly one of equals, not_equals, above and below');
  return condition;
}

function validateCondition(fields: PvCondition, context: z.RefinementCtx): void {
  try {
    checkCondition(conditionOf(fields));
  } catch (error) {
    context.addIssue({ code: 'custom', message: messageOf(error) });
  }
}

const stepSchema = z.discriminatedUnion('do', [
  z.strictObject({ do: z.literal('set'), pv: text, value: settable }),
  z.strictObject({
    do: z.literal('ramp'),
    pv: text,
    to: z.number(),
    step: z.number().positive(),
    interval_s: seconds,
    while: validCondition.optional(),
  }),
  z
    .strictObject({ do: z.literal('wait_until'), ...conditionFields, timeout_s: seconds })
    .superRefine(validateCondition),
  z.strictObject({ do: z.literal('check'), ...conditionFields }).superRefine(validateCondition),
  z.strictObject({ do: z.literal('pause'), seconds }),
  z.strictObject({ do: z.literal('snapshot'), configuration: text, comment: text.optional() }),
  z.strictObject({
    do: z.literal('restart_ioc'),
    pod: text,
    namespace: text,
    timeout_s: seconds.default(60),
  }),
  z.strictObject({
    do: z.literal('log'),
    text,
    title: text.optional(),
    logbooks: z.array(text).min(1).optional(),
  }),
]);

export const bodySchema = z.object({
  preconditions: z.array(validCondition).max(MAX_STEPS).default([]),
  steps: z.array(stepSchema).min(1).max(MAX_STEPS),
  on_abort: z.array(stepSchema).max(MAX_STEPS).default([]),
});

export type Parameter = z.output<typeof parameterSchema>;
export type Step = z.output<typeof stepSchema>;
export type ProcedureBody = z.output<typeof bodySchema>;
