package assess

import (
	"bytes"
	"compress/flate"
	"encoding/base64"
	"encoding/binary"
	"hash/crc32"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/diffcatch/diffcatch/internal/lazy"
	"github.com/diffcatch/diffcatch/internal/problem"
)

// A token is a catch's id, a dot, and in base64url: a version, the deflated fields of an answer, and a checksum of all that.
// It holds no test and names no file to write, since anybody can post one.
const (
	// LongestToken keeps a comment with many questions within a forge's limit.
	LongestToken = 1000

	tokenVersion   = 1
	largestFields  = 16 << 10
	fieldSeparator = "\x00"
)

// tokenWords primes the compression. A change to it needs a new tokenVersion.
var tokenWords = []byte(`internal/src/lib/.ts.js.go.py failed with fails with TypeError ValueError IndexError has a length of worked ` +
	`null None true false True False returned returns {"k":"scene","s":"tests/test_{"k":"method","s":"{"k":"record","t":"{"k":"list","t":"` +
	`{"k":"float","s":"{"k":"bool","s":"","n":"{"k":"call","s":"","i":[{"k":"text","t":"string","s":""},{"k":"int","t":"int","s":""}]}`)

var catchID = lazy.Regexp(`^c[0-9a-f]{7}$`)

// AnswerCommand is the command that gives a verdict on a catch in any clone, without the files of the run that found it.
// It needs no quoting in a shell or in Markdown.
func AnswerCommand(c *Catch, verdict Verdict) string {
	return "diffcatch answer " + Token(c) + " " + string(verdict)
}

// Token carries a question. What does not fit is left out, the input first; the answer then holds by its id.
func Token(c *Catch) string {
	fields := []string{c.Path, c.Subject, c.Before, c.After, ""}
	if c.Probe != nil {
		fields[4] = c.Probe.String()
	}
	for room := LongestToken; ; room /= 2 {
		if token, fits := packToken(c.ID, fields); fits || room == 0 {
			return token
		}
		fields[4] = ""
		for i, field := range fields {
			if len(field) > room {
				fields[i] = strings.ToValidUTF8(field[:room], "") + "…"
			}
		}
	}
}

func packToken(id string, fields []string) (token string, fits bool) {
	var plain []string
	for _, field := range fields {
		plain = append(plain, strings.ToValidUTF8(strings.ReplaceAll(field, fieldSeparator, "\uFFFD"), "\uFFFD"))
	}
	text := strings.Join(plain, fieldSeparator)
	packed := bytes.NewBuffer([]byte{tokenVersion})
	// Only a wrong level fails here, as a buffer takes any write.
	deflater, _ := flate.NewWriterDict(packed, flate.BestCompression, tokenWords)
	_, _ = io.WriteString(deflater, text)
	_ = deflater.Close()
	signed := binary.BigEndian.AppendUint32(packed.Bytes(), checksum(id, packed.Bytes()))
	token = id + "." + base64.RawURLEncoding.EncodeToString(signed)
	return token, len(token) <= LongestToken && len(text) <= largestFields
}

func checksum(id string, packed []byte) uint32 {
	return crc32.ChecksumIEEE(append([]byte(id), packed...))
}

var tokenStart = lazy.Regexp(`^c[0-9a-f]{7}\.[^:]*$`)

// IsToken tells a token, whole or not, from an id and from a PATH:LINE.
func IsToken(text string) bool { return tokenStart.MatchString(withoutWrapping(text)) }

// withoutWrapping drops what a mail or a terminal puts into a long word.
func withoutWrapping(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, text)
}

// ReadToken returns the answer that a token stands for, without a verdict.
func ReadToken(token string) (Answer, error) {
	damaged := problem.New("Copy the whole command again. The comment's copy button takes all of it.", "the question in this command is cut short or damaged")
	token = withoutWrapping(token)
	id, encoded, _ := strings.Cut(token, ".")
	signed, err := base64.RawURLEncoding.Strict().DecodeString(encoded)
	if err != nil || len(token) > LongestToken || len(signed) <= crc32.Size || !catchID.MatchString(id) {
		return Answer{}, damaged
	}
	packed, sum := signed[:len(signed)-crc32.Size], signed[len(signed)-crc32.Size:]
	if binary.BigEndian.Uint32(sum) != checksum(id, packed) {
		return Answer{}, damaged
	} else if packed[0] != tokenVersion {
		return Answer{}, problem.New("Update diffcatch.", "this command is from a newer diffcatch")
	}
	text, err := io.ReadAll(io.LimitReader(flate.NewReaderDict(bytes.NewReader(packed[1:]), tokenWords), largestFields+1))
	fields := strings.Split(string(text), fieldSeparator)
	if err != nil || len(text) > largestFields || !utf8.Valid(text) || len(fields) != 5 {
		return Answer{}, damaged
	}
	answer := Answer{ID: id, Path: fields[0], Subject: fields[1], Before: fields[2], After: fields[3]}
	if input := parseProbe(fields[4]); input != nil {
		answer.PastedInput = input.String()
	} else if fields[4] != "" {
		return Answer{}, damaged
	}
	return answer, nil
}
