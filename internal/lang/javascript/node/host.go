package node

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/diffcatch/diffcatch/internal/change"
	"github.com/diffcatch/diffcatch/internal/lang"
	"github.com/diffcatch/diffcatch/internal/lang/await"
	"github.com/diffcatch/diffcatch/internal/sandbox"
)

//go:embed shim/*.cjs shim/*.mjs
var shim embed.FS

// host is a suite's framework, waiting for requests.
type host struct {
	*sandbox.Process
	suite  *suite
	conn   net.Conn
	events <-chan event
	listed event
	// origin names the content that it started on. It is "" for the probed content, on which it serves every mutant.
	origin string
	// known is the content of the targets at its last request.
	known lang.Sources
	// made maps the digest of transformed code to the source that it was made from.
	made  map[string][]byte
	dirty bool
	// preparing is set while it may be reading files with no run under way.
	preparing bool
}

var (
	errUnsupported = errors.New("the framework is not as the shim expects")
	errOwned       = errors.New("another worker runs this suite")
)

// mostHosts bounds a worker's memory in a workspace with many suites.
const mostHosts = 3

// hostFor returns a host that was started on content, which origin names.
func (d *driver) hostFor(ctx context.Context, s *suite, origin string, content lang.Sources, limit time.Duration) (*host, error) {
	if at := slices.IndexFunc(d.hosts, func(h *host) bool { return h.suite == s }); at >= 0 && d.hosts[at].origin == origin {
		return d.hosts[at], nil
	} else if at >= 0 || len(d.hosts) == mostHosts {
		d.close(d.hosts[max(at, 0)])
	}
	if len(d.hosts) == 0 {
		d.files = d.box.Pristine
	}
	h := &host{suite: s, origin: origin, known: content, made: map[string][]byte{}}
	if err := errors.Join(d.box.Restore(d.files, content), d.sheet.Clear()); err != nil {
		return nil, err
	}
	err := d.start(ctx, h, limit)
	if err == nil {
		err = d.setUp(ctx, h, limit)
	}
	if err == nil {
		d.files, err = d.box.Checkpoint()
	}
	if err != nil {
		d.stop(h)
		return h, err
	}
	d.hosts = append(d.hosts, h)
	return h, nil
}

func (d *driver) start(ctx context.Context, h *host, limit time.Duration) error {
	s := h.suite
	d.sockets++
	address := filepath.Join(filepath.Dir(d.box.Private), strconv.Itoa(d.sockets))
	folder, err := d.installShim(s, address)
	if err != nil {
		return err
	}
	listener, err := net.Listen("unix", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	script := filepath.Join(folder, map[Framework]string{Vitest: "vitest.mjs", Jest: "jest.cjs"}[s.Framework])
	c := sandbox.Command{Argv: slices.Concat([]string{"node"}, s.Node, []string{script}), Dir: filepath.Join(d.box.Repo, s.Dir), Watch: true}
	// The framework keeps files of its own in its temp folder, which must outlast the tests' one.
	c.Env = slices.Concat(s.Command.In(d.box, d.project.Snapshot.Root).Env, []string{"TMPDIR=" + d.box.Private, "NODE_COMPILE_CACHE=" + d.compileCache})
	if h.Process, err = d.box.Start(c); err != nil {
		return err
	}
	if h.conn, err = await.Connection(ctx, listener, h.Process); err != nil {
		return err
	}
	h.events = await.Decode[event](h.conn)
	if h.listed, err = await.Next(ctx, h.events, h.PID, limit, nil); err == nil && !h.listed.Supported {
		return errUnsupported
	}
	return err
}

// installShim puts it among packages, where frameworks neither look for tests nor transform, and it finds the project's.
func (d *driver) installShim(s *suite, address string) (folder string, _ error) {
	d.box.Exempt(filepath.Join(s.Dir, change.StateFolder))
	d.box.Exempt(filepath.Join(s.Dir, "node_modules"))
	folder = filepath.Join(d.box.Repo, s.Dir, change.StateFolder, strconv.Itoa(slices.Index(d.suites, s)), "node_modules", "diffcatch")
	told := settings{
		Address: address, Sheet: d.sheet.Name(), Slots: len(d.slots), Original: d.project.Snapshot.Home(), Copy: d.box.Repo, Temp: d.box.Temp,
		Targets: d.inCopy(d.targets.Paths()), Staging: d.staging, Args: append([]string{}, s.Args...),
	}
	content, _ := json.Marshal(told)
	files, _ := fs.Sub(shim, "shim")
	return folder, errors.Join(os.RemoveAll(folder), os.CopyFS(folder, files), os.WriteFile(filepath.Join(folder, "settings.json"), content, 0o600))
}

func (d *driver) inCopy(paths []string) []string {
	absolute := []string{}
	for _, path := range paths {
		absolute = append(absolute, filepath.Join(d.box.Repo, path))
	}
	return absolute
}

// setUp runs the suite's global set-up, and notes the targets that have been loaded by then.
func (d *driver) setUp(ctx context.Context, h *host, limit time.Duration) error {
	s := h.suite
	if h.listed.GlobalSetup {
		s.settingUp.Lock()
		defer s.settingUp.Unlock()
	}
	if owner := s.owner.Load(); owner != nil && owner != d {
		return errOwned
	}
	d.box.TakeContact()
	h.send(request{})
	if _, err := await.Next(ctx, h.events, h.PID, limit, nil); err != nil {
		return err
	}
	if d.box.TakeContact() != sandbox.Private && h.listed.GlobalSetup {
		s.owner.Store(d)
	}
	marked := d.sheet.Marked()
	for i, t := range d.targets {
		if slices.Contains(marked, d.loadSlot(i)) {
			s.inHost.Store(t.Path, true)
		}
	}
	return nil
}

// send leaves a failure to be noticed by the wait for an answer.
func (h *host) send(r request) { _ = json.NewEncoder(h.conn).Encode(r) }

// lay puts content on disk, and returns the files that are new to a host.
func (d *driver) lay(ctx context.Context, h *host, content lang.Sources) (changed []string, _ error) {
	if h.preparing {
		// If it has died, the wait for the next answer tells.
		if _, err := await.Next(ctx, h.events, h.PID, 0, nil); err != nil && ctx.Err() != nil {
			return nil, err
		}
		h.preparing = false
	}
	for path, source := range content {
		if !bytes.Equal(h.known[path], source) {
			changed = append(changed, path)
		}
	}
	h.known = content
	return d.inCopy(changed), d.box.Restore(d.files, content)
}

// close lets a host undo its global set-up.
func (d *driver) close(h *host) {
	if h.listed.GlobalSetup {
		const patience = 20 * time.Second
		h.send(request{Close: true})
		select {
		case <-h.Done():
		case <-time.After(patience):
		}
	}
	d.stop(h)
}

func (d *driver) stop(h *host) {
	d.hosts = slices.DeleteFunc(d.hosts, func(other *host) bool { return other == h })
	if h.Process != nil {
		h.Stop()
	}
	if h.conn != nil {
		_ = h.conn.Close()
		await.Drain(h.events)
	}
}
