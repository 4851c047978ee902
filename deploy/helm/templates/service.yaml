apiVersion: v1
kind: Service
metadata: {{- include "argus.metadata" . | nindent 2 }}
spec:
  type: {{ .Values.service.type }}
  # An SSE stream and its messages must reach one replica.
  sessionAffinity: ClientIP
  selector: {{- include "argus.labels" . | nindent 4 }}
  ports:
    - { name: http, port: {{ .Values.service.port }}, targetPort: http }
{{- with .Values.ingress }}
{{- if .enabled }}
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "argus.metadata" $ | nindent 2 }}
  annotations: {{- toYaml .annotations | nindent 4 }}
spec:
  ingressClassName: {{ .className }}
  {{- if .tlsSecret }}
  tls:
    - { hosts: [{{ .host | quote }}], secretName: {{ .tlsSecret }} }
  {{- end }}
  rules:
    - host: {{ required "Set ingress.host." .host | quote }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: { name: {{ include "argus.name" $ }}, port: { name: http } }
{{- end }}
{{- end }}
