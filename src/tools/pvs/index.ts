export const pvTools = [] as const;
