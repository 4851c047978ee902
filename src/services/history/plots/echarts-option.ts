// Lays a chart out for ECharts. The option is plain JSON, so that the page can take it as it is.
import { createRequire } from 'node:module';
import type { EChartsOption, SeriesOption, XAXisComponentOption, YAXisComponentOption } from 'echarts';
import { unique } from '../../../core/collections.js';
import { shorten } from '../../../core/text.js';
import type { Axis, Chart, Curve, Panel, Xy } from './chart.js';
import { withReadableScales } from './scales.js';

export const WIDTH = 900;

/** Okabe and Ito's colours, which colour-blind readers can tell apart. */
const COLOURS = ['#0072b2', '#d55e00', '#009e73', '#cc79a7', '#e69f00', '#56b4e9'];
const INK = '#222';
const MARGIN = { left: 100, right: 40 };
const HEIGHT = { titles: 58, legendRow: 24, aboveAxis: 30, belowAxis: 46, allPanels: 330, leastPanel: 110 };
const LEGEND_WIDTH = { perEntry: 45, perCharacter: 8 };
const MAX_MARKED_POINTS = 60;
const MAX_LENGTH = { title: 90, subtitle: 140, name: 100, state: 14 };

/** A tick names the largest unit that changes at it. */
const TIME_TICKS = {
  year: '{yyyy}-{MM}-{dd}',
  month: '{yyyy}-{MM}-{dd}',
  day: '{MMM} {d}',
  hour: '{HH}:{mm}',
  minute: '{HH}:{mm}',
  second: '{HH}:{mm}:{ss}',
  millisecond: '{HH}:{mm}:{ss}.{SSS}',
};

/** The one file of ECharts that the worker runs and the page embeds. */
export function echartsPath(): string {
  return createRequire(import.meta.url).resolve('echarts/dist/echarts.common.min');
}

export function layOut({ title, subtitle, ...chart }: Chart): { option: EChartsOption; height: number } {
  const panels = chart.panels.map(withReadableScales);
  const names = unique(panels.flatMap((panel) => panel.curves.map(nameOf)));
  const top = HEIGHT.titles + HEIGHT.legendRow * legendRows(names);
  const panelHeight = Math.max(HEIGHT.leastPanel, Math.round(HEIGHT.allPanels / panels.length));
  const pitch = HEIGHT.aboveAxis + panelHeight + HEIGHT.belowAxis;
  const colourOf = (curve: Curve): string => COLOURS[names.indexOf(nameOf(curve)) % COLOURS.length] ?? INK;
  const option: EChartsOption = {
    animation: false,
    useUTC: true,
    backgroundColor: '#fff',
    textStyle: { fontFamily: 'DejaVu Sans Condensed, Arial, sans-serif', color: INK },
    title: {
      text: plain(title, MAX_LENGTH.title),
      subtext: plain(subtitle, MAX_LENGTH.subtitle),
      left: 'center',
      top: 8,
      textStyle: { color: INK, fontSize: 16, fontWeight: 'normal' },
    },
    legend: {
      data: names,
      top: HEIGHT.titles,
      left: 'center',
      icon: 'rect',
      itemWidth: 18,
      itemHeight: 6,
      itemGap: 12,
    },
    grid: panels.map((_, index) => ({
      ...MARGIN,
      top: top + index * pitch + HEIGHT.aboveAxis,
      height: panelHeight,
    })),
    xAxis: panels.map(xAxisOf),
    yAxis: panels.map(yAxisOf),
    series: panels.flatMap((panel, index) =>
      panel.curves
        .flatMap((curve) => [...bandOf(curve), seriesOf(curve, panel.y)].map((series) => ({ series, curve })))
        .map(({ series, curve }) => ({
          ...series,
          name: nameOf(curve),
          color: colourOf(curve),
          xAxisIndex: index,
          yAxisIndex: index,
        })),
    ) as SeriesOption[],
  };
  return { option, height: top + panels.length * pitch + 4 };
}

