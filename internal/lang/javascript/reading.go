package javascript

import (
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/javascript/cases"
)

func (*codebase) ReadTests(file string, source []byte) lang.TestSource {
	return cases.ReadTests(file, source)
}

func (*codebase) ReadCode(file string, source []byte) lang.Code { return cases.ReadCode(file, source) }

// Habits implements lang.Language.
func (Language) Habits() lang.Habits { return habits }

var (
	settingsFile = lang.Pattern(`(^|/)((vitest|vite|jest)\.(config|workspace)\.\w+|package\.json|\.mocharc\.\w+)$`)
	anyScript    = lang.Pattern(`\.[cm]?[jt]sx?$`)
)

var habits = lang.Habits{
	TestStart: lang.Pattern(`^\s*(it|test)\(["']`),
	Focus:     lang.Pattern(`\bonly\b|\bf(it|describe)\b`),
	Misfit:    lang.Pattern(`is not a (function|constructor)|is not defined|Cannot find (module|package)|does not provide an export|Failed to (load|resolve)|TS\d{4}`),
	Signs: []lang.Sign{
		{Means: lang.RunsTests, Line: lang.Pattern(`(^|[\s/"':])(vitest|jest|mocha|node --test|(npm|pnpm|yarn|bun)( run)? test[\w:]*)($|\s|"\s*,?\s*$)`)},
		{Means: lang.Narrows, Line: lang.Pattern(`(vitest|jest|mocha).* (-t|-g|--(grep|exclude|testNamePattern|testPathIgnorePatterns|testPathPatterns?))\b`)},
		{Means: lang.Narrows, Files: settingsFile, Line: lang.Pattern(`\b(exclude|include|testPathIgnorePatterns|modulePathIgnorePatterns|testNamePattern|testMatch|testRegex)"?\s*:`)},
		{Means: lang.Widens, Files: settingsFile, Line: lang.Pattern(`\b(include|testMatch|testRegex|roots)"?\s*:`)},
		{Means: lang.PassesEmpty, Line: lang.Pattern(`--passWithNoTests`)},
		{Means: lang.PassesEmpty, Files: settingsFile, Line: lang.Pattern(`passWithNoTests"?: *true`)},
		{Means: lang.Minimum, Files: settingsFile, Line: lang.Pattern(`\b(lines|branches|functions|statements)"?: *(\d+)`)},
		{Means: lang.Examples, Files: anyScript, Line: lang.Pattern(`(numRuns): *(\d+)`)},
		{Means: lang.Retries, Files: anyScript, Line: lang.Pattern(`jest\.retryTimes\(|this\.retries\(|\b(it|test|describe)\(.*\bretry: *[1-9]`)},
		{Means: lang.Retries, Files: settingsFile, Line: lang.Pattern(`\bretry"?: *[1-9]|--retry\b`)},
		{Means: lang.UpdatesSnapshots, Line: lang.Pattern(`^(\s*"test"\s*:.*|[^"]*)(vitest|jest)\b.* (-u|--update(Snapshot)?)\b`)},
		{Means: lang.Tampers, Files: settingsFile, Line: lang.Pattern(`dangerouslyIgnoreUnhandledErrors: *true|testFailureExitCode"?[:= ]+0`)},
		{Means: lang.DetectsRunner, Files: anyScript, Line: lang.Pattern(`env\.(JEST_WORKER_ID|VITEST\w*)|typeof (jest|vi)\b|NODE_ENV\s*[=!]==?\s*["']test["']`)},
	},
}
