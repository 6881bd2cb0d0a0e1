package gotest

import (
	"bytes"
	"strings"
	"sync"
	"time"

	"github.com/diffcatch/diffcatch/internal/lang"
)

// event is a step of one top-level test, as a binary prints it under -test.v=test2json.
type event struct {
	// verb is RUN, PAUSE, CONT, or a key of results.
	verb, test string
	at         time.Time
	message    string
}

var results = map[string]lang.Result{"PASS:": lang.Passed, "SKIP:": lang.Skipped, "FAIL:": lang.Failed}

const (
	// frameMark starts the testing package's own lines, which may follow a test's unfinished one.
	frameMark   = 0x16
	longestText = 2 << 10
)

// transcript turns a binary's output into events.
type transcript struct {
	events chan event
	// writing guards against a write after the events have been closed.
	writing sync.Mutex
	closed  bool
	line    []byte
	// current is the test that output belongs to.
	current string
	// texts has each test's latest output, or that of its first failure.
	texts  map[string][]byte
	failed map[string]bool
	// rest is the start of what came after the last framed line, which is where a crash tells its cause.
	rest []byte
	// concluded is set once all tests have had their turn.
	concluded bool
}

func newTranscript() *transcript {
	return &transcript{events: make(chan event, 256), texts: map[string][]byte{}, failed: map[string]bool{}}
}

func (t *transcript) Write(data []byte) (int, error) {
	t.writing.Lock()
	defer t.writing.Unlock()
	if t.closed {
		return len(data), nil
	}
	for piece := range bytes.Lines(data) {
		if at := bytes.LastIndexByte(piece, frameMark); at >= 0 {
			t.take(append(t.line, piece[:at]...))
			t.line, piece = t.line[:0], piece[at:]
		}
		if t.line = appendUpTo(t.line, piece); piece[len(piece)-1] == '\n' {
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
	if len(line) == 0 {
		return
	} else if line[0] != frameMark {
		if t.rest = appendUpTo(t.rest, line); !t.failed[t.current] {
			t.texts[t.current] = appendUpTo(t.texts[t.current], line)
		}
		return
	}
	t.rest = t.rest[:0]
	words := strings.Fields(string(line[1:]))
	if len(words) < 3 {
		t.concluded = t.concluded || len(words) == 1
		return
	}
	verb := words[1]
	name, _, nested := strings.Cut(words[2], "/")
	_, ends := results[verb]
	if t.current = name; verb == "FAIL:" {
		t.failed[name] = true
	} else if verb == "RUN" && !t.failed[name] {
		t.texts[name] = t.texts[name][:0]
	}
	if !nested && (ends || verb == "RUN" || verb == "PAUSE" || verb == "CONT") {
		t.events <- event{verb, name, time.Now(), readable(t.texts[name])}
	}
}

// errorMarks are what newer versions of Go put around a test's errors.
var errorMarks = strings.NewReplacer("\x0e", "", "\x0f", "")

func readable(text []byte) string {
	return strings.TrimSpace(errorMarks.Replace(string(text)))
}
