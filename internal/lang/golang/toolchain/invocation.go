// Package toolchain asks the go command about a project. It runs none of the project's code, and writes none of its files.
package toolchain

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/diffcatch/diffcatch/internal/lang/command"
)

// Invocation is a `go test` command, taken apart.
type Invocation struct {
	Go  string
	Env []string
	// Build holds the flags for listing and building, and Test those for a test binary.
	Build, Test []string
	// Run and Skip are the values of -run and -skip.
	Run, Skip string
	Packages  []string
}

// The flags of `go test`, by where they go. A name that ends in "=" takes a value.
var (
	buildFlags = strings.Fields("race msan asan trimpath buildvcs modcacherw tags= mod= modfile= ldflags= gcflags= asmflags= pgo= buildmode=")
	testFlags  = strings.Fields("short fullpath timeout= parallel= cpu=")
	// These shape output, repeat or reorder tests, or gather coverage.
	idleFlags = strings.Fields("v json cover failfast benchmem a count= vet= p= shuffle= covermode= coverpkg= coverprofile=")
)

// Recognize reports false for any command but a plain `go test` with flags that it knows.
func Recognize(text string) (Invocation, bool) {
	if text == "" {
		return Invocation{Go: "go"}, true
	}
	c, simple := command.Split(text)
	if !simple || len(c.Argv) < 2 || filepath.Base(c.Argv[0]) != "go" || c.Argv[1] != "test" {
		return Invocation{Go: "go"}, false
	}
	i := Invocation{Go: c.Argv[0], Env: c.Env}
	if !i.take(c.Argv[2:]) {
		return Invocation{Go: i.Go, Env: i.Env, Build: i.Build}, false
	}
	if len(i.Packages) == 0 {
		i.Packages = []string{"."}
	}
	return i, true
}

func (i *Invocation) take(args []string) (known bool) {
	for known = true; len(args) > 0; args = args[1:] {
		if !strings.HasPrefix(args[0], "-") {
			i.Packages = append(i.Packages, args[0])
			continue
		}
		name, value, valued := strings.Cut(strings.TrimPrefix(strings.TrimLeft(args[0], "-"), "test."), "=")
		if name == "args" {
			i.Test = append(i.Test, args[1:]...)
			break
		}
		if !valued && len(args) > 1 && slices.Contains(slices.Concat(buildFlags, testFlags, idleFlags, []string{"run=", "skip="}), name+"=") {
			args, value, valued = args[1:], args[1], true
		}
		flag := name
		if valued {
			flag += "=" + value
		}
		among := func(flags []string) bool { return slices.Contains(flags, name) || slices.Contains(flags, name+"=") }
		switch {
		case name == "run":
			i.Run = value
		case name == "skip":
			i.Skip = value
		case among(buildFlags):
			i.Build = append(i.Build, "-"+flag)
		case among(testFlags):
			i.Test = append(i.Test, "-test."+flag)
		case !among(idleFlags):
			known = false
		}
	}
	return known
}

// WithDefaults adds the flags in GOFLAGS that are meant for a test binary. The go command sees to the rest.
func (i Invocation) WithDefaults(goflags string) Invocation {
	var defaults Invocation
	defaults.take(strings.Fields(goflags))
	i.Test = append(defaults.Test, i.Test...)
	if i.Run == "" {
		i.Run = defaults.Run
	}
	if i.Skip == "" {
		i.Skip = defaults.Skip
	}
	return i
}
