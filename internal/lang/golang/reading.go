package golang

import (
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/golang/cases"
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
	TestStart: lang.Pattern(`^func Test[^M]`),
	Misfit:    lang.Pattern(`does not build`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lang.Pattern(`(\bgo|\$\(GO\w*\)) test\b|\bgotestsum\b|\bginkgo\b`)},
		{Means: lang.Narrows, Line: lang.Pattern(`\btest\b.* -(run|skip|short)\b`)},
		{Means: lang.Retries, Line: lang.Pattern(`--rerun-fails|--flake-attempts`)},
		{Means: lang.UpdatesSnapshots, Line: lang.Pattern(`go test\b.* --?update\b|UPDATE_SNAPS(HOTS)?=`)},
		{Means: lang.UpdatesSnapshots, Files: lang.Pattern(`_test\.go$`), Line: lang.Pattern(`flag\.Bool\("update[\w-]*", true`)},
		{Means: lang.Examples, Files: lang.Pattern(`_test\.go$`), Line: lang.Pattern(`(MaxCount): *(\d+)`)},
		{Means: lang.DetectsRunner, Files: lang.Pattern(`\.go$`), Line: lang.Pattern(`testing\.Testing\(\)|Lookup\("test\.|os\.Args\[0\].*"\.test"`)},
	},
}
