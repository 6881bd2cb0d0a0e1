package sandbox

import (
	"maps"

	"golang.org/x/sys/unix"
)

// withOlderCalls adds those that later architectures have done without.
func withOlderCalls(calls map[uint32]fileCall) map[uint32]fileCall {
	maps.Copy(calls, map[uint32]fileCall{
		unix.SYS_OPEN:    {paths: []int{0}, flags: 1, follows: true},
		unix.SYS_CREAT:   {paths: []int{0}, follows: true},
		unix.SYS_CHMOD:   {paths: []int{0}, follows: true},
		unix.SYS_UNLINK:  {paths: []int{0}, removes: true},
		unix.SYS_RMDIR:   {paths: []int{0}, removes: true},
		unix.SYS_RENAME:  {paths: []int{0, 1}, removes: true},
		unix.SYS_MKDIR:   {paths: []int{0}, makesFolder: true},
		unix.SYS_SYMLINK: {paths: []int{1}},
		unix.SYS_LINK:    {paths: []int{1}},
	})
	return calls
}

func withOlderLookups(calls map[uint32]lookup) map[uint32]lookup {
	byName := fileCall{paths: []int{0}}
	maps.Copy(calls, map[uint32]lookup{
		unix.SYS_OPEN: {fileCall: byName, opens: true}, unix.SYS_STAT: {fileCall: byName}, unix.SYS_LSTAT: {fileCall: byName}, unix.SYS_ACCESS: {fileCall: byName},
	})
	return calls
}
