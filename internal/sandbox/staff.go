package sandbox

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// supervisor is diffcatch's end of a confined helper that runs one command at a time. Starting and confining one takes
// longer than many a test, so a box keeps those that are idle.
type supervisor struct {
	cmd     *exec.Cmd
	line    *net.UnixConn
	notices *json.Decoder
	network *Network
	inputs  *Inputs
	// kind tells apart supervisors with other terms.
	kind string
	dead bool
}

func (b *Box) hire(c Command) (*supervisor, error) {
	kind := fmt.Sprintf("%t %q", c.Watch, c.Caches)
	b.staffing.Lock()
	defer b.staffing.Unlock()
	if at := slices.IndexFunc(b.idle, func(s *supervisor) bool { return s.kind == kind }); at >= 0 {
		s := b.idle[at]
		b.idle = slices.Delete(b.idle, at, at+1)
		return s, nil
	}
	t := terms{Unconfined: b.scratch.policy.Unconfined, Memory: b.scratch.policy.Memory, Writable: append(slices.Clone(b.scratch.writable), b.dir)}
	t.Writable = append(t.Writable, c.Caches...)
	t.ContactFile, t.Access, t.Provenance = b.contactFile(), b.scratch.access(), b.provenance(c)
	if t.Access != nil {
		t.Access.Files = b.files(c)
	}
	if t.Watch = c.Watch; t.Watch {
		cache, _ := os.UserCacheDir()
		t.Own = append([]string{b.scratch.dir, cache}, c.Caches...)
	}
	s, err := b.scratch.startSupervisor(t)
	if err == nil {
		s.kind = kind
	}
	return s, err
}

func (b *Box) release(s *supervisor) {
	b.staffing.Lock()
	defer b.staffing.Unlock()
	if s.dead {
		s.dismiss()
	} else {
		b.idle = append(b.idle, s)
	}
}

func (s *Scratch) startSupervisor(t terms) (*supervisor, error) {
	cmd, err := helper(supervisorName)
	if err != nil {
		return nil, err
	}
	syscall.ForkLock.RLock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(pair[0])
		syscall.CloseOnExec(pair[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, err
	}
	theirs := os.NewFile(uintptr(pair[1]), "line")
	defer theirs.Close()
	line, err := openLine(pair[0])
	if err != nil {
		return nil, err
	}
	cmd.ExtraFiles = []*os.File{theirs, s.janitor.leash}
	// A command can read its parent's environment.
	cmd.Env, _ = s.inherited()
	if err := cmd.Start(); err != nil {
		_ = line.Close()
		return nil, err
	}
	hired := &supervisor{cmd: cmd, line: line, notices: json.NewDecoder(line), network: s.policy.Network, inputs: s.policy.Inputs}
	_ = hired.send(t, nil)
	return hired, nil
}

func openLine(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "line")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}

// send writes a message's length, with the file if there is one, and then the message.
func (s *supervisor) send(message any, file *os.File) error {
	body, err := json.Marshal(message)
	if err != nil {
		return err
	}
	var rights []byte
	if file != nil {
		rights = syscall.UnixRights(int(file.Fd()))
	}
	if _, _, err = s.line.WriteMsgUnix(binary.NativeEndian.AppendUint32(nil, uint32(len(body))), rights, nil); err == nil {
		_, err = s.line.Write(body)
	}
	return err
}

func (s *supervisor) listen() notice {
	for {
		var n notice
		if err := s.notices.Decode(&n); err != nil {
			s.dead = true
			s.inputs.add(nil, true)
			return notice{Ended: true, Status: 128 + int(syscall.SIGKILL)}
		}
		switch {
		case n.Used != "":
			s.network.add(n.Used)
		case n.Wrote != "":
			s.network.written.Store(n.Wrote, true)
		default:
			s.inputs.add(n.Inputs, n.UnknownInputs)
			return n
		}
	}
}

// dismiss does not wait, because an idle supervisor has nothing left to clean up.
func (s *supervisor) dismiss() {
	_ = s.line.Close()
	go s.cmd.Wait() //nolint:errcheck // Its status says nothing.
}
