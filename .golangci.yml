version: "2"

run:
  build-tags: [browser, citus, cluster, fixture, stripemock]
  allow-parallel-runners: true

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/sendonce/sendonce]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - forbidigo
    - gocritic
    - gosec
    - misspell
    - modernize
    - nilerr
    - noctx
    - nolintlint
    - revive
    - unconvert

  settings:
    # Each floor imports only those below it: cmd > adapters > app > ports > domain.
    depguard:
      rules:
        domain-is-the-lowest-floor:
          files: ["${base-path}/domain/**"]
          list-mode: lax
          allow: [github.com/sendonce/sendonce/domain]
          deny:
            - { pkg: github.com/sendonce/sendonce, desc: domain imports no other floor }
        capabilities-import-only-the-core:
          files: ["${base-path}/domain/**", "!${base-path}/domain/domaintest/**", "!${base-path}/domain/internal/**", "!$test"]
          list-mode: lax
          allow: [github.com/sendonce/sendonce/domain/records, github.com/sendonce/sendonce/domain/internal/]
          deny:
            - { pkg: github.com/sendonce/sendonce/domain/, desc: "the core imports no capability, and capabilities do not import one another" }
        domain-is-pure:
          files: ["${base-path}/domain/**", "!$test"]
          list-mode: lax
          allow: [net/url, net/netip, net/mail]
          deny:
            - { pkg: context, desc: domain waits for nothing }
            - { pkg: crypto/rand, desc: domain has no randomness }
            - { pkg: math/rand, desc: domain has no randomness }
            - { pkg: database, desc: domain does no I/O }
            - { pkg: io/fs, desc: domain does no I/O }
            - { pkg: io/ioutil, desc: domain does no I/O }
            - { pkg: log, desc: domain does no I/O }
            - { pkg: net, desc: domain does no I/O }
            - { pkg: os, desc: domain does no I/O }
            - { pkg: syscall, desc: domain does no I/O }
            - { pkg: go.uber.org/zap, desc: domain does no I/O }
        ports-know-only-domain:
          files: ["${base-path}/ports/**", "!$test"]
          list-mode: strict
          allow: [$gostd, github.com/sendonce/sendonce/domain, github.com/sendonce/sendonce/ports]
        app-knows-only-ports-and-domain:
          files: ["${base-path}/app/**"]
          list-mode: lax
          allow:
            - github.com/sendonce/sendonce/app
            - github.com/sendonce/sendonce/domain
            - github.com/sendonce/sendonce/ports
          deny:
            - { pkg: github.com/sendonce/sendonce, desc: app reaches the outside through ports }
        frameworks-stay-in-adapters:
          files: ["${base-path}/app/**", "${base-path}/ports/**", "${base-path}/domain/**"]
          list-mode: lax
          deny:
            - { pkg: github.com/gin-gonic, desc: Gin belongs in adapters/http }
            - { pkg: github.com/jackc, desc: pgx belongs in adapters/postgres }
            - { pkg: database/sql, desc: SQL belongs in adapters/postgres }
        wiring-stays-in-cmd:
          files: ["$all", "!${base-path}/cmd/**", "!${base-path}/examples/**", "!${base-path}/internal/**"]
          list-mode: lax
          deny:
            - { pkg: go.uber.org/fx, desc: only cmd wires things together }
            - { pkg: github.com/sendonce/sendonce/cmd, desc: cmd is the top floor }
    errcheck:
      exclude-functions:
        - (*github.com/jackc/pgx/v5.Conn).Close
        - (github.com/jackc/pgx/v5.Tx).Rollback
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTimer|NewTicker)$
          msg: domain has no clock; take the time as an argument
        - pattern: ^uuid\.(New|NewString|NewRandom|NewUUID|NewV6|NewV7)$
          msg: domain has no randomness; derive the id or take it as an argument
        - pattern: ^(fmt\.Print(f|ln)?|print|println)$
          msg: domain does no I/O
    gosec:
      excludes:
        - G104 # errcheck reports unchecked errors
        - G115 # flags every integer conversion
        - G204 # the programs that are run are named by the operator
        - G304 # so are the files that are read
        - G404 # jitter and load need no secure randomness
        - G702 # as G204
        - G703 # as G304
      config:
        G301: "0755"
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      rules:
        - name: context-as-argument
          arguments: [{ allow-types-before: "*testing.T,testing.TB" }]
        - name: error-naming
        - name: error-return
        - name: error-strings
        - name: exported
          arguments: [disable-stuttering-check]
        - name: indent-error-flow
        - name: package-comments
        - name: receiver-naming
        - name: superfluous-else
        - name: unreachable-code
        - name: var-declaration

  exclusions:
    presets: [std-error-handling]
    rules:
      - linters: [forbidigo]
        path-except: ^domain/
      - linters: [forbidigo, gosec]
        path: _test\.go$
