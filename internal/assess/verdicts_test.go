package assess

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/value"
)

func answerOn(id, subject, before, after string, verdict Verdict) Answer {
	return Answer{ID: id, Subject: subject, Before: before, After: after, Verdict: verdict}
}

// loaded reads an answers file with that content, and returns its path too.
func loaded(t *testing.T, content string) (*Answers, string) {
	file := filepath.Join(t.TempDir(), AnswersFile)
	_ = os.WriteFile(file, []byte(content), 0o600)
	answers, err := LoadAnswers(filepath.Dir(file))
	if err != nil {
		t.Fatal(err)
	}
	return answers, file
}

func TestAnAnswerHoldsForItsBehaviour(t *testing.T) {
	answers := &Answers{All: []Answer{answerOn("c1", "f()", "1", "2", Expected), answerOn("c2", "g()", "1", "2", Bug)}}
	for question, want := range map[string]Verdict{"f() 1 2": Expected, "h() 1 2": "", "f() 0 2": "", "f() 1 3": "", "g() 1 3": Bug, "g() 0 2": ""} {
		parts := strings.Fields(question)
		if got := answers.For(&Catch{Subject: parts[0], Before: parts[1], After: parts[2]}); got != want {
			t.Errorf("%s: got %q", question, got)
		}
	}
	if got := answerOn("", "f()", "returned 1", "returns 2", Bug).Statement(); got != "f() returned 1 and now returns 2." {
		t.Error(got)
	}
}

func TestANewAnswerReplacesOnlyThoseOnItsQuestion(t *testing.T) {
	entry := func(id, question string) string {
		parts := strings.Fields(question)
		return "\n[[answer]]\nid = '" + id + "'\nis = 'bug'\nsubject = '" + parts[0] + "'\nbefore = '" + parts[1] + "'\nafter = '" + parts[2] + "'\n"
	}
	others := "version = 1\n" + entry("c1", "g() 1 2") + entry("c2", "f() 0 2") + entry("c3", "f() 1 3")
	answers, file := loaded(t, others+entry("c4", "f() 1 2")+"  # Ask Sam.\n\n\n")
	if err := answers.Record(&Catch{ID: "c5", Path: "a.py", Subject: "f()", Before: "1", After: "2"}, Expected); err != nil || len(answers.All) != 4 {
		t.Fatal(answers.All, err)
	}
	saved, _ := os.ReadFile(file)
	if want := others + "\n  # Ask Sam.\n\n[[answer]]\nid = 'c5'\nis = 'expected'\npath = 'a.py'\nsubject = 'f()'\nbefore = '1'\nafter = '2'\n"; string(saved) != want {
		t.Errorf("saved %q", saved)
	}
}

func TestABlankFileGetsItsHead(t *testing.T) {
	answers, file := loaded(t, " \n")
	err := answers.Record(pageCount(), Bug)
	if saved, _ := os.ReadFile(file); err != nil || !strings.HasPrefix(string(saved), answersHead+"\n[[answer]]") {
		t.Errorf("saved %q, %v", saved, err)
	}
}

func TestAnAnswerThatCannotBeSavedLosesNothing(t *testing.T) {
	const inline = "answer = [{id = 'c1', is = 'bug'}]\n"
	answers, file := loaded(t, inline)
	err := answers.Record(pageCount(), Bug)
	if saved, _ := os.ReadFile(file); err == nil || string(saved) != inline || len(answers.All) != 1 {
		t.Errorf("saved %q, %v", saved, err)
	}
	if answers, err = LoadAnswers(filepath.Join(t.TempDir(), "gone")); err != nil || answers.Record(pageCount(), Bug) == nil || len(answers.All) > 0 {
		t.Errorf("in a folder that is gone: %v", err)
	}
}

func TestABadAnswersFileIsRefusedWithItsPlace(t *testing.T) {
	_, file := loaded(t, "")
	_ = os.WriteFile(file, []byte("version = 1\n\n=======\n"), 0o600)
	if _, err := LoadAnswers(filepath.Dir(file)); err == nil || !strings.Contains(err.Error(), AnswersFile+":3") {
		t.Error(err)
	}
	linked := t.TempDir()
	_ = os.Symlink(file, filepath.Join(linked, AnswersFile))
	if _, err := LoadAnswers(linked); err == nil || !strings.Contains(err.Error(), "not a plain file") {
		t.Error(err)
	}
}

func TestOnlyAWellFormedInputIsAProbe(t *testing.T) {
	const null = `{"k":"null"}`
	call := func(argument string) string { return `{"k":"call","i":[` + argument + `]}` }
	for input, want := range map[string]bool{
		`{"k":"method","i":[` + null + `]}`:                 true,
		call(`{"k":"map","i":[` + null + `,` + null + `]}`): true,
		call(`{"k":"map","i":[` + null + `]}`):              false,
		call(`{"k":"used"}`):                                false,
		call(`null`):                                        false,
	} {
		if got := (Answer{Input: input}).ProbeFor(&value.Catalog{}); (got != nil) != want {
			t.Errorf("%s: got %s", input, got)
		}
	}
	if got := (Answer{Input: call(null), PastedInput: `{"k":"call"}`}).ProbeFor(&value.Catalog{}); got.String() != call(null) {
		t.Errorf("a pasted input outranks the answer's own: %s", got)
	}
}
