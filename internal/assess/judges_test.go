package assess

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/model"
)

// judge is a model on a server of the test's own, which gives one reply and one set of odds.
type judge struct {
	reply string
	odds  map[string]float64
	// asked has the questions for a bucket.
	asked []string
}

func (j *judge) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct {
		Logprobs bool
		Messages []struct{ Content string }
	}
	_ = json.NewDecoder(r.Body).Decode(&request)
	var tokens []any
	for token, probability := range j.odds {
		tokens = append(tokens, map[string]any{"token": token, "logprob": math.Log(probability)})
	}
	choice := map[string]any{"message": map[string]any{"content": j.reply}}
	// A model answers in the form that it is asked for, and only if there is a question.
	if form := map[bool]string{false: "High, Medium or Low", true: "Yes if"}[request.Logprobs]; len(request.Messages) != 2 || !strings.Contains(request.Messages[0].Content, form) {
		w.WriteHeader(http.StatusBadRequest)
	} else if !request.Logprobs {
		j.asked = append(j.asked, request.Messages[1].Content)
	} else if tokens != nil {
		choice["logprobs"] = map[string]any{"content": []any{map[string]any{"token": "first", "top_logprobs": tokens}}}
	}
	_ = json.NewEncoder(w).Encode(map[string]any{"choices": []any{choice}})
}

func panelOf(t *testing.T, patch string, judges ...*judge) Panel {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("LLAMA_API_KEY", "")
	panel := Panel{Patch: func(string) string { return patch }, Redact: strings.NewReplacer("hunter2", "***").Replace}
	for i, j := range judges {
		server := httptest.NewServer(j)
		t.Cleanup(server.Close)
		client, err := model.Open(model.Settings{Spec: model.Spec{Provider: "llamacpp", Name: fmt.Sprint(i)}, URL: server.URL, Repository: t.TempDir()})
		if err != nil {
			t.Fatal(err)
		}
		panel.Judges = append(panel.Judges, client)
	}
	return panel
}

func TestJudgesScaleAScore(t *testing.T) {
	type odds = map[string]float64
	const noOdds = "it returns no log-probabilities"
	for name, c := range map[string]struct {
		judges                  []*judge
		score, effects, problem string
	}{
		"sure of a bug": {
			[]*judge{{reply: "High. It is off by one.", odds: odds{"Yes": 0.75, " yes": 0.25}}}, //nolint:gocritic // A token may begin with a space.
			"4.00", "token probability ×2.00, bucket median ×2.00, llamacpp:0 high", "",
		},
		"leaning against": {
			[]*judge{{reply: "**Answer:** low", odds: odds{"No": 0.25, "NO.": 0.25, "Yes": 0.25}}},
			"0.35", "token probability ×0.71, bucket median ×0.50, llamacpp:0 low", "",
		},
		"the median of three, and the first that has odds": {
			[]*judge{{reply: "High"}, {reply: "Low", odds: odds{"No": 1}}, {reply: "Medium", odds: odds{"Yes": 1}}},
			"0.50", "token probability ×0.50, bucket median ×1.00, llamacpp:0 high, llamacpp:1 low, llamacpp:2 medium", noOdds,
		},
		"a tie is no sign of a bug": {
			[]*judge{{reply: "Medium", odds: odds{"No": 0.5, "Yes": 0.5}}}, "0.71", "token probability ×0.71, bucket median ×1.00, llamacpp:0 medium", "",
		},
		"leaning towards it": {
			[]*judge{{reply: "Medium", odds: odds{"No": 0.25, "Yes": 0.5}}}, "1.41", "token probability ×1.41, bucket median ×1.00, llamacpp:0 medium", "",
		},
		"the median of two": {
			[]*judge{{reply: "High"}, {reply: "Medium"}}, "1.41", "bucket median ×1.41, llamacpp:0 high, llamacpp:1 medium", noOdds,
		},
		"odds of something else": {[]*judge{{reply: "Medium", odds: odds{"Maybe": 1}}}, "1.00", "bucket median ×1.00, llamacpp:0 medium", "no probability for Yes or No"},
		"no bucket":              {[]*judge{{reply: "It depends", odds: odds{"Yes": 1}}}, "2.00", "token probability ×2.00", "starts with none of High"},
	} {
		catch := pageCount()
		catch.Score = 1
		problems := strings.Join(panelOf(t, "", c.judges...).Judge(t.Context(), []*Catch{catch}, &Change{}), "\n")
		if fmt.Sprintf("%.2f", catch.Score) != c.score || effects(catch) != c.effects || !strings.Contains(problems, c.problem) || (problems == "") != (c.problem == "") {
			t.Errorf("%s: got %.2f by %s, with the problems %q", name, catch.Score, effects(catch), problems)
		}
	}
}

func TestAUselessReplyIsReportedOnceAndNotKept(t *testing.T) {
	j := &judge{reply: "It depends", odds: map[string]float64{"Yes": 1}}
	panel, other := panelOf(t, "", j), pageCount()
	other.After = "returns 4"
	for range 2 {
		if problems := panel.Judge(t.Context(), []*Catch{pageCount(), other}, &Change{}); len(problems) != 1 {
			t.Errorf("got %q", problems)
		}
	}
	if len(j.asked) != 4 {
		t.Errorf("it was asked %d times", len(j.asked))
	}
}

func TestAJudgeSeesWhatMattersOfALargeChangeAndNoSecret(t *testing.T) {
	filler := strings.Repeat("+unrelated line\n", 2000)
	j, c := &judge{reply: "High: it rounds\nup"}, pageCount()
	c.Code, c.Test, c.Trace = "return n // size + 1", filler+"assert page_count(20, 10) == 2", "password=hunter2"
	panel := panelOf(t, filler+"+"+c.Code+"\n"+filler, j)
	panel.Judge(t.Context(), []*Catch{c}, &Change{Intent: Intent{Title: "Tidy paging"}})
	question := j.asked[0]
	for _, part := range []string{model.Quote("Tidy paging\n\n"), c.Code, "== 2", c.Statement(), "password=***"} {
		if !strings.Contains(question, part) {
			t.Errorf("the question lacks %q", part)
		}
	}
	if len(question) > panel.Judges[0].Room || strings.Contains(question, "seems to be for") || c.Reasons[1].Evidence != "it rounds up" {
		t.Errorf("%d bytes, with the reasons %v", len(question), c.Reasons)
	}
}
