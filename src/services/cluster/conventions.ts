// How a site's selector, and the epik8s and epics-containers charts, tie pods and workloads to IOCs.
import { meets, parseSelector, type Requirement } from '../../providers/kubernetes/selectors.js';
import type { Labels, Pod, Workload } from '../../providers/kubernetes/types.js';

const PLACEHOLDER = '{ioc_name}';
const INSTANCE = 'app.kubernetes.io/instance';
const CHART = 'app.kubernetes.io/name';
/** Archivers and gateways carry these too, so by themselves they do not make a pod an IOC. */
const COMMON_LABELS = ['app', INSTANCE, CHART];

export class Conventions {
  /** The selector's terms that are the same for every IOC. */
  private readonly fixed: Requirement[];
  /** The label that holds the IOC's name, and how to take the name from its value. */
  private readonly naming?: { key: string; pattern: RegExp };

  constructor(selectorTemplate: string) {
    const requirements = parseSelector(selectorTemplate);
    const templateOf = ({ values }: Requirement): string | undefined =>
      values.find((value) => value.includes(PLACEHOLDER));
    const naming = requirements.find(templateOf);
    this.fixed = requirements.filter((requirement) => !templateOf(requirement));
    if (!naming) return;
    const pattern = templateOf(naming)?.split(PLACEHOLDER).map(RegExp.escape).join('(.+)');
    this.naming = { key: naming.key, pattern: new RegExp(`^${pattern}$`) };
  }

  /** The IOC that these labels mark an object as. Undefined for anything that is not certainly an IOC. */
  iocOf(labels: Labels): string | undefined {
    const isMarkedBySite = this.fixed.length > 0 || !COMMON_LABELS.includes(this.naming?.key ?? '');
    return isMarkedBySite || byChart(labels) ? this.possibleIocOf(labels) : undefined;
  }

  /** The same, but also by a selector such as `app={ioc_name}`, which fits other pods too. */
  possibleIocOf(labels: Labels): string | undefined {
    return this.selected(labels) ?? byChart(labels);
  }

  /** The IOC name for which the configured selector would pick these labels. */
  private selected(labels: Labels): string | undefined {
    if (!this.naming || !meets(labels, this.fixed)) return undefined;
    return this.naming.pattern.exec(labels[this.naming.key] ?? '')?.[1];
  }

  /** Every name by which an object may be an IOC's, the most reliable first. */
  namesOf(object: Pod | Workload): (string | undefined)[] {
    const { name, labels } = object;
    const ofStatefulSet = 'phase' in object ? name.replace(/-0$/, '') : name;
    return [this.selected(labels), this.iocOf(labels), ofStatefulSet, labels[INSTANCE], labels.app, name];
  }
}

function byChart(labels: Labels): string | undefined {
  const isEpik8s = labels[CHART] === 'ioc-chart';
  if (isEpik8s && labels[INSTANCE]) return labels[INSTANCE];
  // epics-containers wrote `is_ioc` until late 2025.
  const isEpicsContainers = [labels.ioc, labels.is_ioc].some((flag) => flag?.toLowerCase() === 'true');
  return isEpicsContainers ? (labels.app ?? labels[INSTANCE]) : undefined;
}
