package sandbox

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/diffcatch/diffcatch/internal/problem"
)

const sandboxExec = "/usr/bin/sandbox-exec"

func confinementAvailable() error {
	if out, err := exec.Command(sandboxExec, "-p", "(version 1)(allow default)", "/usr/bin/true").CombinedOutput(); err != nil {
		return problem.New("If this already runs in a sandbox or a throwaway machine, pass --no-sandbox.",
			"sandbox-exec does not work here, so a mutant could write to your files").With(string(out))
	}
	return nil
}

// confine returns the words that let the command after them write only under the paths in t.
func confine(t terms) (prefix []string, _ error) {
	command := []string{sandboxExec}
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (regex #"^/dev/ttys")`)
	for i, path := range t.Writable {
		// As parameters, paths need no quoting.
		command = append(command, "-D", fmt.Sprintf("P%d=%s", i, path))
		fmt.Fprintf(&profile, `(subpath (param "P%d"))`, i)
	}
	profile.WriteString(")")
	if t.Access != nil && t.Access.Guard {
		// A profile knows no host but localhost, and cannot tell whose server a port is.
		profile.WriteString(`(deny network-outbound (remote ip "*:*"))(allow network-outbound (remote ip "localhost:*"))`)
		for _, port := range t.Access.ProxyPorts {
			fmt.Fprintf(&profile, `(deny network-outbound (remote ip "localhost:%d"))`, port)
		}
		for _, port := range t.Access.ports() {
			fmt.Fprintf(&profile, `(allow network-outbound (remote ip "*:%d"))`, port)
		}
	}
	return append(command, "-p", profile.String()), nil
}
