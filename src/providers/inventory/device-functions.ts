/** By `devgroup`: each `devfunc`, with the text that marks it in a device's name. The first that fits wins. */
const RULES = new Map<string | undefined, Record<string, RegExp>>([
  [
    'mag',
    {
      COR: /HCV|HCOR|VCOR|HCR|VCR|CHH|CVV/,
      QUA: /QUA|QSK/,
      DIP: /DIP|DPL|DHS|DHR|DHP/,
      SOL: /SOL/,
      SEX: /SEX/,
      UFS: /UFS/,
    },
  ],
  ['vac', { ion: /SIP/ }],
  ['mot', { SLT: /SLT/, FLG: /FLG/, MIR: /MIR/, HMOT: /HMOT/, VMOT: /VMOT/, MOT: /^/ }],
]);

export function devfuncOf(devgroup: string | undefined, name: string, iocprefix = ''): string | undefined {
  const rules = RULES.get(devgroup) ?? {};
  // A mirror's axes are often marked only in their IOC's prefix.
  const textFor = (devfunc: string): string => (devfunc === 'MIR' ? `${iocprefix}:${name}` : name);
  return Object.keys(rules).find((devfunc) => rules[devfunc]?.test(textFor(devfunc)));
}
