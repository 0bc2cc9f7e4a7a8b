# Two hosts with two NICs each. The first rail is slow, so that there is time to pull its cable in mid-transfer.
version: 1
switches: {slow: {}, fast: {}}
hosts:
  h:
    count: 2
    nics:
      - {to: slow, gbit: 0.05}
      - {to: fast, gbit: 100}
