// Which names of settings, variables and flags hold a secret.

/** Where a secret stands in a text. Lists of them are in order, and never overlap. */
export interface Span {
  start: number;
  end: number;
}

export const PASSWORD = 'pass(?:wor[dt]|wd|phrase|code)';
const KEY_KIND = 'api|access|private|secret|auth|account|encryption|ssh|licen[sc]e|signing|tls';
const KEY = `(?:${KEY_KIND})[_.-]?key|api key|key-data|snmp[_.-]?community`;
/** Alone, PW is a pulse width. */
const ACCOUNT_PW = '(?:db|bind|root|admin|user|login)[_-]?pw';
/** Whose or in what form it is: `TOKEN_GITLAB`. Other words point at a secret and are none: `password_file`. */
const WHICH = '(?:[_-](?:db|admin|root|git|github|gitlab|prod|test|old|new|value|hash|base|base64|b64))?';
export const SURE_ENDING = `(?:${PASSWORD}|${ACCOUNT_PW}|secret|credential|${KEY})s?\\d?${WHICH}`;
/** The further endings also occur in PV names and prose: a low pass, the first pass, an unexpected token. */
export const ANY_ENDING = `(?:${SURE_ENDING}|tokens?${WHICH}|pass|pwd|psw|psk|auth)`;

const SURE_NAME = new RegExp(`${SURE_ENDING}$`, 'i');
const SECRET_NAME = new RegExp(`${ANY_ENDING}$`, 'i');
const OTHER_PASS = /(?:low|high|band|all|by|com|sur|over|first|second|last|single|double|multi)[_.-]?pass$/i;

export function isSurelySecret(name: string): boolean {
  return SURE_NAME.test(name);
}

export function mayBeSecret(name: string): boolean {
  return SECRET_NAME.test(name) && !OTHER_PASS.test(name);
}
