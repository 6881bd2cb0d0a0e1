package e2e

import (
	"net"
	"strconv"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestVerify(t *testing.T) {
	params := scripts("verify")
	params.Cmds["serve"] = servePorts
	t.Parallel()
	testscript.Run(t, params)
}

// serve VARIABLE... starts a server on loopback for each, for the rest of the script, and sets the variable to its port.
func servePorts(ts *testscript.TestScript, _ bool, args []string) {
	for _, name := range args {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		ts.Check(err)
		ts.Defer(func() { _ = listener.Close() })
		ts.Setenv(name, strconv.Itoa(listener.Addr().(*net.TCPAddr).Port))
	}
}

func TestVerifyNode(t *testing.T) {
	t.Parallel()
	for _, f := range frameworks {
		if !f.newest {
			continue
		}
		t.Run(f.name, func(t *testing.T) {
			params := scripts("verify-node")
			params.Cmds["packages"] = f.packages
			t.Parallel()
			testscript.Run(t, params)
		})
	}
}
