package study

import (
	"encoding/json"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
)

func TestClassesOfReports(t *testing.T) {
	for report, want := range map[string][2]results.Class{
		`{"injected":1,"mutants":[{"status":"survived"}],"comparison":{"compared":[{"line":1}]}}`:                           {results.Judged, results.Judged},
		`{"mutants":[{"status":"ignored"}],"unjudged":[{"reason":"generated"}]}`:                                            {results.NothingToDo, results.NothingToDo},
		`{"injected":1,"mutants":[{"status":"killed"},{"status":"pending"}],"catches":[{}]}`:                                {results.OutOfTime, results.Judged},
		`{"injected":1,"mutants":[{"status":"error"}],"failures":[{"kind":"does_not_build"}],"comparison":{"failed":true}}`: {results.NoBuild, results.NoBuild},
		`{"mutants":[{"status":"error"}],"comparison":{"failed":true,"failed_as":"environment"}}`:                           {results.TestsFail, results.Environment},
		`{"comparison":{"failed":true,"limits":["no tests, in other words"]}}`:                                              {results.NothingToDo, results.Refused},
	} {
		var out output
		if err := json.Unmarshal([]byte(report), &out); err != nil {
			t.Fatal(err)
		}
		if got := [2]results.Class{scoreOf(out, results.Ending{}).Class, catchOf(out, results.Ending{}).Class}; got != want {
			t.Errorf("%s: got %v, want %v", report, got, want)
		}
	}
}

func TestClassesOfFailures(t *testing.T) {
	for script, want := range map[string]results.Ending{
		`echo '{"error":{"cause":"no tests were found in '$PWD'/lib","kind":"no_tests"}}'`: {Class: results.NoTests, Reason: "no tests were found in lib"},
		`echo '{"error":{"cause":"vitest is not installed","kind":"environment"}}'`:        {Class: results.Environment, Reason: "vitest is not installed"},
		`echo '{"error":{"cause":"something new","fix":"Do this."}}'`:                      {Class: results.Refused, Reason: "something new"},
		`echo '{"error":{"cause":"broken pipe"}}'`:                                         {Class: results.Crashed, Reason: "broken pipe"},
		`printf 'Running\npanic: oops' >&2; exit 2`:                                        {Class: results.Crashed, Reason: "exit status 2", Detail: "panic: oops"},
		`cat`: {Class: results.OutOfTime, Reason: "it had not ended after 10ms"},
	} {
		c, dir := Command{Argv: []string{"sh", "-c", script}, Limit: time.Minute, Log: io.Discard}, t.TempDir()
		if want.Class == results.OutOfTime {
			c.Limit = 10 * time.Millisecond
		}
		_, got := c.run(t.Context(), &checkout{root: dir, project: dir}, history.Change{})
		if got.Seconds = 0; got != want {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestARetryThatCannotStartKeepsTheJudgedHalf(t *testing.T) {
	c := history.Change{Commit: strings.Repeat("a", 40)}
	known := &results.Record{
		Score: &results.Score{Ending: results.Ending{Class: results.Judged}, Injected: 3},
		Catch: &results.Catch{Ending: results.Ending{Class: results.Environment}},
	}
	r := Run{Score: &Command{}, Catch: &Command{}, Results: &results.Study{Records: map[string]*results.Record{c.Key(): known}}}
	if got := r.notRun(c, results.Ending{Class: results.NoCheckout}); got.Score != known.Score || got.Catch.Class != results.NoCheckout {
		t.Errorf("got %+v and %+v", got.Score, got.Catch)
	}
}
