/** Stands in for a search engine: the share of the query's words that occur in the text, from 0 to 1. */
export function shareOfWords(query: string, text: string): number {
  const words = query.toLowerCase().split(/\s+/);
  const lowered = text.toLowerCase();
  return words.filter((word) => lowered.includes(word)).length / words.length;
}
