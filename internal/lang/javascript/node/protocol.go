package node

// A host sends "listed" once it knows the test files. Any request lets it run its global set-up, after which it sends
// "ready". It answers each later request with "finished", and one to run a file first with "begun", and with "started"
// and "ended" for each test.

// How much an earlier run may have left in the process that runs a file. A new worker also takes no shortcut.
const (
	anyWorker   = "any"
	cleanWorker = "clean"
	newWorker   = "new"
)

// request is the shim's Order, or asks to Check a file's types, or to Close.
type request struct {
	File    string   `json:"file"`
	Project int      `json:"project"`
	Tests   []int    `json:"tests"`
	Excused []int    `json:"excused"`
	Omitted []int    `json:"omitted"`
	Survey  bool     `json:"survey"`
	Worker  string   `json:"worker"`
	Changed []string `json:"changed"`
	Check   string   `json:"check"`
	// Job names a file with the orders for a Stage's job, which sends "loaded" before it runs what may hang.
	Job string `json:"job"`
	// Prepare only starts a worker or a compiler for File, and is answered by "prepared".
	Prepare bool `json:"prepare"`
	Close   bool `json:"close"`
}

type event struct {
	Event string

	// These come with "listed". A host that does not renew its workers runs the files itself.
	Files                                              []listedFile
	Supported, GlobalSetup, ChecksTypes, RenewsWorkers bool

	PID int

	Place                 int
	Name, Result, Message string
	Milliseconds          float64
	Marks                 []int

	// These come with "finished". Reused says whether the process was Dirty before the run, and Shortcut whether the
	// file got its context or its libraries in another way than the framework's own.
	Failure                                    string
	Unbuildable, Died, Reused, Dirty, Shortcut bool
	Memory                                     int64
	// Bypassed and Digests go by a target's index. A digest is that of the code that was made from it.
	Bypassed []int
	Digests  map[int]string
}

type listedFile struct {
	Path    string
	Project int
	// Name is the project's.
	Name string
}

// settings is the shim's Settings.
type settings struct {
	Address  string   `json:"address"`
	Sheet    string   `json:"sheet"`
	Slots    int      `json:"slots"`
	Original string   `json:"original"`
	Copy     string   `json:"copy"`
	Temp     string   `json:"temp"`
	Targets  []string `json:"targets"`
	Staging  bool     `json:"staging"`
	Args     []string `json:"args"`
}
