import type { Prompt } from '../tool.js';

export const prompts: readonly Prompt[] = [
  {
    name: 'what_is_wrong',
    title: 'What is wrong with…',
    description: "Find the cause of one device's trouble, and what to do next.",
    arguments: [{ name: 'device', description: 'A device, IOC or PV name, such as QF12', required: true }],
    text: ({ device }) =>
      `What is wrong with ${device}? Call diagnose_device. Give me the verdict first, then the evidence for the root cause and the next step. Say whether it has happened before, and what could not be checked. Change nothing.`,
  },
  {
    name: 'what_changed',
    title: 'What changed?',
    description: 'See what changed, and what went first.',
    arguments: [
      { name: 'subject', description: 'A device, IOC or zone. Default: the whole machine', required: false },
      {
        name: 'since',
        description: 'A time, or an age such as -2h. Default: the last hour',
        required: false,
      },
    ],
    text: ({ subject, since }) =>
      `What changed on ${subject || 'the whole machine'} ${since ? `since ${since}` : 'in the last hour'}? Call what_changed. Tell me what went first, then the rest in order. Say where clocks make the order uncertain, and do not blame a change only because it came earlier.`,
  },
  {
    name: 'shift_handover',
    title: 'Shift handover',
    description: 'Draft the handover: what happened, and what is still open.',
    arguments: [{ name: 'hours', description: 'Length of the shift. Default: 8', required: false }],
    text: ({ hours }) =>
      `Prepare the handover for the last ${hours || 8} hours. Call shift_report. Start with what is still open, then what happened. Show me the text, and post it to the logbook only if I say so.`,
  },
];
