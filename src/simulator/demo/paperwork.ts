// What the demo's people have written down.
import { DAY, HOUR } from '../../core/time.js';
import type { EntrySpec } from '../olog/entries.js';

export function logbookEntries(now: number): EntrySpec[] {
  return [
    {
      createdAt: now - 41 * DAY,
      author: 'operator',
      title: 'QF12 tripped on cooling water',
      text: 'Water flow interlock. The strainer on the return line was clogged: cleaned it, reset the supply and ramped back to 120 A.',
      tags: ['alarm'],
    },
    {
      createdAt: now - 5 * DAY,
      author: 'magnet-group',
      title: 'Quadrupoles cycled',
      text: 'Cycled QF11, QD11 and QF12, and saved the snapshot Reference.',
    },
    {
      createdAt: now - 3 * HOUR,
      author: 'controls-group',
      title: 'Camera IOC updated',
      text: 'Deployed the new driver for CAM01. Images are fine.',
    },
    {
      createdAt: now - 2 * HOUR,
      author: 'operator',
      title: 'Orbit trimmed',
      text: 'Raised HCOR1 from 2.5 A to 3.1 A to centre the beam in arc 1.',
    },
  ];
}

export const MANUALS: Readonly<Record<string, string>> = {
  'magnets/quadrupole-supplies.md': `# Quadrupole supplies QF11, QD11 and QF12

Each supply delivers up to 200 A. Its IOC, quads-arc1, reaches it through a terminal server.

## Cooling water interlock

QF12 and its neighbours trip when the water flow falls below 3 l/min, and the interlock stays latched. Check the
strainer on the return line. Once the flow is back, run the procedure recover_magnet to reset the supply and ramp it.

## Communication faults

If the link to QF12 is down or gives a timeout, check the terminal server and its cable. The line runs at 9600 baud.

## After an IOC restart

The supplies keep their current, and autosave will restore the setpoints. If they are lost, restore the snapshot Reference.
`,
  'operations/on-call.md': `# Whom to call

For magnets and their supplies, call the magnet group on extension 2210. For cooling water, call the plant group on
extension 2240. For IOCs, nodes and the network, call the controls group on extension 2280.
`,
  'vacuum/gauges.md': `# Vacuum gauges

VGC01 normally reads a few 1e-9 mbar. Above 1e-6 mbar its pressure alarm closes the sector valves.
`,
};
