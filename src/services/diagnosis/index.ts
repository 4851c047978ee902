export type DiagnosisServices = object;

export function createDiagnosisServices(_needs: object): DiagnosisServices {
  return {};
}
