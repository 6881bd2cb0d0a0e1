package report

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/shard"
)

func TestOpenShardsNamesWhatDiffers(t *testing.T) {
	for want, spoil := range map[string]func(*Report){
		"":                             func(*Report) {},
		"the version of diffcatch":     func(r *Report) { r.Shard.Version = "v2" },
		"the number of shards":         func(r *Report) { r.Shard.Count = 3 },
		"the command":                  func(r *Report) { r.Comparison = &Comparison{} },
		"the commit":                   func(r *Report) { r.Change.Head = "other" },
		"the base":                     func(r *Report) { r.Change.Base = "other" },
		"uncommitted content of a.py":  func(r *Report) { r.Shard.Uncommitted = map[string]string{"a.py": "deleted"} },
		"differ in --max-mutants":      func(r *Report) { r.Shard.Options = map[string]string{"--max-mutants": "5"} },
		"differ in the gates":          func(r *Report) { r.Shard.Gates.MinScore = new(80.0) },
		"its counts are not those":     func(r *Report) { r.Caught, r.Injected = 1, 1 },
		"have found different mutants": func(r *Report) { r.Shard.Mutants = []string{"more"} },
		"shard 1/2 is given twice":     func(r *Report) { r.Shard.Index = 1 },
		"lacks a part of a shard":      func(r *Report) { r.Shard.Index = 3 },
		"is not the report of a shard": func(r *Report) { r.Shard = nil },
	} {
		var files []string
		for index := 1; index <= 2; index++ {
			r := New(&score.Result{}, 0, "")
			r.Change, r.Shard = &Change{Head: "head"}, &Shard{Shard: shard.Shard{Index: index, Count: 2}}
			if index == 2 {
				spoil(r)
			}
			var content bytes.Buffer
			files = append(files, filepath.Join(t.TempDir(), fmt.Sprint(index, ".json")))
			if err := errors.Join(r.WriteSaved(&content), os.WriteFile(files[index-1], content.Bytes(), 0o600)); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := OpenShards(files); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestAShardWithNoMutantDoesNotSpeakForTheChange(t *testing.T) {
	r := New(&score.Result{}, 0, "")
	r.Shard = &Shard{Shard: shard.Shard{Index: 2, Count: 2}, Found: 1}
	if got := strings.Join(r.Summary(), " "); got != "No score: the other shards have the mutants." {
		t.Errorf("got %q", got)
	}
}

func TestAFailureOfSeveralShardsIsToldOnce(t *testing.T) {
	var shards []*Report
	for _, f := range []Failure{{ScoreHalf, "a test fails", "at 0x1", "", ""}, {ScoreHalf, "a test fails", "at 0x2", "", ""}, {CatchHalf, "a test fails", "", "", ""}} {
		r := New(&score.Result{}, 0, "")
		r.Shard, r.Failures = &Shard{}, []Failure{f}
		shards = append(shards, r)
	}
	if r, err := Merge(shards, 1); err != nil || len(r.Failures) != 2 {
		t.Errorf("got %+v, %v", r, err)
	}
}
