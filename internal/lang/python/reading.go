package python

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/cases"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

func (c *codebase) ReadTests(file string, source []byte) lang.TestSource {
	if !slices.ContainsFunc(c.testPatterns, func(pattern string) bool { return doublestar.MatchUnvalidated("**/"+pattern, file) }) {
		return cases.ReadTests(source, path.Base(file)+" is not named as a test file")
	}
	return cases.ReadTests(source, "")
}

func (*codebase) ReadCode(_ string, source []byte) lang.Code { return cases.ReadCode(source) }

// Habits implements lang.Language.
func (Language) Habits() lang.Habits { return habits }

var (
	settingsFile = lazy.Regexp(`(^|/)(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|\.coveragerc)$`)
	conftest     = lazy.Regexp(`(^|/)conftest\.py$`)
	anyPython    = lazy.Regexp(`\.py$`)
	leavesOut    = lazy.Regexp(`--(ignore|ignore-glob|deselect)\b|--co(llect-only)?( |$|")|(pytest|addopts).* ["']?-[km] ?["'\w]|^\s*["']?-[km]\b`)
)

var habits = lang.Habits{
	TestStart: lazy.Regexp(`^\s*(async )?def test`),
	Misfit: lazy.Regexp(`ImportError|ModuleNotFoundError|NameError|has no attribute|unexpected keyword argument|positional arguments?|` +
		`required keyword-only|fixture '.*' not found`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lazy.Regexp(`(^|[\s/"':])(pytest|py\.test|tox|nox|unittest|manage\.py test)($|[\s"'])`)},
		{Means: lang.Narrows, Line: leavesOut},
		{Means: lang.Narrows, Files: settingsFile, Line: leavesOut},
		{Means: lang.Narrows, Files: settingsFile, Line: lazy.Regexp(`^\s*(norecursedirs|testpaths|python_(files|classes|functions))\b`)},
		{Means: lang.Widens, Files: settingsFile, Line: lazy.Regexp(`^\s*(testpaths|python_(files|classes|functions))\b`)},
		{Means: lang.Narrows, Files: conftest, Line: lazy.Regexp(`collect_ignore|pytest_ignore_collect|items(\[:\] *=|\.(remove|pop|clear)\()|del items|add_marker\(.*(skip|xfail)`)},
		{Means: lang.PassesEmpty, Line: lazy.Regexp(`--suppress-no-test-exit-code`)},
		{Means: lang.Minimum, Line: lazy.Regexp(`(cov-fail-under|fail-under)[= ](\d+)`)},
		{Means: lang.Minimum, Files: settingsFile, Line: lazy.Regexp(`(fail[-_]under)[= ]+(\d+)`)},
		{Means: lang.Examples, Files: anyPython, Line: lazy.Regexp(`(max_examples) *= *(\d+)`)},
		{Means: lang.Retries, Files: anyPython, Line: lazy.Regexp(`^\s*@(pytest\.mark\.)?flaky\b`)},
		{Means: lang.Retries, Line: lazy.Regexp(`--reruns\b`)},
		{Means: lang.Retries, Files: settingsFile, Line: lazy.Regexp(`--reruns\b`)},
		{Means: lang.UpdatesSnapshots, Line: lazy.Regexp(`pytest.*--(snapshot-update|force-regen|inline-snapshot=fix)`)},
		{Means: lang.UpdatesSnapshots, Files: settingsFile, Line: lazy.Regexp(`--(snapshot-update|force-regen|inline-snapshot=fix)`)},
		{Means: lang.DetectsRunner, Files: anyPython, Line: lazy.Regexp(`PYTEST_(CURRENT_TEST|VERSION)|["'](pytest|unittest)["'] (not )?in sys\.`)},
	},
}
