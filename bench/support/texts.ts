// Text that is generated, so that nothing can be tuned to it, and the same in every run.

const WORDS = (
  'magnet supply current water flow interlock reset cable valve pump gauge pressure beam orbit cavity phase ' +
  'motor limit camera trigger timing crate fuse relay filter strainer ramp cycle standby fault check replace'
).split(' ');

/** Prose in which a few words are in nearly every passage and most are rare, as in real manuals. */
export function prose(seed: number, wordCount: number): string {
  let state = seed + 1;
  return Array.from({ length: wordCount }, () => {
    state = (state * 48_271) % 2_147_483_647;
    const rank = Math.floor(20_000 ** ((state % 100_000) / 100_000)) - 1;
    return WORDS[rank] ?? `term${rank.toString(36)}`;
  }).join(' ');
}

/** Passage n is the only one about the device Qn. */
export function manuals(passageCount: number): Record<string, string> {
  const perFile = 50;
  const files: Record<string, string> = {};
  for (let passage = 1; passage <= passageCount; passage++) {
    const file = `manual-${Math.ceil(passage / perFile)}.md`;
    files[file] = `${files[file] ?? ''}## Servicing Q${passage}\n\n${prose(passage, 100)}.\n\n`;
  }
  return files;
}
