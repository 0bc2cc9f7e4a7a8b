switches: {rack1: {}, rack2: {}}
links:
  - {between: [rack1, rack2], gbit: 100}
hosts:
  leader: {nics: [{to: rack1}]}
  near: {nics: [{to: rack1}]}
  far: {nics: [{to: rack2}]}
