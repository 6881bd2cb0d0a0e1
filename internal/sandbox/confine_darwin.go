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

// confine returns the words that let the command after them write only under the given paths.
func confine(writable []string) (prefix []string, _ error) {
	command := []string{sandboxExec}
	var profile strings.Builder
	profile.WriteString(`(version 1)(allow default)(deny file-write*)(allow file-write* (regex #"^/dev/ttys")`)
	for i, path := range writable {
		// As parameters, paths need no quoting.
		command = append(command, "-D", fmt.Sprintf("P%d=%s", i, path))
		fmt.Fprintf(&profile, `(subpath (param "P%d"))`, i)
	}
	return append(command, "-p", profile.String()+")"), nil
}
