// node serve.mjs PACKAGES ENGINE [BROWSER]
// Reads lines of [record, step, arguments] and answers each, until its input closes.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { Worker } from 'node:worker_threads';

const [folder, name, browser] = process.argv.slice(2);
const send = (reply) => process.stdout.write(`${reply}\n`);

function stop(error) {
  process.stderr.write(String(error?.message ?? error).split('\n')[0]);
  process.exit(1);
}

process.on('uncaughtException', stop);
// What an engine logs must not get among the replies.
for (const level of ['debug', 'error', 'info', 'log', 'warn']) console[level] = () => {};

new Worker(new URL('watchdog.mjs', import.meta.url), { workerData: process.ppid }).unref();

const driver = await import(`./${name}.mjs`);
const engine = await driver.start(folder, browser);
const manifest = join(folder, 'node_modules', driver.PACKAGE, 'package.json');
send(JSON.stringify({ version: JSON.parse(readFileSync(manifest)).version }));

const records = new Map();
const lines = createInterface({ input: process.stdin });
// The caller has gone, so a step that is under way is not waited for.
lines.on('close', async () => {
  await engine.stop();
  process.exit(0);
});
for await (const line of lines) {
  const [id, step, args] = JSON.parse(line);
  if (step === 'open') records.set(id, await engine.newRecord());
  const record = records.get(id);
  const reply = step === 'close' ? '{}' : await record.perform(step, args);
  if (step === 'close' || (step === 'open' && JSON.parse(reply).error)) {
    records.delete(id);
    await record.close();
  }
  send(reply);
}
