// ChannelFinder's globs: how to write text into one, and how to match one here.
import { invalid } from '../../core/errors.js';

/** Each one multiplies the ways in which a name can fail to match. */
const MAX_STARS = 10;
const MAX_ALTERNATIVES = 100;
/** Braces without a comma are part of the name at some sites: `SR:C01-MG{PS:QH1A}I-SP`. */
const ALTERNATIVES = /\{([^{}]*,[^{}]*)\}/;

/** A glob that matches `text` and nothing else. */
export function literal(text: string): string {
  return text.replace(/[\\*?]/g, '\\$&');
}

/** `A{1,2}` gives `A1` and `A2`. */
export function expandAlternatives(pattern: string): string[] {
  const group = ALTERNATIVES.exec(pattern);
  if (!group) return [pattern];
  const before = pattern.slice(0, group.index);
  const after = pattern.slice(group.index + group[0].length);
  const globs: string[] = [];
  for (const choice of (group[1] ?? '').split(',')) {
    if (globs.push(...expandAlternatives(before + choice.trim() + after)) > MAX_ALTERNATIVES) {
      throw invalid(`The pattern has more than ${MAX_ALTERNATIVES} alternatives. Use a wildcard instead.`);
    }
  }
  return globs;
}

/** Matches a whole text against any of `globs`. */
export function globPattern(globs: readonly string[], { byLevel = false, flags = 'i' } = {}): RegExp {
  return new RegExp(`^(?:${globs.map((glob) => sourceOf(glob, byLevel)).join('|')})$`, `s${flags}`);
}

function sourceOf(glob: string, byLevel: boolean): string {
  if ((glob.replace(/\\./gs, '').match(/\*+/g)?.length ?? 0) > MAX_STARS) {
    throw invalid(`The pattern has more than ${MAX_STARS} wildcards. Use fewer.`);
  }
  return glob.replace(/([*?]+)|\\?(.)/gs, (_match, wildcards: string | undefined, character: string) => {
    if (!wildcards) return RegExp.escape(character);
    const anything = byLevel && !wildcards.includes('**') ? '[^:]' : '.';
    const least = wildcards.replaceAll('*', '').length;
    return `${anything}{${least}${wildcards.includes('*') ? ',' : ''}}`;
  });
}
