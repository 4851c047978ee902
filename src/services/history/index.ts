import type { Call } from '../../core/call.js';
import type { Archiver } from '../../providers/archiver/types.js';
import type { Epics } from '../../providers/epics/types.js';
import { Archive } from './archive.js';
import { Painter } from './plots/painter.js';
import type { Plot, PlotQuestion } from './plots/plot.js';
import { HistoryReports } from './reports.js';
import type { History } from './types.js';
import { type WatchQuestion, type WatchReport, watchPvs } from './watch.js';

export interface HistoryServices {
  history: History;
  historyReports: HistoryReports;
  plotHistory(question: PlotQuestion, call: Call): Promise<Plot>;
  watchPvs(question: WatchQuestion, call: Call): Promise<WatchReport>;
}

interface Needs {
  archiver: Archiver | undefined;
  epics: Epics | undefined;
  onClose(stop: () => Promise<void>): void;
}

export function createHistoryServices(needs: Needs): HistoryServices {
  const archive = new Archive(needs);
  const painter = new Painter();
  needs.onClose(() => painter.close());
  return {
    history: archive,
    historyReports: new HistoryReports(archive),
    async plotHistory(question, call): Promise<Plot> {
      const { plotHistory } = await import('./plots/plot.js');
      return plotHistory(archive, painter, question, call);
    },
    watchPvs: (question, call) => watchPvs(needs.epics, question, call),
  };
}
