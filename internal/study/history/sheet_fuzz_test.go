package history

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// FuzzSheet wants any file to give known labels, or an error with the file's name and a fix.
func FuzzSheet(f *testing.F) {
	f.Add([]byte("title\ncommit,outcome,author\nabc1234,good,ai\n\"topic\",reverted,\n"))
	f.Add([]byte("\ufeffSHA;branch;Label\r\n1.2E+34;x;bad\r\n"))
	name := filepath.Join(f.TempDir(), "labels.csv")
	f.Fuzz(func(t *testing.T, content []byte) {
		if err := os.WriteFile(name, content, 0o600); err != nil {
			t.Fatal(err)
		}
		sheet, err := ReadSheet(name)
		if p, explained := errors.AsType[*problem.Error](err); err != nil && (!explained || p.Fix == "" || !strings.HasPrefix(p.Cause, name)) {
			t.Fatal(err)
		}
		for commit, given := range sheet {
			if commit == "" || !slices.Contains([]string{"", Good, Bad, Unmerged}, given.Outcome) || !slices.Contains([]string{"", Agent, Human, Bot}, given.Author) {
				t.Fatalf("%q has %+v", commit, given)
			}
		}
	})
}
