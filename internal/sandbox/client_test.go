package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
)

const clientFlag = "--client"

// runClient makes the test binary a program that reaches for one address in one way, and prints what came of it.
func runClient() {
	if len(os.Args) != 5 || os.Args[1] != clientFlag {
		return
	}
	err := reach(os.Args[2], os.Args[3], os.Args[4])
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		err = errno
	}
	fmt.Print(err)
	os.Exit(0)
}

func reach(way, network, address string) (err error) {
	switch way {
	case "own":
		address = must(net.Listen(network, address)).Addr().String()
	case "ownByName":
		address = fmt.Sprint("localhost:", must(net.Listen(network, address)).Addr().(*net.TCPAddr).Port)
	case "sendto", "sendmsg", "echo":
		conn := must(net.ListenUDP(network, &net.UDPAddr{IP: net.IPv4(127, 0, 0, 1)}))
		to := must(net.ResolveUDPAddr(network, address))
		if way == "echo" {
			to = conn.LocalAddr().(*net.UDPAddr)
		}
		if way == "sendmsg" {
			_, _, err = conn.WriteMsgUDP([]byte{1}, nil, to)
		} else {
			_, err = conn.WriteTo([]byte{1}, to)
		}
		return err
	}
	_, err = net.Dial(network, address)
	return err
}
