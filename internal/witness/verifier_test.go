package witness

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python"
)

func TestATargetMustBeAPlaceForTests(t *testing.T) {
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, "app"), 0o700), os.WriteFile(filepath.Join(root, "app/shop.py"), []byte("x = 1"), 0o600),
		os.Symlink(t.TempDir(), filepath.Join(root, "app/linked"))); err != nil {
		t.Fatal(err)
	}
	v := &Verifier{Language: python.Language{}, Project: lang.Project{Root: "app", Snapshot: change.Snapshot{Repository: change.Repository{Root: root}}}}
	for target, want := range map[string]string{
		"../test_a.py": "outside", "/app/test_a.py": "outside", "app/../test_a.py": "outside", "test_a.py": "outside",
		"app/test_a.js": "language", "app/shop.py": "not a test", "app/linked/test_a.py": "a link",
	} {
		judgements, err := v.Judge(t.Context(), []Candidate{{Target: target}})
		if err != nil || !strings.Contains(judgements[0].Fault, want) {
			t.Errorf("%s: %+v, %v", target, judgements, err)
		}
	}
}

func TestBlameFallsOnTheFileThatIsNamed(t *testing.T) {
	for message, want := range map[string]string{
		"/tmp/diffcatch-1-2/edits3/0/a_test.go:3: undefined": "does not load: p/a_test.go:3: undefined; p/aa_test.go p/b_test.go",
		"b_test.go:1: f redeclared\n\tp/a_test.go:1: here":   "; p/a_test.go; p/b_test.go; p/aa_test.go",
		"exit status 1": "; p/a_test.go; p/aa_test.go; p/b_test.go",
	} {
		r := &round{}
		for _, target := range []string{"p/a_test.go", "p/aa_test.go", "p/b_test.go"} {
			r.files = append(r.files, &file{Judgement: &Judgement{Candidate: Candidate{Target: target}}})
		}
		files := slices.Clone(r.files)
		r.blame(files, message)
		got := files[0].Fault + files[1].Fault + files[2].Fault
		for _, batch := range r.later {
			got += "; " + strings.Join(targetsOf(batch), " ")
		}
		if got != want || len(r.files) > 0 {
			t.Errorf("%q: %s", message, got)
		}
	}
}

func TestAimsNarrowOnlyTheTestsThatTheyName(t *testing.T) {
	f := &file{Judgement: &Judgement{Candidate: Candidate{Aims: map[string][]string{"test_low": {"1"}, "test_high": {"2"}}}}}
	low, other := f.entryOf(lang.Test{Key: "a", Name: "t.py::test_low[3]"}), f.entryOf(lang.Test{Key: "b", Name: "t.py::test_other"})
	if row := f.entryOf(lang.Test{Key: "c", Name: "t.py::test_low[4]"}); row != low || !low.isAimedAt("1") || low.isAimedAt("2") || !other.isAimedAt("2") {
		t.Errorf("got %+v and %+v", low, other)
	}
}
