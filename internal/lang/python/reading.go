package python

import (
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/cases"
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
	settingsFile = lang.Pattern(`(^|/)(\.?pytest\.(ini|toml)|pyproject\.toml|tox\.ini|setup\.cfg|\.coveragerc)$`)
	conftest     = lang.Pattern(`(^|/)conftest\.py$`)
	anyPython    = lang.Pattern(`\.py$`)
	leavesOut    = lang.Pattern(`--(ignore|ignore-glob|deselect)\b|--co(llect-only)?( |$|")|(pytest|addopts).* ["']?-[km] ?["'\w]|^\s*["']?-[km]\b`)
)

var habits = lang.Habits{
	TestStart: lang.Pattern(`^\s*(async )?def test`),
	Misfit: lang.Pattern(`ImportError|ModuleNotFoundError|NameError|has no attribute|unexpected keyword argument|positional arguments?|` +
		`required keyword-only|fixture '.*' not found`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lang.Pattern(`(^|[\s/"':])(pytest|py\.test|tox|nox|unittest|manage\.py test)($|[\s"'])`)},
		{Means: lang.Narrows, Line: leavesOut},
		{Means: lang.Narrows, Files: settingsFile, Line: leavesOut},
		{Means: lang.Narrows, Files: settingsFile, Line: lang.Pattern(`^\s*(norecursedirs|testpaths|python_(files|classes|functions))\b`)},
		{Means: lang.Widens, Files: settingsFile, Line: lang.Pattern(`^\s*(testpaths|python_(files|classes|functions))\b`)},
		{Means: lang.Narrows, Files: conftest, Line: lang.Pattern(`collect_ignore|pytest_ignore_collect|items(\[:\] *=|\.(remove|pop|clear)\()|del items|add_marker\(.*(skip|xfail)`)},
		{Means: lang.PassesEmpty, Line: lang.Pattern(`--suppress-no-test-exit-code`)},
		{Means: lang.Minimum, Line: lang.Pattern(`(cov-fail-under|fail-under)[= ](\d+)`)},
		{Means: lang.Minimum, Files: settingsFile, Line: lang.Pattern(`(fail[-_]under)[= ]+(\d+)`)},
		{Means: lang.Examples, Files: anyPython, Line: lang.Pattern(`(max_examples) *= *(\d+)`)},
		{Means: lang.Retries, Files: anyPython, Line: lang.Pattern(`^\s*@(pytest\.mark\.)?flaky\b`)},
		{Means: lang.Retries, Line: lang.Pattern(`--reruns\b`)},
		{Means: lang.Retries, Files: settingsFile, Line: lang.Pattern(`--reruns\b`)},
		{Means: lang.UpdatesSnapshots, Line: lang.Pattern(`pytest.*--(snapshot-update|force-regen|inline-snapshot=fix)`)},
		{Means: lang.UpdatesSnapshots, Files: settingsFile, Line: lang.Pattern(`--(snapshot-update|force-regen|inline-snapshot=fix)`)},
		{Means: lang.DetectsRunner, Files: anyPython, Line: lang.Pattern(`PYTEST_(CURRENT_TEST|VERSION)|["'](pytest|unittest)["'] (not )?in sys\.`)},
	},
}
