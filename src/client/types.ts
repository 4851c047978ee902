// Argument and result types, derived from the tool definitions.
import type * as z from 'zod';
import type { StatusReport } from '../services/status.js';
import type { ConfirmationRequired } from '../services/writes/pipeline.js';
import type { WritePlan } from '../services/writes/plan.js';
import type { TOOLS } from '../tools/index.js';

type AnyTool = (typeof TOOLS)[number];
type ToolNamed<Name> = Extract<AnyTool, { name: Name }>;

/** A value after its trip through JSON. A number that is not finite arrives as "NaN" or "Infinity". */
type Serialised<Value> = Value extends bigint
  ? number | string
  : Value extends readonly (infer Item)[]
    ? number extends Value['length']
      ? SerialisedList<Item>
      : Value
    : Value extends object
      ? { [Key in keyof Value as Exclude<Key, symbol>]: Serialised<Value[Key]> }
      : Value;

/** An interface, because only that lets a recursive type such as a PV's value be mapped. */
interface SerialisedList<Item> extends Array<Serialised<Item>> {}

type Returned<Tool> = Tool extends { run(...args: never[]): Promise<infer Result> }
  ? Result
  : Tool extends { plan(...args: never[]): Promise<WritePlan<infer Result>> }
    ? Result
    : never;

export type ToolName = AnyTool['name'];
export type ToolArguments<Name extends ToolName> = z.input<z.ZodObject<ToolNamed<Name>['input']>>;
export type ToolResult<Name extends ToolName> = Serialised<Returned<ToolNamed<Name>>> & {
  truncated?: unknown;
  simulated?: true;
};

export type Preview = ConfirmationRequired;
export type Status = StatusReport & { simulated: boolean };
