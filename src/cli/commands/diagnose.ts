import { type ClientFlags, withClient } from '../connection.js';
import { renderDiagnosis } from '../diagnosis-text.js';
import { EXIT } from '../exit.js';
import { printAnswer, printJson } from '../output.js';

const DEMO_DEVICE = 'QF12';

export function diagnose(device: string, flags: ClientFlags & { check?: boolean }): Promise<void> {
  return withClient(flags, async (client) => {
    const report = await client.call('diagnose_device', { device_name: device });
    if (flags.json) printJson(report);
    else printAnswer(renderDiagnosis(device, report));
    if (flags.check && report.verdict.health !== 'healthy') process.exitCode = EXIT.unhealthy;
  });
}

export function demo(flags: ClientFlags): Promise<void> {
  return diagnose(DEMO_DEVICE, { ...flags, demo: true });
}
