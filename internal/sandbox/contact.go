package sandbox

import (
	"bytes"
	"path/filepath"
)

// Contact says how far a run reached outside its own processes and copy.
type Contact int

// The degrees of contact.
const (
	// Private runs cannot disturb each other.
	Private Contact = iota
	// Unseen runs did things that are not known, as by starting a program that nothing watched.
	Unseen
	// Shared runs used a fixed port, a server, or a file outside the copy.
	Shared
)

// The places in the contact file. The first is never cleared.
const (
	cannotWatch = iota
	touchedOutside
	lastRefusal
	lastWritten = lastRefusal + noteSize
	noteSize    = 256
)

func (b *Box) contactFile() string { return filepath.Join(b.dir, "contact") }

// Contact is what watched commands have done since TakeContact was last called.
func (b *Box) Contact() Contact {
	var noted [2]byte
	_, _ = b.contact.ReadAt(noted[:], 0)
	switch {
	case noted[touchedOutside] != 0:
		return Shared
	case noted[cannotWatch] != 0:
		return Unseen
	}
	return Private
}

// TakeContact returns Contact, and starts anew.
func (b *Box) TakeContact() Contact {
	contact := b.Contact()
	if contact == Shared {
		_, _ = b.contact.WriteAt([]byte{0}, touchedOutside)
	}
	return contact
}

// note writes to the contact file. Only a command that asked for the watch is told that there is none.
func (p *post) note(place int64, content ...byte) {
	if p.Watch || place != cannotWatch {
		_, _ = p.contact.WriteAt(content, place)
	}
}

func (p *post) noteText(place int64, text string) {
	p.note(place, append([]byte(text[:min(len(text), noteSize-1)]), 0)...)
}

// take returns a text of the contact file, and clears it.
func (b *Box) take(place int64) string {
	var noted [noteSize]byte
	_, _ = b.contact.ReadAt(noted[:], place)
	text, _, _ := bytes.Cut(noted[:], []byte{0})
	if len(text) > 0 {
		_, _ = b.contact.WriteAt([]byte{0}, place)
	}
	return string(text)
}
