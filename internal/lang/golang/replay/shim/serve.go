//go:build go1.21

package shim

import (
	"encoding/json"
	"os"
	"reflect"
	"runtime/debug"
	"slices"
	"strconv"
	"testing"
	"time"
)

// orders is what diffcatch asks of one process.
type orders struct {
	// Package is the import path of the probed package, and Module that of its module. Inside is set if its tests stand inside it.
	Package, Module string
	Inside          bool
	// Probes names a file of them, and Answers a pipe.
	Probes, Answers string
	Active          uint32
	Slots           int
	// Mutated is also set for a mutant that has no switch.
	Mutated, Guided, Recording bool
}

// answer is a recorded call, or what came of a probe. An empty one comes before the first probe's.
type answer struct {
	Seed     *node           `json:",omitempty"`
	Seen     []*node         `json:",omitempty"`
	Marks    []int           `json:",omitempty"`
	Operands map[int][]*node `json:",omitempty"`
	Took     time.Duration   `json:",omitempty"`
}

var (
	order, answers = takeOrders()
	// current is the test in which a probe runs.
	current *testing.T
)

// takeOrders hides them from child processes, which would answer too.
func takeOrders() (o orders, pipe *os.File) {
	const variable = "DIFFCATCH_ORDERS"
	if json.Unmarshal([]byte(os.Getenv(variable)), &o) == nil {
		pipe, _ = os.OpenFile(o.Answers, os.O_WRONLY, 0)
	}
	_ = os.Unsetenv(variable)
	return o, pipe
}

func send(a answer) { _ = json.NewEncoder(answers).Encode(a) }

// Serve runs the probes, as a test, so that TestMain has done its work.
func Serve(t *testing.T) {
	file, err := os.Open(order.Probes)
	if err != nil {
		t.Skip(err)
	}
	defer file.Close()
	// Endless recursion would take seconds to fill the usual gigabyte.
	debug.SetMaxStack(64 << 20)
	captureOutput()
	saved := save()
	wasWritten := watch()
	send(answer{Marks: takeMarks()})
	for probes := json.NewDecoder(file); ; {
		var probe node
		if probes.Decode(&probe) != nil {
			return
		}
		takeOperands()
		started := time.Now()
		seen := replay(t, &probe)
		if wasWritten() {
			seen = nil // As a test it would leave files in the user's project.
		}
		a := answer{Seen: seen, Marks: takeMarks(), Operands: takeOperands(), Took: time.Since(started)}
		// A test has to pass a second time too, in the state that it leaves.
		if !order.Mutated && probe.Kind != "scene" && len(seen) > 0 && saved.hasChanged() {
			if again := replay(t, &probe); len(again) == 0 || !reflect.DeepEqual(again[0], seen[0]) {
				a.Seen = nil
			}
			takeMarks()
		}
		send(a)
		saved.restore()
		takeOutput()
		captureOutput()
	}
}

// watch returns a function that reports whether the working folder's entries have changed since its last call.
func watch() (wasWritten func() bool) {
	folder, _ := os.Getwd()
	before, err := os.Stat(folder)
	return func() bool {
		now, _ := os.Stat(folder)
		if err != nil || now != nil && now.ModTime().Equal(before.ModTime()) {
			return false
		}
		_ = os.Chtimes(folder, before.ModTime(), before.ModTime())
		return true
	}
}

func replay(t *testing.T, probe *node) []*node {
	s := &Scene{probe: probe}
	handles = nil
	if probe.Kind != "scene" && !needsTest(probe) {
		return replayCall(probe)
	}
	t.Run("probe", func(t *testing.T) {
		if current, s.T = t, t; probe.Kind == "scene" {
			s.play()
		} else {
			s.seen = replayCall(probe)
		}
	})
	return s.seen
}

func needsTest(n *node) bool {
	return n.Kind == "name" && n.Text == "t" || slices.ContainsFunc(n.Items, needsTest)
}

func replayCall(probe *node) (seen []*node) {
	defer func() {
		// A test whose set-up fails has noticed the mutant.
		if cause := recover(); cause != nil && cause != any(unmade{}) && order.Mutated {
			seen = []*node{attempt(func() *node { panic(cause) }).named("result")}
		}
	}()
	findHandles(probe, "")
	c := prepare(probe, reflect.Value{})
	result := outcome(c).named("result")
	// Getters may print too.
	printed := takeOutput()
	effects := seeHandles()
	for i, item := range c.items {
		isReceiver := i == 0 && probe.Kind == "method"
		if result.Type != "panic" && !needsTest(probe.Items[i]) && (refers(item) || isReceiver && item.Kind() == reflect.Struct) {
			effects = append(effects, observe(item).named(strconv.Itoa(i)))
		}
	}
	// What a call that fails has done stands under its failure, so that a test knows which to expect.
	if effects = append(effects, printed...); result.Kind == "raised" || result.Kind == "crashed" {
		result.Items, effects = append(result.Items, effects...), nil
	}
	return append([]*node{result}, effects...)
}

// refers reports whether a call can change what its caller sees of an argument.
func refers(v reflect.Value) bool {
	kind := concrete(v).Kind()
	return (kind == reflect.Pointer || kind == reflect.Map || kind == reflect.Slice) && !concrete(v).IsNil()
}
