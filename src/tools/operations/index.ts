export const operationTools = [] as const;
