package javascript

import (
	"context"
	"path"
	"slices"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/replay"
)

func (c *codebase) Prober(_ context.Context, targets lang.Targets, tests []lang.Test) (lang.Prober, error) {
	suites, err := c.findSuites()
	if err != nil {
		return nil, err
	}
	// Probes call the source, so they need no build.
	for i, s := range suites {
		if s.Unbuilt != nil && c.complete(s.Unbuilt) == nil {
			suites[i] = *s.Unbuilt
		}
	}
	setting := replay.Setting{Project: c.project, Suites: suites, Targets: targets, TestFileFor: c.TestFileFor}
	for _, t := range tests {
		setting.Tests = append(setting.Tests, t.File)
	}
	setting.Tests = slices.Compact(setting.Tests)
	for _, file := range c.project.Snapshot.Files {
		if name := c.inProject(file); change.Within(file, c.project.Root) && slices.Contains(Language{}.Extensions(), path.Ext(file)) &&
			!c.IsTest(file) && !builtPath.MatchString(name) && !declarationsPath.MatchString(name) && !toolingPath.MatchString(name) {
			setting.Sources = append(setting.Sources, file)
		}
	}
	prober, err := replay.New(setting)
	if err != nil {
		return nil, err
	}
	return prober, nil
}
