switches: {s1: {buffer: 16k}, s2: {}}
links: [{between: [s1, s2]}]
hosts:
  sink: {nics: [{to: s1, gbit: 1}]}
  n: {count: 3, nics: [{to: s2}]}
  dual: {nics: [{to: s1}, {to: s2, profile: linux, faults: ["drop peer=n nth=1"]}]}
events: [{at: 20s, fail: s2}]
