import { XMLParser, XMLValidator } from 'fast-xml-parser';
import { expect, test } from 'vitest';
import { junitReport } from '../../src/check/report/junit.ts';
import { markdownReport } from '../../src/check/report/markdown.ts';
import { atMost } from '../../src/check/result.ts';

const reportOf = (text) => ({ ok: false, checks: [atMost(text, 1, 0, 'finding', { findings: [text] })] });

test('JUnit stays well-formed, whatever a source says', () => {
  const xml = junitReport(reportOf('"]]></failure>&\x00\x1b\ud800'));
  expect(XMLValidator.validate(xml)).toBe(true);
  const { testcase } = new XMLParser({ ignoreAttributes: false }).parse(xml).testsuites.testsuite;
  expect(testcase['@_name']).toBe('"]]></failure>&<U+0000><U+001B><U+D800>');
});

test("a source's text makes no Markdown", () => {
  const lines = markdownReport(reportOf('a|b\n<img> [x](y) ``` get_it _no_')).split('\n');
  expect(lines).toContain(
    '| ❌ | a\\|b &lt;img&gt; \\[x\\](y) \\`\\`\\` get_it \\_no\\_ | 1 finding, limit 0: 1 over |',
  );
  expect(lines).toContain('````text');
});
