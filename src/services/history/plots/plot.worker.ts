// Draws charts as PNG, off the main thread, with a packaged font and no browser.
import { createRequire } from 'node:module';
import { parentPort } from 'node:worker_threads';
import { Resvg } from '@resvg/resvg-js';
import type { Chart } from './chart.js';
import { echartsPath, layOut, WIDTH } from './echarts-option.js';

const load = createRequire(import.meta.url);
const echarts: typeof import('echarts') = load(echartsPath());
const font = {
  loadSystemFonts: false,
  fontFiles: [load.resolve('dejavu-fonts-ttf/ttf/DejaVuSansCondensed.ttf')],
};

function draw(chart: Chart): Uint8Array {
  const { option, height } = layOut(chart);
  const canvas = echarts.init(null, null, { renderer: 'svg', ssr: true, width: WIDTH, height });
  try {
    canvas.setOption(option);
    return new Resvg(canvas.renderToSVGString(), { font, logLevel: 'off' }).render().asPng();
  } finally {
    canvas.dispose();
  }
}

parentPort?.on('message', (chart: Chart) => parentPort?.postMessage(draw(chart)));
