# `search-failover install dsh` replaces this with a row that names the command's absolute path.
- insert:
    - id: failover-search
      name: dsh-failover-search
      config: {command: search-failover, env: {}, timeoutMs: 60000}
