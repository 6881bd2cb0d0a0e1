package author

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python"
	"github.com/diffcatch/diffcatch/internal/model"
	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/witness"
)

// scene is a project with the survivors a and b, a model that gives its replies in turn, and a judge that goes by tests' names.
type scene struct {
	replies, asked []string
	judgeFault     error
	written        []witness.Candidate
}

var testName = regexp.MustCompile(`^def (test_(\w+))`)

// judge has test_ab kill both survivors, test_bad fail, and test_b_leaning fail unless test_setup is there.
func (s *scene) judge(_ context.Context, candidates []witness.Candidate) (judgements []witness.Judgement, _ error) {
	for _, c := range candidates {
		j := witness.Judgement{Candidate: c}
		for i, line := range strings.Split(string(c.Content), "\n") {
			found := testName.FindStringSubmatch(line)
			if found == nil {
				continue
			}
			kind, _, _ := strings.Cut(found[2], "_")
			t := witness.Test{Name: found[1], Line: i + 1, Rejected: witness.KillsNothing}
			if kind == "bad" || strings.HasSuffix(t.Name, "leaning") && !strings.Contains(string(c.Content), "test_setup") {
				t.Rejected = "fails: " + os.Getenv("SHOP_TOKEN") + " in /tmp/diffcatch-0-3/1/tree/repo/shop/shop.py"
			} else if strings.Trim(kind, "ab") == "" {
				t.Rejected, t.Kills = "", strings.Split(kind, "")
			}
			j.Tests = append(j.Tests, t)
		}
		judgements = append(judgements, j)
	}
	return judgements, s.judgeFault
}

func (s *scene) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var request struct{ Messages []struct{ Content string } }
	_ = json.NewDecoder(r.Body).Decode(&request)
	reply, reason := s.replies[min(len(s.asked), len(s.replies)-1)], "stop"
	s.asked = append(s.asked, request.Messages[len(request.Messages)-1].Content)
	if message, fails := strings.CutPrefix(reply, "400 "); fails {
		http.Error(w, message, http.StatusBadRequest)
		return
	} else if strings.HasSuffix(reply, "…") {
		reason = "length"
	}
	_, _ = fmt.Fprintf(w, `{"choices":[{"finish_reason":%q,"message":{"content":%q}}]}`, reason, reply)
}

