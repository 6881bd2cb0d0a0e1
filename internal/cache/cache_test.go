package cache

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Error(err)
	}
}

func TestADamagedEntryIsAMissingOne(t *testing.T) {
	s := Open(t.TempDir())
	check(t, s.Save("name", []string{"some", "words"}))
	whole, err := os.ReadFile(s.path("name"))
	check(t, err)
	for at := range whole {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x10
		for _, damaged := range [][]byte{whole[:at], flipped} {
			check(t, os.WriteFile(s.path("name"), damaged, 0o600))
			var got []string
			if s.Load("name", &got) && !slices.Equal(got, []string{"some", "words"}) {
				t.Fatalf("with byte %d damaged, it holds %q", at, got)
			}
		}
	}
}

func TestReadersSeeOnlyWholeEntriesWhileOthersWrite(t *testing.T) {
	folder := t.TempDir()
	check(t, Open(folder).Save("name", strings.Repeat("0", 1<<16)))
	var runs sync.WaitGroup
	for i := range 4 {
		runs.Go(func() {
			for s, turn := Open(folder), 0; turn < 10; turn++ {
				check(t, s.Save("name", strings.Repeat(fmt.Sprint(i), 1<<16)))
				var got string
				if !s.Load("name", &got) || strings.Count(got, got[:1]) != 1<<16 {
					t.Errorf("read %d bytes that are not one entry", len(got))
				}
			}
		})
	}
	runs.Wait()
}

func TestWhatHasGoneUnusedLongestMakesRoom(t *testing.T) {
	s, noise := Open(t.TempDir()), make([]byte, 10<<10)
	_, _ = rand.Read(noise)
	s.limit = 35 << 10
	for age, name := range []string{"c", "b", "a"} {
		check(t, s.Save(name, noise))
		check(t, os.Chtimes(s.path(name), time.Time{}, time.Now().Add(-time.Duration(1+age)*time.Hour)))
	}
	// A run that was killed as it wrote has left a draft.
	draft := filepath.Join(s.folder, "draft1")
	check(t, os.WriteFile(draft, noise, 0o600))
	check(t, os.Chtimes(draft, time.Time{}, time.Now().Add(-time.Hour*9)))
	s.Load("a", &noise)
	check(t, s.Save("d", noise))
	kept := slices.DeleteFunc([]string{"a", "b", "c", "d"}, func(name string) bool { return !s.Load(name, &noise) })
	if _, err := os.Stat(draft); err == nil || !slices.Equal(kept, []string{"a", "c", "d"}) {
		t.Errorf("kept %v, and the draft: %t", kept, err == nil)
	}
}

func TestWhatRunnersKeepIsBoundedToo(t *testing.T) {
	folder := t.TempDir()
	large := filepath.Join(folder, "compiled")
	check(t, os.WriteFile(large, nil, 0o600))
	check(t, os.Truncate(large, mostBytesInAll+1))
	check(t, Open(folder).Save("name", 1))
	if _, err := os.Stat(large); err == nil {
		t.Error("it is still there")
	}
}

func TestAnEditThatKeepsSizeAndTimeIsSeen(t *testing.T) {
	file := filepath.Join(t.TempDir(), "file")
	check(t, os.WriteFile(file, []byte("1"), 0o600))
	info, err := os.Stat(file)
	check(t, err)
	input := Input{file, StampOf(file)}
	if input.Stamp.SettledBy(info.ModTime()) || !input.Stamp.SettledBy(info.ModTime().Add(3*time.Second)) || !input.Holds() {
		t.Fatal("a file settles some time after it was written")
	}
	for !input.Stamp.SettledBy(time.Now()) {
		time.Sleep(time.Millisecond)
	}
	check(t, os.WriteFile(file, []byte("2"), 0o600))
	check(t, os.Chtimes(file, time.Time{}, info.ModTime()))
	if input.Holds() {
		t.Error("it was not seen")
	}
}

func TestACoarseClockTakesLongerToSettle(t *testing.T) {
	changed := time.Unix(1_000_000, 0)
	if s := (Stamp{Changed: changed.UnixNano()}); s.SettledBy(changed.Add(time.Second)) || !s.SettledBy(changed.Add(3*time.Second)) {
		t.Error("whole seconds may stand for any time within two")
	}
}
