package study

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/study/history"
	"github.com/diffcatch/diffcatch/internal/study/results"
)

// Command is one of diffcatch's own. It runs in a process of its own, so that a crash costs one change and not the study.
type Command struct {
	// Argv lacks --base. The program has to print JSON, and to stop when its standard input is closed.
	Argv []string
	// Limit is when it is stopped, should it not keep to its own budget.
	Limit time.Duration
	// Log is given its standard error.
	Log io.Writer
}

// requestVariables describe the pull request that CI is running for, which is not the change that is studied.
var requestVariables = []string{"GITHUB_EVENT_PATH", "CI_MERGE_REQUEST_TITLE", "CI_MERGE_REQUEST_DESCRIPTION"}

// run returns an ending with a class only if the command has printed no report.
func (c *Command) run(ctx context.Context, k *checkout, subject history.Change) (out output, ending results.Ending) {
	const grace, longestDetail = 20 * time.Second, 4000
	ctx, cancel := context.WithTimeout(ctx, c.Limit)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, c.Argv[0], append(slices.Clone(c.Argv[1:]), "--base="+cmp.Or(subject.Base, "HEAD"))...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = k.project, &stdout, io.MultiWriter(&stderr, c.Log)
	cmd.Env = append(slices.DeleteFunc(change.Environ(), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(requestVariables, name)
	}), "PWD="+k.project)
	// Ctrl-C reaches the study alone, which then cannot mistake the command's end for a result.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	started := time.Now()
	lifeline, err := cmd.StdinPipe()
	if err == nil {
		cmd.Cancel, cmd.WaitDelay = lifeline.Close, grace
		err = cmd.Run()
	}
	ending.Seconds = math.Round(time.Since(started).Seconds()*100) / 100
	unreadable := json.Unmarshal(stdout.Bytes(), &out)
	// The checkout's path differs between runs, and means nothing afterwards.
	local := strings.NewReplacer(k.root+"/", "", k.root, ".").Replace
	switch {
	case ctx.Err() != nil:
		ending.Class, ending.Reason = results.OutOfTime, fmt.Sprintf("it had not ended after %v", c.Limit)
	case unreadable != nil:
		ending.Class, ending.Reason, ending.Detail = results.Crashed, cmp.Or(err, unreadable).Error(), stderr.String()
		ending.Detail = ending.Detail[max(0, strings.Index(ending.Detail, "panic:")):]
	case out.Error != nil:
		ending.Class, ending.Reason, ending.Detail = classify(out.Error), local(out.Error.Cause), local(out.Error.Detail)
	}
	ending.Detail = ending.Detail[:min(len(ending.Detail), longestDetail)]
	return out, ending
}
