export const diagnosisTools = [] as const;
