export const logbookTools = [] as const;
