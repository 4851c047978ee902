// The parts of undici that requests need. Its index also loads fetch, WebSocket, caches and mocks, which
// takes three times as long and holds up every other call meanwhile.
declare module 'undici/lib/dispatcher/dispatcher.js' {
  export { Dispatcher as default } from 'undici';
}

declare module 'undici/lib/dispatcher/agent.js' {
  export { Agent as default } from 'undici';
}

declare module 'undici/lib/dispatcher/env-http-proxy-agent.js' {
  export { EnvHttpProxyAgent as default } from 'undici';
}

declare module 'undici/lib/api/index.js' {
  const methods: Pick<import('undici').Dispatcher, 'request' | 'connect'>;
  export default methods;
}
