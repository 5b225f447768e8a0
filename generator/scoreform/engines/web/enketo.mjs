// Enketo in a headless browser. It keeps state in its modules, so each record has a page.

import { createRequire } from 'node:module';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const PACKAGE = 'enketo-core';

const BROWSER_OPTIONS = [
  '--host-resolver-rules=MAP * ~NOTFOUND',
  '--enable-blink-features=XSLT', // Enketo's transformer needs it, and browsers are turning it off.
];

export async function start(folder, executablePath) {
  const require = createRequire(join(folder, 'package.json'));
  const [script, browser] = await Promise.all([
    bundle(require('esbuild'), join(folder, 'node_modules')),
    require('playwright-core').chromium.launch({ executablePath, args: BROWSER_OPTIONS }),
  ]);
  const context = await browser.newContext({ offline: true });
  const idle = [];

  async function newRecord() {
    const page = idle.pop() ?? (await newPage(context, script));
    return {
      async perform(step, args) {
        const expression = `record.perform(...${JSON.stringify([step, args])})`;
        const { result } = await page.send('Runtime.evaluate', { expression, awaitPromise: true });
        return result.value;
      },
      close: () => idle.push(page),
    };
  }

  return { newRecord, stop: () => browser.close() };
}

/** A direct line to the page, since page.evaluate takes longer than most steps do. */
async function newPage(context, script) {
  const page = await context.newPage();
  await page.setContent('<!doctype html><body hidden>'); // Hidden, it takes no time to paint.
  if (!(await page.evaluate(() => 'XSLTProcessor' in window))) {
    throw new Error('It needs XSLT, which this browser does not have.');
  }
  await page.addScriptTag({ content: script });
  return context.newCDPSession(page);
}

async function bundle(esbuild, modules) {
  const { outputFiles } = await esbuild.build({
    entryPoints: [fileURLToPath(new URL('enketo-page.mjs', import.meta.url))],
    nodePaths: [modules],
    external: ['libxslt'], // Only the transformer's server build calls it.
    bundle: true,
    write: false,
    logLevel: 'silent',
  });
  return outputFiles[0].text;
}
