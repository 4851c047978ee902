export type KnowledgeServices = object;

export function createKnowledgeServices(_needs: object): KnowledgeServices {
  return {};
}
