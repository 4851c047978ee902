export const knowledgeTools = [] as const;
