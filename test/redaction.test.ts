import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { hideSecrets, REDACTED, redactText } from '../src/core/redaction.js';

/** In each case «…» marks what must go, and all else must stay. */
const SECRETS = {
  'boot log': [
    'epicsEnvSet("DB_PASSWORD", "«hunter two»")',
    'epicsEnvSet(API_TOKEN,«abcdef»)',
    'epicsEnvSet CAMERA_PASSWORD «letmein»',
    'dbpf("CAM1:PASSWORD", "«letmein»")',
    '+ export GIT_TOKEN=«a&b;c»',
    "Cloning into https://deploy:«p@ss!»@git.example.org/iocs/mag.git'...",
    'git clone https://«0123456789abcdef0123456789»@git.example.org/a.git',
    '2026-01-31T03:12:00.123456789Z   password: «correct horse battery»\r\nnext: 1',
    'login as admin password=«letmein» port=23',
    'INFO:root:password=«letmein»',
    'connect failed (user: admin, password: «letmein», host: ps1)',
    'got token: «9f8e7d6c5b4a» from the vault',
    'GET /data?access_token=«abc»&pv=SR:QF12:I',
    'Server=db;Uid=ioc;Pwd=«letmein»;Database=pvs',
    '> Authorization: Basic «YWRtaW46eA==»',
    'header Bearer «abc.def-123456» sent',
    'Cookie: «session=abc; other=1»',
    'using «ghp_0123456789abcdefABCDEF» and «glpat-0123456789abcdef»',
    'jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJvcCJ9.c2ln» expired',
  ],
  'values file': [
    'token: "«abc def»"\nbeamline: btf',
    'token: «letmein»\nbeamline: btf',
    '2026-01-02 03:00:01 error: token: «hunter2»',
    "auth:\n  rootPassword: '«it''s»'\n  username: root",
    '  password: «123456»',
    '  pass: «letmein»',
    '  - apiKey: «a, b; c»',
    '# password: «old one»',
    'db_pass: «letmein»',
    'bindPW: «letmein»\npassword_db: «letmein»\nSECRET_KEY_BASE: «abc»\nTOKEN_GITLAB=«abc»',
    'env:\n  - value: «two words»\n    name: DB_PASSWORD\n  - value: db1\n    name: DB_HOST',
    '- name: DB_HOST\n  value: db1\n- name: DB_PASSWORD\n  value: «abc»',
    'password: «no way in»',
    'password: «$ecret»',
    'password: «[abc]def»',
    'login: {user: op, password: «letmein», port: 23}',
    'env:\n  - name: DB_PASSWORD\n    value: «two words»\n  - name: DB_HOST\n    value: db1',
    'env:\n- name: DB_PASSWORD # rotated\n  # by hand\n  value: «abc»\n- name: HOST\n  value: db1',
    '2026-01-31T03:12:00Z - name: DB_PASSWORD\r\n2026-01-31T03:12:00Z   value: «abc»\r\n',
    'iocparam:\n  - name: "password"\n    value: "«letmein»"',
    'env:\n  - name: TLS_SECRET\n    value: |\n      «abc»\n  - name: HOST\n    value: db1',
    'privateKey: |\n  «line one»\n\n  «key: two»\nport: 22',
    'password:\n  «on the next line»\nport: 22',
    'tokens:\n  - «abc»\n  - «def»\nport: 22',
    'credentials:\n  username: op\n  password: «letmein»',
    'kind: Secret\ndata:\n  anything: «YWJj»\ntype: Opaque\n---\nkind: ConfigMap\ndata:\n  host: db1',
    'stringData:\n  dsn: «abc»',
    '-----BEGIN RSA PRIVATE KEY-----«\nProc-Type: 4,ENCRYPTED\nMIIEow\n»-----END RSA PRIVATE KEY-----',
    '[db]\npassword = «two words»\nhost = db1',
    '<password>«letmein»</password>',
  ],
  JSON: [
    '{"user":"op","password":"«a\\"b»","port":23}',
    '{ "client_secret" : "«abc»", "token": "«abc»" }',
    '{"password":«123456»,"port":23}',
    '{"value":"«abc»","name":"API_TOKEN"}',
    '{"name":"API_TOKEN","value":"«abc»"},{"name":"HOST","value":"db1"}',
    '{"config":"{\\"password\\":\\"«abc»\\",\\"port\\":23}"}',
    '{\n  "name": "API_TOKEN",\n  "value": "«abc»"\n}',
    '{"values":"env:\\n- name: DB_PASSWORD\\n  value: «abc»"}',
    '{"msg":"login password=«abc»","level":"info"}',
    "{'password': '«abc»', 'port': 23}",
  ],
  diff: [
    '@@ -1,2 +1,2 @@\n-password: «old one»\n+password: «new one»\n port: 23',
    '   - name: DB_PASSWORD\n-    value: «old»\n+    value: «new»\n   - name: HOST\n     value: db1',
    '+  - name: DB_PASSWORD\n+    value: «new»\n+  - name: HOST\n+    value: db1',
    '   - name: DB_PASSWORD\n-    value: «old»\n-  - name: HOST\n-    value: db1\n+    value: «new»',
    '-  - name: DB_PASSWORD\n+  - name: DB_HOST\n-    value: «old»\n+    value: db1',
    ' password: |\n-  «old»\n-port: 22\n+  «new»\n+port: 23',
    ' password: |\n-  «old»\n+  «new»\n port: 23',
    `@@ -9,2 +9,2 @@\n-«${'Ab3d'.repeat(16)}»\n+«${'Zy9x'.repeat(16)}»`,
  ],
  'command line': [
    'ioc --password «letmein» --port 23',
    'ioc --db-password=«letmein» --port 23',
    'args: ["--token", "«abc»", "--port", "23"]',
    '  - --password=«letmein»',
    'PGPASSWORD=«letmein» psql -h db1',
    'curl -s -u admin:«letmein» http://ps1/status',
    'sshpass -p «letmein» ssh ioc@host',
    'mysql -u root -p«letmein» pvs',
    'machine ps1 login admin password «letmein99»',
  ],
  manual: [
    'The factory password is «Adm1n2024» on all units.',
    'Password: «letmein»',
    '**Password:** «letmein» and **password**: «letmein»',
  ],
};

