# Eight hosts write to one, all at 40 Gbit/s.
version: 1
switches:
  s1: {pfc: true, ecn: {min: 5k, max: 200k, probability: 0.01}}
hosts:
  sink:
    nics: [{to: s1, gbit: 40, congestion: dcqcn}]
  sender:
    count: 8
    nics: [{to: s1, gbit: 40, congestion: dcqcn}]
flows:
  - {from: sender, to: sink, op: write, size: 64k}
