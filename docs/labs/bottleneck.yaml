# Four senders and one receiver. The links are slow enough for real programs to fill them.
version: 1
switches:
  s1: {buffer: 1MiB, pfc: true}
hosts:
  sink:
    nics: [{to: s1, gbit: 0.1}]
  sender:
    count: 4
    nics: [{to: s1, gbit: 0.1}]
