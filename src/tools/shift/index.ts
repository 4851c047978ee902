export const shiftTools = [] as const;
