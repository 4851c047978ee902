{{- define "argus.name" -}}
{{- contains "argus" .Release.Name | ternary .Release.Name (printf "%s-argus" .Release.Name) | trunc 52 | trimSuffix "-" -}}
{{- end }}

{{- define "argus.labels" -}}
app.kubernetes.io/name: argus
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "argus.metadata" -}}
name: {{ include "argus.name" . }}
namespace: {{ .Release.Namespace }}
labels: {{- include "argus.labels" . | nindent 2 }}
{{- end }}

{{/* A Role, or without a namespace a ClusterRole, bound to the service account. */}}
{{- define "argus.role" -}}
{{- $kind := .namespace | empty | ternary "ClusterRole" "Role" -}}
{{- $name := printf "%s-%s-%s" .root.Release.Namespace (include "argus.name" .root) .purpose }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}
metadata:
  name: {{ $name }}
  {{- with .namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{- include "argus.labels" .root | nindent 4 }}
rules: {{- .rules | trim | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $kind }}Binding
metadata:
  name: {{ $name }}
  {{- with .namespace }}
  namespace: {{ . }}
  {{- end }}
  labels: {{- include "argus.labels" .root | nindent 4 }}
roleRef: { apiGroup: rbac.authorization.k8s.io, kind: {{ $kind }}, name: {{ $name }} }
subjects:
  - { kind: ServiceAccount, name: {{ include "argus.name" .root }}, namespace: {{ .root.Release.Namespace }} }
{{- end }}
