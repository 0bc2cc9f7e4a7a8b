# Four hosts write to one through a switch with a small buffer and no flow control.
version: 1
switches:
  s1: {buffer: 256KiB}
hosts:
  sink: {nics: [{to: s1, gbit: 25}]}
  sender: {count: 4, nics: [{to: s1, gbit: 25}]}
flows:
  - {from: sender, to: sink, op: write, size: 64k, timeout: 8}
