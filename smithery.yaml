startCommand:
  type: stdio
  configSchema:
    type: object
    properties:
      demo:
        type: boolean
        default: false
        description: Serve a simulated beamline, and ignore every backend below.
      readOnly:
        type: boolean
        default: false
        description: Remove and refuse every write tool.
      epicsCaAddrList:
        type: string
        description: Where to search for Channel Access PVs (host or host:port, separated by spaces).
      epicsPvaAddrList:
        type: string
        description: Where to search for pvAccess PVs.
      channelfinderBaseUrl:
        type: string
        description: ChannelFinder, without /ChannelFinder.
      inventoryPath:
        type: string
        description: An epik8s beamline YAML, or an epics-containers services folder.
      archiverBaseUrl:
        type: string
        description: Archiver Appliance, without /retrieval.
      logbookBaseUrl:
        type: string
        description: Phoebus Olog, without /Olog.
      kubeconfig:
        type: string
        description: Kubeconfig file of the cluster that runs the IOCs.
      docsPath:
        type: string
        description: Folder of manuals.
  commandFunction: |-
    (config) => {
      const settings = {
        ARGUS_CONFIRM_WRITES: 'ask',
        ARGUS_READ_ONLY: config.readOnly && 'true',
        EPICS_CA_ADDR_LIST: config.epicsCaAddrList,
        EPICS_PVA_ADDR_LIST: config.epicsPvaAddrList,
        CHANNELFINDER_BASE_URL: config.channelfinderBaseUrl,
        ARGUS_INVENTORY_PATH: config.inventoryPath,
        ARCHIVER_BASE_URL: config.archiverBaseUrl,
        LOGBOOK_BASE_URL: config.logbookBaseUrl,
        KUBECONFIG: config.kubeconfig,
        DOCS_PATH: config.docsPath,
      };
      return {
        command: 'node',
        args: ['dist/argus.js', '--transport', 'stdio', ...(config.demo ? ['--demo'] : [])],
        env: Object.fromEntries(Object.entries(settings).filter(([, value]) => value)),
      };
    }
  exampleConfig:
    demo: true
