package golang

import (
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/cases"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

func (c *codebase) ReadTests(file string, source []byte) lang.TestSource {
	read := cases.ReadTests(strings.TrimPrefix(file, c.project.Root+"/"), source)
	if strings.Contains("/"+file, "/testdata/") { // It is data, which need not be valid.
		read.BrokenAt = 0
	}
	return read
}

func (*codebase) ReadCode(_ string, source []byte) lang.Code { return cases.ReadCode(source) }

// Habits implements lang.Language.
func (Language) Habits() lang.Habits { return habits }

var habits = lang.Habits{
	TestStart: lazy.Regexp(`^func Test[^M]`),
	Misfit:    lazy.Regexp(`does not build`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lazy.Regexp(`(\bgo|\$\(GO\w*\)) test\b|\bgotestsum\b|\bginkgo\b`)},
		{Means: lang.Narrows, Line: lazy.Regexp(`\btest\b.* -(run|skip|short)\b`)},
		{Means: lang.Retries, Line: lazy.Regexp(`--rerun-fails|--flake-attempts`)},
		{Means: lang.UpdatesSnapshots, Line: lazy.Regexp(`go test\b.* --?update\b|UPDATE_SNAPS(HOTS)?=`)},
		{Means: lang.UpdatesSnapshots, Files: lazy.Regexp(`_test\.go$`), Line: lazy.Regexp(`flag\.Bool\("update[\w-]*", true`)},
		{Means: lang.Examples, Files: lazy.Regexp(`_test\.go$`), Line: lazy.Regexp(`(MaxCount): *(\d+)`)},
		{Means: lang.DetectsRunner, Files: lazy.Regexp(`\.go$`), Line: lazy.Regexp(`testing\.Testing\(\)|Lookup\("test\.|os\.Args\[0\].*"\.test"`)},
	},
}
