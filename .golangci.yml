version: "2"
linters:
  enable: [depguard, errorlint, gocritic, misspell, nilerr, nolintlint, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: ["(*os.File).Close", "(*os.Root).Close", "(*net.UnixListener).Close", "(net.Listener).Close"]
    depguard:
      # Data flows one way, change → mutant → lang → score → witness → suggest, assess → catch → rank → report → forge, agent, doctor, study → cli, and imports follow it.
      rules:
        change:
          files: ["**/internal/{problem,lazy,lists,texts,config,change,cache,shard,value}/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/lists, github.com/diffcatch/diffcatch/internal/texts, github.com/diffcatch/diffcatch/internal/problem]
          deny: [&own { pkg: github.com/diffcatch/diffcatch/internal, desc: that package comes later in the flow }]
        mutant-and-sandbox:
          files: ["**/internal/mutant/*", "**/internal/sandbox/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/lists, github.com/diffcatch/diffcatch/internal/texts, github.com/diffcatch/diffcatch/internal/problem, github.com/diffcatch/diffcatch/internal/change, github.com/diffcatch/diffcatch/internal/cache]
          deny: [*own]
        model:
          files: ["**/internal/model/*"]
          list-mode: lax
          allow: [github.com/diffcatch/diffcatch/internal/lazy, github.com/diffcatch/diffcatch/internal/lists, github.com/diffcatch/diffcatch/internal/texts, github.com/diffcatch/diffcatch/internal/problem, github.com/diffcatch/diffcatch/internal/mutant]
          deny: [*own]
        # A language decides no verdict, chooses no input, asks no model, prints nothing and reads no flag.
        lang:
          files: ["**/internal/lang/**"]
          list-mode: lax
          allow:
            - github.com/diffcatch/diffcatch/internal/lazy
            - github.com/diffcatch/diffcatch/internal/lists
            - github.com/diffcatch/diffcatch/internal/texts
            - github.com/diffcatch/diffcatch/internal/problem
            - github.com/diffcatch/diffcatch/internal/change
            - github.com/diffcatch/diffcatch/internal/mutant
            - github.com/diffcatch/diffcatch/internal/value
            - github.com/diffcatch/diffcatch/internal/sandbox
            - github.com/diffcatch/diffcatch/internal/lang
          deny: [*own]
        score:
          files: ["**/internal/score/*"]
          list-mode: lax
          allow:
            - github.com/diffcatch/diffcatch/internal/lazy
            - github.com/diffcatch/diffcatch/internal/lists
            - github.com/diffcatch/diffcatch/internal/texts
            - github.com/diffcatch/diffcatch/internal/problem
            - github.com/diffcatch/diffcatch/internal/change
            - github.com/diffcatch/diffcatch/internal/cache
            - github.com/diffcatch/diffcatch/internal/shard
            - github.com/diffcatch/diffcatch/internal/mutant
            - github.com/diffcatch/diffcatch/internal/sandbox
            - github.com/diffcatch/diffcatch/internal/lang
          deny: [*own]
        engine:
          files: ["**/internal/{score,integrity,concern,suggest,assess,catch,rank,cli}/*", "**/internal/{witness,report}/**", "!$test"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/lang/, desc: the engine knows languages only through the seam }
            - { pkg: os/exec, desc: the engine starts programs only through change and sandbox }
        workflows:
          files: ["**/internal/{integrity,concern,suggest,assess,catch,rank}/*", "**/internal/witness/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/report, desc: that package comes later in the flow }
            - { pkg: github.com/diffcatch/diffcatch/internal/cli, desc: that package comes later in the flow }
        before-rank:
          files: ["**/internal/{integrity,concern,witness,suggest,assess,catch}/**"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/rank, desc: the order of survivors bears on no result }
        surfaces-come-last:
          files: ["**/internal/{integrity,concern,witness,suggest,assess,catch,rank,report}/**"]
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
        only-for-tests:
          files: ["$all", "!$test"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/lang/simulated, desc: it is only for tests }
            - { pkg: github.com/diffcatch/diffcatch/internal/report/reporttest, desc: it is only for tests }
            - { pkg: github.com/diffcatch/diffcatch/internal/forge/standin, desc: it is only for tests }
        benchmark:
          files: ["**/benchmark/*"]
          deny:
            - { pkg: github.com/diffcatch/diffcatch/internal/score, desc: it checks verdicts without the engine }
            - { pkg: github.com/diffcatch/diffcatch/internal/lang, desc: it checks verdicts without the engine }
formatters:
  enable: [gofmt]
