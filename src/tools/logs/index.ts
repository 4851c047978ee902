export const logTools = [] as const;
