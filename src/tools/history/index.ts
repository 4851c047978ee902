export const historyTools = [] as const;
