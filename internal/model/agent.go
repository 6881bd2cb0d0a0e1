package model

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// An agent is a coding agent's own program, used for its login alone. It retries by itself.
type agent struct {
	program string
	// invocation turns its tools off.
	invocation func(r Request) invocation
	// read returns errMalformed for output that has neither a reply nor an error.
	read func(stdout, stderr []byte) (Reply, Tokens, error)
}

type invocation struct {
	args, env []string
	stdin     string
	// files are written to the working folder.
	files map[string]string
}

// agentCall is a provider that runs an agent.
type agentCall struct {
	*agent
	name, state, repository string
}

func (a agentCall) ask(ctx context.Context, r Request, _ int) (Reply, Tokens, error) {
	program, err := exec.LookPath(a.program)
	if err != nil {
		return Reply{}, Tokens{}, fmt.Errorf("the %s program is not on PATH", a.program)
	}
	call := a.invocation(r)
	folder, err := a.emptyFolder()
	if err != nil {
		return Reply{}, Tokens{}, fmt.Errorf("making a folder for %s to run in: %w", a.program, err)
	}
	defer func() { _ = os.RemoveAll(folder) }()
	for name, content := range call.files {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			return Reply{}, Tokens{}, err
		}
	}
	if a.name != "" {
		call.args = append(call.args, "--model="+a.name)
	}
	var stdout, stderr boundedBuffer
	cmd := exec.CommandContext(ctx, program, call.args...)
	cmd.Dir, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.WaitDelay = folder, strings.NewReader(call.stdin), &stdout, &stderr, time.Second
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), leadsBack), call.env...)
	// An agent is often a launcher, and its child has to end too. With no terminal it cannot wait for a login.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	exit := cmd.Run()

	reply, used, err := a.read(stdout.content, stderr.content)
	switch {
	case errors.Is(err, errMalformed) && exit != nil:
		err = fmt.Errorf("%s failed (%w): %s", a.program, exit, lastWords(stderr.content, stdout.content))
	case errors.Is(err, errMalformed):
		err = passing{error: fmt.Errorf("%s %w: %s", a.program, err, lastWords(stdout.content, stderr.content))}
	case err != nil && tooLong.MatchString(err.Error()):
		err = fmt.Errorf("%w: %w", ErrTooLong, err)
	case err != nil && !errors.Is(err, ErrRefused):
		err = fmt.Errorf("%s failed: %w", a.program, err)
	}
	return reply, used, err
}

// emptyFolder is where the agent runs. In the repository it would run that repository's hooks. Agents also read
// settings in the folders above their own, so the temp folder, where tests may write, is only a last resort.
func (a agentCall) emptyFolder() (folder string, err error) {
	if a.state != "" && os.MkdirAll(a.state, 0o700) == nil {
		if folder, err = os.MkdirTemp(a.state, "agent-"); err == nil {
			return folder, nil
		}
	}
	temp := os.TempDir()
	if !outside(temp, a.repository) {
		temp = "/tmp"
	}
	if folder, err = os.MkdirTemp(temp, "diffcatch-agent-"); err != nil {
		return "", err
	}
	// This ends a search for .env, which could name another endpoint.
	return folder, os.WriteFile(filepath.Join(folder, ".env"), nil, 0o600)
}

// leadsBack matches the variables that tie a program to the repository, or to the agent that started diffcatch.
func leadsBack(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return strings.HasPrefix(name, "GEMINI_CLI_IDE_") ||
		slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "OLDPWD", "CLAUDECODE", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_SSE_PORT"}, name)
}

// transcript is the conversation as one message, since an agent's program takes no more.
func (r Request) transcript() string {
	text := r.Turns[0]
	for i, next := range r.Turns[1:] {
		if i%2 == 0 {
			next = "You replied:\n\n" + Quote(next)
		}
		text += "\n\n" + next
	}
	return text
}

func lastWords(first, second []byte) string {
	const most = 300
	text := cmp.Or(string(bytes.TrimSpace(first)), string(bytes.TrimSpace(second)), "it printed nothing")
	return Brief(text[max(0, len(text)-most):])
}

type boundedBuffer struct{ content []byte }

func (b *boundedBuffer) Write(p []byte) (int, error) {
	b.content = append(b.content, p[:min(len(p), largestOutput-len(b.content))]...)
	return len(p), nil
}
