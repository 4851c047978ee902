// Host and Origin checks, which keep a web page in an operator's browser away from the machine.
import { isIPv4 } from 'node:net';

export function isLoopback(hostname: string): boolean {
  return (
    ['localhost', '::1', '[::1]'].includes(hostname) || (isIPv4(hostname) && hostname.startsWith('127.'))
  );
}

export interface HostRules {
  onLoopback: boolean;
  /** Each `host` or `host:port`. */
  allowed: readonly string[];
}

/** Names the header that is foreign, if one is. */
export function foreignHeader(
  { host = '', origin }: { host?: string; origin?: string },
  { onLoopback, allowed }: HostRules,
): 'Host' | 'Origin' | undefined {
  const isListed = (url: URL): boolean =>
    allowed.some((entry) => [url.host, url.hostname].includes(entry.toLowerCase().replace(/:(80|443)$/, '')));
  const target = /^[\w.:[\]-]+$/.test(host) ? urlOf(`http://${host}`) : undefined;
  const isOurs = target !== undefined && (isLoopback(target.hostname) || isListed(target));
  if (!isOurs && (onLoopback || allowed.length > 0)) return 'Host';
  if (origin === undefined) return undefined;
  // After DNS rebinding Origin equals Host, so their being equal counts only for a name that we know.
  const page = urlOf(origin);
  return page && (isListed(page) || (isOurs && page.host === target.host)) ? undefined : 'Origin';
}

function urlOf(text: string): URL | undefined {
  return URL.canParse(text) ? new URL(text) : undefined;
}
