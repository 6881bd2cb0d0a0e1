package sandbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Guarded is the policy for generated tests and inputs. They get no model, cloud or forge credentials, cannot write to
// the shared temp and cache folders, and reach only their own servers and the services that Network knows of.
func (p Policy) Guarded() Policy {
	p.guarded = true
	return p
}

// Network knows the services that guarded code may connect to. Unguarded runs under a policy that has it add the local
// ones that they use. A service is IP:PORT, the path of a unix socket, or @ and an abstract socket's name.
type Network struct {
	// Wary has those runs go without credentials, and keeps them to local and named services, for some of their code is generated too.
	Wary bool

	mu       sync.Mutex
	services map[string]bool
	// written has the files that those runs change, as steadyName gives them.
	written sync.Map
}

// Allow adds a service by name: HOST:PORT, or the path of a unix socket.
func (n *Network) Allow(ctx context.Context, name string) error {
	if filepath.IsAbs(name) {
		n.add(realPath(name))
		return nil
	}
	host, number, err := net.SplitHostPort(name)
	port, portErr := strconv.ParseUint(number, 10, 16)
	if err != nil || portErr != nil || port == 0 || host == "" {
		return errors.New("it is neither HOST:PORT nor the absolute path of a socket")
	}
	addresses, err := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
	if err != nil {
		return fmt.Errorf("%s has no address", host)
	}
	for _, address := range addresses {
		n.add(serviceAt(address, uint16(port)).String())
	}
	if _, err := netip.ParseAddr(host); err != nil && host != "localhost" {
		n.add(nameServers()...)
	}
	return nil
}

func (n *Network) add(services ...string) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.services == nil {
		n.services = map[string]bool{}
	}
	for _, service := range services {
		n.services[service] = true
	}
}

func (n *Network) list() []string {
	if n == nil {
		return nil
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	return slices.Sorted(maps.Keys(n.services))
}

func (n *Network) listWritten() (names []string) {
	if n != nil {
		for name := range n.written.Range {
			names = append(names, name.(string))
		}
	}
	slices.Sort(names)
	return names
}

const nameService = 53

func nameServers() (services []string) {
	configuration, _ := os.ReadFile("/etc/resolv.conf")
	for line := range strings.Lines(string(configuration)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == "nameserver" {
			if address, err := netip.ParseAddr(fields[1]); err == nil {
				services = append(services, serviceAt(address, nameService).String())
			}
		}
	}
	return services
}

// serviceAt gives one form to the addresses that all mean localhost.
func serviceAt(address netip.Addr, port uint16) netip.AddrPort {
	if address = address.Unmap().WithZone(""); address.IsUnspecified() || address == netip.IPv6Loopback() {
		address = netip.AddrFrom4([4]byte{127, 0, 0, 1})
	}
	return netip.AddrPortFrom(address, port)
}

// realPath follows links, as far as the path exists.
func realPath(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	} else if folder := filepath.Dir(path); folder != path {
		return filepath.Join(realPath(folder), filepath.Base(path))
	}
	return path
}

// cloudMetadata hands out credentials at addresses that count as private. Those of IPv4 are link-local, and so do not.
var cloudMetadata = []netip.Prefix{netip.MustParsePrefix("fd00:ec2::/32"), netip.MustParsePrefix("fd20:ce::/32")}

// isLocal reports whether a service is on this machine or a private network, and is not known to lead further.
func isLocal(service netip.AddrPort, proxyPorts []uint16) bool {
	address := service.Addr()
	return (address.IsLoopback() || address.IsPrivate()) && !slices.Contains(proxyPorts, service.Port()) &&
		!slices.ContainsFunc(cloudMetadata, func(block netip.Prefix) bool { return block.Contains(address) })
}

func proxyPorts(env []string) (ports []uint16) {
	for _, entry := range env {
		name, value, _ := strings.Cut(strings.ToLower(entry), "=")
		if name != "http_proxy" && name != "https_proxy" && name != "all_proxy" {
			continue
		} else if !strings.Contains(value, "://") {
			value = "http://" + value
		}
		if proxy, err := url.Parse(value); err == nil && proxy.Host != "" {
			port, _ := strconv.ParseUint(cmp.Or(proxy.Port(), map[string]string{"http": "80", "https": "443"}[proxy.Scheme], "1080"), 10, 16)
			ports = append(ports, uint16(port))
		}
	}
	return ports
}

// access is a supervisor's part in all that.
type access struct {
	// Learn has it tell of each local service that is used, and lets that through.
	Learn bool
	// Guard has it refuse all else but Services, the sockets under Scratch, and its commands' own servers.
	Guard      bool
	Services   []string
	Scratch    string
	ProxyPorts []uint16
	Files      files
}

// access returns nil if the network is of no concern.
func (s *Scratch) access() *access {
	p := s.policy
	if !p.guarded && p.Network == nil {
		return nil
	}
	return &access{Learn: !p.guarded, Guard: p.withholds(), Services: p.Network.list(), Scratch: s.dir, ProxyPorts: proxyPorts(os.Environ())}
}

func (p Policy) withholds() bool { return p.guarded || p.Network != nil && p.Network.Wary }

// ports lists those of the services, for a system that cannot tell hosts apart.
func (a *access) ports() (ports []uint16) {
	for _, name := range a.Services {
		if service, err := netip.ParseAddrPort(name); err == nil {
			ports = append(ports, service.Port())
		}
	}
	return ports
}

// TakeRefused returns the last service that the guard has kept a command from since the last call, or "".
// What a test saw after that says nothing of what it sees unguarded.
func (b *Box) TakeRefused() string { return b.take(lastRefusal) }
