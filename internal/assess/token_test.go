package assess

import (
	"encoding/base64"
	"encoding/binary"
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/diffcatch/diffcatch/internal/value"
)

func pageCount() *Catch {
	probe := &value.Value{Kind: value.Call, Text: "paging:page_count", Items: []*value.Value{{Kind: value.Int, Text: "20"}, {Kind: value.Int, Text: "10"}}}
	return &Catch{ID: "ce28db29", Path: "paging.py", Subject: "page_count(20, 10)", Before: "returned 2", After: "returns 3", Probe: probe, Test: "secret"}
}

// Comments outlast releases, so this token has to stay readable.
const pageCountToken = "ce28db29.ASpITM_MS9crqGQoSExPjU_OL80r0TAy0FEwNNBkgAeBEQMsEIwZMBwCMcIKoR_FZQjrjAzQXAMSNDQAuQIQAAD__5NjOOw"

func TestATokenCarriesItsQuestion(t *testing.T) {
	c := pageCount()
	want := Answer{ID: c.ID, Path: c.Path, Subject: c.Subject, Before: c.Before, After: c.After, PastedInput: c.Probe.String()}
	for _, pasted := range []string{Token(c), pageCountToken, " " + pageCountToken[:30] + "\r\n  \u200b" + pageCountToken[30:]} {
		if got, err := ReadToken(pasted); err != nil || got != want || !IsToken(pasted) {
			t.Errorf("%q gives %+v, %v", pasted, got, err)
		}
	}
	if IsToken(c.ID) || IsToken("ce28db29.py:3") {
		t.Error("an id or a place is taken for a token")
	}
}

func TestADamagedTokenIsRefused(t *testing.T) {
	token := Token(pageCount())
	var damaged []string
	for i := range token {
		damaged = append(damaged, token[:i], token[:i]+token[i+1:], token[:i]+string(token[i]^1)+token[i+1:])
	}
	for _, fields := range [][]string{{"too", "few"}, {"a", "b", "c", "d", `{"k":"int"}`}, {"a", strings.Repeat("b", 2*largestFields), "c", "d", ""}} {
		forged, _ := packToken("ce28db29", fields)
		damaged = append(damaged, forged)
	}
	noID, _ := packToken("[[answer]]", make([]string, 5))
	tooLong, _ := packToken("ce28db29", []string{"a", rapid.StringN(1000, 2000, -1).Example(1), "c", "d", ""})
	for _, text := range append(damaged, noID, tooLong) {
		if got, err := ReadToken(text); err == nil || !strings.Contains(err.Error(), "damaged") {
			t.Errorf("%q gives %+v, %v", text, got, err)
		}
	}
}

func TestALargeInputIsLeftOutBeforeAnyOfTheQuestion(t *testing.T) {
	c := pageCount()
	c.Probe = c.Probe.Holding(text(strings.Repeat("x", 2*largestFields)))
	words := strings.Fields(AnswerCommand(c, Bug))
	got, err := ReadToken(words[2])
	if err != nil || got.Statement() != c.Statement() || got.PastedInput != "" || words[1]+" "+words[3] != "answer bug" {
		t.Errorf("%q gives %+v, %v", words, got, err)
	}
}

func TestATokenFromANewerReleaseAsksForAnUpdate(t *testing.T) {
	packed := []byte{tokenVersion + 1, 0}
	signed := binary.BigEndian.AppendUint32(packed, checksum("ce28db29", packed))
	if _, err := ReadToken("ce28db29." + base64.RawURLEncoding.EncodeToString(signed)); err == nil || !strings.Contains(err.Error(), "newer") {
		t.Error(err)
	}
}

func TestAnyQuestionFitsATokenAndAnswersItsCatch(t *testing.T) {
	oneWord := regexp.MustCompile(`^[\w.-]+$`)
	text := rapid.OneOf(rapid.String(), rapid.StringN(1000, 2000, -1), rapid.Just("\xff\x00'''\n[[answer]]\n"))
	for seed := range 10 {
		c := pageCount()
		c.Path, c.Subject, c.Before, c.After = text.Example(4*seed), text.Example(4*seed+1), text.Example(4*seed+2), text.Example(4*seed+3)
		token, root := Token(c), t.TempDir()
		answer, err := ReadToken(token)
		if err != nil || len(token) > LongestToken || !oneWord.MatchString(token) {
			t.Fatalf("%q: %v", token, err)
		}
		answer.Verdict = Expected
		answers, _ := LoadAnswers(root)
		if err := answers.Add(answer); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadDir(root)
		if answers, err = LoadAnswers(root); err != nil || len(written) != 1 || len(answers.All) != 1 || answers.For(c) != Expected {
			t.Fatalf("seed %d: %v, %v", seed, written, err)
		}
	}
}

func TestAPastedInputRunsOnlyIfTheProjectOffersIt(t *testing.T) {
	c := pageCount()
	pasted, _ := ReadToken(Token(c))
	own, other := &value.Catalog{Callables: []value.Callable{{Name: c.Probe.Text}}}, &value.Catalog{}
	if !value.Equal(pasted.ProbeFor(other, own), c.Probe) || pasted.ProbeFor(other, nil) != nil || pasted.Probe() != nil {
		t.Error("the catalog does not decide")
	}
	answers, _ := LoadAnswers(t.TempDir())
	pasted.Verdict = Expected
	if answers.Record(c, Bug) != nil || answers.Add(pasted) != nil || len(answers.All) != 1 || answers.For(c) != Expected || answers.All[0].Probe() == nil {
		t.Errorf("a pasted answer over one's own gives %+v", answers.All)
	}
}
