{{- $settings := dict "K8S_NAMESPACE_DEFAULT" (.Values.rbac.namespaces | default (list .Release.Namespace) | first) }}
{{- $_ := set $settings "ARGOCD_NAMESPACE" .Values.rbac.argocdNamespace }}
{{- if .Values.site }}{{ $_ := set $settings "ARGUS_SITE_FILE" "/etc/argus/site/site.yaml" }}{{ end }}
{{- if .Values.procedures }}{{ $_ := set $settings "ARGUS_PROCEDURES_PATH" "/etc/argus/procedures" }}{{ end -}}
apiVersion: v1
kind: ConfigMap
metadata: {{- include "argus.metadata" . | nindent 2 }}
data:
  {{- range $name, $value := mergeOverwrite $settings .Values.env }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}
---
apiVersion: v1
kind: Secret
metadata: {{- include "argus.metadata" . | nindent 2 }}
stringData:
  {{- range $name, $value := .Values.secrets }}
  {{ $name }}: {{ $value | quote }}
  {{- end }}
  {{- with .Values.redis.url }}
  ARGUS_REDIS_URL: {{ . | quote }}
  {{- end }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "argus.name" . }}-site
  namespace: {{ .Release.Namespace }}
data:
  site.yaml: {{ .Values.site | toYaml | quote }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ include "argus.name" . }}-procedures
  namespace: {{ .Release.Namespace }}
data: {{- .Values.procedures | toYaml | nindent 2 }}
