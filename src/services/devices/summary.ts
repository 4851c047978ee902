import { redactText } from '../../core/redaction.js';
import type { Channel } from '../../providers/channelfinder/types.js';
import type { Device } from './types.js';

/** A device as results show it. */
export interface DeviceSummary {
  name: string;
  device_class: string | null;
  primary_pv: string | null;
  ioc_name: string | null;
  pod_name: string | null;
  namespace: string | null;
  argocd_app: string | null;
  git_repo: string | null;
  rack: string | null;
  owner: string | null;
  network_location: string | null;
  documentation_refs: string[];
  tags: readonly string[];
  properties: Record<string, string>;
  pv_names: string[];
}

export function summaryOf(device: Device): DeviceSummary {
  return {
    name: device.name,
    device_class: device.deviceClass ?? null,
    primary_pv: device.primaryPv ?? null,
    ioc_name: device.ioc?.name ?? null,
    pod_name: device.podName ?? null,
    namespace: device.ioc?.namespace ?? device.properties.k8sNamespace ?? null,
    argocd_app: device.argocdApp ?? null,
    git_repo: device.gitRepo ? redactText(device.gitRepo) : null,
    rack: device.rack ?? null,
    owner: device.owner ?? null,
    network_location: device.networkLocation ?? null,
    documentation_refs: device.documentationRefs.map(redactText),
    tags: device.tags,
    properties: shownProperties(device.properties),
    pv_names: device.pvs.map(({ name }) => name),
  };
}

/** A site can have recsync copy an IOC's environment variables into properties. */
export function shownProperties(properties: Channel['properties']): Record<string, string> {
  const hide = ([key, value]: [string, string]): [string, string] => [
    key,
    redactText(`${key}=${value}`).slice(key.length + 1),
  ];
  return Object.fromEntries(Object.entries(properties).map(hide));
}
