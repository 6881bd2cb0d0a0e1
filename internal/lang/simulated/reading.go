package simulated

import (
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Tidy leaves a load as a call, since that is what it stands for.
func (*codebase) Tidy(t lang.Tidying) (rest []byte) {
	for i, line := range strings.Split(string(t.Content), "\n") {
		if kind, _, _ := parseHead(line); kind == "load" {
			rest = append(rest, "load()\n"...)
		} else if kind != "test" || t.Keep(i+1, i+1) {
			rest = append(rest, line+"\n"...)
		}
	}
	return rest
}

func (*codebase) ReadTests(_ string, source []byte) (read lang.TestSource) {
	for line := range strings.Lines(string(source)) {
		if kind, name, _ := parseHead(line); kind == "test" {
			read.Cases = append(read.Cases, lang.TestCase{Name: name})
		}
	}
	return read
}
