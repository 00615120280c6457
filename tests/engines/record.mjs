// node record.mjs FOLDER NAME...: records scenes in Chromium's WebGPU, each as FOLDER/NAME.jsonl.
// FOLDER has the engines in its node_modules.
// A name is ENGINE-LEVEL-SCENE: a file in scenes/, `core` or `compat`, and a function of that file.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { text } from 'node:stream/consumers';

const [folder, ...names] = process.argv.slice(2);
const SECONDS = 300;
const read = path => readFile(new URL(`.${path}`, import.meta.url));
const flags = JSON.parse(await read('/../../ci/webdriver.json'))['goog:chromeOptions'].args;
flags.push('--headless', '--enable-unsafe-webgpu', '--use-webgpu-adapter=swiftshader');
if (process.getuid() === 0) flags.push('--no-sandbox');

// It serves this folder and the engines, and turns what the page posts into the events `trace` and `error`.
const server = createServer(async (request, response) => {
  const { pathname } = new URL(request.url, 'http://localhost');
  if (request.method === 'POST') {
    const body = await text(request);
    response.end();
    return pathname === '/trace' ? server.emit('trace', body) : server.emit('error', new Error(body));
  }
  const file = await (pathname.startsWith('/node_modules/') ? readFile(folder + pathname) : read(pathname)).catch(() => null);
  const type = pathname.endsWith('.html') ? 'text/html' : 'text/javascript';
  response.writeHead(file ? 200 : 404, { 'content-type': `${type}; charset=utf-8` }).end(file);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
// A page may report more errors after its first.
server.on('error', () => {});

for (const name of names) {
  const [profile, start] = [await mkdtemp(`${tmpdir()}/chromium-`), Date.now()];
  const page = `http://127.0.0.1:${server.address().port}/page.html?${name}`;
  const browser = spawn('chromium', [...flags, `--user-data-dir=${profile}`, page], { stdio: 'ignore' });
  const closed = once(browser, 'close');
  try {
    const [trace] = await once(server, 'trace', { signal: AbortSignal.timeout(SECONDS * 1000) });
    await writeFile(`${folder}/${name}.jsonl`, trace);
    console.log(`recorded ${name} in ${Math.round((Date.now() - start) / 1000)} s`);
  } catch (error) {
    console.error(`could not record ${name}: ${error.message}`);
    process.exitCode = 1;
  }
  browser.kill();
  await closed;
  await rm(profile, { recursive: true, maxRetries: 5 });
}
server.close();
