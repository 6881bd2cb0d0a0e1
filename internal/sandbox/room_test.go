package sandbox

import (
	"strings"
	"testing"
)

func TestNothingRunsOnceTheDiskHasBeenFull(t *testing.T) {
	box, _ := newBox(t, "")
	if err := box.scratch.CheckRoom(); err != nil {
		t.Fatal(err)
	}
	box.scratch.room.wasFull.Store(true)
	if err := box.Restore(box.Pristine, nil); err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Errorf("got %v", err)
	}
}
