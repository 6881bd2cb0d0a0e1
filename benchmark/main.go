// Command benchmark times diffcatch beside other mutation testers on prepared checkouts, and prints the figures as Markdown.
// It fetches and builds nothing. docs/performance.md says how to use it.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/pflag"
)

type options struct {
	rows, tools  []string
	runs, oracle int
	redo         bool
	factor       float64
	limit        time.Duration
	folder       string
}

func main() {
	log.SetFlags(log.Ltime)
	var o options
	pflag.StringSliceVar(&o.rows, "rows", nil, "measure only the checkouts of these names, in this order")
	pflag.StringSliceVar(&o.tools, "tools", nil, "measure only these: plain, diffcatch, rerun, idle, or a peer's name")
	pflag.IntVar(&o.runs, "runs", 3, "measure until there are this many runs; 0 only prints")
	pflag.BoolVar(&o.redo, "redo", false, "first forget the saved runs of those rows and tools")
	pflag.Float64Var(&o.factor, "factor", 20, "stop a peer at this many times diffcatch's time")
	pflag.DurationVar(&o.limit, "limit", 10*time.Minute, "stop any run after this long")
	pflag.IntVar(&o.oracle, "oracle", 0, "check up to this many verdicts of each tool by writing the mutant to disk")
	pflag.StringVar(&o.folder, "out", "", "the folder for saved runs and logs (default: results, beside the list)")
	pflag.Parse()
	if pflag.NArg() != 1 {
		log.Fatal("usage: go run ./benchmark [flags] CHECKOUTS.toml; --help lists the flags")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := benchmark(ctx, pflag.Arg(0), o)
	stop()
	if err != nil {
		log.Fatal(err)
	}
}

func benchmark(ctx context.Context, list string, o options) error {
	list, err := filepath.Abs(list)
	if err != nil {
		return err
	}
	checkouts, err := readCheckouts(list)
	if err != nil {
		return err
	}
	chosen, err := o.choose(checkouts)
	if err != nil {
		return err
	}
	if o.folder == "" {
		o.folder = filepath.Join(filepath.Dir(list), "results")
	}
	if o.folder, err = filepath.Abs(o.folder); err != nil {
		return err
	}
	saved, err := openLedger(o.folder)
	if err != nil {
		return err
	}
	for _, c := range chosen {
		if o.runs == 0 && o.oracle == 0 {
			break
		}
		if err := measure(ctx, c, saved, o); err != nil {
			return fmt.Errorf("%s: %w", c.Name, err)
		}
	}
	_, err = fmt.Print(tables(checkouts, saved.runs))
	return err
}

func (o options) choose(checkouts []*checkout) ([]*checkout, error) {
	for _, name := range o.tools {
		isPeer := slices.ContainsFunc(peers, func(t tool) bool { return t.name == name })
		if !isPeer && !slices.Contains([]string{plain, cold, rerun, idle}, name) {
			return nil, fmt.Errorf("--tools: there is no tool %q", name)
		}
	}
	if o.runs < 0 || o.oracle < 0 || o.factor <= 0 || o.limit <= 0 {
		return nil, errors.New("--runs and --oracle cannot be negative, and --factor and --limit must be above zero")
	}
	if len(o.rows) == 0 {
		return checkouts, nil
	}
	var chosen []*checkout
	for _, name := range o.rows {
		i := slices.IndexFunc(checkouts, func(c *checkout) bool { return c.Name == name })
		if i < 0 {
			return nil, fmt.Errorf("--rows: the list has no checkout %q", name)
		}
		chosen = append(chosen, checkouts[i])
	}
	return chosen, nil
}

func (o options) wants(tool string) bool { return len(o.tools) == 0 || slices.Contains(o.tools, tool) }
