import type { Prompt } from '../tool.js';

export const prompts: readonly Prompt[] = [];
