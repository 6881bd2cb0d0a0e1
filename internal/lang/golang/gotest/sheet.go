package gotest

import (
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"

	"github.com/diffcatch/diffcatch/internal/lang/probe"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

// The layout of a sheet, as in the shim.
const (
	sheetMagic = 0xd1ffca7c
	headerSize = 40
	rowHead    = 64
)

// sheet tells a run's processes which mutant is on, and takes their marks.
type sheet struct {
	file    *os.File
	rowSize int
}

func newSheet(box *sandbox.Box, slots int) (*sheet, error) {
	const alignment = 8
	file, err := os.Create(filepath.Join(box.Private, "sheet"))
	return &sheet{file, rowHead + (slots/alignment+1)*alignment}, err
}

// reset switches on the mutant with a number, or none if that is 0. Probes report only if there are rows.
func (s *sheet) reset(active, rows int) error {
	header := make([]byte, headerSize)
	for i, field := range []int{sheetMagic, active, min(rows, 1), s.rowSize, rows} {
		binary.NativeEndian.PutUint32(header[4*i:], uint32(field))
	}
	_, err := s.file.WriteAt(header, 0)
	if rows > 0 {
		err = errors.Join(err, s.file.Truncate(headerSize), s.file.Truncate(int64(headerSize+rows*s.rowSize)))
	}
	return err
}

func (s *sheet) marked(row int) []int {
	marks := make([]byte, s.rowSize-rowHead)
	_, _ = s.file.ReadAt(marks, int64(headerSize+row*s.rowSize+rowHead))
	return probe.Marked(marks)
}

// share gives a command both of the shim's ways to the sheet.
func (s *sheet) share(c *sandbox.Command) {
	c.Env, c.Inherit = append(c.Env, "DIFFCATCH_SHEET="+s.file.Name()), s.file.Name()
}
