// A tool is a plain value. It knows nothing of MCP, transports, confirmation or encoding.
import type * as z from 'zod';
import type { Call } from '../core/call.js';
import type { Services } from '../services/index.js';
import type { WritePlan } from '../services/writes/plan.js';

export const TOOLSETS = [
  'pvs',
  'devices',
  'diagnosis',
  'history',
  'logbook',
  'logs',
  'cluster',
  'knowledge',
  'operations',
] as const;

type Arguments<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface ToolBase<Name extends string, Shape extends z.ZodRawShape> {
  name: Name;
  title: string;
  /** Tells a model when to choose this tool. */
  description: string;
  toolset: (typeof TOOLSETS)[number];
  /** Flat: strings, numbers, booleans, enums and arrays of those, with inclusive bounds. */
  input: Shape;
  /** A specialist tool is listed only when its backend is configured. It can be called either way. */
  listed?(services: Services): boolean;
  /** The three legacy tools ignore unknown arguments, never set `isError` and are never cut. */
  legacy?: boolean;
  /** True when the caller asked for more than the usual 24 KB. */
  wantsVolume?(args: Arguments<Shape>): boolean;
  /** How to get the rest, should the result have to be cut. */
  whenCut?: string;
}

export interface ReadTool<Name extends string, Shape extends z.ZodRawShape, Result extends object>
  extends ToolBase<Name, Shape> {
  kind: 'read';
  run(args: Arguments<Shape>, services: Services, call: Call): Promise<Result>;
}

export interface WriteTool<Name extends string, Shape extends z.ZodRawShape, Result extends object>
  extends ToolBase<Name, Shape> {
  kind: 'write';
  /** Overrides the confirmation mode. `never` is only for stopping what was already confirmed. */
  confirm?: 'always' | 'never';
  /** True for a tool that adds something and overwrites nothing. */
  onlyAdds?: boolean;
  plan(args: Arguments<Shape>, services: Services, call: Call): Promise<WritePlan<Result>>;
}

export type Tool = ReadTool<string, z.ZodRawShape, object> | WriteTool<string, z.ZodRawShape, object>;

export function readTool<const Name extends string, Shape extends z.ZodRawShape, Result extends object>(
  tool: Omit<ReadTool<Name, Shape, Result>, 'kind'>,
): ReadTool<Name, Shape, Result> {
  return { kind: 'read', ...tool };
}

export function writeTool<const Name extends string, Shape extends z.ZodRawShape, Result extends object>(
  tool: Omit<WriteTool<Name, Shape, Result>, 'kind'>,
): WriteTool<Name, Shape, Result> {
  return { kind: 'write', ...tool };
}

/** The key under which a result carries `Attachments`. Being a symbol, it stays out of the JSON. */
export const ATTACHMENTS: unique symbol = Symbol('attachments');

export interface Attachments {
  png?: Uint8Array;
  /** A self-contained page. It is built only for a client that renders `ui://` resources. */
  page?: { uri: string; html(): Promise<string> };
}

/** A ready-made question that a client offers to its user. */
export interface Prompt {
  name: string;
  title: string;
  description: string;
  arguments: { name: string; description: string; required: boolean }[];
  text(args: Record<string, string | undefined>): string;
}
