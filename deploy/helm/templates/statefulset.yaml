{{- $hasRedis := or .Values.redis.url .Values.redis.existingSecret .Values.secrets.ARGUS_REDIS_URL .Values.env.ARGUS_REDIS_URL }}
{{- if and (gt (int .Values.replicaCount) 1) (not $hasRedis) }}
{{- fail "Several replicas need redis.url or redis.existingSecret (ARGUS_REDIS_URL), or they would not share confirmations, locks and jobs." }}
{{- end }}
{{- $name := include "argus.name" . -}}
apiVersion: apps/v1
kind: StatefulSet
metadata: {{- include "argus.metadata" . | nindent 2 }}
spec:
  serviceName: {{ $name }}
  replicas: {{ .Values.replicaCount }}
  podManagementPolicy: Parallel
  selector:
    matchLabels: {{- include "argus.labels" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "argus.labels" . | nindent 8 }}
      annotations:
        # Settings are read at the start, so a change to them must restart the pods.
        checksum/settings: {{ include (print .Template.BasePath "/settings.yaml") . | sha256sum }}
        {{- with .Values.podAnnotations }}{{ toYaml . | nindent 8 }}{{ end }}
    spec:
      serviceAccountName: {{ $name }}
      # A service named "argus" or "loki" would otherwise add variables that look like settings.
      enableServiceLinks: false
      # A write in flight may take up to a minute.
      terminationGracePeriodSeconds: 75
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: { type: RuntimeDefault }
      imagePullSecrets: {{ toJson .Values.image.pullSecrets }}
      nodeSelector: {{ toJson .Values.nodeSelector }}
      tolerations: {{ toJson .Values.tolerations }}
      containers:
        - name: argus
          image: "{{ .Values.image.repository }}:{{ .Values.image.tag | default .Chart.AppVersion }}"
          args: [--transport, http, --host, 0.0.0.0, --port, "8000"]
          ports:
            - { name: http, containerPort: 8000 }
          envFrom:
            - configMapRef: { name: {{ $name }} }
            - secretRef: { name: {{ $name }} }
            {{- with .Values.existingSecret }}
            - secretRef: { name: {{ . }} }
            {{- end }}
          env:
            - { name: ARGUS_STATE_DIR, value: /var/lib/argus }
            {{- with .Values.redis.existingSecret }}
            - name: ARGUS_REDIS_URL
              valueFrom: { secretKeyRef: { name: {{ . }}, key: ARGUS_REDIS_URL } }
            {{- end }}
          readinessProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 5
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            initialDelaySeconds: 10
            timeoutSeconds: 5
          resources: {{ toJson .Values.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: state, mountPath: /var/lib/argus }
            - { name: tmp, mountPath: /tmp }
            - { name: site, mountPath: /etc/argus/site, readOnly: true }
            - { name: procedures, mountPath: /etc/argus/procedures, readOnly: true }
            {{- with .Values.extraVolumeMounts }}{{ toYaml . | nindent 12 }}{{ end }}
      volumes:
        - { name: tmp, emptyDir: {} }
        - { name: site, configMap: { name: {{ $name }}-site } }
        - { name: procedures, configMap: { name: {{ $name }}-procedures } }
        {{- with .Values.extraVolumes }}{{ toYaml . | nindent 8 }}{{ end }}
  volumeClaimTemplates:
    - metadata: { name: state }
      spec:
        accessModes: [ReadWriteOnce]
        {{- with .Values.persistence.storageClass }}
        storageClassName: {{ . }}
        {{- end }}
        resources:
          requests: { storage: {{ .Values.persistence.size }} }
