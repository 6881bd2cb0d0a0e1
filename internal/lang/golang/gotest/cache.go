package gotest

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
)

// A mutant's build is of no use to any other, and Go's cache keeps all for days. So for those builds the go command is
// given a cache program (GOCACHEPROG), which reads the user's cache but writes only to a scratch folder.

const cacheHelper = "--go-build-cache"

// RunHelper serves the go command and exits, if this process was started to. Call it first in main.
func RunHelper() {
	if len(os.Args) == 4 && os.Args[1] == cacheHelper {
		if err := serveCache(os.Stdin, os.Stdout, os.Args[2], os.Args[3]); !errors.Is(err, io.EOF) {
			fmt.Fprintln(os.Stderr, "diffcatch's build cache:", err)
			os.Exit(1)
		}
		os.Exit(0)
	}
}

// cacheSetting is the variable that has the go command read from shared, and write to own.
func cacheSetting(shared, own string) (string, error) {
	self, err := os.Executable()
	return fmt.Sprintf(`GOCACHEPROG="%s" %s "%s" "%s"`, self, cacheHelper, shared, own), err
}

type cacheRequest struct {
	ID                 int64
	Command            string
	ActionID, OutputID []byte
	BodySize           int64
}

type cacheResponse struct {
	ID            int64
	Err           string   `json:",omitempty"`
	KnownCommands []string `json:",omitempty"`
	Miss          bool
	OutputID      []byte
	Size          int64
	Time          *time.Time
	DiskPath      string
}

func serveCache(in io.Reader, out io.Writer, shared, own string) error {
	requests, responses := json.NewDecoder(bufio.NewReader(in)), json.NewEncoder(out)
	response := cacheResponse{KnownCommands: []string{"get", "put", "close"}}
	for {
		var request cacheRequest
		if err := errors.Join(responses.Encode(response), requests.Decode(&request)); err != nil {
			return err
		}
		switch response = (cacheResponse{}); request.Command {
		case "get":
			if response = cached(shared, request.ActionID); response.Miss {
				response = cached(own, request.ActionID)
			}
		case "put":
			var body []byte
			if request.BodySize > 0 {
				if err := requests.Decode(&body); err != nil {
					return err
				}
			}
			response = store(own, request, body)
		}
		response.ID = request.ID
	}
}

func entryPath(folder string, id []byte, kind string) string {
	return filepath.Join(folder, fmt.Sprintf("%x", id[:1]), fmt.Sprintf("%x-%s", id, kind))
}

// cached reads the layout of Go's own cache. Should that change, every build is only slower.
func cached(folder string, action []byte) (found cacheResponse) {
	entry, _ := os.ReadFile(entryPath(folder, action, "a"))
	var named []byte
	var nanoseconds int64
	if _, err := fmt.Sscanf(string(entry), "v1 %x %x %d %d", &named, &found.OutputID, &found.Size, &nanoseconds); err == nil {
		found.Time, found.DiskPath = new(time.Unix(0, nanoseconds)), entryPath(folder, found.OutputID, "d")
		if output, err := os.Stat(found.DiskPath); err == nil && output.Mode().IsRegular() && output.Size() == found.Size {
			return found
		}
	}
	return cacheResponse{Miss: true}
}

func store(folder string, request cacheRequest, body []byte) cacheResponse {
	output := entryPath(folder, request.OutputID, "d")
	entry := fmt.Appendf(nil, "v1 %x %x %d %d\n", request.ActionID, request.OutputID, len(body), time.Now().UnixNano())
	if err := errors.Join(writeWhole(output, body), writeWhole(entryPath(folder, request.ActionID, "a"), entry)); err != nil {
		return cacheResponse{Err: err.Error()}
	}
	return cacheResponse{DiskPath: output}
}

// writeWhole never shows part of a file to a go command that runs beside this one.
func writeWhole(path string, content []byte) error {
	draft := fmt.Sprint(path, ".", os.Getpid())
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(draft, content, 0o600), os.Rename(draft, path))
}
