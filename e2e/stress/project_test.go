//go:build stress

// Package stress runs diffcatch on generated projects, under caps on memory, processes and time. Start it with scripts/stress.
package stress

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// project is a repository whose source says, in a comment on each line, what becomes of that line's mutants.
type project struct {
	*testing.T
	language
	repo, temp, cache string
}

func newProject(t *testing.T, l language) *project {
	// A short path leaves room for the names of sockets.
	root, err := os.MkdirTemp("/tmp", "stress-")
	p := &project{t, l, root + "/repo", root + "/temp", root + "/cache"}
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	p.must(errors.Join(err, os.Mkdir(p.repo, 0o755), os.Mkdir(p.temp, 0o755), os.Mkdir(p.cache, 0o755)))
	if os.Getuid() == 0 {
		t.Fatal("run this as a user other than root")
	}
	p.create()
	return p
}

// create commits the project's settings, and leaves as the change one function of each fate.
func (p *project) create() {
	p.must(p.linkPackages(p.repo))
	for name, content := range p.files {
		p.write(name, content)
	}
	p.git("init", "--quiet")
	p.commit()
	p.writeSource("calc", p.adder("checked", "killed"), p.adder("visited", "survived"), p.adder("unused", "unreached"))
	p.writeTests("calc", p.check("checked", "checked"), p.visit("visited"))
}

func (p *project) must(err error) {
	if p.Helper(); err != nil {
		p.Fatal(err)
	}
}

func (p *project) write(name, content string) {
	name = filepath.Join(p.repo, name)
	p.must(errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644)))
}

func (p *project) writeSource(name string, parts ...string) {
	p.write(fmt.Sprintf(p.source, name), p.sourceHead+strings.Join(parts, ""))
}

func (p *project) writeTests(name string, parts ...string) {
	p.write(fmt.Sprintf(p.tests, name), p.testsHead+strings.Join(parts, ""))
}

func repeat(count int, part func(i int) string) string {
	var all strings.Builder
	for i := range count {
		all.WriteString(part(i))
	}
	return all.String()
}

func (p *project) git(args ...string) string {
	out, err := exec.Command("git", append([]string{"-C", p.repo, "--no-optional-locks", "-c", "user.name=stress", "-c", "user.email=stress@example.invalid"}, args...)...).Output()
	p.must(err)
	return string(out)
}

func (p *project) commit() {
	p.git("add", "--all")
	p.git("commit", "--quiet", "--allow-empty", "--message=work")
}

// run is one diffcatch, and what it printed once it has ended.
type run struct {
	*exec.Cmd
	stdout, stderr bytes.Buffer
	status         int
	// ownMemory is its peak in bytes, without that of the tests.
	ownMemory int

	Mutants []struct {
		Path, Status, Evidence, Mutation string
		Line                             int
	}
	Unjudged           []struct{ Path, Reason string }
	Suggested, Catches []any
}

func (p *project) start(args ...string) *run {
	const patience = 10 * time.Minute
	ctx, cancel := context.WithTimeout(p.Context(), patience)
	p.Cleanup(cancel)
	capped := strings.Fields("--inh-caps=-all --ambient-caps=-all prlimit --nproc=3000 --data=6000000000 diffcatch")
	r := &run{Cmd: exec.CommandContext(ctx, "setpriv", slices.Concat(capped, args, []string{"--json"})...)}
	goCache, err := exec.Command("go", "env", "GOCACHE").Output()
	r.Dir, r.Stdout, r.Stderr = p.repo, &r.stdout, &r.stderr
	r.Env = append(os.Environ(), "TMPDIR="+p.temp, "XDG_CACHE_HOME="+p.cache, "GOCACHE="+strings.TrimSpace(string(goCache)),
		"STRESS_PROJECT="+p.repo, "PYTEST_DISABLE_PLUGIN_AUTOLOAD=1", "GOPROXY=off")
	p.must(errors.Join(err, r.Start()))
	return r
}

var peakMemory = regexp.MustCompile(`VmHWM:\s+(\d+)`)

