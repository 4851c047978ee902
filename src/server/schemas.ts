// A tool's input as clients see it: flat JSON Schema that every model provider accepts.
import * as z from 'zod';
import type { Tool } from '../tools/tool.js';

export interface PropertySchema {
  type?: string | string[];
  items?: PropertySchema;
  description?: string;
  [keyword: string]: unknown;
}

interface InputSchema {
  type: 'object';
  properties: Record<string, PropertySchema>;
  required?: string[];
  [keyword: string]: unknown;
}

/** Checked inside all the same. Some make Gemini reject a request, and the rest only cost tokens. */
const UNPUBLISHED = [
  'minLength',
  'maxLength',
  'pattern',
  'exclusiveMinimum',
  'exclusiveMaximum',
  'propertyNames',
  'additionalProperties',
] as const;

const published = new WeakMap<Tool, InputSchema>();

export function inputSchemaOf(tool: Tool): InputSchema {
  return published.getOrInsertComputed(tool, () => describeInput(tool));
}

function describeInput(tool: Tool): InputSchema {
  const { properties = {}, required } = z.toJSONSchema(z.object(tool.input), {
    io: 'input',
    override: ({ jsonSchema }) => {
      for (const keyword of UNPUBLISHED) delete jsonSchema[keyword];
    },
  });
  return { type: 'object', properties, ...(required && { required }) } as InputSchema;
}
