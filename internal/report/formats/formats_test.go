package formats

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"html"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/reporttest"
)

var terminal = Format{"terminal", func(w io.Writer, r *report.Report) error {
	r.PrintAll(report.NewScreen(w))
	return nil
}}

func written(t testing.TB, name string, r *report.Report) string {
	t.Helper()
	var out strings.Builder
	format := append(All, terminal)[slices.Index(append(Names(), terminal.Name), name)]
	if err := format.Write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func reopened(t testing.TB, content string) *report.Report {
	t.Helper()
	r, err := report.Parse("run.json", []byte(content))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestEveryFormatHasEveryPart(t *testing.T) {
	r := reporttest.Review(reporttest.Plain)
	for _, name := range Names() {
		text := html.UnescapeString(written(t, name, r))
		for part, want := range map[string]string{
			"score": `caught 2 of 5 bugs|"injected": 5`, "witness": "with this bug it returns 5", "weakened test": "checks less",
			"suggestion": "tests/test_gaps.py", "question": `total\(20\)`, "confirmed bug": `total\(21\)`, "model's opinion": "both sides agree",
			"unjudged": "is in no known language", "not compared": "refund is new", "limit": "The lock file has changed",
			"failure": "the parent does not build", "excused test": "test_clock",
		} {
			if !regexp.MustCompile(want).MatchString(text) {
				t.Errorf("%s has no %s", name, part)
			}
		}
	}
}

func TestASavedRunRendersAsTheRunDid(t *testing.T) {
	r := reporttest.Review(reporttest.Plain)
	again := reopened(t, written(t, "json", r))
	for _, name := range append(Names(), terminal.Name) {
		if written(t, name, again) != written(t, name, r) {
			t.Errorf("%s differs", name)
		}
	}
}

func TestARunWithoutItsCodeRenders(t *testing.T) {
	var short bytes.Buffer
	if err := report.WriteJSON(&short, reporttest.Review(reporttest.Plain)); err != nil {
		t.Fatal(err)
	}
	for _, name := range append(Names(), terminal.Name) {
		if text := html.UnescapeString(written(t, name, reopened(t, short.String()))); !strings.Contains(text, "<=") {
			t.Errorf("%s lacks the edit:\n%s", name, text)
		}
	}
}

var (
	workflowCommand = regexp.MustCompile(`(?m)^[\s\pZ]*::|##(vso)?\[`)
	htmlTag         = regexp.MustCompile(`<(/?[^\s>]*)`)
	ourTags         = strings.Fields(`!doctype html head meta title link style body header div span code button h1 h2 h3 svg rect p nav a b main pre section
		article strong details summary del ins label input i small mark ul li script`)
)

func TestUsersTextStaysText(t *testing.T) {
	isActive := func(r rune) bool {
		return r != '\n' && r != '\t' && unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
	}
	plainPage := written(t, "html", reporttest.Review(reporttest.Plain))
	for seed := range uint64(60) {
		r := reporttest.Review(reporttest.Hostile(seed))
		for _, name := range append(Names(), terminal.Name) {
			text := written(t, name, r)
			if at := strings.IndexFunc(text, isActive); at >= 0 || !utf8.ValidString(text) {
				t.Fatalf("seed %d: %s has a control character, or is not UTF-8: %q", seed, name, text[max(0, at-60):at+9])
			}
			if at := workflowCommand.FindStringIndex(text); at != nil {
				t.Fatalf("seed %d: %s has a workflow command: %q", seed, name, text[max(0, at[0]-60):at[1]])
			}
		}
		var suites junitSuites
		if err := xml.Unmarshal([]byte(written(t, "junit", r)), &suites); err != nil || suites.Failures != 6 {
			t.Fatalf("seed %d: %d failures, %v", seed, suites.Failures, err)
		}
		page := written(t, "html", r)
		for _, tag := range htmlTag.FindAllStringSubmatch(page, -1) {
			if !slices.Contains(ourTags, strings.TrimPrefix(tag[1], "/")) {
				t.Fatalf("seed %d: the page has %q", seed, tag[0])
			}
		}
		for _, tag := range []string{"<script", "</script", "</details", "</pre"} {
			if strings.Count(page, tag) != strings.Count(plainPage, tag) {
				t.Fatalf("seed %d: the page has another number of %s", seed, tag)
			}
		}
		if again := reopened(t, written(t, "json", r)); !bytes.Equal(again.Sources[again.Mutants[0].Path], r.Sources[r.Mutants[0].Path]) {
			t.Fatalf("seed %d: the source has changed in saving", seed)
		}
	}
}

func TestSARIFHasNoLinkOrPlaceholderOfTheUsers(t *testing.T) {
	if got := sarifMessage(`a[0](1) \ {0}`)["text"]; got != `a\[0\](1) \\ {{0}}` {
		t.Error(got)
	}
	r := reporttest.Review(func(text string) string { return strings.Replace(text, "src/shop", "a:b/c d#é", 1) })
	if text := written(t, "sarif", r); !strings.Contains(text, `"uri": "./a:b/c%20d%23%C3%A9.py"`) {
		t.Error(text)
	}
}

func TestStrykersColumnsCutOutTheOriginal(t *testing.T) {
	type position struct{ Line, Column int }
	for seed := range uint64(30) {
		r := reporttest.Review(reporttest.Hostile(seed))
		var got struct {
			Files map[string]struct {
				Source  string
				Mutants []struct{ Location struct{ Start, End position } }
			}
		}
		if err := json.Unmarshal([]byte(written(t, "stryker", reopened(t, written(t, "json", r)))), &got); err != nil || len(got.Files) != 1 {
			t.Fatal(got, err)
		}
		for _, file := range got.Files {
			offset := func(p position) int {
				return len(utf16.Encode([]rune(strings.Join(strings.SplitAfter(file.Source, "\n")[:p.Line-1], "")))) + p.Column - 1
			}
			for i, m := range file.Mutants {
				cut := utf16.Decode(utf16.Encode([]rune(file.Source))[offset(m.Location.Start):offset(m.Location.End)])
				if want := []rune(r.Mutants[i].Original); !slices.Equal(cut, want) {
					t.Fatalf("seed %d: got %q, want %q", seed, string(cut), string(want))
				}
			}
		}
	}
}
