package e2e

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestModel(t *testing.T) {
	t.Parallel()
	params := scripts("model")
	params.Cmds["model"] = standIn
	params.Cmds["packages"] = frameworks[slices.IndexFunc(frameworks, func(f framework) bool { return f.newest })].packages
	testscript.Run(t, params)
}

// model FILE starts an OpenAI-style server on loopback, and sets $MODEL to its address. In the file, each reply follows a line
// "when PATTERN". The first whose pattern matches the last message is given. All messages are logged in $OUTSIDE/asked.
func standIn(ts *testscript.TestScript, _ bool, args []string) {
	replies := strings.Split("\n"+ts.ReadFile(args[0]), "\nwhen ")[1:]
	log, err := os.Create(ts.Getenv("OUTSIDE") + "/asked")
	ts.Check(err)
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		_ = json.NewDecoder(r.Body).Decode(&request)
		last := request.Messages[len(request.Messages)-1].Content
		mu.Lock()
		defer mu.Unlock()
		_, _ = log.WriteString(last + "\n\n")
		for _, entry := range replies {
			if pattern, reply, _ := strings.Cut(entry, "\n"); regexp.MustCompile(pattern).MatchString(last) {
				_ = json.NewEncoder(w).Encode(map[string]any{
					"choices": []any{map[string]any{"finish_reason": "stop", "message": map[string]string{"content": reply}}},
					"usage":   map[string]int{"prompt_tokens": 1000, "completion_tokens": 100},
				})
				return
			}
		}
		http.Error(w, `{"error": {"message": "The model does not exist."}}`, http.StatusNotFound)
	}))
	ts.Defer(func() {
		server.Close()
		_ = log.Close()
	})
	ts.Setenv("MODEL", server.URL)
	ts.Setenv("XDG_STATE_HOME", ts.Getenv("OUTSIDE")+"/state")
}