const ORDINARY = [
  'SR:DOOR:PASS:SET SR:TOKEN:OWNER BL1:SECRET:VAL LI:PASSWORD:RBV',
  'SR:DOOR:PASS: disconnected',
  'SR:RF:TOKEN = MASTER',
  'caput SR:BPM:LOW_PASS 10',
  'dbLoadRecords("filter.db", "P=SR:,LOW_PASS=fast,BYPASS=ON,PASS=2,PW=10us")',
  'bypass: on\nhigh-pass: enabled\ncompass: north',
  'First pass: beam lost at BPM3',
  'Pass: all checks are fine',
  'pass: 3',
  'LASER_PW: 10us\npassword_file: secrets.txt',
  'Invalid credentials: check the account',
  'reboot_restore: pass0: restoring from auto_settings.sav',
  'SyntaxError: Unexpected token: end of input',
  'Ask the bearer of the key for the bearer certificate.',
  'The password is kept by the controls group, and the token expires daily.',
  'columns: ["username", "password", "host"]',
  'PWD=/epics/ioc OLDPWD=/root',
  'secretName: ioc-secret\ntokenUrl: https://idp.example.org/token\nmax_tokens: 100',
  'automountServiceAccountToken: false',
  'password: ""',
  'password: $(DB_PASSWORD)',
  'password: "{{ .Values.password }}"',
  '- name: DB_PASSWORD\n  valueFrom:\n    secretKeyRef:\n      name: db\n      key: password',
  'imagePullSecrets:\n  - name: registry',
  'ioc --ask-password --port 23',
  'https://git.example.org:8443/a/b.git git@git.example.org:a/b.git',
  `sha256:${'0123456789abcdef'.repeat(4)}\n${'0123456789abcdef'.repeat(4)}`,
  'TimeoutError SR:QF12:CURRENT_RB lockRequest: No reply within 1000 ms',
];

describe.each(Object.entries(SECRETS))('in a %s', (_kind, cases) => {
  test.each(cases)('hides only the secret of %j', (marked) => {
    const expected = marked.replace(/«[^»]*»/g, REDACTED);
    expect(redactText(marked.replace(/[«»]/g, ''))).toBe(expected);
    expect(redactText(expected)).toBe(expected);
  });
});

test.each(ORDINARY)('leaves %j alone', (text) => {
  expect(redactText(text)).toBe(text);
});

test('no password survives, whatever its characters', () => {
  const passwords = fc.stringMatching(/^[!#-&(-~]{0,20}$/).map((middle) => `Zq${middle}Xw`);
  fc.assert(
    fc.property(passwords, (password) => {
      const forms = [`  password: ${password}`, `DB_PASSWORD=${password}`, JSON.stringify({ password })];
      for (const form of forms) expect(redactText(form)).not.toMatch(/Zq|Xw/);
    }),
  );
});

test.each([
  'a',
  ' ',
  '-',
  '\n',
  '"',
  'pass',
  'pwd=/',
  'password',
  'password ',
  'password:\n',
  'password="',
  'token: true ',
  'name: token\n',
  'name: token\n value: |\n',
  '://a:',
  'eyJ',
  'eyJaaaaaaaa.',
  'curl ',
  'bearer ',
  '<token>',
  '-----BEGIN PRIVATE KEY-----',
  '---\n',
])('the work on a long run of %j grows only with its length', (piece) => {
  const text = piece.repeat(300_000 / piece.length);
  const before = process.cpuUsage();
  redactText(text);
  // Quadratic work on this much text would take minutes.
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(3);
});

test('configured secrets are hidden wherever they stand, and the JSON stays valid', () => {
  const json = JSON.stringify({ message: 'bad key a"b\\cdef here', count: 123 });
  expect(JSON.parse(hideSecrets(json, ['a"b\\cdef', '123']))).toEqual({
    message: `bad key ${REDACTED} here`,
    count: 123,
  });
});
