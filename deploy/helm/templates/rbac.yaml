{{- define "argus.iocRules" -}}
- { apiGroups: [""], resources: [pods], verbs: [get, list] }
- { apiGroups: [""], resources: [pods/log], verbs: [get] }
- { apiGroups: [""], resources: [events, configmaps], verbs: [list] }
- { apiGroups: [apps], resources: [statefulsets, deployments], verbs: [get, list] }
{{- if .readApplications }}
- { apiGroups: [argoproj.io], resources: [applications], verbs: [get, list] }
{{- end }}
{{- if .restart }}
- { apiGroups: [apps], resources: [replicasets, daemonsets], verbs: [get] }
- { apiGroups: [""], resources: [pods], verbs: [delete] }
{{- end }}
{{- if .removeLeftovers }}
- { apiGroups: [apps], resources: [statefulsets, deployments], verbs: [delete] }
- { apiGroups: [apps], resources: [statefulsets/scale, deployments/scale], verbs: [patch] }
{{- end }}
{{- if .exec }}
- { apiGroups: [""], resources: [pods/exec], verbs: [get, create] }
{{- end }}
{{- end -}}

apiVersion: v1
kind: ServiceAccount
metadata: {{- include "argus.metadata" . | nindent 2 }}
{{- if .Values.rbac.create }}
{{- range .Values.rbac.namespaces | default (list .Release.Namespace) }}
{{- include "argus.role" (dict "root" $ "purpose" "iocs" "namespace" . "rules" (include "argus.iocRules" $.Values.rbac)) }}
{{- end }}
{{- with and .Values.rbac.readApplications .Values.rbac.argocdNamespace }}
{{- $rules := "- { apiGroups: [argoproj.io], resources: [applications], verbs: [get, list] }" }}
{{- include "argus.role" (dict "root" $ "purpose" "applications" "namespace" . "rules" $rules) }}
{{- end }}
{{- if .Values.rbac.readNodes }}
{{- $rules := `- { apiGroups: [""], resources: [nodes], verbs: [get, list] }` }}
{{- include "argus.role" (dict "root" $ "purpose" "nodes" "rules" $rules) }}
{{- end }}
{{- end }}
