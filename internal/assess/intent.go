package assess

import (
	"cmp"
	"encoding/json"
	"os"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lazy"
)

// Intent is what the author says of a change. It is only ever matched or quoted, never obeyed.
type Intent struct {
	Title   string `json:"title"`
	Summary string `json:"summary"`
	// Inferred is a model's account, if one was asked.
	Inferred string `json:"inferred,omitempty"`
	Context  string `json:"-"`
}

// IntentOf reads the pull request that CI is running for, and failing that the messages of the change's commits.
func IntentOf(messages []string, getenv func(string) string) Intent {
	var event struct {
		PullRequest struct{ Title, Body string } `json:"pull_request"`
	}
	if content, err := os.ReadFile(getenv("GITHUB_EVENT_PATH")); err == nil {
		_ = json.Unmarshal(content, &event)
	}
	var titles, bodies []string
	for _, message := range messages {
		title, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
		titles, bodies = append(titles, title), append(bodies, strings.TrimSpace(body))
	}
	if title := cmp.Or(event.PullRequest.Title, getenv("CI_MERGE_REQUEST_TITLE")); title != "" {
		titles, bodies = []string{title}, append([]string{cmp.Or(event.PullRequest.Body, getenv("CI_MERGE_REQUEST_DESCRIPTION"))}, messages...)
	}
	return Intent{Title: strings.Join(titles, "; "), Summary: strings.TrimSpace(strings.Join(bodies, "\n"))}
}

func (i Intent) text() string { return i.Title + "\n" + i.Summary + "\n" + i.Context }

var (
	keepsWords = lazy.Regexp(`(?i)\b(refactor\w*|tid(y|ied)|clean(ed|s)?[ -]?up|simplif\w+|shorten\w*|renam\w+|reorgani[sz]\w+|restructur\w+|inline[sd]?|` +
		`dedup\w+|moderni[sz]\w+|re-?writ\w+|speed(s|ed)?[ -]?up|fast(er)?|quicker|perf|performance|optimi[sz]\w+|lint\w*|style|typing|type (hints?|annotations?)|no functional change)\b`)
	deadWords   = lazy.Regexp(`(?i)\b(dead code|(remove|drop|delete)\w* (\w+ ){0,2}(unused|unreachable|redundant|unnecessary|obsolete|dead))\b`)
	addsWords   = lazy.Regexp(`(?i)^(\[[^]]*\] *|\w+: )?(add(s|ed)?|feat|introduce[sd]?|implement(s|ed)?)\b`)
	altersWords = lazy.Regexp(`(?i)\b(\w*fix\w*|correct\w*|change[sd]?|lower\w*|raise[sd]?|increase[sd]?|reduce[sd]?|allow\w*|accept\w*|support\w*|reject\w*|` +
		`disallow\w*|forbid\w*|require[sd]?|validat\w+|handle[sd]?|prevent\w*|ensure[sd]?|preserve[sd]?|respect\w*|ignore[sd]?|skip\w*|return\w*|no longer|don't|do not|deprecat\w+|breaking|revert\w*)\b`)
)

// claims returns the words of the title that match, unless it also announces a change of behaviour.
func (i Intent) claims(words lazy.Pattern) string {
	if i.alters() {
		return ""
	}
	return words.FindString(i.Title)
}

var harmlessFix = lazy.Regexp(`(?i)\bfix\w* (\w+ )?(typos?|lint\w*|style|typing|types?|mypy|warnings?|docs?)\b`)

func (i Intent) alters() bool {
	return altersWords.MatchString(harmlessFix.ReplaceAllString(i.Title, ""))
}
