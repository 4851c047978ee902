// A report is abridged in steps until it fits.

/** How much of each part is shown. */
export interface Size {
  pvs: number;
  points: number;
  /** Undefined for the whole log. */
  logLines?: number;
  entries: number;
  passages: number;
  events: number;
  findings: number;
  properties: number;
  /** Of any quoted text. */
  textLength: number;
}

export const FULL: Size = {
  pvs: 30,
  points: 60,
  entries: 20,
  passages: 3,
  events: 40,
  findings: 25,
  properties: 1000,
  textLength: 5000,
};

/** The first that fits is used. */
export const SIZES: readonly Size[] = [
  {
    pvs: 30,
    points: 12,
    logLines: 10,
    entries: 5,
    passages: 3,
    events: 10,
    findings: 6,
    properties: 20,
    textLength: 400,
  },
  {
    pvs: 30,
    points: 6,
    logLines: 6,
    entries: 3,
    passages: 2,
    events: 8,
    findings: 5,
    properties: 10,
    textLength: 300,
  },
  {
    pvs: 12,
    points: 6,
    logLines: 4,
    entries: 2,
    passages: 1,
    events: 6,
    findings: 4,
    properties: 6,
    textLength: 250,
  },
  {
    pvs: 6,
    points: 3,
    logLines: 3,
    entries: 1,
    passages: 1,
    events: 4,
    findings: 3,
    properties: 0,
    textLength: 160,
  },
];

export const SMALLEST: Size = {
  pvs: 2,
  points: 1,
  logLines: 1,
  entries: 1,
  passages: 1,
  events: 2,
  findings: 2,
  properties: 0,
  textLength: 80,
};
