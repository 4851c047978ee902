// Applications through Argo CD's own API. `refresh` is never sent, because it starts a reconciliation.
import type { ReadOptions } from '../../core/call.js';
import { BackendError } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { lazily } from '../../core/waiting.js';
import { route } from '../http/requests.js';
import type { RestClient } from '../http/rest-client.js';
import {
  type Application,
  type ApplicationList,
  type ApplicationName,
  ARGOCD,
  type ArgoCd,
} from './types.js';

const FIX = 'ARGOCD_AUTH_TOKEN needs `applications, get` on its project.';

const wire = lazily(() => import('./wire.js'));

export class ArgoCdRest implements ArgoCd {
  readonly via = 'rest';

  constructor(
    private readonly rest: RestClient,
    readonly asResources: ArgoCd | undefined,
  ) {}

  async check(read: ReadOptions): Promise<string> {
    const { items, gap } = await this.applications([], read);
    if (gap) throw gap;
    return counted(items.length, 'application');
  }

  async application(
    { name, namespace }: ApplicationName,
    read: ReadOptions,
  ): Promise<Application | undefined> {
    const path = route`/api/v1/applications/${name}`;
    const reply = await this.rest.send({
      ...read,
      path,
      query: { appNamespace: namespace },
      expect: [403, 404],
    });
    if (reply.status === 404) return undefined;
    // Argo CD answers 403 for a missing application too, so that names cannot be guessed.
    if (reply.status === 403) {
      throw new BackendError(
        ARGOCD,
        'auth_error',
        `The Argo CD application ${name} was not found or not permitted. If it exists, ${FIX}`,
      );
    }
    return this.rest.parse(reply, (await wire()).applicationSchema);
  }

  async applications(_namespaces: readonly string[], read: ReadOptions): Promise<ApplicationList> {
    const items = await this.rest.json({ ...read, path: '/api/v1/applications' }, (await wire()).listSchema);
    if (items.length > 0) return { items };
    const message = `Argo CD lists no application: they were not found or not permitted. ${FIX}`;
    return { items, gap: new BackendError(ARGOCD, 'auth_error', message) };
  }
}