// start returns a function that runs the author, each time with the same cache.
func (s *scene) start(t *testing.T) func() Result {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	t.Setenv("VLLM_API_KEY", "")
	t.Setenv("SHOP_TOKEN", "made-up-token")
	source, project := "def price(n):\n    return n + 1\n"+strings.Repeat("# Filler.\n", 3000), lang.Project{Root: "."}
	project.Snapshot.Root = t.TempDir()
	for name, content := range map[string]string{
		"shop.py": source, "test_shop.py": "def test_price(): price(1)\n", "test_other.py": "def test_unrelated(): pass\n", "conftest.py": "FIXTURES = 1\n",
	} {
		if err := os.WriteFile(filepath.Join(project.Snapshot.Root, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		project.Snapshot.Files = append(project.Snapshot.Files, name)
	}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	client, err := model.Open(model.Settings{Spec: model.Spec{Provider: "vllm", Name: "m"}, URL: server.URL, Repository: project.Snapshot.Root})
	if err != nil {
		t.Fatal(err)
	}
	v := &witness.Verifier{Language: python.Language{}, Project: project, Sources: lang.Sources{"shop.py": []byte(source)}}
	job := Job{Written: s.written, Survivors: []mutant.Mutant{
		{ID: "a", Path: "shop.py", Line: 2, Start: 27, End: 28, Original: "+", Replacement: "-", Symbol: "price"},
		{ID: "b", Path: "shop.py", Line: 2, Start: 29, End: 30, Original: "1", Replacement: "2", Symbol: "price"},
	}}
	return func() Result { return (&Author{Model: client}).write(t.Context(), v, s.judge, job) }
}

func file(names ...string) string {
	return "```python\ndef test_" + strings.Join(names, "(): pass\ndef test_") + "(): pass\n```\n"
}

func summary(r Result) (text string) {
	for _, j := range r.Kept {
		text += j.Target + " has"
		for _, t := range j.Tests {
			text += " " + t.Name
		}
		text += "; "
	}
	for _, o := range r.Opinions {
		text += fmt.Sprintf("%s: %s, %s; ", o.Mutant.ID, o.Kind, o.Reason)
	}
	return strings.TrimSpace(fmt.Sprintf("%s%d rejected; %s", text, len(r.Rejected), strings.Join(r.Problems, "; ")))
}

func TestWrite(t *testing.T) {
	for name, c := range map[string]struct {
		replies []string
		calls   int
		want    string
	}{
		"the fewest tests":    {[]string{file("a", "none", "ab", "b", "bad")}, 1, "test_shop_cases.py has test_ab; 1 rejected;"},
		"a repair":            {[]string{file("a", "bad"), file("a", "b")}, 2, "test_shop_cases.py has test_a test_b; 1 rejected;"},
		"a repair loses one":  {[]string{file("a"), file("b")}, 2, "test_shop_cases.py has test_b; test_shop_cases2.py has test_a; 0 rejected;"},
		"repairs are bounded": {[]string{file("bad_1"), file("bad_2"), file("none"), file("ab")}, 3, "3 rejected;"},
		"it repeats itself":   {[]string{file("a")}, 2, "test_shop_cases.py has test_a; 0 rejected;"},
		"a test that leans":   {[]string{file("setup", "a", "b_leaning")}, 1, "test_shop_cases.py has test_a; 1 rejected;"},
		"opinions":            {[]string{"EQUIVALENT 1: same\nWRONG 2: off by one"}, 1, "a: equivalent, same; b: code looks wrong, off by one; 0 rejected;"},
		"a kill refutes one":  {[]string{file("ab") + "EQUIVALENT 1: same"}, 1, "test_shop_cases.py has test_ab; 0 rejected;"},
		"cut off":             {[]string{"```python\ndef test_a(): p…", file("ab")}, 2, "test_shop_cases.py has test_ab; 0 rejected;"},
		"no fence":            {[]string{"def test_ab(): pass\n"}, 1, "test_shop_cases.py has test_ab; 0 rejected;"},
		"nonsense":            {[]string{"Sure!", "Gladly!", "Here."}, 3, "0 rejected; its replies on shop.py held no test"},
		"too long":            {[]string{"400 context length", "400 context length", file("ab")}, 3, "test_shop_cases.py has test_ab; 0 rejected;"},
		"it goes down":        {[]string{file("a"), "400 No."}, 2, "test_shop_cases.py has test_a; 0 rejected; HOST answered 400: No."},
	} {
		t.Run(name, func(t *testing.T) {
			s := &scene{replies: c.replies}
			if got := regexp.MustCompile(`127[\d.:]+`).ReplaceAllString(summary(s.start(t)()), "HOST"); got != c.want || len(s.asked) != c.calls {
				t.Errorf("got %q after %d calls, want %q after %d", got, len(s.asked), c.want, c.calls)
			}
		})
	}
}

func TestWhatTheModelIsTold(t *testing.T) {
	s := &scene{replies: []string{file("a", "bad"), file("ab")}, written: []witness.Candidate{{Target: "test_shop_cases.py"}}}
	s.start(t)()
	for i, parts := range [][]string{
		{"def price(n)", "def test_price", "FIXTURES", "Bug 1, line 2, in price:\n-     return n + 1\n+     return n - 1\n", `"test_shop_cases2.py"`, "module `shop`"},
		{"test_a: good", "test_bad: fails: [hidden] in shop.py\n", "still missed:\n```\nBug 2"},
	} {
		for _, part := range parts {
			if !strings.Contains(s.asked[i], part) || strings.Contains(s.asked[i], "unrelated") {
				t.Errorf("message %d lacks %q, or has a test that is beside the point", i, part)
			}
		}
	}
}

func TestOnlyUsefulRepliesStayCached(t *testing.T) {
	s := &scene{replies: []string{file("bad"), file("bad"), file("ab")}}
	write := s.start(t)
	if kept := []int{len(write().Kept), len(write().Kept), len(write().Kept)}; !slices.Equal(kept, []int{0, 1, 1}) || len(s.asked) != 3 {
		t.Errorf("kept %v after %d calls", kept, len(s.asked))
	}
}

func TestNothingUnjudgedIsKept(t *testing.T) {
	s := &scene{replies: []string{file("ab")}, judgeFault: errors.New("no room")}
	if got := summary(s.start(t)()); got != "0 rejected; its tests could not be judged: no room" {
		t.Errorf("got %q", got)
	}
}

func TestFewestCoversAllWithNoneToSpare(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	kills := rapid.SliceOfDistinct(rapid.StringMatching("[a-f]"), rapid.ID)
	rapid.Check(t, func(t *rapid.T) {
		var drafts []draft
		all, killers := map[string]bool{}, map[string]int{}
		for _, tests := range rapid.SliceOf(rapid.SliceOf(kills)).Draw(t, "files") {
			var d draft
			for _, ids := range tests {
				d.Tests = append(d.Tests, witness.Test{Kills: ids})
				for _, id := range ids {
					all[id] = true
				}
			}
			drafts = append(drafts, d)
		}
		var needed []witness.Test
		for _, p := range fewest(drafts) {
			needed = append(needed, p.needed...)
		}
		for _, test := range needed {
			for _, id := range test.Kills {
				killers[id]++
			}
		}
		if len(killers) != len(all) || slices.ContainsFunc(needed, func(test witness.Test) bool {
			return !slices.ContainsFunc(test.Kills, func(id string) bool { return killers[id] == 1 })
		}) {
			t.Fatalf("chose %v for %v", needed, all)
		}
	})
}
