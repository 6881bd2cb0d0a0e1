package e2e

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

// exits STATUS [ARG...] runs diffcatch and wants that exit status.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("diffcatch", args[1:]...)); ok {
		status = exit.ExitCode()
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("diffcatch exited with %d", status)
	}
}

// commit [PATH...] commits those paths, or everything.
func commit(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", append([]string{"add", "--all", "--"}, args...)...))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "--message=work"))
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("gave up waiting for %s", what)
		}
	}
}

// await PATTERN waits until a file matches, or with ! until none does.
func await(ts *testscript.TestScript, negated bool, args []string) {
	eventually(ts, args[0], func() bool {
		found, _ := filepath.Glob(args[0])
		return len(found) > 0 != negated
	})
}

// signal INT|KILL signals the command that runs in the background.
func signal(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.BackgroundCmds()[0].Process.Signal(map[string]os.Signal{"INT": os.Interrupt, "KILL": os.Kill}[args[0]]))
}

// gone FILE waits until none of the processes whose ids the file lists is left.
func gone(ts *testscript.TestScript, _ bool, args []string) {
	for field := range strings.FieldsSeq(ts.ReadFile(args[0])) {
		pid, err := strconv.Atoi(field)
		ts.Check(err)
		eventually(ts, "the end of process "+field, func() bool { return syscall.Kill(pid, 0) != nil })
	}
}

// postgres starts a server on loopback for the rest of the script, and sets PGPORT.
func postgres(ts *testscript.TestScript, _ bool, _ []string) {
	data, err := os.MkdirTemp("/tmp", "e2e-postgres-")
	ts.Check(err)
	attributes := &syscall.SysProcAttr{}
	if os.Geteuid() == 0 { // PostgreSQL refuses to run as root.
		nobody, err := user.Lookup("nobody")
		ts.Check(err)
		uid, _ := strconv.Atoi(nobody.Uid)
		attributes.Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(uid)}
		ts.Check(os.Chown(data, uid, uid))
	}
	run := func(program string, args ...string) error {
		cmd := exec.Command(filepath.Join(os.Getenv("E2E_POSTGRES"), program), append(args, "-D", data)...)
		cmd.Dir, cmd.SysProcAttr = data, attributes
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w: %s", program, err, out)
		}
		return nil
	}
	ts.Defer(func() {
		_ = run("pg_ctl", "stop", "--mode=immediate")
		_ = os.RemoveAll(data)
	})
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	ts.Check(err)
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	ts.Check(listener.Close())
	ts.Check(run("initdb", "--auth=trust", "--username=postgres", "--no-sync", "--encoding=UTF8", "--no-locale"))
	ts.Check(run("pg_ctl", "start", "--log="+data+"/log", "-o", "-p "+port+" -h 127.0.0.1 -k "+data+" -c fsync=off"))
	ts.Setenv("PGPORT", port)
}
