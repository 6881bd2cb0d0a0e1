package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2"
)

const (
	completed = "completed"
	stopped   = "stopped"
	failed    = "failed"
)

type run struct {
	Row, Tool, Outcome string
	Seconds            float64
	PeakBytes          int64
	Verdicts           []verdict `json:",omitempty"`
}

// ledger keeps the runs on disk as they end, so that a benchmark can be resumed.
type ledger struct {
	file string
	runs runs
}

func openLedger(folder string) (*ledger, error) {
	l := &ledger{file: filepath.Join(folder, "runs.json")}
	content, err := os.ReadFile(l.file)
	if errors.Is(err, fs.ErrNotExist) {
		return l, os.MkdirAll(folder, 0o755)
	}
	if err == nil {
		err = json.Unmarshal(content, &l.runs)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", l.file, err)
	}
	return l, nil
}

func (l *ledger) save() error {
	content, err := json.Marshal(l.runs)
	if err != nil {
		return err
	}
	return renameio.WriteFile(l.file, content, 0o644)
}

type runs []*run

func (all runs) of(row, tool string) runs {
	return slices.DeleteFunc(slices.Clone(all), func(r *run) bool { return r.Row != row || r.Tool != tool })
}

// typical stands for the runs of one tool on one row: the median of those that completed, or else the longest that was
// stopped, or else a failed one. It is nil if there are none.
func (all runs) typical(row, tool string) *run {
	for _, outcome := range []string{completed, stopped, failed} {
		alike := slices.DeleteFunc(all.of(row, tool), func(r *run) bool { return r.Outcome != outcome })
		if len(alike) == 0 {
			continue
		}
		result := *alike[0]
		var seconds []float64
		for _, r := range alike {
			seconds = append(seconds, r.Seconds)
			result.PeakBytes = max(result.PeakBytes, r.PeakBytes)
		}
		result.Seconds = median(seconds)
		if outcome == stopped {
			result.Seconds = slices.Max(seconds)
		}
		return &result
	}
	return nil
}

// finished is the typical run if it completed, and otherwise nil.
func (all runs) finished(row, tool string) *run {
	if r := all.typical(row, tool); r != nil && r.Outcome == completed {
		return r
	}
	return nil
}

// fastestPeer is nil if no peer has run without failing. If it was stopped, its time is a lower bound for every peer.
func (all runs) fastestPeer(row string) (fastest *run) {
	for _, peer := range peers {
		r := all.typical(row, peer.name)
		if r != nil && r.Outcome != failed && (fastest == nil || r.Seconds < fastest.Seconds) {
			fastest = r
		}
	}
	return fastest
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}

func geometricMean(values []float64) float64 {
	sum := 0.0
	for _, value := range values {
		sum += math.Log(value)
	}
	return math.Exp(sum / float64(len(values)))
}
