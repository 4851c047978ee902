// A chart as plain data. The picture and the page are both drawn from it.

/** A y that is not finite breaks the line. */
export type Xy = [x: number, y: number];

export interface Curve {
  name: string;
  /** `steps` holds each value until the next. */
  style: 'line' | 'steps' | 'dots' | 'bars';
  points: Xy[];
  /** The extremes of binned samples, drawn as a band behind their mean. */
  range?: [x: number, min: number, max: number][];
  /** Stretches of x that are shaded as having no data. */
  gaps?: [from: number, to: number][];
}

export interface Axis {
  label: string;
  isTime?: boolean;
  bounds?: [min: number, max: number];
  /** The names of the values 0, 1, 2 and so on. */
  states?: string[];
}

export interface Panel {
  x: Axis;
  y: Axis;
  curves: Curve[];
}

/** Panels are stacked from top to bottom. */
export interface Chart {
  title: string;
  subtitle: string;
  panels: Panel[];
}
