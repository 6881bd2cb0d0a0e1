package sandbox

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	reached   = "<nil>"
	forbidden = "permission denied"
)

func (b *Box) client(attempt string) string {
	p := must(b.Start(Command{Argv: append([]string{must(os.Executable()), clientFlag}, strings.Fields(attempt)...), Dir: b.Repo}))
	p.Wait()
	return p.TakeOutput()
}

func serve(t *testing.T, network, address string) string {
	server := must(net.Listen(network, address))
	t.Cleanup(func() { _ = server.Close() })
	return server.Addr().String()
}

// underWatch reports whether the kernel refuses a second watch, as when diffcatch scores itself.
func underWatch(t *testing.T) bool {
	box, _ := newBox(t, "")
	must(box.Start(Command{Argv: []string{"true"}, Dir: box.Repo, Watch: true})).Wait()
	return box.TakeContact() == Unseen
}

func TestGuardAdmitsOnlyKnownServices(t *testing.T) {
	if underWatch(t) {
		t.Skip("seccomp cannot watch here")
	}
	const free = "127.0.0.1:0"
	folder, abstract := t.TempDir(), fmt.Sprint("@diffcatch-test-", os.Getpid())
	used, named, other := serve(t, "tcp", free), serve(t, "tcp", free), serve(t, "tcp", free)
	usedSocket, otherSocket := serve(t, "unix", filepath.Join(folder, "a")), serve(t, "unix", filepath.Join(folder, "b"))
	serve(t, "unix", abstract)
	datagrams := must(net.ListenPacket("udp", free))
	defer datagrams.Close() //nolint:errcheck // Nothing was written.
	// A socket that is bound, but does not listen, keeps its port from any other program.
	closed := must(net.Dial("tcp", other))
	defer closed.Close() //nolint:errcheck // Nothing was written.

	policy := Policy{Network: &Network{}}
	if err := policy.Network.Allow(t.Context(), named); err != nil {
		t.Fatal(err)
	}
	suite, _ := newBoxUnder(t, policy, "")
	if got := suite.client("dial tcp "+used) + suite.client("dial unix "+usedSocket); got != reached+reached {
		t.Fatal(got)
	}
	guarded, _ := newBoxUnder(t, policy.Guarded(), "ln -s "+otherSocket+" link")
	for attempt, want := range map[string]string{
		"dial tcp " + used: reached, "dial tcp " + named: reached, "dial unix " + usedSocket: reached,
		"own tcp " + free: reached, "ownByName tcp " + free: reached, "own unix socket": reached, "own unix " + abstract + "-own": reached, "echo udp " + free: reached,
		"dial tcp " + other: forbidden, "dial unix " + otherSocket: forbidden, "dial unix link": forbidden, "dial unix " + abstract: forbidden,
		"dial udp " + datagrams.LocalAddr().String():    forbidden,
		"sendto udp " + datagrams.LocalAddr().String():  forbidden,
		"sendmsg udp " + datagrams.LocalAddr().String(): forbidden,
		"dial tcp " + closed.LocalAddr().String():       "connection refused",
	} {
		if got, refused := guarded.client(attempt), guarded.TakeRefused(); got != want || (refused != "") != (want == forbidden) {
			t.Errorf("%s: %s, with %q noted as refused", attempt, got, refused)
		}
	}
}

// The kernel allows no watch inside another, which shows what is left without one.
func TestGuardFallsBackOnPorts(t *testing.T) {
	if !underWatch(t) {
		box, _ := newBox(t, "")
		p := must(box.Start(Command{Argv: []string{must(os.Executable()), "-test.run=^" + t.Name() + "$"}, Dir: box.Repo, Watch: true}))
		if p.Wait() != 0 {
			t.Fatal(p.TakeOutput())
		}
		return
	}
	var fixed []string
	for port := 20000 + os.Getpid()%10000; len(fixed) < 2; port++ {
		if server, err := net.Listen("tcp", fmt.Sprint("127.0.0.1:", port)); err == nil {
			defer server.Close()
			fixed = append(fixed, server.Addr().String())
		}
	}
	network := &Network{}
	network.add(fixed[0])
	box, _ := newBoxUnder(t, Policy{Network: network}.Guarded(), "")
	for attempt, want := range map[string]string{"dial tcp " + fixed[0]: reached, "dial tcp " + fixed[1]: forbidden, "own tcp 127.0.0.1:0": reached} {
		// A kernel that has no other means runs nothing.
		if got := box.client(attempt); got != want && !strings.Contains(got, "Landlock knows no ports") {
			t.Errorf("%s: %s", attempt, got)
		}
	}
}
