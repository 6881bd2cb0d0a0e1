package config

import (
	"errors"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// FuzzSettings wants any file to give usable settings, or an error with the file's name and a fix.
func FuzzSettings(f *testing.F) {
	for _, seed := range []string{
		"min_score = 80.5\njobs = 2\nbudget = '1m 30s'\nexclude = ['a/**', '{b,c}']\n", "\ufeffpytest = \"x\"\r\nignore_failing = true\r\n",
		"\xff\xfej\x00o\x00b\x00s\x00=\x001\x00", "[tool]\nmin_score = nan", "jobs = [[{a.b = 2024-01-01}]]",
	} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		s, err := Parse(FileName, content)
		if p, explained := errors.AsType[*problem.Error](err); err != nil && (!explained || p.Fix == "" || !strings.HasPrefix(p.Cause, FileName)) {
			t.Fatal(err)
		}
		inRange := min(s.Jobs, s.MaxMutants, s.Questions) >= 0 && min(s.Budget, s.CatchBudget) >= 0 && (s.MinScore == nil || *s.MinScore >= 0 && *s.MinScore <= 100)
		if err == nil && !inRange {
			t.Fatalf("%+v", s)
		}
	})
}
