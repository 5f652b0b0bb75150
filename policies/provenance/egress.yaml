register: egress
description: Where a sealed process may reach, which is this machine alone. An address is judged as text, and no name is resolved.

actions:
  # The schema gives no types, so that the rule reports whatever is not a loopback address.
  connect: &reach
    sets: []
    schema: {type: object, properties: {family: {}, host: {}, address: {}}}
  send: *reach
  resolve: *reach

let:
  family: input.body.?family.orValue(null)
  # `address` is a socket address, a list whose first item is the host.
  hosts: >-
    (has(input.body.host) ? [input.body.host] : []) +
    (has(input.body.address) ? [type(input.body.address) == list ? input.body.address[?0].orValue(null) : null] : [])
  quad: r'127(\.(25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9])){3}'
  # Zeros, then the end of ::1 or of a mapped 127.0.0.0/8, then a zone. Only in the second form does :: stand last.
  ipv6: >-
    r'(?i)^((::)?(0{1,4}::?)*(0{0,3}1|0\.0\.0\.1|ffff:(7f[0-9a-f]{2}:[0-9a-f]{1,4}|' + quad + '))' +
    r'|(0{1,4}:){5}ffff:7f[0-9a-f]{2}::)(%[^%/]+)?$'
  is_loopback: >-
    hosts != [] && hosts.all(host, type(host) == string && (
      host in ['', 'localhost', 'localhost.'] || host.matches('^' + quad + '$') ||
      host.matches(ipv6) && cel.bind(bare, host.split('%')[0],
        cel.bind(groups, size(bare.split(':').filter(group, group != '')) + (bare.contains('.') ? 1 : 0),
          bare.contains('::') ? size(bare.split('::')) == 2 && groups < 8 : groups == 8))))

rules:
  - id: loopback-only
    require: family == 'AF_UNIX' && input.action != 'resolve' || family in ['AF_INET', 'AF_INET6'] && is_loopback
    message: only AF_UNIX is allowed, or AF_INET or AF_INET6 with localhost or a literal in 127.0.0.0/8 or ::1
