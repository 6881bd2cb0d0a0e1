// Package shim is a file that diffcatch adds to the packages that it builds. It has to compile under any go line in a
// go.mod, and among any names, so its own all start alike.
package shim

import (
	diffcatchSyscall "syscall"
	diffcatchUnsafe "unsafe"
)

// diffcatchSheet is a file that diffcatch and all of a run's processes share. Rows of marks follow its header: one for
// what runs outside any test, and one for each test.
type diffcatchSheet struct {
	magic, active, surveying uint32
	rowSize, rows            uint32
	// owner is the process that runs the tests, base where it has the rows, and current the row of its latest test.
	owner, current, _ uint32
	base              uint64
	marks             [1 << 30]byte
}

const (
	diffcatchMagic       = 0xd1ffca7c
	diffcatchInheritedFD = 77
	// diffcatchRowHead is left blank, so that a pointer to a row is also one to an empty set of profiler labels.
	diffcatchRowHead = 64
)

var (
	diffcatchShared                     = diffcatchOpen()
	diffcatchActive, diffcatchSurveying = diffcatchSettings()
)

// A goroutine hands its label on to those that it starts, which tells tests apart even when they run in parallel.
//
//go:linkname diffcatchLabel runtime/pprof.runtime_getProfLabel
func diffcatchLabel() diffcatchUnsafe.Pointer

//go:linkname diffcatchSetLabel runtime/pprof.runtime_setProfLabel
func diffcatchSetLabel(diffcatchUnsafe.Pointer)

// diffcatchOpen has two ways to the sheet, because a child process may be given no environment, or no descriptors.
func diffcatchOpen() *diffcatchSheet {
	fd := diffcatchInheritedFD
	if path, ok := diffcatchSyscall.Getenv("DIFFCATCH_SHEET"); ok {
		if opened, err := diffcatchSyscall.Open(path, diffcatchSyscall.O_RDWR|diffcatchSyscall.O_CLOEXEC, 0); err == nil {
			fd = opened
			defer diffcatchSyscall.Close(fd) //nolint:errcheck // The mapping outlasts it.
		}
	}
	var file diffcatchSyscall.Stat_t
	if diffcatchSyscall.Fstat(fd, &file) != nil {
		return nil
	}
	mapped, err := diffcatchSyscall.Mmap(fd, 0, int(file.Size), diffcatchSyscall.PROT_READ|diffcatchSyscall.PROT_WRITE, diffcatchSyscall.MAP_SHARED)
	if err != nil || *(*uint32)(diffcatchUnsafe.Pointer(&mapped[0])) != diffcatchMagic {
		return nil
	}
	return (*diffcatchSheet)(diffcatchUnsafe.Pointer(&mapped[0]))
}

func diffcatchSettings() (active uint32, surveying bool) {
	if diffcatchShared == nil {
		return 0, false
	}
	return diffcatchShared.active, diffcatchShared.surveying != 0
}

// diffcatchHit returns 1, so that it can stand in a condition.
func diffcatchHit(slot uint64) int {
	if diffcatchSurveying {
		diffcatchMark(slot)
	}
	return 1
}

func diffcatchMark(slot uint64) {
	sheet := diffcatchShared
	row := uint64(uintptr(diffcatchLabel())) - sheet.base
	if sheet.base == 0 || row >= uint64(sheet.rows)*uint64(sheet.rowSize) {
		row = uint64(sheet.current) * uint64(sheet.rowSize)
	}
	if mark := &sheet.marks[row+diffcatchRowHead+slot]; *mark == 0 {
		*mark = 1
	}
}

// diffcatchBegin is called first in each test.
func diffcatchBegin(row uint32) {
	sheet, process := diffcatchShared, uint32(diffcatchSyscall.Getpid())
	if diffcatchSurveying && row < sheet.rows && (sheet.owner == 0 || sheet.owner == process) {
		sheet.owner, sheet.current, sheet.base = process, row, uint64(uintptr(diffcatchUnsafe.Pointer(&sheet.marks)))
		diffcatchSetLabel(diffcatchUnsafe.Pointer(&sheet.marks[uint64(row)*uint64(sheet.rowSize)]))
	}
}

var _, _, _ = diffcatchActive, diffcatchHit, diffcatchBegin
