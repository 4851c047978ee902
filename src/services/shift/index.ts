import { SectionRunner } from '../sections.js';
import { Inquiry } from './inquiry.js';
import { shiftReport } from './report.js';
import { whatChanged } from './timeline.js';
import type { Needs, Shift } from './types.js';

export interface ShiftServices {
  shift: Shift;
}

export function createShiftServices(needs: Needs): ShiftServices {
  const runner = new SectionRunner();
  return {
    shift: {
      whatChanged: (subject, period, read) => whatChanged(needs, subject, new Inquiry(runner, period, read)),
      report: (period, read) => shiftReport(needs, new Inquiry(runner, period, read)),
    },
  };
}
