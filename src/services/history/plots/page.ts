// The chart as one page that can be zoomed and needs no network.
import { readFile } from 'node:fs/promises';
import { lazily } from '../../../core/waiting.js';
import type { Chart } from './chart.js';
import { echartsPath, layOut } from './echarts-option.js';

const library = lazily(() => readFile(echartsPath(), 'utf8'));

export async function pageOf(chart: Chart): Promise<string> {
  const { option, height } = layOut(chart);
  const axes = chart.panels.map((_, index) => index);
  const sharesTime = chart.panels.every((panel) => panel.x.isTime);
  const hasDots = chart.panels.some((panel) => panel.curves.some((curve) => curve.style === 'dots'));
  const interactive = {
    ...option,
    tooltip: { trigger: hasDots ? 'item' : 'axis', confine: true, axisPointer: { axis: 'x' } },
    dataZoom: (sharesTime ? [axes] : axes).map((xAxisIndex) => ({
      type: 'inside',
      xAxisIndex,
      filterMode: 'none',
    })),
  };
  // All outside text is in this JSON, which cannot end its element once it has no "<".
  const json = JSON.stringify(interactive).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'">
<title>ARGUS plot</title>
</head>
<body style="margin:0">
<div id="chart" style="height:${height}px;min-width:600px"></div>
<script type="application/json" id="option">${json}</script>
<script>${await library()}</script>
<script>
const chart = echarts.init(document.getElementById('chart'), null, { renderer: 'svg' });
chart.setOption(JSON.parse(document.getElementById('option').textContent));
const tellSize = () => parent.postMessage({ type: 'ui-size-change', payload: { height: ${height} } }, '*');
tellSize();
new ResizeObserver(() => {
  chart.resize();
  tellSize();
}).observe(document.body);
</script>
</body>
</html>
`;
}
