//go:build linux && !amd64

package sandbox

func withOlderCalls(calls map[uint32]fileCall) map[uint32]fileCall { return calls }

func withOlderLookups(calls map[uint32]lookup) map[uint32]lookup { return calls }
