import { getHistory } from './get-history.js';
import { plotPvHistory } from './plot-pv-history.js';
import { watchPv } from './watch-pv.js';

export const historyTools = [getHistory, plotPvHistory, watchPv] as const;
