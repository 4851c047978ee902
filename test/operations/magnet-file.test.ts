import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ArgusError } from '../../src/core/errors.js';
import { parseMagnetFile } from '../../src/services/operations/magnets/file-format.js';

const read = async (text: string) => {
  const { rows, problems } = await parseMagnetFile(text);
  return {
    rows: rows.map(({ name, current, state }) => [name, current, state]),
    problems: problems.map(({ line, message }) => `${line}: ${message}`),
  };
};

const CLEAN = [
  ['Q1', 12.5, 'ON'],
  ['Q2', -3.125, 'OFF'],
];

describe('a magnet file as people save it', () => {
  test.each(
    Object.entries({
      plain: 'Name,Prefix,Current,State\nQ1,SR,12.5,ON\nQ2,SR,-3.125,OFF\n',
      'semicolons and decimal commas': 'Name;Prefix;Current;State\r\nQ1;SR;12,5;ON\r\nQ2;SR;-3,125;OFF\r\n',
      'tabs and a byte-order mark':
        '\uFEFFName\tPrefix\tCurrent\tState\nQ1\tSR\t12,5\tON\nQ2\tSR\t-3,125\tOFF',
      'any case and order, with padding':
        'state , CURRENT (A), prefix,NAME\non, 12.5 ,SR:,Q1\nOff,−3.125,SR,Q2',
      'a title, blank rows and a comment':
        'Optics, May;;\n\nName;Prefix;Current;State\n;;;\nQ1;SR;12.5;ON\n# x\nQ2;SR;-3.125;OFF',
      'quotes and a further column':
        '"Name","Prefix","Current","State","Note"\nQ1,SR,"12,5",ON,"a,\nb"\nQ2,SR,"-3,125",OFF,',
      'its header on every page':
        'Name,Prefix,Current,State\nQ1,SR,12.5,ON\nName,Prefix,Current,State\nQ2,SR,-3.125,OFF',
      'a polarity column': 'Name,Prefix,Current,Polarity,State\nQ1,SR,12.5,+,ON\nQ2,SR,3.125,-,OFF',
      'a .dat file': '# saved\n1 Q1 12.5 + 2\n\n2\tQ2\t3.125\t-\t1\r',
      'a .dat file with a title and a header':
        'Optics of May\nName\tCurrent\tPol\tState\nQ1 12,5 + 2\nQ2 3,125 - 1',
    }),
  )('%s', async (_, text) => {
    expect(await read(text)).toEqual({ rows: CLEAN, problems: [] });
  });
});

test('thousands are read where both marks show which is which', async () => {
  const { rows } = await read('Name;Prefix;Current\nA;SR;1.200,5\nB;SR;1,200.5\nC;SR;-1 200,5');
  expect(rows.map(([, current]) => current)).toEqual([1200.5, 1200.5, -1200.5]);
});

describe('what could mean two things is refused by row', () => {
  test.each([
    ['Q2,SR,12,5,ON', 'do not fit'],
    ['Q2,SR,12,5', 'do not fit'],
    ['Q2,SR,"1,234",ON', 'ambiguous'],
    ['Q2,SR,"1.234.5",ON', 'not a plain number'],
    ['Q2,SR,,ON', 'not a plain number'],
    ['Q2,SR,12 mA,ON', 'not a plain number'],
    ['Q2,SR,NaN,ON', 'not a plain number'],
    ['#N/A,SR,1,ON', 'not a prefix and a name'],
    ['#REF!,SR,1,ON', 'not a prefix and a name'],
    ['Q2.DRVH,SR,1,ON', 'not a prefix and a name'],
  ])('%s', async (row, fault) => {
    const { rows, problems } = await read(`Name,Prefix,Current,State\nQ1,SR,1,ON\n${row}`);
    expect(rows).toEqual([['Q1', 1, 'ON']]);
    expect(problems).toEqual([expect.stringMatching(new RegExp(`^3: .*${fault}`))]);
  });

  test('a point among decimal commas', async () => {
    const { problems } = await read('Name;Prefix;Current\nQ1;SR;12,5\nQ2;SR;1.250');
    expect(problems).toEqual([expect.stringMatching(/^3: .*ambiguous/)]);
  });

  test('what may be thousands between semicolons, and a decimal comma that spills into a note', async () => {
    expect((await read('Name;Prefix;Current\nQ1;SR;12\nQ2;SR;1.250')).problems).toEqual([
      expect.stringMatching(/^3: .*ambiguous/),
    ]);
    expect((await read('Name,Prefix,Current,Note\nQ1,SR,12,5,')).problems).toEqual([
      expect.stringMatching(/^2: .*do not fit/),
    ]);
  });

  test('a negative current with a negative polarity, and a first row that lacks its polarity', async () => {
    const { rows, problems } = await read('Q0 4 2\nQ1 -5 - 2\nQ2 5 + 3');
    expect(rows).toEqual([['Q2', 5, 'CODE 3']]);
    expect(problems).toEqual([expect.stringMatching(/^1: /), expect.stringMatching(/^2: .*ambiguous/)]);
  });

  test('currents in other units, or in two columns, refuse the file', async () => {
    await expect(read('Name,Prefix,Current (mA)\nQ1,SR,1')).rejects.toThrow('no "current"');
    await expect(read('Name,Prefix,Current,Current\nQ1,SR,1,2')).rejects.toThrow('2 "current"');
    await expect(read('Name,Prefix,Current\n,,[mA]\nQ1,SR,1500')).rejects.toThrow(
      'Line 2 gives the current in',
    );
    await expect(read('Name,Prefix,Current,Unit\nQ1,SR,1.5,kA')).rejects.toThrow('in kA');
  });

  test('states under another heading refuse the file', async () => {
    await expect(read('Name,Prefix,Current,Status\nQ1,SR,1,off')).rejects.toThrow('"Status" holds states');
    expect((await read('Name,Prefix,Current,Note\nQ1,SR,1,was off')).rows).toHaveLength(1);
  });

  test('a second table with other columns refuses the file', async () => {
    const tables = 'Name,Prefix,Current,Old\nQ1,SR,1,5\nName,Prefix,Old,Current\nQ2,SR,2,7';
    await expect(read(tables)).rejects.toThrow('Line 3 is a header with other columns');
  });
});

test('a current is read as written, or its row is refused', async () => {
  const currents = fc.array(
    fc.integer({ min: -2e6, max: 2e6 }).map((n) => n / 1000),
    { minLength: 1 },
  );
  await fc.assert(
    fc.property(
      currents,
      fc.constantFrom(',', ';', '\t'),
      fc.constantFrom('.', ','),
      async (values, separator, mark) => {
        const rows = values.map((value, index) => [
          `Q${index}`,
          'SR',
          String(value).replace('.', mark),
          'ON',
        ]);
        const table = await parseMagnetFile(
          [['Name', 'Prefix', 'Current', 'State'], ...rows].map((row) => row.join(separator)).join('\n'),
        );
        expect(table.rows.length + table.problems.length).toBe(values.length);
        for (const { line, current } of table.rows) expect(current).toBe(values[line - 2]);
      },
    ),
  );
});

test('no text crashes the reader', async () => {
  await fc.assert(
    fc.property(
      fc.constantFrom('', 'Name,Prefix,Current\n'),
      fc.string({ unit: 'binary' }),
      async (head, text) => {
        await parseMagnetFile(head + text).catch((error) => expect(error).toBeInstanceOf(ArgusError));
      },
    ),
  );
});
