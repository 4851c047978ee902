import { getPv } from './get-pv.js';
import { getPvInfo, getPvValue, setPvValue } from './legacy.js';
import { setPv } from './set-pv.js';

export const pvTools = [getPv, setPv, getPvInfo, getPvValue, setPvValue] as const;
