package sandbox

import (
	"errors"
	"os"

	"github.com/landlock-lsm/go-landlock/landlock"
	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"

	"github.com/diffcatch/diffcatch/internal/problem"
)

func confinementAvailable() error {
	if version, err := ll.LandlockGetABIVersion(); err != nil || version < 1 {
		return problem.New("If this already runs in a sandbox or a throwaway machine, pass --no-sandbox.",
			"Landlock is not available here, so a mutant could write to your files")
	}
	return nil
}

// confine lets this process and its descendants write only under the paths in t. Commands need no prefix.
func confine(t terms) (prefix []string, _ error) {
	version, err := ll.LandlockGetABIVersion()
	if err != nil {
		return nil, err
	}
	onFiles := landlock.AccessFSSet(ll.AccessFSWriteFile)
	if version >= 3 {
		onFiles |= ll.AccessFSTruncate
	}
	onFolders := onFiles | ll.AccessFSRemoveDir | ll.AccessFSRemoveFile | ll.AccessFSMakeChar | ll.AccessFSMakeDir |
		ll.AccessFSMakeReg | ll.AccessFSMakeSock | ll.AccessFSMakeFifo | ll.AccessFSMakeBlock | ll.AccessFSMakeSym
	if version >= 2 {
		onFolders |= ll.AccessFSRefer
	}
	var rules []landlock.Rule
	for _, path := range t.Writable {
		// /dev/fd is a link into /proc here, and what is opened through it is judged by its real path.
		if info, err := os.Lstat(path); err == nil && info.IsDir() {
			rules = append(rules, landlock.PathAccess(onFolders, path).IgnoreIfMissing())
		} else if err == nil && info.Mode()&os.ModeSymlink == 0 {
			rules = append(rules, landlock.PathAccess(onFiles, path).IgnoreIfMissing())
		}
	}
	// A mutant that gets a process id wrong must not end the user's other programs.
	writes, signals := landlock.Config{HandledAccessFS: onFolders}, landlock.Config{Scoped: ll.ScopeSignal}
	return nil, errors.Join(writes.RestrictPaths(rules...), signals.BestEffort().RestrictScoped())
}
