package assess

import (
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/diffcatch/diffcatch/internal/problem"
)

// FuzzAnswersFile wants any file to be read or refused by name, and an answer that is added to it to cost no other.
func FuzzAnswersFile(f *testing.F) {
	const entry = "[[answer]]\nid = \"c0000001\"\nis = \"bug\"\nsubject = \"f(1)\"\ninput = '{\"k\":\"call\",\"i\":[{\"k\":\"int\"}]}'\n"
	const other = "[[answer]]\nid = \"c0000002\"\nis = \"expected\"\nsubject = \"g()\"\n"
	for _, seed := range []string{
		"", "version = 1\n# why\n" + entry + other, "\ufeff" + strings.ReplaceAll("\n"+other+entry, "\n", "\r\n"), "answer = [{is = 'bug'}]",
		entry + other, "\n" + entry + "  " + other, "\n" + other + "after = '''\n" + entry + "'''\n",
	} {
		f.Add(seed, "f(1)")
	}
	root := f.TempDir()
	f.Fuzz(func(t *testing.T, content, subject string) {
		if err := os.WriteFile(filepath.Join(root, AnswersFile), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		added := Answer{ID: "c0000001", Verdict: Expected, Subject: strings.ToValidUTF8(subject, ""), Input: `{"k":"call"}`}
		var kept []Answer
		answers, err := LoadAnswers(root)
		if err == nil {
			kept = slices.DeleteFunc(slices.Clone(answers.All), func(a Answer) bool { return a.ID == added.ID || a.isAboutSame(added) })
			for _, a := range answers.All {
				a.Probe()
			}
			err = answers.Add(added)
		}
		if err != nil {
			after, _ := os.ReadFile(filepath.Join(root, AnswersFile))
			if p, ok := errors.AsType[*problem.Error](err); !ok || p.Fix == "" || !strings.Contains(p.Cause, AnswersFile) || string(after) != content {
				t.Fatalf("%v, and the file holds %q", err, after)
			}
		} else if again, err := LoadAnswers(root); err != nil || !slices.Equal(again.All, append(kept, added)) {
			t.Fatalf("after %+v was added, the file has %+v: %v", added, again, err)
		}
	})
}

// FuzzToken signs its input, so that the checksum does not keep it from the rest of the reader.
func FuzzToken(f *testing.F) {
	_, encoded, _ := strings.Cut(Token(&Catch{ID: "c0000001", Path: "a.py", Subject: "f(1)", Before: "1", After: "2"}), ".")
	signed, _ := base64.RawURLEncoding.DecodeString(encoded)
	f.Add(signed[:len(signed)-4])
	f.Fuzz(func(t *testing.T, packed []byte) {
		signed := binary.BigEndian.AppendUint32(slices.Clone(packed), checksum("c0000001", packed))
		answer, err := ReadToken("c0000001." + base64.RawURLEncoding.EncodeToString(signed))
		if _, explained := errors.AsType[*problem.Error](err); err != nil && !explained || answer.Input != "" || answer.Verdict != "" {
			t.Fatalf("%+v: %v", answer, err)
		}
	})
}

func TestAnswersGivenAtOnceAreAllKept(t *testing.T) {
	const count = 8
	root := t.TempDir()
	var adding sync.WaitGroup
	for i := range count {
		answers, _ := LoadAnswers(root)
		adding.Go(func() {
			if err := answers.Add(Answer{ID: fmt.Sprint(i), Verdict: Bug, Subject: fmt.Sprint(i)}); err != nil {
				t.Error(err)
			}
		})
	}
	adding.Wait()
	if answers, err := LoadAnswers(root); err != nil || len(answers.All) != count {
		t.Errorf("%+v: %v", answers, err)
	}
}
