// The handover: what happened, and what is still open, as Markdown for the logbook.
import { unique } from '../../core/collections.js';
import { listed, wholeName } from '../../core/text.js';
import { toIso } from '../../core/time.js';
import type { FaultGroup, MachineSummary } from '../diagnosis/types.js';
import type { Inquiry } from './inquiry.js';
import { whatChanged } from './timeline.js';
import type { Needs, ShiftReport, WhatChanged } from './types.js';

const MAX_OPEN_FAULTS = 10;

export async function shiftReport(needs: Needs, inquiry: Inquiry): Promise<ShiftReport> {
  const [changed, machine] = await Promise.all([
    whatChanged(needs, {}, inquiry),
    inquiry.ask('open faults', 'the machine summary', () => needs.diagnosis.machineSummary(inquiry.read)),
  ]);
  const { start, end } = changed;
  const open = machine?.faults;
  const notChecked = unique([...inquiry.notChecked(), ...(machine?.not_checked ?? [])]);
  const sections = [
    section(`Still open at ${minuteOf(toIso(Date.now()))} UTC`, openItems(machine, open ?? [])),
    section('What happened (UTC)', happenings(changed)),
    section('Not checked', notChecked),
  ];
  return {
    title: `Shift report, ${minuteOf(start)} to ${minuteOf(end)} UTC`,
    text: sections.filter(Boolean).join('\n\n'),
    start,
    end,
    still_open:
      open?.slice(0, MAX_OPEN_FAULTS).map(({ cause, severity, message }) => ({ cause, severity, message })) ??
      null,
    not_checked: notChecked,
    next_step: 'Show this to the user. If they agree, pass title and text to create_logbook_entry.',
  };
}

function openItems(machine: MachineSummary | undefined, open: FaultGroup[]): string[] {
  if (!machine) return ['Unknown: the present state could not be read.'];
  const items = open.slice(0, MAX_OPEN_FAULTS).map(({ message, devices, device_count: count, next_step }) => {
    const examples = listed(devices.slice(0, 5)) + (count > 5 ? ' and others' : '');
    const isNamed = devices.every((name) => wholeName(name).test(message));
    return `${message}${isNamed ? '' : ` (${examples})`} Next: ${next_step}`;
  });
  const more =
    open.length > items.length ? [`${open.length - items.length} more faults: see machine_summary.`] : [];
  const { health, summary } = machine.verdict;
  // With a fault, the summary would only repeat the first item.
  return [`The machine is ${health}. ${items.length > 0 ? tallyOf(machine) : summary}`, ...items, ...more];
}

function tallyOf({ devices_by_health }: MachineSummary): string {
  const counts = Object.entries(devices_by_health).flatMap(([health, count]) =>
    count > 0 ? `${count} ${health}` : [],
  );
  return `Devices: ${counts.join(', ') || 'none could be checked'}.`;
}

function happenings({ timeline, summary, order_uncertain, truncated }: WhatChanged): string[] {
  const events = timeline.map(({ time, message }) => `${time.slice(5, 19).replace('T', ' ')} ${message}`);
  return [...(events.length > 0 ? events : [summary]), ...order_uncertain, ...(truncated ? [truncated] : [])];
}

function minuteOf(isoTime: string): string {
  return isoTime.slice(0, 16).replace('T', ' ');
}

function section(heading: string, items: string[]): string {
  return items.length > 0 ? [`## ${heading}\n`, ...items.map((item) => `- ${asText(item)}`)].join('\n') : '';
}

/** Titles and messages come from outside, and must not turn into links, images or headings. */
function asText(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*[<]/g, '\\$&');
}
