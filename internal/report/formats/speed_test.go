package formats

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/diffcatch/diffcatch/internal/mutant"
	"github.com/diffcatch/diffcatch/internal/report"
	"github.com/diffcatch/diffcatch/internal/report/reporttest"
	"github.com/diffcatch/diffcatch/internal/score"
	"github.com/diffcatch/diffcatch/internal/shard"
)

// eachSize runs a benchmark on 1,000 and 10,000 mutants, in many files and in one.
func eachSize(b *testing.B, run func(*testing.B, *report.Report)) {
	for _, size := range [][2]int{{5, 100}, {50, 100}, {1, 5000}} {
		r := reporttest.Large(size[0], size[1])
		b.Run(fmt.Sprintf("mutants=%d/files=%d", len(r.Mutants), size[0]), func(b *testing.B) { run(b, r) })
	}
}

func BenchmarkWrite(b *testing.B) {
	eachSize(b, func(b *testing.B, r *report.Report) {
		for _, name := range Names() {
			b.Run(name, func(b *testing.B) {
				for b.Loop() {
					b.ReportMetric(float64(len(written(b, name, r)))/1e6, "MB")
				}
			})
		}
		b.Run("terminal", func(b *testing.B) {
			for b.Loop() {
				r.PrintAll(report.NewScreen(io.Discard))
			}
		})
	})
}

func BenchmarkMergeTwentyShards(b *testing.B) {
	eachSize(b, func(b *testing.B, whole *report.Report) {
		files := saveShards(b, whole, 20)
		for b.Loop() {
			shards, err := report.OpenShards(files)
			if err == nil {
				_, err = report.Merge(shards, 0)
			}
			if err != nil {
				b.Fatal(err)
			}
		}
	})
}

func saveShards(b *testing.B, whole *report.Report, count int) (files []string) {
	var ids []string
	for _, m := range whole.Mutants {
		ids = append(ids, m.ID)
	}
	for index := range count {
		result := &score.Result{Sources: whole.Sources}
		for i := index; i < len(ids); i += count {
			m := whole.Mutants[i]
			edit := mutant.Mutant{ID: m.ID, Path: m.Path, Line: m.Line, Start: m.Start, End: m.End, Original: m.Original, Replacement: m.Replacement}
			result.Verdicts = append(result.Verdicts, score.Verdict{Mutant: edit, Status: m.Status})
		}
		r := report.New(result, 0, "")
		r.Change, r.Shard = &report.Change{}, &report.Shard{Shard: shard.Shard{Index: index + 1, Count: count}, Found: len(ids), Mutants: ids}
		var content bytes.Buffer
		files = append(files, filepath.Join(b.TempDir(), "shard.json"))
		if r.WriteSaved(&content) != nil || os.WriteFile(files[index], content.Bytes(), 0o600) != nil {
			b.Fatal("a shard was not saved")
		}
	}
	return files
}
