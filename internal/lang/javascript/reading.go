package javascript

import (
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/cases"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

func (*codebase) ReadTests(file string, source []byte) lang.TestSource {
	return cases.ReadTests(file, source)
}

func (*codebase) ReadCode(file string, source []byte) lang.Code { return cases.ReadCode(file, source) }

// Habits implements lang.Language.
func (Language) Habits() lang.Habits { return habits }

var (
	settingsFile = lazy.Regexp(`(^|/)((vitest|vite|jest)\.(config|workspace)\.\w+|package\.json|\.mocharc\.\w+)$`)
	anyScript    = lazy.Regexp(`\.[cm]?[jt]sx?$`)
)

var habits = lang.Habits{
	TestStart: lazy.Regexp(`^\s*(it|test)\(["']`),
	Focus:     lazy.Regexp(`\bonly\b|\bf(it|describe)\b`),
	Misfit:    lazy.Regexp(`is not a (function|constructor)|is not defined|Cannot find (module|package)|does not provide an export|Failed to (load|resolve)|TS\d{4}`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lazy.Regexp(`(^|[\s/"':])(vitest|jest|mocha|node --test|(npm|pnpm|yarn|bun)( run)? test[\w:]*)($|\s|"\s*,?\s*$)`)},
		{Means: lang.Narrows, Line: lazy.Regexp(`(vitest|jest|mocha).* (-t|-g|--(grep|exclude|testNamePattern|testPathIgnorePatterns|testPathPatterns?))\b`)},
		{Means: lang.Narrows, Files: settingsFile, Line: lazy.Regexp(`\b(exclude|include|testPathIgnorePatterns|modulePathIgnorePatterns|testNamePattern|testMatch|testRegex)"?\s*:`)},
		{Means: lang.Widens, Files: settingsFile, Line: lazy.Regexp(`\b(include|testMatch|testRegex|roots)"?\s*:`)},
		{Means: lang.PassesEmpty, Line: lazy.Regexp(`--passWithNoTests`)},
		{Means: lang.PassesEmpty, Files: settingsFile, Line: lazy.Regexp(`passWithNoTests"?: *true`)},
		{Means: lang.Minimum, Files: settingsFile, Line: lazy.Regexp(`\b(lines|branches|functions|statements)"?: *(\d+)`)},
		{Means: lang.Examples, Files: anyScript, Line: lazy.Regexp(`(numRuns): *(\d+)`)},
		{Means: lang.Retries, Files: anyScript, Line: lazy.Regexp(`jest\.retryTimes\(|this\.retries\(|\b(it|test|describe)\(.*\bretry: *[1-9]`)},
		{Means: lang.Retries, Files: settingsFile, Line: lazy.Regexp(`\bretry"?: *[1-9]|--retry\b`)},
		{Means: lang.UpdatesSnapshots, Line: lazy.Regexp(`^(\s*"test"\s*:.*|[^"]*)(vitest|jest)\b.* (-u|--update(Snapshot)?)\b`)},
		{Means: lang.Tampers, Files: settingsFile, Line: lazy.Regexp(`dangerouslyIgnoreUnhandledErrors: *true|testFailureExitCode"?[:= ]+0`)},
		{Means: lang.DetectsRunner, Files: anyScript, Line: lazy.Regexp(`env\.(JEST_WORKER_ID|VITEST\w*)|typeof (jest|vi)\b|NODE_ENV\s*[=!]==?\s*["']test["']`)},
	},
}
