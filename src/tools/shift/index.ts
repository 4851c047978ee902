import * as z from 'zod';
import { invalid } from '../../core/errors.js';
import { futureWarning, HOUR, parseWindow, SECOND } from '../../core/time.js';
import type { Period } from '../../services/shift/types.js';
import { end, name, start } from '../parameters.js';
import { readTool } from '../tool.js';

const SHIFT = 8 * HOUR;

const period = { start, end, timeout_s: z.number().min(0.5).max(50).default(6) };

function periodOf(given: { start?: string; end?: string; timeout_s: number }): Period {
  const window = parseWindow(given, SHIFT);
  const warning = futureWarning(window.start);
  if (warning) throw invalid(warning);
  return { window, timeoutMs: given.timeout_s * SECOND };
}

const whatChanged = readTool({
  name: 'what_changed',
  title: 'What changed',
  description:
    'What went first, or changed since it last worked? One timeline of setpoints, alarms, disconnects, ' +
    'restarts, syncs, commits, logbook entries and writes. Give one of device_name, ioc, zone, or none for ' +
    'the whole machine. Default the last 8 h.',
  toolset: 'diagnosis',
  input: { device_name: name.optional(), ioc: name.optional(), zone: name.optional(), ...period },
  whenCut: 'Ask about a shorter time.',
  run: async ({ device_name, ioc, zone, ...given }, { shift }, call) =>
    shift.whatChanged({ device: device_name, ioc, zone }, periodOf(given), call),
});

const shiftReport = readTool({
  name: 'shift_report',
  title: 'Shift report',
  description:
    'Shift handover: what happened (default the last 8 h) and what is still open, as title and text ready ' +
    'for create_logbook_entry. Writes nothing.',
  toolset: 'diagnosis',
  input: period,
  whenCut: 'Ask about a shorter time.',
  run: async (given, { shift }, call) => shift.report(periodOf(given), call),
});

export const shiftTools = [whatChanged, shiftReport] as const;
