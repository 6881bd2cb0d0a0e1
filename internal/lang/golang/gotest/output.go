package gotest

import (
	"bytes"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lazy"
)

// event is a step of one top-level test, as a binary prints it under -test.v. The form that test2json reads would be
// plainer, but it makes os.Stderr the same as os.Stdout.
type event struct {
	// verb is RUN, PAUSE, CONT, or a key of results.
	verb, test string
	at         time.Time
	message    string
}

var results = map[string]lang.Result{"PASS:": lang.Passed, "SKIP:": lang.Skipped, "FAIL:": lang.Failed}

const longestText = 2 << 10

// frame matches the testing package's own lines, which may follow a test's unfinished one.
var frame = lazy.Regexp(`(?:=== (RUN|PAUSE|CONT|NAME) +|--- (PASS:|SKIP:|FAIL:) )([^\s/]+)(/?)`)

// transcript turns a binary's output into events.
type transcript struct {
	events chan event
	// writing guards against a write after the events have been closed.
	writing sync.Mutex
	closed  bool
	line    []byte
	// current is the test that output belongs to.
	current string
	// texts has the start of each test's output.
	texts map[string][]byte
	// rest is the start of what came after the last frame, which is where a crash tells its cause.
	rest []byte
	// concluded is set once all tests have had their turn.
	concluded bool
}

func newTranscript() *transcript {
	return &transcript{events: make(chan event, 256), texts: map[string][]byte{}}
}

func (t *transcript) Write(data []byte) (int, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.closed {
		return len(data), nil
	}
	for piece := range bytes.Lines(data) {
		// Of a long line the end is kept, where a frame would be.
		t.line = append(t.line, piece[max(0, len(piece)-longestText):]...)
		if t.line = t.line[max(0, len(t.line)-longestText):]; piece[len(piece)-1] == '\n' {
			t.take(t.line)
			t.line = t.line[:0]
		}
	}
	return len(data), nil
}

func (t *transcript) close() {
	t.writing.Lock()
	defer t.writing.Unlock()
	t.closed = true
	close(t.events)
}

func appendUpTo(text, more []byte) []byte {
	return append(text, more[:max(0, min(len(more), longestText-len(text)))]...)
}

func (t *transcript) take(line []byte) {
	var found [][]byte
	if bytes.Contains(line, []byte("=== ")) || bytes.Contains(line, []byte("--- ")) {
		found = frame.FindSubmatch(line)
	}
	if found == nil {
		if string(line) == "PASS\n" || string(line) == "FAIL\n" {
			t.concluded = true
		} else {
			t.rest, t.texts[t.current] = appendUpTo(t.rest, line), appendUpTo(t.texts[t.current], line)
		}
		return
	}
	verb := string(found[1]) + string(found[2])
	if t.rest, t.current, t.concluded = t.rest[:0], string(found[3]), false; len(found[4]) == 0 && verb != "NAME" {
		t.events <- event{verb, t.current, time.Now(), readable(t.texts[t.current])}
	}
}

func readable(text []byte) string { return string(bytes.TrimSpace(text)) }
