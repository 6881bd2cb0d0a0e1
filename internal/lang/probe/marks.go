package probe

import (
	"os"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// Table says what each slot stands for. A probe reports by setting its slot's byte in a Sheet.
type Table []lang.Reach

// Slots says where a mutant's probes report. The two are equal if infection cannot be told from execution.
type Slots struct{ Executed, Infected int }

// Next adds a slot that stands for nothing yet.
func (t *Table) Next() int {
	*t = append(*t, lang.Reach{})
	return len(*t) - 1
}

// Assign lets slots stand for a mutant.
func (t Table) Assign(id string, s Slots) {
	t[s.Executed].Executed = append(t[s.Executed].Executed, id)
	t[s.Infected].Infected = append(t[s.Infected].Infected, id)
}

// Reach is what the marked slots stand for.
func (t Table) Reach(marked []int) (reach lang.Reach) {
	for _, slot := range marked {
		if slot >= 0 && slot < len(t) {
			reach.Executed = append(reach.Executed, t[slot].Executed...)
			reach.Infected = append(reach.Infected, t[slot].Infected...)
			reach.Read = append(reach.Read, t[slot].Read...)
		}
	}
	return reach
}

// Marked lists the bytes that are set.
func Marked(bytes []byte) (slots []int) {
	for slot, value := range bytes {
		if value != 0 {
			slots = append(slots, slot)
		}
	}
	return slots
}

// Sheet is a file with a byte for each slot, which all of a worker's processes share.
type Sheet struct {
	*os.File
	size int
}

// NewSheet makes a blank sheet.
func NewSheet(path string, size int) (*Sheet, error) {
	file, err := os.Create(path)
	if err != nil {
		return nil, err
	}
	return &Sheet{file, size}, file.Truncate(int64(size))
}

// Clear makes the sheet blank.
func (s *Sheet) Clear() error {
	_, err := s.WriteAt(make([]byte, s.size), 0)
	return err
}

// Marked lists the slots that are set.
func (s *Sheet) Marked() []int {
	bytes := make([]byte, s.size)
	_, _ = s.ReadAt(bytes, 0)
	return Marked(bytes)
}
