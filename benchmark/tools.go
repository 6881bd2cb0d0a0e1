package main

import "slices"

// The names under which runs are saved, other than a peer's.
const (
	plain     = "plain"
	cold      = "diffcatch"
	rerun     = "rerun"
	addedTest = "added-test"
	idle      = "idle"
	gitStatus = "git-status"
)

// tool is a mutation tester with two workers, no cache of verdicts, and the quickest settings that leave out no mutant.
type tool struct {
	name    string
	runners []string
	// script is run by bash in the checkout, and leaves a report in the file $REPORT.
	script string
	read   func(report []byte, c *checkout) ([]verdict, error)
}

var diffcatch = tool{cold, runners, `diffcatch --base HEAD~1 --jobs 2 --json > "$REPORT"`, readDiffcatch}

// peers are in the order of their likely speed, since each is stopped once it has taken longer than an earlier one.
var peers = []tool{
	{"moonbuggy", []string{"pytest"}, `
		moonbuggy --source $SOURCE --since HEAD~1 --jobs 2 --no-cache --flaky-probe 0
		mv .moonbuggy/results.jsonl "$REPORT"`, readMoonbuggy},
	{"catchscore", []string{"pytest"}, `catchscore --base HEAD~1 --jobs 2 --max-mutants 10000 --json > "$REPORT"`, readCatchscore},
	// It takes the changed functions, not lines.
	{"irradiate", []string{"pytest"}, `
		irradiate run $SOURCE --diff HEAD~1 --workers 2 --no-cache --covered-only --report json --output "$REPORT"`, readElements},
	// The coverage run stands in for its baseline, as in its own pytest plugin.
	{"fermut", []string{"pytest"}, `
		fermut coverage --source $SOURCE --tests tests --python "$(command -v python)" &&
		fermut run $SOURCE --tests tests --since HEAD~1 --jobs 2 --no-cache --no-history --no-equiv-detect \
			--python "$(command -v python)" --no-verify-baseline --baseline-secs $((SECONDS + 1)) --stryker "$REPORT"`, readElements},
	// It takes no diff, so it is told to leave alone each line whose text is not that of a changed one.
	// Without the fork server it runs the suite twice in one process, which some suites do not survive.
	{"mutmut", []string{"pytest"}, `
		printf '\n[tool.mutmut]\nsource_paths = ["%s"]\nonly_mutate = ["%s"]\ndo_not_mutate_patterns = [%s]\n%s\n' \
			"$SOURCE" "${FILES//,/\",\"}" "$OTHER_LINES" "$MUTMUT_SETTINGS" >> pyproject.toml
		echo 'process_isolation = "forkserver"' >> pyproject.toml
		mutmut run --max-children 2 && mutmut results --all true > "$REPORT"`, readMutmut},
	// It takes the changed files, not lines.
	{"pytest-gremlins", []string{"pytest"}, `
		python -m pytest -q --gremlins --gremlin-targets "$FILES" --gremlin-workers 2 --gremlin-report stryker
		mv coverage/gremlins/stryker-mutation-report.json "$REPORT"`, readElements},
	// With its usual time limit, most mutants of a quick suite time out while they compile.
	{"gremlins", []string{"go"}, `
		gremlins unleash --diff HEAD~1 --workers 2 --timeout-coefficient 20 --output "$REPORT"`, readGremlins},
	{"gomutants", []string{"go"}, `gomutants -changed-since HEAD~1 -w 2 -cache=off -stryker-output "$REPORT" ./...`, readElements},
	{"oxmutate", []string{"vitest"}, `
		printf '{"mutate": ["%s"]}' "${FILES//,/\",\"}" > oxmutate.config.json
		oxmutate run --since HEAD~1 --concurrency 2 --priority normal --max-load 99 --flaky-reruns 0 --reporter json
		mv reports/mutation/mutation.json "$REPORT"`, readElements},
	{"stryker", []string{"vitest", "jest"}, `
		stryker run --testRunner $RUNNER --concurrency 2 --coverageAnalysis perTest --mutate "$RANGES" --reporters json,progress-append-only
		mv reports/mutation/mutation.json "$REPORT"`, readElements},
}

func peersOf(runner string) []tool {
	return slices.DeleteFunc(slices.Clone(peers), func(t tool) bool { return !slices.Contains(t.runners, runner) })
}
