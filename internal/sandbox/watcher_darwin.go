package sandbox

// watcher has no cheap way to tell on macOS that a tree is untouched, so it never says so.
type watcher struct{}

func newWatcher() *watcher { return &watcher{} }

func (*watcher) add(string) {}

func (*watcher) addReads(string) {}

func (*watcher) drain(func(string, string)) bool { return false }

func (*watcher) close() {}
