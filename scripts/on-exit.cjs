// Stands in for signal-exit, in both shapes that it has had. See build.js.
function onExit(listener) {
  process.on('exit', listener);
  return () => process.off('exit', listener);
}

module.exports = Object.assign(onExit, { onExit });
