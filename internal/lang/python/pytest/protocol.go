package pytest

import (
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/python/mutate"
	"github.com/diffcatch/diffcatch/internal/value"
)

// A shim process answers each command with any number of events and then a "done" event.
const (
	// doFork starts a copy of the process, which connects to Address. The answer holds its PID.
	doFork = "fork"
	// doWait answers with the Status of the child PID, once that has ended.
	doWait = "wait"
	// doInspect answers with the process's PID, whether it is Forkable, and whether it has Loaded a target.
	doInspect = "inspect"
	// doCompile answers with a Fault if Mutated is not valid Python.
	doCompile = "compile"
	// doProceed lets pytest go on. The first time it collects Files, or All, and answers with what is Unloaded.
	// The second time it ends its session, sends "finished" and exits.
	doProceed = "proceed"
	// doList answers with the collected Tests, and the Libraries that are imported.
	doList = "list"
	// doPreload imports Libraries, and answers with whether the process is still Forkable and free of the project.
	doPreload = "preload"
	// doPrepare finds the live objects of Functions, for later commands to swap code into.
	doPrepare = "prepare"
	// doRun runs Tests, or All. It sends "started" before each; in a Survey also "ended" after each; and otherwise
	// "failed" or "endless" for the first that goes wrong. It sends "migrated" if it builds a database.
	doRun = "run"
	// doSetUp sets up the session fixtures of Tests without running them, and answers with the Result.
	doSetUp = "set_up"
	// doCount takes the census of the heap against which branches are compared.
	doCount = "count"
	// doBranch is doRun with no effect outside the process. After doCount it answers with a Digest of the state
	// left, if it has one.
	doBranch = "branch"
	// doRecord runs Tests for about Seconds, with "started" and "ended" for each, and answers with a Catalog.
	// Files are all of the project's test files, and Words name the code outside Functions that holds mutants.
	doRecord = "record"
	// doReplay sends "started", and then for each of Probes "ended" with what was Seen; in a Survey also with its trail.
	// It starts none after Seconds.
	doReplay = "replay"
	// doDropDatabases drops the worker's test databases.
	doDropDatabases = "drop_databases"
)

type request struct {
	Do        string     `json:"do"`
	Address   string     `json:"address,omitempty"`
	PID       int        `json:"pid,omitempty"`
	Libraries []string   `json:"libraries,omitempty"`
	Functions []function `json:"functions"`
	Mutated   *function  `json:"mutated"`
	All       bool       `json:"all"`
	Files     []string   `json:"files"`
	Tests     []string   `json:"tests"`
	// Following is the test that comes after Tests, whose fixtures are therefore kept.
	Following string   `json:"following"`
	Excused   []string `json:"excused"`
	Omitted   []string `json:"omitted"`
	Survey    bool     `json:"survey"`
	// Swap takes the probes out of loaded code, and puts Mutated in.
	Swap     bool `json:"swap"`
	IsMutant bool `json:"isMutant"`
	// Brief skips the making of assertion messages.
	Brief       bool `json:"brief"`
	WatchChance bool `json:"watchChance"`
	// Rebuild migrates a new database in place of restoring the saved one.
	Rebuild bool `json:"rebuild"`
	// MaySave lets a database that has to be migrated become the saved one.
	MaySave bool `json:"maySave"`

	Probes  []*value.Value `json:"probes,omitempty"`
	Words   []string       `json:"words"`
	Seconds float64        `json:"seconds"`
}

type function struct {
	Target int    `json:"target"`
	Line   int    `json:"line"`
	Name   string `json:"name"`
	Blank  int    `json:"blank"`
	Module []byte `json:"module"`
}

func inTarget(index int, f mutate.Function) function {
	return function{index, f.Line, f.Name, f.Blank, f.Module}
}

type event struct {
	Event       string
	PID         int
	Status      int
	Forkable    bool
	Loaded      bool
	Repeatable  bool
	SlowFixture bool
	Libraries   []string
	Digest      string
	Fault       *lang.Fault
	Key         string
	Test        test
	Tests       []test
	Result      string
	Message     string
	// Marks lists the slots of shared memory that were set.
	Marks    []int
	Unloaded []event
	Bypassed map[string]string

	Seconds  float64
	Database bool
	Catalog  *value.Catalog
	Seen     []*value.Value
	Path     []int
	Compared []lang.Comparison
}

type test struct {
	Key, Name string
	// File is absolute.
	File string
	Line int
}

// The first slots of shared memory, as in marks.py.
const (
	slotStartedProgram = iota
	slotSharedResource
	slotFirstTarget
)
