package config

import (
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"

	"github.com/diffcatch/diffcatch/internal/problem"
)

func load(t *testing.T, content string) (Settings, error) {
	path := filepath.Join(t.TempDir(), FileName)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestEveryKeyHoweverTheFileIsSaved(t *testing.T) {
	const clean = "test_command = 'make test'\npytest = 'pytest größe'\nexclude = ['a', 'b/**']\nmin_score = 80\nmax_mutants = 5\njobs = 2\nbudget = '1m 30s'\nignore_failing = true\nfail_on_weakened = true\n" +
		"fail_on_catch = true\nquestions = 3\ncatch_budget = '20s'\norder = 'rules'\n"
	want := Settings{"make test", "pytest größe", []string{"a", "b/**"}, new(80.0), 5, 2, 90 * time.Second, true, true, ByRules, true, 3, 20 * time.Second}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for _, content := range []string{clean, "\ufeff" + clean, strings.ReplaceAll(clean, "\n", " \r\n"), wide} {
		if got, err := load(t, content); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: %+v, %v", content, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"min-score = 80":             "Did you mean min_score?",
		"[tool.diffcatch]\njobs = 1": "under no [heading]",
		"no_sandbox = true":          "cannot loosen the sandbox",
		"model_url = 'http://x'":     "cannot choose where its code is sent",
		"questions = 0":              "a whole number above 0",
		"min_score = '80%'":          "a number from 0 to 100",
		"min_score = nan":            "a number from 0 to 100",
		"budget = 90":                "a duration in quotes",
		"exclude = ['[a']":           "a list of patterns",
		"jobs = 1\npytest = pytest":  ":2 is not valid TOML",
	} {
		_, err := load(t, content)
		if p, ok := errors.AsType[*problem.Error](err); !ok || !strings.Contains(p.Cause+p.Fix, want) {
			t.Errorf("%q: got %#v, want %q", content, err, want)
		}
	}
}
