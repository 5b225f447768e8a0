// A thread that ends this process once its parent has gone. An engine that is busy in the main
// thread cannot see that its input has closed.

import { workerData as parent } from 'node:worker_threads';

const LOOK_EVERY_MS = 500;
const TIME_TO_STOP_MS = 3000; // An orderly stop also removes the browser's temporary folder.

function isOrphan() {
  if (process.platform !== 'win32') return process.ppid !== parent;
  try {
    return !process.kill(parent, 0); // Windows gives an orphan no new parent.
  } catch (error) {
    return error.code === 'ESRCH';
  }
}

setInterval(() => {
  if (isOrphan()) setTimeout(() => process.kill(process.pid, 'SIGKILL'), TIME_TO_STOP_MS);
}, LOOK_EVERY_MS);
