# The DCQCN paper's figure 3. Under PFC alone h4, which has a port of t4 to itself, gets more than its share.
version: 1
switches:
  t1: &switch {buffer: 12MiB, pfc: true, ecn: {min: 5k, max: 200k, probability: 0.01}}
  t2: *switch
  t3: *switch
  t4: *switch
  l1: *switch
  l2: *switch
  l3: *switch
  l4: *switch
  s1: *switch
  s2: *switch
links:
  - {between: [t1, l1], gbit: 40}
  - {between: [t1, l2], gbit: 40}
  - {between: [t2, l1], gbit: 40}
  - {between: [t2, l2], gbit: 40}
  - {between: [t3, l3], gbit: 40}
  - {between: [t3, l4], gbit: 40}
  - {between: [t4, l3], gbit: 40}
  - {between: [t4, l4], gbit: 40}
  - {between: [l1, s1], gbit: 40}
  - {between: [l1, s2], gbit: 40}
  - {between: [l2, s1], gbit: 40}
  - {between: [l2, s2], gbit: 40}
  - {between: [l3, s1], gbit: 40}
  - {between: [l3, s2], gbit: 40}
  - {between: [l4, s1], gbit: 40}
  - {between: [l4, s2], gbit: 40}
hosts:
  h1: {nics: [{to: t1, gbit: 40, congestion: dcqcn}]}
  h2: {nics: [{to: t2, gbit: 40, congestion: dcqcn}]}
  h3: {nics: [{to: t3, gbit: 40, congestion: dcqcn}]}
  h4: {nics: [{to: t4, gbit: 40, congestion: dcqcn}]}
  r: {nics: [{to: t4, gbit: 40, congestion: dcqcn}]}
flows:
  - {from: h1, to: r}
  - {from: h2, to: r}
  - {from: h3, to: r}
  - {from: h4, to: r}
