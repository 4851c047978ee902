// The three tools of the first EPICS MCP servers. Programs parse their replies, so schemas and keys are fixed.
import * as z from 'zod';
import { ArgusError } from '../../core/errors.js';
import type { ElementType, Limits, PvDescription, PvValue } from '../../providers/epics/types.js';
import { name } from '../parameters.js';
import { readTool, writeTool } from '../tool.js';

const pv_name = name.describe('The name of the PV variable provided by the user.');

const CA_TYPE_NAMES: Partial<Record<ElementType, string>> = {
  int8: 'char',
  uint8: 'char',
  int16: 'short',
  int32: 'long',
  float32: 'float',
  float64: 'double',
};

export const getPvValue = readTool({
  name: 'get_pv_value',
  title: 'Read a PV value',
  toolset: 'pvs',
  legacy: true,
  description: 'The bare value of one PV. Prefer get_pv, which also says whether the value is valid.',
  input: { pv_name },
  async run({ pv_name }, { pvs }, { signal }): Promise<{ value: PvValue }> {
    const { value, index } = await pvs.one(pv_name, { signal });
    return { value: pvs.speaksPva ? value : (index ?? value) };
  },
});

export const getPvInfo = readTool({
  name: 'get_pv_info',
  title: 'Describe a PV',
  toolset: 'pvs',
  legacy: true,
  description: "One PV's type, units, precision and display and alarm limits, without its value.",
  input: { pv_name },
  async run({ pv_name }, { pvs }, { signal }): Promise<{ info: Record<string, unknown> }> {
    return { info: infoOf(await pvs.describe(pv_name, { signal })) };
  },
});

export const setPvValue = writeTool({
  name: 'set_pv_value',
  title: 'Write a PV value',
  toolset: 'pvs',
  legacy: true,
  description:
    'Write one PV from text. Prefer set_pv, which has the same checks and also reports the readback.',
  input: { pv_name, pv_value: z.string().min(1).describe('The new PV value provided by the user.') },
  async plan({ pv_name, pv_value }, { pvWrites }, call) {
    const plan = await pvWrites.planOne({ name: pv_name, value: pv_value }, call);
    return {
      ...plan,
      async apply(permit): Promise<{ message: string }> {
        const { outcome, message } = await plan.apply(permit);
        // The reply has no room for doubt, so a write that did not hold must not get it.
        if (outcome === 'differs' || outcome === 'alarmed') throw new ArgusError('epics_error', message);
        return { message: `Successfully set PV '${pv_name}' value to: ${pv_value}` };
      },
    };
  },
});

function infoOf(pv: PvDescription): Record<string, unknown> {
  const overCa = <Value>(value: Value): Value | null => (pv.protocol === 'ca' ? (value ?? null) : null);
  const overPva = <Value>(value: Value): Value | null => (pv.protocol === 'pva' ? (value ?? null) : null);
  return {
    name: pv.name,
    native_type: overCa(CA_TYPE_NAMES[pv.elementType] ?? pv.elementType) ?? pythonTypeName(pv),
    units: pv.units ?? null,
    precision: pv.precision ?? null,
    display_limits: known(pv.displayLimits),
    alarm_limits: known(pv.alarmLimits),
    element_count: overCa(pv.capacity ?? 1),
    host: overCa(pv.server),
    access: overCa(`read=True, write=${pv.writable ? 'True' : 'False'}`),
    description: overPva(pv.description),
    choices: overPva(pv.choices),
    alarm_message: overPva(pv.alarmMessage),
    control_limits: overPva(known(pv.controlLimits)),
    warning_limits: overPva(known(pv.warningLimits)),
    details: overPva(pv.details),
  };
}

/** A limit with no severity behind it reads NaN. */
function known(limits: Limits | undefined): (number | null)[] | null {
  return limits?.map((limit) => (Number.isNaN(limit) ? null : limit)) ?? null;
}

function pythonTypeName({ elementType, isArray }: PvDescription): string {
  if (isArray) return 'list';
  if (elementType === 'string') return 'str';
  if (elementType.startsWith('float')) return 'float';
  return elementType === 'enum' || elementType === 'structure' ? elementType : 'int';
}