function xAxisOf({ x }: Panel, gridIndex: number): XAXisComponentOption {
  const common = {
    ...axisOf(x, gridIndex),
    nameLocation: 'middle',
    nameGap: 26,
    splitLine: { show: true, lineStyle: { color: '#eee' } },
  } as const;
  if (!x.isTime) return { ...common, type: 'value', scale: true };
  return { ...common, type: 'time', splitNumber: 8, axisLabel: { formatter: TIME_TICKS, hideOverlap: true } };
}

function yAxisOf({ y, curves }: Panel, gridIndex: number): YAXisComponentOption {
  const common = { ...axisOf(y, gridIndex), nameGap: 12, nameTextStyle: { align: 'left' } } as const;
  if (y.states)
    return { ...common, type: 'category', data: y.states.map((state) => plain(state, MAX_LENGTH.state)) };
  return { ...common, type: 'value', splitNumber: 4, scale: curves.every((curve) => curve.style !== 'bars') };
}

function axisOf({ label, bounds }: Axis, gridIndex: number): object {
  const axisLine = { show: true, onZero: false };
  return { gridIndex, name: plain(label, MAX_LENGTH.name), min: bounds?.[0], max: bounds?.[1], axisLine };
}

function seriesOf({ style, points, gaps = [] }: Curve, y: Axis): SeriesOption {
  // Against an axis of states, ECharts would hold the time between points instead of the value.
  const data = (y.states ? withCorners(points) : points).map(([x, value]) => [x, drawable(value)]);
  if (style === 'dots')
    return { type: 'scatter', data, symbol: 'rect', symbolSize: 4, itemStyle: { opacity: 0.6 } };
  if (style === 'bars') return { type: 'bar', data, barCategoryGap: '8%' };
  return {
    type: 'line',
    data,
    step: style === 'steps' && !y.states && 'end',
    showSymbol: false,
    lineStyle: { width: y.states || points.length <= MAX_MARKED_POINTS ? 2 : 1.2, join: 'bevel' },
    markArea: {
      silent: true,
      // The border keeps a gap of less than a pixel in sight.
      itemStyle: { color: 'rgba(120,120,120,0.18)', borderColor: 'rgba(120,120,120,0.3)', borderWidth: 1 },
      data: gaps.map(([from, to]) => [{ xAxis: from }, { xAxis: to }]),
    },
  };
}

/** A band is an area stacked on its lower edge. The edges are drawn too, or a narrow spike would fade. */
function bandOf({ name, range }: Curve): SeriesOption[] {
  if (!range) return [];
  const edge = {
    type: 'line',
    stack: name,
    stackStrategy: 'all',
    showSymbol: false,
    silent: true,
    tooltip: { show: false },
    lineStyle: { width: 1, opacity: 0.5, join: 'bevel' },
  } as const;
  return [
    { ...edge, data: range.map(([x, min]) => [x, drawable(min)]) },
    { ...edge, data: range.map(([x, min, max]) => [x, drawable(max - min)]), areaStyle: { opacity: 0.2 } },
  ];
}

function withCorners(points: Xy[]): Xy[] {
  return points.flatMap((point, index): Xy[] => [point, [(points[index + 1] ?? point)[0], point[1]]]);
}

function drawable(value: number): number | null {
  return Number.isFinite(value) ? value : null;
}

function legendRows(names: string[]): number {
  let rows = 1;
  let used = 0;
  for (const { length } of names) {
    const width = LEGEND_WIDTH.perEntry + length * LEGEND_WIDTH.perCharacter;
    if (used > 0 && used + width > WIDTH) {
      rows++;
      used = 0;
    }
    used += width;
  }
  return rows;
}

function nameOf(curve: Curve): string {
  return plain(curve.name, MAX_LENGTH.name);
}

/** XML can hold neither control characters nor non-characters. */
function plain(text: string, maxLength: number): string {
  const drawn = shorten(text.replace(/[\p{Cc}\p{Noncharacter_Code_Point}]/gu, ' '), maxLength);
  // ECharts keys plain objects by text, where `__proto__` or `constructor` would find what every object inherits.
  return drawn in Object.prototype ? `${drawn} ` : drawn;
}
