package sandbox

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/sys/unix"
)

// fileCall says which arguments of a system call name the files that it changes.
type fileCall struct {
	paths []int
	// at is set if each path counts from the descriptor in the argument before it.
	at bool
	// flags is the argument that says whether an open is for writing, or 0.
	flags uint32
	// follows is set if it acts on what a link leads to.
	follows, removes, makesFolder bool
}

var fileCalls = withOlderCalls(map[uint32]fileCall{
	unix.SYS_OPENAT:    {paths: []int{1}, at: true, flags: 2, follows: true},
	unix.SYS_TRUNCATE:  {paths: []int{0}, follows: true},
	unix.SYS_FCHMODAT:  {paths: []int{1}, at: true, follows: true},
	unix.SYS_UNLINKAT:  {paths: []int{1}, at: true, removes: true},
	unix.SYS_RENAMEAT:  {paths: []int{1, 3}, at: true, removes: true},
	unix.SYS_RENAMEAT2: {paths: []int{1, 3}, at: true, removes: true},
	unix.SYS_MKDIRAT:   {paths: []int{1}, at: true, makesFolder: true},
	unix.SYS_SYMLINKAT: {paths: []int{2}, at: true},
	unix.SYS_LINKAT:    {paths: []int{3}, at: true},
})

const forWriting = unix.O_WRONLY | unix.O_RDWR | unix.O_CREAT

func fileRules() (rules []rule) {
	for number, f := range fileCalls {
		if f.flags == 0 {
			rules = append(rules, on(number, notify))
		} else {
			rules = append(rules, onArgument(number, f.flags, forWriting))
		}
	}
	return rules
}

// noteFiles only looks. What may be written is Landlock's to decide.
func (g *gate) noteFiles(c call, f fileCall) {
	for _, argument := range f.paths {
		path := f.pathIn(c, argument)
		if path == "" {
			continue
		} else if _, err := os.Lstat(path); err == nil && f.makesFolder {
			continue
		}
		switch name := g.Access.Files.nameOf(path, f.removes); {
		case name == "":
		case !g.Access.Learn:
			if !g.Access.Files.isUsual(name) {
				g.noteText(lastWritten, name)
			}
		case !g.written[steadyName(name)]:
			g.written[steadyName(name)] = true
			g.tell(notice{Wrote: steadyName(name)})
		}
	}
}

// namedIn returns an absolute path, or "" if the call names no file, and so fails.
func (f fileCall) namedIn(c call, argument int) string {
	path := c.text(c.args[argument])
	if path == "" || filepath.IsAbs(path) {
		return path
	}
	start := "cwd"
	if f.at && int32(c.args[argument-1]) != unix.AT_FDCWD {
		start = fmt.Sprint("fd/", int32(c.args[argument-1]))
	}
	folder, err := os.Readlink(fmt.Sprintf("/proc/%d/%s", c.pid, start))
	if err != nil {
		return ""
	}
	return strings.TrimSuffix(folder, "/") + "/" + path
}

// pathIn is namedIn with links followed, for files that can matter.
func (f fileCall) pathIn(c call, argument int) string {
	path := f.namedIn(c, argument)
	if path == "" || isHarmless(path) {
		return ""
	}
	if path = filepath.Clean(path); f.follows {
		return realPath(path)
	}
	return filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))
}
