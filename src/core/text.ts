/** Cuts text to `maxLength` characters, and marks the cut. */
export function shorten(text: string, maxLength: number): string {
  return text.length <= maxLength ? text : `${text.slice(0, maxLength - 1).toWellFormed()}…`;
}

/** "a, b, c and 4 more" */
export function listed(items: readonly string[], most = 10): string {
  const shown = items.slice(0, most).join(', ');
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

/** "1 device", "3 devices" */
export function counted(count: number, noun: string, plural = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : plural}`;
}

/** Matches a whole name, or any of several, in any case: QF12 in "SR:QF12:I" and "QF12,", but not in "QF120". */
export function wholeName(names: string | readonly string[]): RegExp {
  const choices = [names].flat().map(RegExp.escape).join('|');
  return new RegExp(`(?<![\\p{L}\\p{N}])(?:${choices})(?![\\p{L}\\p{N}])`, 'iu');
}
