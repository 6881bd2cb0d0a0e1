version: "2"
linters:
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*net.UnixListener).Close", "(net.Listener).Close"]
    depguard:
      # Data flows one way, change → mutant → lang → score → report → cli, and imports follow it.
      rules:
        change:
          files: ["**/internal/change/*", "**/internal/problem/*", "**/internal/config/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/problem]
          deny: [&own { pkg: github.com/diffcatch/diffcatch/internal, desc: that package comes later in the flow }]
        mutant-and-sandbox:
          files: ["**/internal/mutant/*", "**/internal/sandbox/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/problem, github.com/diffcatch/diffcatch/internal/change]
          deny: [*own]
        lang:
          files: ["**/internal/lang/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/score, desc: a language decides no verdict }
            - { pkg: github.com/diffcatch/diffcatch/internal/report, desc: a language prints nothing }
            - { pkg: github.com/diffcatch/diffcatch/internal/cli, desc: a language reads no flag }
        engine:
          files: ["**/internal/score/*", "**/internal/report/*", "**/internal/cli/*", "!$test"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/lang/, desc: the engine knows languages only through the seam }
            - { pkg: os/exec, desc: only change and sandbox start programs }
formatters:
  enable: [gofmt]
