package main

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
)

func write(t *testing.T, folder, name, content string) {
	t.Helper()
	file := filepath.Join(folder, name)
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(file, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func TestReports(t *testing.T) {
	const source = "#\né <= b + b\n"
	c := &checkout{Folder: t.TempDir(), changed: []change.File{{Path: "src/m"}}}
	write(t, c.Folder, "src/m", source)
	for _, test := range []struct {
		read   func([]byte, *checkout) ([]verdict, error)
		report string
		want   []string
	}{
		{readDiffcatch, `{"mutants": [{"status": "unreached", "start": 5, "end": 7, "replacement": "<"}, {"status": "ignored"}]}`,
			[]string{"missed #\né < b + b\n"}},
		{readElements, `{"files": {"m": {"mutants": [{"status": "CompileError"}, {"status": "NoCoverage"}, {"status": "Timeout", "replacement": ">",
			"location": {"start": {"line": 2, "column": 3}, "end": {"line": 2, "column": 5}}}]}}}`,
			[]string{"missed", "caught #\né > b + b\n"}},
		{readMoonbuggy, `{"file": "src/m", "line": 2, "status": "KILLED_BY_ERROR", "original": "b + b", "mutated": "b"}` + "\n" + `{"status": "SKIPPED"}`,
			[]string{"caught #\né <= b\n"}},
		{readCatchscore, "{\"caught\": 1, \"survivors\": [{\"path\": \"src/m\", \"line\": 2, \"mutation\": \"`+` -> `-`\"}," +
			"{\"path\": \"src/m\", \"line\": 2, \"mutation\": \"`b` -> `c`\"}]}",
			[]string{"caught", "missed #\né <= b - b\n", "missed"}},
		{readMutmut, "    m.x_f__mutmut_1: killed\n    m.x_f__mutmut_2: not checked\n    m.x_f__mutmut_3: no tests\n",
			[]string{"caught", "missed"}},
		{readGremlins, `{"files": [{"file_name": "src/m", "mutations": [{"status": "SKIPPED"},
			{"type": "CONDITIONALS_NEGATION", "status": "LIVED", "line": 2, "column": 4}]}]}`,
			[]string{"missed #\né > b + b\n"}},
	} {
		found, err := test.read([]byte(test.report), c)
		var got []string
		for _, v := range found {
			if v.Edit != nil {
				v.Status += " " + source[:v.Edit.Start] + v.Edit.Text + source[v.Edit.End:]
			}
			got = append(got, v.Status)
		}
		if err != nil || !slices.Equal(got, test.want) {
			t.Errorf("%s\ngave %q, %v\nwant %q", test.report, got, err, test.want)
		}
	}
	if _, err := readDiffcatch([]byte(`{"mutants": [{"status": "killed"}, {"status": "error"}]}`), c); err == nil {
		t.Error("a run that left a mutant unjudged counts as complete")
	}
}
