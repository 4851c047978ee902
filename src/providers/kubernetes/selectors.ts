// Label selectors, such as `app=ioc,tier in (a, b),!canary`, matched without asking the API.
import type { Labels } from './types.js';

export interface Requirement {
  key: string;
  /** Empty when the label need only exist. */
  values: string[];
  negated: boolean;
}

const COMMA_OUTSIDE_BRACKETS = /,(?![^(]*\))/;
const REQUIREMENT = /^(!?)\s*([^\s=!]+)\s*(?:(==?|!=|in\b|notin\b)\s*\(?([^()]*)\)?)?$/;

export function parseSelector(selector: string): Requirement[] {
  const terms = selector.split(COMMA_OUTSIDE_BRACKETS).flatMap((term) => term.trim() || []);
  return terms.map((term) => {
    const [, absent, key = term, operator, values] = REQUIREMENT.exec(term) ?? [];
    return {
      key,
      values: values?.split(',').map((value) => value.trim()) ?? [],
      negated: absent === '!' || operator === '!=' || operator === 'notin',
    };
  });
}

export function meets(labels: Labels, requirements: readonly Requirement[]): boolean {
  return requirements.every(({ key, values, negated }) => {
    const value = labels[key];
    const isMet = value !== undefined && (values.length === 0 || values.includes(value));
    return isMet !== negated;
  });
}
