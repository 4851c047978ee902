export const deviceTools = [] as const;
