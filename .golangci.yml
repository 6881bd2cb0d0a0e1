version: "2"
linters:
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*os.Root).Close", "(*net.UnixListener).Close", "(net.Listener).Close"]
    depguard:
      # Data flows one way, change → mutant → lang → score → witness → suggest, assess → catch → report → forge, agent, doctor, study → cli, and imports follow it.
      rules:
        change:
          files: ["**/internal/change/*", "**/internal/problem/*", "**/internal/config/*", "**/internal/value/*", "**/internal/shard/*", "**/internal/cache/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/problem]
          deny: [&own { pkg: github.com/diffcatch/diffcatch/internal, desc: that package comes later in the flow }]
        mutant-and-sandbox:
          files: ["**/internal/mutant/*", "**/internal/sandbox/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/problem, github.com/diffcatch/diffcatch/internal/change, github.com/diffcatch/diffcatch/internal/cache]
          deny: [*own]
        model:
          files: ["**/internal/model/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/problem, github.com/diffcatch/diffcatch/internal/mutant]
          deny: [*own]
        lang:
          files: ["**/internal/lang/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/score, desc: a language decides no verdict }
            - { pkg: github.com/diffcatch/diffcatch/internal/witness, desc: a language chooses no input }
            - { pkg: github.com/diffcatch/diffcatch/internal/model, desc: a language asks no model }
            - { pkg: github.com/diffcatch/diffcatch/internal/report, desc: a language prints nothing }
            - { pkg: github.com/diffcatch/diffcatch/internal/cli, desc: a language reads no flag }
        engine:
          files: ["**/internal/{score,integrity,concern,suggest,assess,catch,report,cli}/*", "**/internal/witness/**", "!$test"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/lang/, desc: the engine knows languages only through the seam }
            - { pkg: os/exec, desc: only change and sandbox start programs }
        workflows:
          files: ["**/internal/{score,integrity,concern,suggest,assess,catch}/*", "**/internal/witness/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/report, desc: that package comes later in the flow }
            - { pkg: github.com/diffcatch/diffcatch/internal/cli, desc: that package comes later in the flow }
        surfaces-come-last:
          files: ["**/internal/{lang,score,integrity,concern,witness,suggest,assess,catch,report}/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/forge, desc: that package comes later in the flow }
            - { pkg: github.com/diffcatch/diffcatch/internal/agent, desc: that package comes later in the flow }
            - { pkg: github.com/diffcatch/diffcatch/internal/doctor, desc: that package comes later in the flow }
            - { pkg: github.com/diffcatch/diffcatch/internal/study, desc: that package comes later in the flow }
        surfaces:
          files: ["**/internal/{forge,agent,doctor,study}/**", "!$test"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/lang/, desc: they know languages only through the seam }
            - { pkg: github.com/diffcatch/diffcatch/internal/cli, desc: that package comes later in the flow }
formatters:
  enable: [gofmt]
