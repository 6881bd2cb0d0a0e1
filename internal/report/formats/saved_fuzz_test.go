package formats

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/reporttest"
)

// FuzzSavedReport wants any file to be refused with a fix, or to render in every format and open again.
func FuzzSavedReport(f *testing.F) {
	var saved, compact bytes.Buffer
	if err := errors.Join(reporttest.Review(reporttest.Plain).WriteSaved(&saved), json.Compact(&compact, saved.Bytes())); err != nil {
		f.Fatal(err)
	}
	f.Add(compact.Bytes())
	f.Add([]byte(`{"schema_version":1,"found":1,"mutants":[{"path":"a","line":1,"end":1,"status":"survived"}],"excerpts":[{"path":"a","line":1,"text":"1\n"}]}`))
	f.Fuzz(rendersOrIsRefused)
}

func rendersOrIsRefused(t *testing.T, content []byte) {
	r, err := report.Parse("saved.json", content)
	if _, explained := errors.AsType[*problem.Error](err); explained {
		return
	} else if err != nil {
		t.Fatal(err)
	}
	for _, format := range All {
		if err := format.Write(io.Discard, r); err != nil {
			t.Fatalf("%s: %v", format.Name, err)
		}
	}
	var again bytes.Buffer
	_ = r.WriteSaved(&again)
	if _, err := report.Parse("again.json", again.Bytes()); err != nil {
		t.Fatal(err)
	}
}

// FuzzSavedValue changes one value of a sound report, which gets further into the renderers than changing bytes does.
func FuzzSavedValue(f *testing.F) {
	var saved, indented bytes.Buffer
	if err := errors.Join(reporttest.Review(reporttest.Plain).WriteSaved(&saved), json.Indent(&indented, saved.Bytes(), "", " ")); err != nil {
		f.Fatal(err)
	}
	text := indented.String()
	scalars := regexp.MustCompile(`(?m)(?:": |^ +)("(?:[^"\\]|\\.)*"|[\w.]+),?$`).FindAllStringSubmatchIndex(text, -1)
	for _, seed := range []string{"null", "-1", "0", "999999", `""`} {
		f.Add(uint(0), seed)
	}
	f.Fuzz(func(t *testing.T, place uint, value string) {
		at := scalars[place%uint(len(scalars))]
		rendersOrIsRefused(t, []byte(text[:at[2]]+value+text[at[3]:]))
	})
}
