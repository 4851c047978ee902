# No image is published: build the Dockerfile, push it to your registry, and name it here.
image:
  repository: argus
  tag: "" # default: the chart's appVersion
  pullSecrets: []

# More than one needs Redis.
replicaCount: 1

# Redis or Valkey, through which replicas share confirmations, locks and jobs.
redis:
  url: ""
  # Or a Secret of your own, with the key ARGUS_REDIS_URL.
  existingSecret: ""

# Any setting of docs/settings.md, such as EPICS_CA_ADDR_LIST or ARCHIVER_BASE_URL.
env: {}
# Settings that are secret, such as ARGUS_API_KEYS or LOGBOOK_PASSWORD.
secrets: {}
# Or a Secret of your own that holds them.
existingSecret: ""

# The content of the site file: device_types, write_policy, probe_networks.
site: {}
# Procedure files, as text by file name.
procedures: {}

rbac:
  create: true
  # Where the IOCs run; the first is the default namespace. Default: the release's own.
  namespaces: []
  # Read Argo CD applications, in its namespace and the IOCs'. Not needed with ARGOCD_SERVER_URL.
  readApplications: true
  argocdNamespace: argocd
  # Read nodes, which exist outside any namespace. Without it, a lost node cannot be named as the cause.
  readNodes: true
  # Delete pods, for restart_ioc.
  restart: false
  # Scale and delete workloads, for remove_leftover_ioc.
  removeLeftovers: false
  # Run commands in pods, for check_connectivity from an IOC's side.
  exec: false

# Holds the audit log. Each replica has its own volume, which outlives the release.
persistence:
  size: 1Gi
  storageClass: ""

service:
  type: ClusterIP
  port: 8000

ingress:
  enabled: false
  className: nginx
  host: ""
  tlsSecret: ""
  annotations:
    # An SSE stream and its messages must reach one replica, and MCP clients keep no cookies.
    nginx.ingress.kubernetes.io/upstream-hash-by: $binary_remote_addr
    nginx.ingress.kubernetes.io/proxy-buffering: "off"
    nginx.ingress.kubernetes.io/proxy-body-size: 4m

resources:
  requests: { cpu: 100m, memory: 256Mi }
  limits: { memory: 1Gi }

# For manuals, an inventory or a certificate authority.
extraVolumes: []
extraVolumeMounts: []

podAnnotations: {}
nodeSelector: {}
tolerations: []
