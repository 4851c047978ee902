import * as fc from 'fast-check';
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
    'dbLoadRecords("cam.db", "P=CAM1:,USER=admin,PASS=«letmein»,PORT=cam")',
    'drvSnmpConfigure crate1 SNMP_COMMUNITY=«letmein»',
    `+ : \${DB_PASSWORD:-«letmein»} \${DB_HOST:-db1}`,
    'CAM1:PASSWORD.VAL «letmein»',
    'record(stringout, "$(P):PASSWORD") {\n  field(DESC, "Login")\n  field(VAL, "«letmein»")\n}',
    '#define CAMERA_PASSWORD "«letmein»"',
    "CREATE USER ioc IDENTIFIED BY '«letmein»';",
    "ALTER ROLE ioc WITH PASSWORD '«letmein»';",
    'jwt «eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiJvcCJ9.c2ln» expired',
  ],
  'web address': [
    'https://deploy:«ab/cd+ef=»@git.example.org/iocs/mag.git',
    'postgres://ioc:«/a/b/»@db:5432/pvs',
    'redis://:«a/b»@redis',
    'rtsp://admin:«p@ss/w0rd»@192.0.2.7/stream',
    'https://deploy:«a/b»@git.example.org/mag.git@v1.2',
    'https://deploy:«123456/a»@git.example.org and amqp://ioc:«123#a»@mq',
    'https://op@example.org:«letmein»@git.example.org/mag.git',
    'http://ps1:8080/a,http://op:«a/b»@ps2.example.org',
    'camera at admin:«letmein»@192.0.2.7',
    'dsn: ioc:«letmein»@tcp(db:3306)/pvs',
    'https://hooks.slack.com/services/«T000/B000/abcdef»',
  ],
  table: [
    '| Host | User | Password | Notes |\n|---|---|:-:|---|\n| ps1 | admin | «letmein» | rack 3 |\n| ps2 | root | «a\\|b c» | |\n\n| ps3 | up | 3 |',
    '| Password | Host |\r\n| --- | --- |\r\n| «letmein» | ps1 |\r\n|  | ps2 |',
    'Host | **Default password**\n--- | ---\nps1 | «`letmein`»',
    '| Host | User / password (web) |\n|---|---|\n| ps1 | «admin / letmein» |',
    '| Host | User | Pass |\n|---|---|---|\n| ps1 | admin | «1234» |',
    '| Service | API key | Token |\n|---|---|---|\n| olog | «abc» | «9f8e7d6c» |',
    '| password | «letmein» |',
    '| User | admin |\n|---|---|\n| **Admin password:** | «letmein» |\n| Port | 23 |',
    '| Password | «letmein» |\n|---|---|',
    '| Password | «hunter22» |\n|---|---|\n| Port | 23 |',
    '| ps1 | password | «hunter22» |\n| ps2 | - | 23 |',
    'Address     192.0.2.7\nPassword    «letmein»',
    '| user | admin | password | «letmein» |',
    '| Name | Description | Default |\n|---|---|---|\n| `db.rootPassword` | For the database | «letmein» |\n| `db.port` | Its port | 5432 |',
    '@@ -1,3 +1,3 @@\n | Host | Password |\n |---|---|\n-| ps1 | «old» |\n+| ps1 | «new» |',
    '> | Host | Password |\n> |---|---|\n> | ps1 | «letmein» |',
    '+------+----------+\n| Host | Password |\n+======+==========+\n| ps1  | «letmein»  |\n+------+----------+\n| ps2  | «abc»      |',
    '====  ========\nHost  Password\n====  ========\nps1   «letmein»\n====  ========',
    'Host\tUser\tPassword\nps1\t\t«letmein»',
    'host,user,password,port\nps1,"admin, local",«"a,b"»,23',
    'host;password\nps1;«letmein»',
    'Cameras, hall 2\nhost,user,password\ncam1,admin,«letmein»',
    'pattern\n{ P, USER, PASSWORD }\n{ "CAM1", "admin", «"letmein"» }',
    '<table><tr><th>Host</th><th>Password</th></tr>\n<tr>\n<td>ps1</td>\n<td>«letmein»</td></tr></table>',
  ],
  'values file': [
    'licenseKey: «abc»\nsigning_key: «abc»\nwpa-psk: «abc»\ntls.key: «abc»\nDB_PSW=«abc»\npasscode: «1234»',
    '- key: DB_PASSWORD\n  value: «abc»',
    '- name: DB_PASSWORD\n  key: db\n  value: «abc»',
    '<property name="db.password" value="«letmein»"/>',
    '<entry key="password">«letmein»</entry>',
    'requirepass «letmein»\nport 6379',
    'password: {{ .Values.password | default "«letmein»" }}',
    'users: admin:«$apr1$abcdefgh$0123456789abcdefABCDEF»',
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
    '-----BEGIN RSA PRIVATE KEY-----\n«Proc-Type: 4,ENCRYPTED»\n«MIIEow»\n-----END RSA PRIVATE KEY-----',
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
    'ipmitool -H bmc1 -U admin -P «letmein» power status',
    'redis-cli -h db1 -a «letmein» ping',
    'docker login -u ci -p «letmein» registry.example.org',
    'snmpget -v 2c -c «letmein» crate1 sysDescr.0',
    'echo «letmein» | sudo -S reboot',
    'machine ps1 login admin password «letmein99»',
  ],
  manual: [
    'The factory password is «Adm1n2024» on all units.',
    'Password: «letmein»',
    'Password (admin): «letmein»',
    'Password for the camera: «letmein»',
    'API key: «letmein»',
    'Passwort: «letmein»',
    '*Password*: «letmein» and `password`: «letmein» and __Password:__ «letmein»',
    'Password:\n\n    «Adm1n2024»\n\nThen press Enter.',
    'The password is "«let me in»", and the old password was `«letmein»`.',
    '**Password:** «letmein» and **password**: «letmein»',
  ],
  'logbook entry': [
    'Changed the camera password to «Adm1n2024» at 03:12.',
    'The password of the QF12 supply was reset to «Adm1n2024» today.',
    'New password -> «Adm1n2024»',
    'The password is now «Adm1n2024»',
    'La password è «Adm1n2024»',
    'user admin, pw: «Adm1n2024»',
    'Login: admin / «Adm1n2024»',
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
  'http://archiver:17665/users/op@example.org https://npm.example.org:4873/@site/pkg',
  'http://[::1]:8080/a@b http://ps1:8080?mail=op@example.org http://ps1:$(PORT)/a@b',
  'pva://SR:QF12:I@10Hz SR:QF12:I@10Hz file://C:/Users/op@site/a.txt',
  'docker://ubuntu:24.04@sha256:0123 git+ssh://git@git.example.org:iocs/mag.git@v1',
  '| Test | Pass | Fail |\n|---|---|---|\n| QF12 | 12 | 0 |\n| QF13 | SR:QF13 | yes |',
  '| Token | Meaning |\n|---|---|\n| %f | A number |',
  '| PV | Value |\n|---|---|\n| LI:PASSWORD | 1 |\n| LOW_PASS | 100kHz |\n| PW | 10us |',
  '| Host | Password changed | Password file |\n|---|---|---|\n| ps1 | 2026-01-31 | a.txt |',
  '| Host | Password |\n|---|---|\n| ps1 | none |\n| ps2 | - |',
  '03:12:00 | ERROR | Wrong password\n03:12:01 | INFO | connected',
  'ERROR | Invalid password | retrying\nINFO | connected | ps1',
  'cat a.log | grep password | wc -l',
  'Check the user, password, and host.\nThen reset QF12, QF13, and QF14.',
  'Password:\nconnected',
  'Renew the password, then restart the IOC; keep the secret; tell nobody.',
  'The password was changed on 2026-01-31, and the password for QF12 is in the safe.',
  'Send the password to operator2@example.org, or see the password section of SR:QF12:I.',
  'The password for the crate is on https://wiki.example.org/page12.',
  'laser pw: 100ns, pw = 12.5us',
  'Login: 2026-01-31/03:12 from /dev/pts/12',
  'docker run -p 5064:5064 ioc',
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

test('no password survives, whatever its characters', async () => {
  const passwords = fc.stringMatching(/^[!#-&(-~]{0,20}$/).map((middle) => `Zq${middle}Xw`);
  await fc.assert(
    fc.property(passwords, (password) => {
      const forms = [`  password: ${password}`, `DB_PASSWORD=${password}`, JSON.stringify({ password })];
      forms.push(`https://op:${password.replace(/@|:\/\//g, '')}@git.example.org/a`);
      forms.push(`| Host | Password |\n|---|---|\n| ps1 | ${password.replace(/[\\|]/g, '\\$&')} |`);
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
  '://a:b@',
  'admin:',
  '| password ',
  '| password | x |\n',
  'password,',
  'password,"',
  'password  ',
  '<tr><td>password',
  'password for ',
  'echo ',
  `| pass${':'.repeat(4000)}x | a |\n`,
])('the work on a long run of %j grows only with its length', (piece) => {
  const text = piece.repeat(300_000 / piece.length);
  const before = process.cpuUsage();
  redactText(text);
  // Quadratic work on this much text would take minutes.
  expect(process.cpuUsage(before).user / 1e6).toBeLessThan(3);
});

test('every line stays a line, so that logs and edits can be matched with their originals', async () => {
  const pieces = fc.constantFrom(...Object.values(SECRETS).flat(), ...ORDINARY, '\n', '\\\n');
  await fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const text = parts.join('').replace(/[«»]/g, '');
      expect(redactText(text).split('\n')).toHaveLength(text.split('\n').length);
    }),
  );
});

test('configured secrets are hidden wherever they stand, and the JSON stays valid', () => {
  const json = JSON.stringify({ message: 'bad key a"b\\cdef here', count: 123 });
  expect(JSON.parse(hideSecrets(json, ['a"b\\cdef', '123']))).toEqual({
    message: `bad key ${REDACTED} here`,
    count: 123,
  });
});
