package sandbox

// watcher has no cheap way to tell on macOS that a tree is untouched, so it never says so.
type watcher struct{}

func newWatcher() *watcher { return &watcher{} }

func (*watcher) add(string) int { return 0 }

func (*watcher) addReads(string) int { return 0 }

func (*watcher) drain(func(int, string)) bool { return false }

func (*watcher) close() {}
