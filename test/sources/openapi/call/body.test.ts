import { describe, expect, test } from 'vitest';
import { callOnce, formOf, oneOperation } from './api.ts';

const FORM = 'application/x-www-form-urlencoded';
const BINARY = { type: 'string', format: 'binary' };
const BYTES = Buffer.from([0x89, 0x50, 0, 0xff, 0x0d, 0x0a]);
const photo = new File([BYTES], 'thé "1".png', { type: 'image/png' });

const taking = (mediaType, media = { schema: {} }, more = {}) =>
  oneOperation('POST /', { requestBody: { content: { [mediaType]: media }, ...more } });

test.each([
  ['application/json', { a: null, id: 9007199254740993n }, 'application/json', '{"a":null,"id":9007199254740993}'],
  ['application/json', null, 'application/json', 'null'],
  ['application/json', false, 'application/json', 'false'],
  ['application/json', '', 'application/json', '""'],
  ['application/vnd.api+json', [], 'application/vnd.api+json', '[]'],
  ['application/*+json', { a: 1 }, 'application/json', '{"a":1}'],
  ['*/*', { a: 1 }, 'application/json', '{"a":1}'],
  ['*/*', 'tea', 'text/plain; charset=utf-8', 'tea'],
  ['text/csv; charset=iso-8859-1', 'thé', 'text/csv; charset=utf-8', 'thé'],
  ['application/xml', '<a/>', 'application/xml', '<a/>'],
  ['application/octet-stream', '@notes.txt', 'application/octet-stream', '@notes.txt'],
  [FORM, { a: '', b: null, c: [{ d: 1 }] }, FORM, 'a=&c=%7B%22d%22%3A1%7D'],
])('a body of type %s takes %o', async (mediaType, body, sentType, text) => {
  const { sent } = await callOnce(taking(mediaType), { body });
  expect(sent).toMatchObject({ body: text, headers: { 'content-type': sentType } });
});

test('a DELETE can have a body', async () => {
  const document = oneOperation('DELETE /', { requestBody: { content: { 'application/json': { schema: {} } } } });
  expect((await callOnce(document, { body: [1] })).sent).toMatchObject({ method: 'DELETE', body: '[1]' });
});

test('an optional body that is not given has no type', async () => {
  const { sent } = await callOnce(taking('application/json'), {});
  expect([sent.body, sent.headers['content-type'], sent.headers['content-length']]).toEqual(['', undefined, '0']);
});

describe('a file', () => {
  test.each([
    ['application/octet-stream', 'application/octet-stream'],
    ['image/*', 'image/png'],
  ])('is the whole of a body of type %s', async (mediaType, sentType) => {
    const { sent } = await callOnce(taking(mediaType, { schema: BINARY }), { body: photo });
    expect(sent).toMatchObject({ bytes: BYTES, headers: { 'content-type': sentType } });
  });

  const upload = taking('multipart/form-data', {
    schema: { type: 'object', properties: { photos: { type: 'array', items: BINARY }, note: BINARY, about: {} } },
    encoding: { note: { contentType: 'text/markdown' } },
  });

  test("is a part with its name and type, and a string in its place is a file's content", async () => {
    const { sent } = await callOnce(upload, { body: { photos: [photo, photo], note: 'notes.md' } });
    const parts = (await formOf(sent)).map(async ([name, file]) => [
      name,
      file.name,
      file.type,
      Buffer.from(await file.arrayBuffer()),
    ]);
    const photoPart = ['photos', photo.name, 'image/png', BYTES];
    expect(await Promise.all(parts)).toEqual([
      photoPart,
      photoPart,
      ['note', 'note', 'text/markdown', Buffer.from('notes.md')],
    ]);
  });

  test('is named, and not shown, in a dry run', async () => {
    const { request } = await callOnce(
      upload,
      { body: { photos: [photo], about: { a: 1 } } },
      { options: { dryRun: true } },
    );
    expect(request.body).toContain('\r\n\r\n<thé "1".png, 6 bytes>\r\n');
    expect(request.body).toContain('name="about"\r\nContent-Type: application/json\r\n\r\n{"a":1}\r\n');
  });

  test('is uploaded from Swagger 2.0 form data, after a comma-separated list', async () => {
    const parameters = [
      { name: 'tags', in: 'formData', type: 'array', items: { type: 'string' } },
      { name: 'photo', in: 'formData', type: 'file' },
    ];
    const { sent } = await callOnce(oneOperation('POST /', { parameters }, { swagger: '2.0' }), {
      body: { photo, tags: ['a b', 'c'] },
    });
    expect(await formOf(sent)).toMatchObject([
      ['tags', 'a b,c'],
      ['photo', { size: 6 }],
    ]);
  });

  test('inside JSON is its text, and is refused if it is not text', async () => {
    const document = taking('application/json', { schema: { type: 'object', properties: { data: BINARY } } });
    expect((await callOnce(document, { body: { data: new File(['thé'], 'a.txt') } })).sent.body).toBe('{"data":"thé"}');
    expect(await callOnce(document, { body: { data: photo } })).toMatchObject({
      error: { code: 'invalid_arguments' },
      sent: undefined,
    });
  });
});
