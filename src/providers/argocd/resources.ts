// Applications as Kubernetes resources, which needs no Argo CD token.
import type { ReadOptions } from '../../core/call.js';
import { unique } from '../../core/collections.js';
import { BackendError } from '../../core/errors.js';
import { counted } from '../../core/text.js';
import { lazily } from '../../core/waiting.js';
import { route } from '../http/requests.js';
import { ForbiddenError, isOutOfReach, NotFoundError } from '../kubernetes/api.js';
import type { Kubernetes } from '../kubernetes/types.js';
import {
  type Application,
  type ApplicationList,
  type ApplicationName,
  ARGOCD,
  type ArgoCd,
} from './types.js';

const wire = lazily(() => import('./wire.js'));

export class ArgoCdResources implements ArgoCd {
  readonly via = 'kubernetes';

  constructor(
    private readonly kubernetes: Kubernetes,
    private readonly ownNamespace: string,
  ) {}

  async check(read: ReadOptions): Promise<string> {
    const { items, gap } = await this.applications([], read);
    if (gap) throw gap;
    return `${counted(items.length, 'application')} in namespace ${this.ownNamespace}, through Kubernetes`;
  }

  async application(
    { name, namespace = this.ownNamespace }: ApplicationName,
    read: ReadOptions,
  ): Promise<Application | undefined> {
    const { applicationSchema } = await wire();
    return this.kubernetes
      .object(pathIn(namespace) + route`/${name}`, applicationSchema, read)
      .catch((error: unknown) => {
        throw asArgoCdError(error);
      });
  }

  async applications(namespaces: readonly string[], read: ReadOptions): Promise<ApplicationList> {
    const { applicationSchema } = await wire();
    let gap: BackendError | undefined;
    const lists = unique([this.ownNamespace, ...namespaces]).map((namespace) =>
      this.kubernetes.objects(pathIn(namespace), applicationSchema, read).catch((error: unknown) => {
        if (!isOutOfReach(error)) throw asArgoCdError(error);
        // A role usually covers only the one namespace in which its site keeps applications.
        if (namespace === this.ownNamespace) gap = asArgoCdError(error);
        return [];
      }),
    );
    return { items: (await Promise.all(lists)).flat(), gap };
  }
}

function pathIn(namespace: string): string {
  return route`/apis/argoproj.io/v1alpha1/namespaces/${namespace}/applications`;
}

/** Anything but a backend's failure, such as a cancellation, is thrown on as it is. */
function asArgoCdError(error: unknown): BackendError {
  if (!(error instanceof BackendError)) throw error;
  if (error instanceof NotFoundError) {
    const message =
      'Argo CD is not configured, and this cluster has no Application resources. Set ARGOCD_SERVER_URL.';
    return new BackendError(ARGOCD, 'unconfigured', message);
  }
  const ending = error instanceof ForbiddenError ? 'auth_error' : error.failure;
  return new BackendError(ARGOCD, ending, `Argo CD's applications cannot be read. ${error.message}`);
}
