export const clusterTools = [] as const;
