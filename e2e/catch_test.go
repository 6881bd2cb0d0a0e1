package e2e

import (
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestCatch(t *testing.T) {
	t.Parallel()
	params := scripts("catch")
	params.Cmds["caught"], params.Cmds["model"], params.Cmds["judges"] = caught, standIn, standInJudges
	params.Cmds["packages"] = frameworks[slices.IndexFunc(frameworks, func(f framework) bool { return f.newest })].packages
	testscript.Run(t, params)
}

// caught STATUS PATTERN finds in the last output the catch that is asked, or dismissed by the rule STATUS, and whose workflow
// and question match. It sets $ID, $FILE and $TARGET. With ! there must be none.
func caught(ts *testscript.TestScript, negated bool, args []string) {
	var report struct {
		Catches []struct {
			ID, Question, Workflow, Status, File, Target string
			Rule                                         string `json:"dismissed_by"`
		}
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	for _, c := range report.Catches {
		if (c.Status == args[0] || c.Rule == args[0]) && regexp.MustCompile(args[1]).MatchString(c.Workflow+": "+c.Question) {
			if negated {
				ts.Fatalf("found %s", c.Question)
			}
			ts.Setenv("ID", c.ID)
			ts.Setenv("FILE", c.File)
			ts.Setenv("TARGET", c.Target)
			return
		}
	}
	if !negated {
		ts.Fatalf("no such catch")
	}
}

// judges starts an OpenAI-style server, and sets $JUDGES to its address. A model's name is its verdict, as in "High". Only
// that one returns log-probabilities.
func standInJudges(ts *testscript.TestScript, _ bool, _ []string) {
	type object = map[string]any
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Model    string
			Logprobs bool
		}
		_ = json.NewDecoder(r.Body).Decode(&request)
		choice := object{"finish_reason": "stop", "message": object{"content": request.Model + ". It is " + strings.ToLower(request.Model) + " to me."}}
		if request.Logprobs && request.Model == "High" {
			yes, no := object{"token": "Yes", "logprob": math.Log(0.75)}, object{"token": "No", "logprob": math.Log(0.25)}
			choice["logprobs"] = object{"content": []any{object{"token": "Yes", "logprob": yes["logprob"], "top_logprobs": []any{yes, no}}}}
		}
		_ = json.NewEncoder(w).Encode(object{"choices": []any{choice}})
	}))
	ts.Defer(server.Close)
	ts.Setenv("JUDGES", server.URL)
	ts.Setenv("XDG_STATE_HOME", ts.Getenv("OUTSIDE")+"/state")
}