func (p *project) wait(r *run) *run {
	p.Helper()
	for {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", r.Process.Pid))
		peak := peakMemory.FindSubmatch(status)
		if peak == nil {
			break
		}
		kibibytes, _ := strconv.Atoi(string(peak[1]))
		r.ownMemory = kibibytes << 10
		time.Sleep(20 * time.Millisecond)
	}
	_ = r.Wait()
	r.status = r.ProcessState.ExitCode()
	p.Logf("%s: status %d, %.1f s of CPU, %d MB of its own", r.Args[slices.Index(r.Args, "diffcatch")+1:], r.status,
		(r.ProcessState.UserTime() + r.ProcessState.SystemTime()).Seconds(), r.ownMemory/1e6)
	if r.status >= 0 && json.Unmarshal(r.stdout.Bytes(), r) != nil {
		p.Fatalf("it printed no JSON:\n%.3000s", &r.stderr)
	}
	return r
}

// diffcatch runs it, and wants it to leave nothing behind.
func (p *project) diffcatch(args ...string) *run {
	p.Helper()
	defer p.wantNothingLeft(p.git("status", "--porcelain"))
	return p.wait(p.start(args...))
}

func (p *project) wantNothingLeft(status string) {
	p.Helper()
	const patience = 20 * time.Second
	for started := time.Now(); len(p.leftovers()) > 0; time.Sleep(20 * time.Millisecond) {
		if time.Since(started) > patience {
			p.Errorf("left behind: %.1000s", strings.Join(p.leftovers(), ", "))
			break
		}
	}
	if now := p.git("status", "--porcelain"); now != status {
		p.Errorf("the working tree went from\n%s to\n%s", status, now)
	}
}

func (p *project) leftovers() []string {
	left, _ := filepath.Glob(p.temp + "/*")
	processes, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, process := range processes {
		if environment, _ := os.ReadFile(process); bytes.Contains(environment, []byte("STRESS_PROJECT="+p.repo)) {
			command, _ := os.ReadFile(filepath.Dir(process) + "/cmdline")
			left = append(left, string(command))
		}
	}
	return left
}

var fate = regexp.MustCompile(`(?:#|//) (killed|survived|unreached|caught)$`)

// wantRight holds each verdict against the comment on its line.
func (p *project) wantRight(r *run) {
	p.Helper()
	if r.status != 0 || len(r.Mutants) == 0 {
		p.Fatalf("status %d, with %d mutants:\n%.3000s", r.status, len(r.Mutants), &r.stderr)
	}
	files := map[string][]string{}
	for _, m := range r.Mutants {
		if files[m.Path] == nil {
			content, err := os.ReadFile(filepath.Join(p.repo, m.Path))
			p.must(err)
			files[m.Path] = strings.Split(string(content), "\n")
		}
		// A line with no comment is run by no test, unless its file is loaded.
		wanted := "survived|unreached"
		if said := fate.FindStringSubmatch(files[m.Path][m.Line-1]); said != nil {
			wanted = strings.Replace(said[1], "caught", "killed|timeout", 1)
		}
		if !strings.Contains(wanted+"|ignored", m.Status) {
			p.Fatalf("%s:%d %s is %s (%s), and should be %s", m.Path, m.Line, m.Mutation, m.Status, m.Evidence, wanted)
		}
	}
}

func (p *project) wantRefused(r *run, cause string) {
	p.Helper()
	if r.status != 2 || !regexp.MustCompile(cause).Match(r.stderr.Bytes()) {
		p.Errorf("status %d, and no word of %s:\n%.3000s", r.status, cause, &r.stderr)
	}
}

func (p *project) wantListed(r *run, name, reason string) {
	p.Helper()
	for _, gap := range r.Unjudged {
		if gap.Path == fmt.Sprintf(p.source, name) && strings.Contains(gap.Reason, reason) {
			return
		}
	}
	p.Errorf("%s is not listed as %s: %.500s", name, reason, fmt.Sprint(r.Unjudged))
}

// mount puts a small, empty disk in the place of a folder.
func (p *project) mount(folder string, size int) {
	p.must(syscall.Mount("tmpfs", folder, "tmpfs", 0, fmt.Sprint("size=", size)))
	p.Cleanup(func() { _ = syscall.Unmount(folder, syscall.MNT_DETACH) })
}
