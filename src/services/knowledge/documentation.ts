import { type Backend, configured } from '../../core/errors.js';
import { rounded } from '../../core/numbers.js';
import type { Settings } from '../../core/settings.js';
import { DOCUMENTATION, type PassageSource } from '../../providers/documents/types.js';
import { KNOWLEDGE_HUB } from '../../providers/knowledge-hub/types.js';
import { RAGFLOW } from '../../providers/ragflow/index.js';
import type { Documentation, DocumentationResult } from './types.js';

export interface DocumentationNeeds {
  settings: Pick<Settings, 'DOCUMENTATION_BACKEND'>;
  localDocuments: PassageSource | undefined;
  ragflow: PassageSource | undefined;
  hub: PassageSource | undefined;
}

export function createDocumentation(needs: DocumentationNeeds): Documentation {
  const backends: Record<Settings['DOCUMENTATION_BACKEND'], [PassageSource | undefined, Backend]> = {
    local: [needs.localDocuments, DOCUMENTATION],
    ragflow: [needs.ragflow, RAGFLOW],
    knowledge_hub: [needs.hub, { ...KNOWLEDGE_HUB, code: DOCUMENTATION.code }],
  };
  const [source, backend] = backends[needs.settings.DOCUMENTATION_BACKEND];
  return {
    async search(query, limit, read): Promise<DocumentationResult> {
      const { passages, notes } = await configured(source, backend).passages(query, limit, read);
      return {
        results: passages.map(({ source, excerpt, score }) => ({
          source_path: source,
          excerpt,
          score: rounded(score),
        })),
        notes: notes.length > 0 ? notes : undefined,
      };
    },
  };
}
