// Loaded into the command by terminal.js. It makes the pipes look like a terminal, on every system and with no pty.
const { isMainThread } = require('node:worker_threads');

if (isMainThread) {
  const resize = (size) => {
    for (const stream of [process.stdout, process.stderr]) Object.assign(stream, { isTTY: true }, size).emit('resize');
  };
  resize(JSON.parse(process.env.TERMINAL_SIZE));
  // A terminal shows both in the order that they were written, which two pipes do not keep.
  if (process.channel) process.stderr.write = (...written) => process.stdout.write(...written);
  Object.assign(process.stdin, { isTTY: true, setRawMode: (isRaw) => process.connected && process.send({ isRaw }) });
  process.on('message', ({ size, crash }) => {
    if (crash) throw new Error(crash);
    resize(size);
  });
  process.channel?.unref();
  // A paused terminal lets a process end, and so must this pipe.
  process.stdin.on('pause', () => process.stdin.unref()).on('resume', () => process.stdin.ref());
}
