// Loaded before the bridge. Prints each address that it connects to, and ends it before it reaches any but the worker's.
const net = require('node:net');

const connect = net.Socket.prototype.connect;
net.Socket.prototype.connect = function (...args) {
  const { host, port } = [args[0]].flat()[0];
  console.error(`Connects to ${host}:${port}`);
  if (`${host}:${port}` !== process.env.WORKER_ADDRESS) process.exit(3);
  return connect.apply(this, args);
};
