package model

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestRepliesAreCached(t *testing.T) {
	s := newStandIn(t, chatSays("length", "cut"), chatSays("stop", "first"), chatSays("stop", "other"))
	client := open(t, "vllm:m", s.URL)
	expect := func(c *Client, r Request, want string) {
		t.Helper()
		if reply, err := c.Ask(t.Context(), r); err != nil || reply.Text != want {
			t.Errorf("got %v, %v, want %s", reply, err, want)
		}
	}
	expect(client, question, "cut")
	expect(client, question, "first")
	later := reopen(t, "vllm:m", s.URL)
	if expect(later, question, "first"); later.Usage() != (Usage{Cached: 1}) {
		t.Errorf("a cached reply cost %+v", later.Usage())
	}
	expect(reopen(t, "vllm:n", s.URL), question, "other")
	expect(reopen(t, "vllm:m", s.URL+"/v2"), question, "other")
	expect(client, Request{System: "Be long.", Turns: question.Turns}, "other")
	client.Forget(question)
	expect(client, question, "other")
}

func TestTheCacheReadsAndWritesOnlyItsOwnFiles(t *testing.T) {
	precious := filepath.Join(t.TempDir(), "precious")
	if err := os.WriteFile(precious, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, plant := range map[string]func(path string) error{
		"link":  func(path string) error { return os.Symlink(precious, path) },
		"pipe":  func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"huge":  func(path string) error { return os.WriteFile(path, make([]byte, largestReply+1), 0o600) },
		"empty": func(path string) error { return os.WriteFile(path, nil, 0o600) },
	} {
		c := cache{state: t.TempDir()}
		if _ = os.MkdirAll(c.folder(), 0o700); plant(c.file(question)) != nil {
			t.Fatal("cannot make a", name)
		}
		_, read := c.load(question)
		c.store(question, "reply")
		text, _ := c.load(question)
		if kept, _ := os.ReadFile(precious); read || text != "reply" || string(kept) != "mine" {
			t.Errorf("%s: read is %v, then %q, and the other file has %q", name, read, text, kept)
		}
	}
}

func TestTheCacheKeepsTheNewestWithinItsBounds(t *testing.T) {
	c, request := cache{state: t.TempDir()}, func(i int) Request { return Request{System: fmt.Sprint(i)} }
	age := func(i int, by time.Duration) { _ = os.Chtimes(c.file(request(i)), time.Time{}, time.Now().Add(-by)) }
	const fit = mostCachedBytes / largestReply
	c.store(request(-1), "stale")
	age(-1, shelfLife+time.Hour)
	if _, ok := c.load(request(-1)); ok {
		t.Error("a stale reply was used")
	}
	for i := range fit + 3 {
		c.store(request(i), "reply")
		_ = os.Truncate(c.file(request(i)), largestReply)
		age(i, time.Duration(100-i)*time.Minute)
	}
	c.prune()
	left, _ := os.ReadDir(c.folder())
	if _, oldest := c.load(request(3)); len(left) != fit || !oldest {
		t.Errorf("%d are left, and the oldest that fits: %v", len(left), oldest)
	}
}
